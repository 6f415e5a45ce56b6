"""A faction's keep, the gate across a path, and the wall beside it."""

import numpy as np

from ...schema.play_kinds import Site
from ...schema.site_sizes import RADII_M, SPAN_M
from ..plants.parts import Part
from .building import door, gable_roof, masonry, merlons, panel, slit, spire
from .fittings import banner, banner_on_pole, barrel, flag, tent
from .palette import CANVAS, CUT_STONE, GREY_WOOD, IRON, PLANK, SLATE, STONE, TIMBER, banner_colour
from .shapes import BASE_Z, beam, box, limb, on_circle, prism, random_for, transform

# These foundations reach deeper than most, since the ground beside a gate may fall away.
_WING_FOOT, _WALL_FOOT = -6, -3.5


def _tower(colour: np.ndarray) -> list[Part]:
    half, top = 3.4, 11.5
    parts = [
        *masonry(half, half, top, 1.35),
        box(half + 0.35, half + 0.35, (top, top + 0.8), STONE),
    ]
    parts += on_circle(door(0.8, 0.3, 2.9, CUT_STONE), half, 0)
    for turn in range(0, 360, 90):
        parts += on_circle(merlons(half - 0.05, top + 0.8), half + 0.35, turn)
        face = [*banner(0.95, 10.6, 5, colour)]
        face += [part for x in (-2.2, 2.2) for part in transform(slit(7.6), (x, 0, 0))]
        parts += on_circle(face, half, turn)
    return [*parts, *spire(2.7, top + 0.9, 3.4, SLATE), *flag(top + 4, top + 8, 3.6, colour)]


def _palisade(radius: float) -> list[Part]:
    parts = []
    for degrees in np.linspace(11, 349, 104):
        random = random_for(degrees)
        top, colour = random.uniform(2.7, 3.2), GREY_WOOD * random.uniform(0.55, 0.95)
        stake = limb([(0, 0, BASE_Z), (0, 0, top - 0.55), (0, 0, top)], (0.46, 0.44), colour, 3)
        parts += on_circle(transform([stake], degrees=random.uniform(-15, 15)), radius, degrees)
    return parts


def wall(variant: int) -> list[Part]:
    """Return a length of palisade along Y."""
    half, parts = SPAN_M / 2, []
    for y in np.linspace(-half, half, 23)[1::2]:
        random = random_for(y + half)
        top, colour = random.uniform(3.3, 3.9), GREY_WOOD * random.uniform(0.55, 0.95)
        joints = [(0, y, _WALL_FOOT), (0, y, top - 0.5), (random.uniform(-0.05, 0.05), y, top)]
        parts.append(limb(joints, (0.21, 0.19), colour, 6))
    return [*parts, *(box(0.26, half, (z, z + 0.16), TIMBER) for z in (1, 2.5))]


def keep(variant: int) -> list[Part]:
    """Return a stone tower and tents inside a palisade. `variant` selects the banner's colour."""
    colour, radius = banner_colour(variant), RADII_M[Site.FACTION] - 1.7
    entrance = [beam((x, 0, BASE_Z), (x, 0, 4.4), 0.45, TIMBER) for x in (-2, 2)]
    entrance += [box(2.4, 0.2, (3.8, 4.2), TIMBER), *gable_roof(2.2, 0.4, 4.6, 0.3, SLATE)]
    for x in (-3.2, 3.2):
        entrance += transform(banner_on_pole(4.6, colour), (x, -0.5, 0))
    parts = [
        *transform(_tower(colour), (0, 3, 0)),
        *_palisade(radius),
        *on_circle(entrance, radius, 0),
    ]
    for degrees in (55, 95, 295):
        parts += on_circle(
            transform(tent(CANVAS, colour), degrees=180, scale=(1.3, 1.3, 1)), 8.3, degrees
        )
    return [*parts, *transform(barrel(), (-4.2, 0.6, 0)), *transform(barrel(), (-4.4, 1.5, 0))]


def _doors(top: float) -> list[Part]:
    half = SPAN_M / 2
    face = [panel((-half, half), (BASE_Z, top), (0.33, 9), PLANK)]
    face += [box(half, (-0.04, 0), (z, z + 0.14), IRON) for z in (0.5, 1.9, 3.3)]
    face.append(box(0.03, (-0.02, 0), (BASE_Z, top), 0.3 * IRON))
    for side in (-1, 1):
        corner = [(side * half, top - 1.1), (side * half, top), (side * (half - 1.2), top)]
        face += transform([prism((-0.45, 0), corner, CUT_STONE)], degrees=90)
    return [*on_circle(face, 0.15, 0), *on_circle(face, 0.15, 180)]


def gate(variant: int) -> list[Part]:
    """Return a closed gatehouse across a path along Y. `variant` selects the banner's colour."""
    colour, half, top, lintel = banner_colour(variant), 1.6, 8.2, 4.4
    inner, outer = SPAN_M / 2 + 2 * half, RADII_M[Site.GATE] - 0.05
    tower = [*masonry(half, half, top, 1.1, _WING_FOOT), *spire(half + 0.45, top, 2.8, SLATE)]
    tower += flag(top + 2.6, top + 4.4, 1.7, colour)
    length = (outer - inner) / 2
    wing = masonry(length, 0.7, 4, 1.1, _WING_FOOT)
    over = [box(SPAN_M / 2, 0.99, (lintel, 6.2), STONE)]
    for turn in (0, 180):
        tower += on_circle([*banner(0.7, 7.4, 3.4, colour), *slit(1.8)], half, turn)
        wing += on_circle(merlons(length, 4), 0.7, turn)
        face = [panel((-SPAN_M / 2, SPAN_M / 2), (lintel, 6.2), (0.8, 0.6), CUT_STONE)]
        over += on_circle([*face, *merlons(SPAN_M / 2, 6.2, 1.3)], 1, turn)
    parts = [*_doors(lintel), *over]
    for side in (-1, 1):
        parts += transform(tower, (side * (inner - half), 0, 0))
        parts += transform(wing, (side * (inner + length), 0, 0))
    return parts
