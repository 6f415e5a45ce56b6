"""Recovers a world's caves from their mesh."""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from ....generators.algorithms.mesh.render_mesh import compact_indices
from ....generators.caves.rim import inside_rim, rim_of
from ....generators.core.grid import Grid
from ....generators.core.srgb import to_bytes
from ....generators.core.stage import Arrays
from ....generators.schema import caves
from ....generators.views.caves import ATTRIBUTES
from ....generators.views.land import attribute_name
from .remains import CAVES, WATER

_ARRAYS = {
    ATTRIBUTES["normal"]: caves.NORMALS,
    ATTRIBUTES["change"]: caves.CHANGE,
    ATTRIBUTES["rock"]: caves.ROCK,
    ATTRIBUTES["daylight"]: caves.DAYLIGHT,
    attribute_name("sandy"): caves.SAND,
}
_SAME_M = 0.01


def _stream_depth_m(line: np.ndarray, water: np.ndarray) -> float:
    """Return how far the water's mesh lies above a passage's floor, or 0 if it has no stream."""
    away_m, nearest = KDTree(water[:, :2]).query(line[:, :2], distance_upper_bound=_SAME_M)
    if (over := np.isfinite(away_m)).sum() < 3:
        return 0
    return float((water[nearest[over], 2] - line[over, 2]).max())


def _passages(features: list[Any], water: np.ndarray) -> dict[str, np.ndarray]:
    lines, rows = [np.array(each["points"]) for each in features], []
    for each, line in zip(features, lines, strict=True):
        middle, *mouths = KDTree(line).query([each["position"], *each["mouths"]])[1]
        first = mouths[0] if mouths else 0
        last = mouths[1] if len(mouths) > 1 else min(2 * middle - first + 1, len(line) - 1)
        kind, depth_m = caves.Passage[each["kind"].upper()], _stream_depth_m(line, water)
        rows.append((kind, each["width_m"], each["height_m"], depth_m, first, last))
    names = "kind", "width_m", "height_m", "water_m", "first", "last"
    return caves.PASSAGES.to_arrays(
        lines, **dict(zip(names, np.reshape(rows, (-1, len(names))).T, strict=True))
    )


def _holes(vertices: np.ndarray, triangles: np.ndarray, grid: Grid, low_poly: bool) -> np.ndarray:
    """Return 1 for each cell within the mesh's rim: by its middle, or on facets by its corners."""
    rim, cells = rim_of(vertices, triangles), (grid.rows - 1, grid.columns - 1)
    places = np.indices(cells).reshape(2, -1)[::-1].T
    offsets = np.array(
        [(0.01, 0.01), (0.01, 0.99), (0.99, 0.01), (0.99, 0.99)] if low_poly else [0.5]
    )
    inside = [inside_rim(rim, (places + each) * grid.cell_m) for each in offsets]
    return np.all(inside, axis=0).reshape(cells).astype(np.uint8)


def recover_caves(
    remains: Arrays, passages: list[Any], grid: Grid, low_poly: bool
) -> dict[str, np.ndarray]:
    """Return the group `caves`, without the zones. It is empty if the mesh was lost."""
    if not all(f"{CAVES}.{name}" in remains for name in (*_ARRAYS, "colours")):
        return {}
    found = {key: remains[f"{CAVES}.{name}"].astype(np.float32) for name, key in _ARRAYS.items()}
    vertices, triangles = remains[f"{CAVES}.points"] + grid.centre_m, remains[f"{CAVES}.triangles"]
    colours = to_bytes(remains[f"{CAVES}.colours"][:, :3])
    if (portal := remains.get(f"{CAVES}.{ATTRIBUTES['portal']}")) is not None:
        # The land around portals is made anew from the tunnels.
        used, triangles = compact_indices(triangles[portal[triangles[:, 0]] < 0.5])
        if not len(used):
            return {}
        found = {key: each[used] for key, each in found.items()}
        vertices, colours = vertices[used], colours[used]
    water = remains.get(f"{WATER}.points", np.empty((0, 3))) + grid.centre_m
    return {
        **found,
        **_passages(passages, water),
        caves.VERTICES: vertices,
        caves.TRIANGLES: triangles,
        caves.COLOURS: colours,
        caves.HOLES: _holes(vertices, triangles, grid, low_poly),
    }
