"""Finds the cells that rivers pass through, from each source to standing water or the edge."""

from collections.abc import Iterator

import numpy as np

from ...core.jit import kernel
from .routing import OUTLET, Flow


@kernel
def trace_downstream(
    source: int, direction: np.ndarray, steps: np.ndarray, still: np.ndarray
) -> np.ndarray:
    cells = [source]
    while direction[cells[-1]] != OUTLET and (len(cells) == 1 or not still[cells[-1]]):
        cells.append(cells[-1] + steps[direction[cells[-1]]])
    return np.array(cells)


def trace_rivers(
    flow: Flow, still: np.ndarray, outlets: np.ndarray, smallest: float, shortest: int
) -> Iterator[tuple[np.ndarray, int]]:
    """Yield each river's flat indices, and how many of them no earlier river has taken.

    Rivers rise at lakes' `outlets` and where the discharge reaches `smallest`. A trunk comes
    before its tributaries, and one that is `shortest` cells long or less is left out.
    """
    direction, discharge, still = flow.direction.ravel(), flow.discharge.ravel(), still.ravel()
    channel = np.flatnonzero((discharge >= smallest) & (direction != OUTLET))
    springs = np.setdiff1d(channel[~still[channel]], channel + flow.steps[direction[channel]])
    paths = [
        trace_downstream(source, direction, flow.steps, still) for source in np.r_[outlets, springs]
    ]
    taken = np.zeros(direction.size, bool)
    for path in sorted(paths, key=lambda path: -discharge[path].sum()):
        own = int((~taken[path]).sum())
        if len(path) > 1 and (own > shortest or still[path[0]]):
            taken[path[1:]] = True
            yield path, own
