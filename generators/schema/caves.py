"""The arrays in which a world keeps its caves. docs/formats.md describes each."""

from collections.abc import Iterator

import numpy as np

from ..algorithms.mesh.render_mesh import normalised
from ..core.stage import Arrays
from .features import Feature, to_json_floats
from .play_kinds import Named
from .play_tables import Lines, Table


class Passage(Named):
    """The values of the column `kind` of `PASSAGES`."""

    ARCH = 0
    SEA_CAVE = 1
    # The cave of a sinking stream, from the sink to the spring.
    CAVE = 2
    SLOT = 3


VERTICES, TRIANGLES, NORMALS = "caves.vertices", "caves.triangles", "caves.normals"
CHANGE, DAYLIGHT, HOLES = "caves.change", "caves.daylight", "caves.holes"
COLOURS, ROCK, SAND = "caves.colours", "caves.rock", "caves.sand"
# Only a world that is shown or exported has these, if its mesh includes the land around portals:
# which vertices meet the terrain, which belong to that land, and `rim_of` before it was opened.
SEAM, PORTAL, OUTLINE = "caves.seam", "caves.portal", "caves.outline"
# The axis of the arrays that have a row for each vertex of the mesh.
BY_VERTEX = "cave vertex"
# The name of the field that marks where carving has lowered the ground below `height`.
CARVED = "carved"
ZONES = Table("caves.zones", "west south east north voxel_m", "The boxes that were carved")
PASSAGES = Lines(
    "caves.passages",
    "length kind width_m height_m water_m first last",
    "Lines along the floors of passages. `water_m` is the depth of the stream, and there is a roof"
    " from point `first` to point `last`",
)


def scaled_caves(arrays: Arrays, across: float, upward: float) -> dict[str, np.ndarray]:
    """Return the caves' arrays, scaled by `across` horizontally and `upward` vertically."""
    if VERTICES not in arrays:
        return {}
    factors = np.array([across, across, upward], np.float32)
    by_column = np.array([1, 1, across, upward, upward, 1, 1], np.float32)
    return {
        **{
            name: arrays[name] * factors
            for name in arrays.keys() & {VERTICES, PASSAGES.points_name}
        },
        **{name: arrays[name] * across for name in arrays.keys() & {OUTLINE}},
        NORMALS: normalised(arrays[NORMALS] / factors),
        ZONES.name: ZONES.read_rows(arrays) * np.float32(across),
        PASSAGES.name: PASSAGES.read_rows(arrays) * by_column,
    }


def _passages(arrays: Arrays) -> Iterator[Feature]:
    for row, line in zip(PASSAGES.read(arrays), PASSAGES.lines(arrays), strict=True):
        kind, first, last = Passage(int(row.kind)), int(row.first), int(row.last)
        mouths = {Passage.SEA_CAVE: [first], Passage.SLOT: []}.get(kind, [first, last])
        # In a box, a mouth may lie beyond the points that are left.
        mouths = [each for each in mouths if 0 <= each < len(line)]
        first, last = np.clip([first, last], 0, len(line) - 1)
        yield {
            "kind": kind.key,
            "position": to_json_floats(line[(first + last) // 2]),
            "width_m": to_json_floats(row.width_m),
            "height_m": to_json_floats(row.height_m),
            "mouths": to_json_floats(line[mouths]),
            "points": to_json_floats(line),
        }


def cave_features(arrays: Arrays) -> dict[str, list[Feature]]:
    """Return those of the lists `caves` and `cave_zones` that are not empty."""
    zones = [
        {
            "voxel_m": to_json_floats(voxel_m),
            "points": to_json_floats([(x, y, 0) for x, y in ((w, s), (e, s), (e, n), (w, n))]),
        }
        for w, s, e, n, voxel_m in ZONES.read_rows(arrays)
    ]
    found = {"caves": list(_passages(arrays)), "cave_zones": zones}
    return {name: each for name, each in found.items() if each}
