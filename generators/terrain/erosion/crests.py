"""Rounds crests, which are exposed to weathering on all sides.

    z' = z - share * max(z - gaussian(z, sigma), 0)

This is a one-sided blur, not a physical model: hollows are not filled, and the removed rock
vanishes. The blur crosses edges that wrap, and ignores the sea. Callers set its parameters by eye.
"""

import numpy as np

from ...core.filtering import gaussian
from ...core.strips import in_strips
from ...core.wrapping import Wrap


def round_crests(height: np.ndarray, sigma: float, share: float, wrap: Wrap) -> np.ndarray:
    """Return the rounded heights. `sigma` is in cells, and `share` runs from 0 to 1."""
    surroundings = gaussian(height, sigma, wrap, mirror=False)
    return in_strips(
        lambda own, around: own - np.float32(share) * np.maximum(own - around, 0),
        height.shape,
        height,
        surroundings,
    )
