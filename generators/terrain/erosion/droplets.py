"""Raindrops run downhill with momentum, taking up soil and setting it down (Beyer 2015).

A drop never digs a sample below the place that it runs to, nor builds one above the place that it
came from, so it makes neither pits nor spikes. It cannot outrun half a tile, so tiles that do not
touch run in parallel, with the same result on any number of threads.
"""

import numpy as np
from numba import float32, int32, prange, uint32

from ...core.jit import kernel, parallel_kernel
from ...core.wrapping import NO_WRAP, Wrap

_LIFE, _TILE = 28, 64
_INERTIA = 0.35
# The share of the gap between load and capacity that closes in a step.
_EXCHANGE = 0.25
# Drops per sample at the lowest and the highest quality.
_FEWEST, _MOST = 0.08, 2.0
_DROPS_PER_ROUND = 0.08


@kernel
def _chance(bits: int) -> tuple[int, float]:
    bits = uint32(uint32(bits * uint32(747796405)) + uint32(2891336453))
    mixed = uint32(uint32(bits ^ uint32(bits >> uint32(16))) * uint32(0x85EBCA6B))
    return bits, float32(int32(mixed >> uint32(8))) * float32(2.0**-24)


@kernel
def _move_soil(
    height: np.ndarray, cell: int, columns: int, u: float, v: float, amount: float, bound: float
) -> float:
    """Share a change among a cell's corners, take none past `bound`, and return its sum."""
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
    """Return the load that the drop carries off the map."""
    last_x, last_y = float32(columns - 1), float32(height.size // columns - 1)
    heading_x = heading_y = load = float32(0)
    behind = float32(-1e30)
    for step in range(_LIFE):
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
        if step == _LIFE - 1:
            _move_soil(height, cell, columns, u, v, load, float32(1e30))
            break
        # The drop dries up as it goes, so that little is left to set down at the end.
        water = min(float32(_LIFE - 4 - step) * float32(2 / _LIFE), float32(1))
        capacity = strength * fall * max(water, float32(0)) if level > base else float32(0)
        change = (load - capacity) * float32(_EXCHANGE)
        bound = max(behind, level) if change > 0 else level - fall
        load -= _move_soil(height, cell, columns, u, v, change, bound)
        behind, x, y = level, x + heading_x, y + heading_y
        if not (0 <= x < last_x and 0 <= y < last_y):
            return load
    return float32(0)


@kernel
def _rain_on_tile(
    height: np.ndarray, strength: np.ndarray, left: int, bottom: int, base: float, bits: int
) -> float:
    rows, columns = height.shape
    flat, lost = height.reshape(-1), 0.0
    for _ in range(int(_DROPS_PER_ROUND * _TILE * _TILE)):
        bits, across = _chance(bits)
        bits, up = _chance(bits)
        x, y = float32(left) + across * float32(_TILE), float32(bottom) + up * float32(_TILE)
        if x >= columns - 1 or y >= rows - 1 or strength[int32(y), int32(x)] == 0:
            continue
        if height[int32(y), int32(x)] > base:
            lost += _run_drop(flat, columns, x, y, strength[int32(y), int32(x)], base)
    return lost


@parallel_kernel
def _rain(
    height: np.ndarray, strength: np.ndarray, tiles: np.ndarray, base: float, lost: np.ndarray
) -> None:
    for index in prange(tiles.shape[0]):
        left, bottom, bits = tiles[index, 0], tiles[index, 1], uint32(tiles[index, 2])
        lost[index] = _rain_on_tile(height, strength, left, bottom, base, bits)


def _shower(
    height: np.ndarray, strength: np.ndarray, base_m: float, random: np.random.Generator
) -> float:
    (rows, columns), total = height.shape, 0.0
    for first_x, first_y in ((0, 0), (_TILE, _TILE), (_TILE, 0), (0, _TILE)):
        bottom, left = np.meshgrid(
            np.arange(first_y, rows, 2 * _TILE), np.arange(first_x, columns, 2 * _TILE)
        )
        salts = random.integers(2**32, size=left.size)
        lost = np.zeros(left.size)
        tiles = np.column_stack([left.ravel(), bottom.ravel(), salts])
        _rain(height, strength, tiles, np.float32(base_m), lost)
        total += lost.sum()
    return total


def _carry_round(change: np.ndarray, frame: list[tuple[int, int]]) -> np.ndarray:
    """Add what drops did in the frame to the places on the far side that it shows."""
    for margin, _ in frame:
        period = len(change) - 2 * margin
        inside = change[margin : margin + period]
        for line in (*range(margin), *range(margin + period, len(change))):
            inside[(line - margin) % period] += change[line]
        change = inside.T
    return change


def droplet_erosion(
    height: np.ndarray,
    base_m: float,
    work: np.ndarray,
    quality: float,
    seed: int,
    wrap: Wrap = NO_WRAP,
) -> tuple[np.ndarray, float]:
    """Return the land after rain, and the sum of the heights that left the map.

    `work` is how much soil the rain on each sample can carry, in units of the fall across a cell.
    `quality`, from 0 to 1, shares that among more drops. Below `base_m`, drops only unload.
    """
    rounds = round(_FEWEST * (_MOST / _FEWEST) ** quality / _DROPS_PER_ROUND)
    strength = np.minimum(work * np.float32(1 / (rounds * _DROPS_PER_ROUND)), np.float32(1.5))
    # Drops run on into a frame that shows the far side, and none falls there.
    frame = [((_LIFE + 2) * wraps,) * 2 for wraps in wrap]
    height, strength = np.array(height, np.float32, order="C"), np.pad(strength, frame)
    random, total = np.random.default_rng(seed), 0.0
    for _ in range(rounds):
        if any(wrap):
            washed = (before := np.pad(height, frame, mode="wrap")).copy()
            total += _shower(washed, strength, base_m, random)
            height += _carry_round(washed - before, frame)
        else:
            total += _shower(height, strength, base_m, random)
    return height, total
