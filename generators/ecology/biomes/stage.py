"""Classifies each sample's biome, and blends the table of biomes into maps."""

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...core.fields import COARSE_MAP, Field, classes_of
from ...core.grid import Grid, blur, smoothstep
from ...core.seeds import derive_seed
from ...core.srgb import parse
from ...core.stage import Arrays, Stage
from ...core.strips import in_strips
from ...schema.biomes import LANDS, MAP_COLOURS, Biome
from ...schema.low_poly import is_low_poly
from ...schema.species import SPECIES
from ...schema.water import Water
from .classification import (
    BIOME_MAP,
    biome_weights,
    blend_by_biome,
    climate_classifier,
    painted_biomes,
)
from .settings import BiomeSettings, in_columns
from .table import TABLE
from .woods import forest_cover, moisture, riverside

# The blur radius of the biomes' borders when `blend` is 1, as a share of the map's size.
_WIDEST_BORDER = 1 / 45


def _land_biomes(
    settings: BiomeSettings, grid: Grid, seed: int, arrays: Arrays
) -> tuple[np.ndarray, np.ndarray]:
    """Return the biome map before water and beaches are added, and the map of painted biomes."""
    choose = climate_classifier(settings, excluded=(Biome.SWAMP,))
    occurs = dict(zip(LANDS, settings.column("occurs"), strict=True))

    def classify(fields: Arrays, noise: np.ndarray) -> np.ndarray:
        # Crests are colder and drier than hollows, so borders follow the land.
        convexity = fields["work.convexity"]
        rain = fields["rain"] * np.exp(np.float32(0.12) * noise - np.float32(0.25) * convexity)
        temperature = fields["temperature"] + np.float32(0.5) * (noise - convexity)
        biome = choose(temperature, rain)
        if occurs[Biome.SWAMP]:
            biome[(fields["wetland"] > 0.5) & (biome != Biome.ICE)] = Biome.SWAMP
        if occurs[Biome.DESERT]:
            biome[(fields["sand"] > 0.5) & (temperature > 12)] = Biome.DESERT
        return biome

    names = ("temperature", "rain", "work.convexity", "wetland", "sand")
    fields = {name: grid.resample(arrays[name]) for name in names}
    noise = perlin(grid, derive_seed(seed, "borders"), grid.size_m / 9, 5, 0.65)
    biome = in_strips(classify, grid.shape, fields, noise)
    chosen = painted_biomes(settings, grid, arrays, arrays.get("work.region_biome"))
    return np.where(chosen, chosen, biome), chosen


def _tints(settings: BiomeSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    """Blend the biomes' colours into premultiplied RGBA [channel, y, x], with the tint as alpha."""
    colours = [getattr(settings, f"{each.key}_colour", TABLE[each].colour) for each in LANDS]
    if is_low_poly(arrays):
        colours = [
            TABLE[each].low_poly_colour if own == TABLE[each].colour else own
            for each, own in zip(LANDS, colours, strict=True)
        ]
    table = np.c_[[parse(each) for each in colours], np.ones(len(LANDS))]
    columns, weights = table.T * settings.column("tint"), arrays["coarse.biome_weights"]
    return {"coarse.tints": np.stack([blend_by_biome(column, weights) for column in columns])}


def _run(settings: BiomeSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    coarse, low_poly = grid.coarse(), is_low_poly(arrays)
    biome, chosen = _land_biomes(settings, grid, seed, arrays)
    coarse_biome, coarse_painted = (
        (biome, chosen) if grid == coarse else _land_biomes(settings, coarse, seed, arrays)
    )
    border_m = 0 if low_poly else settings.blend * _WIDEST_BORDER * grid.size_m
    weights = biome_weights(coarse_biome, coarse, border_m)

    def share_of(each: Biome) -> np.ndarray:
        return grid.resample(weights[LANDS.index(each)])

    beach = arrays["work.beach"]
    warmth_c = arrays["temperature"] - np.float32(settings.tree_line_c)
    if chosen.any():
        # Treat painted biomes as at least 5 degrees warmer than the tree line, so their trees grow.
        forced = grid.resample(blur((coarse_painted > 0).astype(np.float32), border_m, coarse))
        warmth_c = warmth_c + forced * np.maximum(5 - warmth_c, 0)
        beach = np.maximum(beach, share_of(Biome.BEACH))
    banks, woods = riverside(grid, arrays), blend_by_biome(settings.column("woods"), weights)
    ground = {**arrays, "work.beach": beach}
    forest = forest_cover(settings, grid, seed, ground, woods, banks, warmth_c)

    kind = arrays["water_kind"]
    biome[beach > 0.5] = Biome.BEACH
    biome[(kind == Water.LAKE) | (kind == Water.RIVER)] = Biome.FRESH_WATER
    biome[kind == Water.SEA] = Biome.DEEP_SEA
    biome[(kind == Water.SEA) & (arrays["work.shallow"] > 0)] = Biome.SHALLOW_SEA
    columns = [*map(settings.column, SPECIES), settings.column("lone_trees") / 100]
    return {
        "biome": biome,
        "forest": forest,
        "moisture": in_strips(moisture, grid.shape, arrays, banks),
        "work.beach": beach,
        "work.ice_weight": share_of(Biome.ICE),
        "work.marsh_cover": np.maximum(arrays["wetland"], share_of(Biome.SWAMP)),
        "work.vigour": smoothstep(-0.5, 3.5, warmth_c),
        "coarse.biome_weights": weights,
        "coarse.flora": np.stack([blend_by_biome(column, weights) for column in columns]),
        "coarse.beach_flora": np.array(columns, np.float32)[:, LANDS.index(Biome.BEACH)],
    }


_COLOURS = in_columns("colour", "tint")
BIOMES = Stage(
    id="biomes",
    label="Biomes",
    seed_key="biomes",
    run=_run,
    settings=(BiomeSettings.without(*_COLOURS),),
    reads=(
        *("slope", "sand", "water_kind", "wetland", "temperature", "rain", "mesh.vertices"),
        *("work.convexity", "work.shallow", "work.density_mask", "work.region_biome", BIOME_MAP),
    ),
    updates=("work.beach",),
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
        Field("moisture", "An index of soil moisture, from 0 to 1", ramp="wetter"),
        Field("work.ice_weight", "The weight of the biome `ice`, from 0 to 1"),
        Field("work.marsh_cover", "The cover of marsh or swamp, from 0 to 1"),
        Field("work.vigour", "How well trees grow: 0 above the tree line, and 1 well below it"),
        Field(
            "coarse.biome_weights",
            "The weight of each land biome. They sum to 1",
            shape=(len(LANDS), *COARSE_MAP),
        ),
        Field(
            "coarse.flora",
            "Each species' density factor, then the density of lone trees relative to forest",
            shape=(len(SPECIES) + 1, *COARSE_MAP),
        ),
        Field(
            "coarse.beach_flora",
            "The values of `coarse.flora` for a beach",
            shape=(len(SPECIES) + 1,),
        ),
    ),
    cost=9,
)
BIOME_TINTS = Stage(
    id="biomes.tints",
    label="Biome colours",
    seed_key="biomes",
    run=_tints,
    settings=(BiomeSettings.only(*_COLOURS),),
    reads=("coarse.biome_weights", "mesh.vertices"),
    creates=(
        Field(
            "coarse.tints",
            "The biomes' sRGB (0 to 255) premultiplied by their tint, then the tint (0 to 1)",
            shape=(4, *COARSE_MAP),
        ),
    ),
)
