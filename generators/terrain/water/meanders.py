"""Meanders that migrate, cut their own necks, and leave oxbows, scroll bars and terraces.

A bank retreats at a rate set by the curvature k there and upstream (Howard and Knutson 1984), and a
little downstream (Zolezzi and Seminara 2001). With the width W, and all lengths in metres, each
step moves the line along its normal by

    dn = 0.2 W * erodibility * (1.75 <W k>_upstream + 0.75 <W k>_downstream - W k)

where the means are weighted by exp(-distance / 1.25 W). That lag makes bends of about ten widths
grow, lean upstream and travel downstream. Where two limbs meet, the loop is cut off.

Erodibility falls to 0 as the valley's slope rises from 0.008 to 0.045, and at a bank far above or
below the flood plain, so a valley confines its river. The ends of a reach stay in place, and no
bend enters other water or leaves the map. Meanwhile the river cuts down in three stages, so that
what is left of its older plains stands as terraces (floodplain.py).

The form of the rate and the sum 2.5 of its two weights are from the literature.
All else is set by eye.
"""

from dataclasses import replace

import numpy as np

from ...algorithms.noise.simplex import simplex
from ...algorithms.planar.polylines import arc_lengths, clamp_to_map, resample
from ...core import portable
from ...core.grid import Grid, smoothstep
from ...core.jit import kernel, leaf_kernel
from ...schema.water import Water, half_width
from .channels import Channels, channel_depth
from .course import RiverCourse, headings, stretches
from .floodplain import Floodplains
from .settings import WaterSettings

# In widths: the spacing of the nodes, the lag, the distance at which two limbs meet, and that
# from the valley's line at which a bend slows to half its speed.
_SPACING, _LAG, _NECK, _BELT_WIDTHS = 0.8, 1.25, 1.35, 5.5
# The line is resampled after each round of steps. This many rounds make an old river.
_RATE, _STEPS, _ROUNDS = 0.2, 4, 56
# Bends scale with the width, but with no less than this share of the map's size.
_NARROWEST = 1 / 600
# The width from which a river migrates at the full rate.
_MIGHTY_M = 32
# The valley slopes at which meanders start to fade, and at which they are gone.
_GENTLE_SLOPE, _STEEP_SLOPE = 0.008, 0.045
# The columns of a reach's table, which has a row for each point of the valley's line.
_WIDTH, _ERODIBILITY, _PLAIN, _BANK, _BIAS, _EAST, _NORTH, _X, _Y, _BELT = range(10)


@leaf_kernel
def _row(table: np.ndarray, station: float) -> int:
    return min(max(int(station + 0.5), 0), len(table) - 1)


@leaf_kernel
def _between(values: np.ndarray, x: float, y: float) -> float:
    """Interpolate a map at a place in cells. Indices wrap."""
    rows, columns = values.shape
    west, south = int(np.floor(x)), int(np.floor(y))
    u, v = x - west, y - south
    west, east, south, north = (
        west % columns,
        (west + 1) % columns,
        south % rows,
        (south + 1) % rows,
    )
    low = values[south, west] + u * (values[south, east] - values[south, west])
    high = values[north, west] + u * (values[north, east] - values[north, west])
    return low + v * (high - low)


