"""Fills closed basins by priority flood (Barnes, Lehman and Mulla 2014).

The queue is a row of first-in, first-out buckets of height instead of a heap. A basin may so be
filled higher than its spill point by one bucket, 1/65,536 of the relief.
"""

import numpy as np
from numba import float32, int32, uint32

from ...core.jit import kernel
from ...core.wrapping import NO_WRAP, Wrap

_BUCKETS = 65536
# A cell is open at 0. A twin lies in the frame of a wrapping map, for a cell on the far side.
_CLOSED, _TWIN = 1, 2


@kernel
def _far_side(cell: int, rows: int, columns: int, wrap_y: bool, wrap_x: bool) -> int:
    y, x = np.int64(cell) // columns, np.int64(cell) % columns
    y = (y + rows - 3) % (rows - 2) + 1 if wrap_y else y
    x = (x + columns - 3) % (columns - 2) + 1 if wrap_x else x
    return uint32(y * columns + x)


@kernel
def _flood(
    level: np.ndarray,
    state: np.ndarray,
    shore: np.ndarray,
    columns: int,
    wrap_y: bool,
    wrap_x: bool,
) -> None:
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
        # Numba fails to type this loop when its condition stands in the `while`.
        while True:
            if here == last[bucket]:
                break
            here = after[here]
            spill = level[here] + rise
            for step in steps:
                found = state[uint32(here + step + margin)]
                if found == _CLOSED:
                    continue
                there = uint32(here + step)
                if found == _TWIN:
                    there = _far_side(there, level.size // columns, columns, wrap_y, wrap_x)
                    if state[uint32(there + margin)] == _CLOSED:
                        continue
                state[uint32(there + margin)] = _CLOSED
                level[there] = raised = max(level[there], spill)
                into = uint32(min(max(int32((raised - low) * per_metre), bucket), _BUCKETS - 1))
                after[last[into]] = there
                last[into] = there


def _outlets(height: np.ndarray, base_m: float, wrap: Wrap) -> np.ndarray:
    outlet = height <= base_m
    if not wrap.y:
        outlet[[0, -1]] = True
    if not wrap.x:
        outlet[:, [0, -1]] = True
    if all(wrap):
        outlet.flat[height.argmin()] = True
    return outlet


def fill_depressions(height: np.ndarray, base_m: float, wrap: Wrap = NO_WRAP) -> np.ndarray:
    """Return heights on which every cell drains to the map's edge or to `base_m` and below.

    A map that wraps both ways has no edge, so its lowest cell takes what reaches it.
    """
    frame = [(int(wraps),) * 2 for wraps in wrap]
    inside = tuple(slice(1, -1) if wraps else slice(None) for wraps in wrap)
    level = np.ascontiguousarray(np.pad(height, frame, mode="edge"), np.float32)
    outlet = np.pad(_outlets(height, base_m, wrap), frame)
    offshore = outlet.copy()
    offshore[1:] &= outlet[:-1]
    offshore[:-1] &= outlet[1:]
    offshore[:, 1:-1] &= offshore[:, :-2] & offshore[:, 2:]
    offshore[:, [0, -1]] = False
    columns = level.shape[1]
    # Rows of closed cells before and after the map spare the kernel any check of bounds.
    state = np.full(level.size + 2 * (columns + 1), _CLOSED, np.uint8)
    on_map = state[columns + 1 : -columns - 1].reshape(level.shape)
    on_map[:] = _TWIN
    on_map[inside] = outlet[inside]
    _flood(level.ravel(), state, np.flatnonzero(outlet & ~offshore), columns, *wrap)
    return np.ascontiguousarray(level[inside])
