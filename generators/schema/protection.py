"""The land that the user's protect mask keeps from erosion, paths and caves."""

import numpy as np

from ..core.grid import Grid
from ..core.stage import Arrays

PROTECT_MASK = "file.erosion.protect_mask"


def protected(grid: Grid, arrays: Arrays) -> np.ndarray:
    """Tell which samples of `grid` are protected: those where the mask is over half white."""
    if PROTECT_MASK not in arrays:
        return np.zeros(grid.shape, bool)
    return grid.drape(arrays[PROTECT_MASK]) > 0.5
