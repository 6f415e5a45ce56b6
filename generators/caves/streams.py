"""Plans the caves of sinking streams, which run from a sink to a spring at a walkable gradient.

Random pairs of a sink and a spring are joined by curves (sums of six sine waves), whose floors fall
at a constant gradient. Of the routes that stay underground and within the zone, the chosen one
maximises

    score = roofed^3 * sqrt(length)

where `roofed` is the share of the route with enough rock over it for a roof, and the length is in
metres. A spring lies at least 0.8 m above the sea. All constants were set by eye.
"""

from dataclasses import replace

import numpy as np

from ..algorithms.noise.simplex import simplex
from ..algorithms.planar.polylines import arc_lengths
from ..core import portable
from ..core.grid import smoothstep
from ..schema.caves import Passage
from .frame import Frame
from .hollowing import Cut
from .zone_map import FLOOR_RISE_M, CaveCourse, ZoneMap

# For each attempt: the candidate sinks (and as many springs), the routes, and a route's points.
_ENDS, _ROUTES, _POINTS = 260, 900, 64
_ATTEMPTS = 4
_SHORTEST_M, _LONGEST_M = 45, 260
_LEAST_GRADE, _STEEPEST_GRADE = 0.01, 0.3
# A cave's height as a share of its width.
_HEIGHT_RATIO = 0.8
# The least width and height of the walkway, which is kept clear through the whole cave.
_WALKWAY_M = 2.8
_WATER_M = 0.12


def _lowest_m(land: ZoneMap) -> float:
    """Return the lowest elevation that a spring may have."""
    return -np.inf if land.sea_m is None else land.sea_m + 0.8


def _ends(
    land: ZoneMap, drainage: np.ndarray, entrance_weight: np.ndarray, half_m: float
) -> list[np.ndarray]:
    """Return candidate sinks and springs as x + iy, then the elevations of both. Each is [n, 1]."""
    free = (land.free_m > 2 * half_m + 2 * land.cell_m) & ~land.reserved
    steep = portable.hypot(*np.gradient(land.top, land.cell_m))
    base_m = _lowest_m(land)
    at_foot = smoothstep(3, 14, land.highest(14) - land.top.clip(base_m))
    # Each entrance must open onto gentle ground or onto the sea.
    suitability = (
        free * np.maximum(smoothstep(0.7, 0.35, steep), land.top < base_m) * entrance_weight
    )
    sinks = land.choose(
        suitability * (land.top > base_m) * portable.power(drainage, 0.4) * (0.15 + at_foot), _ENDS
    )
    springs = land.choose(suitability * at_foot, _ENDS)
    sinks, springs = (each.ravel() for each in np.meshgrid(sinks, springs))
    high, low = land.top.flat[sinks], land.top.flat[springs].clip(base_m)
    away_m = portable.absolute(land.places.flat[sinks] - land.places.flat[springs])
    fits = (away_m > _SHORTEST_M) & (away_m < _LONGEST_M) & (high - low > _LEAST_GRADE * away_m)
    chosen = land.random.permutation(np.flatnonzero(fits & (high - low < _STEEPEST_GRADE * away_m)))
    ends = land.places.flat[sinks], land.places.flat[springs], high, low
    return [each[chosen[:_ROUTES], None] for each in ends]


