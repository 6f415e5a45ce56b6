"""Particle-based hydraulic erosion: droplets pick up and deposit soil (after Beyer 2015).

A droplet starts at a random place, and takes up to 28 steps over the bilinear surface:

    v        = 0.35 v - 0.65 grad z / |grad z|      its move, in cells
    fall     = max(-v . grad z, 0)                  metres
    water    = clip((24 - step) / 14, 0, 1)
    capacity = strength * fall * water              metres of height on one sample
    deposit  = 0.25 * (load - capacity)             negative for erosion

The deposit is shared bilinearly among the cell's corners. Erosion stops at the height that the
droplet is heading for, and deposition at the higher of its present and previous heights, which
avoids pits and spikes. The last step unloads whatever is left, without that limit.

Boundaries: at or below base level no droplet starts, and the capacity is 0. A droplet takes its
load off an edge that does not wrap; otherwise mass is conserved. All constants are set by eye.

A droplet travels less than half a tile, so tiles that do not touch run in parallel, with the same
result on any number of threads.
"""

import numpy as np
from numba import float32, int32, prange, uint32

from ...core.jit import kernel, parallel_kernel
from ...core.wrapping import NO_WRAP, Wrap

# A droplet's steps, each at most one cell long, and the side of a tile in cells.
_LIFETIME, _TILE = 28, 64
_INERTIA = 0.35
# The share of the gap between load and capacity that closes in a step.
_EXCHANGE = 0.25
# Drops per sample at the lowest and the highest quality.
_MIN_DROPS, _MAX_DROPS = 0.08, 2.0
_DROPS_PER_ROUND = 0.08


@kernel
def _next_random(state: int) -> tuple[int, float]:
    """Advance a linear congruential generator. Return its state and a float in [0, 1)."""
    state = uint32(uint32(state * uint32(747796405)) + uint32(2891336453))
    mixed = uint32(uint32(state ^ uint32(state >> uint32(16))) * uint32(0x85EBCA6B))
    return state, float32(int32(mixed >> uint32(8))) * float32(2.0**-24)


@kernel
def _move_soil(
    height: np.ndarray, cell: int, columns: int, u: float, v: float, amount: float, bound: float
) -> float:
    """Add `amount` bilinearly to a cell's corners, none past `bound`. Return the sum added."""
    one, zero, total = float32(1), float32(0), float32(0)
    for corner, share in (
        (uint32(cell), (one - u) * (one - v)),
        (uint32(cell + 1), u * (one - v)),
        (uint32(cell + columns), (one - u) * v),
        (uint32(cell + columns + 1), u * v),
    ):
        before = height[corner]
        lowest, highest = min(amount * share, zero), max(amount * share, zero)
        height[corner] = before + min(max(bound - before, lowest), highest)
        total += height[corner] - before
    return total


