"""Trees and bushes with a three-level crown: large lobes, tufts on each lobe, and their leaves."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from . import bark
from .branching import Limbs, branch_towards, trunks
from .look import Look, rgb, shade_foliage
from .parts import Part, leaves
from .vectors import UP, cross, even_indices, fibonacci_sphere, norm, random_vectors, unit


@dataclass(frozen=True)
class Form:
    """The shape of a tree or bush. Lengths are in metres."""

    seed: int
    # Where each stem ends.
    tops: tuple[tuple[float, float, float], ...]
    trunk_radius: float
    # The height of the lowest fork.
    bole: float
    # The ellipsoid that the crown fills, and how much narrower its top is.
    centre: tuple[float, float, float]
    radius: float
    half_height: float
    taper: float = 0
    lobes: int = 34
    lobe_radius: float = 1.8
    # Height over width of lobes and tufts: under 1 they lie in layers, over 1 they hang.
    depth: float = 0.7
    # The number of tufts per lobe.
    tufts: int = 6
    # The random bending of branches, per metre of length.
    crook: float = 0.05
    # Leaves at each level of detail, their total area in square metres, and length over width.
    counts: tuple[int, int, int] = (10300, 1330, 268)
    leaf_area: float = 400
    slender: float = 1.6
    droop: float = 0.25
    tint: tuple[float, float, float] = (1, 1, 1)
    bark: str = bark.BROWN
    upper_bark: str | None = None


@dataclass(frozen=True, eq=False)
class _Skeleton:
    trunk: Limbs
    limbs: Limbs
    boughs: Limbs
    twigs: Limbs
    # For the tuft at the end of each twig: its direction to the light, and its exposure (0 to 1).
    facing: np.ndarray
    exposure: np.ndarray


@cache
def _skeleton(form: Form) -> _Skeleton:
    random = np.random.default_rng(form.seed)
    tops, centre = np.array(form.tops, float), np.array(form.centre)
    trunk = trunks(random, tops, form.trunk_radius, 0.2 * form.crook * tops[0, 2])
    outward = unit(
        fibonacci_sphere(form.lobes, -0.8, form.seed) + 0.13 * random_vectors(random, form.lobes)
    )
    inset = 0.95 * form.lobe_radius * np.array([1, 1, form.depth])
    reach = np.array([form.radius, form.radius, form.half_height]) - inset
    # Vary the radius smoothly between neighbouring lobes, so that the crown is no ellipsoid.
    swell = 0.11 * np.sin(4 * outward @ fibonacci_sphere(3, turn=form.seed).T + form.seed).sum(
        axis=1
    )
    offsets = outward * reach * (random.uniform(0.76, 1.06, form.lobes) + swell)[:, None]
    offsets[:, :2] *= 1 - form.taper * outward[:, 2:]
    lobes = centre + offsets
    leading = lobes[even_indices(form.lobes - 1, 7) + 1] - 0.3 * UP * form.lobe_radius
    girth = 0.012 + 0.042 * form.trunk_radius
    limbs = branch_towards(
        random, [trunk], leading, 7, girth=girth, crook=form.crook, lowest=form.bole, rise=0.75
    )
    boughs = branch_towards(
        random,
        [trunk, limbs],
        lobes,
        5,
        girth=0.72 * girth,
        crook=1.3 * form.crook,
        lowest=form.bole,
    )

    # Tufts crowd to the outer, upper side of their lobe, which gets the light.
    around = unit(
        random_vectors(random, form.lobes, form.tufts) + 0.35 * (outward[:, None] + 0.5 * UP)
    )
    size = form.lobe_radius * random.uniform(0.65, 1.15, (form.lobes, 1, 1))
    size *= 1 - 0.6 * form.taper * outward[:, None, 2:]
    spread = size * random.uniform(0.5, 1, (form.lobes, form.tufts, 1)) * (1, 1, form.depth)
    tufts = (lobes[:, None] + around * spread).reshape(-1, 3)
    twigs = branch_towards(random, [boughs], tufts, 3, girth=0.012, crook=0.1)
    place = (tufts - centre) / (reach + inset)
    exposure = 0.45 * norm(place) + 0.24 * place[:, 2] + 0.12 * around[..., 2].ravel()
    exposure += random.uniform(-0.09, 0.09, form.lobes).repeat(form.tufts)
    exposure += random.uniform(-0.07, 0.07, len(tufts))
    facing = unit(0.6 * around.reshape(-1, 3) + place + 0.8 * UP)
    return _Skeleton(trunk, limbs, boughs, twigs, facing, exposure)


def _foliage(form: Form, detail: int, green: np.ndarray) -> Part:
    skeleton, count = _skeleton(form), form.counts[detail]
    random = np.random.default_rng(form.seed)
    tufts = skeleton.twigs.paths[:, -1]
    tuft = np.arange(count) * len(tufts) // count
    # Large leaves overlap less than many small ones, so they need less area for the same cover.
    area = form.leaf_area * (1, 1, 0.97)[detail] / count
    # Large leaves are stubby, or they would stick out as spikes.
    slender = form.slender ** (1, 0.6, 0.1)[detail]
    length = np.sqrt(2 * area * slender) * (0.75 + 0.5 * random.random((count, 1), np.float32))
    offset = random_vectors(random, count)
    offset *= (random.random(count, np.float32) ** 0.45 / norm(offset))[:, None]
    radius = form.lobe_radius * (0.53, 0.44, 0.22)[detail]
    middle = tufts.take(tuft, axis=0) + offset * (radius, radius, radius * form.depth * 0.85)

    # The leaves of a tuft have similar normals, so that shading shows the form of the lobes.
    facing = skeleton.facing.take(tuft, axis=0)
    normal = facing + (0.85, 0.75, 0.7)[detail] * random_vectors(random, count)
    side = unit(cross(offset + facing * (0.5, 0.5, 0) - form.droop * UP, normal))
    ahead = unit(cross(normal, side)) * length
    exposure = skeleton.exposure[tuft] + 0.16 * offset[:, 2] + 0.16 * (random.random(count) - 0.5)
    base = middle - 0.36 * ahead
    side = side * (0.5 / slender * length) + 0.1 * ahead
    # Large leaves shade each other less than small ones, and would look lighter.
    green = green * form.tint * (1, 0.92, 0.85)[detail]
    return leaves(base, base + ahead, side, shade_foliage(green, exposure))


def grow(form: Form, detail: int, green: np.ndarray) -> list[Part]:
    """Return a tree's trunk, foliage and branches. `green` is the leaves' linear RGB."""
    skeleton, random = _skeleton(form), np.random.default_rng(form.seed)
    colour = 0.85 * rgb(form.upper_bark or form.bark)
    if form.bark == bark.WHITE:
        trunk = bark.birch_trunk(random, skeleton.trunk, detail)
    else:
        trunk = bark.furrowed_trunk(random, skeleton.trunk, detail, form.bark, form.upper_bark)
    parts = [trunk, _foliage(form, detail, green)]
    parts.append(skeleton.limbs.wood(*((7, 6), (4, 3), (2, 3))[detail], colour))
    if detail < 2:
        parts.append(skeleton.boughs.wood(*((5, 4), (3, 3))[detail], colour))
    if detail < 1:
        parts.append(skeleton.twigs.wood(3, 3, 0.7 * colour))
    return parts


def grow_bush(form: Form, detail: int, look: Look) -> list[Part]:
    """Return a crown with hardly any wood, since its leaves reach down to the ground."""
    skeleton, colour = _skeleton(form), rgb(form.bark)
    parts = [_foliage(form, detail, rgb(look.leaves))]
    parts.append(skeleton.trunk.wood((5, 3, 2)[detail], 3, colour))
    if detail < 2:
        parts.append(skeleton.boughs.wood(3 - detail, 3, colour))
    if detail < 1:
        parts += [skeleton.limbs.wood(4, 3, colour), skeleton.twigs.wood(2, 3, colour)]
    return parts
