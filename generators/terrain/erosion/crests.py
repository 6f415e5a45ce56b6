"""Frost and wind attack a crest from every side, so it weathers faster than a hollow."""

import numpy as np

from ...core.filtering import gaussian
from ...core.strips import in_strips
from ...core.wrapping import Wrap


def round_crests(height: np.ndarray, cells: float, share: float, wrap: Wrap) -> np.ndarray:
    """Remove a share of what stands above its surroundings, which reach this many cells."""
    surroundings = gaussian(height, cells, wrap, mirror=False)
    return in_strips(
        lambda own, around: own - np.float32(share) * np.maximum(own - around, 0),
        height.shape,
        height,
        surroundings,
    )
