"""Rock slides off slopes steeper than its angle of repose (Musgrave, Kolb and Mace 1989).

What one cell of a pair loses, the other gains, so mass is conserved.
"""

import numpy as np
from numba import float32, prange

from ..jit import kernel, parallel_kernel

# The share of the excess that moves per pass. More than 1/8 can overshoot.
_RATE = 0.12


@kernel
def _gain(rise: float, limit: float) -> float:
    return rise - min(max(rise, -limit), limit)


@kernel
def _slide_row(height: np.ndarray, limit: np.ndarray, y: int, out: np.ndarray) -> None:
    here, own = height[y + 1], limit[y + 1]
    for x in range(out.size - 2):
        level, gained = here[x + 1], float32(0)
        for dy in range(3):
            for dx in range(3):
                reach = float32(0.5 if dy == 1 or dx == 1 else 0.5 * 2**0.5)
                allowed = (own[x + 1] + limit[y + dy, x + dx]) * reach
                gained += _gain(height[y + dy, x + dx] - level, allowed)
        out[x + 1] = level + float32(_RATE) * gained


@parallel_kernel
def _slide(height: np.ndarray, limit: np.ndarray, out: np.ndarray) -> None:
    for y in prange(height.shape[0] - 2):
        _slide_row(height, limit, np.int64(y), out[np.int64(y) + 1])


def relax_talus(height: np.ndarray, cell_m: float, repose: np.ndarray, passes: int) -> np.ndarray:
    """Return the land after `passes` of sliding. `repose` is each cell's stable rise over run."""
    # No slope toward the frame around the map is ever too steep, so nothing crosses the edge.
    limit = np.pad(repose * np.float32(cell_m), 1, constant_values=1e9)
    current = np.pad(height, 1)
    spare = current.copy()
    for _ in range(passes):
        _slide(current, limit, spare)
        current, spare = spare, current
    return current[1:-1, 1:-1].copy()
