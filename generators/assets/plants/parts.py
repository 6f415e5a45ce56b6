"""The mesh primitives that all models are made of. Most calls make a whole batch at once."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.spatial import ConvexHull

from ...algorithms.mesh.geometry import Geometry
from .vectors import cross, fibonacci_sphere, unit


@dataclass(frozen=True, eq=False)
class Part:
    """A piece of a model: triangles with a colour each."""

    vertices: np.ndarray
    faces: np.ndarray
    # Linear RGB: a row per face, or one for all.
    colours: np.ndarray
    # Whether it is foliage, which `join` records in the alpha channel.
    green: bool = False

    def centres(self) -> np.ndarray:
        """Return the centre of each face."""
        return self.vertices.take(self.faces.T, axis=0).mean(axis=0)

    def painted(self, colours: np.ndarray) -> "Part":
        """Return the same part with other colours."""
        return Part(self.vertices, self.faces, colours, self.green)


def join(parts: list[Part]) -> Geometry:
    """Return one mesh, whose alpha is 1 on green foliage and 0 elsewhere."""
    vertices = np.concatenate([part.vertices for part in parts], dtype=np.float32)
    faces = np.concatenate([part.faces for part in parts], dtype=np.int32)
    colours = np.empty((len(faces), 4), np.float32)
    vertex = face = 0
    for part in parts:
        rows = slice(face, face + len(part.faces))
        faces[rows] += vertex
        colours[rows, :3], colours[rows, 3] = part.colours, part.green
        vertex, face = vertex + len(part.vertices), rows.stop
    return Geometry(vertices, faces, colours.clip(0, 1), flat=True)


def opaque(model: Geometry) -> Geometry:
    """Set alpha to 1. Here it marks foliage, but other programs take it for opacity."""
    return replace(model, colours=np.maximum(model.colours, np.array([0, 0, 0, 1], np.float32)))


def batch(points: np.ndarray, faces: np.ndarray, colours: np.ndarray, green: bool = False) -> Part:
    """Return many copies of one topology: `faces` over each row of `points` [copy, vertex, xyz].

    `colours` has one RGB for all, one per copy, or one per copy and face.
    """
    count, size = points.shape[:2]
    if colours.ndim == 2:
        colours = colours.repeat(len(faces), axis=0)
    every = faces + size * np.arange(count)[:, None, None]
    return Part(points.reshape(-1, 3), every.reshape(-1, 3), colours.reshape(-1, 3), green)


@cache
def fan(corners: int) -> np.ndarray:
    """Return the triangle fan of a convex polygon."""
    return np.array([(0, corner, corner + 1) for corner in range(1, corners - 1)])


def leaves(base: np.ndarray, tip: np.ndarray, side: np.ndarray, colours: np.ndarray) -> Part:
    """Return one foliage triangle per row, with the corners base - side, base + side and tip."""
    return batch(np.stack([base - side, base + side, tip], axis=1), fan(3), colours, green=True)


@cache
def _strip_faces(joints: int) -> np.ndarray:
    return np.array([(i + i % 2, i + 1 - i % 2, i + 2) for i in range(2 * joints - 3)])


def blades(paths: np.ndarray, side: np.ndarray, colours: np.ndarray, green: bool = True) -> Part:
    """Return pointed ribbons along `paths` [ribbon, joint, xyz].

    `side` is the vector from each joint but the last to the ribbon's edge.
    """
    count, joints = paths.shape[:2]
    points = np.empty((count, 2 * joints - 1, 3))
    points[:, :-1:2], points[:, 1::2] = paths[:, :-1] - side, paths[:, :-1] + side
    points[:, -1] = paths[:, -1]
    return batch(points, _strip_faces(joints), colours, green)


@cache
def _tube_faces(rings: int, sides: int) -> np.ndarray:
    here = np.arange(rings * sides).reshape(rings, sides)
    beside = np.roll(here, -1, axis=1)
    walls = here[:-1], beside[:-1], beside[1:], here[:-1], beside[1:], here[1:]
    cap = here[-1], beside[-1], np.full(sides, here.size)
    return np.concatenate([np.stack(walls, axis=-1).reshape(-1, 3), np.stack(cap, axis=-1)])


def tubes(paths: np.ndarray, radii: np.ndarray, sides: int, colours: np.ndarray) -> Part:
    """Return tubes along `paths` [tube, joint, xyz], open at the start and pointed at the end.

    `radii` is indexed [tube, joint], and may have a third axis to vary around the tube.
    """
    count, joints = paths.shape[:2]
    step = unit(paths[:, 1:] - paths[:, :-1])
    ahead = step.copy()
    ahead[:, 1:] = unit(step[:, 1:] + step[:, :-1])
    # Paths bend mostly up or down, so a horizontal reference keeps the rings from twisting.
    level = cross(paths[:, -1:] - paths[:, :1], np.array([0.013, 0.007, 1]))
    u = unit(cross(level, ahead))
    v = cross(ahead, u)
    angle = 2 * np.pi / sides * np.arange(sides)[:, None]
    around = u[:, :, None] * np.cos(angle) + v[:, :, None] * np.sin(angle)
    rings = paths[:, :-1, None] + around * np.atleast_3d(radii)[:, : joints - 1, :, None]
    points = np.concatenate([rings.reshape(count, -1, 3), paths[:, -1:]], axis=1)
    return batch(points, _tube_faces(joints - 1, sides), colours)


def hull(points: np.ndarray) -> np.ndarray:
    """Return the outward faces of the convex hull of points around the origin."""
    faces = ConvexHull(points).simplices
    inward = np.linalg.det(points[faces]) < 0
    faces[inward] = faces[inward, ::-1]
    return faces


@cache
def unit_sphere(corners: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the vertices and faces of a unit sphere."""
    points = fibonacci_sphere(corners)
    return points, hull(points)
