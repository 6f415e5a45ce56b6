"""Finds the ground nearest to a pin that suits its site, or says why there is none.

All constants are set by eye.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...algorithms.planar.distances import distance_to_segments
from ...algorithms.planar.polylines import clamp_to_map, sample_at, wrap_onto_map
from ...core import portable
from ...core.grid import Grid
from ...schema.play_kinds import Site
from ...schema.protection import protected
from ...schema.water import Water
from ..common.planning_grid import PlanningGrid

# The least share of a town's ground that is dry, and either level or near enough to the town's
# height for its pad to level it. An even slope of about 15 degrees allows that at life size.
_TOWN_FIT, _LEVEL_DEGREES, _LEVELLED_M = 0.55, 6, 8
# The radius of a town's square, which must be dry, as a share of the town's.
_SQUARE = 0.2
# A gate or a dungeon gets a terrace, so the ground beside it need not be walkable.
_TERRACE_DEGREES = 50
_RAYS = portable.cis(np.arange(12) * np.pi / 6)
# Points in a disc of radius 1: the centre, and rings that each stand for an equal area.
_DISC = np.r_[0, np.outer(np.sqrt([0.125, 0.375, 0.625, 0.875]), _RAYS).ravel()]


def places_around(place: complex, reach_m: float, grid: Grid) -> np.ndarray:
    """Return a place, and then points on the map within reach of it, the nearest first."""
    steps = np.arange(-16, 17)
    east, north = (each.ravel() for each in np.meshgrid(steps, steps))
    squares = east * east + north * north
    order = squares.argsort(kind="stable")[: np.count_nonzero(squares <= 16 * 16)]
    places = place + (east + 1j * north)[order] * (reach_m / 16)
    return wrap_onto_map(places[clamp_to_map(places, grid) == places], grid)


def approach_m(gate: Any, plan: PlanningGrid) -> float:
    """Return how far a path runs straight on either side of a pinned gate."""
    return max(1.5 * float(gate.radius_m), 2 * plan.grid.cell_m)


def near(places: np.ndarray, radius_m: np.ndarray | float, grid: Grid) -> np.ndarray:
    """Tell which samples lie within a radius of any of some places."""
    return distance_to_segments(grid, places, places, radius_m, grid.cell_m) < 0


@dataclass
class Ground:
    """The land before any path is built. `steepest` is the greatest walkable slope in degrees."""

    plan: PlanningGrid
    steepest: float

    @cached_property
    def _protected(self) -> np.ndarray:
        return protected(self.plan.fine, self.plan.arrays)

    def under(self, values: np.ndarray, places: np.ndarray, radius_m: float) -> np.ndarray:
        """Return a map's values [place, point] in a disc round each place, the centre first."""
        grid = self.plan.fine
        return sample_at(values, grid, clamp_to_map(places[:, None] + radius_m * _DISC, grid))

    def uphill(self, place: complex, radius_m: float) -> complex:
        """Return the gradient of the plane that best fits a disc, as rise over run east + north."""
        radius_m = max(radius_m, 1.5 * self.plan.fine.cell_m)
        z = self.under(self.plan.arrays["height"], np.array([place]), radius_m)[0].astype(float)
        east, north = (portable.total((z - z[0]) * each) for each in (_DISC.real, _DISC.imag))
        return complex(east, north) / (radius_m * (len(_DISC) - 1) / 4)

    def faults(self, kind: Site, places: np.ndarray, radius_m: float) -> dict[str, np.ndarray]:
        """Return what may be wrong with ground, the gravest first, and at which places it is."""
        plan, arrays, grid = self.plan, self.plan.arrays, self.plan.fine
        is_town, spots = kind == Site.TOWN, plan.index(places)
        water = self.under(arrays["water_kind"], places, radius_m * (_SQUARE if is_town else 0.6))
        corners = places[:, None] + radius_m * np.array([1 + 1j, -1 - 1j])
        found = {
            "It lies in the sea": water[:, 0] == Water.SEA,
            "It lies in a lake or a river": water[:, 0] != Water.NONE,
            "It lies on an island that no path reaches": (
                plan.land.flat[spots] & ~plan.mainland.flat[spots] & (kind != Site.FACTION)
            ),
            "It lies too near the water": water.any(axis=1) | ~plan.land.flat[spots],
            "It lies too near the map's edge": (clamp_to_map(corners, grid) != corners).any(axis=1),
        }
        if not is_town:
            slope = sample_at(arrays["slope"], grid, places)
            most, limit = self.steepest, "walking.slope_degrees allows"
            if kind in (Site.GATE, Site.DUNGEON) and most < _TERRACE_DEGREES:
                most, limit = _TERRACE_DEGREES, "its terrace can be cut into"
            steep = f"The ground slopes at {slope[0]:.0f}°, and {limit} {most:g}° at most"
            return found | {steep: slope > most}
        height, depth, slope = (
            self.under(arrays[name], places, radius_m)
            for name in ("height", "water_depth", "slope")
        )
        z = np.sort(height + depth)
        is_even = (abs(height - z[:, len(_DISC) // 2, None]) < _LEVELLED_M) | (
            slope < _LEVEL_DEGREES
        )
        least = _TOWN_FIT * len(_DISC)
        town = f"a town {2 * radius_m:.0f} m wide (sites.buildings and sites.size set that)"
        return found | {
            f"There is too much water for {town}": np.count_nonzero(depth == 0, axis=1) < least,
            f"The ground rises by {np.ptp(z[0]):.0f} m, which is more than can be levelled for"
            f" {town}": np.count_nonzero(is_even & (depth == 0), axis=1) < least,
            "The protect mask keeps this land from being levelled": self.under(
                self._protected, places, radius_m
            ).any(axis=1),
        }
