"""Designs the heights of paths along given lines, with their bridges, fords, tunnels and viaducts.

It leaves the land as it is, and works on a whole map or on a window of one. Each line gets its own
best profile (vertical.py), and the network's envelopes (profile.py) then make them agree where they
meet, clear the water, and pass through any heights that are given. Constants are set by eye.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.grid import Grid
from ...core.stage import Arrays
from ...schema.water import Water
from ...terrain.water.channels import channel_depth
from .built import DECK_M, BuiltNetwork
from .crossings import (
    Crossing,
    crossings_table,
    extend_bridge,
    find_crossings,
    structures_table,
)
from .grading import heights_at, lattice_weights
from .profile import Network
from .settings import PathSettings
from .vertical import COVER_M, best_profile, find_structures

# The fraction of the maximum grade that a profile uses. On a grid the rest is a margin for the
# error of sampling it, and on a surface of the path's own for rounding.
_GRID_FRACTION, _SURFACE_FRACTION = 0.88, 0.98
# How far a path on the bank lies above the water, and the most that it is raised for that.
_BANK_M, _HIGHEST_LEVEE_M = 0.25, 2.0
# The greatest height of a path above the water at a ford, and above the land at a bridge's end.
_HIGH_BANK_M, _ELEVATED_M = 1.5, 2.5
# The standard deviation of the blur along a profile, which gives it its vertical curves.
_SMOOTHING_M = 7
# A given height counts as missed beyond this.
_MISSED_M = 1.5


class Design(NamedTuple):
    """Paths as the tables hold them."""

    # Each line's points as rows of x, y and z.
    lines: list[np.ndarray]
    # Rows of `CROSSINGS` and of `STRUCTURES`, whose `path` is an index into `lines`.
    crossings: np.ndarray
    structures: np.ndarray
    # A place, as x + iy, at which the grade cannot be kept, if there is one.
    fault: complex | None


def as_design(network: Network, built: BuiltNetwork) -> Design:
    return Design(
        network.split(np.column_stack([network.places.real, network.places.imag, built.z])),
        crossings_table(built.crossings, network),
        structures_table(built.tunnel, built.viaduct, network),
        None if built.fault is None else complex(network.places[built.fault]),
    )


class Profiler:
    """Measures the land and the water under a network, and fits profiles to them.

    Attributes:
        ground_m: The height of the ground at each point.
        low_m: The lowest that each may lie, outside tunnels and fords.
        crossings: The bridges and fords. `fit` reads which is which.
    """

    def __init__(
        self,
        settings: PathSettings,
        network: Network,
        arrays: Arrays,
        pinned: np.ndarray,
        is_open: np.ndarray,
        floor_m: np.ndarray | float = -np.inf,
        grade_fraction: float = _GRID_FRACTION,
    ) -> None:
        """Per point: a height to meet or NaN, whether structures are barred, and a lower limit."""
        self._settings, self._network, self._arrays = settings, network, arrays
        self._pinned, self._is_open = pinned, is_open
        self._grade, grid = grade_fraction * settings.max_grade, network.grid
        self.surfaces = lattice_weights(grid, network.places)
        self.ground_m = heights_at(arrays["height"], self.surfaces[1])
        surface_m = self.ground_m + heights_at(arrays["water_depth"], self.surfaces[1])
        # The highest water at the corners of each point's cell, or -inf.
        self._water_m = self._water_at(self.surfaces[0][0])
        self._is_wet = np.isfinite(self._water_m)
        rows, columns = np.divmod(self.surfaces[0][0][:, :1], grid.columns)
        reach = int(settings.width_m / 2 / grid.cell_m) + 2
        y, x = np.meshgrid(*[np.unique([-reach, -1, 0, 1, 2, reach + 1])] * 2)
        rows, columns = grid.nearest(np.array([rows + y.ravel(), columns + x.ravel()]))
        nearby_m = self._water_at(rows * grid.columns + columns)
        if grid.sea_level_m is not None:
            nearby_m = np.maximum(nearby_m, grid.sea_level_m)
        # A stream further up a slope is no cause for a bank.
        is_uphill = (nearby_m > surface_m + _HIGHEST_LEVEE_M) & ~self._is_wet
        nearby_m = np.where(is_uphill, -np.inf, np.minimum(nearby_m, surface_m + _HIGHEST_LEVEE_M))
        self.low_m = np.maximum(nearby_m + np.where(self._is_wet, DECK_M, _BANK_M), floor_m)
        self.low_m[self._is_wet] = np.maximum(self.low_m, surface_m + DECK_M)[self._is_wet]
        self._natural = self._natural_profile(surface_m)
        is_low = self._natural < self.ground_m - COVER_M
        self._is_buried = is_low & (self._natural < self.low_m - 1) & ~is_open
        self._is_buried[np.r_[network.starts[:-1], network.starts[1:] - 1]] = False
        self.crossings = find_crossings(network, self._is_wet)
        for each in self.crossings:
            each.is_bridge = not self._is_fordable(each)

    def _water_at(self, samples: np.ndarray) -> np.ndarray:
        """Return the highest water level in each row of flat indices, or -inf."""
        kind, level = (
            self._arrays[name].ravel()[samples] for name in ("water_kind", "water_level")
        )
        return np.where(kind != Water.NONE, level, -np.inf).max(axis=1).astype(float)

    def _natural_profile(self, surface_m: np.ndarray) -> np.ndarray:
        """Return the profile that ignores fords, and tell the network where it has two levels."""
        network, is_free = self._network, np.isnan(self._pinned)
        ground = np.where(is_free, surface_m, self._pinned)
        # Aim at the water itself, so that a low bank can lead down to a ford.
        low = np.minimum(self.low_m, ground)
        parts = map(network.split, (ground, low, self._is_open | ~is_free))
        own = zip(network.lines, *parts, strict=True)
        z = np.concatenate(
            [best_profile(line, h, floor, is_open, self._grade) for line, h, floor, is_open in own]
        )
        sigma = max(_SMOOTHING_M / float(np.median(network.runs_m).clip(1e-3)), 0.5)
        self._network = replace(network, levels_m=z)
        return self._network.balanced(network.smoothed(z, sigma), self._grade)

    def _is_fordable(self, crossing: Crossing) -> bool:
        """Tell whether the water is shallow and nearly level, and the profile near it."""
        own, settings = crossing.points, self._settings
        corners, water_m = self.surfaces[0][0][own], self._water_m[own][self._is_wet[own]]
        return bool(
            self._arrays["water_depth"].ravel()[corners].max()
            <= channel_depth(np.array(settings.ford_m))
            and self._natural[own].max() - water_m.min() < _HIGH_BANK_M
            and np.ptp(water_m) < settings.max_grade * self._network.grid.cell_m
            and not self._is_buried[own].any()
        )

    def _heights(self) -> np.ndarray:
        """Return the natural profile, bent to clear water, and to meet fords and given heights."""
        network, high = self._network, np.nan_to_num(self._pinned, nan=np.inf)
        low = np.fmax(self.low_m, self._pinned)
        # A given height counts for more than a bank beside water.
        ceiling = np.fmax(network.lower_envelope(high, self._grade), self._pinned)
        low = np.where(self._is_wet, low, np.minimum(low, ceiling))
        margin = int(2 * network.half_m / network.grid.cell_m) + 4
        fords = [each.points for each in self.crossings if not each.is_bridge]
        for own in fords:
            around = slice(max(own.start - margin, 0), own.stop + margin)
            low[around] = np.where(self._is_wet[around], low[around], self._pinned[around])
        for own in fords:
            low[own] = high[own] = np.median(self._water_m[own][self._is_wet[own]])
        z = np.minimum(self._natural, network.lower_envelope(high, self._grade))
        while True:
            bounds = np.where(self._is_buried | ~(low > z), -np.inf, low)
            raised = np.maximum(z, network.upper_envelope(bounds, self._grade))
            # A tunnel that was lifted too near the water above it must cross over it instead.
            if not (exposed := self._is_buried & (raised > self.ground_m - COVER_M + 1)).any():
                return raised
            self._is_buried &= ~exposed

    def fit(self, is_rough: np.ndarray | bool = False) -> BuiltNetwork:
        """Return the heights and the structures, with no arrays.

        At points that are `is_rough`, a structure takes over from even a small cut or fill.
        """
        network, z = self._network, self._heights()
        above_m = z - heights_at(self._arrays["height"], self.surfaces[0])
        # Over water it is the height above the surface that makes a viaduct of a bridge.
        depth_m = heights_at(self._arrays["water_depth"], self.surfaces[1])
        clear_m = np.where(above_m > 0, above_m - depth_m, above_m)
        # In a twisted cell, the triangles and the bilinear ground lie far apart.
        off_m = np.maximum(abs(clear_m), abs(z - self.ground_m - depth_m))
        is_forced = self._is_buried | is_rough & (off_m > _ELEVATED_M)
        parts = map(network.split, (clear_m, self._is_open, is_forced))
        found = [find_structures(*each) for each in zip(network.lines, *parts, strict=True)]
        tunnel, viaduct = map(np.concatenate, zip(*found, strict=True))
        crossings, is_free = [], ~(tunnel | viaduct)
        is_bridge = np.zeros(len(z), bool)
        for each in self.crossings:
            is_bridge[each.points] = each.is_bridge
        for each in find_crossings(network, self._is_wet & is_free):
            each.is_bridge = bool(is_bridge[each.points].any())
            if each.is_bridge:
                extend_bridge(each, network, (above_m > _ELEVATED_M) & is_free)
            own = each.points
            # A bridge that runs on as a viaduct is part of it.
            beside = slice(max(own.start - 1, 0), own.stop + 1)
            is_inner = (
                own.start > network.starts[each.line] and own.stop < network.starts[each.line + 1]
            )
            if is_inner and viaduct[beside].any() and not tunnel[beside].any():
                viaduct[own] = True
            else:
                crossings.append(each)
        missed = np.flatnonzero(abs(z - self._pinned) > _MISSED_M)
        fault = int(missed[0]) if len(missed) else None
        return BuiltNetwork({}, z, crossings, tunnel, viaduct, fault)


def design_paths(
    settings: PathSettings,
    grid: Grid,
    arrays: Arrays,
    lines: list[np.ndarray],
    pinned: np.ndarray | None = None,
) -> Design:
    """Return the heights and the structures of roads that have a surface of their own.

    Args:
        settings: The grade, the width and the widest ford.
        grid: The grid of the map or the window.
        arrays: `height`, `water_depth`, `water_level` and `water_kind`.
        lines: Polylines of x + iy in metres from the grid's first sample, evenly spaced.
        pinned: For the points of all lines end to end, a height that it must have, or NaN. A fault
            marks one that cannot be met.
    """
    network = Network(grid, lines, settings.width_m)
    pinned = np.full(len(network.points), np.nan) if pinned is None else pinned.astype(float)
    is_open = ~np.isnan(pinned)
    profiler = Profiler(
        settings, network, arrays, pinned, is_open, grade_fraction=_SURFACE_FRACTION
    )
    return as_design(network, profiler.fit())