@kernel
def _migrate(
    nodes: np.ndarray,
    table: np.ndarray,
    maps: tuple[np.ndarray, np.ndarray, np.ndarray],
    wrap_y: bool,
    wrap_x: bool,
) -> None:
    """Move the nodes for one round. Their rows are x and y in cells, and a row of `table`.

    `maps` are the ground, how freely it may change, and the distance from other rivers.
    """
    ground, free, gap = maps
    rows, columns = ground.shape
    count = len(nodes)
    rights, yields = np.zeros((count, 2)), np.zeros((count, 2))
    bends, memories, upstream = np.zeros(count), np.zeros(count), np.zeros(count)
    for step in range(_STEPS):
        for n in range(1, count - 1):
            own = table[_row(table, nodes[n, 2])]
            ax, ay = nodes[n, 0] - nodes[n - 1, 0], nodes[n, 1] - nodes[n - 1, 1]
            bx, by = nodes[n + 1, 0] - nodes[n, 0], nodes[n + 1, 1] - nodes[n, 1]
            a, b = np.sqrt(ax * ax + ay * ay) + 1e-9, np.sqrt(bx * bx + by * by) + 1e-9
            chord, width = np.sqrt((ax + bx) ** 2 + (ay + by) ** 2) + 1e-9, own[_WIDTH]
            right_x, right_y = (ay + by) / chord, -(ax + bx) / chord
            if step == 0:
                for side in range(2):
                    out = (1 - 2 * side) * (0.6 * width + 1)
                    x, y = nodes[n, 0] + out * right_x, nodes[n, 1] + out * right_y
                    inside = min(
                        1e9 if wrap_x else min(x, columns - 1 - x),
                        1e9 if wrap_y else min(y, rows - 1 - y),
                    )
                    wall = (_between(ground, x, y) - own[_PLAIN]) / own[_BANK]
                    wall *= wall if wall > 0 else 6 * wall
                    clear = min(
                        max(inside / width - 0.3, 0.0), max(_between(gap, x, y) - 2, 0.0), 1.0
                    )
                    # The clay of old floods resists more and more, away from the valley's line.
                    away_x, away_y = nodes[n, 0] - own[_X], nodes[n, 1] - own[_Y]
                    away = np.sqrt(away_x * away_x + away_y * away_y) + 1e-9
                    outward = max(
                        (1 - 2 * side) * (away_x * right_x + away_y * right_y) / away, 0.0
                    )
                    clear /= 1 + outward * (away / own[_BELT]) ** 4
                    yields[n, side] = clear * _between(free, x, y) / (1 + wall * wall)
            bend = width * 2 * (ax * by - ay * bx) / (a * b * chord)
            # In a very tight bend the flow parts from the bank, and erodes no faster.
            bends[n], rights[n, 0], rights[n, 1] = bend / np.sqrt(1 + bend * bend), right_x, right_y
            memories[n] = memory = max((2 * _LAG * width - a) / (2 * _LAG * width + a), 0.0)
            upstream[n] = memory * upstream[n - 1] + (1 - memory) * (bends[n] + bends[n - 1]) / 2
        downstream = 0.0
        for n in range(count - 2, 0, -1):
            own, memory = table[_row(table, nodes[n, 2])], memories[n]
            downstream = memory * downstream + (1 - memory) * (bends[n] + bends[n + 1]) / 2
            push = 1.75 * upstream[n] + 0.75 * downstream - bends[n] + own[_BIAS]
            push *= _RATE * own[_WIDTH] * own[_ERODIBILITY] * yields[n, int(push < 0)]
            nodes[n, 0] += push * rights[n, 0]
            nodes[n, 1] += push * rights[n, 1]
            nodes[n, 2] += push * (rights[n, 0] * own[_EAST] + rights[n, 1] * own[_NORTH])


