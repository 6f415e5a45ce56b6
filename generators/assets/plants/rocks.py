"""Stones, as intersections of half-spaces: rocks broken along many planes, and fallen blocks.

A fallen block is bounded by the bedding and the two sets of joints of the cliff that it came from.
It is a cube with bevelled edges and broken corners, sheared until its faces lie in those planes.
"""

from functools import cache
from itertools import product

import numpy as np

from ...algorithms.mesh.render_mesh import compact_indices
from ...schema.species import BOULDER_TILTS_DEGREES
from ...terrain.geology.rock import JOINT_ANGLES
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
# Half the side of the cube from which a fallen block is made.
_CUBE = 0.75
# For each variant, its pieces: the share of the vertices, the centre and the half-sides. The last
# two are in metres across each set of joints and the bedding. Pieces part along those planes.
_FALLEN = (
    ((0.58, (0, -0.2, 0.15), (0.85, 0.75, 0.8)), (0.34, (0.06, 0.82, -0.02), (0.76, 0.27, 0.7))),
    ((0.54, (0, 0, -0.1), (0.8, 1.1, 0.55)), (0.38, (0.07, -0.12, 0.6), (0.72, 0.92, 0.22))),
    ((0.62, (0, 0, 0.1), (1, 0.7, 0.7)), (0.3, (-0.5, 0.85, -0.15), (0.42, 0.25, 0.42))),
)


def _sine_noise(random: np.random.Generator, points: np.ndarray, frequency: float) -> np.ndarray:
    """Return smooth noise of about -1 to 1."""
    phase = points @ random.normal(0, frequency, (3, 7)) + random.uniform(0, 6.3, 7)
    return np.sin(phase.astype(np.float32)).sum(axis=1) / 3


def _planes(seed: int, is_jointed: bool) -> np.ndarray:
    """Return each plane of a block as its normal, divided by its distance from the centre."""
    random = np.random.default_rng(seed)
    if is_jointed:
        ways = np.array([each for each in product((-1, 0, 1), repeat=3) if np.abs(each).sum() > 1])
        # Most edges and corners are just worn, and a few have broken off.
        worn = 0.95 - 0.24 * random.random((len(ways), 1)) ** 6
        bevels = (ways + 0.35 * ways * random.uniform(-1, 1, ways.shape)) / _CUBE
        return np.concatenate(
            [_JOINTS / _CUBE, bevels / (worn * _CUBE * abs(bevels).sum(1)[:, None])]
        )
    joints = unit(_JOINTS + 0.25 * random_vectors(random, 6)) / random.uniform(0.75, 0.92, (6, 1))
    chips = unit(fibonacci_sphere(14, turn=seed) + 0.3 * random_vectors(random, 14))
    return np.concatenate([joints, chips / random.uniform(0.82, 1.08, (14, 1))])


@cache
def _block(seed: int, corners: int, is_jointed: bool) -> tuple[np.ndarray, np.ndarray]:
    """Project `unit_sphere` onto a broken block. Return the vertices, and the plane of each."""
    planes = _planes(seed, is_jointed)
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


def _stone(seed: int, share: float, detail: int, look: Look, is_jointed: bool = False) -> Part:
    """Return a stone of about unit radius."""
    random, grey = np.random.default_rng(seed), rgb(look.rock)
    corners = int(share * ((52, 38, 27) if look.low_poly else (750, 155, 36))[detail])
    if look.low_poly or detail == 2:
        points = _farthest_points(_block(seed, int(share * 155), is_jointed)[0], corners)
        # A point that falls inside the hull is left out.
        used, faces = compact_indices(hull(points))
        points, facet = points[used], faces
    else:
        (points, plane), faces = _block(seed, corners, is_jointed), unit_sphere(corners)[1]
        relief = 0.03 * _sine_noise(random, points, 2.5) + 0.026 * _sine_noise(
            random, points * (1, 1, 2), 7
        )
        relief *= 0.4 if is_jointed else 1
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


def _leaning(degrees: float) -> np.ndarray:
    """Return the rotation, for rows of points, that tips the vertical toward x."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])


def fracture_normals(variant: int, dip_degrees: float) -> np.ndarray:
    """Return the normals of both sets of joints and of the bedding, in a boulder as it lies.

    In the cliff the joints are upright and the beds dip. The block has come to rest on its bed.
    """
    joints = [(np.cos(angle), np.sin(angle), 0) for angle in JOINT_ANGLES]
    in_cliff = np.array([*joints, _leaning(dip_degrees)[2]])
    return in_cliff @ _leaning(BOULDER_TILTS_DEGREES[variant] - dip_degrees)


def boulder(variant: int, detail: int, look: Look) -> list[Part]:
    """Return a fallen block about 2 m wide, split in two, and a third or more under the ground."""
    from_planes, parts = np.linalg.inv(fracture_normals(variant, look.dip_degrees)).T, []
    for index, (share, centre, sides) in enumerate(_FALLEN[variant]):
        stone = _stone(100 + 10 * variant + index, share, detail, look, is_jointed=True)
        vertices = (stone.vertices * sides / _CUBE + centre) @ from_planes
        parts.append(Part(vertices, stone.faces, stone.colours))
    return parts
