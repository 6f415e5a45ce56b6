"""Braided reaches: threads of water that part and rejoin round bare gravel bars.

A river braids where its slope S exceeds a threshold that falls with its size (Leopold and Wolman
1957). With the width W in metres, and the bankfull discharge Q = (W / 4)^2 in m^3/s:

    S > 0.0125 * Q^-0.44 * 10^(2 - 3 braids) / load,    and S < 0.03

It also needs a floor of over two widths, of which it planes up to six into a bed of gravel. Then
the widest bar is split by a new thread, again and again, as floods do by cutting chutes. The last
and smallest of those lie dry. All threads share the level of the river at their place in the
valley. Only the threshold's first two factors are from the literature, and all else is set by eye.
"""

from dataclasses import replace

import numpy as np

from ...algorithms.planar.polylines import arc_lengths, clamp_to_map, resample, smooth
from ...core import portable
from ...core.grid import Grid, smoothstep
from ...schema.water import Water
from .channels import channel_depth
from .course import RiverCourse, attached, headings, stretches, wander
from .floodplain import Floodplains
from .settings import WaterSettings

# The narrowest river that braids, as a share of the map's size, and the steepest.
_NARROWEST, _STEEPEST = 1 / 250, 0.03
# In widths: the bed's greatest reach to either side, the shortest braided reach, and the widest
# bars that are left between wet threads and between dry ones.
_BED, _SHORTEST, _WET_BAR, _DRY_BAR = 3, 10, 1.3, 0.8


def _floor(river: RiverCourse, plains: Floodplains) -> tuple[np.ndarray, np.ndarray]:
    """Return the unit vector to the left, and the floor's metres [right and left, point]."""
    typical_m, depth_m = float(np.median(river.width_m)), channel_depth(river.width_m)
    left = 1j * headings(river.smoothed(river.line, 2 * typical_m))
    out_m = np.linspace(0, _BED, 16)[1:, None] * river.width_m
    places = river.line + left * np.stack([-out_m, out_m])
    rise_m = plains.at(plains.land.filled, places) - river.level_m
    is_floor = (rise_m < 2.5 * depth_m + 0.03 * out_m) & (rise_m > -depth_m)
    is_floor &= (plains.at(plains.free, places) > 0.9) & (
        clamp_to_map(places, plains.grid) == places
    )
    found_m = np.logical_and.accumulate(is_floor, axis=1).sum(axis=1) * out_m[0]
    return left, np.array([river.smoothed(each, typical_m) for each in found_m])


def braided_points(river: RiverCourse, settings: WaterSettings, plains: Floodplains) -> np.ndarray:
    """Tell which of a river's points lie in a braided reach."""
    grid, width_m, found = plains.grid, river.width_m, np.zeros(len(river.line), bool)
    large = width_m > max(_NARROWEST * grid.size_m, 2 * grid.cell_m)
    if not (settings.braids and plains.load and large.any()):
        return found
    typical_m, along_m = float(np.median(width_m)), arc_lengths(river.line)
    slope, eagerness = river.slope(6 * typical_m), portable.power(10, 3 * settings.braids - 2)
    threshold = 0.0125 * portable.power(width_m / 4, -0.88) / (eagerness * plains.load)
    able = large & (slope > threshold) & (slope < _STEEPEST)
    if able.any():
        able &= plains.allowed("braid_mask", river.line) > 0.5
        able &= _floor(river, plains)[1].sum(axis=0) > 2 * width_m
    for each in stretches(able):
        found[each] = along_m[each][-1] - along_m[each][0] > _SHORTEST * width_m[each][-1]
    return found


def _chute(
    along: np.ndarray, rows: np.ndarray, at: int, start: float, random: np.random.Generator
) -> tuple[np.ndarray, int, int] | None:
    """Lead a thread both ways from the offset `start` at the point `at`, until it meets others.

    `rows` has the offsets [thread, point] in widths, and NaN where a thread is absent. Returns such
    a row, and the threads that it leaves and joins, or None if it meets none.
    """
    others = rows[:, at][np.isfinite(rows[:, at])]
    sides = [side for side in (-1, 1) if (side * (others - start) > 0).any()]
    away, wiggle = along - along[at], 0.13 * wander(along, 2.5, random)
    up, down = (random.choice(sides) / random.uniform(4, 14) for _ in range(2))
    lean = random.uniform(-0.08, 0.08) + 0.2 * (np.sign(down) - np.sign(up)) / 2
    row = start + wiggle - wiggle[at] + lean * away + np.where(away < 0, up, down) * away * away
    crossed = (rows[:, :-1] - row[:-1]) * (rows[:, 1:] - row[1:]) <= 0
    steps = np.flatnonzero(crossed.any(axis=0))
    before, after = steps[steps < at], steps[steps >= at]
    if not (len(before) and len(after)) or not 1.5 < along[after[0]] - along[before[-1]] < 12:
        return None
    row[: before[-1]] = row[after[0] + 2 :] = np.nan
    return row, int(crossed[:, before[-1]].argmax()), int(crossed[:, after[0]].argmax())


