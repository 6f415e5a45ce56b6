"""A sparse voxel grid of solid fractions, which stores only the blocks that were carved.

A voxel holds a truncated signed distance to the rock's surface, scaled so that 0 is air, 0.5 the
surface and 1 rock:

    fraction = clip(0.5 + depth / (2 * BAND), 0, 1)

Outside stored blocks it is computed from the heightfield, with depth = (top - z) * cos(slope). All
lengths are in voxels. A column is the stack of voxels at one x and y.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..core.jit import leaf_kernel

# The distance from the surface at which the fraction reaches 0 or 1.
BAND = 2
# The side of a block. The kernels' shifts and masks (>> 3, & 7) assume this value.
SIDE = 8
# Special entries of `Volume.rows`: a block that follows the heightfield, and one that is all air.
UNTOUCHED, AIR = 0, 1
# The thickness of rock kept under protected ground, and the depth over which a limit fades in.
ROOF, _FADE = 2, 2
# The free blocks needed before a kernel starts on a drop or a column. Neither allocates more.
_SPARE_BLOCKS = 2048


class Volume(NamedTuple):
    """A block index and a pool of blocks, with the maps that limit carving."""

    # `rows` [z, y, x] gives each block's row in the pool `blocks`. `used[0]` counts the rows in
    # use.
    rows: np.ndarray
    blocks: np.ndarray
    used: np.ndarray
    # Maps [y, x]: the terrain's height, the cosine of its slope, the most fraction that a voxel may
    # lose (0 to 1), how strongly the surface is protected (0 to 1), and the height below which
    # nothing is carved.
    top: np.ndarray
    cos_slope: np.ndarray
    erosion_mask: np.ndarray
    protection: np.ndarray
    bottom: np.ndarray


def new_volume(levels: int, top: np.ndarray, *limits: np.ndarray) -> Volume:
    """Return an uncarved volume, `levels` voxels tall, for the heightfield `top`.

    `limits` are the maps `erosion_mask`, `protection` and `bottom`. Every side must be a multiple
    of `SIDE`.
    """
    north, east = np.gradient(top)
    columns = top, 1 / np.sqrt(1 + north * north + east * east), *limits
    return Volume(
        np.zeros([side // SIDE for side in (levels, *top.shape)], np.int32),
        np.zeros((2 * _SPARE_BLOCKS, SIDE**3), np.float32),
        np.array([2]),
        *(np.ascontiguousarray(each, np.float32) for each in columns),
    )


def with_capacity(volume: Volume, more: int) -> Volume:
    """Return the volume with space for `more` blocks, reallocating its pool if necessary."""
    if (needed := (used := int(volume.used[0])) + more) <= len(volume.blocks):
        return volume
    blocks = np.empty((needed + used // 2, SIDE**3), np.float32)
    blocks[:used] = volume.blocks[:used]
    return volume._replace(blocks=blocks)


def indices_of(mask: np.ndarray) -> np.ndarray:
    """Return `np.argwhere` in C order. Its own varies, and each compiles a kernel anew."""
    return np.ascontiguousarray(np.argwhere(mask))


def run_resumable(volume: Volume, job: Callable[..., int], count: int, *arguments: Any) -> Volume:
    """Run a kernel over `count` items, growing the pool of blocks whenever it fills.

    Kernels cannot grow the pool. So `job(volume, start, *arguments)` returns the index of the item
    at which it ran short, and is resumed there. Use the returned volume from then on.
    """
    done = 0
    while done < count:
        volume = with_capacity(volume, 2 * _SPARE_BLOCKS)
        done = job(volume, done, *arguments)
    return volume


@leaf_kernel
def is_full(volume: Volume) -> bool:
    """Tell whether the pool might overflow during the next drop or column."""
    return volume.used[0] + _SPARE_BLOCKS > len(volume.blocks)


@leaf_kernel
def saturate(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@leaf_kernel
def smoothstep01(value: float) -> float:
    """Return 3 t^2 - 2 t^3, where t is the value clamped to 0 to 1."""
    value = saturate(value)
    return value * value * (3 - 2 * value)


@leaf_kernel
def solid_fraction(depth: float) -> float:
    """Return the solid fraction at a depth into the rock, which is negative in the air."""
    return saturate(0.5 + depth * (0.5 / BAND))


@leaf_kernel
def uncarved(volume: Volume, x: int, y: int, z: int) -> Any:
    """Return a voxel's fraction before any carving, rounded to float32 as a block stores it."""
    return np.float32(solid_fraction((volume.top[y, x] - z) * volume.cos_slope[y, x]))


