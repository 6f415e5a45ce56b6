"""Basins that were made by hand, such as craters. They never silt up."""

from dataclasses import dataclass

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import Flow
from ...core.grid import Grid
from ..layers.stage import AFTER, BEFORE
from .ponds import FEWEST_CELLS, Basins

# Without a river, a hollow's lake stands this share of its depth below the rim.
BELOW_RIM = 0.5


@dataclass(frozen=True)
class Hollows:
    """Each has an entry per basin."""

    lasting: np.ndarray
    # Those that a river fills to the brim, and those that keep their own rain.
    fed: np.ndarray
    closed: np.ndarray


def deepened(before: np.ndarray, after: np.ndarray, grid: Grid) -> np.ndarray:
    """Tell where an edit has made a basin, or made one much deeper."""
    old, new = (
        fill_depressions(each, grid.base_m(each), grid.wrap) - each for each in (before, after)
    )
    return new > 2 * old + np.float32(0.01 * grid.cell_m)


def find_hollows(
    basins: Basins, wide: np.ndarray, handmade: np.ndarray, flow: Flow, smallest_river: float
) -> Hollows:
    # On land that erosion has carved since, a narrow basin is erosion's work.
    lasting = basins.mean_of(handmade) > np.where(wide, BEFORE, AFTER) - 0.5
    fed, large = np.zeros_like(lasting), lasting & (basins.sizes >= FEWEST_CELLS)
    if large.any():
        rivers = np.flatnonzero((flow.discharge >= smallest_river) & (basins.labels == 0))
        fed[basins.labels.flat[rivers + flow.steps[flow.direction.flat[rivers]]]] = True
    return Hollows(lasting, large & fed, large & ~fed)
