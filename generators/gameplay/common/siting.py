"""Scores the reachable ground, and places sites on the best of it."""

from functools import cached_property
from typing import Any

import numpy as np

from ...algorithms.mesh.surface import surface_of
from ...algorithms.planar.distances import distance_transform
from ...algorithms.planar.polylines import sample_at
from ...caves.surface import ground_at
from ...core import portable
from ...core.errors import OrogenError
from ...core.grid import Grid, blur, smoothstep
from ...core.stage import Arrays
from ...schema.caves import TRIANGLES, VERTICES
from ...schema.play_kinds import Site
from ...schema.play_tables import NONE, PATHS, SITES, STRUCTURES, WALLS
from ...schema.site_sizes import RADII_M
from .planning_grid import PlanningGrid
from .plots import Plots

# The arrays that a stage must declare in order to use `Siting`.
READS = (
    *("height", "slope", "water_depth", "water_kind", "forest", "mesh.vertices", "region"),
    *("reachable", SITES.name, *PATHS.names, STRUCTURES.name, *WALLS.names),
)
# For the sites that are placed after the caves are carved.
LATE_READS = (*READS, VERTICES, TRIANGLES)


class Siting(PlanningGrid):
    """A planning grid that also tracks the occupied ground and collects new sites.

    A stage orders the ground with `ranked`, reserves some with `claim`, records the sites with
    `add`, and returns `table()`.
    """

    def __init__(
        self, fine: Grid, arrays: Arrays, seed: int, size: float, within_towns: bool = False
    ) -> None:
        """`size` is the setting `sites.size`. With `within_towns`, a town's ground is free."""
        super().__init__(fine, arrays)
        self.plots, self.random = Plots(fine, arrays, within_towns), np.random.default_rng(seed)
        # Rounded as the table of sites stores it.
        self.size, self._surface = float(np.float32(size)), surface_of(fine, arrays)
        self._rows = [SITES.read_rows(arrays)]

    @cached_property
    def usable(self) -> np.ndarray:
        """Tell which samples are reachable and dry."""
        reachable, depth = (self.pick(self.arrays[name]) for name in ("reachable", "water_depth"))
        return (reachable > 0) & (depth == 0)

    def table(self) -> np.ndarray:
        """Return all sites so far, as the array that a world stores."""
        return np.vstack(self._rows)

    def sites(self) -> Any:
        """Return a copy of all sites so far, as records."""
        return SITES.records(self.table())

    def ground(self, places: np.ndarray) -> np.ndarray:
        """Return the height in metres of the ground's mesh at places, caves included."""
        return ground_at(places, self._surface, self.arrays)

    def radius_m(self, kind: Site) -> float:
        return RADII_M[kind] * self.size

    @cached_property
    def clearance_m(self) -> np.ndarray:
        """Return the distance to the nearest water, unreachable ground or non-wrapping edge."""
        whole = (self.mean(self.arrays["reachable"]) > 0.9) & (self.wet < 0.03)
        return distance_transform(self.usable & whole, self.grid)

    @cached_property
    def openness(self) -> np.ndarray:
        """Return 1 in a wide clearing, and 0 in a cramped place in the forest."""
        trees = blur(self.mean(self.arrays["forest"]), 10 * self.size, self.grid)
        return (1 - trees + smoothstep(0, 40 * self.size + self.grid.cell_m, self.clearance_m)) / 2

    @cached_property
    def from_paths_m(self) -> np.ndarray:
        """Return the distance to the nearest centre line of a path, road or street."""
        clear = np.ones(self.grid.shape, bool)
        points = PATHS.points(self.arrays)
        clear.flat[self.index(points[:, 0] + 1j * points[:, 1])] = False
        return distance_transform(clear, self.grid, edges=False)

    @cached_property
    def levelness(self) -> np.ndarray:
        """Return 1 where the ground under an object is level, and near 0 on a slope."""
        own = portable.tan(np.radians(self.pick(self.arrays["slope"]).clip(max=80)))
        return 1 / (1 + 6 * np.maximum(own, self.steepness))

    def add(self, kind: Site, places: np.ndarray, **columns: Any) -> np.ndarray:
        """Add sites on the ground, and return their row numbers. `columns` override defaults."""
        first, region = sum(map(len, self._rows)), self.arrays.get("region")
        defaults = {
            "z": self.ground(places),
            "yaw": self.random.uniform(0, 2 * np.pi, len(places)),
            "region": 0 if region is None else sample_at(region, self.fine, places),
            "scale": self.size,
            "radius_m": self.radius_m(kind),
            "owner": NONE,
            "year": NONE,
        }
        self._rows.append(SITES.rows(x=places.real, y=places.imag, kind=kind, **defaults | columns))
        return first + np.arange(len(places))

    def ranked(self, kind: Site, score: np.ndarray) -> np.ndarray:
        """Return the flat indices of usable ground, best first. Those too tight come last."""
        spots = np.flatnonzero(self.usable)
        cramped = self.clearance_m.ravel()[spots] < self.radius_m(kind) + self.grid.cell_m / 2
        order = np.argsort(-score.ravel()[spots].astype(np.float32), kind="stable")
        return spots[np.r_[order[~cramped[order]], order[cramped[order]]]]

    def claim(self, kind: Site, spots: np.ndarray, count: int, apart_m: float = 0) -> np.ndarray:
        """Claim the first `count` free `spots`, or as many as there are, and return them."""
        places = self.places.ravel()[spots]
        return spots[self.plots.take(places, self.radius_m(kind), count, apart_m)]

    def require(self, found: np.ndarray, count: int, what: str, setting: str) -> np.ndarray:
        """Return `found`, or raise an error that names `setting` if it has under `count`."""
        if len(found) < count:
            raise OrogenError(
                f"The ground that can be reached has room for {len(found)} of the {count} {what}."
                f" Lower {setting}, sites.size or paths.width_m, or raise"
                " walking.slope_degrees or the resolution."
            )
        return found
