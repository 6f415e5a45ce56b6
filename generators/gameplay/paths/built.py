"""What smooth_land.py and faceted_land.py share: their result, and the decks of bridges."""

from typing import NamedTuple

import numpy as np

from ...core.grid import Grid
from .crossings import Crossing
from .grading import Weights

# The height of a bridge's deck above the water.
DECK_M = 0.9


class BuiltNetwork(NamedTuple):
    """The result of building a network of paths into the terrain."""

    # The world's arrays that changed, by name.
    arrays: dict[str, np.ndarray]
    # The heights of the network's points.
    z: np.ndarray
    crossings: list[Crossing]
    # Which points lie in tunnels, and which on viaducts.
    tunnel: np.ndarray
    viaduct: np.ndarray
    # The index of a point at which the path is still too steep, if there is one.
    fault: int | None


def has_room_for_structures(grid: Grid) -> bool:
    """Tell whether a map can hold tunnels and viaducts.

    On a draft of a few wide cells they would take up whole paths, and leave no ground for a gate.
    """
    return grid.resolution > 100 or grid.cell_m < 50


def with_decks(surfaces: list[Weights], decks: np.ndarray, first: int) -> list[Weights]:
    """Detach the points on bridges from the terrain.

    Where `decks` is true, point i reads the height at index `first + i` instead of the ground's.
    """
    deck_index = first + np.arange(len(decks))[:, None]
    return [(np.where(decks[:, None], deck_index, index), weights) for index, weights in surfaces]