def _split_bars(
    along: np.ndarray, rows: np.ndarray, bed: np.ndarray, widest: float, random: np.random.Generator
) -> tuple[np.ndarray, list[tuple[int, int]]]:
    """Add threads to `rows` until no bar is over `widest`. Also return each one's two trunks."""
    links, tried = list[tuple[int, int]](), np.zeros(len(along), bool)
    # A bar along the edge of the bed has water on one side only, so it counts as wider.
    edges = bed + np.array([[-0.45], [0.45]]) * widest
    busiest = rows[0] + wander(along, 7, random)
    while True:
        across = np.sort(np.r_[edges, rows.clip(*bed)], axis=0)[:12]
        # The flow is busiest near one line, which swings across the bed.
        favour = 1.35 / (1 + 0.3 * ((across[1:] + across[:-1]) / 2 - busiest) ** 2)
        bars = np.nan_to_num(np.diff(across, axis=0) * favour) * ~tried
        bar, at = np.unravel_index(bars.argmax(), bars.shape)
        if bars[bar, at] < widest:
            return rows, links
        start = across[bar, at] + random.uniform(0.4, 0.6) * (across[bar + 1, at] - across[bar, at])
        found = _chute(along, rows, int(at), float(start), random)
        if found and not ((found[0] < bed[0] - 0.1) | (found[0] > bed[1] + 0.1)).any():
            rows = np.r_[rows, found[0][None]]
            links.append(found[1:])
        else:
            tried |= abs(along - along[at]) < 0.15


def _even(river: RiverCourse, grid: Grid) -> RiverCourse:
    line, level_m, width_m = resample(river.line, grid.cell_m, river.level_m, river.width_m)
    return replace(river, line=clamp_to_map(line, grid), level_m=level_m, width_m=width_m)


def braid(
    river: RiverCourse, braided: np.ndarray, number: int, plains: Floodplains, seed: int
) -> list[RiverCourse]:
    """Return the river, whose index is `number`, and the side threads of its `braided` points."""
    if not braided.any():
        return [river]
    grid, depth_m, (left, floor_m) = (
        plains.grid,
        channel_depth(river.width_m),
        _floor(river, plains),
    )
    axis = river.smoothed(river.line, float(np.median(river.width_m)))
    line, width_m = river.line.copy(), river.width_m.copy()
    # Each has its line, levels and widths, and the rivers that it leaves and joins.
    threads: list[tuple[np.ndarray, np.ndarray, np.ndarray, list[int]]] = []
    for reach in stretches(braided):
        random, full_m = np.random.default_rng([seed, reach.start]), river.width_m[reach]
        along = (np.diff(arc_lengths(axis[reach]), prepend=0) / full_m).cumsum()
        if along[-1] < _SHORTEST / 2:
            continue
        opening = smoothstep(0, 3, np.minimum(along, along[-1] - along))
        middle, across_m = line[reach] + opening * (axis - line)[reach], left[reach] * full_m
        # The bed pinches and swells.
        swell = [0.72 + 0.28 * wander(along, 12, random) for _ in range(2)]
        bed = floor_m[:, reach] / full_m * swell * opening * [[-1], [1]]
        centre, half = (bed[0] + bed[1]) / 2, (bed[1] - bed[0]) / 2
        main = centre + half * (0.6 * wander(along, 12, random) + 0.16 * wander(along, 4, random))
        line[reach] = middle + across_m * main
        width_m[reach] *= 1 - opening * (0.45 + 0.15 * wander(along, 5, random))

        level_m, deep_m, first = river.level_m[reach], depth_m[reach], len(threads)
        coarseness = max(4 * grid.cell_m / float(full_m[0]), 1)
        wet, links = _split_bars(along, main[None], bed, _WET_BAR * coarseness, random)
        rows = _split_bars(along, wet, bed, _DRY_BAR * coarseness, random)[0]
        for index, row in reversed(list(enumerate(rows))):
            # Each thread has lately swept the gravel beside it, to a height of its own.
            own = np.flatnonzero(np.isfinite(row))[:: max(int(len(along) / along[-1] / 3), 1)]
            top_m = level_m + deep_m * random.uniform(0.15, 0.4)
            half_m = full_m * (random.uniform(0.35, 0.6) + 0.4 * (index == 0))
            forms = middle + across_m * row, half_m, top_m, 0 * top_m, opening, deep_m
            plains.sweep(*(each[own] for each in forms))
        for index, row in enumerate(rows[1:]):
            own = np.isfinite(row)
            course = middle[own] + across_m[own] * row[own]
            if index < len(links):
                share = 0.08 + 0.3 * random.random() ** 2
                share *= 1 + 0.4 * wander(along, 3, random)[own]
                trunks = [first + each if each else 0 for each in links[index]]
                threads.append((smooth(course, 1), level_m[own], full_m[own] * share, trunks))
            else:
                half_m = full_m[own] * random.uniform(0.08, 0.2)
                cells, hollow_m = plains.trough(course, half_m, 0.15 * deep_m[own])
                plains.land.filled.flat[cells] -= hollow_m
    rivers = [_even(replace(river, line=line, width_m=width_m), grid)]
    for course, level_m, width_m, (leaves, joins) in threads:
        course, level_m, width_m = resample(course, grid.cell_m, level_m, width_m)
        course, level_m = attached(*attached(course, level_m, rivers[leaves], 0), rivers[joins], -1)
        rivers.append(RiverCourse(course, level_m, width_m, Water.RIVER, number + joins))
    return rivers
