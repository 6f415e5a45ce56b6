"""Spruce and fir, whose boughs carry flat sprays of needles, and pine, which has a crown."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from . import bark
from .branching import Limbs, trunks
from .crowns import Form, grow
from .look import Look, rgb, shade_foliage
from .parts import Part, leaves
from .vectors import UP, bezier, cross, norm, random_vectors, sample_paths, spiral, steps, unit, xyz

_BOUGHS = 135


@dataclass(frozen=True)
class _ConiferForm:
    """The shape of a conical tree. Lengths are in metres."""

    seed: int
    height: float
    radius: float
    # The height of the lowest bough.
    bole: float
    # How far the lowest boughs sag, per metre of length, and how steeply their sprays hang.
    sag: float
    hang: float
    tint: tuple[float, float, float]


_SPRUCE = _ConiferForm(11, 20.5, 4.6, 2.9, 0.5, 0.9, (1, 1, 0.95))
_FIR = _ConiferForm(12, 22.5, 3.7, 2.2, 0.3, 0.6, (0.92, 1, 1.18))
_PINE = Form(
    seed=13, tops=((0.6, 0.2, 17.6),), trunk_radius=0.32, bole=7, centre=(0.4, 0.1, 13.2),
    radius=4, half_height=5.6, taper=0.45, lobes=28, lobe_radius=1.45, depth=0.45, crook=0.04,
    leaf_area=270, slender=2.8, droop=-0.5, tint=(1.3, 1.2, 1.15), upper_bark="#735540",
)  # fmt: skip
_YOUNG_PINE = replace(
    _PINE, seed=14, tops=((-0.2, 0.3, 17.4),), trunk_radius=0.27, bole=4.5, centre=(0, 0.2, 11.6),
    radius=3.7, half_height=6.8, taper=0.7, tint=(1.1, 1.1, 1.2), upper_bark="#8a5a3a",
)  # fmt: skip
_OLD_PINE = replace(
    _PINE, seed=15, tops=((1.5, -0.5, 18.6),), trunk_radius=0.4, bole=11, centre=(1.1, -0.4, 16.2),
    radius=4.9, half_height=3.7, taper=0.2, crook=0.06, tint=(1.05, 1.08, 1.3),
    upper_bark="#8a5a3a",
)  # fmt: skip


@cache
def _skeleton(form: _ConiferForm) -> tuple[Limbs, Limbs]:
    random = np.random.default_rng(form.seed)
    trunk = trunks(random, np.array([[0.1, 0.1, form.height]]), 0.014 * form.height, 0.02)
    # Boughs gather in whorls, which come closer together towards the top.
    whorl = steps(_BOUGHS // 5).repeat(5) + random.uniform(-0.013, 0.013, _BOUGHS)
    below = (1 - whorl).clip(0) ** 1.2
    z = form.height - 0.6 - (form.height - 0.6 - form.bole) * below
    stem = trunk.paths[0]
    start = xyz(np.interp(z, stem[:, 2], stem[:, 0]), np.interp(z, stem[:, 2], stem[:, 1]), z)
    # The lowest boughs are shaded, and shorter again.
    profile = 0.07 + 1.03 * below**0.75 - 1.4 * (below - 0.8).clip(0)
    length = (form.radius * profile * random.uniform(0.68, 1.1, _BOUGHS))[:, None]
    slope = 0.55 - (0.55 + form.sag) * below**0.45 + random.uniform(-0.08, 0.08, _BOUGHS)
    outward = unit(spiral(_BOUGHS) + random_vectors(random, _BOUGHS) * (0.3, 0.3, 0))
    reach = length * (outward + slope[:, None] * UP)
    t = steps(5)
    paths = bezier(start, start + 0.6 * reach - 0.17 * length * UP, start + reach, t)
    return trunk, Limbs(paths, 0.013 * length * (1 - 0.8 * t))


def _sprays(form: _ConiferForm, detail: int, green: np.ndarray) -> Part:
    """Return the foliage: one triangle for each spray of needles along the boughs."""
    random, paths = np.random.default_rng(form.seed), _skeleton(form)[1].paths
    reach = paths[:, -1] - paths[:, 0]
    span = norm(reach)
    share = span ** (1.35, 1, 0)[detail]
    counts = np.rint((12200, 1560, 270)[detail] * share / share.sum()).astype(int)
    bough = np.arange(_BOUGHS).repeat(counts)
    count = len(bough)
    rank = (np.arange(count) - (counts.cumsum() - counts)[bough]) / counts[bough]
    t = np.sqrt(1 - (0.95, 0.9, 0.4)[detail] * rank)
    forward = unit(reach).take(bough, axis=0)
    across = unit(cross(reach, UP)).take(bough, axis=0)

    # A bough is a frond, widest near its middle and sagging at its edges. Some sprays hang.
    lateral = random.uniform(-1, 1, (count, 1)) * (1, 1, 0.6)[detail]
    hanging = (np.arange(count) % (3, 3, 2)[detail] == 1)[:, None]
    width = (span[bough] * (0.03 + 0.8 * t * np.sqrt(1.02 - t)))[:, None]
    fall = np.where(hanging, 1.5 * form.hang + 0.3, 0.25 * form.hang * np.abs(lateral))
    fall = fall * (1, 0.8, 0.35)[detail]
    ahead = unit(
        forward
        + across * lateral * (1.2, 0.9, 0.3)[detail]
        - fall * UP
        + (0.3, 0.2, 0.1)[detail] * random_vectors(random, count)
    )
    area = (0.4 * span**2 + 0.3 * span + 0.1) / counts * (1, 0.9, 0.85)[detail]
    slender = (4, 2.8, 1.5)[detail]
    length = np.sqrt(2 * area * slender)[bough, None] * random.uniform(0.75, 1.25, (count, 1))
    if detail == 2:
        length = np.minimum(length, span[bough, None])
    # Anchor each spray at its tip, so that the silhouette is the same at every level of detail.
    tip = sample_paths(paths, bough, t) + across * (lateral * width)
    tip[:, 2:] -= 0.4 * form.hang * np.abs(lateral) * width + 0.6 * hanging * length * -ahead[:, 2:]
    roll = np.where(hanging, 1.5, 0.5) * random_vectors(random, count)
    side = unit(cross(ahead, UP + 0.3 * forward + roll)) * (0.5 / slender * length)
    edge = np.maximum(t, np.abs(lateral[:, 0])) ** 2 if detail < 2 else 0.7
    exposure = 0.65 * edge - 0.14 * hanging[:, 0] + 0.15 * bough / _BOUGHS
    exposure += random.uniform(-0.12, 0.08, _BOUGHS)[bough] + random.uniform(-0.08, 0.08, count)
    return leaves(tip - ahead * length, tip, side, shade_foliage(green * form.tint, exposure))


def pine(variant: int, detail: int, look: Look) -> list[Part]:
    """Return a young and pointed pine, a grown one, or an old one with a flat crown."""
    return grow((_YOUNG_PINE, _PINE, _OLD_PINE)[variant], detail, rgb(look.needles))


def conifer(variant: int, detail: int, look: Look) -> list[Part]:
    """Return a spruce, a fir or a pine."""
    green = rgb(look.needles)
    if variant == 2:
        return grow(_PINE, detail, green)
    form = (_SPRUCE, _FIR)[variant]
    trunk, boughs = _skeleton(form)
    top = trunk.paths[:, -1].repeat(3, axis=0)
    leader = leaves(top - 1.3 * UP, top, 0.13 * spiral(3), green)
    stem = bark.furrowed_trunk(np.random.default_rng(form.seed), trunk, detail, bark.BROWN)
    parts = [stem, leader, _sprays(form, detail, green)]
    if detail == 0:
        parts.append(boughs.wood(3, 3, 0.6 * rgb(bark.BROWN)))
    return parts
