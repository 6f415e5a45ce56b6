"""A coloured mesh as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True, eq=False)
class Geometry:
    """A mesh of triangles or quads, independent of Blender. Vertices are rows of x, y and z."""

    vertices: np.ndarray
    # Rows of three or four vertex indices, anticlockwise from outside.
    faces: np.ndarray
    # Linear RGBA: a row per face if `flat`, or else per vertex.
    colours: np.ndarray
    flat: bool = False
    # Rows and columns if it is a `lattice`, so that `lattice_edges` gives the edges.
    lattice: tuple[int, int] | None = None
    # Named attributes: a scalar or vector per vertex, and in `face_numbers` an integer per face.
    attributes: dict[str, np.ndarray] = field(default_factory=dict)
    face_numbers: dict[str, np.ndarray] = field(default_factory=dict)
    # Extra faces, numbered after the quads, that stitch chunks of different resolutions.
    triangles: np.ndarray = field(default_factory=lambda: np.empty((0, 3), np.int32))
    # `face_edges` of the faces, if they are not left to Blender.
    edges: tuple[np.ndarray, np.ndarray] | None = None

    @property
    def corners(self) -> np.ndarray:
        """Return the vertex at each corner, face after face."""
        own = self.faces.ravel()
        return np.r_[own, self.triangles.ravel()] if len(self.triangles) else own

    def has_shape_of(self, other: "Geometry") -> bool:
        """Tell whether the vertices and faces are equal, whatever the colours."""
        names = ("vertices", "faces", "triangles")
        return all(np.array_equal(getattr(self, n), getattr(other, n)) for n in names)

    def matches(self, other: "Geometry") -> bool:
        """Tell whether the vertices, faces and colours are equal."""
        return self.has_shape_of(other) and np.array_equal(self.colours, other.colours)


def concatenate_faces(vertices: Sequence[np.ndarray], faces: Sequence[np.ndarray]) -> np.ndarray:
    """Concatenate the faces of several meshes, offset to index their concatenated vertices."""
    starts = np.cumsum([0, *map(len, vertices[:-1])])
    return np.vstack(
        [own + start for own, start in zip(faces, starts, strict=True)], dtype=np.int32
    )


def _interleave(*parts: np.ndarray) -> np.ndarray:
    return np.stack(parts, axis=-1).reshape(-1, len(parts))


def _index_grid(rows: int, columns: int, first: int = 0) -> np.ndarray:
    return np.arange(first, first + rows * columns, dtype=np.int32).reshape(rows, columns)


def face_edges(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the two vertices of each edge, and the edge that leaves each corner of each face.

    Edges are numbered as the faces first use them, which compresses better than Blender's order.
    """
    following = np.roll(faces, -1, axis=1)
    ends = _interleave(np.minimum(faces, following), np.maximum(faces, following)).astype(np.int32)
    _, firsts, sides = np.unique(ends.view(np.int64).ravel(), True, True)
    is_first = np.zeros(len(ends), bool)
    is_first[firsts] = True
    return ends[is_first], (is_first.cumsum(dtype=np.int32) - 1)[firsts[sides]]


def lattice_quads(rows: int, columns: int) -> np.ndarray:
    """Return the quads of a regular grid of vertices that are numbered row by row."""
    index = _index_grid(rows, columns)
    return _interleave(index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1])


def lattice_edges(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the two vertices of each edge, and the four edges of each face of a `lattice`.

    Edges are numbered row by row, and backward within each 256 columns. Of the orders tried, that
    takes the least room in a compressed .blend: under half of that of the plain one.
    """
    index = _index_grid(rows, columns)
    along, across = (np.argsort(np.arange(count) ^ 255) for count in (columns - 1, columns))
    # A row has its edges that run east, and then those that run north. The last has only the first.
    starts = index.take(np.r_[along, across], axis=1)
    steps = np.array([1, columns], np.int32).repeat([len(along), len(across)])
    numbers = _index_grid(*starts.shape)
    east = numbers.take(along.argsort(), axis=1)
    north = numbers[:-1].take(len(along) + across.argsort(), axis=1)
    sides = _interleave(east[1:], north[:, :-1], east[:-1], north[:, 1:])
    return _interleave(starts + steps, starts)[:-columns], sides


def lattice(x: np.ndarray, y: np.ndarray, z: np.ndarray | float, colours: np.ndarray) -> Geometry:
    """Return a regular grid of quads, with a column of vertices per `x` and a row per `y`.

    `z` is one height or an array [y, x], and `colours` has linear RGBA for each vertex.
    """
    shape = len(y), len(x)
    vertices = np.empty((*shape, 3), np.float32)
    vertices[..., 0], vertices[..., 1], vertices[..., 2] = x, y[:, None], z
    # Quads that start in the north-east have the same diagonal, and compress better.
    quads = np.roll(lattice_quads(*shape), 2, axis=1)
    return Geometry(vertices.reshape(-1, 3), quads, colours.reshape(-1, 4), lattice=shape)
