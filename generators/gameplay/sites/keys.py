"""Places each key where it can be reached without passing its gates."""

from typing import Any

import numpy as np

from ...algorithms.planar.distances import distance
from ...algorithms.planar.polylines import sample_at
from ...core.errors import OrogenError
from ...schema.play_kinds import Site
from ..common.footprints import under_gates
from ..common.links import connected_areas, links_of, unbarred
from ..common.siting import Siting


def reachable_before_lock(lock: int, start: complex, siting: Siting) -> np.ndarray:
    """Tell which samples can be reached while this lock and all later ones are closed."""
    grid, sites = siting.fine, siting.sites()
    gates = sites[(sites.kind == Site.GATE) & (sites.variant >= lock - 1)]
    passable = (siting.arrays["reachable"] > 0) & ~under_gates(gates, grid)
    links = unbarred(links_of(grid, siting.arrays), gates, grid)
    labels, _ = connected_areas(passable, grid, links)
    own = sample_at(labels, grid, np.array([start]))[0]
    return (labels == own) & (own > 0)


def add_keys(siting: Siting, regions: Any, start: complex, score: np.ndarray) -> None:
    """Add each key far from the start, preferably in a region that the previous key opened."""
    region = siting.pick(siting.arrays["region"])
    locks = np.r_[np.inf, regions.lock][region]
    away_m = distance(siting.places, start, siting.fine)
    score = score + away_m / away_m[siting.usable].max(initial=1)
    for lock in range(1, int(regions.lock.max()) + 1):
        where = siting.pick(reachable_before_lock(lock, start, siting)) & (locks < lock)
        ranked = siting.ranked(Site.KEY, score + 3 * (locks == lock - 1))
        if not len(spot := siting.claim(Site.KEY, ranked[where.ravel()[ranked]], 1)):
            raise OrogenError(
                f"The key to lock {lock} has no free ground before its gates. Lower sites.locks or"
                " sites.size, or raise walking.slope_degrees or the resolution."
            )
        siting.add(Site.KEY, siting.places.flat[spot], variant=lock - 1, score=score.flat[spot])
