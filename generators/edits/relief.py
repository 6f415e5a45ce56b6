"""An edit's ground as it is drawn: a lattice of triangles, or a low-poly world's facets."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..algorithms.mesh.surface import Facets, Lattice
from ..algorithms.planar.polylines import sample_at, wrap_onto_map
from .area import Area


class Relief(Protocol):
    def at(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the height, the slope in degrees, and the rise since before the edit."""


@dataclass(frozen=True, eq=False)
class SmoothRelief:
    area: Area
    before: np.ndarray
    after: np.ndarray

    def at(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        grid = self.area.own
        before, after = (
            Lattice(grid.wrap.close(each), grid.cell_m).ground(places.real, places.imag)
            for each in (self.before, self.after)
        )
        return *after, after[0] - before[0]


@dataclass(frozen=True, eq=False)
class FacetedRelief:
    """`before` and `after` hold all of the map's vertices, and `facets` is their triangulation."""

    area: Area
    facets: Facets
    before: np.ndarray
    after: np.ndarray

    def at(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        on_map = wrap_onto_map(places + self.area.corner, self.area.grid)
        before, after = (
            self.facets.with_heights(each).ground(on_map.real, on_map.imag)
            for each in (self.before, self.after)
        )
        return *after, after[0] - before[0]

    def heights(self, former: np.ndarray) -> np.ndarray:
        """Return the area's heights, which are the `former` ones on facets that have not moved."""
        y, x = np.indices(former.shape).reshape(2, -1) * self.area.grid.cell_m
        height, _, rise = (each.reshape(former.shape) for each in self.at(x + 1j * y))
        return np.where(rise == 0, former, height)


def moved_vertices(
    area: Area, vertices: np.ndarray, rise: np.ndarray, height: np.ndarray, is_level: np.ndarray
) -> np.ndarray:
    """Return a low-poly world's vertices, raised by the map `rise` or set on levelled ground."""
    grid, (inside, places), moved = area.own, area.locate(vertices), vertices.copy()
    lift = Lattice(grid.wrap.close(rise), grid.cell_m).heights(places.real, places.imag)
    level, is_on_level = (sample_at(each, grid, places) for each in (height, is_level))
    moved[inside, 2] = np.where(is_on_level, level, vertices[inside, 2] + lift)
    return moved
