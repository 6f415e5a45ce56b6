"""Basins that the artist made with the base's layers, such as craters. They never silt up."""

from dataclasses import dataclass

import numpy as np

from ...algorithms.flow.routing import Flow
from ..layers.stage import AFTER_EROSION, BEFORE_EROSION
from .basins import MIN_LAKE_CELLS, Basins

# With no river flowing in, the lake stands this fraction of the basin's depth below the rim. Set by
# eye.
BELOW_RIM = 0.5


@dataclass(frozen=True)
class Hollows:
    """Masks with one entry per basin."""

    # Those that are kept from silting up.
    lasting: np.ndarray
    # Those that a river fills to the spill point, and those with neither inflow nor outflow.
    fed: np.ndarray
    closed: np.ndarray


def find_hollows(
    basins: Basins, wide: np.ndarray, handmade: np.ndarray, flow: Flow, min_discharge: float
) -> Hollows:
    """Classify the hand-made basins.

    `wide` has an entry per basin, `handmade` is the field `work.handmade`, and `min_discharge` is
    the discharge of the smallest river.
    """
    # A wide basin counts under any hand-placed layer. A narrow one counts only under a layer
    # applied after erosion, since erosion itself may have made it.
    lasting = basins.mean_of(handmade) > np.where(wide, BEFORE_EROSION, AFTER_EROSION) - 0.5
    fed, large = np.zeros_like(lasting), lasting & (basins.sizes >= MIN_LAKE_CELLS)
    if large.any():
        rivers = np.flatnonzero((flow.discharge >= min_discharge) & (basins.labels == 0))
        fed[basins.labels.flat[rivers + flow.steps[flow.direction.flat[rivers]]]] = True
    return Hollows(lasting, large & fed, large & ~fed)
