"""River incision by the stream-power law, solved implicitly (Braun and Willett 2013).

    dz/dt = -K Q^m S^n,  with m = 7/16 and n = 1

Cells are updated from the outlets upstream, so the new height z_r of the receiver is known:

    F  = K dt Q^m / L
    z' = (z + F z_r) / (1 + F),  where z > z_r

z and the distance L to the receiver are in metres. The discharge Q has the unit of the caller's
runoff, and K dt the unit that makes F dimensionless. The step is stable for any F. The model is
detachment-limited: eroded rock vanishes, and there is no uplift term.

Boundaries: z_r is never below base level. An outlet on the map's edge erodes toward base level as
if that lay half the map's longer side away, a distance that is set by eye. Flow crosses edges that
wrap. Depressions are filled first, and the fill stays in the result.
"""

import numpy as np
from numba import float32, uint32

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import HEADING, OUTLET, route
from ...core.jit import kernel
from ...core.wrapping import NO_WRAP, Wrap

# m lies within the usual range of 0.4 to 0.5. `_incise` does not read this constant: it builds
# Q^(1/2 - 1/16) from square roots, which vectorise.
AREA_EXPONENT = 7 / 16


@kernel
def _incise(
    height: np.ndarray,
    direction: np.ndarray,
    order: np.ndarray,
    steps: np.ndarray,
    power: np.ndarray,
    erodibility: np.ndarray,
    per_length: np.ndarray,
    base: float,
    max_discharge: float,
) -> None:
    """Lower `height` in place. `power` comes in as Q, and is overwritten with K dt Q^m."""
    for cell in range(power.size):
        root = np.sqrt(min(max(power[cell], float32(1e-20)), max_discharge))
        power[cell] = erodibility[cell] * root / np.sqrt(np.sqrt(np.sqrt(root)))
    for index in range(order.size - 1, -1, -1):
        here = order[uint32(index)]
        heading = direction[here]
        receiver_height = (
            base if heading == OUTLET else max(height[uint32(here + steps[heading])], base)
        )
        factor = power[here] * per_length[heading & HEADING]
        height[here] -= max(height[here] - receiver_height, float32(0)) * (
            factor / (float32(1) + factor)
        )


def incise(
    height: np.ndarray,
    cell_m: float,
    base_m: float,
    runoff: np.ndarray,
    erodibility: np.ndarray,
    seed: int,
    max_discharge: float = np.inf,
    wrap: Wrap = NO_WRAP,
) -> np.ndarray:
    """Return the heights after one step of filling depressions, routing flow and incising.

    Args:
        height: Metres, [y, x].
        cell_m: The distance between samples.
        base_m: The base level, below which nothing is cut.
        runoff: Each cell's contribution to the discharge Q, [y, x].
        erodibility: K dt, [y, x].
        seed: Seeds the stochastic flow routing.
        max_discharge: Caps Q.
        wrap: The axes that are periodic.
    """
    height = fill_depressions(height, base_m, wrap)
    flow = route(height, base_m, runoff, seed, wrap)
    # The distance to the receiver by heading: four straight, four diagonal, and the outlet.
    lengths = cell_m * np.array([1] * 4 + [2**0.5] * 4 + [max(height.shape) / 2])
    _incise(
        height.ravel(),
        *flow.paths,
        flow.discharge.ravel(),
        erodibility.ravel(),
        (1 / lengths).astype(np.float32),
        np.float32(base_m),
        np.float32(min(max_discharge, 1e30)),
    )
    return height
