"""Random places in Gaussian clusters, whose mean density follows a map (a Thomas process)."""

import numpy as np
from scipy import ndimage

from ..grid import Grid

# In standard deviations: the side of the blocks that clusters are counted in.
_BLOCK = 2


def _peaks(values: np.ndarray, step: int) -> np.ndarray:
    """Return the largest value in each block of `step` by `step` samples."""
    for _ in range(2):
        most = values[::step].copy()
        for first in range(1, min(step, len(values))):
            part = values[first::step]
            np.maximum(most[: len(part)], part, out=most[: len(part)])
        values = most.T
    return values


def clustered(
    expected: np.ndarray, grid: Grid, spread_m: float, members: float, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return x and y in metres, as many around each sample as are expected there on average.

    Clusters are sown as if the best ground nearby lay everywhere, and each member then survives
    by its own ground. So a narrow bank gets its share, and a cluster ends at the water.
    """
    spread = np.float32(spread_m / grid.cell_m)
    step = int(np.ceil(_BLOCK * spread))
    best = ndimage.maximum_filter(_peaks(expected, step), 3, mode=grid.wrap.modes("nearest"))
    blocks = np.flatnonzero(best)
    row, column = np.divmod(blocks, best.shape[1])
    south, west = step * row, step * column
    tall, wide = np.minimum(step, grid.rows - south), np.minimum(step, grid.columns - west)
    best = best.ravel()[blocks]
    counts = (best * (tall * wide / members) + random.random(len(blocks))).astype(np.intp)
    block = np.repeat(np.arange(len(blocks)), counts)
    sizes = (members + random.random(len(block))).astype(np.intp)
    count, index, inside = int(sizes.sum()), np.zeros((), np.int32), np.ones((), bool)
    places = []
    for start, side, period, wraps in zip(
        (south, west), (tall, wide), grid.shape, grid.wrap, strict=True
    ):
        middle = start[block] - 0.5 + side[block] * random.random(len(block))
        place = np.repeat(middle.astype(np.float32), sizes)
        place += spread * random.standard_normal(count, np.float32)
        if wraps:
            place %= np.float32(period)
        inside = inside & (place > 0) & (place < period - 1 + wraps)
        # A dithered lookup blends neighbouring samples, so that the cells do not show.
        near = (place + random.random(count, np.float32)).astype(np.int32)
        index = index * period + (near % period if wraps else near.clip(0, period - 1))
        places.append(place)
    luck = random.random(count, np.float32) * np.repeat(best[block], sizes)
    kept = np.flatnonzero(inside & (luck < expected.ravel()[index]))
    y, x = (place[kept] * np.float32(grid.cell_m) for place in places)
    return x, y
