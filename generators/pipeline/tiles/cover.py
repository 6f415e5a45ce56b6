"""The surface of a tile. It gives the stages' own functions their inputs at the fine cell."""

import math
from functools import partial

import numpy as np

from ...algorithms.planar.roadbeds import REACH
from ...core import portable
from ...core.filtering import gaussian
from ...core.grid import Grid, smoothstep
from ...core.stage import Arrays
from ...core.wrapping import NO_WRAP
from ...ecology.biomes.woods import CLOSED_WOODS
from ...ecology.colour.bands import ground_classes
from ...ecology.colour.stage import colours
from ...ecology.cover import ground_cover
from ...ecology.scatter.habitats import SHORE_M, abundance, densities
from ...gameplay.sites.footprints import footprints
from ...schema.species import SOWN
from ...terrain.detail.stencils import softened
from .context import Context
from .snow import snow_inputs
from .tile import Tile, catmull_rom

# The reach of the filters on a tile's heights, in its cells.
_MARGIN = 9
# A blur of more cells than this is taken from the base's colours, which have it already.
_WIDEST_BLUR = 16
# The greatest width of the bare margin along fresh water.
_BAR_M = 2.5


def _blur_cells(context: Context, grid: Grid) -> float:
    return context.recipe["colour.blur_m"] / grid.cell_m


def cover_margin(context: Context, grid: Grid) -> int:
    """Return how many samples at a tile's edge `surface_maps` gets wrong."""
    cells, roads = _blur_cells(context, grid), REACH * (context.roadbeds is not None)
    return _MARGIN + roads + (math.ceil(4 * cells) + 1 if 0 < cells <= _WIDEST_BLUR else 0)


def _detail(context: Context, tile: Tile, name: str, scale_m: float) -> np.ndarray:
    """Return noise of about unit strength, from `scale_m` down to what the cells can show."""
    octaves = int(np.clip(portable.log(scale_m / tile.grid.cell_m) / portable.log(2.3), 1, 6))
    return tile.noise(
        context.recipe["seed"], name, scale_m, *(0.6 * 0.85**n for n in range(octaves))
    )


def _frayed(share: np.ndarray, strength: float, noise: np.ndarray) -> np.ndarray:
    """Roughen the border of a cover. It stays within 0 and 1, and keeps both."""
    return share + share * (1 - share) * np.float32(strength) * noise.clip(-1, 1)


def _inputs(context: Context, tile: Tile, land: Arrays) -> dict[str, np.ndarray]:
    """Return the base's smooth maps on the tile, with the detail that its cells have room for."""
    base, cell_m, base_cell_m = context.arrays, tile.grid.cell_m, context.grid.cell_m
    found = {name: tile.resample(each, catmull_rom) for name, each in context.broad.items()}
    woods = tile.resample(base["base.woods"], catmull_rom).clip(0, CLOSED_WOODS)
    if "base.density_mask" in base:
        found["base.density_mask"] = tile.resample(base["base.density_mask"])
    north, east = (tile.noise(context.recipe["seed"], axis, 2 * base_cell_m, 0.3) for axis in "yx")
    found["base.biome"] = tile.jittered(base["base.biome"], north, east)
    if context.facets is None:
        grain = _detail(context, tile, "grain", max(1.3 * base_cell_m, context.grid.size_m / 900))
        found["work.fine_noise"] += np.float32(0.8) * grain
        found["shore_noise"] += np.float32(0.3) * grain
        woods = CLOSED_WOODS * _frayed(woods / CLOSED_WOODS, 0.7, grain)
        found["scree"] = _frayed(land["scree"], 1, grain)
        # Silt and gravel line fresh water, in bars that come and go.
        width_m = np.float32(_BAR_M) * smoothstep(-1.6, 2, grain + found["work.broad_noise"] / 2)
        found["work.bars"] = smoothstep(0.4, -0.4, land["bank_m"] - width_m)
        knolls = (land["height"] - softened(land["height"], 1, 2, 4)) * np.float32(0.45 / cell_m)
        found["work.convexity"] = (found["work.convexity"] + knolls.clip(-0.5, 0.5)).clip(-1, 1)
    belt_m = min(SHORE_M, base_cell_m)
    found["shore"] = smoothstep(2.2 * belt_m, -2.2 * belt_m, land["bank_m"])
    return found | {"base.woods": woods}


def surface_maps(context: Context, tile: Tile, land: Arrays) -> Arrays:
    """Return the ground's cover, classes and colours, and the abundance of each species."""
    recipe, grid, base = context.recipe, tile.grid, context.arrays
    colour = recipe.section("colour")
    tables = {
        name: each for name, each in base.items() if name.startswith(("coarse.", "play.", "mesh."))
    }
    maps = {**tables, **land, **_inputs(context, tile, land)}
    maps |= ground_cover(colour, recipe.section("biomes"), grid.sea_level_m, maps, tile.resample)
    if "path" in base:
        maps |= footprints(grid, maps, context.grid.cell_m, tile.spans)
    maps |= snow_inputs(context, tile, context.winter, maps)
    maps |= ground_classes(colour, context.winter, context.measures, grid.cell_m, maps)
    cells = _blur_cells(context, grid)
    soften = partial(gaussian, sigma=cells * (cells <= _WIDEST_BLUR), wrap=NO_WRAP)
    maps |= colours(colour, grid, maps, tile.resample, soften)
    if cells > _WIDEST_BLUR:
        channels = [tile.resample(base["colour"][..., channel]) for channel in range(3)]
        maps["colour"] = np.rint(np.stack(channels, -1)).astype(np.uint8)
    found = densities(recipe.section("scatter"), grid.cell_m, maps, tile.resample, [*SOWN])
    for name, (peak, _) in zip(SOWN, base["abundance.table"].tolist(), strict=False):
        maps[f"abundance.{name}"] = abundance(found.pop(name), peak)
    return maps
