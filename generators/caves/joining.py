"""Stitches carved meshes into the terrain, so that both share their vertices along the seam.

The terrain's faces around a mesh's rim (its boundary) are removed. The gap is filled by a collar:
the Delaunay triangulation of the mesh's rim and the hole's. The edges of both are short compared
with the gap, so the triangulation contains them all without being constrained.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import Delaunay, KDTree

from ..algorithms.mesh.edge_collapse import boundary_vertices
from ..algorithms.mesh.geometry import concatenate_faces
from ..algorithms.mesh.render_mesh import area_normals, compact_indices
from ..algorithms.mesh.surface import Facets
from ..algorithms.planar.distances import circumcentres
from ..core import portable
from ..core.grid import Grid
from .rim import crossed_cells, rim_of

# In voxels. A terrain vertex closer than this to a rim could keep a rim edge out of the
# triangulation.
_RIM_CLEARANCE = 0.75


@dataclass(frozen=True)
class ZoneMesh:
    """A zone's mesh in world metres.

    `cells` [y, x] marks the cells of the voxel grid in which it replaces the terrain, and `corner`
    is the x and y of that grid's origin.
    """

    vertices: np.ndarray
    triangles: np.ndarray
    cells: np.ndarray
    corner: np.ndarray
    voxel_m: float

    def covers(self, places: np.ndarray) -> np.ndarray:
        """Tell which rows of x and y lie in the marked cells."""
        cells = ((places[:, :2] - self.corner) // self.voxel_m).astype(int)[:, ::-1]
        # Clamping is safe for points outside, since the outermost cells are never marked.
        return self.cells[tuple(cells.clip(0, np.subtract(self.cells.shape, 1)).T)]

    def outline(self) -> np.ndarray:
        """Return the x and y of the cell corners on the boundary of the marked area."""
        around = np.pad(self.cells, ((1, 0), (1, 0))).astype(np.uint8)
        count = around[1:, 1:] + around[:-1, 1:] + around[1:, :-1] + around[:-1, :-1]
        return self.corner + self.voxel_m * np.argwhere(count % 4)[:, ::-1]


def drop_closed_components(
    vertices: np.ndarray, triangles: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Keep only the connected components with a boundary: no floating rock or sealed cavities."""
    count, ends = len(vertices), (triangles[:, :2].ravel(), triangles[:, 1:].ravel())
    links = sparse.coo_matrix((np.ones(len(ends[0]), bool), ends), (count, count))
    parts = connected_components(links, directed=False)[1]
    held = np.isin(parts, np.unique(parts[boundary_vertices(triangles, count)]))
    used, triangles = compact_indices(triangles[held[triangles[:, 0]]])
    return vertices[used], triangles


# The terrain's vertices in and around a hole, and a function that tells which points lie in it.
Hole = tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]


def _covered(pieces: list[ZoneMesh], places: np.ndarray) -> np.ndarray:
    return np.any([each.covers(places) for each in pieces], axis=0)


