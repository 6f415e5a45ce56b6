"""Floods the sea and the lakes, lays the rivers, and measures the drainage of the finished land."""

from functools import partial

import numpy as np
from scipy import ndimage

from ..erosion.sediment import reshaped
from ..flow.basins import fill_basins
from ..flow.routing import route
from ..grid import Grid, smoothstep
from ..layers.stage import AFTER
from ..stage import Arrays, Stage
from .hollows import deepened
from .kinds import Water
from .lines import cells_at, within
from .ponds import Basins
from .rivers import as_arrays, lay_rivers
from .settings import WaterSettings
from .standing import survey
from .wetlands import marsh, pool_depths, sown_marsh

_YEAR_S = 365.25 * 86_400
# `water_level` lies this far under land that is clear of any water, and under a bank at least this.
_DRY_M, _BANK_M = 1, 0.01
_FEWEST_POOL_CELLS = 4


def _add_springs(runoff: np.ndarray, springs: np.ndarray, grid: Grid) -> np.ndarray:
    """Add rows of x, y and discharge to the runoff, and return their flat indices."""
    x, y, discharge = springs.T
    cells = cells_at(grid, within(x + 1j * y, grid))
    np.add.at(runoff.reshape(-1), cells, discharge)
    return cells


def _runoff(grid: Grid, arrays: Arrays) -> tuple[np.ndarray, np.ndarray]:
    """Return each sample's runoff in cubic metres a year, and the flat indices of the springs."""
    runoff = grid.resample(arrays["coarse.rain"]) * (np.float32(grid.cell_m**2) / 1000)
    return runoff, _add_springs(runoff, arrays["work.springs"], grid)


def drainage_of(
    filled: np.ndarray, base_m: float, grid: Grid, arrays: Arrays
) -> dict[str, np.ndarray]:
    areas_m2 = np.full(grid.shape, grid.cell_m**2, np.float32)
    flow = route(filled, base_m, areas_m2, wrap=grid.wrap)
    yearly = flow.carry(_runoff(grid, arrays)[0])
    return {"drainage": flow.discharge, "flow": yearly * np.float32(1 / _YEAR_S)}


def _lay_water(
    settings: WaterSettings, grid: Grid, seed: int, arrays: Arrays, exact: np.ndarray | None = None
) -> Arrays:
    """`exact` holds the heights that must come out, and NaN where the water may shape the land."""
    runoff, springs = _runoff(grid, arrays)
    land, flow, outlets, hollows = survey(settings, grid, arrays, runoff)
    rivers, channels = lay_rivers(settings, land, flow, np.r_[outlets, springs], seed)
    kind, level, still = land.kind, land.level, land.kind != Water.NONE

    # Basins that hold no lake silt up. Then rivers cut their beds, and pools form in the marsh.
    # Rain sinks into sand, so the hollows between dunes stay open.
    lasting = hollows | (arrays["sand"] > 0.5)
    wanted = channels.cut(np.where(still | lasting, arrays["height"], land.filled), still)
    wetland = marsh(wanted, arrays["coarse.rain"], grid, settings.wetlands, seed)
    if (swamp := arrays["coarse.swamp"]).size:
        wetland = np.maximum(wetland, sown_marsh(wanted, swamp, grid))
    wetland *= ~still
    if wetland.any():
        clear = smoothstep(1.5, 3, channels.gap) * ~grid.wrap.around(
            partial(ndimage.binary_dilation, iterations=2), still, reach=2
        )
        above_sea_m = np.maximum(wanted - np.float32(grid.base_m(wanted)), 0)
        wanted -= np.minimum(
            clear * pool_depths(wetland, grid, seed), np.float32(0.9) * above_sea_m
        )
    if exact is not None:
        free = np.isnan(exact)
        wanted = np.where(free, wanted, exact)
        fixed = {"height": np.where(free, arrays["height"], exact)}
        arrays = {**arrays, **fixed, "work.freedom": arrays["work.freedom"] * free}
        sea = wanted < (base_m := grid.base_m(wanted))
        kind[~free & (wanted >= level)] = Water.NONE
        kind[sea], level[sea] = Water.SEA, base_m
    height = reshaped(arrays, wanted)["height"]
    flowing = channels.surface(height, land.filled, still)
    kind[flowing > height] = Water.RIVER

    base_m = grid.base_m(height)
    filled = fill_basins(height, base_m, grid.wrap)
    basins = Basins(height, filled, grid.wrap)
    boggy = (basins.mean_of(wetland) > 0.5) & (basins.most_of(kind) == Water.NONE)
    pools, pool_levels = basins.flood(boggy & (basins.sizes >= _FEWEST_POOL_CELLS))
    kind.flat[pools], level.flat[pools] = Water.WETLAND, pool_levels
    # Banks and pools may have dammed a few hollows anew.
    ground = reshaped(arrays, np.where((kind == Water.NONE) & ~lasting, filled, wanted))
    height = ground["height"]

    beside = np.maximum(ndimage.maximum_filter(level, 3, mode=grid.wrap.modes()), flowing)
    under = np.where(beside > -np.inf, np.minimum(beside, height - _BANK_M), height - _DRY_M)
    surface = np.where(kind == Water.NONE, under, np.where(kind == Water.RIVER, flowing, level))
    return {
        **ground,
        **as_arrays(rivers, grid),
        "water_kind": kind,
        "water_level": surface,
        "water_depth": np.maximum(surface - height, 0),
        "wetland": wetland * (kind != Water.RIVER),
        **drainage_of(filled, base_m, grid, arrays),
    }


def _run(settings: WaterSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    after, before = arrays["height"], arrays["work.unsculpted"]
    if not (sculpted := after - before).any() or not arrays["work.freedom"].any():
        return _lay_water(settings, grid, seed, arrays)
    # The artist sculpted on land that had its river beds and silt, and gets just that back.
    shown = _lay_water(settings, grid, seed, {**arrays, "height": before})["height"]
    exact = np.where(sculpted, shown + sculpted, np.float32("nan"))
    handmade = np.where(deepened(before, after, grid), np.uint8(AFTER), arrays["work.handmade"])
    return _lay_water(settings, grid, seed, {**arrays, "work.handmade": handmade}, exact)


WATER = Stage(
    "water",
    WaterSettings,
    (
        "height",
        "deposit",
        "sand",
        "work.freedom",
        "work.handmade",
        "work.unsculpted",
        "work.springs",
        "coarse.rain",
        "coarse.swamp",
    ),
    (
        *("height", "deposit", "water_kind", "water_level", "water_depth", "wetland"),
        *("drainage", "flow", "rivers.points", "rivers.table"),
    ),
    _run,
)
