"""The style and the colours that all models are drawn in."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...core.srgb import parse, to_linear


@dataclass(frozen=True)
class Look:
    """The style and the palette of the plant models."""

    low_poly: bool
    # Colours in sRGB, such as #4a652a.
    needles: str
    leaves: str
    grass: str
    rock: str
    # The dip of the beds from which boulders break.
    dip_degrees: float = 0


@lru_cache(maxsize=128)
def rgb(colour: str) -> np.ndarray:
    """Return the linear red, green and blue of a colour such as #4a652a."""
    linear = to_linear(parse(colour))[:3]
    linear.flags.writeable = False
    return linear


def blend(first: np.ndarray, second: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Return a colour for each share, from `first` at 0 to `second` at 1."""
    return first + (second - first) * share.clip(0, 1)[..., None]


def shade_foliage(green: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    """Return foliage that is dark and cool at exposure 0, and light and yellowish at 1."""
    return blend(green * (0.5, 0.58, 0.62), green * (1.5, 1.38, 1.1), exposure)
