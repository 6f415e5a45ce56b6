"""Flowing water for display: its currents, and which of it is too narrow for the grid.

    speed = 0.5 + 4 * sqrt(S)     in m/s, where S is the sine of the water's slope

Materials turn fast water white, so the speed also stands for turbulence: below a fall it stays high
and fades downstream. These serve the look only, and all constants are set by eye.
"""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ..algorithms.mesh.render_mesh import compact_indices
from ..pipeline.world import World
from ..terrain.water.falls.profile import Profile

UNDER_SEA_M = 0.1
PLUNGE_SPEED = 4.2
# A stream of fewer cells than this in width is a ribbon. A wider one would reach the plants on
# the banks.
_NARROW_CELLS = 1


def rows_of(places: np.ndarray) -> np.ndarray:
    """Return places x + iy as rows of x and y."""
    return np.column_stack([places.real, places.imag])


def velocity(way: np.ndarray, slope: np.ndarray, least: np.ndarray) -> np.ndarray:
    """Return [n, 3] in m/s, from unit directions x + iy, drops over run, and the least speeds."""
    unit = np.c_[rows_of(way), -slope] / np.sqrt(1 + slope * slope)[:, None]
    return (unit * np.maximum(0.5 + 4 * np.sqrt(-unit[:, 2]), least)[:, None]).astype(np.float32)


class Streams:
    """A world's rivers, as they are shown on cells of `cell_m`, by default its own.

    The methods take places as rows of x and y from the map's centre.

    Attributes:
        slope: The drop over run at each point of `profile`.
        plunge, fallen_m: The speed that a fall gives the water at each point, and how far that
            water has fallen. Both fade out below the fall.
        is_narrow: Whether the grid is too coarse for the river there. Low-poly rivers never are.
    """

    def __init__(self, world: World, cell_m: float | None = None) -> None:
        self.world, self.cell_m = world, cell_m or world.cell_m
        self.profile = profile = Profile.of(world.arrays, world.period)
        self.is_narrow = (profile.width_m < _NARROW_CELLS * self.cell_m) & (not world.low_poly)
        # A river's last point goes the way of the one before it.
        count = len(profile.places)
        start = np.maximum(np.minimum(np.arange(count), profile.last - 1), profile.first)
        run_m = profile.run_m[start].clip(1e-3)
        self._way = profile.offsets(start, profile.following[start]) / run_m
        self.slope = (profile.drop_m[start] / run_m).clip(0)
        self.plunge, self.fallen_m = np.zeros(count), np.zeros(count)
        for lip, foot in zip(*profile.waterfalls, strict=True):
            self.fallen_m[lip : foot + 1] = profile.level_m[lip] - profile.level_m[lip : foot + 1]
            reach_m = 1.5 * profile.width_m[foot] + 2 * np.sqrt(self.fallen_m[foot])
            below = np.arange(foot, profile.further(foot, reach_m) + 1)
            fading = (1 - (profile.along_m[below] - profile.along_m[foot]) / reach_m).clip(0)
            self.plunge[lip + 1 : foot] = PLUNGE_SPEED
            self.plunge[below] = PLUNGE_SPEED * fading
            self.fallen_m[below] = self.fallen_m[foot] * np.sqrt(fading)

    def _tree(self, places: np.ndarray) -> KDTree:
        return KDTree(rows_of(places) - self.world.grid.centre_m[:2])

    @cached_property
    def _points(self) -> KDTree:
        return self._tree(self.profile.places)

    def currents_at(self, places: np.ndarray) -> np.ndarray:
        """Return the velocity [n, 3] in m/s, along the nearest segment of a river."""
        if not len(self._way):
            return np.zeros((len(places), 3), np.float32)
        return velocity(self._way, self.slope, self.plunge)[self._points.query(places)[1]]

    def currents_on(self, vertices: np.ndarray, quads: np.ndarray, depth: np.ndarray) -> np.ndarray:
        """Like `currents_at`, by the slopes of a mesh, whose steps and pools the lines lack.

        Vertices that are not in `quads` lie still. Each depends on the quads within two of it.
        """
        current = np.zeros((len(vertices), 3), np.float32)
        if not (len(self._way) and len(quads)):
            return current
        used, quads = compact_indices(quads)
        vertices, is_wet = vertices[used].astype(float), depth[used] > 0
        nearest = self._points.query(vertices[:, :2])[1]
        # Fit a slope along the flow to each wet vertex's wet neighbours, by least squares.
        one = np.tile(quads, 3).ravel()
        other = np.hstack([np.roll(quads, shift, axis=1) for shift in (1, 2, 3)]).ravel()
        offsets = (vertices[other] - vertices[one]) * (is_wet[one] & is_wet[other])[:, None]
        ahead = (offsets[:, :2] * rows_of(self._way[nearest[one]])).sum(axis=1)
        rise, run = (np.bincount(one, ahead * e, len(used)) for e in (offsets[:, 2], ahead))
        slope = (-rise / run.clip(1e-6)).clip(0)
        is_shore = ~is_wet[one] & is_wet[other]
        if self.world.sea_level_m is not None:
            # The sea foams where a fall meets it.
            is_shore |= (vertices[one, 2] < self.world.sea_level_m) & is_wet[other]
        np.maximum.at(slope, one[is_shore], slope[other[is_shore]])
        current[used] = velocity(self._way[nearest], slope, self.plunge[nearest])
        return current

    @cached_property
    def _wide(self) -> tuple[KDTree, np.ndarray]:
        """Return the places of the water that the grid can show, and how far it reaches there."""
        profile, pools, is_wide = self.profile, self.profile.plunge_pools(), ~self.is_narrow
        shows = pools.radius_m > 1.5 * self.cell_m
        reach_m = np.hypot(0.8 * profile.width_m + self.cell_m / 2, 0.6 * profile.run_m)
        places = np.r_[profile.places[is_wide], pools.place[shows]]
        # A query that finds nothing gives the index after the last.
        return self._tree(places), np.r_[reach_m[is_wide], 1.5 * pools.radius_m[shows], 0]

    def is_ribbon(self, places: np.ndarray) -> np.ndarray:
        """Tell at which places in a river ribbons.py draws the water."""
        if not self.is_narrow.any():
            return np.zeros(len(places), bool)
        away_m, nearest = self._points.query(places)
        is_near = away_m < 2 * self.cell_m + self.profile.run_m.max()
        tree, reach_m = self._wide
        from_wide_m, wide = tree.query(places, distance_upper_bound=reach_m.max())
        return self.is_narrow[nearest] & is_near & (from_wide_m >= reach_m[wide])
