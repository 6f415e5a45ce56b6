"""Bare, weathered trees that have lost their tops."""

from functools import cache

import numpy as np

from . import bark
from .branching import Limbs, branch_towards, trunks
from .look import Look, rgb
from .parts import Part
from .vectors import UP, fibonacci_sphere, random_vectors, spiral, steps, unit

_FOOT, _BLEACHED = "#57524b", "#757068"
# The top of the trunk, its radius, how crooked it is, the reach of its limbs and their rise.
_FORMS = (
    ((0.5, 0.2, 6.2), 0.42, 0.3, 3.4, 0.8),
    ((-0.3, 0.2, 9.6), 0.3, 0.1, 2, 0.1),
    ((1.9, 0.3, 5.8), 0.36, 0.34, 2.6, 0.7),
)


@cache
def _skeleton(variant: int) -> list[Limbs]:
    top, radius, crook, reach, rise = _FORMS[variant]
    random = np.random.default_rng(21 + variant)
    trunk = trunks(random, np.array([top]), radius, crook)
    # Reduce the taper, since the trunk broke off where it was still thick.
    trunk = Limbs(trunk.paths, 0.62 * trunk.radii + 0.38 * radius)
    count = 7 if rise > 0.5 else 9
    height = 0.3 + 0.4 * rise + 0.6 * steps(count)[:, None]
    targets = height * top + reach * spiral(count) * random.uniform(0.5, 1.1, (count, 1))
    orders = [
        branch_towards(random, [trunk], targets, 7, girth=0.05, crook=0.07, lowest=1.8, rise=rise)
    ]
    for each, size, girth, joints in ((3, 0.42, 0.04, 5), (4, 0.2, 0.025, 3)):
        forks = orders[-1].paths[:, -each - 1 : -1].reshape(-1, 3)
        away = unit(forks * (1, 1, 0) + 0.01 * fibonacci_sphere(len(forks))) + rise * UP
        targets = forks + size * reach * unit(0.6 * away + random_vectors(random, len(forks)))
        orders.append(branch_towards(random, orders[-1:], targets, joints, girth=girth, crook=0.11))
    return [trunk, *orders]


def dead_tree(variant: int, detail: int, look: Look) -> list[Part]:
    trunk, limbs, boughs, twigs = _skeleton(variant)
    grey = rgb(_BLEACHED)
    if look.low_poly:
        grey = grey * (1.6, 1.4, 1.2)
        trunk, limbs, boughs = (Limbs(o.paths, 1.4 * o.radii) for o in (trunk, limbs, boughs))
        parts = [trunk.wood(*((6, 6), (5, 4), (3, 4))[detail], grey)]
        parts.append(limbs.wood((4, 3, 2)[detail], 3, grey))
        return parts + ([] if detail else [boughs.wood(2, 3, grey)])
    random = np.random.default_rng(variant)
    stem = bark.furrowed_trunk(random, trunk, detail, _FOOT, _BLEACHED)
    if detail == 0:
        # Make the top ring jagged and sink the tip, for a splintered, hollow break.
        ring = stem.faces[stem.faces[:, 2] == len(stem.vertices) - 1, 0]
        stem.vertices[ring, 2] += random.uniform(0.2, 1.2, len(ring))
        stem.vertices[-1] = trunk.paths[0, -2]
    parts = [stem, limbs.wood(*((7, 7), (7, 4), (4, 3))[detail], grey)]
    parts.append(boughs.wood(*((5, 5), (5, 3), (2, 3))[detail], 0.9 * grey))
    if detail < 2:
        parts.append(twigs.wood(3 - detail, 3, 0.8 * grey))
    return [
        part.painted(part.colours * random.uniform(0.85, 1.1, (len(part.faces), 1)))
        for part in parts
    ]
