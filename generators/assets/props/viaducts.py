"""The parts of a masonry viaduct, which runs along Y."""

from itertools import pairwise

import numpy as np

from ...schema.site_sizes import SPAN_M
from ...schema.structure_sizes import ARCH_RISE_M, ARCH_SPAN_M, DECK_DEPTH_M, DECK_HALF_M, PIER_M
from ..plants.parts import Part
from .palette import CUT_STONE, OLD_STONE, STONE
from .shapes import box, cladding, transform
from .stonework import arch_ring, paving, spandrel, stone_block

_HALF = SPAN_M / 2
_ASHLAR = 1.1, 0.5


def deck(variant: int) -> list[Part]:
    """Return a length of the deck, `SPAN_M` long, with its paving just above z = 0."""
    parts = [
        *paving(DECK_HALF_M - 0.3),
        box(DECK_HALF_M - 0.35, _HALF, (-DECK_DEPTH_M - 0.3, 0), STONE),
    ]
    for side in (-1, 1):
        for number, y in enumerate(pairwise(np.linspace(-_HALF, _HALF, 5))):
            # The first and the last stone differ, since they overlap on a bend.
            edge, inset = side * DECK_HALF_M, 0.008 * number
            x = side * (DECK_HALF_M - 0.5), edge - side * inset
            parts.append(box(x, y, (inset - 0.28, 0.12 - inset), CUT_STONE))
            middle = (y[0] + y[1]) / 2
            corbel = x[0], edge - side * 0.1
            parts.append(box(corbel, (middle - 0.17, middle + 0.17), (-DECK_DEPTH_M, -0.24), STONE))
    return parts


def parapet(variant: int) -> list[Part]:
    """Return a length of low wall, `SPAN_M` long. A post at one end covers the joint."""
    parts = stone_block((-0.17, 0.17), (-_HALF, _HALF), (0, 0.9), (0.5, 0.23), STONE)
    parts += [box(0.23, y, (0.9, 1.05), CUT_STONE) for y in pairwise(np.linspace(-_HALF, _HALF, 6))]
    return [*parts, box(0.26, (-_HALF - 0.22, 0.22 - _HALF), (0, 1.16), CUT_STONE)]


def arch(variant: int) -> list[Part]:
    """Return one span, from the middle of a pier to that of the next, which springs from z = 0."""
    half, radius, side = ARCH_SPAN_M / 2, ARCH_SPAN_M / 2 - PIER_M[1] + 0.1, DECK_HALF_M - 0.4
    face = spandrel(half, radius + 0.4, ARCH_RISE_M, _ASHLAR, STONE)
    face += arch_ring((radius - 0.03, radius + 0.65), (-0.07, 0.5), 23, CUT_STONE)
    parts = [*transform(face, (0, -side, 0)), *transform(face, (0, side, 0), 180)]
    turns = np.linspace(0, np.pi, 24)
    vault = np.r_[[(half, 0)], radius * np.c_[np.cos(turns), np.sin(turns)], [(-half, 0)]]
    for (x, z), (u, w) in pairwise(vault):
        soffit = [(x, side, z), (x, -side, z), (u, -side, w), (u, side, w)]
        parts.append(cladding(soffit, (1.1, 2), OLD_STONE))
    lid = [(-half, 0), (-half, ARCH_RISE_M), (half, ARCH_RISE_M), (half, 0)]
    for (x, z), (u, w) in pairwise(lid):
        parts.append(
            cladding([(x, side, z), (x, -side, z), (u, -side, w), (u, side, w)], (9, 9), STONE)
        )
    return transform(parts, degrees=90)


def pier(variant: int) -> list[Part]:
    """Return one tier of a pier, with a ledge at its top."""
    x, y, top = PIER_M
    parts = stone_block((-x, x), (-y, y), (0, top - 0.4), _ASHLAR, STONE)
    return parts + stone_block(
        (-x - 0.1, x + 0.1), (-y - 0.1, y + 0.1), (top - 0.4, top), (1.3, 0.4), CUT_STONE
    )
