"""The cave mesh within a box, joined to the box's own samples.

The mesh's rim lies on the base's samples. On a finer grid its holes are widened, and a collar of
Delaunay triangles fills the gap between that rim and the samples around the wider holes.
"""

from math import ceil, floor

import numpy as np
from scipy import ndimage
from scipy.spatial import Delaunay, KDTree

from ...algorithms.mesh.edge_collapse import boundary_vertices
from ...algorithms.mesh.render_mesh import area_normals, normalised
from ...algorithms.mesh.surface import Lattice
from ...core.lazy_maps import Map
from ...core.stage import Arrays
from ...schema.caves import BY_VERTEX, HOLES, NORMALS, TRIANGLES, VERTICES, ZONES
from ..fields import FIELDS
from ..world import World
from .clipper import Clipper
from .meshes import clip_copies

# The collar's least width, in the base's cells. Above half of an edge of the rim, it makes each of
# those an edge of the Delaunay triangulation.
_COLLAR = 0.55
# How far beyond the box the collar is made, in the coarser grid's cells. No triangle is longer.
_MARGIN = 5


def _zones(arrays: Arrays, clipper: Clipper) -> np.ndarray:
    zones = ZONES.read_rows(arrays)
    found = [zones[:0]]
    for shift in clipper.shifts(zones[:, :4].reshape(-1, 2)):
        bounds = (zones[:, :4] + np.tile(shift, 2)).clip(0, np.tile(clipper.sides_m, 2))
        found.append(np.c_[bounds, zones[:, 4]][(bounds[:, :2] < bounds[:, 2:]).all(axis=1)])
    return np.vstack(found).astype(np.float32)


def _near_holes(holes: np.ndarray, x: np.ndarray, y: np.ndarray, reach: float) -> np.ndarray:
    """Tell which places of a lattice [y, x] are within `reach` of a hole. All is in base cells."""
    found, count = np.pad(holes, 1), max(5, ceil(2 * reach) + 2)
    for axis, along in enumerate((y, x)):
        probes = np.floor(along + np.linspace(-reach, reach, count)[:, None]).astype(int) + 1
        near = found.take(probes[0], axis, mode="clip")
        for probe in probes[1:]:
            near |= found.take(probe, axis, mode="clip")
        found = near
    return found


def _collar(
    vertices: np.ndarray, rim: np.ndarray, border: np.ndarray, coarser_m: float
) -> tuple[np.ndarray, np.ndarray]:
    """Triangulate the `rim`, which indexes `vertices`, with the `border`'s rows of x, y and z.

    Return the border's vertices, each with the other values of the nearest on the rim, and short
    triangles that index `vertices` followed by those.
    """
    added = vertices[rim[KDTree(vertices[rim, :2]).query(border[:, :2])[1]]]
    added[:, :3] = border
    places = np.r_[vertices[rim, :3], border]
    triangles = Delaunay(places[:, :2] - places[:, :2].mean(axis=0)).simplices
    is_short = np.ptp(places[triangles, :2], axis=1).max(axis=1) < _MARGIN * coarser_m
    triangles = triangles[is_short & (area_normals(places, triangles)[:, 2] > 1e-7 * coarser_m**2)]
    return added, np.r_[rim, len(vertices) + np.arange(len(border))][triangles]


