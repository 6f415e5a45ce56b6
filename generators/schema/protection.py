"""The land that the user's protect mask keeps from erosion, paths and caves."""

import numpy as np

from ..core.grid import Grid
from ..core.stage import Arrays

PROTECT_MASK = "file.erosion.protect_mask"


def protected(grid: Grid, arrays: Arrays) -> np.ndarray:
    """Tell which samples of `grid` lie under the white of the mask."""
    mask = arrays[PROTECT_MASK]
    return grid.drape(mask) > 0.5 if mask.size else np.zeros(grid.shape, bool)
