"""What rivers lay down: valley floors, fans and deltas.

A river needs a certain slope to carry its load, and a larger river needs less (Mackin 1948).
Where its bed is flatter, the bed builds up. The river then wanders, and buries all that it can
reach at that slope: a floor between valley walls, a fan on a plain and a delta in the sea.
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

# In cells: the depth of a small stream's fill, as a fall over this distance, and a delta's reach.
_FILL, _DELTA = 3.5, 3


@kernel
def _aggrade(
    bed: np.ndarray,
    direction: np.ndarray,
    order: np.ndarray,
    steps: np.ndarray,
    fall: np.ndarray,
    fill: np.ndarray,
    deepest: np.ndarray,
    base: float,
) -> None:
    """Raise the beds that have a `fall`, and turn that into the fall per cell that they get."""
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
        # A torrent keeps its gorge clear.
        torrent = rock_fall[here] / (float32(6) * fall[here])
        level = rock[here] + fill[here] * max(float32(1) - torrent, float32(0))
        graded = min(bed[below] + fall[here] * length, rock[here] + float32(1.5) * deepest[here])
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
    """Return the land under its rivers' sediment.

    `runoff` is in units of the smallest stream that carries any. `load` is the slope that this
    stream needs, and from it follows how deeply valleys are filled. `hillside` is the share of a
    cell that slopes feed it from: on wide cells, a fan or a delta covers fewer of them.
    """
    filled = fill_depressions(height, base_m, wrap)
    flow = route(filled, base_m, runoff, seed, wrap)
    streams = flow.discharge > 1
    size = np.sqrt(np.maximum(flow.discharge, 1))
    grade_m = np.float32(load * cell_m)
    fall, deepest = streams * grade_m / size, _FILL * grade_m * np.sqrt(size)
    # Sediment comes from higher ground, so a bed cannot build up far from any.
    deepest = np.minimum(
        deepest, (ndimage.maximum_filter(filled, 31, mode=wrap.modes()) - filled) / 4
    )
    # On a plain there are no walls to hold a fill, which would stand out as a mound.
    fill = (1.3 * (gaussian(filled, 3.5, wrap) - filled)).clip(0, deepest)
    # A delta's plain slopes to the sea over this many cells.
    delta = (filled <= base_m) * np.float32(_DELTA) * (size - 1) * np.float32(min(load * 20, 1.5))
    fill = np.where(filled <= base_m, fall * delta, fill)
    bed = filled.copy()
    _aggrade(
        bed.ravel(), *flow.paths, fall.ravel(), fill.ravel(), deepest.ravel(), np.float32(base_m)
    )
    bed[~streams] = filled.min()
    return cone_envelope(
        filled,
        bed,
        fall,
        np.maximum(1.5 * size, 1.2 * delta),
        0.4 * load * cell_m / hillside**2,
        wrap,
    )
