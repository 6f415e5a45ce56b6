"""Gives hillsides plane faces and sharp crests, which upsampling alone leaves soft.

    z += weight * cell * (T - S),    repeated

S is the slope toward the lower neighbours, so each round carries the target slope T one cell
uphill. T is the smoothed present slope. On a crest it is that of the two sides, which then rise
until they meet at an edge. Hollows are left alone, and so is the mean height over several cells.
The rates are set by eye.
"""

import numpy as np
from numba import float32, prange

from ...core.grid import smoothstep
from ...core.jit import parallel_kernel
from .stencils import dilated, slope_of, softened

_ROUNDS = 5
REACH = 13 + _ROUNDS


@parallel_kernel
def _relax(height: np.ndarray, rise: np.ndarray, weight: np.ndarray, out: np.ndarray) -> None:
    zero = float32(0)
    for y in prange(height.shape[0] - 2):
        south, here, north = height[y], height[y + 1], height[y + 2]
        for x in range(height.shape[1] - 2):
            z = here[x + 1]
            a = max(z - min(here[x], here[x + 2]), zero)
            b = max(z - min(south[x + 1], north[x + 1]), zero)
            c = max(z - min(south[x], north[x + 2]), zero)
            d = max(z - min(south[x + 2], north[x]), zero)
            # The mean of the axial and the diagonal stencil favours no direction.
            drop = np.sqrt((a * a + b * b) * float32(0.5) + (c * c + d * d) * float32(0.25))
            out[y + 1, x + 1] = z + weight[y + 1, x + 1] * (rise[y + 1, x + 1] - drop)


def plane_faces(height: np.ndarray, cell_m: float, sharpness: np.ndarray) -> np.ndarray:
    """Return the relaxed heights. `sharpness` is 0 where crests stay round, and 1 on bare rock."""
    slope, smooth = slope_of(height, cell_m), softened(height, 1)
    convex = (smooth - softened(smooth, 2)) * np.float32(1 / cell_m)
    usual = softened(slope, 1, 1)
    sides = softened(dilated(slope, 2), 1) * np.float32(0.92)
    target = usual + sharpness * smoothstep(0.02, 0.16, convex) * np.maximum(sides - usual, 0)
    weight = np.float32(0.6) * smoothstep(-0.12, -0.02, convex) * smoothstep(0.05, 0.25, usual)
    rise, relaxed, spare = target * np.float32(cell_m), height.copy(), height.copy()
    for _ in range(_ROUNDS):
        _relax(relaxed, rise, weight, spare)
        relaxed, spare = spare, relaxed
    return relaxed - softened(relaxed - height, 1, 2, 4)
