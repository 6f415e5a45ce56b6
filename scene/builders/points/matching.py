"""Finds one world's points again in the next, and the clearings that removed points leave."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

# Two places closer than this differ only by rounding.
SAME_PLACE_M = 0.04
# More pairs than this are not worth an optimal assignment, whose time grows with the cube.
_MOST_PAIRS = 3000**2
# A removed point is in a clearing if this many removed ones are nearer than any that is left.
_FEWEST_NEIGHBOURS = 3
# Its disc then reaches this neighbour among the removed, up to a limit. All were set by eye.
_NEIGHBOURS, _WIDEST_M = 12, 150


def nearest(places: np.ndarray, others: np.ndarray, reach_m: float = SAME_PLACE_M) -> np.ndarray:
    """Return the index of the nearest of `others` within reach of each x and y, or else -1."""
    found, known = np.full(len(places), -1), np.isfinite(places).all(axis=1)
    usable = np.flatnonzero(np.isfinite(others).all(axis=1))
    if known.any() and len(usable):
        _, index = KDTree(others[usable]).query(places[known], distance_upper_bound=reach_m)
        found[known] = np.r_[usable, -1][index]
    return found


def pair(old: np.ndarray, new: np.ndarray, reach_m: float) -> np.ndarray:
    """Return the index in `new` of each old place, or -1. No index is given twice.

    Places that stayed are paired first, and the rest by an optimal assignment within `reach_m`.
    """
    found = np.full(len(old), -1)
    taken, first = np.unique(nearest(old, new), return_index=True)
    found[first] = taken
    if reach_m <= SAME_PLACE_M:
        return found
    left = np.flatnonzero((found < 0) & np.isfinite(old).all(axis=1))
    free = np.setdiff1d(np.arange(len(new)), taken)
    if len(left) * len(free) <= _MOST_PAIRS:
        apart_m = cdist(old[left], new[free])
        # The root prefers one near and one far pair to two middling ones.
        rows, columns = linear_sum_assignment(np.sqrt(apart_m.clip(max=reach_m)))
        near = apart_m[rows, columns] < reach_m
        found[left[rows[near]]] = free[columns[near]]
    return found


def clearing_radii(removed: np.ndarray, left: np.ndarray) -> np.ndarray:
    """Return the radius of a disc around each removed place. Together they cover what was cleared.

    A point that was removed from among others has none. If all were removed, the discs are endless.
    """
    if len(removed) <= _FEWEST_NEIGHBOURS:
        return np.zeros(len(removed))
    if not len(left):
        return np.full(len(removed), np.inf)
    free_m = KDTree(left).query(removed)[0]
    # The first neighbour is the point itself.
    ranks = [_FEWEST_NEIGHBOURS + 1, min(_NEIGHBOURS + 1, len(removed))]
    near_m, far_m = KDTree(removed).query(removed, ranks)[0].T
    return np.minimum(0.9 * free_m, far_m).clip(max=_WIDEST_M) * (near_m < free_m)


def is_cleared(places: np.ndarray, centres: np.ndarray, radii_m: np.ndarray) -> np.ndarray:
    """Tell which places lie in one of the discs whose centres are nearest to them."""
    centres, radii_m = centres[radii_m > 0], radii_m[radii_m > 0]
    if not len(centres) or np.isinf(radii_m).any():
        return np.full(len(places), bool(len(centres)))
    low, high = centres.min(axis=0) - _WIDEST_M, centres.max(axis=0) + _WIDEST_M
    cleared = ((places > low) & (places < high)).all(axis=1)
    apart_m, index = KDTree(centres).query(
        places[cleared], _NEIGHBOURS, distance_upper_bound=radii_m.max()
    )
    cleared[cleared] = (apart_m < np.r_[radii_m, 0][index]).any(axis=1)
    return cleared
