"""Ribs and couloirs, which falling rock and snow wear down the fall line of a steep face.

Noise is averaged along the fall line (line integral convolution, Cabral and Leedom 1993), so its
spots become streaks that fan out over a spur and meet in a hollow. Their size is set by eye.
"""

import numpy as np
from numba import float32, int32, prange

from ...core.jit import parallel_kernel
from .patch import Patch
from .stencils import gradient, softened

_STEPS, _STEP_CELLS = 7, 2
REACH = _STEPS * _STEP_CELLS + 3


@parallel_kernel
def _streak(
    noise: np.ndarray, north: np.ndarray, east: np.ndarray, wanted: np.ndarray, out: np.ndarray
) -> None:
    edge, half = _STEPS * _STEP_CELLS + 1, float32(0.5)
    for row in prange(edge, out.shape[0] - edge):
        y = np.int64(row)
        for x in range(edge, out.shape[1] - edge):
            if not wanted[y, x]:
                continue
            total = noise[y, x] * float32(_STEPS + 1)
            # Offsets from the sample, up and down the slope. Both start in the middle of its cell.
            up_y = up_x = down_y = down_x = half
            a, b, c, d = np.uint64(y), np.uint64(x), np.uint64(y), np.uint64(x)
            for left in range(_STEPS, 0, -1):
                up_y, up_x = up_y + north[a, b], up_x + east[a, b]
                down_y, down_x = down_y - north[c, d], down_x - east[c, d]
                a, b = np.uint64(y + int32(np.floor(up_y))), np.uint64(x + int32(np.floor(up_x)))
                c, d = (
                    np.uint64(y + int32(np.floor(down_y))),
                    np.uint64(x + int32(np.floor(down_x))),
                )
                total += (noise[a, b] + noise[c, d]) * float32(left)
            out[y, x] = total


def ribs(smooth: np.ndarray, patch: Patch, wanted: np.ndarray) -> np.ndarray:
    """Return ribs about 7 cells apart, from -1 in a couloir to 1, within the mask `wanted`."""
    north, east, slope = gradient(smooth, patch.cell_m)
    step = np.float32(0.999 * _STEP_CELLS) / (slope + np.float32(0.02))
    noise, streaks = (
        patch.noise(f"ribs {patch.zoom}", 7 * patch.cell_m, 1, 0.6),
        np.zeros_like(step),
    )
    _streak(noise, north * step, east * step, wanted, streaks)
    # The crease where the streaks change sign is a couloir.
    return np.minimum(abs(softened(streaks, 1)) * np.float32(2.7 / (_STEPS + 1) ** 2), 2) - 1
