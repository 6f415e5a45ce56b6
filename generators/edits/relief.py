"""An edit's ground as it is drawn: a lattice of triangles, or a low-poly world's facets."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.spatial import KDTree

from ..algorithms.mesh.surface import Facets, Lattice
from ..algorithms.planar.polylines import wrap_onto_map
from .area import Area
from .strokes import Stroke

_SAME_PLACE_M = 0.05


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
    stroke: Stroke, facets: Facets, vertices: np.ndarray, rise: np.ndarray
) -> np.ndarray:
    """Return a low-poly world's vertices, raised by the map `rise`.

    Each facet that a brush levels a part of is levelled whole.
    """
    area, grid = stroke.area, stroke.area.own
    (inside, places), moved = area.locate(vertices), vertices.copy()
    moved[inside, 2] += Lattice(grid.wrap.close(rise), grid.cell_m).heights(
        places.real, places.imag
    )
    if stroke.is_level.any():
        y, x = np.argwhere(stroke.is_level).T * grid.cell_m
        on_map = wrap_onto_map(x + 1j * y + area.corner, area.grid)
        corners = vertices[np.unique(facets.triangles[facets.under(on_map.real, on_map.imag)])]
        # By place, since a map that wraps has each vertex near its edge twice.
        levelled = KDTree(area.locate(corners)[1].view(float).reshape(-1, 2))
        is_level = levelled.query(places.view(float).reshape(-1, 2))[0] < _SAME_PLACE_M
        moved[inside[is_level], 2] = stroke.height[stroke.is_level].max()
    return moved