@leaf_kernel
def get_voxel(volume: Volume, x: int, y: int, z: int) -> float:
    """Return a voxel's solid fraction."""
    row = volume.rows[z >> 3, y >> 3, x >> 3]
    if row == UNTOUCHED:
        return uncarved(volume, x, y, z)
    return volume.blocks[row, (z & 7) << 6 | (y & 7) << 3 | x & 7]


@leaf_kernel
def set_voxel(volume: Volume, x: int, y: int, z: int, value: float) -> None:
    """Store a voxel's fraction, ignoring all limits. The first write to a block allocates it."""
    row = volume.rows[z >> 3, y >> 3, x >> 3]
    if row <= AIR:
        row = volume.used[0]
        for at in range(SIDE**3):
            place = x & -8 | at & 7, y & -8 | at >> 3 & 7, z & -8 | at >> 6
            volume.blocks[row, at] = get_voxel(volume, place[0], place[1], place[2])
        volume.rows[z >> 3, y >> 3, x >> 3], volume.used[0] = row, row + 1
    volume.blocks[row, (z & 7) << 6 | (y & 7) << 3 | x & 7] = value


@leaf_kernel
def min_fraction(volume: Volume, x: int, y: int, z: int) -> float:
    """Return the lowest fraction that the erosion mask, the protection and the bottom allow."""
    depth = (volume.top[y, x] - z) * volume.cos_slope[y, x]
    max_loss = volume.erosion_mask[y, x] * saturate((z - volume.bottom[y, x]) / _FADE)
    max_loss *= 1 - volume.protection[y, x] * saturate((ROOF + _FADE - depth) / _FADE)
    return max(uncarved(volume, x, y, z) - max_loss, 0.0)


@leaf_kernel
def carve_voxel(volume: Volume, x: int, y: int, z: int, value: float) -> None:
    """Reduce a voxel's fraction to `value`, but not below `min_fraction`."""
    before = get_voxel(volume, x, y, z)
    if value < before:
        after = max(value, min_fraction(volume, x, y, z))
        if after < before:
            set_voxel(volume, x, y, z, after)


@leaf_kernel
def is_inside(volume: Volume, x: float, y: float, z: float, margin: float) -> bool:
    """Tell whether a point is more than `margin` from every face of the volume."""
    levels, rows, columns = volume.rows.shape
    nearest = min(x, y, z, SIDE * columns - 1 - x, SIDE * rows - 1 - y, SIDE * levels - 1 - z)
    return nearest > margin


@leaf_kernel
def trilinear(volume: Volume, x: float, y: float, z: float) -> tuple[float, float, float, float]:
    """Return the interpolated fraction at a point inside, and its gradient (into the rock)."""
    i, j, k = int(x), int(y), int(z)
    total = east = north = up = 0.0
    for corner in range(8):
        a, b, c = corner & 1, corner >> 1 & 1, corner >> 2
        value = get_voxel(volume, i + a, j + b, k + c)
        u, v, w = abs(1 - a - (x - i)), abs(1 - b - (y - j)), abs(1 - c - (z - k))
        total += value * u * v * w
        east += value * (2 * a - 1) * v * w
        north += value * (2 * b - 1) * u * w
        up += value * (2 * c - 1) * u * v
    return total, east, north, up
