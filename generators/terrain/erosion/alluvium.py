"""River deposits: floodplains, alluvial fans and deltas.

A graded river has just the slope that carries its load, and a larger river needs less (Mackin
1948). A flatter bed aggrades. For each stream (Q > 1), from the outlets upstream:

    S_g  = load / sqrt(Q)                                    the graded slope
    D    = min(3.5 * load * cell_m * Q^(1/4), relief / 4)    the scale of the fill's depth
    fill = clip(1.3 * (gaussian(z, 3.5 cells) - z), 0, D) * max(1 - S_rock / (6 S_g), 0)
    bed  = max(z + fill, min(bed_r + S_g * L, z + 1.5 D), bed_r)

Q is the discharge in units of the smallest stream that carries sediment. bed_r is the receiver's
bed and L its distance, `relief` is the rise to the highest land within 15 cells, all in metres.
S_rock is the bedrock's slope, smoothed along the stream. Lateral migration is modelled by a cone
(cones.py) from every bed cell, with the slope 1.15 * max(S_g, S_rock) and a reach of 1.5 sqrt(Q)
cells, or 1.2 times the length of its delta if that is more.

Boundaries: a mouth at base level is raised so that its cone, the delta, meets that level after 3 *
(sqrt(Q) - 1) * min(20 load, 1.5) cells. An outlet on the map's edge gets its fill alone. Flow and
cones cross edges that wrap.

There is no sediment budget: the volume laid down is unrelated to the volume eroded. Only the idea
of grade is from the literature. The exponents and all constants are set by eye.
"""

import numpy as np
from numba import float32, uint32
from scipy import ndimage

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import OUTLET, route, step_length
from ...core.filtering import gaussian
from ...core.jit import kernel
from ...core.wrapping import NO_WRAP, Wrap
from .cones import cone_envelope

# In cells: the distance over which the smallest stream falls by its fill's depth, and the scale of
# a delta's length.
_FILL_CELLS, _DELTA_CELLS = 3.5, 3


@kernel
def _aggrade(
    bed: np.ndarray,
    direction: np.ndarray,
    order: np.ndarray,
    steps: np.ndarray,
    fall: np.ndarray,
    fill: np.ndarray,
    max_fill: np.ndarray,
    base: float,
) -> None:
    """Raise the stream beds in place, from the outlets upstream.

    `fall` comes in as the graded drop per cell in metres, 0 off the streams, and leaves as the drop
    per cell of each cone.
    """
    rock = bed.copy()
    rock_fall = np.zeros(bed.size, np.float32)
    for index in range(order.size - 1, -1, -1):
        here = order[uint32(index)]
        heading = direction[here]
        if fall[here] == 0:
            continue
        if heading == OUTLET:
            bed[here] = max(rock[here], base) + fill[here]
            continue
        below = uint32(here + steps[heading])
        length = step_length(heading)
        drop = (rock[here] - max(rock[below], base)) / length
        rock_fall[here] = rock_fall[below] + float32(0.3) * (drop - rock_fall[below])
        # A stream that is much steeper than grade flushes its sediment out.
        steepness_ratio = rock_fall[here] / (float32(6) * fall[here])
        level = rock[here] + fill[here] * max(float32(1) - steepness_ratio, float32(0))
        graded = min(bed[below] + fall[here] * length, rock[here] + float32(1.5) * max_fill[here])
        bed[here] = max(level, graded, bed[below])
        fall[here] = max(fall[here], rock_fall[here]) * float32(1.15)


def lay_alluvium(
    height: np.ndarray,
    cell_m: float,
    base_m: float,
    runoff: np.ndarray,
    load: float,
    seed: int,
    wrap: Wrap = NO_WRAP,
    hillside: float = 1,
) -> np.ndarray:
    """Return the heights with depressions filled and alluvium deposited.

    Args:
        height: Metres, [y, x].
        cell_m: The distance between samples.
        base_m: The water level at which deltas form.
        runoff: Per cell, [y, x], in units of the smallest stream that carries sediment.
        load: The graded slope of that stream, which also scales the depth of the fill.
        seed: Seeds the stochastic flow routing.
        wrap: The axes that are periodic.
        hillside: See `hillslope_share`. On wide cells it is small, and cones end more abruptly.
    """
    filled = fill_depressions(height, base_m, wrap)
    flow = route(filled, base_m, runoff, seed, wrap)
    streams = flow.discharge > 1
    sqrt_discharge = np.sqrt(np.maximum(flow.discharge, 1))
    grade_m = np.float32(load * cell_m)
    fall, max_fill = (
        streams * grade_m / sqrt_discharge,
        _FILL_CELLS * grade_m * np.sqrt(sqrt_discharge),
    )
    # Sediment comes from higher ground, so limit the fill by the relief nearby.
    max_fill = np.minimum(
        max_fill, (ndimage.maximum_filter(filled, 31, mode=wrap.modes()) - filled) / 4
    )
    # Fill only concave ground. On a plain, a fill would stand out as a mound.
    fill = (1.3 * (gaussian(filled, 3.5, wrap) - filled)).clip(0, max_fill)
    # The length of the delta plain, in cells.
    delta_cells = (
        (filled <= base_m)
        * np.float32(_DELTA_CELLS)
        * (sqrt_discharge - 1)
        * np.float32(min(load * 20, 1.5))
    )
    fill = np.where(filled <= base_m, fall * delta_cells, fill)
    bed = filled.copy()
    _aggrade(
        bed.ravel(), *flow.paths, fall.ravel(), fill.ravel(), max_fill.ravel(), np.float32(base_m)
    )
    bed[~streams] = filled.min()
    return cone_envelope(
        filled,
        bed,
        fall,
        np.maximum(1.5 * sqrt_discharge, 1.2 * delta_cells),
        0.4 * load * cell_m / hillside**2,
        wrap,
    )
