"""A grid of solid fractions, which stores only the blocks that were carved.

Everywhere else the fraction follows from the heightfield. It is 0.5 on the rock's surface, and
reaches 0 and 1 at `BAND` voxels from it. All lengths are in voxels.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..core.jit import leaf_kernel

BAND = 2
SIDE = 8
# Entries of the index that stand for no block of their own.
UNTOUCHED, AIR = 0, 1
# The rock that is left under protected ground, and the depth over which a limit sets in.
ROOF, _FADE = 2, 2
# No drop or column writes to more blocks than this.
_SPARE = 2048


class Volume(NamedTuple):
    # Each block's row in `blocks`, indexed [z, y, x], and the number of rows in use.
    rows: np.ndarray
    blocks: np.ndarray
    used: np.ndarray
    # For each column: the land's height, the cosine of its slope, how far it may be carved from 0
    # to 1, how far its surface is protected, and the height under which nothing is carved.
    top: np.ndarray
    lean: np.ndarray
    freedom: np.ndarray
    guard: np.ndarray
    bottom: np.ndarray


def new_volume(levels: int, top: np.ndarray, *limits: np.ndarray) -> Volume:
    """`limits` are the freedom, the guard and the bottom. The sides are whole blocks."""
    north, east = np.gradient(top)
    columns = top, 1 / np.sqrt(1 + north * north + east * east), *limits
    return Volume(
        np.zeros([side // SIDE for side in (levels, *top.shape)], np.int32),
        np.zeros((2 * _SPARE, SIDE**3), np.float32),
        np.array([2]),
        *(np.ascontiguousarray(each, np.float32) for each in columns),
    )


def with_room(volume: Volume, more: int) -> Volume:
    if (needed := (used := int(volume.used[0])) + more) <= len(volume.blocks):
        return volume
    blocks = np.empty((needed + used // 2, SIDE**3), np.float32)
    blocks[:used] = volume.blocks[:used]
    return volume._replace(blocks=blocks)


def worked(volume: Volume, job: Callable[..., int], count: int, *arguments: Any) -> Volume:
    """Run a kernel over `count` items. It returns the item at which it ran short of blocks."""
    done = 0
    while done < count:
        volume = with_room(volume, 2 * _SPARE)
        done = job(volume, done, *arguments)
    return volume


@leaf_kernel
def is_full(volume: Volume) -> bool:
    return volume.used[0] + _SPARE > len(volume.blocks)


@leaf_kernel
def unit(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@leaf_kernel
def ease(value: float) -> float:
    value = unit(value)
    return value * value * (3 - 2 * value)


@leaf_kernel
def fraction(depth: float) -> float:
    """Return the solid fraction at a depth into the rock."""
    return unit(0.5 + depth * (0.5 / BAND))


@leaf_kernel
def uncarved(volume: Volume, x: int, y: int, z: int) -> Any:
    """Return the heightfield's fraction, rounded as a block would store it."""
    return np.float32(fraction((volume.top[y, x] - z) * volume.lean[y, x]))


@leaf_kernel
def solid(volume: Volume, x: int, y: int, z: int) -> float:
    row = volume.rows[z >> 3, y >> 3, x >> 3]
    if row == UNTOUCHED:
        return uncarved(volume, x, y, z)
    return volume.blocks[row, (z & 7) << 6 | (y & 7) << 3 | x & 7]


@leaf_kernel
def put(volume: Volume, x: int, y: int, z: int, value: float) -> None:
    row = volume.rows[z >> 3, y >> 3, x >> 3]
    if row <= AIR:
        row = volume.used[0]
        for at in range(SIDE**3):
            place = x & -8 | at & 7, y & -8 | at >> 3 & 7, z & -8 | at >> 6
            volume.blocks[row, at] = solid(volume, place[0], place[1], place[2])
        volume.rows[z >> 3, y >> 3, x >> 3], volume.used[0] = row, row + 1
    volume.blocks[row, (z & 7) << 6 | (y & 7) << 3 | x & 7] = value


@leaf_kernel
def least(volume: Volume, x: int, y: int, z: int) -> float:
    """Return the fraction that must stay, at the zone's limits and under protected ground."""
    cover = (volume.top[y, x] - z) * volume.lean[y, x]
    free = volume.freedom[y, x] * unit((z - volume.bottom[y, x]) / _FADE)
    free *= 1 - volume.guard[y, x] * unit((ROOF + _FADE - cover) / _FADE)
    return max(uncarved(volume, x, y, z) - free, 0.0)


@leaf_kernel
def lower(volume: Volume, x: int, y: int, z: int, value: float) -> None:
    """Carve a voxel down to a fraction, as far as it may be."""
    before = solid(volume, x, y, z)
    if value < before:
        after = max(value, least(volume, x, y, z))
        if after < before:
            put(volume, x, y, z, after)


@leaf_kernel
def is_inside(volume: Volume, x: float, y: float, z: float, margin: float) -> bool:
    levels, rows, columns = volume.rows.shape
    nearest = min(x, y, z, SIDE * columns - 1 - x, SIDE * rows - 1 - y, SIDE * levels - 1 - z)
    return nearest > margin


@leaf_kernel
def between(values: np.ndarray, x: float, y: float) -> float:
    """Return a column's value at any place."""
    x = min(max(x, 0.0), values.shape[1] - 1.001)
    y = min(max(y, 0.0), values.shape[0] - 1.001)
    i, j = int(x), int(y)
    south = values[j, i] + (values[j, i + 1] - values[j, i]) * (x - i)
    north = values[j + 1, i] + (values[j + 1, i + 1] - values[j + 1, i]) * (x - i)
    return south + (north - south) * (y - j)


@leaf_kernel
def probe(volume: Volume, x: float, y: float, z: float) -> tuple[float, float, float, float]:
    """Return the fraction at any place inside, and its gradient."""
    i, j, k = int(x), int(y), int(z)
    total = east = north = up = 0.0
    for corner in range(8):
        a, b, c = corner & 1, corner >> 1 & 1, corner >> 2
        value = solid(volume, i + a, j + b, k + c)
        u, v, w = abs(1 - a - (x - i)), abs(1 - b - (y - j)), abs(1 - c - (z - k))
        total += value * u * v * w
        east += value * (2 * a - 1) * v * w
        north += value * (2 * b - 1) * u * w
        up += value * (2 * c - 1) * u * v
    return total, east, north, up
