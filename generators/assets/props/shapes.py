"""The primitives that props are built of. Lengths are in metres, and colours are linear RGB."""

import zlib
from collections.abc import Iterable, Sequence
from itertools import product
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ...algorithms.mesh.render_mesh import compact_indices
from ..plants.look import blend
from ..plants.parts import Part, batch, fan, hull, tubes, unit_sphere
from ..plants.vectors import UP, cross, heading, norm, random_vectors, unit
from .palette import MOSS

# An interval (from, to), or a half-width about 0.
Span: TypeAlias = float | tuple[float, float]
# The z down to which foundations reach, so that a prop does not float on its downhill side.
BASE_Z = -1.8

_CUBE = np.array(list(product((-1.0, 1.0), repeat=3)))
_CUBE_FACES = hull(_CUBE)


def random_for(*key: ArrayLike) -> np.random.Generator:
    """Return a generator that is seeded by a shape's own measures, so no seed is passed around."""
    millimetres = np.rint(1000 * np.concatenate([np.ravel(each) for each in key])).astype("<i4")
    return np.random.default_rng(zlib.crc32(millimetres.tobytes()))


def _shaded_part(points: np.ndarray, faces: np.ndarray, colour: np.ndarray) -> Part:
    """Return a part whose brightness varies a little, to set it off from its neighbours."""
    return Part(points, faces, colour * random_for(points).uniform(0.86, 1.14))


def box(x: Span, y: Span, z: Span, colour: np.ndarray) -> Part:
    """Return an axis-aligned box."""
    ends = [sorted(each) if isinstance(each, tuple) else (-each, each) for each in (x, y, z)]
    return _shaded_part(np.array(list(product(*ends)), float), _CUBE_FACES, colour)


def beam(start: ArrayLike, end: ArrayLike, width: float, colour: np.ndarray) -> Part:
    """Return a bar of square section between two points."""
    a, b = np.array([start, end], float)
    ahead = unit(b - a)
    side = unit(cross(ahead, UP if abs(ahead[2]) < 0.999 else np.array([0.0, 1, 0])))
    axes = np.array([b - a, width * side, width * cross(ahead, side)])
    return _shaded_part((a + b + _CUBE @ axes) / 2, _CUBE_FACES, colour)


def convex_solid(points: ArrayLike, colour: np.ndarray) -> Part:
    """Return the convex hull of some points."""
    corners = np.asarray(points, float)
    used, faces = compact_indices(hull(corners - corners.mean(axis=0)))
    return _shaded_part(corners[used], faces, colour)


def prism(x: tuple[float, float], section: Iterable[Sequence[float]], colour: np.ndarray) -> Part:
    """Extrude a convex polygon of (y, z) corners along X, over the interval `x`."""
    return convex_solid([(end, *corner) for corner in section for end in x], colour)


def limb(path: ArrayLike, radii: ArrayLike, colour: np.ndarray, sides: int = 5) -> Part:
    """Return a tube that is open at its start and closes to a point at its last joint."""
    joints = np.asarray(path, float)[None]
    return tubes(joints, np.asarray(radii, float)[None], sides, colour)


def lathe(profile: Sequence[tuple[float, float]], sides: int, colour: np.ndarray) -> Part:
    """Revolve a profile of (radius, z) points about Z. Faces point to the profile's right."""
    radius, z = np.array(profile, float).T[..., None, None]
    rings = radius * heading(2 * np.pi * (np.arange(sides) + 0.5) / sides) + z * UP
    beside = np.roll(rings, -1, axis=1)
    quads = np.stack([rings[:-1], beside[:-1], beside[1:], rings[1:]], axis=2).reshape(-1, 4, 3)
    return batch(quads, fan(4), colour * random_for(profile).uniform(0.85, 1.15, (len(quads), 1)))


def boulder(centre: ArrayLike, radii: ArrayLike, colour: np.ndarray, corners: int = 16) -> Part:
    """Return a blocky stone with moss at its foot. What lies below z = 0 is stretched downward."""
    random = random_for(centre, radii)
    points = unit(unit_sphere(corners)[0] + 0.3 * random_vectors(random, corners))
    points = np.sign(points) * abs(points) ** 0.6 * np.asarray(radii) + np.asarray(centre)
    points[:, 2] = np.maximum(points[:, 2] + 2 * points[:, 2].clip(max=0), BASE_Z)
    stone = convex_solid(points, colour)
    shades = stone.colours * random.uniform(0.85, 1.15, (len(stone.faces), 1))
    return stone.painted(blend(shades, MOSS, (0.3 - 0.5 * stone.centres()[:, 2]).clip(max=0.4)))


def cladding(
    corners: ArrayLike, size: tuple[float, float], colour: np.ndarray, lap: float = 0
) -> Part:
    """Return a quad, given anticlockwise from its lower left, as blocks or tiles in running bond.

    `size` is the width and height of one block. `lap` lifts the lower edge of each course off the
    surface, as roof tiles overlap.
    """
    a, b, c, d = quad = np.asarray(corners, float)
    random, normal = random_for(quad), unit(cross(b - a, d - a))
    rows = max(round(float(norm(c + d - a - b)) / 2 / size[1]), 1)
    spans = []
    for row in range(rows):
        width = norm(b - a + (c - d - b + a) * row / rows)
        count = max(round(float(width) / size[0]), 1)
        joints = (np.arange(1, count + row % 2) - row % 2 / 2) / count
        edges = [0, *(joints + random.uniform(-0.15, 0.15, len(joints)) / count), 1]
        spans += [(*edges[i : i + 2], row / rows, (row + 1) / rows) for i in range(len(edges) - 1)]
    u, v = (np.array(spans)[:, picked, None] for picked in ([0, 1, 1, 0], [2, 2, 3, 3]))
    points = (1 - v) * (a + u * (b - a)) + v * (d + u * (c - d))
    points[:, :2] += lap * normal * random.uniform(0.7, 1.3, (len(spans), 1, 1))
    warmth = random.normal(0, 0.04, (len(spans), 1)) * (1, 0, -1)
    shade = random.uniform(0.78, 1.2, (len(spans), 1)) + warmth
    return batch(points, fan(4), colour * shade)


def transform(
    parts: Iterable[Part], at: ArrayLike = (0, 0, 0), degrees: float = 0, scale: ArrayLike = 1
) -> list[Part]:
    """Return parts scaled, turned anticlockwise about Z and moved."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    return [
        Part(each.vertices * np.asarray(scale) @ turn + np.asarray(at), each.faces, each.colours)
        for each in parts
    ]


def on_circle(parts: Iterable[Part], radius: float, degrees: float) -> list[Part]:
    """Move parts onto a circle, `degrees` anticlockwise from south, with their -Y facing out."""
    return transform(transform(parts, (0, -radius, 0)), degrees=degrees)
