"""What covers the land: beaches, forest and marsh, and the biome that each sample shows.

Each sample is decided by itself, from the finished land and from what the base stores of its
climate. So the whole map and its tiles share this code. All constants were set by eye.
"""

from dataclasses import replace

import numpy as np

from ..algorithms.noise.perlin import perlin
from ..caves.zones import has_caves
from ..core import portable
from ..core.fields import Field, classes_of
from ..core.grid import Grid, Resample, convexity, smoothstep
from ..core.stage import Arrays, Stage
from ..core.strips import in_strips
from ..schema.biomes import LANDS, MAP_COLOURS, Biome
from ..schema.low_poly import is_low_poly
from ..schema.water import DRY_BED, Water
from ..terrain.dunes import dune_cover
from .biomes.settings import BiomeSettings
from .biomes.woods import CLOSED_WOODS, warmth_c
from .colour.bands import scree_cover, soft_threshold
from .colour.palette import with_style_defaults
from .colour.settings import ColourSettings


def shore_noise(grid: Grid, seed: int) -> np.ndarray:
    """Return the noise that widens and narrows the beaches."""
    return perlin(grid, seed, grid.size_m / 10, 6, 0.7)


def _beach(settings: ColourSettings, sea_m: float | None, arrays: Arrays) -> np.ndarray:
    if sea_m is None:
        return np.zeros(arrays["height"].shape, np.float32)
    stretch = portable.exp(np.float32(0.8 * settings.variation) * arrays["shore_noise"])
    shore_m = (arrays["height"] - np.float32(sea_m)) * stretch
    beach = 1 - soft_threshold(shore_m, settings.sand_m, 0.8 * settings.blend * settings.sand_m)
    if "inland" in arrays:
        beach *= arrays["inland"] == 0
    # Wetland has no beach, unless `variation` is 0, which asks for exact bands of height.
    if settings.variation:
        beach *= arrays["wetland"] < 0.5
    return beach


def _forest(arrays: Arrays, beach: np.ndarray) -> np.ndarray:
    """Return the natural woods, less what cannot stand, and as the user's mask changes them."""
    forest = arrays["base.woods"] / np.float32(CLOSED_WOODS)
    if (mask := arrays.get("base.density_mask")) is not None:
        forest = forest * mask.clip(max=1) + (1 - forest) * (mask - 1).clip(0)
    # Crowns close over a stream that is narrower than its samples.
    is_land = (arrays["water_kind"] == Water.NONE) + arrays.get(DRY_BED, 0) * np.float32(1 / 255)
    forest *= smoothstep(60, 45, arrays["slope"]) * is_land.clip(max=1)
    if "ice_depth" in arrays:
        forest *= arrays["ice_depth"] == 0
    return forest * (1 - np.maximum(np.maximum(beach, dune_cover(arrays)), scree_cover(arrays)))


def _biome(settings: ColourSettings, arrays: Arrays, beach: np.ndarray) -> np.ndarray:
    biome, kind = arrays["base.biome"].copy(), arrays["water_kind"]
    biome[beach > 0.5] = Biome.BEACH
    if "ice_depth" in arrays:
        biome[arrays["ice_depth"] > 0] = Biome.ICE
    biome[(kind == Water.LAKE) | (kind == Water.RIVER)] = Biome.FRESH_WATER
    biome[kind == Water.SEA] = Biome.DEEP_SEA
    biome[(kind == Water.SEA) & (arrays["water_depth"] < settings.deep_m / 2)] = Biome.SHALLOW_SEA
    return biome


def ground_cover(
    colour: ColourSettings,
    biomes: BiomeSettings,
    sea_m: float | None,
    arrays: Arrays,
    resample: Resample,
) -> Arrays:
    """Return the stage's maps on the samples of `arrays`, which must also hold `shore_noise`."""
    colour = with_style_defaults(colour, is_low_poly(arrays))
    # Only paint gives the beach a weight of its own.
    ice, swamp, painted_beach = (
        resample(arrays["coarse.biome_weights"][LANDS.index(each)])
        for each in (Biome.ICE, Biome.SWAMP, Biome.BEACH)
    )

    def of_strip(strip: Arrays, swamp: np.ndarray, sand: np.ndarray) -> tuple[np.ndarray, ...]:
        beach = np.maximum(_beach(colour, sea_m, strip), sand)
        marsh = np.maximum(strip["wetland"], swamp)
        bare = np.maximum(beach, strip["bars"]) if "bars" in strip else beach
        return _biome(colour, strip, beach), _forest(strip, bare), bare, marsh

    found = in_strips(of_strip, arrays["height"].shape, arrays, swamp, painted_beach)
    vigour = smoothstep(-0.5, 3.5, warmth_c(biomes, arrays, resample))
    return dict(zip(COVER.writes, (*found, ice[:], vigour), strict=True))


def _run(
    colour: ColourSettings, biomes: BiomeSettings, grid: Grid, seed: int, arrays: Arrays
) -> Arrays:
    noise = {} if grid.sea_level_m is None else {"shore_noise": shore_noise(grid, seed)}
    return ground_cover(colour, biomes, grid.sea_level_m, {**arrays, **noise}, grid.lazy_resample)


def _run_on_finished_land(
    colour: ColourSettings, biomes: BiomeSettings, grid: Grid, seed: int, arrays: Arrays
) -> Arrays:
    found = _run(colour, biomes, grid, seed, arrays)
    return {**found, "work.convexity": convexity(arrays["height"], grid)}


COVER = Stage(
    id="biomes.cover",
    label="Beaches and forest",
    seed_key="colour",
    run=_run,
    settings=(
        ColourSettings.only("sand_m", "deep_m", "blend", "variation"),
        BiomeSettings.only("tree_line_c"),
    ),
    reads=(
        *("height", "slope", "sand", "scree", "inland", "water_kind", "water_depth", "wetland"),
        DRY_BED,
        *("temperature", "mesh.vertices", "base.biome", "base.woods", "base.density_mask"),
        *("coarse.biome_weights", "coarse.painted", "bars", "ice_depth"),
    ),
    creates=(
        Field(
            "biome",
            "0 deep sea, 8 shallow sea, 6 fresh water, or a [land biome's "
            "number](settings.md#the-table-of-biomes). For all of the sea, use `water_kind`",
            dtype=np.uint8,
            classes=classes_of(MAP_COLOURS),
            image="palette",
        ),
        Field("forest", "Tree cover, from 0 to 1", image="share"),
        Field("work.beach", "The cover of beach sand and river bars, from 0 to 1"),
        Field("work.marsh_cover", "The cover of marsh or swamp, from 0 to 1"),
        Field("work.ice_weight", "The weight of the biome `ice`, from 0 to 1"),
        Field("work.vigour", "How well trees grow: 0 above the tree line, and 1 well below it"),
    ),
    cost=3,
)
# Sites are chosen by the cover, and then paths and caves change the land and its water. Covering it
# again makes the surface a function of the finished world alone, so a stored one can be recoloured.
FINAL_COVER = replace(
    COVER,
    id="biomes.final_cover",
    label="Cover of the finished land",
    run=_run_on_finished_land,
    updates=(*COVER.writes, "work.convexity"),
    creates=(),
    switch=lambda recipe: recipe["regions.count"] or recipe["history.peoples"] or has_caves(recipe),
)
