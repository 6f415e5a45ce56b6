"""Decides which points a mesh has after Generate: the new world's, with the hand work applied."""

from typing import NamedTuple

import numpy as np

from .hand_work import HandWork
from .kinds import Kind
from .matching import is_cleared, nearest, pair


class Merge(NamedTuple):
    """Each array of indices refers to the new world's points, with -1 for none."""

    # For each vertex: the point that it becomes if it was generated, or else its original.
    successors: np.ndarray
    # Which vertices stay.
    stays: np.ndarray
    # The points that need a new vertex.
    fresh: np.ndarray


def merge(work: HandWork, places: np.ndarray, made: np.ndarray, seed: int, kind: Kind) -> Merge:
    """Match the vertices at `places` with the points `made`. Both are rows of x and y.

    Another seed's points are unrelated, so removals apply only to the seed that they were made on.
    """
    rows, is_placed = work.rows, work.is_placed
    is_related, removed = rows["seed"] == seed, work.removed[work.removed["seed"] == seed]
    generated = np.flatnonzero(is_related & ~is_placed)
    homes = np.r_[rows["home"][generated], removed["home"]]
    paired = pair(homes, made, kind.reach_m)
    successors = np.full(len(rows), -1)
    successors[generated] = paired[: len(generated)]
    stays = is_placed | (successors >= 0)
    # An older terrain's base was recovered from its meshes, and so holds the placed points too.
    twins = nearest(places[is_placed], made)
    originals = np.r_[paired, -1][nearest(rows["home"][is_placed], homes)]
    successors[is_placed] = np.where(is_related[is_placed] & (originals >= 0), originals, twins)
    fresh = np.setdiff1d(np.arange(len(made)), paired)
    is_taken = nearest(made[fresh], places[is_placed]) >= 0
    is_taken |= is_cleared(made[fresh], removed["home"], removed["clearing_m"])
    return Merge(successors, stays, fresh[~is_taken])
