"""Frost and wind attack a crest from every side, so it weathers faster than a hollow."""

import numpy as np
from scipy import ndimage


def round_crests(height: np.ndarray, cells: float, share: float) -> np.ndarray:
    """Remove a share of what stands above its surroundings, which reach this many cells."""
    standing = np.maximum(height - ndimage.gaussian_filter(height, cells, mode="nearest"), 0)
    return height - np.float32(share) * standing
