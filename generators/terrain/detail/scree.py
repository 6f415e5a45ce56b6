"""Rockfall: loose rock slides off cliffs, and comes to rest at its angle of repose.

In each round, a sample passes this height to each lower one of its four neighbours:

    flux = min(0.22 * dz * (1 - repose / |grad z|), loose * dz / (2 |grad z| cell))

So only loose rock moves, and its mass is conserved. The gradient includes the part along the shared
face, which makes cones and not pyramids. The rates are set by eye.
"""

import numpy as np
from numba import float32, prange

from ...core.jit import leaf_kernel, parallel_kernel

# The tangent of 34 degrees, the usual slope of scree.
REPOSE = 0.675


@leaf_kernel
def _gain(rise: float, across: float, own: float, other: float, limit: float) -> float:
    """Return the height gained from a neighbour that lies `rise` higher."""
    steepest = np.sqrt(rise * rise + across * across * float32(1 / 16)) + float32(1e-9)
    loose = other if rise > 0 else own
    moved = min(float32(0.22) * max(steepest - limit, float32(0)), loose * float32(0.6))
    return rise / steepest * moved


@parallel_kernel
def _slide(
    height: np.ndarray, loose: np.ndarray, limit: float, new_height: np.ndarray, new: np.ndarray
) -> None:
    for y in prange(height.shape[0] - 2):
        s, h, n = height[y], height[y + 1], height[y + 2]
        below, beside, above = loose[y], loose[y + 1], loose[y + 2]
        heights, depths = new_height[y + 1], new[y + 1]
        for x in range(h.size - 2):
            z, own = h[x + 1], beside[x + 1]
            up, right = n[x + 1] - s[x + 1], h[x + 2] - h[x]
            total = _gain(h[x] - z, up + (n[x] - s[x]), own, beside[x], limit)
            total += _gain(h[x + 2] - z, up + (n[x + 2] - s[x + 2]), own, beside[x + 2], limit)
            total += _gain(s[x + 1] - z, right + (s[x + 2] - s[x]), own, below[x + 1], limit)
            total += _gain(n[x + 1] - z, right + (n[x + 2] - n[x]), own, above[x + 1], limit)
            heights[x + 1], depths[x + 1] = z + total, max(own + total, float32(0))


def slide(
    height: np.ndarray, loose: np.ndarray, cell_m: float, rounds: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the heights and the depth of loose rock after some rounds, each with a reach of 1."""
    now, spare = (height.copy(), loose.copy()), (height.copy(), loose.copy())
    for _ in range(rounds):
        _slide(*now, np.float32(REPOSE * cell_m), *spare)
        now, spare = spare, now
    return now
