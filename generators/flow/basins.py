"""Fills closed basins by priority flood (Barnes, Lehman and Mulla 2014).

The queue is a row of first-in, first-out buckets of height instead of a heap. A basin may so be
filled higher than its spill point by one bucket, 1/65,536 of the relief.
"""

import numpy as np
from numba import float32, int32, uint32

from ..jit import kernel

_BUCKETS = 65536


@kernel
def _flood(level: np.ndarray, closed: np.ndarray, shore: np.ndarray, columns: int) -> None:
    low, high = level[0], level[0]
    for cell in range(level.size):
        low, high = min(low, level[cell]), max(high, level[cell])
    per_metre = float32((_BUCKETS - 1) / max(high - low, 1e-6))
    # A rise that float32 can still tell from none, anywhere on this land.
    rise = float32(max(abs(low), abs(high), 1.0) * 2.0**-22)
    # The first entries of `after` are the cells, and the rest head the buckets' lists.
    after = np.empty(level.size + _BUCKETS, np.uint32)
    last = np.empty(_BUCKETS, np.uint32)
    for bucket in range(_BUCKETS):
        last[bucket] = level.size + bucket
    for cell in shore:
        bucket = min(int32((level[cell] - low) * per_metre), _BUCKETS - 1)
        after[last[bucket]] = cell
        last[bucket] = cell
    steps = (1, columns, -1, -columns, columns + 1, columns - 1, -columns - 1, 1 - columns)
    margin = columns + 1
    for bucket in range(_BUCKETS):
        here = uint32(level.size + bucket)
        while here != last[bucket]:
            here = after[here]
            spill = level[here] + rise
            for step in steps:
                if closed[uint32(here + step + margin)]:
                    continue
                closed[uint32(here + step + margin)] = True
                there = uint32(here + step)
                level[there] = raised = max(level[there], spill)
                into = uint32(min(max(int32((raised - low) * per_metre), bucket), _BUCKETS - 1))
                after[last[into]] = there
                last[into] = there


def fill_basins(height: np.ndarray, base_m: float) -> np.ndarray:
    """Return heights on which every cell drains to the map's edge or to `base_m` and below."""
    columns = height.shape[1]
    # Rows of closed cells before and after the map spare the kernel any check of bounds.
    closed = np.ones(height.size + 2 * (columns + 1), bool)
    outlet = closed[columns + 1 : -columns - 1].reshape(height.shape)
    outlet[1:-1, 1:-1] = height[1:-1, 1:-1] <= base_m
    offshore = outlet.copy()
    offshore[1:] &= outlet[:-1]
    offshore[:-1] &= outlet[1:]
    offshore[:, 1:-1] &= offshore[:, :-2] & offshore[:, 2:]
    offshore[:, [0, -1]] = False
    level = np.array(height, np.float32, order="C")
    _flood(level.ravel(), closed, np.flatnonzero(outlet & ~offshore), columns)
    return level
