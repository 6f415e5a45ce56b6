"""A mesh as a game draws it, where each vertex has one normal and one colour."""

from dataclasses import dataclass, replace

import numpy as np

from .geometry import Geometry

UP = np.array([0, 0, 1], np.float32)


@dataclass(frozen=True, eq=False)
class RenderMesh:
    """A mesh whose normals, colours and UV sets each have one row per vertex."""

    vertices: np.ndarray
    # Rows of three or four vertex indices, anticlockwise from outside.
    faces: np.ndarray
    normals: np.ndarray
    # Linear RGBA.
    colours: np.ndarray
    uvs: tuple[np.ndarray, ...] = ()

    def middles(self) -> np.ndarray:
        """Return the centre of each face."""
        return self.vertices[self.faces].mean(axis=1)

    def only(self, chosen: np.ndarray | slice) -> "RenderMesh":
        """Return some of the faces, with the vertices that they use."""
        used, faces = compact_indices(self.faces[chosen])
        uvs = tuple(each[used] for each in self.uvs)
        return RenderMesh(self.vertices[used], faces, self.normals[used], self.colours[used], uvs)


def join_meshes(one: RenderMesh, other: RenderMesh) -> RenderMesh:
    """Join two meshes that have the same kind of faces and as many UV sets."""
    return RenderMesh(
        np.r_[one.vertices, other.vertices],
        np.r_[one.faces, other.faces + len(one.vertices)],
        np.r_[one.normals, other.normals],
        np.r_[one.colours, other.colours],
        tuple(map(np.vstack, zip(one.uvs, other.uvs, strict=True))),
    )


def compact_indices(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Drop unused vertices: return the indices of those in use, and the reindexed faces."""
    if faces.size > (count := int(faces.max(initial=0)) + 1):
        # For a dense set of indices, a mask is faster than the sort in `np.unique`.
        marked = np.zeros(count, bool)
        marked[faces] = True
        return np.flatnonzero(marked).astype(faces.dtype), (marked.cumsum(dtype=np.int32) - 1)[
            faces
        ]
    used, numbers = np.unique(faces, return_inverse=True)
    return used, numbers.reshape(faces.shape).astype(np.int32)


def weld_vertices(mesh: RenderMesh) -> RenderMesh:
    """Merge the vertices that have the same position, normal, colour and UVs."""
    table = np.hstack([mesh.vertices, mesh.normals, mesh.colours, *mesh.uvs], dtype=np.float32)
    rows = table.view(f"V{table.strides[0]}").ravel()
    _, first, numbers = np.unique(rows, return_index=True, return_inverse=True)
    return replace(mesh, faces=first[numbers][mesh.faces]).only(np.s_[:])


def triangles_of(faces: np.ndarray) -> np.ndarray:
    """Triangulate quads along the diagonal from the first corner to the third, as Blender does."""
    return faces if faces.shape[1] == 3 else faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def dot(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return the dot products of 3D vectors along the last axis, alike on every processor."""
    products = one * other
    return products[..., 0] + products[..., 1] + products[..., 2]


def normalised(vectors: np.ndarray) -> np.ndarray:
    """Return float32 unit vectors along the last axis. A zero vector becomes `UP`."""
    lengths = np.sqrt(dot(vectors, vectors))[..., None]
    return np.where(lengths > 1e-15, vectors / lengths.clip(1e-15), UP).astype(np.float32)


def area_normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Return the normal of each triangle or quad, with a length of twice its area."""
    a, b, c, last = (vertices[faces[:, corner]] for corner in (0, 1, 2, -1))
    return np.cross(c - a, last - b)


def vertex_normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Return unit vertex normals, as the area-weighted mean of the adjacent triangles' normals."""
    faces = triangles_of(faces)
    areas = area_normals(vertices, faces).repeat(3, axis=0)
    return normalised(np.stack([np.bincount(faces.ravel(), a, len(vertices)) for a in areas.T], 1))


def render_mesh(
    geometry: Geometry, normals: np.ndarray | None = None, uvs: tuple[np.ndarray, ...] = ()
) -> RenderMesh:
    """Convert a `Geometry`. `normals` and each set of `uvs` have a row per vertex.

    Normals are computed if none are given. Flat shading gives each face its own vertices, and drops
    the faces with no area.
    """
    vertices, faces = geometry.vertices.astype(np.float32, copy=False), geometry.faces
    if not geometry.flat:
        normals = vertex_normals(vertices, faces) if normals is None else normals
        return RenderMesh(vertices, faces, normals, geometry.colours, uvs)
    areas = area_normals(vertices, faces)
    visible, sides = areas.any(axis=1), faces.shape[1]
    corners = faces[visible].ravel()
    return RenderMesh(
        vertices[corners],
        np.arange(len(corners), dtype=np.int32).reshape(-1, sides),
        normalised(areas[visible]).repeat(sides, axis=0) if normals is None else normals[corners],
        geometry.colours[visible].repeat(sides, axis=0),
        tuple(each[corners] for each in uvs),
    )
