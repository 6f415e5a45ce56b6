"""Plans slot canyons, as if a knickpoint had retreated upstream and left vertical walls.

Candidate reaches follow the drainage from random heads. At a distance s along a reach of length L,
with all lengths in metres, the canyon's floor is

    floor(s) = min(bed(s), max(bed(L) + 0.07 * (L - s), bed(s) - 42, bed(0) - 1.3 * s))

so it meets the stream's bed at both ends. The chosen reach maximises the area between bed and
floor, times the drainage area at its head to the power 0.3. A reach ends at the sea, a lake, built
or reserved ground, or the zone's edge. The slot zigzags about the stream along the two sets of
joints. All constants were set by eye.
"""

import numpy as np

from ..algorithms.planar.polylines import (
    arc_lengths,
    cells_at,
    clamp_to_map,
    resample,
    sample_at,
    smooth,
)
from ..core import portable
from ..core.grid import Grid, smoothstep
from ..core.stage import Arrays
from ..schema.caves import Passage
from ..schema.water import Water
from .joints import components
from .zone_map import CaveCourse, ZoneMap

# The number of candidate reaches.
_HEADS = 500
# The limits of a slot's length, its greatest depth, and its least mean depth.
_LONGEST_M, _SHORTEST_M, _DEEPEST_M, _SHALLOWEST_M = 240, 40, 42, 4
# The gradient of the floor, and of the steep chute at the upstream end.
_GRADE, _CHUTE = 0.07, 1.3
_WATER_M = 0.45
# A sample and its eight neighbours, as x + iy.
_NEIGHBOURS = np.array([0, 1, 1 + 1j, 1j, -1 + 1j, -1, -1 - 1j, -1j, 1 - 1j])


def _downstream(heads: np.ndarray, grid: Grid, drainage: np.ndarray) -> np.ndarray:
    """Return paths [head, step] of x + iy that move to the neighbour of largest drainage area.

    A path repeats its last point once no neighbour drains more.
    """
    lines, far = [heads], complex(grid.width_m, grid.length_m) - grid.cell_m * (1 + 1j)
    for _ in range(min(int(_LONGEST_M / grid.cell_m) + 1, sum(grid.shape))):
        around = lines[-1][:, None] + grid.cell_m * _NEIGHBOURS
        around = around.real.clip(0, far.real) + 1j * around.imag.clip(0, far.imag)
        lines.append(
            around[np.arange(len(heads)), sample_at(drainage, grid, around).argmax(axis=1)]
        )
    return np.stack(lines, axis=1)


