"""Where sand, rock and snow lie, by thresholds of height and slope.

Noise and convexity perturb the height and the slope in proportion to `variation`, and `blend` sets
the width of each threshold's smooth step. All constants were set by eye.
"""

from functools import partial

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...core.fields import Field, classes_of
from ...core.grid import Grid, smoothstep
from ...core.seeds import derive_seed
from ...core.stage import Arrays, Stage
from ...core.strips import in_strips
from ...schema.ground import GROUND_COLOURS, GroundClass
from ...schema.low_poly import is_low_poly
from ...terrain.dunes import dune_cover
from .palette import with_style_defaults
from .settings import ColourSettings

# The share of the snow cover that a path removes.
PATH_SNOW_LOSS = 0.8


def soft_threshold(values: np.ndarray, limit: float, softness: float) -> np.ndarray:
    """Return a smooth step from 0 at `limit - softness` to 1 at `limit + softness`."""
    if softness == 0:
        return (values > limit).astype(np.float32)
    return smoothstep(-softness, softness, values - np.float32(limit))


def _rock_and_snow(
    settings: ColourSettings, relief_m: float, arrays: Arrays
) -> tuple[np.ndarray, np.ndarray]:
    height, convexity = arrays["height"], arrays["work.convexity"]
    patches, grain = arrays["work.broad_noise"], arrays["work.fine_noise"]
    vary, blend = np.float32(settings.variation), settings.blend
    # Crests and hard strata count as steeper, so they are bare while hollows keep soil and snow.
    slope = arrays["slope"] + vary * (
        9 * convexity + 4 * (patches + grain) + 5 * arrays["hardness"]
    )
    altitude = height + vary * np.float32(0.03 * relief_m) * (patches + grain / 2)
    drift = vary * np.float32(0.1 * relief_m) * convexity
    rock = np.maximum(
        soft_threshold(slope, settings.rock_degrees, 16 * blend),
        soft_threshold(altitude + drift, settings.rock_m, 0.16 * blend * relief_m),
    )
    frozen = arrays["work.ice_weight"]
    snow = np.maximum(
        soft_threshold(altitude - drift, settings.ice_m, 0.08 * blend * relief_m), frozen
    )
    snow *= 1 - soft_threshold(slope, settings.ice_degrees, 12 * blend)
    return np.maximum(rock, frozen), snow


def _cover(settings: ColourSettings, relief_m: float, arrays: Arrays) -> tuple[np.ndarray, ...]:
    """Return the ground class, the rock cover and the snow cover of one strip."""
    rock, snow = _rock_and_snow(settings, relief_m, arrays)
    dunes = dune_cover(arrays)
    rock *= 1 - dunes
    if (path := arrays.get("path")) is not None:
        rock, snow = rock * (1 - path), snow * (1 - np.float32(PATH_SNOW_LOSS) * path)
    sand = np.maximum(dunes, arrays["work.beach"])
    band = np.full(rock.shape, GroundClass.GREENERY, np.uint8)
    for name, share in (
        (GroundClass.SAND, sand),
        (GroundClass.ROCK, rock),
        (GroundClass.ICE, snow),
    ):
        band[share > 0.5] = name
    band[arrays["water_depth"] > 0] = GroundClass.WATER
    return band, rock, snow


def _bands(settings: ColourSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    settings = with_style_defaults(settings, is_low_poly(arrays))
    job = partial(_cover, settings, float(np.ptp(arrays["height"])))
    return dict(zip(GROUND_CLASSES.writes, in_strips(job, grid.shape, arrays), strict=True))


def _noise(grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    return {
        "work.broad_noise": perlin(grid, derive_seed(seed, "patches"), grid.size_m / 10, 6, 0.7),
        "work.fine_noise": perlin(grid, derive_seed(seed, "grain"), grid.size_m / 120, 3, 0.8),
    }


def _shores(settings: ColourSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    settings = with_style_defaults(settings, is_low_poly(arrays))
    beach = np.zeros(grid.shape, np.float32)
    if grid.sea_level_m is not None:
        noise = np.float32(0.8 * settings.variation) * perlin(grid, seed, grid.size_m / 10, 6, 0.7)
        shore_m = (arrays["height"] - np.float32(grid.sea_level_m)) * np.exp(noise)
        beach = 1 - soft_threshold(shore_m, settings.sand_m, 0.8 * settings.blend * settings.sand_m)
        if (inland := arrays.get("inland")) is not None:
            beach *= inland == 0
        # Wetland has no beach, unless `variation` is 0, which asks for exact bands of height.
        if settings.variation:
            beach *= arrays["wetland"] < 0.5
    shallow = (arrays["water_depth"] < settings.deep_m / 2).astype(np.uint8)
    return {"work.beach": beach, "work.shallow": shallow}


# Runs before the biomes, so that the biomes of beach and shallow sea match the colours.
SHORES = Stage(
    id="colour.shores",
    label="Shores",
    seed_key="colour",
    run=_shores,
    settings=(ColourSettings.only("sand_m", "deep_m", "blend", "variation"),),
    reads=("height", "inland", "water_depth", "wetland", "mesh.vertices"),
    creates=(
        Field("work.beach", "The cover of beach sand, from 0 to 1"),
        Field(
            "work.shallow",
            "1 where the water's depth is under half of `colour.deep_m`, including dry land",
            dtype=np.uint8,
        ),
    ),
)
COLOUR_NOISE = Stage(
    id="colour.noise",
    label="Colour noise",
    seed_key="colour",
    run=_noise,
    creates=(
        Field("work.broad_noise", "Broad noise that varies colours and borders"),
        Field("work.fine_noise", "Fine noise that varies colours and borders"),
    ),
)
GROUND_CLASSES = Stage(
    id="colour.ground_classes",
    label="Rock and snow",
    seed_key="colour",
    run=_bands,
    settings=(
        ColourSettings.only("rock_m", "rock_degrees", "ice_m", "ice_degrees", "blend", "variation"),
    ),
    reads=(
        *("height", "slope", "hardness", "sand", "water_depth", "path", "mesh.vertices"),
        *("work.convexity", "work.beach", "work.ice_weight", *COLOUR_NOISE.writes),
    ),
    creates=(
        Field(
            "band",
            "0 water, 1 sand, 2 greenery, 3 rock, 4 ice",
            dtype=np.uint8,
            label="Ground Class",
            classes=classes_of(GROUND_COLOURS),
            image="masks",
        ),
        Field("rock", "The cover of bare rock, from 0 to 1", image="none"),
        Field("snow", "The cover of snow, from 0 to 1"),
    ),
    cost=2,
)