@kernel
def _run_drop(
    height: np.ndarray, columns: int, x: float, y: float, strength: float, base: float
) -> float:
    """Simulate one droplet on the flat array `height`. Return the load that leaves the map."""
    last_x, last_y = float32(columns - 1), float32(height.size // columns - 1)
    heading_x = heading_y = load = float32(0)
    previous_level = float32(-1e30)
    for step in range(_LIFETIME):
        column, row = int32(x), int32(y)
        cell, u, v = row * columns + column, x - float32(column), y - float32(row)
        south_west, north_west = height[uint32(cell)], height[uint32(cell + columns)]
        south = height[uint32(cell + 1)] - south_west
        north = height[uint32(cell + columns + 1)] - north_west
        east_rise = south + (north - south) * v
        north_rise = north_west - south_west + (north - south) * u
        level = south_west + u * south + v * north_rise
        steepest = np.sqrt(east_rise * east_rise + north_rise * north_rise) + float32(1e-20)
        heading_x = heading_x * float32(_INERTIA) - east_rise / steepest * float32(1 - _INERTIA)
        heading_y = heading_y * float32(_INERTIA) - north_rise / steepest * float32(1 - _INERTIA)
        fall = max(-(heading_x * east_rise + heading_y * north_rise), float32(0))
        if step == _LIFETIME - 1:
            _move_soil(height, cell, columns, u, v, load, float32(1e30))
            break
        # Evaporation, so that little load is left for the last step.
        water = min(float32(_LIFETIME - 4 - step) * float32(2 / _LIFETIME), float32(1))
        capacity = strength * fall * max(water, float32(0)) if level > base else float32(0)
        change = (load - capacity) * float32(_EXCHANGE)
        bound = max(previous_level, level) if change > 0 else level - fall
        load -= _move_soil(height, cell, columns, u, v, change, bound)
        previous_level, x, y = level, x + heading_x, y + heading_y
        if not (0 <= x < last_x and 0 <= y < last_y):
            return load
    return float32(0)


@kernel
def _rain_on_tile(
    height: np.ndarray, strength: np.ndarray, left: int, bottom: int, base: float, state: int
) -> float:
    rows, columns = height.shape
    flat, lost = height.reshape(-1), 0.0
    for _ in range(int(_DROPS_PER_ROUND * _TILE * _TILE)):
        state, across = _next_random(state)
        state, up = _next_random(state)
        x, y = float32(left) + across * float32(_TILE), float32(bottom) + up * float32(_TILE)
        if x >= columns - 1 or y >= rows - 1 or strength[int32(y), int32(x)] == 0:
            continue
        if height[int32(y), int32(x)] > base:
            lost += _run_drop(flat, columns, x, y, strength[int32(y), int32(x)], base)
    return lost


@parallel_kernel
def _rain_on_tiles(
    height: np.ndarray, strength: np.ndarray, tiles: np.ndarray, base: float, lost: np.ndarray
) -> None:
    """Erode tiles in parallel. `tiles` has rows of left column, bottom row and random state."""
    for index in prange(tiles.shape[0]):
        left, bottom, state = tiles[index, 0], tiles[index, 1], uint32(tiles[index, 2])
        lost[index] = _rain_on_tile(height, strength, left, bottom, base, state)


def _rain_round(
    height: np.ndarray, strength: np.ndarray, base_m: float, random: np.random.Generator
) -> float:
    """Run one round over all tiles, in four groups that do not touch. Return the load lost."""
    (rows, columns), total = height.shape, 0.0
    for first_x, first_y in ((0, 0), (_TILE, _TILE), (_TILE, 0), (0, _TILE)):
        bottom, left = np.meshgrid(
            np.arange(first_y, rows, 2 * _TILE), np.arange(first_x, columns, 2 * _TILE)
        )
        salts = random.integers(2**32, size=left.size)
        lost = np.zeros(left.size)
        tiles = np.column_stack([left.ravel(), bottom.ravel(), salts])
        _rain_on_tiles(height, strength, tiles, np.float32(base_m), lost)
        total += lost.sum()
    return total


def _fold_halo(change: np.ndarray, halo: list[tuple[int, int]]) -> np.ndarray:
    """Add the changes in the halo to the cells that it copies, and crop it off."""
    for margin, _ in halo:
        period = len(change) - 2 * margin
        inside = change[margin : margin + period]
        for line in (*range(margin), *range(margin + period, len(change))):
            inside[(line - margin) % period] += change[line]
        change = inside.T
    return change


def droplet_erosion(
    height: np.ndarray,
    base_m: float,
    capacity: np.ndarray,
    quality: float,
    seed: int,
    wrap: Wrap = NO_WRAP,
) -> tuple[np.ndarray, float]:
    """Return the eroded heights, and the load that left the map as a sum of heights in metres.

    Args:
        height: Metres, [y, x].
        base_m: The level at and below which droplets only deposit.
        capacity: Dimensionless, [y, x]: the `strength` of all droplets that start on a sample
            together. One droplet's is capped at 1.5.
        quality: From 0 to 1, for 0.08 to 2 droplets per sample, which share that capacity.
        seed: Seeds the starting places.
        wrap: The axes that are periodic.
    """
    rounds = round(_MIN_DROPS * (_MAX_DROPS / _MIN_DROPS) ** quality / _DROPS_PER_ROUND)
    strength = np.minimum(capacity * np.float32(1 / (rounds * _DROPS_PER_ROUND)), np.float32(1.5))
    # On wrapping axes, droplets run on into a halo that copies the far side. None starts there.
    halo = [((_LIFETIME + 2) * wraps,) * 2 for wraps in wrap]
    height, strength = np.array(height, np.float32, order="C"), np.pad(strength, halo)
    random, total = np.random.default_rng(seed), 0.0
    for _ in range(rounds):
        if any(wrap):
            eroded = (before := np.pad(height, halo, mode="wrap")).copy()
            total += _rain_round(eroded, strength, base_m, random)
            height += _fold_halo(eroded - before, halo)
        else:
            total += _rain_round(height, strength, base_m, random)
    return height, total
