"""Streams that sink, run under the hills at a grade that can be walked, and rise again."""

from dataclasses import replace

import numpy as np

from ..algorithms.noise.simplex import simplex
from ..algorithms.planar.polylines import arc_lengths
from ..core.grid import smoothstep
from ..schema.caves import Passage
from .frame import Frame
from .hollowing import Cut
from .land import DISH_M, CaveCourse, ZoneMap

_ENDS, _ROUTES, _POINTS = 260, 900, 64
_ATTEMPTS = 4
_SHORTEST_M, _LONGEST_M = 45, 260
_LEAST_GRADE, _STEEPEST_GRADE = 0.01, 0.3
# Against the width.
_HEIGHT = 0.8
# The width and the height that are always clear.
_WAY_M = 2.8
_WATER_M = 0.12


def _lowest_m(land: ZoneMap) -> float:
    """Return the height of a spring over the sea."""
    return -np.inf if land.sea_m is None else land.sea_m + 0.8


def _ends(
    land: ZoneMap, drainage: np.ndarray, welcome: np.ndarray, half_m: float
) -> list[np.ndarray]:
    """Return places for sinks and for springs, in pairs that a stream could join."""
    free = (land.free_m > 2 * half_m + 2 * land.cell_m) & ~land.taken
    steep = np.hypot(*np.gradient(land.top, land.cell_m))
    base_m = _lowest_m(land)
    at_foot = smoothstep(3, 14, land.highest(14) - land.top.clip(base_m))
    # Both mouths must have ground to stand on, or the sea.
    footing = free * np.maximum(smoothstep(0.7, 0.35, steep), land.top < base_m) * welcome
    sinks = land.choose(footing * (land.top > base_m) * drainage**0.4 * (0.15 + at_foot), _ENDS)
    springs = land.choose(footing * at_foot, _ENDS)
    sinks, springs = (each.ravel() for each in np.meshgrid(sinks, springs))
    high, low = land.top.flat[sinks], land.top.flat[springs].clip(base_m)
    away_m = abs(land.places.flat[sinks] - land.places.flat[springs])
    fits = (away_m > _SHORTEST_M) & (away_m < _LONGEST_M) & (high - low > _LEAST_GRADE * away_m)
    chosen = land.random.permutation(np.flatnonzero(fits & (high - low < _STEEPEST_GRADE * away_m)))
    ends = land.places.flat[sinks], land.places.flat[springs], high, low
    return [each[chosen[:_ROUTES], None] for each in ends]


def _best_route(
    land: ZoneMap, drainage: np.ndarray, welcome: np.ndarray, width_m: float
) -> CaveCourse | None:
    """Try many winding routes, and return the one with the most rock over it."""
    half_m = max(width_m / 2, 0.8 * land.cell_m)
    height_m, roof_m = max(_HEIGHT * 2 * half_m, _WAY_M + land.cell_m / 2), 1.5 * land.cell_m + 1
    sinks, springs, high, low = _ends(land, drainage, welcome, half_m)
    if not len(sinks):
        return None
    steps, waves = np.linspace(0, 1, _POINTS), np.arange(1, 7)
    bends = land.random.normal(0, 0.085, (len(sinks), len(waves))) / waves**0.9
    lines = sinks + (springs - sinks) * (
        steps + 1j * (bends @ np.sin(np.pi * np.outer(waves, steps)))
    )
    along = abs(np.diff(lines, prepend=lines[:, :1])).cumsum(axis=1)
    floors = high + (low - high) * along / along[:, -1:]
    cover = land.at(land.top, lines) - floors
    # Only at the spring may the floor end over the sea.
    buried = ((cover > -0.2) | ((steps > 0.96) & (low == _lowest_m(land)))).all(axis=1)
    # Few routes pass that test, which spares the others' look-ups.
    lines, along, floors, cover = (each[buried] for each in (lines, along, floors, cover))
    sound = (land.at(land.edge_m, lines) > 3 * half_m + land.cell_m) & ~land.at(land.taken, lines)
    sound &= (land.at(land.free_m, lines) > 2 * half_m) | (cover > 2 * height_m + 3 * roof_m)
    sound &= floors > land.at(land.bottom, lines) + 2 * land.cell_m
    roofed = (cover > height_m + roof_m).mean(axis=1)
    merit = sound.all(axis=1) * roofed**3 * np.sqrt(along[:, -1])
    if not merit.any() or roofed[best := merit.argmax()] < 0.3:
        return None
    line = lines[best]
    # Chambers open where there is rock enough over them.
    spare = smoothstep(height_m + roof_m, 2.4 * height_m + roof_m, cover[best])
    chambers = 1 + 1.1 * spare * smoothstep(
        -0.5, 1.2, land.wander(arc_lengths(line), 9 * half_m + 25)
    )
    land.take(line, 2.5 * half_m + land.cell_m)
    return CaveCourse(
        Passage.CAVE,
        line,
        floor=floors[best],
        half=half_m * chambers,
        height=height_m * chambers,
        upright=0.35,
        rough=0.5 * half_m,
        sway=0.45 * half_m,
        water_m=_WATER_M,
    )


def find_cave(
    land: ZoneMap, drainage: np.ndarray, welcome: np.ndarray, width_m: float
) -> CaveCourse | None:
    """`welcome` weighs the places for its mouths."""
    routes = (_best_route(land, drainage, welcome, width_m) for _ in range(_ATTEMPTS))
    return next(filter(None, routes), None)


def cave_cuts(cave: CaveCourse, frame: Frame, shape: tuple[int, ...]) -> tuple[Cut, Cut]:
    """Return a cave as it has decayed, with dripstone and fallen rock, and the way through it."""
    cut, half_m = cave.cut(frame, shape, tread=True), float(cave.half.min())
    y, x = (frame.voxel * each[None] for each in cut.columns)
    lumps, drips = (simplex(x, y, seed, n * frame.voxel, 2)[0] for seed, n in ((1, 7), (2, 5)))
    off_the_way = smoothstep(0.35, 0.75, abs(cut.aside) / half_m)
    floor = cut.floor + 0.3 * half_m * off_the_way * (lumps + 0.3).clip(0)
    rise = cut.rise * (1 - 0.75 * smoothstep(0.5, 2.2, drips))
    broken = min(0.25 * half_m, frame.voxel)
    # Coarse voxels could close a way that is no wider than they are.
    half = np.full_like(cave.half, max(0.4 * half_m, _WAY_M / 2, 1.1 * frame.voxel))
    height = np.maximum(1.6 * half, _WAY_M + 0.6 * frame.voxel)
    way = replace(cave, half=half, height=height, upright=0.55, rough=0, sway=0)
    way_cut = way.cut(frame, shape, tread=True, dish_m=DISH_M * float(half[0] / half_m) ** 2)
    return replace(cut, floor=floor, rise=rise, broken=broken), way_cut