def _best_route(
    land: ZoneMap, drainage: np.ndarray, entrance_weight: np.ndarray, width_m: float
) -> CaveCourse | None:
    """Make one attempt: return the best of many random routes, or None if none is fit."""
    half_m = max(width_m / 2, 0.8 * land.cell_m)
    height_m, roof_m = (
        max(_HEIGHT_RATIO * 2 * half_m, _WALKWAY_M + land.cell_m / 2),
        1.5 * land.cell_m + 1,
    )
    sinks, springs, high, low = _ends(land, drainage, entrance_weight, half_m)
    if not len(sinks):
        return None
    steps, harmonics = np.linspace(0, 1, _POINTS), np.arange(1, 7)
    bends = land.random.normal(0, 0.085, (len(sinks), len(harmonics))) / portable.power(
        harmonics, 0.9
    )
    aside = sum(bends[:, k - 1, None] * portable.sin(np.pi * k * steps) for k in harmonics)
    lines = sinks + portable.multiply(springs - sinks, steps + 1j * aside)
    along = portable.absolute(np.diff(lines, prepend=lines[:, :1])).cumsum(axis=1)
    floors = high + (low - high) * along / along[:, -1:]
    cover = land.at(land.top, lines) - floors
    # The floor must stay underground, except for the last stretch to a spring in the sea.
    buried = ((cover > -0.2) | ((steps > 0.96) & (low == _lowest_m(land)))).all(axis=1)
    # Few routes pass that test, so drop the rest before sampling more maps.
    lines, along, floors, cover = (each[buried] for each in (lines, along, floors, cover))
    valid = (land.at(land.edge_m, lines) > 3 * half_m + land.cell_m) & ~land.at(
        land.reserved, lines
    )
    valid &= (land.at(land.free_m, lines) > 2 * half_m) | (cover > 2 * height_m + 3 * roof_m)
    valid &= floors > land.at(land.bottom, lines) + 2 * land.cell_m
    roofed = (cover > height_m + roof_m).mean(axis=1)
    score = valid.all(axis=1) * roofed * roofed * roofed * np.sqrt(along[:, -1])
    if not score.any() or roofed[best := score.argmax()] < 0.3:
        return None
    line = lines[best]
    # Widen the cave into chambers where the rock above is thick enough.
    spare = smoothstep(height_m + roof_m, 2.4 * height_m + roof_m, cover[best])
    chambers = 1 + 1.1 * spare * smoothstep(
        -0.5, 1.2, land.noise_along(arc_lengths(line), 9 * half_m + 25)
    )
    land.reserve(line, 2.5 * half_m + land.cell_m)
    return CaveCourse(
        Passage.CAVE,
        line,
        floor=floors[best],
        half_width=half_m * chambers,
        height=height_m * chambers,
        upright=0.35,
        rough=0.5 * half_m,
        sway=0.45 * half_m,
        water_m=_WATER_M,
    )


def find_cave(
    land: ZoneMap, drainage: np.ndarray, entrance_weight: np.ndarray, width_m: float
) -> CaveCourse | None:
    """Plan one stream cave and reserve its ground, or return None if there is no site for it.

    `drainage` (the drainage area) and `entrance_weight` are maps that weight the choice of
    entrances.
    """
    routes = (_best_route(land, drainage, entrance_weight, width_m) for _ in range(_ATTEMPTS))
    return next(filter(None, routes), None)


def cave_cuts(cave: CaveCourse, frame: Frame, shape: tuple[int, ...]) -> tuple[Cut, Cut]:
    """Return two cuts: the cave with its stalactites and rubble, and a clear walkway through it."""
    cut, half_m = cave.cut(frame, shape, tread=True), float(cave.half_width.min())
    y, x = (frame.voxel * each[None] for each in cut.columns)
    rubble, stalactites = (
        simplex(x, y, seed, n * frame.voxel, 2)[0] for seed, n in ((1, 7), (2, 5))
    )
    off_walkway = smoothstep(0.35, 0.75, abs(cut.offset) / half_m)
    floor = cut.floor + 0.3 * half_m * off_walkway * (rubble + 0.3).clip(0)
    rise = cut.rise * (1 - 0.75 * smoothstep(0.5, 2.2, stalactites))
    broken = min(0.25 * half_m, frame.voxel)
    # Keep the walkway over two voxels wide, or it could close up when it is meshed.
    half_width = np.full_like(cave.half_width, max(0.4 * half_m, _WALKWAY_M / 2, 1.1 * frame.voxel))
    height = np.maximum(1.6 * half_width, _WALKWAY_M + 0.6 * frame.voxel)
    walkway = replace(cave, half_width=half_width, height=height, upright=0.55, rough=0, sway=0)
    walkway_cut = walkway.cut(
        frame, shape, tread=True, dish_m=FLOOR_RISE_M * float(half_width[0] / half_m) ** 2
    )
    return replace(cut, floor=floor, rise=rise, broken=broken), walkway_cut
