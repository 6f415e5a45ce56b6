"""Woody skeletons, grown one order of branches at a time towards given points.

Aiming at points in the crown, as in Runions, Lane and Prusinkiewicz (2007), "Modeling trees with
a space colonization algorithm", sets the outline directly. One step per order keeps it quick.
"""

from dataclasses import dataclass

import numpy as np

from .parts import Part, tubes
from .vectors import UP, bezier, even_indices, norm, random_vectors, steps, unit


@dataclass(frozen=True, eq=False)
class Limbs:
    """Branches of one order: a row of joints for each, and a radius at each joint."""

    paths: np.ndarray
    radii: np.ndarray

    def wood(self, joints: int, sides: int, colour: np.ndarray) -> Part:
        """Return the branches as tubes with `sides` sides, through `joints` of their joints."""
        kept = even_indices(self.paths.shape[1], joints)
        return tubes(self.paths[:, kept], self.radii[:, kept], sides, colour)


def trunks(
    random: np.random.Generator, tops: np.ndarray, radius: float, crook: float, joints: int = 13
) -> Limbs:
    """Return a stem to each of `tops`. They start below the origin, and flare at the ground.

    `crook` is the size of the random sideways step at each joint, in metres.
    """
    t = steps(joints - 1) ** 1.5
    foot = tops * (0.04, 0.04, 0) * (len(tops) > 1)
    paths = bezier(foot, tops * (0.4, 0.4, 0.5), tops, t)
    paths += (
        random_vectors(random, *paths.shape[:2]).cumsum(axis=1)
        * (crook, crook, 0)
        * t[:, None] ** 0.5
    )
    root = paths[:, :1] - UP * min(1, 0.2 * tops[0, 2])
    t = np.append(0, t)
    radii = radius * (1 - 0.9 * t + 0.5 * np.exp(-30 * t))
    return Limbs(np.concatenate([root, paths], axis=1), np.tile(radii, (len(tops), 1)))


def branch_towards(
    random: np.random.Generator,
    parents: list[Limbs],
    targets: np.ndarray,
    joints: int,
    *,
    girth: float,
    crook: float = 0.05,
    lowest: float = 0,
    rise: float = 0.6,
) -> Limbs:
    """Return a branch of `joints` joints to each target, forking from a joint of a parent.

    It forks at the joint with the least distance - rise * (the target's offset along the parent),
    avoiding those below the height `lowest`. So more `rise` gives a more acute fork. `girth` is the
    branch's radius, and `crook` its random bending, both per metre of length.
    """
    forks = np.concatenate([limbs.paths[:, 1:-1].reshape(-1, 3) for limbs in parents])
    behind = np.concatenate([limbs.paths[:, :-2].reshape(-1, 3) for limbs in parents])
    parent_radii = np.concatenate([limbs.radii[:, 1:-1].ravel() for limbs in parents])
    ahead = unit(forks - behind)
    squared = norm(targets)[:, None] ** 2 - 2 * targets @ forks.T + norm(forks) ** 2
    distance = np.sqrt(np.abs(squared))
    onward = targets @ ahead.T - (forks * ahead).sum(axis=1)
    chosen = (distance - rise * onward + 100 * (forks[:, 2] < lowest)).argmin(axis=1)
    start = forks[chosen]
    length = norm(targets - start)[:, None]
    t = steps(joints)
    via = start + 0.4 * (targets - start) + 0.14 * length * ahead[chosen]
    paths = bezier(start, via, targets, t)
    paths[:, 1:-1] += random_vectors(random, len(targets), joints - 2) * crook * length[..., None]
    return Limbs(
        paths, np.minimum(girth * length, 0.8 * parent_radii[chosen, None]) * (1 - 0.8 * t)
    )
