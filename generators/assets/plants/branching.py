"""Woody skeletons, grown one order of branches at a time towards given points.

Aiming at points in the crown, as in Runions, Lane and Prusinkiewicz (2007), "Modeling trees with
a space colonization algorithm", sets the outline directly. One step per order keeps it quick.
"""

from dataclasses import dataclass

import numpy as np

from .parts import Part, tubes
from .vectors import UP, curves, evenly, norm, scatter, steps, unit


@dataclass(frozen=True, eq=False)
class Limbs:
    """Branches of one order: a row of joints for each, and a radius at each joint."""

    paths: np.ndarray
    radii: np.ndarray

    def wood(self, joints: int, sides: int, colour: np.ndarray) -> Part:
        kept = evenly(self.paths.shape[1], joints)
        return tubes(self.paths[:, kept], self.radii[:, kept], sides, colour)


def trunks(
    random: np.random.Generator, tops: np.ndarray, radius: float, crook: float, joints: int = 13
) -> Limbs:
    """Return stems that start below the origin and flare where they leave the ground."""
    t = steps(joints - 1) ** 1.5
    foot = tops * (0.04, 0.04, 0) * (len(tops) > 1)
    paths = curves(foot, tops * (0.4, 0.4, 0.5), tops, t)
    paths += (
        scatter(random, *paths.shape[:2]).cumsum(axis=1) * (crook, crook, 0) * t[:, None] ** 0.5
    )
    root = paths[:, :1] - UP * min(1, 0.2 * tops[0, 2])
    t = np.append(0, t)
    radii = radius * (1 - 0.9 * t + 0.5 * np.exp(-30 * t))
    return Limbs(np.concatenate([root, paths], axis=1), np.tile(radii, (len(tops), 1)))


def sprout(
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
    """Return a branch to each target, from a joint of a parent above the height `lowest`.

    `girth` is its radius per metre of length. The more `rise`, the sharper its fork.
    """
    forks = np.concatenate([limbs.paths[:, 1:-1].reshape(-1, 3) for limbs in parents])
    behind = np.concatenate([limbs.paths[:, :-2].reshape(-1, 3) for limbs in parents])
    stout = np.concatenate([limbs.radii[:, 1:-1].ravel() for limbs in parents])
    ahead = unit(forks - behind)
    squared = norm(targets)[:, None] ** 2 - 2 * targets @ forks.T + norm(forks) ** 2
    distance = np.sqrt(np.abs(squared))
    onward = targets @ ahead.T - (forks * ahead).sum(axis=1)
    chosen = (distance - rise * onward + 100 * (forks[:, 2] < lowest)).argmin(axis=1)
    start = forks[chosen]
    length = norm(targets - start)[:, None]
    t = steps(joints)
    via = start + 0.4 * (targets - start) + 0.14 * length * ahead[chosen]
    paths = curves(start, via, targets, t)
    paths[:, 1:-1] += scatter(random, len(targets), joints - 2) * crook * length[..., None]
    return Limbs(paths, np.minimum(girth * length, 0.8 * stout[chosen, None]) * (1 - 0.8 * t))
