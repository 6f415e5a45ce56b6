"""Cirques, and the arêtes and horns that they leave between them.

Ice planes the upland to wide floors that rise gently from each glacier. Where the floors of two
glaciers meet lies a divide. Cirques eat into it from both sides: each is a disc that nearly touches
the divide, with a level, overdeepened floor and an open side downhill. What no disc reaches stands
as a wall, by its distance D from the nearest one:

    D        -260  -120    0    70   220   900 m
    height      0    20   68   112   210   500 m

Two cirques leave an arête, and three a horn. Lengths are those of a full-sized range, and all
constants are set by eye.
"""

from typing import NamedTuple

import numpy as np

from ....algorithms.planar.distances import distance_transform
from ....core import portable
from ....core.grid import Grid, gradient, smoothstep, steepness
from ....core.jit import kernel
from ....core.seeds import derive_seed
from ....core.wrapping import index_range
from ...geology.rock import JOINT_ANGLES
from .envelope import lowest_hollow, outside_discs
from .glaciers import Glaciers, IceAge

_WALL_AT_M, _WALL_M = (-260, -120, 0, 70, 220, 900), (0, 20, 68, 112, 210, 500)
_SMALLEST_M, _LARGEST_M = 140, 520
_F = np.float32


class Upland(NamedTuple):
    height: np.ndarray
    # 1 on the headwalls and crests.
    walls: np.ndarray


@kernel
def _pack(discs: np.ndarray, period: np.ndarray) -> np.ndarray:
    """Return which discs fit, taken in order. Rows hold y, x, radius and the room that it needs."""
    kept, count = np.empty(len(discs), np.int64), 0
    for n in range(len(discs)):
        for other in kept[:count]:
            north, east = abs(discs[n, 0] - discs[other, 0]), abs(discs[n, 1] - discs[other, 1])
            north, east = min(north, period[0] - north), min(east, period[1] - east)
            if north * north + east * east < (discs[n, 3] + discs[other, 3]) ** 2:
                break
        else:
            kept[count] = n
            count += 1
    return kept[:count]


@kernel
def _level(
    height: np.ndarray, discs: np.ndarray, change: np.ndarray, wrap_y: bool, wrap_x: bool
) -> None:
    """Sum each disc's pull and its weight in `change`. Rows: y, x, radius, level, pull, depth."""
    rows, columns = height.shape
    for y0, x0, radius, level, pull, depth in discs:
        for y in index_range(y0, y0, radius, rows, wrap_y):
            for x in index_range(x0, x0, radius, columns, wrap_x):
                weight = max(1 - ((y - y0) ** 2 + (x - x0) ** 2) / (radius * radius), 0.0) ** 2
                row, column = y % rows, x % columns
                change[0, row, column] += weight * (pull * (level - height[row, column]) - depth)
                change[1, row, column] += weight


def _packed(
    age: IceAge, name: str, radius_m: np.ndarray, gap: float, wanted: np.ndarray
) -> np.ndarray:
    """Return rows of y, x and radius in cells of discs on the samples `wanted`."""
    grid, random = age.grid, np.random.default_rng(derive_seed(age.geology.seed, name))
    draws = random.random((2, *grid.shape), _F)
    y, x = np.nonzero(wanted & (draws[0] < (grid.cell_m / (70 * age.wide)) ** 2))
    radius = radius_m[y, x].astype(float) / grid.cell_m
    order = np.argsort(-radius * (0.7 + 0.6 * draws[1, y, x]), kind="stable")
    discs = np.column_stack([y, x, radius, gap * radius])[order]
    return discs[_pack(discs, np.where(grid.wrap, grid.shape, 1e9)), :3]


def _at(values: np.ndarray, discs: np.ndarray, grid: Grid) -> np.ndarray:
    return values[grid.nearest(discs[:, :2].T)].astype(float)


def _hollowed(
    height: np.ndarray, grid: Grid, discs: np.ndarray, pull: np.ndarray, depth_m: np.ndarray
) -> np.ndarray:
    """Return the change that tilts the ground in each disc toward level, and deepens it."""
    change = np.zeros((2, *grid.shape), _F)
    rows = np.column_stack([discs, _at(height, discs, grid), pull, depth_m])
    _level(height, rows, change, *grid.wrap)
    return change[0] / np.maximum(change[1], 1)


def _floors(age: IceAge, glaciers: Glaciers) -> tuple[np.ndarray, np.ndarray]:
    """Return the planed upland, and the distance in metres to its nearest divide."""
    grid, lines = age.geology.grid, glaciers.lines
    gentle = 0.4 * portable.exp(0.25 * lines.at(age.noise("floor slopes", 4000)))
    slope = (gentle + (0.6 - gentle) * glaciers.trunk) * age.tall / age.wide
    half_m, top_m = (270 + 150 * glaciers.trunk) * age.wide, float(age.height.max())
    place = lines.place[::2]
    floors, owner = lowest_hollow(
        grid, top_m, place, glaciers.shoulder_m[::2], half_m[::2], slope[::2]
    )
    north, east = (place[owner, k] * side for k, side in enumerate((grid.length_m, grid.width_m)))
    apart_m = np.zeros(grid.shape)
    for axis in (0, 1):
        gap = portable.hypot(*grid.shortest(*(np.roll(e, 1, axis) - e for e in (east, north))))
        if not grid.wrap[axis]:
            gap.swapaxes(0, axis)[0] = 0
        apart_m = np.maximum(apart_m, gap)
    divides = apart_m > age.wide * (700 + 180 * grid.resample(age.noise("divides", 2500)))
    divide_m = distance_transform(~divides, grid, edges=False).clip(max=grid.size_m)
    # Far from any glacier, the land keeps its height.
    floors = np.minimum(floors, grid.resample(age.blur(age.height, 200)) + _F(240 * age.tall))
    return age.blur(age.grid.resample(floors), 70), age.grid.resample(divide_m.astype(_F))


