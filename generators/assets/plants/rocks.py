"""Boulders, as the intersection of random half-spaces, like a block broken along many planes."""

from functools import cache

import numpy as np

from ...algorithms.mesh.render_mesh import compact_indices
from .look import Look, blend, rgb
from .parts import Part, hull, unit_sphere
from .vectors import fibonacci_sphere, norm, random_vectors, unit

_LICHEN = "#83866a"
# For each stone, from the largest: its centre, its radii and its tilt.
_BOULDER = (
    ((-0.25, 0.1, 0.15), (0.95, 1, 1.1), 0.2),
    ((0.5, 0, -0.05), (0.6, 0.95, 0.95), 0.3),
    ((-0.4, -0.65, -0.15), (0.8, 0.55, 0.65), 0.1),
)
_SLAB = (
    ((0, 0.1, 0.2), (1.35, 0.95, 0.36), 0.3),
    ((0.1, -0.05, -0.15), (1.3, 1.1, 0.36), 0.26),
    ((0.45, 0, -0.4), (0.95, 1, 0.45), 0.22),
)
_CLUSTER = (
    ((-0.45, 0.25, 0.05), (0.8, 0.7, 1), -0.3),
    ((0.75, 0.3, -0.1), (0.6, 0.55, 0.65), 0.5),
    ((0.05, -0.8, -0.12), (0.6, 0.45, 0.5), 0.15),
)
# The fraction of a model's vertices that each stone gets.
_SHARES = 0.42, 0.29, 0.29
# Joints in bedrock cross at about right angles.
_JOINTS = np.concatenate([np.eye(3), -np.eye(3)])


def _sine_noise(random: np.random.Generator, points: np.ndarray, frequency: float) -> np.ndarray:
    """Return smooth noise of about -1 to 1."""
    phase = points @ random.normal(0, frequency, (3, 7)) + random.uniform(0, 6.3, 7)
    return np.sin(phase.astype(np.float32)).sum(axis=1) / 3


@cache
def _block(seed: int, corners: int) -> tuple[np.ndarray, np.ndarray]:
    """Project `unit_sphere` onto a broken block. Return the vertices, and the plane of each."""
    random = np.random.default_rng(seed)
    joints = unit(_JOINTS + 0.25 * random_vectors(random, 6)) / random.uniform(0.75, 0.92, (6, 1))
    chips = unit(fibonacci_sphere(14, turn=seed) + 0.3 * random_vectors(random, 14))
    planes = np.concatenate([joints, chips / random.uniform(0.82, 1.08, (14, 1))])
    directions, faces = unit_sphere(corners)
    plane = (directions @ planes.T).argmax(axis=1)
    # Slide vertices toward the edges between planes, which keeps those sharp in smooth shading.
    a, b = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    crossing = plane[a] != plane[b]
    a, b = a[crossing], b[crossing]
    ridge = planes[plane[a]] - planes[plane[b]]
    here, there = (directions[a] * ridge).sum(axis=1), (directions[b] * ridge).sum(axis=1)
    slide = (directions[b] - directions[a]) * (here / (here - there))[:, None]
    moved = directions.copy()
    np.add.at(moved, a, 0.82 * slide / np.bincount(a)[a, None])
    return moved / (moved @ planes.T).max(axis=1, keepdims=True), plane


def _farthest_points(points: np.ndarray, corners: int) -> np.ndarray:
    """Pick `corners` points by weighted farthest-point sampling, so their hull keeps the volume."""
    # Favour high points over those that will be buried.
    weight = norm(points) ** 2 * (2 + points[:, 2])
    chosen, gap = [], 2 + points[:, 2]
    for _ in range(corners):
        chosen.append(points[(gap * weight).argmax()])
        gap = np.minimum(gap, norm(points - chosen[-1]))
    return np.array(chosen) * (1 + 0.8 / corners)


def _paint_weathering(random: np.random.Generator, stone: Part, facet: np.ndarray) -> Part:
    """Return a stone with stains, pale worn edges, a damp foot and lichen on top."""
    centres, grey = stone.centres(), stone.colours
    shade = 0.85 + 0.17 * _sine_noise(random, centres * (1, 1, 3), 1.6) + 0.2 * centres[:, 2]
    shade *= random.uniform(0.8, 1.15, facet.max() + 1)[facet].mean(axis=1)
    shade *= 1 + 0.1 * (facet[:, 0] != facet[:, 1:].T).any(axis=0) * (len(facet) > 200)
    lichen = _sine_noise(random, centres, 3) + 0.7 * centres[:, 2]
    return stone.painted(
        blend(grey * shade[:, None], 0.5 * (grey + rgb(_LICHEN)), 0.8 * lichen - 0.3)
    )


def _stone(seed: int, share: float, detail: int, look: Look) -> Part:
    """Return a stone of about unit radius."""
    random, grey = np.random.default_rng(seed), rgb(look.rock)
    corners = int(share * ((52, 38, 27) if look.low_poly else (750, 155, 36))[detail])
    if look.low_poly or detail == 2:
        points = _farthest_points(_block(seed, int(share * 155))[0], corners)
        # A point that falls inside the hull is left out.
        used, faces = compact_indices(hull(points))
        points, facet = points[used], faces
    else:
        (points, plane), faces = _block(seed, corners), unit_sphere(corners)[1]
        relief = 0.03 * _sine_noise(random, points, 2.5) + 0.026 * _sine_noise(
            random, points * (1, 1, 2), 7
        )
        points, facet = points * (1 + relief[:, None]), plane[faces]
    if look.low_poly:
        return Part(points, faces, grey * random.uniform(0.95, 1.15, (len(faces), 1)))
    return _paint_weathering(np.random.default_rng(seed), Part(points, faces, grey), facet)


def rock(variant: int, detail: int, look: Look) -> list[Part]:
    """Return three stones that form a boulder, a slab or a cluster."""
    parts = []
    for index, (centre, radii, tilt) in enumerate((_BOULDER, _SLAB, _CLUSTER)[variant]):
        stone = _stone(10 * variant + index, _SHARES[index], detail, look)
        cos, sin = np.cos(tilt), np.sin(tilt)
        vertices = stone.vertices * radii @ np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
        vertices += centre
        # Stretch the buried part downward, so that it meets the ground on the downhill side.
        vertices[:, 2] += 0.8 * (vertices[:, 2] + 0.15).clip(max=0)
        parts.append(Part(vertices, stone.faces, stone.colours))
    return parts
