"""Sews carved meshes into the heightfield, so that both have the same vertices at the seam.

The faces around a mesh's rim are taken out, and the gap is filled with the Delaunay triangles of
both rims. Each rim's edges are short against the gap, so they are all among those triangles.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import Delaunay, KDTree

from ..algorithms.mesh.edge_collapse import open_vertices
from ..algorithms.mesh.geometry import renumbered
from ..algorithms.mesh.render_mesh import compacted, face_areas
from ..algorithms.mesh.surface import Facets
from ..core.grid import Grid
from .rim import crossed_cells, rim_of

# In voxels. A vertex of the land that is nearer to a rim would break one of its edges.
_CLEAR = 0.75


@dataclass(frozen=True)
class ZoneMesh:
    """A zone's mesh, in metres, and the cells of its voxels in which it replaces the land."""

    vertices: np.ndarray
    triangles: np.ndarray
    cells: np.ndarray
    corner: np.ndarray
    voxel_m: float

    def covers(self, places: np.ndarray) -> np.ndarray:
        cells = ((places[:, :2] - self.corner) // self.voxel_m).astype(int)[:, ::-1]
        # The cells along the edge are never opened.
        return self.cells[tuple(cells.clip(0, np.subtract(self.cells.shape, 1)).T)]

    def outline(self) -> np.ndarray:
        """Return the corners of all opened cells that lie along the rim."""
        around = np.pad(self.cells, ((1, 0), (1, 0))).astype(np.uint8)
        count = around[1:, 1:] + around[:-1, 1:] + around[1:, :-1] + around[:-1, :-1]
        return self.corner + self.voxel_m * np.argwhere(count % 4)[:, ::-1]


def anchored(vertices: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Drop what does not reach the rim: rock that floats, and hollows with no way in."""
    count, ends = len(vertices), (triangles[:, :2].ravel(), triangles[:, 1:].ravel())
    links = sparse.coo_matrix((np.ones(len(ends[0]), bool), ends), (count, count))
    parts = connected_components(links, directed=False)[1]
    held = np.isin(parts, np.unique(parts[open_vertices(triangles, count)]))
    used, triangles = compacted(triangles[held[triangles[:, 0]]])
    return vertices[used], triangles


# The land's vertices in and around a hole, and a test for the places that lie in it.
Hole = tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]


def _covered(pieces: list[ZoneMesh], places: np.ndarray) -> np.ndarray:
    return np.any([each.covers(places) for each in pieces], axis=0)


def hole_in_lattice(
    pieces: list[ZoneMesh], height: np.ndarray, grid: Grid, holes: np.ndarray
) -> Hole:
    """This also marks the cells in `holes`."""
    outline = np.vstack([each.outline() for each in pieces]) / grid.cell_m
    # From a cell's middle. No rim may come within half a cell of the hole's border either.
    gap = 0.55 + max(0.5, _CLEAR * max(each.voxel_m for each in pieces) / grid.cell_m)
    reach = int(gap) + 1
    first = (outline.min(axis=0).astype(int) - reach - 1).clip(0)
    last = (outline.max(axis=0).astype(int) + reach + 2).clip(max=holes.shape[::-1])
    y, x = np.mgrid[first[1] : last[1], first[0] : last[0]]
    middles = np.c_[x.ravel(), y.ravel()] + 0.5
    near = np.isfinite(KDTree(outline).query(middles, p=np.inf, distance_upper_bound=gap)[0])
    own = (near | _covered(pieces, middles * grid.cell_m)).reshape(y.shape)
    holes[first[1] : last[1], first[0] : last[0]] |= own
    row, column = (np.argwhere(ndimage.maximum_filter(np.pad(own, (0, 1)), 2)) + first[::-1]).T

    def holds(places: np.ndarray) -> np.ndarray:
        cells = (places[:, 1::-1] // grid.cell_m).astype(int) - first[::-1]
        return own[tuple(cells.clip(0, np.subtract(own.shape, 1)).T)]

    return np.c_[column * grid.cell_m, row * grid.cell_m, height[row, column]], holds


def hole_in_facets(
    pieces: list[ZoneMesh], vertices: np.ndarray, grid: Grid, holes: np.ndarray
) -> Hole:
    """This also marks in `holes` the cells that lie wholly within it."""
    facets = Facets(vertices)
    a, b, c = (vertices[facets.triangles][..., :2].astype(float) @ [1, 1j]).T
    b, c = b - a, c - a
    centres = a - 1j * (b * abs(c) ** 2 - c * abs(b) ** 2) / (2 * (b * c.conj()).imag)
    outline, voxel_m = np.vstack([e.outline() for e in pieces]), max(e.voxel_m for e in pieces)
    away_m = KDTree(outline).query(np.c_[centres.real, centres.imag])[0]
    own = away_m < abs(centres - a) + 1.5 * voxel_m
    own |= _covered(pieces, vertices[facets.triangles].mean(axis=1))

    def holds(places: np.ndarray) -> np.ndarray:
        return own[facets.under(places[:, 0], places[:, 1])]

    corners = vertices[np.unique(facets.triangles[own])].astype(float)
    first = (corners[:, :2].min(axis=0) // grid.cell_m).astype(int).clip(0)
    last = (corners[:, :2].max(axis=0) // grid.cell_m + 1).astype(int).clip(max=holes.shape[::-1])
    y, x = np.mgrid[first[1] : last[1], first[0] : last[0]]
    inside = holds((np.c_[x.ravel(), y.ravel()] + 0.5) * grid.cell_m).reshape(y.shape)
    border = crossed_cells(rim_of(vertices, facets.triangles[own]), grid.cell_m) - first[::-1]
    inside[tuple(border.clip(0, np.subtract(inside.shape, 1)).T)] = False
    holes[first[1] : last[1], first[0] : last[0]] |= inside
    return corners, holds


def sewn(pieces: list[ZoneMesh], hole: Hole) -> tuple[np.ndarray, np.ndarray]:
    """Return pieces as one mesh, with a collar that fills the hole around them."""
    (land, holds), own = hole, [each.vertices for each in pieces]
    vertices, triangles = np.vstack(own), renumbered(own, [each.triangles for each in pieces])
    rim = np.flatnonzero(open_vertices(triangles, len(vertices)))
    land = land[~_covered(pieces, land)]
    clear_m = _CLEAR * max(each.voxel_m for each in pieces)
    land = land[KDTree(vertices[rim, :2]).query(land[:, :2])[0] > clear_m]
    numbers = np.r_[rim, len(vertices) + np.arange(len(land))]
    vertices = np.vstack([vertices, land])
    places = vertices[numbers, :2]
    collar = numbers[Delaunay(places - places.mean(axis=0)).simplices]
    # Rounding makes a triangle of three samples in a row, where they lie on the convex hull.
    collar = collar[abs(face_areas(vertices, collar)[:, 2]) > 1e-6 * clear_m**2]
    middles = vertices[collar].mean(axis=1)
    return vertices, np.vstack([triangles, collar[holds(middles) & ~_covered(pieces, middles)]])
