"""The masonry that tunnels and viaducts are built of. Arches span X, and spring from z = 0."""

from itertools import pairwise

import numpy as np

from ...schema.site_sizes import SPAN_M
from ..plants.parts import Part
from .palette import PAVING
from .shapes import cladding, convex_solid

# The width and height of one stone.
Size = tuple[float, float]


def stone_block(
    x: tuple[float, ...], y: tuple[float, ...], z: tuple[float, ...], size: Size, colour: np.ndarray
) -> list[Part]:
    """Return the four walls and the top of a box of coursed stone. The intervals ascend."""
    plan = [(x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1])]
    walls = [
        cladding([(*a, z[0]), (*b, z[0]), (*b, z[1]), (*a, z[1])], size, colour)
        for a, b in pairwise([*plan, plan[0]])
    ]
    return [*walls, cladding([(*each, z[1]) for each in plan], (9, 9), colour)]


def arch_ring(
    radii: tuple[float, float], y: tuple[float, float], stones: int, colour: np.ndarray
) -> list[Part]:
    """Return a half circle of wedge-shaped stones (voussoirs)."""
    return [
        convex_solid(
            [(r * np.cos(t), end, r * np.sin(t)) for t in turns for r in radii for end in y], colour
        )
        for turns in pairwise(np.linspace(0, np.pi, stones + 1))
    ]


def spandrel(half: float, radius: float, top: float, size: Size, colour: np.ndarray) -> list[Part]:
    """Return a wall at y = 0 that faces -Y, with a half circle left open at its foot."""
    parts = [
        cladding(
            [(-half, 0, radius), (half, 0, radius), (half, 0, top), (-half, 0, top)], size, colour
        )
    ]
    for low, high in pairwise(np.linspace(0, radius, round(radius / size[1]) + 1)):
        near, far = (np.sqrt(max(radius**2 - z**2, 0)) for z in (low, high))
        right = [(near, 0, low), (half, 0, low), (half, 0, high), (far, 0, high)]
        left = [(-half, 0, low), (-near, 0, low), (-far, 0, high), (-half, 0, high)]
        parts += [cladding(each, size, colour) for each in (right, left)]
    return parts


def paving(half: float) -> list[Part]:
    """Return one module's setts, just above z = 0.

    They slope a little, so where two modules overlap, one lies on the other. Faces in one plane
    would render black.
    """
    end = SPAN_M / 2
    corners = [(-half, -end, 0.045), (half, -end, 0.045), (half, end, 0.02), (-half, end, 0.02)]
    return [cladding(corners, (0.55, 0.36), PAVING)]
