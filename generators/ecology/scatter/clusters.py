"""Random places in Gaussian clusters, whose mean density follows a map (a Thomas process)."""

import numpy as np

from ...core.filtering import highest_around
from ...core.grid import Grid
from ...core.jit import kernel
from ...core.strips import strips

# In standard deviations: the side of the blocks that clusters are counted in.
_BLOCK = 2
# Offsets are drawn from a table of this many, which is several times faster than afresh.
_BELL = 4096
# The clusters that a block must expect, for their number to be drawn in earnest.
_BUSY = 0.1


@kernel
def _grow(
    expected: np.ndarray,
    clusters: np.ndarray,
    sizes: np.ndarray,
    bell: np.ndarray,
    state: np.uint64,
    wrap_y: bool,
    wrap_x: bool,
    places: np.ndarray,
) -> int:
    """`clusters` are rows of y, x and the density that they were sown for. Count the survivors."""
    (rows, columns), count = expected.shape, 0
    for index in range(len(sizes)):
        for _ in range(sizes[index]):
            # One step of Knuth's generator gives all of a member's luck.
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            bits = np.int64(state >> np.uint64(8))
            y = clusters[index, 0] + bell[bits >> 44]
            x = clusters[index, 1] + bell[(bits >> 32) % _BELL]
            y, x = y % rows if wrap_y else y, x % columns if wrap_x else x
            if 0 < y < rows - 1 + wrap_y and 0 < x < columns - 1 + wrap_x:
                # A dithered lookup blends neighbouring samples, so that the cells do not show.
                row, column = int(y + (bits >> 26 & 63) / 64), int(x + (bits >> 20 & 63) / 64)
                here = expected[row if row < rows else 0, column if column < columns else 0]
                places[0, count], places[1, count] = y, x
                count += (bits & 0xFFFFF) * clusters[index, 2] < here * 2**20
    return count


def _peaks(values: np.ndarray, step: int) -> np.ndarray:
    """Return the largest value in each block of `step` by `step` samples."""
    if step == 1:
        return values
    for _ in range(2):
        most = values[::step].copy()
        for first in range(1, min(step, len(values))):
            part = values[first::step]
            np.maximum(most[: len(part)], part, out=most[: len(part)])
        values = most.T
    return values


def _parents(
    best: np.ndarray,
    tall: np.ndarray,
    wide: np.ndarray,
    members: float,
    random: np.random.Generator,
) -> np.ndarray:
    """Return the flat index of each cluster's block. Blocks are `tall` by `wide` samples."""
    blocks, rates = [], []
    for rows in strips(best.shape):
        inside = np.flatnonzero(best[rows] != 0)
        rate = (best[rows] * (tall[rows, None] * wide / members)).take(inside)
        # Where a block seldom has a cluster, it hardly ever has two, and a coin is faster.
        sown = np.flatnonzero((random.random(len(rate), np.float32) < rate) | (rate > _BUSY))
        blocks.append(rows.start * len(wide) + inside[sown])
        rates.append(rate[sown])
    rate = np.concatenate(rates)
    counts = np.ones(len(rate), np.intp)
    counts[rate > _BUSY] = random.poisson(rate[rate > _BUSY])
    return np.concatenate(blocks).repeat(counts)


def clustered(
    expected: np.ndarray, grid: Grid, spread_m: float, members: float, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return x and y in metres, as many around each sample as are expected there on average.

    Clusters are sown as if the best ground nearby lay everywhere, and each member then survives
    by its own ground. So a narrow bank gets its share, and a cluster ends at the water.
    """
    spread = np.float32(spread_m / grid.cell_m)
    step = int(np.ceil(_BLOCK * spread))
    best = highest_around(_peaks(expected, step), grid.wrap)
    tall, wide = (np.minimum(step, side - np.arange(0, side, step)) for side in grid.shape)
    row, column = np.divmod(_parents(best, tall, wide, members, random), len(wide))
    y, x, rounding = random.random((3, len(row)), np.float32)
    clusters = np.column_stack(
        [
            step * row - 0.5 + tall[row] * y,
            step * column - 0.5 + wide[column] * x,
            best[row, column],
        ]
    )
    sizes = (np.float32(members) + rounding).astype(np.int32)
    places = np.empty((2, sizes.sum()), np.float32)
    bell = spread * random.standard_normal(_BELL, np.float32)
    count = _grow(
        expected, clusters, sizes, bell, random.integers(2**63, dtype=np.uint64), *grid.wrap, places
    )
    y, x = places[:, :count] * np.float32(grid.cell_m)
    return x, y
