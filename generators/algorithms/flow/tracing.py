"""Finds the cells that rivers pass through, from each source to standing water or the edge."""

from collections.abc import Iterator

import numpy as np

from ...core.jit import kernel
from .routing import OUTLET, Flow


@kernel
def trace_downstream(
    source: int, direction: np.ndarray, steps: np.ndarray, standing_water: np.ndarray
) -> np.ndarray:
    """Return the flat indices from `source` to the next outlet or standing water, inclusive.

    The arrays are flat, as in `Flow.paths`. The source itself may lie in standing water.
    """
    cells = [source]
    while direction[cells[-1]] != OUTLET and (len(cells) == 1 or not standing_water[cells[-1]]):
        cells.append(cells[-1] + steps[direction[cells[-1]]])
    return np.array(cells)


@kernel
def _climb(
    cell: int, count: int, direction: np.ndarray, steps: np.ndarray, discharge: np.ndarray
) -> np.ndarray:
    cells = [cell]
    while len(cells) < count:
        here, best = cells[-1], -1
        for heading in range(len(steps)):
            donor = here - steps[heading]
            if donor != here and 0 <= donor < len(direction) and direction[donor] == heading:
                best = donor if best < 0 or discharge[donor] > discharge[best] else best
        if best < 0:
            break
        cells.append(best)
    return np.array(cells)


def trace_upstream(flow: Flow, cell: int, count: int) -> np.ndarray:
    """Return up to `count` flat indices from `cell` up its largest branch, inclusive."""
    return _climb(cell, count, flow.direction.ravel(), flow.steps, flow.discharge.ravel())


def trace_rivers(
    flow: Flow,
    standing_water: np.ndarray,
    outlets: np.ndarray,
    min_discharge: float,
    min_cells: int,
) -> Iterator[tuple[np.ndarray, int]]:
    """Yield each river's flat indices, and how many of them belong to no earlier river.

    Rivers start at the lakes' `outlets` (flat indices), and at channel heads, where the discharge
    first reaches `min_discharge`. They end at an outlet of the flow, or in the mask
    `standing_water`. A main stem comes before its tributaries. A river with `min_cells` cells of
    its own or fewer is dropped, unless it starts in standing water.
    """
    direction, discharge, standing_water = (
        flow.direction.ravel(),
        flow.discharge.ravel(),
        standing_water.ravel(),
    )
    channel = np.flatnonzero((discharge >= min_discharge) & (direction != OUTLET))
    channel_heads = np.setdiff1d(
        channel[~standing_water[channel]], channel + flow.steps[direction[channel]]
    )
    paths = [
        trace_downstream(source, direction, flow.steps, standing_water)
        for source in np.r_[outlets, channel_heads]
    ]
    taken = np.zeros(direction.size, bool)
    for path in sorted(paths, key=lambda path: -discharge[path].sum()):
        own = int((~taken[path]).sum())
        if len(path) > 1 and (own > min_cells or standing_water[path[0]]):
            taken[path[1:]] = True
            yield path, own
