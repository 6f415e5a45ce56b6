"""Bridge and ford segments, `SPAN_M` long, that are laid end to end along Y."""

from itertools import pairwise

import numpy as np

from ...schema.site_sizes import SPAN_M
from ...schema.structure_sizes import PILE_M, TRESTLE_M
from ..plants.parts import Part
from .fittings import post
from .palette import GREY_WOOD, IRON, LIMEWASH, STONE, TIMBER
from .shapes import BASE_Z, beam, box, lathe, limb, random_for, transform

_HALF = SPAN_M / 2


def bridge(variant: int) -> list[Part]:
    """Return one span of a timber trestle bridge, with its deck near z = 0."""
    edge, joints = _HALF - 0.22, np.linspace(-_HALF, _HALF, 13)
    parts = [box(_HALF, 0.17, (-0.7, -0.36), TIMBER)]
    for near, far in pairwise(joints):
        half = _HALF - random_for(near).uniform(0, 0.12)
        parts.append(box(half, (near + 0.012, far - 0.012), (-0.02, 0.08), GREY_WOOD))
    parts += [box((x - 0.13, x + 0.13), _HALF, (-0.36, -0.02), TIMBER) for x in (-1.6, 0, 1.6)]
    for side in (-1, 1):
        x, pile = side * edge, side * 1.6
        path = (side * edge, 0, -PILE_M), (pile, 0, -0.5), (pile, 0, -0.4)
        parts.append(limb(path, (0.2, 0.18), 1.3 * TIMBER, 7))
        parts.append(beam((pile, 0.2 * side, -0.8), (-pile, 0.2 * side, -3.6), 0.15, TIMBER))
        for z, width in ((1.1, 0.13), (0.6, 0.08)):
            parts.append(beam((x, -_HALF, z), (x, _HALF, z), width, 0.8 * GREY_WOOD))
        for y in (-_HALF / 2, _HALF / 2):
            parts.append(beam((x, y, -0.3), (x, y, 1.25), 0.16, 1.4 * TIMBER))
            parts.append(beam((pile, 0, -1.7), (pile, 1.5 * y, -0.3), 0.14, TIMBER))
    return parts


def trestle(variant: int) -> list[Part]:
    """Return one braced tier, of those that carry a bridge's piles down to a deep bed."""
    edge, top, parts = _HALF - 0.22, TRESTLE_M, []
    for side in (-1, 1):
        x, y = side * edge, side * 0.24
        pile = (x, 0, 0), (x, 0, top + 0.3), (x, 0, top + 0.4)
        parts.append(limb(pile, (0.22, 0.24), 1.3 * TIMBER, 7))
        parts.append(beam((x, y, 0.3), (-x, y, top - 0.6), 0.15, TIMBER))
        for end in (-1, 1):
            parts.append(
                box(_HALF, (end * 0.2, end * 0.34), (top - 0.3 + y, top - 0.1 + y), TIMBER)
            )
            parts.append(beam((x, 0, top - 1.5), (x, end * 1.3, top - 0.2), 0.13, TIMBER))
        parts.append(beam((x, -_HALF, top - 0.2), (x, _HALF, top - 0.2), 0.17, 1.4 * TIMBER))
        parts.append(box((x - 0.27, x + 0.27), 0.27, (top - 0.75, top - 0.67), IRON))
    return parts


def ford(variant: int) -> list[Part]:
    """Return two rows of stepping stones between marker posts."""
    parts = []
    for number, y in enumerate(np.arange(-_HALF + 0.5, _HALF)):
        for x in (-0.75, 0.75):
            random = random_for(x, y)
            radius, top = random.uniform(0.38, 0.46), random.uniform(0.32, 0.42)
            profile = [
                (radius, BASE_Z),
                (radius, top - 0.12),
                (0.75 * radius, top),
                (0, top + 0.02),
            ]
            stone = transform([lathe(profile, 6, STONE)], degrees=random.uniform(0, 60))
            parts += transform(stone, (x + 0.2 * (-1) ** number, y, 0), 15 * y, (1.3, 0.9, 1))
    for x in (0.15 - _HALF, _HALF - 0.15):
        band = lathe([(0.1, 1.15), (0.1, 1.4), (0, 1.4)], 5, LIMEWASH)
        parts += [post(x, 0, 1.6, 0.08), *transform([band], (x, 0, 0))]
    return parts
