"""What building a network into smooth land and into facets have in common."""

from typing import NamedTuple

import numpy as np

from .crossings import Crossing
from .grading import Weights

# The height of a bridge's deck above the water.
DECK_M = 0.9


class Built(NamedTuple):
    arrays: dict[str, np.ndarray]
    # The heights of the network's points.
    z: np.ndarray
    crossings: list[Crossing]
    # A point at which the path is still too steep.
    fault: int | None


def with_decks(surfaces: list[Weights], decks: np.ndarray, first: int) -> list[Weights]:
    """Give each point on a bridge a height of its own, numbered from `first`."""
    own = first + np.arange(len(decks))[:, None]
    return [(np.where(decks[:, None], own, index), shares) for index, shares in surfaces]
