"""Heights and slopes on the triangles that are drawn, so placed objects neither float nor sink.

Points are in metres from the map's south-west corner.
"""

from copy import copy

import numpy as np
from scipy.spatial import Delaunay

from ...core import portable
from ...core.grid import Grid
from ...core.jit import kernel
from ...core.lazy_maps import LazyMap, Map, windows_around
from ...core.stage import Arrays


def _degrees(east: np.ndarray, north: np.ndarray) -> np.ndarray:
    return np.degrees(portable.arctan(np.sqrt(east * east + north * north)))


@kernel
def _find_planes(
    height: np.ndarray,
    start: tuple[int, int],
    per_m: float,
    x: np.ndarray,
    y: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill `out` [3, n] with each point's height, dz/dx and dz/dy.

    `height` starts at the row and column `start` of the map. `per_m` is 1 / the cell size.
    """
    for index in range(len(x)):
        u, v = x[index] * per_m - start[1], y[index] * per_m - start[0]
        column = min(max(int(u), 0), height.shape[1] - 2)
        row = min(max(int(v), 0), height.shape[0] - 2)
        u, v = u - column, v - row
        south_west, north_east = height[row, column], height[row + 1, column + 1]
        corner = height[row, column + 1] if u > v else height[row + 1, column]
        first, second = corner - south_west, north_east - corner
        east, north = (first, second) if u > v else (second, first)
        out[0, index] = south_west + u * east + v * north
        out[1, index], out[2, index] = east * per_m, north * per_m


class Lattice:
    """A heightfield [y, x] as triangles, with each cell split from south-west to north-east.

    Beyond the edge, the nearest cell's triangles are extrapolated. Nothing wraps, so close a
    wrapping map first (`grid.wrap.close`).
    """

    def __init__(self, height: Map, cell_m: float) -> None:
        self._height, self._cell_m = height, cell_m

    def _planes(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        planes = np.empty((3, len(x)), np.float32)
        x, y = (np.ascontiguousarray(each, np.float32) for each in (x, y))
        height, per_m = self._height, 1 / self._cell_m
        if not isinstance(height, LazyMap):
            _find_planes(height, (0, 0), per_m, x, y, planes)
            return planes
        row, column = (
            (each.astype(float) * per_m).clip(0, side - 2).astype(int)
            for each, side in zip((y, x), height.shape, strict=True)
        )
        for own, (rows, columns) in windows_around(row, column, height.shape, side=2):
            part, first = np.empty((3, len(own)), np.float32), (rows.start, columns.start)
            window = np.ascontiguousarray(height[rows, columns])
            _find_planes(window, first, per_m, x[own], y[own], part)
            planes[:, own] = part
        return planes

    def heights(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self._planes(x, y)[0]

    def ground(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the height and the slope in degrees at points in metres."""
        z, east, north = self._planes(x, y)
        return z, _degrees(east, north)


@kernel
def _find_facets(
    corners: np.ndarray, neighbours: np.ndarray, points: np.ndarray, out: np.ndarray
) -> None:
    """Locate each point's triangle by a visibility walk from the previous point's triangle.

    The walk crosses any edge that the point lies beyond. It replaces SciPy's `find_simplex`, which
    calls LAPACK for each triangle, and LAPACK's threads can stall for a minute while a render
    occupies the cores.
    """
    facet = 0
    for index in range(len(points)):
        for _ in range(len(corners)):
            start = facet
            for side in range(3):
                a, b = corners[start, side - 2], corners[start, side - 1]
                east, north = points[index, 0] - a[0], points[index, 1] - a[1]
                inward = (b[0] - a[0]) * north - (b[1] - a[1]) * east
                if inward < -1e-9 and neighbours[start, side] >= 0:
                    facet = neighbours[start, side]
                    break
            if facet == start:
                break
        out[index] = facet


class Facets:
    """A low-poly terrain: the Delaunay triangulation (TIN) of rows of x, y and z.

    The vertices must span the whole map.
    """

    def __init__(self, vertices: np.ndarray) -> None:
        self._corner = vertices[:, :2].max(axis=0).astype(float)
        delaunay = Delaunay(vertices[:, :2])
        # Anticlockwise from above.
        self.triangles = delaunay.simplices.astype(np.int32)
        self._corners, self._neighbours = delaunay.points[self.triangles], delaunay.neighbors
        self._fit_planes(vertices)

    def with_heights(self, vertices: np.ndarray) -> "Facets":
        """Return the facets of vertices that differ from these only in z, which is quicker."""
        other = copy(self)
        other._fit_planes(vertices)
        return other

    def _fit_planes(self, vertices: np.ndarray) -> None:
        a, b, c = vertices[self.triangles].astype(float).transpose(1, 0, 2)
        normal = np.cross(b - a, c - a)
        self._east, self._north = -normal[:, 0] / normal[:, 2], -normal[:, 1] / normal[:, 2]
        self._offset = a[:, 2] - self._east * a[:, 0] - self._north * a[:, 1]

    def under(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return the index of the triangle under each point. Points are clamped to the map."""
        inside = np.column_stack([x, y]).clip(1e-7 * self._corner, (1 - 1e-7) * self._corner)
        facet = np.empty(len(inside), np.int32)
        _find_facets(self._corners, self._neighbours, inside, facet)
        return facet

    def weights(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the vertex indices [n, 3] and barycentric weights [n, 3] of the points."""
        facet = self.under(x, y)
        east, north = (self._corners[facet] - np.column_stack([x, y])[:, None]).transpose(2, 0, 1)
        areas = np.cross(east, north)
        return self.triangles[facet], areas / areas.sum(axis=1, keepdims=True)

    def ground(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the height and the slope in degrees at points in metres."""
        facet = self.under(x, y)
        z = self._offset[facet] + self._east[facet] * x + self._north[facet] * y
        return z.astype(np.float32), _degrees(self._east, self._north)[facet]


def surface_of(grid: Grid, arrays: Arrays) -> Lattice | Facets:
    """Return a world's terrain surface, without caves: `Facets` if low-poly, else `Lattice`."""
    if len(vertices := arrays["mesh.vertices"]):
        return Facets(vertices)
    return Lattice(grid.wrap.close(arrays["height"]), grid.cell_m)
