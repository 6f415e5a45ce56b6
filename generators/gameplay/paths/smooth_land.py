"""Builds paths into smooth terrain, which has a vertex for each sample.

It levels the towns, designs the profiles (design.py), cuts and fills the ground to them, and
corrects what is still too steep (grading.py). A bed is over two cells wide, so where the cells are
wide and the hillside steep, it keeps a share of the hillside's slope. Banks steepen with the land.
Protected land keeps its height. Constants are set by eye.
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
from .built import BuiltNetwork, has_room_for_structures, with_decks
from .crossings import crossing_mask
from .design import Profiler
from .grading import heights_at, lattice_weights, limit_grade, values_at
from .profile import Network
from .settings import PathSettings

# The most that the ground moves, unless a path cannot keep to its grade otherwise.
MOST_EARTHWORK_M = 10
# The most that it moves only to make a bed or a town level.
_MOST_LEVELLING_M = 8
# The rise over run of a bank on level ground.
_BANK_SLOPE = 0.5
# How far the bed of a ford lies below the water.
_FORD_M = 0.18
# The most builds in which rough ground is given to structures.
_TRIES = 3


@dataclass
class _Earthworks:
    """The terrain, water and limits that the steps of building share."""

    settings: PathSettings
    network: Network
    arrays: Arrays
    fixed: np.ndarray
    towns: Any

    def __post_init__(self) -> None:
        grid, arrays = self.network.grid, self.arrays
        self.wet = arrays["water_kind"] != Water.NONE
        level = np.where(self.wet, arrays["water_level"], np.float32(-np.inf))
        beside = maximum_filter_3x3(level, grid.wrap)
        self.by_water = np.isfinite(beside)
        # Never cut a bank below the water beside it, or land below sea level.
        lowest = np.maximum(beside, -np.inf if grid.sea_level_m is None else grid.sea_level_m)
        height = arrays["height"]
        self.lowest = np.minimum(height, lowest + np.float32(0.02))
        self.drained = fill_depressions(height, grid.base_m(height), grid.wrap) < height + 0.05
        self.surfaces = lattice_weights(grid, self.network.places)
        self.banks = np.maximum(1.2 * steepness(height, grid) + 0.2, _BANK_SLOPE)
        self.land = self._level_towns()
        self.has_structures = has_room_for_structures(grid)
        self.most_m = MOST_EARTHWORK_M if self.has_structures else 10_000

    def _constrain(self, wanted: np.ndarray, most_m: float) -> np.ndarray:
        """Return the `wanted` heights, as far as the terrain may change."""
        height = self.arrays["height"]
        wanted = np.maximum(wanted.clip(height - most_m, height + most_m), self.lowest)
        return np.where(self.wet | self.fixed, height, wanted)

    def _level_towns(self) -> np.ndarray:
        """Return the terrain with a pad under each town, which is level if the slope allows."""
        height, grid, towns = self.arrays["height"], self.network.grid, self.towns
        if not len(towns):
            return height
        centres, radius_m = towns.x + 1j * towns.y, towns.radius_m + grid.cell_m
        rim = centres[:, None] + radius_m[:, None] * portable.cis(0.5 * np.arange(13))
        depth_m = abs(sample_at(height, grid, clamp_to_map(rim, grid)) - towns.z[:, None])
        depth_m = depth_m.max(axis=1).clip(max=_MOST_LEVELLING_M)
        ends, levels = (centres, centres), (towns.z, towns.z)
        wanted, _ = cut_and_fill(height, grid, ends, levels, radius_m, 2 * depth_m, bank=self.banks)
        return self._constrain(wanted, _MOST_LEVELLING_M)

    def profiler(self) -> Profiler:
        """Return a profiler for paths that are level with the pads, and in the open on them."""
        network, ground = self.network, heights_at(self.land, self.surfaces[1])
        pinned, in_town = np.full(len(ground), np.nan), np.zeros(len(ground), bool)
        for town in self.towns:
            inside = distance(network.places, complex(town.x, town.y), network.grid) < town.radius_m
            pinned[inside & (abs(ground - town.z) < 0.5)] = town.z
            in_town |= inside
        # The limit of the cut, where the water beside a path sets one.
        lowest = np.maximum(self.lowest.ravel()[self.surfaces[1][0]], ground[:, None] - 1e3)
        floor_m = (lowest * self.surfaces[1][1]).sum(axis=1)
        arrays, is_open = {**self.arrays, "height": self.land}, in_town | (not self.has_structures)
        return Profiler(self.settings, network, arrays, pinned, is_open, floor_m)

    def _kept_slope(self, z: np.ndarray, ground: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the share of the side slope that the bed keeps, and the depth at its edge."""
        network, points = self.network, self.network.points
        tangent = np.concatenate([np.gradient(line) for line in network.lines])
        aside = 1j * tangent * (network.half_m / portable.absolute(tangent).clip(1e-9))
        edges = values_at(self.land, network.grid, np.r_[points + aside, points - aside])
        tilt_m = ndimage.maximum_filter1d(abs(edges.reshape(2, -1) - ground).max(axis=0), 3)
        spare_m = (_MOST_LEVELLING_M - abs(z - ground)).clip(0)
        # A bed that is as narrow as its path has walls to hold it, and is always level.
        least = min(self.settings.width_m / 2 / network.half_m, 1) ** 2
        levelled = network.smoothed((spare_m / tilt_m.clip(1e-3)).clip(least, 1), 1.5)
        return 1 - levelled, abs(z - ground) + levelled * tilt_m

    def _earthworks(self, plan: BuiltNetwork, decks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the terrain after cut and fill, and a mask of the road beds."""
        network, z, ground = self.network, plan.z, heights_at(self.land, self.surfaces[1])
        is_structure, steps = plan.tunnel | plan.viaduct, network.steps
        steps = steps[~(is_structure[steps] | is_structure[steps + 1])]
        kept, depth_m = (each[steps] for each in self._kept_slope(z, ground))
        wanted, bed = cut_and_fill(
            self.land,
            network.grid,
            (network.points[steps], network.points[steps + 1]),
            (z[steps] - kept * ground[steps], z[steps + 1] - kept * ground[steps + 1]),
            network.half_m,
            depth_m.clip(max=MOST_EARTHWORK_M),
            fills=~(decks[steps] | decks[steps + 1]),
            bank=self.banks,
            kept=kept,
        )
        return self._constrain(wanted, self.most_m - 0.5), bed

    def _ground(self, plan: BuiltNetwork, decks: np.ndarray, fords: np.ndarray) -> np.ndarray:
        """Return the terrain with road beds and fords, and with no new depressions beside them."""
        grid, (height, bed) = self.network.grid, self._earthworks(plan, decks)
        forded = np.zeros(grid.shape, bool)
        forded.flat[self.surfaces[0][0][fords]] = True
        forded &= self.wet & ~self.fixed
        shallow = self.arrays["water_level"][forded] - np.float32(_FORD_M)
        height[forded] = np.maximum(height[forded], shallow)
        # Fill the depressions that embankments have dammed. Those that existed before stay.
        filled = fill_depressions(height, grid.base_m(height), grid.wrap)
        return np.where(self.drained & ~(bed | self.wet | self.fixed), filled, height)

    def build(self, plan: BuiltNetwork, low_m: np.ndarray) -> BuiltNetwork:
        """Return `plan` with the land, the final heights, and any point that is too steep."""
        network, z, natural = self.network, plan.z, self.arrays["height"].ravel()
        decks, fords = (crossing_mask(plan.crossings, len(z), is_bridge=e) for e in (True, False))
        decks |= plan.tunnel | plan.viaduct
        # The ground need not meet the point at which one structure ends and the next begins.
        is_inner = np.isin(np.arange(len(z)), network.steps) & np.isin(
            np.arange(len(z)), network.steps + 1
        )
        built = plan.tunnel | plan.viaduct
        decks |= is_inner & np.roll(built, 1) & np.roll(built, -1)
        height = self._ground(plan, decks, fords)
        # Only the vertices under the paths take part, followed by the heights of the decks.
        used, index = np.unique(self.surfaces[0][0], return_inverse=True)
        own = [(index.reshape(-1, 4), weights) for _, weights in self.surfaces]
        surfaces = with_decks(own, decks, len(used))
        values, fixed = np.r_[height.ravel()[used], z.astype(np.float32)], self.fixed.ravel()[used]
        lowest = np.where(fixed, natural[used], self.lowest.ravel()[used])
        lowest = np.r_[lowest, np.where(plan.tunnel, -1e9, np.minimum(low_m, z))].clip(-1e9)
        highest = np.r_[np.where(fixed, natural[used], 1e9), np.full(len(z), 1e9)]
        middle = np.r_[natural[used], z]
        leeway = np.r_[np.full(len(used), self.most_m - 0.01), np.ones(len(z))]
        rises_m, soft = self.settings.max_grade * network.runs_m, (middle - leeway, middle + leeway)
        fault = limit_grade(values, (lowest, highest), surfaces, network.steps, rises_m, soft)
        height.flat[used] = values[: len(used)]
        return plan._replace(
            arrays={"height": height}, z=heights_at(values, surfaces[0]), fault=fault
        )


def build_into_lattice(
    settings: PathSettings, network: Network, arrays: Arrays, fixed: np.ndarray, towns: Any
) -> BuiltNetwork:
    """Level the towns, and grade the terrain to the paths between their structures."""
    works = _Earthworks(settings, network, arrays, fixed, towns)
    profiler, corners = works.profiler(), works.surfaces[0][0]
    is_rough, tries = np.zeros(len(corners), bool), _TRIES
    while True:
        built = works.build(profiler.fit(is_rough), profiler.low_m)
        height, tries = built.arrays["height"], tries - 1
        # Where wide cells had to move too far to carry the grade, try with structures.
        moved_m = abs(height.ravel()[corners] - arrays["height"].ravel()[corners]).max(axis=1)
        newly_rough = (moved_m > works.most_m + 0.1) & ~is_rough & (tries > 0)
        is_rough |= newly_rough
        # A ford whose bed ended up above the water would dam the river. Bridge it, and build again.
        dry = (works.wet & (height >= arrays["water_level"])).ravel()
        dams = [e for e in profiler.crossings if not e.is_bridge and dry[corners[e.points]].any()]
        if not dams and not newly_rough.any():
            break
        for each in dams:
            each.is_bridge = True
    # Where dry ground has changed, keep the water level below it.
    under = height - np.where(works.by_water, np.float32(0.01), np.float32(1))
    changed = (height != arrays["height"]) & ~works.wet
    level = np.where(changed, np.minimum(arrays["water_level"], under), arrays["water_level"])
    return built._replace(arrays={"height": height, "water_level": level})
