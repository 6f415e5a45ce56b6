"""Decides from their bounding boxes which of a scene's objects stand on a terrain."""

import numpy as np
from scipy.spatial import KDTree

from ..algorithms.mesh.raycast import heights_on
from .edits import Edits

# A box may hover by this much, or by this share of its height if that is more. Set by eye.
_GAP_M, _GAP_SHARE = 2.0, 0.5
# Where the ground under a box is looked up, as shares of its width and length.
_PROBES = np.stack(np.meshgrid(*[np.linspace(0, 1, 5)] * 2), axis=-1).reshape(-1, 2)


def _rests_on_surface(low: np.ndarray, high: np.ndarray, edits: Edits) -> np.ndarray:
    """Tell which boxes are on the land, on water or in a cave, and neither buried nor aloft."""
    places = (low[:, None, :2] + _PROBES * (high - low)[:, None, :2]).reshape(-1, 2)
    surface = ground = heights_on(edits.land.vertices, edits.land.faces, places)
    if water := edits.fresh_water:
        surface = np.fmax(surface, heights_on(water.vertices, water.faces, places))
    if edits.sea_level_m is not None:
        surface = np.maximum(surface, edits.sea_level_m)
    lowest = np.fmin.reduce(ground.reshape(len(low), -1), axis=1)
    highest = np.fmax.reduce(surface.reshape(len(low), -1), axis=1)
    gap_m = np.maximum(_GAP_M, _GAP_SHARE * (high - low)[:, 2])
    rests = (low[:, 2] <= highest + gap_m) & (high[:, 2] >= lowest - 0.01)
    if (caves := edits.caves) and len(caves.faces) and not rests.all():
        first, second = caves.vertices[caves.faces[:, :2].T]
        edge_m = np.median(np.linalg.norm(first - second, axis=1))
        away_m = KDTree(caves.vertices).query((low + high) / 2)[0]
        rests |= away_m <= np.linalg.norm(high - low, axis=1) / 2 + gap_m + edge_m
    return rests


def stands_on_terrain(
    low: np.ndarray, high: np.ndarray, given: np.ndarray, edits: Edits
) -> np.ndarray:
    """Tell which boxes are `given`, rest on the terrain, or touch another such box.

    `low` and `high` are rows of x, y and z in the terrain's space, or NaN for an empty box. One
    that is wider than the map, such as a sky dome, does not stand on it.
    """
    land = edits.land.vertices[:, :2]
    if not len(edits.land.faces):
        return given
    west, east, middles = land.min(axis=0), land.max(axis=0), (low + high)[:, :2] / 2
    fits = ((middles >= west) & (middles <= east) & ((high - low)[:, :2] <= east - west)).all(
        axis=1
    )
    stands = given.copy()
    if (asked := fits & ~given).any():
        stands[asked] = _rests_on_surface(low[asked], high[asked], edits)
    waiting = np.flatnonzero(stands & fits).tolist()
    while waiting and len(others := np.flatnonzero(fits & ~stands)):
        one = waiting.pop()
        touches = (low[others] <= high[one] + _GAP_M) & (high[others] >= low[one] - _GAP_M)
        found = others[touches.all(axis=1)]
        stands[found] = True
        waiting += found.tolist()
    return stands
