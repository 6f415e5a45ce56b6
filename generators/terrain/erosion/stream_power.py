"""River incision by the stream-power law, solved implicitly (Braun and Willett 2013).

A cell sinks at the rate K Q^m S: Q is its discharge and S its slope toward the cell it drains to.
"""

import numpy as np
from numba import float32, uint32

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import HEADING, OUTLET, route
from ...core.jit import kernel
from ...core.wrapping import NO_WRAP, Wrap

# Within the 0.4 to 0.5 that rivers show, and reached by square roots, which vectorise.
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
    largest: float,
) -> None:
    for cell in range(power.size):
        root = np.sqrt(min(max(power[cell], float32(1e-20)), largest))
        power[cell] = erodibility[cell] * root / np.sqrt(np.sqrt(np.sqrt(root)))
    for index in range(order.size - 1, -1, -1):
        here = order[uint32(index)]
        heading = direction[here]
        below = base if heading == OUTLET else max(height[uint32(here + steps[heading])], base)
        pull = power[here] * per_length[heading & HEADING]
        height[here] -= max(height[here] - below, float32(0)) * (pull / (float32(1) + pull))


def incise(
    height: np.ndarray,
    cell_m: float,
    base_m: float,
    runoff: np.ndarray,
    erodibility: np.ndarray,
    seed: int,
    largest: float = np.inf,
    wrap: Wrap = NO_WRAP,
) -> np.ndarray:
    """Return the land after one step: basins filled, water routed and beds lowered.

    `runoff` is each cell's area, weighted by its rain, and a discharge counts up to `largest`.
    `erodibility` is K times the length of the step. Nothing is cut below `base_m`.
    """
    height = fill_depressions(height, base_m, wrap)
    flow = route(height, base_m, runoff, seed, wrap)
    # A river that leaves the map runs on for half its width before it reaches the base level.
    lengths = cell_m * np.array([1] * 4 + [2**0.5] * 4 + [max(height.shape) / 2])
    _incise(
        height.ravel(),
        *flow.paths,
        flow.discharge.ravel(),
        erodibility.ravel(),
        (1 / lengths).astype(np.float32),
        np.float32(base_m),
        np.float32(min(largest, 1e30)),
    )
    return height
