"""A mesh's topology, laid flat on the map.

A "place" is x + iy, from 0 at the map's south-west corner to 1 + 1j at its north-east one.
"""

from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np

from ....generators.algorithms.mesh.geometry import Geometry
from ....generators.core.grid import Grid
from ...data.meshes import read_values
from .locating import ranks

# Some of a mesh's elements: their indices, for each of Blender's domains.
Subset = dict[str, np.ndarray]


def places_of(points: np.ndarray, grid: Grid) -> np.ndarray:
    """Return the places of points, which are in metres from the map's centre."""
    x, y = np.nan_to_num(points[:, :2]).clip(-1e9, 1e9).T.astype(float)
    return x / grid.width_m + 0.5 + 1j * (y / grid.length_m + 0.5)


@dataclass(frozen=True, eq=False)
class Layout:
    # The place of each vertex.
    places: np.ndarray
    # The vertex and the edge at each corner. A layout that is not in Blender yet has no edges.
    vertex_at: np.ndarray
    edge_at: np.ndarray
    # The number of corners of each face.
    sizes: np.ndarray

    @classmethod
    def of_mesh(cls, mesh: bpy.types.Mesh, places: np.ndarray) -> "Layout":
        starts = np.empty(len(mesh.polygons), np.int32)
        mesh.polygons.foreach_get("loop_start", starts)
        vertex_at, edge_at = (
            read_values(mesh.attributes[name], "value", 1, np.int32).ravel()
            for name in (".corner_vert", ".corner_edge")
        )
        return cls(places, vertex_at, edge_at, np.diff(starts, append=np.int32(len(vertex_at))))

    @classmethod
    def of_geometry(cls, geometry: Geometry, grid: Grid) -> "Layout":
        counts = len(geometry.faces), len(geometry.triangles)
        sizes = np.array([geometry.faces.shape[1], 3], np.int32).repeat(counts)
        return cls(places_of(geometry.vertices, grid), geometry.corners, sizes[:0], sizes)

    @cached_property
    def starts(self) -> np.ndarray:
        """The first corner of each face."""
        return self.sizes.cumsum() - self.sizes

    @cached_property
    def face_at(self) -> np.ndarray:
        return np.arange(len(self.sizes), dtype=np.int32).repeat(self.sizes)

    @cached_property
    def next_corner(self) -> np.ndarray:
        following = np.arange(1, len(self.vertex_at) + 1, dtype=np.int32)
        following[self.starts + self.sizes - 1] = self.starts
        return following

    @cached_property
    def centres(self) -> np.ndarray:
        return np.add.reduceat(self.places[self.vertex_at], self.starts) / self.sizes

    @cached_property
    def fans(self) -> np.ndarray:
        """The three corners of each triangle, with each face cut into a fan."""
        first, step = self.starts.repeat(self.sizes - 2), ranks(self.sizes - 2)
        return np.c_[first, first + step + 1, first + step + 2].astype(np.int32)

    @cached_property
    def triangles(self) -> np.ndarray:
        """The places of the corners in `fans`."""
        return self.places[self.vertex_at[self.fans]]

    @cached_property
    def rim(self) -> np.ndarray:
        """The corners whose edge has no second face."""
        return np.flatnonzero(np.bincount(self.edge_at)[self.edge_at] == 1)

    def sides(self, corners: np.ndarray) -> np.ndarray:
        """Return the places at both ends of the edge that leaves each corner."""
        return self.places[self.vertex_at[np.c_[corners, self.next_corner[corners]]]]

    def element_at(self, domain: str) -> np.ndarray:
        """Return the element of a domain that each corner belongs to."""
        if domain == "CORNER":
            return np.arange(len(self.vertex_at))
        if domain == "FACE":
            return self.face_at
        return self.vertex_at if domain == "POINT" else self.edge_at

    def cropped(self, is_kept: np.ndarray) -> tuple["Layout", Subset]:
        """Return the layout of some faces alone, and which elements it has."""
        corners = np.flatnonzero(is_kept[self.face_at])
        vertices, vertex_at = _renumbered(self.vertex_at[corners])
        edges, edge_at = _renumbered(self.edge_at[corners] if len(self.edge_at) else self.edge_at)
        subset = {"POINT": vertices, "EDGE": edges, "CORNER": corners}
        layout = Layout(self.places[vertices], vertex_at, edge_at, self.sizes[is_kept])
        return layout, subset | {"FACE": np.flatnonzero(is_kept)}


def _renumbered(indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Like `np.unique` with its inverse, but without sorting."""
    is_used = np.bincount(indices) > 0
    return np.flatnonzero(is_used), (is_used.cumsum(dtype=np.int32) - 1)[indices]


def _indices(keys: np.ndarray, among: np.ndarray) -> np.ndarray | None:
    """Return where each key is `among` others, or None if one is missing or repeated."""
    order = np.argsort(among, kind="stable")
    found = order[np.searchsorted(among[order], keys).clip(max=len(among) - 1)]
    return found if (among[found] == keys).all() and np.bincount(found).max() == 1 else None


def _face_keys(vertex_at: np.ndarray, layout: Layout) -> np.ndarray:
    """Return a hash of each face's vertices, whatever their order."""
    mixed = (vertex_at.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return np.add.reduceat(mixed ^ (mixed >> np.uint64(32)), layout.starts)


def place_keys(places: np.ndarray, grid: Grid) -> np.ndarray:
    """Return integers that are equal for places that only rounding sets apart."""
    x, y = places.real * (grid.columns - 1), places.imag * (grid.rows - 1)
    return (np.rint(32 * y).astype(np.int64) << 32) + np.rint(32 * x).astype(np.int64)


def subset_of(part: Layout, whole: Layout, grid: Grid) -> Subset | None:
    """Return the vertices and faces of `whole` that `part` has, or None if it has others too."""
    if len(part.places) > len(whole.places) or len(part.sizes) > len(whole.sizes):
        return None
    vertices = _indices(place_keys(part.places, grid), place_keys(whole.places, grid))
    if vertices is None:
        return None
    faces = _indices(_face_keys(vertices[part.vertex_at], part), _face_keys(whole.vertex_at, whole))
    return None if faces is None else {"POINT": vertices, "FACE": faces}


def cropped_geometry(land: Geometry, layout: Layout, subset: Subset) -> Geometry:
    """Return some of a geometry's vertices and faces, whose layout is given."""
    vertices, faces = subset["POINT"], subset["FACE"]
    width = land.faces.shape[1]
    end = width * np.count_nonzero(faces < len(land.faces))
    return Geometry(
        land.vertices[vertices],
        layout.vertex_at[:end].reshape(-1, width),
        land.colours[faces if land.flat else vertices],
        land.flat,
        attributes={name: each[vertices] for name, each in land.attributes.items()},
        face_numbers={name: each[faces] for name, each in land.face_numbers.items()},
        triangles=layout.vertex_at[end:].reshape(-1, 3),
    )