def _joined_copy(
    base: World,
    clipper: Clipper,
    height: Map,
    vertices: np.ndarray,
    shift: np.ndarray,
    holes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return one copy of the mesh with any collar, and mark the box's cells under it in `holes`."""
    vertices, triangles = vertices + shift, base.arrays[TRIANGLES]
    coarse, cell_m = base.arrays[HOLES] > 0, clipper.grid.cell_m
    has_collar = clipper.is_finer and not base.low_poly
    reach = has_collar * (_COLLAR + cell_m / base.cell_m / 2)
    coarser_m = max(base.cell_m, cell_m)
    margin = ceil(_MARGIN * coarser_m / cell_m)
    rim = np.flatnonzero(boundary_vertices(triangles, len(vertices)))
    # Holes whose collars could touch are joined together.
    groups = ndimage.label(ndimage.maximum_filter(coarse, ceil(5 * coarser_m / base.cell_m)))[0]
    for number, bounds in enumerate(ndimage.find_objects(groups), start=1):
        rows, columns = (
            np.arange(
                max(floor((span.start * base.cell_m + offset_m) / cell_m) - margin, -margin),
                min(ceil((span.stop * base.cell_m + offset_m) / cell_m), count) + margin,
            )
            for span, offset_m, count in zip(bounds, shift[1::-1], holes.shape, strict=True)
        )
        own, corner_m = coarse[bounds] & (groups[bounds] == number), shift[:2].copy()
        corner_m += base.cell_m * np.array([bounds[1].start, bounds[0].start])
        x, y = (
            ((cells + 0.5) * cell_m - at_m) / base.cell_m
            for cells, at_m in zip((columns, rows), corner_m, strict=True)
        )
        wide = _near_holes(own, x, y, reach)
        in_y, in_x = ((c >= 0) & (c < n) for c, n in zip((rows, columns), holes.shape, strict=True))
        if not (within := wide[in_y][:, in_x]).any():
            continue
        south, west = max(rows[0], 0), max(columns[0], 0)
        holes[south : south + within.shape[0], west : west + within.shape[1]] |= within
        around = sum(
            wide[j : len(y) - 1 + j, i : len(x) - 1 + i].view("u1") for j, i in np.ndindex(2, 2)
        )
        row, column = np.nonzero(around % 4)
        low_m, high_m = (cell_m * np.array([columns[end], rows[end]]) for end in (0, -1))
        near = rim[((vertices[rim, :2] >= low_m) & (vertices[rim, :2] <= high_m)).all(axis=1)]
        if not has_collar or not len(near) or len(near) + len(row) < 3:
            continue
        row, column = row + rows[1], column + columns[1]
        border = np.c_[column, row, row] * cell_m
        # Outside the box, the base's heights stand in.
        border[:, 2] = Lattice(base.arrays["height"], base.cell_m).heights(
            *clipper.on_map(border).T
        )
        known = (row >= 0) & (column >= 0) & (row <= holes.shape[0]) & (column <= holes.shape[1])
        border[known, 2] = height[row[known], column[known]]
        added, collar = _collar(vertices, near, border, coarser_m)
        vertices = np.r_[vertices, added]
        middles = vertices[collar, :2].mean(axis=1)
        j, i = ((middles - corner_m) // base.cell_m + 1).astype(int).T[::-1]
        in_own = np.pad(own, 1)[j.clip(0, own.shape[0] + 1), i.clip(0, own.shape[1] + 1)]
        in_wide = wide[tuple(((middles - low_m) // cell_m).astype(int).T[::-1])]
        triangles = np.r_[triangles, collar[in_wide & ~in_own]]
    return vertices, triangles


def crop_caves(base: World, clipper: Clipper, height: Map) -> dict[str, np.ndarray]:
    """Return the mesh, holes and zones of the caves in a box, or nothing if it has none."""
    if VERTICES not in (arrays := base.arrays):
        return {}
    names = [n for n, field in FIELDS.items() if BY_VERTEX in field.shape and n in arrays]
    names.sort(key=lambda name: name != VERTICES)
    table = np.column_stack([arrays[name] for name in names]).astype(float)
    holes = np.zeros(np.subtract(clipper.grid.shape, 1), bool)
    shifts = clipper.shifts(table, _MARGIN * base.cell_m)
    copies = [_joined_copy(base, clipper, height, table, shift, holes) for shift in shifts]
    table, triangles = clip_copies(copies, table.shape[1], clipper)
    if not len(triangles):
        return {}
    found = {TRIANGLES: triangles, HOLES: holes.view(np.uint8), ZONES.name: _zones(arrays, clipper)}
    ends = np.cumsum([arrays[name][0].size for name in names])
    for name, values in zip(names, np.split(table, ends[:-1], axis=1), strict=True):
        values = values.reshape(-1, *arrays[name].shape[1:])
        rounded = values if arrays[name].dtype.kind == "f" else np.rint(values)
        found[name] = rounded.astype(arrays[name].dtype)
    return found | {NORMALS: normalised(found[NORMALS])}