def hole_in_lattice(
    pieces: list[ZoneMesh], height: np.ndarray, grid: Grid, holes: np.ndarray
) -> Hole:
    """Return the hole that `pieces` need in a grid terrain, and mark its cells in `holes`."""
    outline = np.vstack([each.outline() for each in pieces]) / grid.cell_m
    # In cells, from a cell's centre. Removing all cells this close to a rim keeps the hole's border
    # at least half a cell from it.
    gap = 0.55 + max(0.5, _RIM_CLEARANCE * max(each.voxel_m for each in pieces) / grid.cell_m)
    reach = int(gap) + 1
    first = (outline.min(axis=0).astype(int) - reach - 1).clip(0)
    last = (outline.max(axis=0).astype(int) + reach + 2).clip(max=holes.shape[::-1])
    y, x = np.mgrid[first[1] : last[1], first[0] : last[0]]
    middles = np.c_[x.ravel(), y.ravel()] + 0.5
    near = np.isfinite(KDTree(outline).query(middles, p=np.inf, distance_upper_bound=gap)[0])
    removed = (near | _covered(pieces, middles * grid.cell_m)).reshape(y.shape)
    holes[first[1] : last[1], first[0] : last[0]] |= removed
    row, column = (np.argwhere(ndimage.maximum_filter(np.pad(removed, (0, 1)), 2)) + first[::-1]).T

    def contains(places: np.ndarray) -> np.ndarray:
        cells = (places[:, 1::-1] // grid.cell_m).astype(int) - first[::-1]
        return removed[tuple(cells.clip(0, np.subtract(removed.shape, 1)).T)]

    return np.c_[column * grid.cell_m, row * grid.cell_m, height[row, column]], contains


def hole_in_facets(
    pieces: list[ZoneMesh], vertices: np.ndarray, grid: Grid, holes: np.ndarray
) -> Hole:
    """Return the hole that `pieces` need in a low-poly terrain.

    A facet is removed if a piece covers it, or if a rim enters or nears its circumcircle. The rest
    remain Delaunay triangles. Cells entirely within the hole are marked in `holes`.
    """
    facets = Facets(vertices)
    a, b, c = (vertices[facets.triangles][..., :2].astype(float) @ [1, 1j]).T
    centres = circumcentres(a, b, c)
    outline, voxel_m = np.vstack([e.outline() for e in pieces]), max(e.voxel_m for e in pieces)
    away_m = KDTree(outline).query(np.c_[centres.real, centres.imag])[0]
    removed = away_m < portable.absolute(centres - a) + 1.5 * voxel_m
    removed |= _covered(pieces, vertices[facets.triangles].mean(axis=1))

    def contains(places: np.ndarray) -> np.ndarray:
        return removed[facets.under(places[:, 0], places[:, 1])]

    corners = vertices[np.unique(facets.triangles[removed])].astype(float)
    first = (corners[:, :2].min(axis=0) // grid.cell_m).astype(int).clip(0)
    last = (corners[:, :2].max(axis=0) // grid.cell_m + 1).astype(int).clip(max=holes.shape[::-1])
    y, x = np.mgrid[first[1] : last[1], first[0] : last[0]]
    inside = contains((np.c_[x.ravel(), y.ravel()] + 0.5) * grid.cell_m).reshape(y.shape)
    border = crossed_cells(rim_of(vertices, facets.triangles[removed]), grid.cell_m) - first[::-1]
    inside[tuple(border.clip(0, np.subtract(inside.shape, 1)).T)] = False
    holes[first[1] : last[1], first[0] : last[0]] |= inside
    return corners, contains


def stitch(pieces: list[ZoneMesh], hole: Hole) -> tuple[np.ndarray, np.ndarray]:
    """Merge `pieces` into one mesh, with a collar of triangles out to the border of the hole."""
    (land, contains), own = hole, [each.vertices for each in pieces]
    vertices, triangles = (
        np.vstack(own),
        concatenate_faces(own, [each.triangles for each in pieces]),
    )
    rim = np.flatnonzero(boundary_vertices(triangles, len(vertices)))
    land = land[~_covered(pieces, land)]
    clear_m = _RIM_CLEARANCE * max(each.voxel_m for each in pieces)
    land = land[KDTree(vertices[rim, :2]).query(land[:, :2])[0] > clear_m]
    numbers = np.r_[rim, len(vertices) + np.arange(len(land))]
    vertices = np.vstack([vertices, land])
    places = vertices[numbers, :2]
    collar = numbers[Delaunay(places - places.mean(axis=0)).simplices]
    # Drop the slivers that rounding creates from collinear samples on the convex hull.
    collar = collar[abs(area_normals(vertices, collar)[:, 2]) > 1e-6 * clear_m**2]
    middles = vertices[collar].mean(axis=1)
    return vertices, np.vstack([triangles, collar[contains(middles) & ~_covered(pieces, middles)]])
