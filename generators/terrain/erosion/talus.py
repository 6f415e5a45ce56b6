"""Rock slides off slopes steeper than its angle of repose (Musgrave, Kolb and Mace 1989).

What slides across the border of two cells depends on the whole gradient there, so a heap is a
cone and not a pyramid. What one cell loses, the other gains, so mass is conserved.
"""

import numpy as np
from numba import float32, prange

from ...core.jit import kernel, parallel_kernel
from ...core.wrapping import NO_WRAP, Wrap

# The share of the excess that moves per pass. More than 1/4 overshoots.
_RATE = 0.2


@kernel
def _slide(fall: float, sideways: float, limit: float, creep: float) -> float:
    steepest = np.sqrt(fall * fall + sideways * sideways * float32(1 / 16)) + float32(1e-12)
    excess = float32(1) - limit * float32(0.5) / steepest
    return float32(_RATE) * fall * max(excess, creep * float32(0.5))


@kernel
def _slide_row(
    height: np.ndarray, limit: np.ndarray, creep: np.ndarray, y: int, out: np.ndarray
) -> None:
    south, here, north = height[y], height[y + 1], height[y + 2]
    own_limit, own_creep = limit[y + 1], creep[y + 1]
    for x in range(out.size - 2):
        level, gained = here[x + 1], float32(0)
        northward, eastward = north[x + 1] - south[x + 1], here[x + 2] - here[x]
        for side in (0, 2):
            gained += _slide(
                here[x + side] - level,
                northward + (north[x + side] - south[x + side]),
                own_limit[x + 1] + own_limit[x + side],
                own_creep[x + 1] + own_creep[x + side],
            )
            gained += _slide(
                height[y + side, x + 1] - level,
                eastward + (height[y + side, x + 2] - height[y + side, x]),
                own_limit[x + 1] + limit[y + side, x + 1],
                own_creep[x + 1] + creep[y + side, x + 1],
            )
        out[x + 1] = level + gained


@parallel_kernel
def _pass(height: np.ndarray, limit: np.ndarray, creep: np.ndarray, out: np.ndarray) -> None:
    for y in prange(height.shape[0] - 2):
        _slide_row(height, limit, creep, np.int64(y), out[np.int64(y) + 1])


def relax_talus(
    height: np.ndarray,
    cell_m: float,
    repose: np.ndarray,
    passes: int,
    creep: np.ndarray | None = None,
    wrap: Wrap = NO_WRAP,
) -> np.ndarray:
    """Return the land after `passes` of sliding.

    `repose` is each cell's stable rise over run. `creep`, from 0 to 1, moves gentler slopes too.
    """
    limit = wrap.pad(repose * np.float32(cell_m), 1)
    creep = np.zeros_like(limit) if creep is None else wrap.pad(creep, 1)
    # Where the map ends, the frame repeats its edge, so nothing slides across it.
    current = wrap.pad(height, 1, mode="edge")
    spare = np.empty_like(current)
    for _ in range(passes):
        _pass(current, limit, creep, spare)
        for lines, wraps in ((spare.T, wrap.x), (spare, wrap.y)):
            lines[0], lines[-1] = lines[-2 if wraps else 1], lines[1 if wraps else -2]
        current, spare = spare, current
    return current[1:-1, 1:-1].copy()
