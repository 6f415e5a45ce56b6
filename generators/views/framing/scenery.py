"""The input of the search for a view (`Scenery`), and its result (`View`)."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ...core.grid import Grid
from ...core.settings import Spec
from ..waters import HORIZON

VIEW = Spec(
    "choice",
    "View",
    "Where the camera stands",
    choices=("auto", "aerial", "ground", "model", "arch", "cave"),
)
SENSOR_MM = 36
TREE_M = 17


@dataclass(frozen=True)
class Scenery:
    """The fields [y, x] that matter to a view, on a closed grid.

    Positions are in metres from the map's centre.
    """

    grid: Grid
    height: np.ndarray
    # The depth of water in metres.
    depth: np.ndarray
    forest: np.ndarray
    # A number for each kind of ground, such as rock or marsh.
    kinds: np.ndarray
    # Rows of x and y of the objects that are tall enough to block a view.
    obstacles: np.ndarray
    low_poly: bool
    # Rows of x, y and scale of the towns, which a view should show.
    towns: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    # For a box that stands in its world: rows of x, y and `tops` of the land around it.
    environs: np.ndarray | None = None

    @cached_property
    def surface(self) -> np.ndarray:
        """The height of the ground, or of the water on it."""
        return self.height + self.depth

    @cached_property
    def tops(self) -> np.ndarray:
        """The heights that block a view: the surface, plus the canopy where there is forest."""
        return self.surface + np.float32(TREE_M) * (self.forest > 0.4)

    @cached_property
    def _environs_tree(self) -> KDTree:
        assert self.environs is not None
        return KDTree(self.environs[:, :2], compact_nodes=False, balanced_tree=False)

    def tops_at(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return `tops` at any places, also on the land around a box."""
        found = self.tops.ravel()[self.cells(x, y)]
        if self.environs is not None:
            out = ~self.contains(x, y)
            found[out] = self.environs[self._environs_tree.query(np.c_[x[out], y[out]])[1], 2]
        return found

    @cached_property
    def world_size_m(self) -> float:
        """The size of the map, or for a box that stands in its world, the size of that."""
        if self.environs is None:
            return self.grid.size_m
        return float(abs(self.environs[:, :2]).max()) / HORIZON

    @property
    def faces_south(self) -> bool:
        """Whether the southern quarter of the map is all sea, as for a coast seen from offshore."""
        sea_m = self.grid.sea_level_m
        return sea_m is not None and bool(self.height[: self.grid.rows // 4 + 1].max() < sea_m)

    @property
    def floor_m(self) -> float:
        """The height of the base, when the world is shown as a solid block."""
        return float(self.height.min()) - 0.015 * self.grid.size_m

    def cells(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return flat indices of the nearest samples. Beyond its edges, the map is mirrored."""
        row, column = (
            last
            - abs(np.rint(place / self.grid.cell_m + last / 2).astype(np.int32) % (2 * last) - last)
            for place, last in ((y, self.grid.rows - 1), (x, self.grid.columns - 1))
        )
        return row * self.grid.columns + column

    def contains(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return (abs(x) <= self.grid.width_m / 2) & (abs(y) <= self.grid.length_m / 2)


@dataclass(frozen=True)
class View:
    """A camera and a sun. Angles are in radians, and bearings run clockwise from north."""

    position: tuple[float, float, float]
    bearing: float
    # Above the horizon.
    pitch: float
    lens_mm: float
    sun_bearing: float
    # The sun's elevation above the horizon.
    sun_height: float
    # The vertical lens shift, in widths of the picture.
    shift: float = 0
