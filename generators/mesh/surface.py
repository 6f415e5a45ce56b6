"""The exact triangles that are drawn, so that what stands on them neither floats nor sinks."""

import numpy as np
from scipy.spatial import Delaunay

from ..grid import Grid
from ..stage import Arrays


def _degrees(east: np.ndarray, north: np.ndarray) -> np.ndarray:
    return np.degrees(np.arctan(np.hypot(east, north)))


class Lattice:
    """A quad per cell, folded from its south-west corner to its north-east one."""

    def __init__(self, height: np.ndarray, cell_m: float) -> None:
        self._height, self._cell_m = height, cell_m

    def ground(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the height and the slope in degrees at points in metres."""
        height, u, v = self._height, x / self._cell_m, y / self._cell_m
        column = u.astype(np.intp).clip(0, height.shape[1] - 2)
        row = v.astype(np.intp).clip(0, height.shape[0] - 2)
        u, v = u - column, v - row
        south_west, south_east = height[row, column], height[row, column + 1]
        north_west, north_east = height[row + 1, column], height[row + 1, column + 1]
        east = np.where(u > v, south_east - south_west, north_east - north_west)
        north = np.where(u > v, north_east - south_east, north_west - south_west)
        z = (south_west + u * east + v * north).astype(np.float32)
        return z, _degrees(east / self._cell_m, north / self._cell_m)


class Facets:
    """The Delaunay triangles of vertices that cover the map."""

    def __init__(self, vertices: np.ndarray) -> None:
        self._corner = vertices[:, :2].max(axis=0).astype(float)
        self._delaunay = Delaunay(vertices[:, :2])
        # Anticlockwise from above.
        self.triangles = self._delaunay.simplices.astype(np.int32)
        a, b, c = vertices[self.triangles].astype(float).transpose(1, 0, 2)
        normal = np.cross(b - a, c - a)
        self._east, self._north = -normal[:, 0] / normal[:, 2], -normal[:, 1] / normal[:, 2]
        self._offset = a[:, 2] - self._east * a[:, 0] - self._north * a[:, 1]

    def ground(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the height and the slope in degrees at points in metres."""
        inside = np.column_stack([x, y]).clip(1e-7 * self._corner, (1 - 1e-7) * self._corner)
        facet = self._delaunay.find_simplex(inside)
        z = self._offset[facet] + self._east[facet] * x + self._north[facet] * y
        return z.astype(np.float32), _degrees(self._east, self._north)[facet]


def surface_of(grid: Grid, arrays: Arrays) -> Lattice | Facets:
    if len(vertices := arrays["mesh.vertices"]):
        return Facets(vertices)
    return Lattice(grid.wrap.close(arrays["height"]), grid.cell_m)
