"""Plans the caves of sinking streams, which run from a sink to a spring at a walkable gradient.

Water can enter the rock only along its joints. So random pairs of a sink and a spring are joined by
straight reaches along the two sets in turn, whose floors fall evenly between the corners. Of the
routes that stay underground and within the zone, the chosen one maximises

    score = roofed^3 * sqrt(length) * (0.5 + soft)

where `roofed` is the share of the route with enough rock over it for a roof, `soft` is the share
that runs in a soft bed, and the length is in metres. The passage is a rift that opens out in soft
beds (hollowing.py). A spring lies at least 0.8 m above the sea. All constants were set by eye.
"""

from dataclasses import replace

import numpy as np

from ..algorithms.noise.simplex import simplex
from ..algorithms.planar.polylines import arc_lengths
from ..core import portable
from ..core.grid import smoothstep
from ..schema.caves import Passage
from .beds import SOFT_M
from .frame import Frame
from .hollowing import Cut
from .joints import components
from .zone_map import FLOOR_RISE_M, CaveCourse, ZoneMap

# For each attempt: the candidate sinks (and as many springs), the routes, and a route's points.
_ENDS, _ROUTES, _POINTS = 260, 900, 64
_ATTEMPTS = 8
# The most reaches along each set of joints, and the distance to the spring that needs one more.
_REACHES, _PER_REACH_M = 4, 50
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


