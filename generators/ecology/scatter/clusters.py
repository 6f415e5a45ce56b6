"""Random points in Gaussian clusters, whose mean density follows a map (a Thomas process).

Cluster centres (parents) are drawn per block of samples at the rate peak / members per sample,
where peak is the highest density in that block and its neighbours. Each member is offset by a
normal deviate, and kept with the probability density / peak (thinning). So a narrow river bank gets
its share, and a cluster stops at the water.

Unlike in a true Thomas process, a cluster's size is not Poisson: it is `members`, rounded up or
down at random. Members cross an edge that wraps, and are dropped beyond any other.
"""

import numpy as np

from ...core.filtering import maximum_filter_3x3
from ...core.grid import Grid
from ...core.jit import kernel
from ...core.strips import strips

# The side of a block, in standard deviations of a cluster.
_BLOCK = 2
# The size of a table of normal deviates. A lookup is several times faster than a fresh draw.
_OFFSET_COUNT = 4096
# Blocks that expect more clusters than this get a Poisson draw.
_POISSON_ABOVE = 0.1


@kernel
def _place_members(
    expected: np.ndarray,
    clusters: np.ndarray,
    sizes: np.ndarray,
    offsets: np.ndarray,
    state: np.uint64,
    wrap_y: bool,
    wrap_x: bool,
    places: np.ndarray,
) -> int:
    """Write the members that survive thinning to `places` [y or x, n], and return their number.

    `clusters` has rows of y, x and peak density. Positions are in samples.
    """
    (rows, columns), count = expected.shape, 0
    for index in range(len(sizes)):
        for _ in range(sizes[index]):
            # One step of Knuth's linear congruential generator gives all of a member's random bits.
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            bits = np.int64(state >> np.uint64(8))
            y = clusters[index, 0] + offsets[bits >> 44]
            x = clusters[index, 1] + offsets[(bits >> 32) % _OFFSET_COUNT]
            y, x = y % rows if wrap_y else y, x % columns if wrap_x else x
            if 0 < y < rows - 1 + wrap_y and 0 < x < columns - 1 + wrap_x:
                # A dithered lookup blends neighbouring samples, so that the cells do not show.
                row, column = int(y + (bits >> 26 & 63) / 64), int(x + (bits >> 20 & 63) / 64)
                here = expected[row if row < rows else 0, column if column < columns else 0]
                places[0, count], places[1, count] = y, x
                count += (bits & 0xFFFFF) * clusters[index, 2] < here * 2**20
    return count


def _block_maxima(values: np.ndarray, step: int) -> np.ndarray:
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
    peak: np.ndarray,
    tall: np.ndarray,
    wide: np.ndarray,
    members: float,
    random: np.random.Generator,
) -> np.ndarray:
    """Return the flat index of each cluster's block. Blocks are `tall` by `wide` samples."""
    blocks, rates = [], []
    for rows in strips(peak.shape):
        inside = np.flatnonzero(peak[rows] != 0)
        rate = (peak[rows] * (tall[rows, None] * wide / members)).take(inside)
        # At low rates two clusters in a block are rare, so a cheaper Bernoulli draw will do.
        occupied = np.flatnonzero(
            (random.random(len(rate), np.float32) < rate) | (rate > _POISSON_ABOVE)
        )
        blocks.append(rows.start * len(wide) + inside[occupied])
        rates.append(rate[occupied])
    rate = np.concatenate(rates)
    counts = np.ones(len(rate), np.intp)
    counts[rate > _POISSON_ABOVE] = random.poisson(rate[rate > _POISSON_ABOVE])
    return np.concatenate(blocks).repeat(counts)


def thomas_process(
    expected: np.ndarray, grid: Grid, spread_m: float, members: float, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the x and y of clustered random points, in metres.

    `expected` [y, x] is the mean number of points per sample. `spread_m` is a cluster's standard
    deviation, and `members` its mean size before thinning.
    """
    spread = np.float32(spread_m / grid.cell_m)
    step = int(np.ceil(_BLOCK * spread))
    peak = maximum_filter_3x3(_block_maxima(expected, step), grid.wrap)
    tall, wide = (np.minimum(step, side - np.arange(0, side, step)) for side in grid.shape)
    row, column = np.divmod(_parents(peak, tall, wide, members, random), len(wide))
    y, x, rounding = random.random((3, len(row)), np.float32)
    clusters = np.column_stack(
        [
            step * row - 0.5 + tall[row] * y,
            step * column - 0.5 + wide[column] * x,
            peak[row, column],
        ]
    )
    sizes = (np.float32(members) + rounding).astype(np.int32)
    places = np.empty((2, sizes.sum()), np.float32)
    offsets = spread * random.standard_normal(_OFFSET_COUNT, np.float32)
    count = _place_members(
        expected,
        clusters,
        sizes,
        offsets,
        random.integers(2**63, dtype=np.uint64),
        *grid.wrap,
        places,
    )
    y, x = places[:, :count] * np.float32(grid.cell_m)
    return x, y
