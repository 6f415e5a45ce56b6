"""Boulders, as what is left of a block after it has broken along many planes."""

from functools import cache

import numpy as np

from .look import Look, blend, rgb
from .parts import Part, ball, hull
from .vectors import dome, norm, scatter, unit

# For each stone: its centre, its radii, its tilt and its share of the faces.
_STONES = (
    (((-0.1, 0, 0.15), (1.2, 1.05, 1.1), 0.2, 0.7), ((0.75, -0.4, -0.1), (0.7, 0.7, 0.8), -0.3, 0.3)),
    (((0, 0, 0.05), (1.5, 1.1, 0.45), 0.3, 0.65), ((0.1, 0.1, -0.4), (1.3, 1.15, 0.5), 0.25, 0.35)),
    (
        ((-0.45, 0.25, 0.05), (0.85, 0.75, 0.9), -0.25, 0.4),
        ((0.75, 0.3, -0.1), (0.65, 0.6, 0.65), 0.4, 0.3),
        ((0.05, -0.8, -0.15), (0.65, 0.5, 0.55), 0.1, 0.3),
    ),
)  # fmt: skip


def _waves(random: np.random.Generator, points: np.ndarray, frequency: float) -> np.ndarray:
    """Return smooth noise of about -1 to 1."""
    phase = points @ random.normal(0, frequency, (3, 7)) + random.uniform(0, 6.3, 7)
    return np.sin(phase.astype(np.float32)).sum(axis=1) / 3


@cache
def _block(seed: int, corners: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the vertices of `ball` pressed onto a broken block, and the plane that each is on."""
    random = np.random.default_rng(seed)
    normals = unit(dome(15, turn=seed) + 0.35 * scatter(random, 15))
    planes = normals / random.uniform(0.72, 0.98, (15, 1))
    planes = np.concatenate([planes, dome(22, turn=1) / random.uniform(0.98, 1.15, (22, 1))])
    directions, faces = ball(corners)
    plane = (directions @ planes.T).argmax(axis=1)
    # Vertices slide towards a ridge that passes close by, or else it would come out saw-toothed.
    a, b = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    a, b = a[plane[a] != plane[b]], b[plane[a] != plane[b]]
    ridge = planes[plane[a]] - planes[plane[b]]
    here, there = (directions[a] * ridge).sum(axis=1), (directions[b] * ridge).sum(axis=1)
    share = here / (here - there)
    a, b, share = a[share < 0.5], b[share < 0.5], share[share < 0.5, None]
    moved = directions.copy()
    moved[a] += 0.9 * share * (directions[b] - directions[a])
    return moved / (moved @ planes.T).max(axis=1, keepdims=True), plane


def _stone(seed: int, share: float, detail: int, look: Look) -> Part:
    """Return a stone of about unit radius."""
    random, finest = np.random.default_rng(seed), int(745 * share)
    points, plane = _block(seed, finest)
    corners = int(((40, 27, 20) if look.low_poly else (745, 150, 32))[detail] * share) + 2
    if look.low_poly or detail == 2:
        # A hull of the outermost points keeps the bulk that a coarse ball would lose.
        points = 1.06 * points[np.unique((points @ dome(corners).T).argmax(axis=0))]
        faces, plane = hull(points), np.arange(len(points))
    else:
        corners -= 2
        (points, plane), faces = _block(seed, corners), ball(corners)[1]
        points = (
            points
            * (1 + 0.025 * _waves(random, points, 3) + 0.014 * _waves(random, points, 10))[:, None]
        )
    part, grey = Part(points, faces, rgb(look.rock)), rgb(look.rock)
    if look.low_poly:
        return part.painted(grey * random.uniform(0.95, 1.15, (len(faces), 1)))
    centres = part.centres()
    shade = 1 + 0.16 * _waves(random, centres * (1, 1, 3), 2) + 0.2 * centres[:, 2].clip(-0.5, 1)
    shade *= random.uniform(0.88, 1.08, 40)[plane[faces]].mean(axis=1)
    shade += 0.5 * (norm(centres) - 0.95)
    lichen = (
        _waves(random, centres, 4) + 0.6 * centres[:, 2] + random.uniform(-0.25, 0.25, len(faces))
    )
    colours = blend(grey * shade[:, None], 0.5 * (grey + rgb("#96997a")), 1.6 * lichen - 1)
    return part.painted(colours)


def rock(variant: int, detail: int, look: Look) -> list[Part]:
    parts = []
    for index, (centre, radii, tilt, share) in enumerate(_STONES[variant]):
        stone = _stone(10 * variant + index, share, detail, look)
        cos, sin = np.cos(tilt), np.sin(tilt)
        vertices = stone.vertices * radii @ np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
        parts.append(Part(vertices + centre, stone.faces, stone.colours))
    return parts
