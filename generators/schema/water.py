"""The kinds of water."""

from enum import IntEnum

import numpy as np

# The least half-width of a channel, in cells. A narrower one would fall between the samples and
# break into dashes.
_NARROWEST_HALF = 0.85
# The map of `dry_share`. Low-poly worlds, and those of earlier releases, lack it.
DRY_BED = "base.dry_bed"


class Water(IntEnum):
    """The values of the field `water_kind`."""

    NONE = 0
    SEA = 1
    LAKE = 2
    RIVER = 3
    WETLAND = 4


WATER_COLOURS = dict(
    zip(Water, ("#c8b898", "#1b3f8b", "#30b4ff", "#20e0d0", "#604090"), strict=True)
)


def half_width(width_m: np.ndarray, cell_m: float) -> np.ndarray:
    """Return half of a river's or path's width, but no less than the grid can show."""
    return np.maximum(width_m / 2, _NARROWEST_HALF * cell_m)


def dry_share(width_m: np.ndarray, cell_m: float) -> np.ndarray:
    """Return how much of a river's width on the grid is in truth its banks, from 0 to 255."""
    return np.rint(255 * (1 - width_m / (2 * half_width(width_m, cell_m)))).astype(np.uint8)
