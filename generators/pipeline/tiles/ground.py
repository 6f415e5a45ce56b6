"""The land and the water of a tile, and all that is measured on them."""

import numpy as np

from ...core import portable
from ...core.filtering import maximum_filter_3x3
from ...core.grid import Grid, smoothstep
from ...core.stage import Arrays
from ...core.wrapping import NO_WRAP
from ...schema.water import DRY_BED, Water
from ...terrain.derivatives import terrain_derivatives
from ...terrain.detail.refine import GROUND, refine
from ...terrain.water.stage import water_surface
from .context import Context
from .lakes import StandingWater
from .lava import lava_maps
from .plots import with_plots
from .rivers import Rivers
from .roads import road_maps
from .snow import glacier_maps
from .tile import Tile, catmull_rom, interpolate, linear

_SMOOTH = ("sand", "bars", "rain", "wetland", "moisture", "region_floor")


def _untouched_cell_m(context: Context) -> float:
    """Return the finest cell that gains no forms. At strength 0 that is the recipe's own."""
    recipe, base = context.recipe, context.grid
    return base.cell_m if recipe["erosion.strength"] else base.at(recipe["resolution"]).cell_m


def _refined(context: Context, tile: Tile) -> dict[str, np.ndarray]:
    """Return the maps `GROUND`. A cell that is no halving of the base's takes the nearest one's."""
    recipe, base = context.recipe, context.grid
    zoom = round(portable.log2(base.cell_m / tile.grid.cell_m))
    shape = tuple(
        (side + wraps - 1) * 2**zoom + 1 - wraps
        for side, wraps in zip(base.shape, base.wrap, strict=True)
    )
    source = recipe.section("erosion"), base, recipe["seed"], context.for_refining, zoom
    untouched = round(portable.log2(base.cell_m / _untouched_cell_m(context)))
    if shape == tile.grid.shape:
        return refine(*source, *tile.spans, untouched)
    taps = tile.taps(shape)
    ground = refine(*source, taps[0].span, taps[1].span, untouched)
    return {
        name: interpolate(values, taps, catmull_rom if name == "height" else linear)
        for name, values in ground.items()
    }


def _ground(context: Context, tile: Tile) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Return the maps `GROUND`, and how freely water may reshape each sample, from 0 to 1."""
    arrays, grid = context.arrays, tile.grid
    if context.facets is None:
        free = np.ones(tile.shape, np.float32)
        if context.fixed is not None:
            free = smoothstep(0.5, 0, tile.resample(context.fixed))
        if (
            not context.recipe["erosion.strength"]
            and grid.resolution <= context.recipe["resolution"]
        ):
            free[:] = 0
        return _refined(context, tile), free
    y, x = (
        (np.array(span) % side if wraps else np.array(span)) * grid.cell_m
        for span, side, wraps in zip(tile.spans, grid.shape, grid.wrap, strict=True)
    )
    found = {name: tile.resample(arrays[name]) for name in GROUND[1:] if name in arrays}
    found["height"] = context.facets.ground(np.tile(x, len(y)), y.repeat(len(x)))[0].reshape(
        tile.shape
    )
    return found, np.zeros(tile.shape, np.float32)


def _water(
    context: Context, tile: Tile, ground: np.ndarray, free: np.ndarray, kept_dry: np.ndarray | bool
) -> Arrays:
    """Return the heights with shores and river beds, the water's maps, and `bank_m`.

    That is about how far a sample lies from fresh water.
    """
    standing, rivers = StandingWater(context, tile), Rivers(context, tile)
    height = standing.contained(ground, free)
    kind = np.where(kept_dry, np.uint8(Water.NONE), standing.kind_over(height))
    is_dry = kind == Water.NONE
    level = np.where(is_dry, np.float32(-np.inf), standing.surface(height))
    height = rivers.carved(height, free, is_dry * standing.headroom_m(height))
    flowing = np.where(is_dry, rivers.surface(height, free), np.float32(-np.inf))
    flowing = np.where(kept_dry & (flowing > height), height, flowing)
    kind[flowing > height] = Water.RIVER
    surface, depth = water_surface(height, kind, level, maximum_filter_3x3(level, NO_WRAP), flowing)
    return {
        "height": height,
        "water_kind": kind,
        "water_level": surface,
        "water_depth": depth,
        DRY_BED: rivers.dry_bed * (kind == Water.RIVER) * (context.facets is None),
        "bank_m": np.minimum(rivers.bank_m, standing.bank_m(height)),
    }


def land_maps(context: Context, tile: Tile) -> dict[str, np.ndarray]:
    """Return the maps of land, water and climate. The outermost samples are wrong."""
    base, sea_m = context.arrays, tile.grid.sea_level_m
    maps, free = _ground(context, tile)
    maps |= lava_maps(context, tile, maps, free)
    maps |= glacier_maps(context, tile, maps, free)
    maps |= road_maps(context, tile, maps)
    ground, free, kept_dry = with_plots(context, tile, maps["height"], free)
    maps |= _water(context, tile, ground, free, kept_dry)
    height, kind = maps["height"], maps["water_kind"]
    maps["deposit"] = np.maximum(maps["deposit"] + (height - ground), 0)
    if "ice_depth" in maps:
        maps["ice_depth"] *= kind == Water.NONE
    maps["hardness"] = maps["hardness"].clip(-1, 1)
    maps |= terrain_derivatives(height, Grid(*tile.shape, tile.grid.cell_m))
    maps |= {name: tile.resample(base[name]) for name in _SMOOTH if name in base}
    maps["wetland"] *= (kind == Water.NONE) | (kind == Water.WETLAND)
    maps |= {name: tile.resample(base[name], linear) for name in ("drainage", "flow")}

    def between(*names: str) -> list[np.ndarray]:
        return [tile.resample(base[name], linear) for name in names]

    # These two follow the finer ground from their values on the base.
    below, deposit, depth, wear, warmth = between(
        "height", "deposit", "water_depth", "wear", "temperature"
    )
    rise = height - below
    maps["wear"] = np.maximum(wear - rise + (maps["deposit"] - deposit), 0)
    lapse = np.float32(context.recipe["climate.cooling_c"] / 1000)
    maps["temperature"] = warmth - lapse * (rise + (maps["water_depth"] - depth))
    if "inland" in base and sea_m is not None:
        is_inland = (tile.resample(base["inland"]) > 0.5) | (height < sea_m)
        maps["inland"] = (is_inland & (kind != Water.SEA)).view(np.uint8)
    return maps
