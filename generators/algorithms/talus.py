"""Thermal erosion (Musgrave, Kolb and Mace 1989) and soil creep, as one explicit diffusion.

In each pass, a cell gains this height from each of its four neighbours:

    gain = 0.2 * dz * max(1 - repose / |grad z|, creep)

dz is the neighbour's height minus the cell's, in metres. `repose` (the stable rise over run) and
`creep` (0 to 1) are the means of the two cells. The gradient at their shared face includes the
component along the face, so a heap becomes a cone and not a pyramid. Below the angle of repose,
this is linear diffusion with D dt = 0.2 * creep * cell_m^2.

Mass is conserved. No material crosses the map's edge, unless it wraps. The sea is ignored. The rate
0.2 is set by eye, under the stability limit of 1/4.
"""

import numpy as np
from numba import float32, prange

from ..core.jit import kernel, parallel_kernel
from ..core.wrapping import NO_WRAP, Wrap

# The fraction of the excess height difference that moves per pass. Above 1/4 it is unstable.
_RATE = 0.2


@kernel
def _face_flux(difference: float, cross_difference: float, limit: float, creep: float) -> float:
    """Return the height gained across one face.

    `limit` and `creep` are sums over both cells. `cross_difference` is the sum of their two central
    differences along the face, which is four times the rise per cell.
    """
    gradient = np.sqrt(
        difference * difference + cross_difference * cross_difference * float32(1 / 16)
    ) + float32(1e-12)
    excess = float32(1) - limit * float32(0.5) / gradient
    return float32(_RATE) * difference * max(excess, creep * float32(0.5))


@kernel
def _slide_row(
    height: np.ndarray, limit: np.ndarray, creep: np.ndarray, y: int, out: np.ndarray
) -> None:
    """Write row `y` + 1 of the padded `height`, after one pass, to `out`."""
    south, here, north = height[y], height[y + 1], height[y + 2]
    own_limit, own_creep = limit[y + 1], creep[y + 1]
    for x in range(out.size - 2):
        level, gained = here[x + 1], float32(0)
        northward, eastward = north[x + 1] - south[x + 1], here[x + 2] - here[x]
        for side in (0, 2):
            gained += _face_flux(
                here[x + side] - level,
                northward + (north[x + side] - south[x + side]),
                own_limit[x + 1] + own_limit[x + side],
                own_creep[x + 1] + own_creep[x + side],
            )
            gained += _face_flux(
                height[y + side, x + 1] - level,
                eastward + (height[y + side, x + 2] - height[y + side, x]),
                own_limit[x + 1] + limit[y + side, x + 1],
                own_creep[x + 1] + creep[y + side, x + 1],
            )
        out[x + 1] = level + gained


@parallel_kernel
def _talus_pass(height: np.ndarray, limit: np.ndarray, creep: np.ndarray, out: np.ndarray) -> None:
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
    """Return the heights after some passes of sliding and creep.

    Args:
        height: Metres, [y, x].
        cell_m: The distance between samples.
        repose: The tangent of the angle of repose, [y, x].
        passes: The number of explicit steps. Material moves one cell in each.
        creep: From 0 to 1, [y, x]: the diffusion on slopes below the angle of repose.
        wrap: The axes that are periodic.
    """
    limit = wrap.pad(repose * np.float32(cell_m), 1)
    creep = np.zeros_like(limit) if creep is None else wrap.pad(creep, 1)
    # The one-cell halo repeats the edge, which gives zero flux, or else the wrapped far side.
    current = wrap.pad(height, 1, mode="edge")
    spare = np.empty_like(current)
    for _ in range(passes):
        _talus_pass(current, limit, creep, spare)
        for lines, wraps in ((spare.T, wrap.x), (spare, wrap.y)):
            lines[0], lines[-1] = lines[-2 if wraps else 1], lines[1 if wraps else -2]
        current, spare = spare, current
    return current[1:-1, 1:-1].copy()
