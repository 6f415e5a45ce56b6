"""The biomes, cover and colours of an edit's area, by the stages' own functions.

Their wide blurs would carry a change beyond the margin. So each starts from the base's blurred map,
and only the change is blurred, over a few cells.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..core.filtering import gaussian
from ..core.grid import Grid
from ..core.stage import Arrays
from ..ecology.biomes.stage import (
    BIOME_TINTS,
    BIOMES,
    WOODS,
    border_noise,
    flora_of,
    natural_biomes,
)
from ..ecology.biomes.woods import fresh_water_around, woods_and_moisture, woods_noise
from ..ecology.colour.bands import ground_classes
from ..ecology.colour.stage import colours
from ..ecology.cover import ground_cover
from ..ecology.scatter.habitats import SHORE_M, densities
from ..gameplay.sites.footprints import footprints
from ..pipeline.surface import run_stage, seed_of
from ..pipeline.tiles.context import Context, noise_grid
from ..pipeline.tiles.tile import catmull_rom, linear
from ..schema.biomes import LANDS
from ..schema.species import SOWN
from ..schema.water import DRY_BED, Water
from .area import Area
from .draft import Maps
from .snow import ice_left, moved_snow

# The standard deviation of a change's blur, in cells. It reaches four times as far.
_BLUR_CELLS = 1
# What the stages' functions read of the land.
_LAND = (
    "bars",
    *("height", "slope", "curvature", "deposit", "scree", "hardness", "sand", "inland", "rain"),
    *("temperature", "wetland", "water_kind", "water_level", "water_depth", "base.density_mask"),
    *("base.snow_mask", DRY_BED),
    "lava",
)


@dataclass(frozen=True, eq=False)
class Climate:
    """What the surfaces of all edits on one base share. `context` has the painted biomes."""

    context: Context

    @cached_property
    def noise(self) -> Arrays:
        recipe, grid = self.context.recipe, noise_grid(self.context.grid)
        found = woods_noise(grid, seed_of(WOODS, recipe))
        found["borders"] = border_noise(grid, seed_of(BIOMES, recipe))
        return found | {n: each for n, each in self.context.broad.items() if n != "work.convexity"}

    @cached_property
    def fresh_water(self) -> np.ndarray:
        return fresh_water_around(self.context.grid, self.context.arrays)


def _blurred(values: np.ndarray, grid: Grid) -> np.ndarray:
    return gaussian(values.astype(np.float32), _BLUR_CELLS, grid.wrap)


def _convexity(height: np.ndarray, area: Area) -> np.ndarray:
    """Estimate `core.grid.convexity` from a few cells around each sample.

    For a smooth form, the height above its own blur grows with the square of the blur's radius.
    """
    grid, radius_m = area.own, area.grid.size_m / 120
    smooth = gaussian(height, _BLUR_CELLS / 2, grid.wrap)
    relief = (smooth - gaussian(smooth, _BLUR_CELLS, grid.wrap)) / np.float32(grid.cell_m)
    return np.float32(1.5 * min(radius_m / grid.cell_m, 3)) * relief


def edited_convexity(old: Maps, height: np.ndarray, replaced: np.ndarray, area: Area) -> np.ndarray:
    """Return the convexity of new heights, which keep the former forms but for `replaced`."""
    added = old["base.convexity"] + _convexity(height - old["height"], area)
    return (added + replaced * (_convexity(height, area) - added)).clip(-1, 1)


def _blend(context: Context, area: Area, biome: np.ndarray) -> dict[str, np.ndarray]:
    """Return the maps of the group `coarse` on the area's own samples."""
    base, grid = context.arrays, area.own
    is_other = biome != area.take(base["base.biome"])
    kept = 1 - _blurred(is_other, grid)
    weights = np.zeros((len(LANDS), *area.shape), np.float32)
    for own, coarse, each in zip(weights, base["coarse.biome_weights"], LANDS, strict=True):
        if area.under(coarse, area.taps(coarse.shape)).any():
            own += kept * area.resample(coarse, linear)
        if (inside := is_other & (biome == each)).any():
            own += _blurred(inside, grid)
    found = {"coarse.biome_weights": weights, "mesh.vertices": base["mesh.vertices"]}
    if "coarse.painted" in base:
        found["coarse.painted"] = area.resample(base["coarse.painted"], linear)
    found |= run_stage(BIOME_TINTS, context.recipe, context.grid, found)
    return found | flora_of(context.recipe.section("biomes"), weights)


def surface_of_area(
    climate: Climate, area: Area, old: Maps, land: Arrays, reclassified: np.ndarray
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Return the maps of land and surface, and each species' number per hectare.

    `land` holds the maps that have changed. The climate decides the biome in `reclassified`.
    """
    context, grid = climate.context, area.own
    recipe, same = context.recipe, lambda values: values
    biomes, colour = recipe.section("biomes"), recipe.section("colour")
    maps = {name: old[name] for name in (*_LAND, "base.convexity") if name in old} | dict(land)
    maps |= {name: area.resample(each, catmull_rom) for name, each in climate.noise.items()}
    maps |= ice_left(old, maps)
    maps["work.convexity"] = maps["base.convexity"]
    natural = natural_biomes(biomes, maps, maps["borders"])
    maps["base.biome"] = np.where(reclassified, natural, land.get("base.biome", old["base.biome"]))
    maps |= _blend(context, area, maps["base.biome"])

    fresh = (maps["water_kind"] > Water.SEA).astype(np.float32)
    is_new = fresh * (area.take(context.arrays["water_kind"]) <= Water.SEA)
    maps["fresh_water"] = area.resample(climate.fresh_water, linear) + _blurred(is_new, grid)
    maps["shore"] = gaussian(fresh, max(SHORE_M / grid.cell_m, 1), grid.wrap)
    maps |= woods_and_moisture(biomes, maps, same)
    # Land without a sea has no beaches, until an edit lets one in.
    has_sea = context.grid.sea_level_m is not None or (maps["water_kind"] == Water.SEA).any()
    grid = grid if has_sea else replace(grid, sea_level_m=None)
    maps |= ground_cover(colour, biomes, grid.sea_level_m, maps, same)
    if "path" in old:
        tables = {name: each for name, each in context.arrays.items() if name.startswith("play.")}
        maps |= footprints(area.grid, tables | maps, grid.cell_m, area.spans)
    maps |= moved_snow(context.winter, grid, old, maps)
    maps |= ground_classes(colour, context.winter, context.measures, grid.cell_m, maps)
    soften = partial(gaussian, sigma=min(colour.blur_m / grid.cell_m, 16), wrap=grid.wrap)
    maps |= colours(colour, grid, maps, same, soften)
    return maps, densities(recipe.section("scatter"), grid.cell_m, maps, same, [*SOWN])
