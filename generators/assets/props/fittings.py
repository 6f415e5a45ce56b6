"""Small props that several kinds of site share."""

import numpy as np

from ..plants.parts import Part, batch, fan
from ..plants.vectors import heading, steps, xyz
from .palette import BONE, CANVAS, DARK, GREY_WOOD, IRON, OLD_STONE, PLANK, SAWN_WOOD, TIMBER
from .shapes import BASE_Z, beam, boulder, convex_solid, lathe, limb, prism, random_for


def post(x: float, y: float, top: float, radius: float = 0.07) -> Part:
    """Return a slightly leaning wooden post at (x, y)."""
    lean = 0.025 * random_for(x, y).normal(size=2)
    path = (x, y, BASE_Z), (x + lean[0], y + lean[1], top - radius), (x + lean[0], y + lean[1], top)
    return limb(path, (radius, 0.85 * radius), GREY_WOOD)


def _cloth(upper: np.ndarray, lower: np.ndarray, colours: np.ndarray) -> list[Part]:
    """Return both sides of a strip between two edges."""
    quads = np.stack([lower[:-1], lower[1:], upper[1:], upper[:-1]], axis=1)
    back = quads[:, ::-1] + np.array([0, 0.015, 0])
    return [batch(side, fan(4), colours) for side in (quads, back)]


def banner(half: float, top: float, drop: float, colour: np.ndarray) -> list[Part]:
    """Return a swallow-tailed banner with a pale stripe, on a bar in front of the plane y = 0."""
    x = half * np.array([-1, -0.6, -0.2, 0, 0.2, 0.6, 1])
    folds = -0.17 + 0.05 * np.cos(8 * x / half)
    upper, lower = xyz(x, -0.13, top), xyz(x, folds, top - drop + 0.6 * (half - abs(x)))
    colours = np.array([colour, colour, CANVAS, CANVAS, colour, colour])
    bar = beam((-half - 0.12, -0.12, top), (half + 0.12, -0.12, top), 0.07, TIMBER)
    return [bar, *_cloth(upper, lower, colours)]


def banner_on_pole(top: float, colour: np.ndarray) -> list[Part]:
    return [post(0, 0, top + 0.4), *banner(0.11 * top, top, 0.45 * top, colour)]


def flag(foot: float, top: float, length: float, colour: np.ndarray) -> list[Part]:
    """Return a flag that flies toward +X, on a pole from the height `foot` to `top`."""
    t = steps(7)
    x, y, middle = length * t, 0.12 * length * t * np.sin(8 * t), top - length * (0.3 + 0.1 * t * t)
    reach = length * (0.27 - 0.1 * t)
    pole = limb([(0, 0, foot), (0, 0, top), (0, 0, top + 0.3)], (0.08, 0.05), TIMBER)
    return [pole, *_cloth(xyz(x, y, middle + reach), xyz(x, y, middle - reach), colour)]


def barrel() -> list[Part]:
    staves = lathe([(0.28, -0.8), (0.3, 0), (0.38, 0.45), (0.3, 0.9), (0, 0.87)], 8, PLANK)
    return [staves, lathe([(0.365, 0.62), (0.35, 0.7)], 8, IRON)]


def log(start: tuple[float, ...], end: tuple[float, ...], radius: float) -> Part:
    """Return a level log with sawn ends."""
    a, b = np.array([start, end], float)
    path = [a - 1e-3 * (b - a), a, b, b + 1e-3 * (b - a)]
    part = limb(path, (0, radius, radius), TIMBER, 7)
    is_end = np.ptp((part.vertices @ (b - a))[part.faces], axis=1) < 0.1 * ((b - a) @ (b - a))
    return part.painted(
        np.where(is_end[:, None], SAWN_WOOD, 1.4 * TIMBER) * random_for(a).uniform(0.8, 1.1)
    )


def log_pile(length: float, rows: int = 3, radius: float = 0.2) -> list[Part]:
    parts = []
    # The row below the ground shows only on a slope.
    for row in range(-1, rows):
        for place in range(rows - row):
            x, z = radius * (2 * place - rows + row + 1), radius * (0.7 + 1.7 * row)
            slip = random_for(row, place).uniform(-0.15, 0.15)
            parts.append(log((x, slip - length / 2, z), (x, slip + length / 2, z), radius))
    stakes = [(x * (rows + 1.3) * radius, y * length) for x in (-1, 1) for y in (-0.3, 0.3)]
    return parts + [post(x, y, 0.7, 0.06) for x, y in stakes]


def hearth() -> list[Part]:
    """Return a campfire: a ring of stones around ash and sticks."""
    ring = heading(2 * np.pi * np.arange(8) / 8)
    parts = [lathe([(0.8, BASE_Z), (0.75, 0.06), (0, 0.12)], 8, 0.6 * IRON)]
    parts += [boulder(0.8 * at, (0.26, 0.26, 0.26), OLD_STONE, 9) for at in ring]
    return parts + [beam(0.5 * at, (0, 0, 0.55), 0.1, 0.5 * TIMBER) for at in ring[::2]]


def tent(cloth: np.ndarray, trim: np.ndarray) -> list[Part]:
    """Return a ridge tent with its opening toward -Y."""
    section = [(-1.25, BASE_Z), (-1.25, 0.25), (0, 1.9), (1.25, 0.25), (1.25, BASE_Z)]
    band = [(-0.33, 1.5), (0, 1.94), (0.33, 1.5)]
    opening = [(-0.5, BASE_Z), (-0.5, 0), (0, 1.4), (0.5, 0), (0.5, BASE_Z)]
    parts = [
        convex_solid([(x, y, z) for x, z in outline for y in ends], colour)
        for outline, ends, colour in (
            (section, (-1.4, 1.4), cloth),
            (band, (-1.43, 1.43), trim),
            (opening, (-1.42, -1.3), DARK),
        )
    ]
    ridge = beam((0, -1.7, 1.95), (0, 1.7, 1.95), 0.07, TIMBER)
    return [*parts, ridge, post(0, -1.55, 2.2, 0.05), post(0, 1.55, 2.2, 0.05)]


def skull() -> list[Part]:
    """Return a horned skull at the origin, facing -Y."""
    brow = [(x, y, z) for x in (-0.2, 0.2) for y in (-0.16, 0.1) for z in (0, 0.2)]
    parts = [
        convex_solid([*brow, (-0.07, -0.24, -0.42), (0.07, -0.24, -0.42), (0, -0.1, -0.4)], BONE)
    ]
    for side in (-1, 1):
        horn = np.array([(0.15, 0, 0.14), (0.5, 0, 0.2), (0.68, -0.08, 0.45), (0.6, -0.12, 0.8)])
        parts.append(limb(horn * (side, 1, 1), (0.08, 0.07, 0.045), 0.8 * BONE))
        parts.append(
            prism((0.07 * side, 0.17 * side), [(-0.19, 0.05), (-0.2, -0.06), (0, 0)], DARK)
        )
    return parts
