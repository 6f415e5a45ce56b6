"""Builds paths into smooth terrain, which has a vertex for each sample.

It levels the towns, finds a profile (profile.py), cuts and fills the ground to it, and corrects
what is still too steep (grading.py). Protected land keeps its height. Constants are set by eye.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import ndimage

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.planar.distances import distance
from ...algorithms.planar.earthworks import cut_and_fill
from ...algorithms.planar.polylines import clamp_to_map, sample_at
from ...core import portable
from ...core.filtering import maximum_filter_3x3
from ...core.grid import steepness
from ...core.stage import Arrays
from ...schema.water import Water
from ...terrain.water.channels import channel_depth
from .built import DECK_M, BuiltNetwork, with_decks
from .crossings import Crossing, crossing_mask, extend_bridge, find_crossings
from .grading import heights_at, lattice_weights, limit_grade
from .profile import Network
from .settings import PathSettings

# The fraction of the maximum grade that the profile uses. The rest is a margin for the error of
# sampling it on the grid.
_GRADE_FRACTION = 0.88
# How far a path on the bank lies above the water, and the bed of a ford below it.
_BANK_M, _FORD_M = 0.25, 0.18
# The greatest height of a path above the water at a ford, and above the land at a bridge's end.
_HIGH_BANK_M, _ELEVATED_M = 1.5, 2.5
# The standard deviation of the blur along a profile.
_SMOOTHING_M = 9


@dataclass
class _Earthworks:
    """The terrain, water and limits that the steps of building share."""

    settings: PathSettings
    network: Network
    arrays: Arrays
    fixed: np.ndarray
    towns: Any

    def __post_init__(self) -> None:
        grid, arrays, places = self.network.grid, self.arrays, self.network.places
        self.wet = arrays["water_kind"] != Water.NONE
        level = np.where(self.wet, arrays["water_level"], np.float32(-np.inf))
        side = 2 * int(self.network.half_m / grid.cell_m + 1.5) + 1
        beside = maximum_filter_3x3(level, grid.wrap)
        self.by_water = np.isfinite(beside)
        # At each point, the highest water level beside the road bed, or -inf.
        self.nearby_water_m = sample_at(
            ndimage.maximum_filter(level, side, mode=grid.wrap.modes()), grid, places
        )
        # Never cut a bank below the water beside it, or land below sea level.
        lowest = np.maximum(beside, self._sea_level_m())
        height = arrays["height"]
        self.lowest = np.minimum(height, lowest + np.float32(0.02))
        self.drained = fill_depressions(height, grid.base_m(height), grid.wrap) < height + 0.05
        self.surfaces = lattice_weights(grid, places)
        # At each point, the highest water level at the corners of its cell, or -inf.
        self.water_m = level.ravel()[self.surfaces[0][0]].max(axis=1)
        self.land = self._level_towns()

    def _sea_level_m(self) -> float:
        sea_m = self.network.grid.sea_level_m
        return -np.inf if sea_m is None else sea_m

    def _constrain(self, wanted: np.ndarray) -> np.ndarray:
        """Return the `wanted` heights where the terrain may change, and no lower than allowed."""
        return np.where(
            self.wet | self.fixed, self.arrays["height"], np.maximum(wanted, self.lowest)
        )

    def _level_towns(self) -> np.ndarray:
        """Return the terrain with a level pad under each town."""
        height, grid, towns = self.arrays["height"], self.network.grid, self.towns
        if not len(towns):
            return height
        centres, radius_m = towns.x + 1j * towns.y, towns.radius_m + grid.cell_m
        rim = centres[:, None] + radius_m[:, None] * portable.cis(0.5 * np.arange(13))
        depth_m = abs(sample_at(height, grid, clamp_to_map(rim, grid)) - towns.z[:, None]).max(
            axis=1
        )
        ends, levels = (centres, centres), (towns.z, towns.z)
        return self._constrain(cut_and_fill(height, grid, ends, levels, radius_m, 2 * depth_m)[0])

    def natural_profile(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the profile that ignores crossings, and each point's town height or NaN."""
        network, pads = self.network, np.full(len(self.network.points), np.nan)
        ground = np.maximum(heights_at(self.land, self.surfaces[1]), self.water_m)
        ground = network.smoothed(ground, max(_SMOOTHING_M / network.grid.cell_m, 1.5))
        for town in self.towns:
            inside = distance(network.places, complex(town.x, town.y), network.grid) < town.radius_m
            ground[inside] = pads[inside] = town.z
        return network.balanced(ground, _GRADE_FRACTION * self.settings.max_grade), pads

    def is_fordable(self, crossing: Crossing, z: np.ndarray) -> bool:
        """Tell whether the water is shallow and nearly level, and the profile `z` near it."""
        own, settings = crossing.points, self.settings
        corners, water_m = self.surfaces[0][0][own], self.water_m[own]
        water_m = water_m[np.isfinite(water_m)]
        return bool(
            self.arrays["water_depth"].ravel()[corners].max()
            <= channel_depth(np.array(settings.ford_m))
            and z[own].max() - water_m.min() < _HIGH_BANK_M
            and np.ptp(water_m) < settings.max_grade * self.network.grid.cell_m
        )

    def profile(
        self, natural: np.ndarray, pads: np.ndarray, crossings: list[Crossing]
    ) -> np.ndarray:
        """Return `natural`, bent to clear water and bridges, and to meet fords and towns."""
        network, grade = self.network, _GRADE_FRACTION * self.settings.max_grade
        low = np.fmax(np.maximum(self.nearby_water_m, self._sea_level_m()) + _BANK_M, pads)
        high = np.nan_to_num(pads, nan=np.inf)
        margin = int(2 * network.half_m / network.grid.cell_m) + 4
        for each in sorted(crossings, key=lambda each: each.is_bridge):
            own = each.points
            if each.is_bridge:
                low[own] = np.maximum(low[own], self.nearby_water_m[own] + DECK_M)
            else:
                low[max(own.start - margin, 0) : own.stop + margin] = -np.inf
                low[own] = high[own] = np.median(self.water_m[own][np.isfinite(self.water_m[own])])
        return np.maximum(
            np.minimum(natural, network.lower_envelope(high, grade)),
            network.upper_envelope(low, grade),
        )

    def _earthworks(self, z: np.ndarray, decks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the terrain after cut and fill, and a mask of the road beds."""
        network, grid, steps = self.network, self.network.grid, self.network.steps
        tilt = sample_at(steepness(self.land, grid), grid, network.places).clip(max=1.7)
        depth_m = abs(z - heights_at(self.land, self.surfaces[1])) + 1.5 * tilt * network.half_m
        ends = network.points[steps], network.points[steps + 1]
        fills = ~(decks[steps] | decks[steps + 1])
        wanted, bed = cut_and_fill(
            self.land, grid, ends, (z[steps], z[steps + 1]), network.half_m, depth_m[steps], fills
        )
        return self._constrain(wanted), bed

    def _ground(self, z: np.ndarray, decks: np.ndarray, fords: np.ndarray) -> np.ndarray:
        """Return the terrain with road beds and fords, and with no new depressions beside them."""
        grid, (height, bed) = self.network.grid, self._earthworks(z, decks)
        forded = np.zeros(grid.shape, bool)
        forded.flat[self.surfaces[0][0][fords]] = True
        forded &= self.wet & ~self.fixed
        shallow = self.arrays["water_level"][forded] - np.float32(_FORD_M)
        height[forded] = np.maximum(height[forded], shallow)
        # Fill the depressions that embankments have dammed. Those that existed before stay.
        filled = fill_depressions(height, grid.base_m(height), grid.wrap)
        return np.where(self.drained & ~(bed | self.wet | self.fixed), filled, height)

    def build(
        self, z: np.ndarray, crossings: list[Crossing]
    ) -> tuple[np.ndarray, np.ndarray, int | None]:
        """Return the land, the points' heights, and any point that is too steep."""
        network, is_elevated = (
            self.network,
            z - heights_at(self.land, self.surfaces[1]) > _ELEVATED_M,
        )
        for each in (each for each in crossings if each.is_bridge):
            extend_bridge(each, network, is_elevated)
        decks, fords = (crossing_mask(crossings, len(z), is_bridge=each) for each in (True, False))
        height = self._ground(z, decks, fords)
        values = np.r_[height.ravel(), z.astype(np.float32)]
        lowest = np.r_[
            np.where(self.fixed, height, self.lowest).ravel(), self.nearby_water_m + _BANK_M
        ]
        highest = np.full_like(values, 1e9)
        np.copyto(highest[: height.size], height.ravel(), where=self.fixed.ravel())
        bounds = lowest.clip(-1e9, out=lowest), highest
        surfaces = with_decks(self.surfaces, decks, height.size)
        rises_m = self.settings.max_grade * network.runs_m
        fault = limit_grade(values, bounds, surfaces, network.steps, rises_m)
        return values[: height.size].reshape(height.shape), heights_at(values, surfaces[0]), fault


def build_into_lattice(
    settings: PathSettings, network: Network, arrays: Arrays, fixed: np.ndarray, towns: Any
) -> BuiltNetwork:
    """Level the towns, and grade the terrain to the paths, with bridges and fords."""
    works = _Earthworks(settings, network, arrays, fixed, towns)
    natural, pads = works.natural_profile()
    crossings = find_crossings(network, np.isfinite(works.water_m))
    for each in crossings:
        each.is_bridge = not works.is_fordable(each, natural)
    while True:
        height, z, fault = works.build(works.profile(natural, pads, crossings), crossings)
        # A ford whose bed ended up above the water would dam the river. Bridge it, and build again.
        dry = (works.wet & (height >= arrays["water_level"])).ravel()
        corners = works.surfaces[0][0]
        dams = [e for e in crossings if not e.is_bridge and dry[corners[e.points]].any()]
        if not dams:
            break
        for each in dams:
            each.is_bridge = True
    # Where dry ground has changed, keep the water level below it.
    under = height - np.where(works.by_water, np.float32(0.01), np.float32(1))
    changed = (height != arrays["height"]) & ~works.wet
    level = np.where(changed, np.minimum(arrays["water_level"], under), arrays["water_level"])
    return BuiltNetwork({"height": height, "water_level": level}, z, crossings, fault)