def _floor(along_m: np.ndarray, bed: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Return the floor's profile along the last axis, for a reach that ends at the index `end`."""
    tail_m, foot = (np.take_along_axis(each, end, -1) for each in (along_m, bed))
    graded = np.maximum(foot + _GRADE * (tail_m - along_m), bed - _DEEPEST_M)
    return np.minimum(np.maximum(graded, bed[..., :1] - _CHUTE * along_m), bed)


def _best_reach(land: ZoneMap, grid: Grid, arrays: Arrays, half_m: float) -> np.ndarray | None:
    """Return the best candidate reach as a line of x + iy, or None if none is fit."""
    drainage = arrays["drainage"]
    free = (np.minimum(land.edge_m, land.unbuilt_m) > 4 * half_m + 2 * land.cell_m) & ~land.reserved
    places = clamp_to_map(land.places, grid)
    kind = sample_at(arrays["water_kind"], grid, places)
    free &= (kind == Water.NONE) | (kind == Water.RIVER)
    heads = land.places.flat[
        land.choose(free * portable.power(sample_at(drainage, grid, places), 0.6), _HEADS)
    ]
    if not len(heads):
        return None
    row, column = np.divmod(cells_at(grid, heads), grid.columns)
    lines = _downstream((column + 1j * row) * grid.cell_m, grid, drainage)
    along = portable.absolute(np.diff(lines, prepend=lines[:, :1])).cumsum(axis=1)
    bed = np.minimum.accumulate(land.at(land.top, lines), axis=1)
    usable = np.logical_and.accumulate(land.at(free, lines) & (along <= _LONGEST_M), axis=1)
    usable &= bed > (-np.inf if land.sea_m is None else land.sea_m)
    # A reach ends where the bed flattens, as at a main river. That gives the deepest floor.
    end = np.where(usable, bed + _GRADE * along, np.inf).argmin(axis=1)[:, None]
    usable &= np.arange(usable.shape[1]) <= end
    floor = np.maximum(_floor(along, bed, end), land.at(land.bottom, lines) + 2 * land.cell_m)
    cut_m2 = ((bed - floor).clip(0) * usable * np.gradient(along, axis=1)).sum(axis=1)
    length_m = np.take_along_axis(along, end, 1)[:, 0]
    score = cut_m2 * portable.power(sample_at(drainage, grid, lines[:, 0]), 0.3)
    score *= (length_m > _SHORTEST_M) & (cut_m2 > _SHALLOWEST_M * length_m)
    if score.max() == 0:
        return None
    best = score.argmax()
    return lines[best, : end[best, 0] + 1]


def _zigzag(land: ZoneMap, stream: np.ndarray, half_m: float) -> tuple[np.ndarray, np.ndarray]:
    """Return a line along joints that keeps meeting a stream, and the stream's points beside it."""
    along, joints = arc_lengths(stream), land.stone.joints
    gaps = land.random.uniform(0.6, 1.4, int(along[-1] / (5 * half_m + 10)) + 1)
    meetings = along[-1] * np.r_[0, gaps.cumsum()] / gaps.sum()
    knots = np.interp(meetings, along, stream)
    a, b = components(np.diff(knots), joints.first, joints.second)
    turns = np.where(land.random.random(len(a)) < 0.5, a * joints.first, b * joints.second)
    corners = np.r_[np.c_[knots[:-1], knots[:-1] + turns].ravel(), knots[-1]]
    beside = np.interp(np.arange(len(corners)) / 2, np.arange(len(knots)), meetings)
    line, beside = resample(corners, 3, beside)
    stream = np.interp(beside, along, stream)
    # Keep to the stream in the steep chute, and let the water round the corners.
    line = stream + smoothstep(15, 45, beside) * (line - stream)
    return smooth(line, max(0.8 * half_m, 1.2)), stream


def find_slot(land: ZoneMap, grid: Grid, arrays: Arrays, width_m: float) -> CaveCourse | None:
    """Plan one slot canyon and reserve its ground, or return None if there is no site for it."""
    half_m = max(width_m / 2, 0.45 * land.cell_m)
    if (line := _best_reach(land, grid, arrays, half_m)) is None:
        return None
    is_wet = bool((sample_at(arrays["water_kind"], grid, line) == Water.RIVER).any())
    line, stream = _zigzag(land, smooth(resample(line, 3)[0], max(grid.cell_m, 6) / 2), half_m)
    along = arc_lengths(line)
    bed = np.minimum.accumulate(np.minimum(land.at(land.top, line), land.at(land.top, stream)))
    floor = _floor(along, bed, np.array([len(line) - 1]))
    floor = np.minimum.accumulate(np.maximum(floor, land.at(land.bottom, line) + 2 * land.cell_m))
    half_width = half_m * portable.exp(0.2 * land.noise_along(along, 18))
    height = land.at(land.highest(2 * half_m), line) - floor + 8
    # If the slot is deep enough, leave a natural bridge over its deepest point.
    deepest = (bed - floor).argmax()
    if (clear_m := (bed - floor)[deepest] - 5 - 2 * land.cell_m) > 7:
        spanned = smoothstep(8 + land.cell_m, 2 + land.cell_m, abs(along - along[deepest]))
        height += (clear_m - height) * spanned
    land.reserve(line, 3 * half_m + land.cell_m)
    walls = 0.8, 0.3 * half_m, 0.8 * half_m
    return CaveCourse(
        Passage.SLOT, line, floor, half_width, height, *walls, flare=0.03, water_m=_WATER_M * is_wet
    )
