"""The water that lies under the heightfield: the sea in its caves, and streams in theirs."""

from collections.abc import Iterator

import numpy as np

from ..grid import smoothstep
from ..mesh.geometry import lattice_quads
from ..play.tables import places_of
from ..water.lines import lengths
from ..world import World
from .land import DISH_M
from .tables import CHANGE, PASSAGES, VERTICES, Passage

# Vertices from the map's middle, quads, and the depth and the current at each vertex.
Sheet = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
# Across a stream, in half widths of its water. The outermost lie under its banks.
_ACROSS = np.array([1.7, 0.8, 0, -0.8, -1.7])


def sea_bed(world: World) -> np.ndarray:
    """Return the heights, lowered to the deepest floor near each sample where the sea has cut in."""
    height, arrays = world.arrays["height"], world.arrays
    if VERTICES not in arrays:
        return height
    cut = arrays[VERTICES][(arrays[CHANGE] > 0) & (arrays[VERTICES][:, 2] < world.sea_level_m)]
    bed, cells = height.copy(), cut[:, 1::-1] / world.cell_m
    # Vertices may lie several cells apart, and no sample between them may stay dry.
    reach = int(np.ceil(2 * arrays["caves.zones"][:, 4].max() / world.cell_m - 0.5))
    for step in np.ndindex(2 * reach + 1, 2 * reach + 1):
        near = np.rint(cells + step - reach).clip(0, np.subtract(bed.shape, 1)).astype(int)
        shoal = np.float32(np.hypot(*np.subtract(step, reach)) / (reach + 1))
        np.minimum.at(bed, tuple(near.T), cut[:, 2] + (world.sea_level_m - cut[:, 2]) * shoal)
    return bed


def cave_streams(world: World) -> Iterator[Sheet]:
    for row, points in zip(PASSAGES.read(world.arrays), PASSAGES.lines(world.arrays), strict=True):
        if not row.water_m:
            continue
        if row.kind == Passage.CAVE:
            points = points[: int(row.last) + 2]
        line, z = places_of(points), points[:, 2]
        along, ahead = lengths(line), np.gradient(line)
        ahead, fall = ahead / abs(ahead), -np.gradient(z, along)
        half_m = row.width_m / 2 * np.sqrt(row.water_m / DISH_M)
        # It wells up from the gravel, and sinks into it again.
        water_m = row.water_m * smoothstep(-1, 5, np.minimum(along, along[-1] - along))
        places = (line[:, None] + 1j * ahead[:, None] * half_m * _ACROSS).ravel()
        surface = (z + water_m).repeat(len(_ACROSS))
        depth = (water_m[:, None] - row.water_m * 0.3 * _ACROSS**2).ravel() + 0.2
        current = np.c_[ahead.real, ahead.imag, -fall] * (0.5 + 1.5 * fall.clip(0, 1.3))[:, None]
        yield (
            (np.c_[places.real, places.imag, surface] - world.grid.centre_m).astype(np.float32),
            lattice_quads(len(line), len(_ACROSS)),
            depth.astype(np.float32),
            current.repeat(len(_ACROSS), axis=0).astype(np.float32),
        )