@kernel
def _respaced(nodes: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Return evenly spaced nodes on a spline through the old ones, with the same ends."""
    last, along = len(nodes) - 1, np.zeros(len(nodes))
    for n in range(last):
        run = np.sqrt((nodes[n + 1, 0] - nodes[n, 0]) ** 2 + (nodes[n + 1, 1] - nodes[n, 1]) ** 2)
        along[n + 1] = along[n] + run / (_SPACING * table[_row(table, nodes[n, 2]), _WIDTH]) + 1e-9
    result, n = np.empty((max(int(along[last]), 3) + 1, 3)), 0
    for index in range(len(result)):
        place = along[last] * index / (len(result) - 1)
        while n < last - 1 and along[n + 1] < place:
            n += 1
        before, after = max(n - 1, 0), min(n + 2, last)
        span = along[n + 1] - along[n]
        t = (place - along[n]) / span
        for axis in range(3):
            rise = nodes[n + 1, axis] - nodes[n, axis]
            start = (nodes[n + 1, axis] - nodes[before, axis]) / (along[n + 1] - along[before])
            end = (nodes[after, axis] - nodes[n, axis]) / (along[after] - along[n])
            bow = (1 - t) * (start * span - rise) - t * (end * span - rise)
            result[index, axis] = nodes[n, axis] + t * (rise + (1 - t) * bow)
    result[-1] = nodes[last]
    return result


@kernel
def _neck(nodes: np.ndarray, table: np.ndarray) -> tuple[int, int]:
    """Return the nodes on either side of the first neck, or two zeros."""
    widest = _SPACING * 1.5 * table[:, _WIDTH].max()
    for first in range(len(nodes)):
        neck, second = _NECK * table[_row(table, nodes[first, 2]), _WIDTH] + 2, first + 9
        while second < len(nodes):
            dx, dy = nodes[second, 0] - nodes[first, 0], nodes[second, 1] - nodes[first, 1]
            spare = np.sqrt(dx * dx + dy * dy) - neck
            if spare < 0:
                return first, second
            # The nodes just after this one cannot be near enough either.
            second += 1 + int(spare / widest)
    return 0, 0


def _history(
    nodes: np.ndarray, table: np.ndarray, rounds: int, plains: Floodplains, channels: Channels
) -> tuple[list[np.ndarray], dict[int, list[np.ndarray]]]:
    """Return the nodes after each round, and the loops that were cut off, by their round."""
    lines, loops = [], dict[int, list[np.ndarray]]()
    maps = plains.land.filled, plains.free, channels.gap
    nodes = _respaced(nodes, table)
    for number in range(rounds):
        _migrate(nodes, table, maps, *plains.grid.wrap)
        # The last rounds smooth the kinks that cut-offs leave.
        while number < rounds - 2 and (neck := _neck(nodes, table))[1]:
            loops.setdefault(number, []).append(nodes[neck[0] : neck[1] + 1])
            nodes = np.r_[nodes[: neck[0] + 1], nodes[neck[1] :]]
        nodes = _respaced(nodes, table)
        lines.append(nodes.copy())
    return lines, loops


def _noise(line: np.ndarray, scale_m: float, seed: int) -> np.ndarray:
    """Return noise of about this scale. It depends on the place, and not on the resolution."""
    rounded_m = float(portable.exp2(np.rint(portable.log2(np.array([scale_m]))))[0])
    return simplex(line.real, line.imag, seed, rounded_m, 2, 0.7)[0].astype(float)


def _lowering(river: RiverCourse, wanted_m: np.ndarray, grid: Grid) -> np.ndarray:
    """Return how far a river can cut down, between its source and the level of its mouth."""
    around = river.line[0] + grid.cell_m * np.array([1, 1j, -1, -1j])
    # One that enters by an edge has cut down beyond the map too.
    is_inflow = (clamp_to_map(around, grid) != around).any()
    most_m = wanted_m if is_inflow else 0.006 * arc_lengths(river.line)
    if river.mouth != Water.NONE:
        most_m = np.minimum(most_m, 0.75 * (river.level_m - river.level_m[-1]))
    return np.minimum(wanted_m, most_m)


def _leave_plain(
    lines: list[np.ndarray],
    loops: dict[int, list[np.ndarray]],
    valley: np.ndarray,
    plains: Floodplains,
    random: np.random.Generator,
) -> None:
    """Draw a reach's history. `valley` has rows of final level, width, lowering and strength."""
    cell_m, stations = plains.grid.cell_m, np.arange(len(valley))
    # A scroll bar needs a few cells, so a narrow river leaves fewer of them.
    interval = 2 if np.median(valley[:, 1]) > 5 * cell_m else 5
    drawn = len(lines) - 1 - np.r_[0, random.integers(interval, 2 * interval, len(lines)).cumsum()]
    drawn = set(drawn.tolist())
    for number in sorted(each for each in {*drawn, *loops} if each >= len(lines) // 8):
        age = 1 - (number + 1) / len(lines)
        # The share of its downcutting that the river has yet to do.
        tread = 0.7 if age > 0.62 else 0.36 if age > 0.3 else 0.0
        for nodes in (*loops.get(number, ()), *lines[number : number + (number in drawn)]):
            line = (nodes[:, 0] + 1j * nodes[:, 1]) * cell_m
            level_m, width_m, lowering_m, strength = (
                np.interp(nodes[:, 2], stations, each) for each in valley.T
            )
            depth_m, half_m = channel_depth(width_m), half_width(width_m, cell_m)
            if nodes is not lines[number]:
                # Sediment plugs the ends of a loop at once, and narrows the rest with time.
                ends = np.minimum(np.arange(len(line)), np.arange(len(line))[::-1])
                left = smoothstep(1, 5 + 8 * age, ends) * (1 - 0.6 * age)
                cells, hollow_m = plains.trough(line, half_m * (0.25 + 0.75 * left), depth_m * left)
                plains.oxbows.flat[cells] = np.maximum(plains.oxbows.flat[cells], hollow_m)
                continue
            # Floods take some time to raise a point bar to the plain, and plants to cover it.
            young = float(smoothstep(0.16, 0.04, np.array(age)))
            plain_m = level_m + depth_m * (0.4 - 0.27 * young) + tread * lowering_m
            knots = random.random(len(line) // 8 + 2) * random.uniform(0.3, 1)
            ridges = np.interp(np.arange(len(line)) / 8, np.arange(len(knots)), knots)
            ridge_m = depth_m * ridges * strength * (0.55 - 0.4 * young)
            bare = young * min(plains.load, 1) * smoothstep(2 * cell_m, 4 * cell_m, width_m)
            plains.sweep(line, half_m, plain_m, ridge_m, bare * strength, depth_m + lowering_m)


def _scale_m(river: RiverCourse, grid: Grid) -> np.ndarray:
    return np.maximum(river.width_m, _NARROWEST * grid.size_m)


def meander(
    river: RiverCourse,
    spared: np.ndarray,
    settings: WaterSettings,
    plains: Floodplains,
    channels: Channels,
    seed: int,
) -> tuple[RiverCourse, np.ndarray]:
    """Let a river migrate over its valley's floor, but for the points that are `spared`.

    Returns:
        The river, and for each of its points the fractional index of the former one beside it.
    """
    grid, line, stations = plains.grid, river.line, np.arange(len(river.line), dtype=float)
    scale_m, along_m = _scale_m(river, grid), arc_lengths(line)
    typical_m = float(np.median(scale_m))
    if not settings.meanders or along_m[-1] < 6 * typical_m:
        return river, stations
    strength = smoothstep(_STEEP_SLOPE, _GENTLE_SLOPE, river.slope(4 * typical_m)) * ~spared
    # Bends only a few cells long would merge into a pond.
    strength *= smoothstep(0.4, 0.9, scale_m / grid.cell_m) * plains.allowed("meander_mask", line)
    scale_m = np.maximum(scale_m, 2 * half_width(river.width_m, grid.cell_m))
    reaches = [
        each
        for each in stretches(strength > 0.1)
        if along_m[each][-1] - along_m[each][0] > 6 * scale_m[each][-1]
    ]
    if not reaches:
        return river, stations

    depth_m, (fading, belt_m) = channel_depth(river.width_m), np.zeros((2, len(line)))
    for each in reaches:
        from_ends_m = np.minimum(along_m - along_m[each][0], along_m[each][-1] - along_m)[each]
        fading[each] = smoothstep(0, 2.5, from_ends_m / scale_m[each])
        belt_m[each] = np.minimum(_BELT_WIDTHS * scale_m[each], 0.35 * from_ends_m)
    # A brook has not the power to cut as deep as a river.
    wanted_m = settings.terraces_m * smoothstep(0.5, 2.5, depth_m) * strength * (fading > 0)
    wanted_m = river.smoothed(wanted_m, 4 * typical_m).clip(0)
    level_m = np.minimum.accumulate(river.level_m - _lowering(river, wanted_m, grid))
    valley = np.column_stack([level_m, river.width_m, river.level_m - level_m, strength * fading])
    ahead = headings(river.smoothed(line, 3 * typical_m)) * grid.cell_m * stations[-1] / along_m[-1]
    table = np.column_stack(
        [
            scale_m / grid.cell_m,
            strength * fading * (0.8 + 0.25 * _noise(line, 24 * typical_m, seed)).clip(0.3, 1.15),
            river.level_m + 0.5 * depth_m,
            1.5 * depth_m + 0.05 * scale_m,
            0.12 * _noise(line, 7 * typical_m, seed + 1),
            ahead.real,
            ahead.imag,
            line.real / grid.cell_m,
            line.imag / grid.cell_m,
            0.5
            + belt_m / grid.cell_m * portable.exp(0.25 * _noise(line, 30 * typical_m, seed + 2)),
        ]
    )
    nodes = np.column_stack([line.real / grid.cell_m, line.imag / grid.cell_m, stations])
    parts, done = [], 0
    for each in reaches:
        # In the same time a brook works over less of its floor than a river, even for its size.
        power = 0.3 + 0.7 * min(float(np.median(river.width_m[each])) / _MIGHTY_M, 1)
        rounds = 3 + int(_ROUNDS * settings.meanders * power)
        lines, loops = _history(nodes[each], table, rounds, plains, channels)
        if np.median(river.width_m[each]) > 1.2 * grid.cell_m:
            _leave_plain(lines, loops, valley, plains, np.random.default_rng([seed, each.start]))
        fine = _respaced(lines[-1], np.full_like(table, 0.5))
        parts += [nodes[done : each.start], fine]
        done = each.stop
    x, y, stations = np.vstack([*parts, nodes[done:]]).T
    bent, stations = resample((x + 1j * y) * grid.cell_m, grid.cell_m, stations)
    bent[[0, -1]], stations[[0, -1]] = line[[0, -1]], (0, len(line) - 1)
    # The water falls evenly round a loop, even where that turns up the valley.
    stations = (np.maximum.accumulate(stations) + np.minimum.accumulate(stations[::-1])[::-1]) / 2
    stations = stations.clip(0, len(line) - 1)
    level_m, width_m = (np.interp(stations, nodes[:, 2], e) for e in (level_m, river.width_m))
    return replace(river, line=clamp_to_map(bent, grid), level_m=level_m, width_m=width_m), stations
