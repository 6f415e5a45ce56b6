"""The sea and the lakes in an edit's area, and the new ones in the hollows that it makes.

A lake keeps its level, since it may reach beyond the margin. It floods what is dug beside it, and a
bank holds it in where its rim was cut. No lake stands on ground that a brush has levelled.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from ..algorithms.flow.depressions import fill_depressions
from ..algorithms.flow.routing import Flow
from ..core.filtering import maximum_filter_3x3
from ..schema.water import Water
from ..terrain.water.basins import MIN_LAKE_CELLS, Basins, can_hold_lake, wide_basins
from ..terrain.water.hollows import BELOW_RIM
from ..terrain.water.surveyed import exclude_inland
from .draft import Maps
from .strokes import Stroke

# The least mean depth of a new lake, and how far a bank stands above its water.
_SHALLOWEST_M, _FREEBOARD_M = 0.3, 0.05
# A bank's outer slope, and the cells over which it steepens until it meets the ground.
_BANK_SLOPE, _BANK_CELLS = 0.7, 5
_SUNK_M = 2
# A small hollow silts up if it is no deeper than this on average.
_SILT_M = 2
NO_WATER = np.float32(-np.inf)


@dataclass
class Standing:
    """Standing water: its `Water` class, and its level, which is `NO_WATER` on dry land."""

    kind: np.ndarray
    level: np.ndarray

    @property
    def is_wet(self) -> np.ndarray:
        return self.kind != Water.NONE

    def drain(self, where: np.ndarray) -> None:
        self.kind[where], self.level[where] = Water.NONE, NO_WATER


def former_water(old: Maps) -> Standing:
    kind = np.where(old["water_kind"] == Water.RIVER, np.uint8(Water.NONE), old["water_kind"])
    return Standing(kind, np.where(kind == Water.NONE, NO_WATER, old["water_level"]))


def remaining_water(
    old: Maps, height: np.ndarray, dry: np.ndarray, sea_m: float | None
) -> Standing:
    """Return the former lakes over new heights, less the mask `dry`, and the sea."""
    water, moved = former_water(old), height != old["height"]
    # A bed that has sunk may have lost its rim. If it has not, `Hollows` floods it again.
    dry = dry | (height < old["height"] - np.float32(_SUNK_M))
    water.drain((moved & (height >= water.level)) | (dry & (water.kind != Water.SEA)))
    if sea_m is not None:
        flooded = moved & ~water.is_wet & exclude_inland(height < sea_m, old)
        water.kind[flooded], water.level[flooded] = Water.SEA, sea_m
    return water


def filled_heights(
    stroke: Stroke, height: np.ndarray, water: Standing, dry: np.ndarray
) -> np.ndarray:
    """Fill the hollows up to where they spill into water, onto `dry` land or out of the margin."""
    area, low_m = stroke.area, float(height.min()) - 1
    outlet = water.is_wet | ~area.widened(stroke.free & ~dry)
    shores = np.maximum(height, maximum_filter_3x3(water.level, area.own.wrap))
    filled = fill_depressions(np.where(outlet, np.float32(low_m), shores), low_m, area.own.wrap)
    return np.where(outlet | dry | ~stroke.free, height, filled)


class Hollows:
    """The depressions in an edit's area. Masks have an entry for each, as in `Basins`."""

    def __init__(
        self, stroke: Stroke, old: Maps, height: np.ndarray, water: Standing, dry: np.ndarray
    ) -> None:
        area, self._stroke = stroke.area, stroke
        self.filled = filled_heights(stroke, height, water, dry)
        self.basins = basins = Basins(height, self.filled, area.own.wrap)
        former_m = filled_heights(stroke, old["height"], former_water(old), dry) - old["height"]
        is_dug = self.filled - height > 2 * former_m + np.float32(0.01 * area.own.cell_m)
        self.are_new = basins.mean_of(is_dug) > 0.5
        self._are_bays = basins.max_of(area.widened(water.kind > Water.SEA) & is_dug)
        is_large = (basins.sizes >= MIN_LAKE_CELLS) & (basins.mean_depths > _SHALLOWEST_M)
        self.may_hold_water = (self.are_new & is_large) | self._are_bays

    def silting(self, is_raised: np.ndarray, was_river: np.ndarray) -> np.ndarray:
        """Tell which silt up: the shallow ones, and valleys without a river that were dammed."""
        basins, is_own_form = self.basins, self._stroke.replaced > 0.95
        are_dammed = (basins.mean_of(is_raised & ~is_own_form) > 0.3) & ~basins.max_of(was_river)
        are_slight = ~self.may_hold_water & (basins.mean_depths < _SILT_M)
        return self.are_new & ~self._are_bays & (are_dammed | are_slight)

    def flood(
        self, water: Standing, river_level: np.ndarray, flow: Flow, are_lakes_on: bool
    ) -> None:
        """Add the new lakes to `water`. `river_level` is infinite away from the rivers' lines.

        A river fills a hollow to its own level, and enough rain alone fills one halfway.
        """
        basins, area = self.basins, self._stroke.area
        lowest = np.asarray(
            ndimage.minimum(river_level, basins.labels, np.arange(basins.count + 1))
        )
        are_fed = np.isfinite(lowest) | self._are_bays
        wide = wide_basins(basins, replace(area.grid, wrap=area.own.wrap))
        rained = ~are_fed & wide & can_hold_lake(basins, flow, area.own) & are_lakes_on
        basins.lower(rained, BELOW_RIM)
        basins.limit(np.where(self._are_bays, np.inf, lowest).astype(np.float32))
        cells, levels = basins.flood(self.may_hold_water & (are_fed | rained))
        water.kind.flat[cells], water.level.flat[cells] = Water.LAKE, levels


def with_banks(
    stroke: Stroke, height: np.ndarray, water: Standing, changed: np.ndarray, fixed: np.ndarray
) -> np.ndarray:
    """Return the heights with a bank wherever a lake would run out onto `changed` land.

    Beside `fixed` land, the bank is raised in the lake instead.
    """
    area, wrap = stroke.area, stroke.area.own.wrap
    fresh = np.where(water.kind > Water.SEA, water.level, NO_WATER)
    beside = maximum_filter_3x3(fresh, wrap)
    leaks = changed & (np.maximum(height, water.level) < beside - np.float32(_FREEBOARD_M))
    if not leaks.any():
        return height
    movable = stroke.free & ~fixed
    banks = movable & (leaks | (area.widened(leaks & fixed) & (water.kind > Water.SEA)))
    crest = np.where(banks, beside + np.float32(_FREEBOARD_M), NO_WATER)
    fall_m = _BANK_SLOPE * area.own.cell_m
    for step in range(1, _BANK_CELLS + 1):
        height = np.maximum(height, crest)
        crest = np.where(
            movable, maximum_filter_3x3(crest, wrap) - np.float32(step * fall_m), NO_WATER
        )
    water.drain(water.is_wet & movable & (height >= water.level))
    return height
