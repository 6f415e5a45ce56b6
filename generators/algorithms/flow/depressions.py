"""Fills depressions by Priority-Flood (Barnes, Lehman and Mulla 2014).

Cells are visited from the outlets inward, lowest first. Each unvisited one among the eight
neighbours of the current cell gets, in metres:

    filled[neighbour] = max(height[neighbour], filled[cell] + epsilon)

The epsilon, 2^-22 of the largest absolute height or of 1 m, lets flats drain. Outlets are the cells
at or below base level, and the edges that do not wrap.

The priority queue is a bucket queue instead of a heap, first in, first out within a bucket. So a
depression may be filled above its spill point by one bucket, 1/65,536 of the relief.
"""

import numpy as np
from numba import float32, int32, uint32

from ...core.jit import kernel
from ...core.wrapping import NO_WRAP, Wrap

_BUCKETS = 65536
# Cell states; 0 is unvisited. A ghost cell lies in the halo of a wrapping map, and stands for the
# cell on the opposite side.
_CLOSED, _GHOST = 1, 2


@kernel
def _wrapped_index(cell: int, rows: int, columns: int, wrap_y: bool, wrap_x: bool) -> int:
    """Return the flat index of the real cell that a ghost cell stands for."""
    y, x = np.int64(cell) // columns, np.int64(cell) % columns
    y = (y + rows - 3) % (rows - 2) + 1 if wrap_y else y
    x = (x + columns - 3) % (columns - 2) + 1 if wrap_x else x
    return uint32(y * columns + x)


@kernel
def _priority_flood(
    level: np.ndarray,
    state: np.ndarray,
    seeds: np.ndarray,
    columns: int,
    wrap_y: bool,
    wrap_x: bool,
) -> None:
    """Fill the flat array `level` in place, starting from the outlet cells in `seeds`."""
    low, high = level[0], level[0]
    for cell in range(level.size):
        low, high = min(low, level[cell]), max(high, level[cell])
    per_metre = float32((_BUCKETS - 1) / max(high - low, 1e-6))
    # A step that is large enough to survive float32 rounding at any height on this map.
    epsilon = float32(max(abs(low), abs(high), 1.0) * 2.0**-22)
    # Each bucket is a linked list. `next_cell` has an entry per cell, then a head per bucket.
    next_cell = np.empty(level.size + _BUCKETS, np.uint32)
    tail = np.empty(_BUCKETS, np.uint32)
    for bucket in range(_BUCKETS):
        tail[bucket] = level.size + bucket
    for cell in seeds:
        bucket = min(int32((level[cell] - low) * per_metre), _BUCKETS - 1)
        next_cell[tail[bucket]] = cell
        tail[bucket] = cell
    steps = (1, columns, -1, -columns, columns + 1, columns - 1, -columns - 1, 1 - columns)
    margin = columns + 1
    for bucket in range(_BUCKETS):
        here = uint32(level.size + bucket)
        # Numba fails to type this loop when its condition stands in the `while`.
        while True:
            if here == tail[bucket]:
                break
            here = next_cell[here]
            spill = level[here] + epsilon
            for step in steps:
                found = state[uint32(here + step + margin)]
                if found == _CLOSED:
                    continue
                there = uint32(here + step)
                if found == _GHOST:
                    there = _wrapped_index(there, level.size // columns, columns, wrap_y, wrap_x)
                    if state[uint32(there + margin)] == _CLOSED:
                        continue
                state[uint32(there + margin)] = _CLOSED
                level[there] = raised = max(level[there], spill)
                into = uint32(min(max(int32((raised - low) * per_metre), bucket), _BUCKETS - 1))
                next_cell[tail[into]] = there
                tail[into] = there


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
    """Return float32 heights on which every cell has a downhill path to an outlet.

    Outlets are the cells at or below the base level `base_m`, and the edges that do not wrap. A map
    that wraps both ways has no edge, so its lowest cell is an outlet too.
    """
    frame = [(int(wraps),) * 2 for wraps in wrap]
    inside = tuple(slice(1, -1) if wraps else slice(None) for wraps in wrap)
    level = np.ascontiguousarray(np.pad(height, frame, mode="edge"), np.float32)
    outlet = np.pad(_outlets(height, base_m, wrap), frame)
    # An outlet that is surrounded by outlets borders no land, and need not be queued.
    offshore = outlet.copy()
    offshore[1:] &= outlet[:-1]
    offshore[:-1] &= outlet[1:]
    offshore[:, 1:-1] &= offshore[:, :-2] & offshore[:, 2:]
    offshore[:, [0, -1]] = False
    columns = level.shape[1]
    # Closed cells before and after the map let the kernel skip bounds checks.
    state = np.full(level.size + 2 * (columns + 1), _CLOSED, np.uint8)
    on_map = state[columns + 1 : -columns - 1].reshape(level.shape)
    on_map[:] = _GHOST
    on_map[inside] = outlet[inside]
    _priority_flood(level.ravel(), state, np.flatnonzero(outlet & ~offshore), columns, *wrap)
    return np.ascontiguousarray(level[inside])