def _entrance_maps(
    land: ZoneMap, drainage: np.ndarray, entrance_weight: np.ndarray, half_m: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return how well each column suits a sink, and a spring."""
    free = (land.free_m > 2 * half_m + 2 * land.cell_m) & ~land.reserved
    steep = portable.hypot(*np.gradient(land.top, land.cell_m))
    base_m = _lowest_m(land)
    at_foot = smoothstep(3, 14, land.highest(14) - land.top.clip(base_m))
    # Each entrance must open onto gentle ground or onto the sea.
    suitability = (
        free * np.maximum(smoothstep(0.7, 0.35, steep), land.top < base_m) * entrance_weight
    )
    sinks = suitability * (land.top > base_m) * portable.power(drainage, 0.4) * (0.15 + at_foot)
    return sinks, suitability * at_foot


def _ends(land: ZoneMap, entrances: tuple[np.ndarray, np.ndarray]) -> list[np.ndarray]:
    """Return candidate sinks and springs as x + iy, then the elevations of both. Each is [n, 1]."""
    (sinks, springs), base_m = (land.choose(each, _ENDS) for each in entrances), _lowest_m(land)
    sinks, springs = (each.ravel() for each in np.meshgrid(sinks, springs))
    high, low = land.top.flat[sinks], land.top.flat[springs].clip(base_m)
    away_m = portable.absolute(land.places.flat[sinks] - land.places.flat[springs])
    fits = (away_m > _SHORTEST_M) & (away_m < _LONGEST_M) & (high - low > _LEAST_GRADE * away_m)
    chosen = land.random.permutation(np.flatnonzero(fits & (high - low < _STEEPEST_GRADE * away_m)))
    ends = land.places.flat[sinks], land.places.flat[springs], high, low
    return [each[chosen[:_ROUTES], None] for each in ends]


def _along_joints(
    land: ZoneMap, sinks: np.ndarray, springs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return a random route [route, point] along joints from each sink [route, 1] to its spring.

    Also return each point's distance along the route to the nearest corner.
    """
    ways = np.array([land.stone.joints.first, land.stone.joints.second])
    away_m = portable.absolute(springs - sinks)[..., None]
    # [route, reach, set]. Each set's reaches add up to its part of the way, and some may turn back.
    is_used = np.arange(_REACHES)[:, None] < np.maximum(away_m / _PER_REACH_M, 2)
    detours = is_used * away_m * land.random.normal(0, 0.17, (len(sinks), _REACHES, 2))
    rest = np.stack(components(springs - sinks, *ways), axis=-1) - detours.sum(
        axis=1, keepdims=True
    )
    reaches = (detours + is_used * rest / is_used.sum(axis=1, keepdims=True)) * ways
    reaches[::2] = reaches[::2, :, ::-1].copy()
    reaches = reaches.reshape(len(sinks), -1)
    lengths = portable.absolute(reaches)
    starts = lengths.cumsum(axis=1) - lengths
    along = (starts + lengths)[:, -1:] * np.linspace(0, 1, _POINTS)
    lines = sinks + sum(
        reaches[:, [n]] * ((along - starts[:, [n]]) / lengths[:, [n]].clip(1e-9)).clip(0, 1)
        for n in range(2 * _REACHES)
    )
    lines[:, 1:-1] = (lines[:, :-2] + 2 * lines[:, 1:-1] + lines[:, 2:]) / 4
    corners = np.where(lengths > 0, starts, np.inf)[:, None, 1:]
    return lines, abs(along[..., None] - corners).min(axis=-1)


def _doubles_back(lines: np.ndarray, along: np.ndarray, half_m: float) -> np.ndarray:
    """Tell which routes come so near to themselves that two floors would meet in a step."""
    lines, along = lines[:, ::3], along[:, ::3]
    apart_m = portable.absolute(lines[:, None] - lines[..., None])
    return (apart_m < (0.5 * abs(along[:, None] - along[..., None])).clip(max=4 * half_m)).any(
        axis=(1, 2)
    )


def _best_route(
    land: ZoneMap, entrances: tuple[np.ndarray, np.ndarray], half_m: float
) -> CaveCourse | None:
    """Make one attempt: return the best of many random routes, or None if none is fit."""
    height_m, roof_m = (
        max(_HEIGHT_RATIO * 2 * half_m, _WALKWAY_M + land.cell_m / 2),
        1.5 * land.cell_m + 1,
    )
    sinks, springs, high, low = _ends(land, entrances)
    if not len(sinks):
        return None
    steps, (lines, corner_m) = np.linspace(0, 1, _POINTS), _along_joints(land, sinks, springs)
    along = portable.absolute(np.diff(lines, prepend=lines[:, :1])).cumsum(axis=1)
    # The stream lies level in a pool at each corner, where two reaches share their floor.
    runs = np.diff(along)
    falls = runs * (
        0.02 + smoothstep(half_m, 2 * half_m, np.minimum(corner_m[:, 1:], corner_m[:, :-1]))
    )
    falls *= (high - low) / falls.cumsum(axis=1)[:, -1:]
    floors = high - np.pad(falls.cumsum(axis=1), ((0, 0), (1, 0)))
    cover = land.at(land.top, lines) - floors
    # The floor must stay underground, except for the last stretch to a spring in the sea.
    buried = ((cover > -0.2) | ((steps > 0.96) & (low == _lowest_m(land)))).all(axis=1)
    buried &= (falls <= _STEEPEST_GRADE * runs).all(axis=1)
    # Few routes pass those tests, so drop the rest before sampling more maps.
    if not buried.any():
        return None
    lines, along, floors, cover = (each[buried] for each in (lines, along, floors, cover))
    valid = (land.at(land.edge_m, lines) > 3 * half_m + land.cell_m) & ~land.at(
        land.reserved, lines
    )
    valid &= (land.at(land.free_m, lines) > 2 * half_m) | (cover > 2 * height_m + 3 * roof_m)
    valid &= floors > land.at(land.bottom, lines) + 2 * land.cell_m
    valid &= ~_doubles_back(lines, along, half_m)[:, None]
    roofed = (cover > height_m + roof_m).mean(axis=1)
    soft = land.stone.beds.at(SOFT_M, floors + _WALKWAY_M + land.at(land.strata_offset, lines)) > 0
    score = valid.all(axis=1) * roofed * roofed * roofed * np.sqrt(along[:, -1])
    score *= 0.5 + soft.mean(axis=1)
    if not score.any() or roofed[best := score.argmax()] < 0.3:
        return None
    line = lines[best]
    # Widen the cave into chambers where the rock above is thick enough.
    spare = smoothstep(height_m + roof_m, 2.4 * height_m + roof_m, cover[best])
    chambers = 1 + 1.1 * spare * smoothstep(
        -0.5, 1.2, land.noise_along(arc_lengths(line), 9 * half_m + 25)
    )
    land.reserve(line, 3 * half_m + land.cell_m)
    return CaveCourse(
        Passage.CAVE,
        line,
        floor=floors[best],
        half_width=half_m * chambers,
        height=height_m * np.maximum(chambers, 1 + 0.8 * spare),
        upright=0.45,
        rough=0.15 * half_m,
        sway=0.2 * half_m,
        water_m=_WATER_M,
        is_bedded=True,
    )


def find_cave(
    land: ZoneMap, drainage: np.ndarray, entrance_weight: np.ndarray, width_m: float
) -> CaveCourse | None:
    """Plan one stream cave and reserve its ground, or return None if there is no site for it.

    `drainage` (the drainage area) and `entrance_weight` are maps that weight the choice of
    entrances.
    """
    half_m = max(width_m / 2, 0.8 * land.cell_m)
    entrances = _entrance_maps(land, drainage, entrance_weight, half_m)
    routes = (_best_route(land, entrances, half_m) for _ in range(_ATTEMPTS))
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
    rise = cut.rise * (1 - 0.6 * smoothstep(1, 2.4, stalactites))
    broken = min(0.25 * half_m, frame.voxel)
    # Keep the walkway over two voxels wide, or it could close up when it is meshed.
    half_width = np.full_like(cave.half_width, max(0.4 * half_m, _WALKWAY_M / 2, 1.1 * frame.voxel))
    height = np.maximum(1.6 * half_width, _WALKWAY_M + 0.6 * frame.voxel)
    walkway = replace(
        cave, half_width=half_width, height=height, upright=0.55, rough=0, sway=0, is_bedded=False
    )
    walkway_cut = walkway.cut(
        frame, shape, tread=True, dish_m=FLOOR_RISE_M * float(half_width[0] / half_m) ** 2
    )
    return replace(cut, floor=floor, rise=rise, broken=broken), walkway_cut