def _with_tails(discs: np.ndarray, floors: np.ndarray, age: IceAge) -> np.ndarray:
    """Add discs downhill of each, so that a cirque is an armchair and no crater."""
    north, east = gradient(age.blur(floors, 120), age.grid)
    found, step = [discs], 0.6 * discs[:, 2]
    for share in (0.8, 0.7, 0.6, 0.6, 0.6):
        up, right = _at(north, found[-1], age.grid), _at(east, found[-1], age.grid)
        run = step / (portable.hypot(up, right) + 1e-9)
        y, x = found[-1][:, 0] - run * up, found[-1][:, 1] - run * right
        found.append(np.column_stack([y, x, share * discs[:, 2]]))
    return np.vstack(found)


def _tarns(age: IceAge, height: np.ndarray, wall_m: np.ndarray, cold: np.ndarray) -> np.ndarray:
    """Return the change that digs rock basins into gentle floors, clear of the walls."""
    grid = age.grid
    radius_m = _F(150 * age.wide) * portable.exp(_F(0.4) * age.noise("tarn sizes", 700))
    smooth = age.blur(height, 100)
    slope = steepness(smooth, grid) * _F(age.wide / age.tall)
    hollow = (age.blur(height, 400) - smooth) * _F(1 / (250 * age.tall))
    fit = (cold > 0.6) & (slope < 0.34) & (slope - hollow < 0.16) & (wall_m < -0.7 * radius_m)
    discs = _packed(age, "tarns", radius_m, 2.3, fit & (age.noise("tarns", 1500) > -0.3))
    depth_m = age.tall * (14 + 0.08 * discs[:, 2] * grid.cell_m / age.wide)
    discs[:, 2] += 150 * age.wide / grid.cell_m
    # The ice digs along the joints, so few tarns are round.
    across = grid.resample(
        age.geology.noise("tarn floors", 300 * age.wide, 2, 2.5, JOINT_ANGLES[0])
    )
    change = _hollowed(height, grid, discs, np.ones(len(discs)), depth_m)
    return change * (_F(0.85) + _F(0.4) * portable.tanh(across))


def carve_cirques(age: IceAge, glaciers: Glaciers) -> Upland:
    grid, wide, amount = age.grid, age.wide, age.geology.settings.cirques
    floors, divide_m = _floors(age, glaciers)
    over_line = (floors - _F(age.snow_line_m)) * _F(1 / age.tall)
    radius_m = divide_m - _F(110 * wide) * portable.exp(_F(0.6) * age.noise("crests", 3000))
    fit = (radius_m > _SMALLEST_M * wide) & (radius_m < _LARGEST_M * wide)
    discs = _packed(age, "cirques", radius_m, 0.75, fit)
    sides = np.array(grid.closed().shape) - 1
    tailed = _with_tails(discs, floors, age)
    wall_m = outside_discs(grid, tailed[:, :2] / sides, tailed[:, 2] * grid.cell_m, 500 * wide)
    off_line = np.ones(grid.shape, bool)
    off_line.flat[glaciers.lines.cells] = False
    wall_m = np.minimum(wall_m, distance_transform(off_line, grid, edges=False) - _F(260 * wide))
    wall_m = np.minimum(wall_m, np.maximum(_F(750 * wide) - divide_m, _F(-260 * wide)))
    # Bays in the headwall leave sharp buttresses between them.
    wall_m -= _F(42 * wide) * (abs(age.noise("headwalls", 520, 2)) - _F(0.7))

    cold = smoothstep(-400, -100, over_line)
    pull, dig = np.random.default_rng(derive_seed(age.geology.seed, "floors")).random(
        (2, len(discs))
    )
    depth_m = 0.11 * dig * discs[:, 2] * grid.cell_m * age.tall / wide
    discs[:, 2] += 150 * wide / grid.cell_m
    height = floors + cold * _hollowed(floors, grid, discs, 0.3 + 0.6 * pull, depth_m)

    # Ice overrides low divides, and rounds them.
    standing = age.noise("overridden", 2200) + over_line / _F(400)
    standing = smoothstep(-1.6, -0.2, standing)
    slope = steepness(floors, grid) * _F(wide / age.tall)
    wall = np.interp(wall_m / _F(wide), _WALL_AT_M, _WALL_M).astype(_F)
    wall *= _F(age.tall * (0.7 + 0.8 * amount))
    wall *= smoothstep(-550, 0, over_line) * (1 - _F(0.5) * smoothstep(0.45, 0.75, slope))
    wall *= portable.exp(_F(0.2) * age.noise("horns", 900)) * (_F(0.3) + _F(0.7) * standing)
    height += wall
    height += _tarns(age, height, wall_m, cold)
    walls = smoothstep(-60 * wide, 60 * wide, wall_m) * smoothstep(-450, -50, over_line)
    return Upland(height, walls * (_F(0.2) + _F(0.8) * standing))
