"""Classifies each sample's biome, and blends the table of biomes into maps."""

from typing import Any

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...core import portable
from ...core.fields import COARSE_MAP, Field
from ...core.grid import Grid, blur, resample_nearest
from ...core.seeds import derive_seed
from ...core.srgb import parse
from ...core.stage import Arrays, Stage
from ...core.strips import in_strips
from ...schema.biomes import LANDS, Biome
from ...schema.low_poly import is_low_poly
from ...schema.species import SOWN
from .classification import (
    BIOME_MAP,
    biome_weights,
    blend_by_biome,
    climate_classifier,
    painted_biomes,
)
from .settings import BiomeSettings, in_columns
from .table import TABLE
from .woods import CLOSED_WOODS, fresh_water_around, woods_and_moisture, woods_noise

# The blur radius of the biomes' borders when `blend` is 1, as a share of the map's size.
_WIDEST_BORDER = 1 / 45


def border_noise(grid: Grid, seed: int) -> np.ndarray:
    """Return the noise that bends the borders between biomes."""
    return perlin(grid, derive_seed(seed, "borders"), grid.size_m / 9, 5, 0.65)


def natural_biomes(settings: BiomeSettings, arrays: Arrays, noise: np.ndarray) -> np.ndarray:
    """Return the biome that the climate gives each sample of `arrays`."""
    choose = climate_classifier(settings, excluded=(Biome.SWAMP,))
    occurs = dict(zip(LANDS, settings.column("occurs"), strict=True))

    def classify(fields: Arrays, noise: np.ndarray) -> np.ndarray:
        # Crests are colder and drier than hollows, so borders follow the land.
        convexity = fields["work.convexity"]
        rain = fields["rain"] * portable.exp(
            np.float32(0.12) * noise - np.float32(0.25) * convexity
        )
        temperature = fields["temperature"] + np.float32(0.5) * (noise - convexity)
        biome = choose(temperature, rain)
        if occurs[Biome.SWAMP]:
            biome[(fields["wetland"] > 0.5) & (biome != Biome.ICE)] = Biome.SWAMP
        if occurs[Biome.DESERT]:
            biome[(fields["sand"] > 0.5) & (temperature > 12)] = Biome.DESERT
        return biome

    names = ("temperature", "rain", "work.convexity", "wetland", "sand")
    return in_strips(classify, noise.shape, {name: arrays[name] for name in names}, noise)


def flora_of(settings: BiomeSettings, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Return the fields `coarse.flora` and `coarse.beach_flora` for the biomes' weights."""
    columns = [*map(settings.column, SOWN), settings.column("lone_trees") / 100]
    # Most biomes do not occur, and blending skips a value of 0.
    occurs = weights.any(axis=(1, 2))
    return {
        "coarse.flora": np.stack([blend_by_biome(each * occurs, weights) for each in columns]),
        "coarse.beach_flora": np.array(columns, np.float32)[:, LANDS.index(Biome.BEACH)],
    }


def _classify(settings: BiomeSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    biome = natural_biomes(settings, arrays, border_noise(grid, seed))
    chosen = painted_biomes(settings, grid, arrays, arrays.get("work.region_biome"))
    if not chosen.any():
        return {"base.biome": biome}
    return {"base.biome": np.where(chosen, chosen, biome), "base.painted": chosen.clip(max=1)}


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
    columns *= weights.any(axis=(1, 2))
    return {"coarse.tints": np.stack([blend_by_biome(column, weights) for column in columns])}


def _blend(settings: BiomeSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    coarse = grid.coarse()
    border_m = 0 if is_low_poly(arrays) else settings.blend * _WIDEST_BORDER * grid.size_m

    def on_coarse(name: str) -> np.ndarray:
        return grid.wrap.open(
            resample_nearest(grid.wrap.close(arrays[name]), coarse.closed().shape)
        )

    weights = biome_weights(on_coarse("base.biome"), coarse, border_m)
    found = {"coarse.biome_weights": weights, **flora_of(settings, weights)}
    if "base.painted" in arrays:
        painted = on_coarse("base.painted").astype(np.float32)
        found["coarse.painted"] = blur(painted, border_m, coarse)
    return found


def _woods(settings: BiomeSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    maps: dict[str, Any] = {**arrays, **woods_noise(grid, seed)}
    maps["fresh_water"] = grid.lazy_resample(fresh_water_around(grid, arrays))
    return woods_and_moisture(settings, maps, grid.lazy_resample)


_COLOURS = in_columns("colour", "tint")
BIOMES = Stage(
    id="biomes",
    label="Biomes",
    seed_key="biomes",
    run=_classify,
    settings=(
        BiomeSettings.only(
            "tree_line_c", "paint", *in_columns("occurs", "temperature_c", "rain_mm", "woods")
        ),
    ),
    reads=(
        *("sand", "wetland", "temperature", "rain", "work.convexity", "work.region_biome"),
        BIOME_MAP,
    ),
    creates=(
        Field("base.biome", "The land's biome, also under water and beaches", dtype=np.uint8),
        Field(
            "base.painted",
            "1 where paint, an image or a region chose the biome. Absent if none did",
            dtype=np.uint8,
        ),
    ),
    cost=3,
)
BIOME_BLEND = Stage(
    id="biomes.blend",
    label="Biome borders",
    seed_key="biomes",
    run=_blend,
    settings=(BiomeSettings.only("blend", *in_columns(*SOWN, "lone_trees")),),
    reads=("base.biome", "base.painted", "mesh.vertices"),
    creates=(
        Field(
            "coarse.biome_weights",
            "The weight of each land biome. They sum to 1",
            shape=(len(LANDS), *COARSE_MAP),
        ),
        Field("coarse.painted", "`base.painted` with soft borders", shape=COARSE_MAP),
        Field(
            "coarse.flora",
            "Each species' density factor, then the density of lone trees relative to forest",
            shape=(len(SOWN) + 1, *COARSE_MAP),
        ),
        Field(
            "coarse.beach_flora",
            "The values of `coarse.flora` for a beach",
            shape=(len(SOWN) + 1,),
        ),
    ),
)
WOODS = Stage(
    id="biomes.woods",
    label="Woods",
    seed_key="biomes",
    run=_woods,
    settings=(BiomeSettings.only("forest", "tree_line_c", *in_columns("woods")),),
    reads=(
        *("slope", "water_kind", "wetland", "temperature", "rain", "work.convexity"),
        *("coarse.biome_weights", "coarse.painted"),
    ),
    creates=(
        Field(
            "base.woods",
            f"The tree cover that the climate allows, from 0 to {CLOSED_WOODS}",
            dtype=np.uint8,
        ),
        Field("moisture", "An index of soil moisture, from 0 to 1", ramp="wetter"),
    ),
    cost=4,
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
