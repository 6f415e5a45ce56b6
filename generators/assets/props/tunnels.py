"""A tunnel's portal, and a length of its lining, `SPAN_M` long, that is laid end to end along Y."""

from itertools import pairwise

import numpy as np

from ...schema.site_sizes import SPAN_M
from ...schema.structure_sizes import BORE_HALF_M, LINING_M, PORTAL_FOOT_M, PORTAL_M, SPRING_M
from ..plants.parts import Part
from .palette import CUT_STONE, IRON, LAMP, OLD_STONE, STONE
from .shapes import BASE_Z, box, cladding, convex_solid, transform
from .stonework import arch_ring, paving, spandrel, stone_block

_HALF = SPAN_M / 2


def _section(radius: float, foot: float, steps: int = 12) -> np.ndarray:
    """Return x and z along a wall, over the vault and down the other wall, starting at +X."""
    turn = np.linspace(0, np.pi, steps + 1)
    vault = np.c_[radius * np.cos(turn), SPRING_M + radius * np.sin(turn)]
    return np.r_[[(radius, foot)], vault, [(-radius, foot)]]


def _sleeve(
    section: np.ndarray, y: tuple[float, float], size: tuple[float, float], colour: np.ndarray
) -> list[Part]:
    """Return masonry along a section, which faces outward if `y` ascends, and else inward."""
    return [
        cladding([(x, y[0], z), (x, y[1], z), (u, y[1], w), (u, y[0], w)], size, colour)
        for (x, z), (u, w) in pairwise(section)
    ]


def _lantern() -> list[Part]:
    glass = [
        (x * r, y * r, z) for x in (-1, 1) for y in (-1, 1) for r, z in ((0.07, 0), (0.1, 0.3))
    ]
    parts = [convex_solid(glass, LAMP), box(0.13, 0.13, (0.3, 0.34), IRON)]
    parts += [box(0.09, 0.09, (-0.03, 0), IRON), box(0.015, 0.015, (0.34, 0.75), IRON)]
    return transform(parts, (0, 0.2, SPRING_M + BORE_HALF_M - 0.75))


def lining(variant: int) -> list[Part]:
    """Return a length of vault with its floor. Variant 1 has a lantern.

    A rib at one end covers the joint, where the lengths overlap on a bend.
    """
    outer = BORE_HALF_M + LINING_M
    parts = _sleeve(_section(BORE_HALF_M, 0), (_HALF, -_HALF), (0.9, 0.45), STONE)
    parts += _sleeve(_section(outer, BASE_Z, 8), (-_HALF, _HALF), (1.3, 0.7), OLD_STONE)
    rib, radii = (-_HALF - 0.1, 0.4 - _HALF), (BORE_HALF_M - 0.1, outer + 0.08)
    parts += transform(arch_ring(radii, rib, 9, CUT_STONE), (0, 0, SPRING_M))
    for side in (-1, 1):
        parts.append(box((side * radii[0], side * radii[1]), rib, (BASE_Z, SPRING_M), CUT_STONE))
    parts += [*paving(BORE_HALF_M), box(outer - 0.02, _HALF, (BASE_Z, 0), OLD_STONE)]
    return parts + _lantern() * variant


def portal(variant: int) -> list[Part]:
    """Return a headwall with an arch, whose face is at y = 0 and whose back is in the hill."""
    (half, top, depth), radius, size = PORTAL_M, BORE_HALF_M - 0.14, (0.95, 0.45)
    ring, reveal = radius + 0.75, (-0.16, 2.2)
    parts = transform(arch_ring((radius, ring), reveal, 15, CUT_STONE), (0, 0, SPRING_M))
    face = spandrel(half, ring - 0.2, top - SPRING_M, size, STONE)
    parts += transform(face, (0, 0, SPRING_M))
    back = spandrel(half, BORE_HALF_M + LINING_M, top - SPRING_M - 0.3, (1.4, 0.7), OLD_STONE)
    parts += transform(back, (0, depth, SPRING_M + 0.3), 180)
    keystone = [
        (side * x, y, SPRING_M + z)
        for side in (-1, 1)
        for x, z in ((0.24, radius - 0.08), (0.38, ring + 0.25))
        for y in (-0.3, 0.2)
    ]
    parts.append(convex_solid(keystone, 1.1 * CUT_STONE))
    for side in (-1, 1):
        wing = tuple(sorted((side * (ring - 0.2), side * half)))
        parts += stone_block(wing, (0, depth), (-PORTAL_FOOT_M, SPRING_M), size, STONE)
        flank = [(side * half, y, z) for y, z in ((0, SPRING_M), (depth, SPRING_M))][::side]
        flank += [(x, y, top) for x, y, _ in flank[::-1]]
        parts.append(cladding(flank, size, STONE))
        for course, (low, high) in enumerate(pairwise((BASE_Z, *np.linspace(0.5, SPRING_M, 4)))):
            jamb = side * radius, side * (ring + 0.2 * (course % 2))
            parts.append(box(jamb, reveal, (low, high - 0.015), CUT_STONE))
        buttress = tuple(sorted((side * (half - 1.15), side * (half + 0.1))))
        parts += stone_block(
            buttress, (-0.4, 0.7), (-PORTAL_FOOT_M, top - 0.7), (0.65, 0.45), CUT_STONE
        )
        parts += stone_block(buttress, (-0.25, 0.7), (top - 0.4, top + 0.45), size, CUT_STONE)
    parts.append(box(half + 0.25, (-0.52, 0.8), (top - 0.7, top - 0.4), CUT_STONE))
    parts.append(box(half + 0.02, (0.3, depth + 0.05), (top - 0.1, top + 0.02), OLD_STONE))
    for near, far in pairwise(np.linspace(1.15 - half, half - 1.15, 8)):
        parts.append(box((near + 0.01, far - 0.01), (-0.12, 0.6), (top, top + 0.2), CUT_STONE))
    return parts
