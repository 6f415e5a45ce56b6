"""Where rock lies, by thresholds of height and slope, and snow, by its depth (terrain/snow/).

Noise, convexity and the depth of the soil perturb the height and the slope in proportion to
`variation`, and `blend` sets the width of each threshold's smooth step. Each sample is classified
by itself, so the whole map and its tiles share this code. All constants were set by eye.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...core.fields import Field, classes_of
from ...core.grid import Grid, smoothstep
from ...core.seeds import derive_seed
from ...core.stage import Arrays, Stage
from ...core.strips import in_strips
from ...schema.ground import GROUND_COLOURS, GroundClass
from ...schema.low_poly import is_low_poly
from ...terrain.climate.settings import ClimateSettings
from ...terrain.dunes import dune_cover
from ...terrain.snow.pack import Winter, snow_depth
from ...terrain.snow.settings import SnowSettings
from ...terrain.snow.transport import transport
from .palette import with_style_defaults
from .settings import ColourSettings

# The share of the snow cover that a path removes.
PATH_SNOW_LOSS = 0.8


def soft_threshold(values: np.ndarray, limit: float, softness: float) -> np.ndarray:
    """Return a smooth step from 0 at `limit - softness` to 1 at `limit + softness`."""
    if softness == 0:
        return (values > limit).astype(np.float32)
    return smoothstep(-softness, softness, values - np.float32(limit))


class LandMeasures(NamedTuple):
    """What the ground's classes must know of the whole base."""

    relief_m: float
    # Whether erosion has made soil, so that ground without any is an outcrop.
    has_soil: bool

    @staticmethod
    def of(grid: Grid, arrays: Arrays) -> "LandMeasures":
        if (kept := arrays.get("base.measures")) is not None:
            return LandMeasures(float(kept[0]), bool(kept[1]))
        relief_m = float(np.ptp(grid.coarse().resample(arrays["height"])))
        return LandMeasures(relief_m, "scree" in arrays and bool(arrays["deposit"].any()))


def scree_cover(arrays: Arrays) -> np.ndarray:
    """Return how much of the ground fallen rock hides, from 0 to 1, for colours and plants."""
    if "scree" not in arrays:
        return np.zeros(arrays["slope"].shape, np.float32)
    return smoothstep(0.2, 0.8, arrays["scree"])


def ice_cover(arrays: Arrays) -> np.ndarray:
    """Return how much of the ground a glacier hides, from 0 to 1, for colours and plants."""
    if "ice_depth" not in arrays:
        return np.zeros(arrays["slope"].shape, np.float32)
    return (arrays["ice_depth"] > 0).astype(np.float32)


def winter_of(
    colour: ColourSettings,
    snow: SnowSettings,
    climate: ClimateSettings,
    land: LandMeasures,
    arrays: Arrays,
) -> Winter:
    """Gather what governs the snow. With a `variation` of 0, it lies in an exact band."""
    vary = with_style_defaults(colour, is_low_poly(arrays)).variation / ColourSettings.variation
    east, north = climate.downwind().tolist()
    return Winter(
        depth_m=snow.depth_m,
        line_m=colour.ice_m,
        span_m=0.45 * land.relief_m + 1,
        steepest_degrees=colour.ice_degrees,
        rain_mm=climate.rain_mm,
        downwind=(east, north),
        latitude_degrees=climate.latitude_degrees,
        variation=vary,
        drift=2 * snow.drift * vary,
        avalanches=snow.avalanches * min(vary, 1),
        shade=2 * snow.shade * vary,
    )


def _rock(settings: ColourSettings, land: LandMeasures, arrays: Arrays) -> np.ndarray:
    relief_m = land.relief_m
    height, convexity = arrays["height"], arrays["work.convexity"]
    patches, grain = arrays["work.broad_noise"], arrays["work.fine_noise"]
    vary, blend = np.float32(settings.variation), settings.blend
    # Crests and hard strata count as steeper, so they are bare while hollows keep soil.
    slope = arrays["slope"] + vary * (
        9 * convexity + 4 * (patches + grain) + 5 * arrays["hardness"]
    )
    altitude = height + vary * np.float32(0.03 * relief_m) * (patches + grain / 2)
    altitude += vary * np.float32(0.1 * relief_m) * convexity
    # So does ground that has lost its soil, and scree buries the rock under it.
    thin = np.float32(land.has_soil) * (smoothstep(0.35, 0.05, arrays["deposit"]) - 0.25)
    exposure = slope + vary * (20 * thin - 14 * scree_cover(arrays))
    rock = np.maximum(
        soft_threshold(exposure, settings.rock_degrees, 16 * blend),
        soft_threshold(altitude, settings.rock_m, 0.16 * blend * relief_m),
    )
    return np.maximum(rock, arrays["work.ice_weight"])


def _snow(
    settings: ColourSettings, winter: Winter, depth: np.ndarray, arrays: Arrays
) -> np.ndarray:
    """Return the cover of snow. Stones show through where it is thin, and crevasses stay open."""
    if not depth.any():
        return np.zeros_like(depth)
    half_m = settings.blend * min(0.8, 0.27 * winter.depth_m)
    # Steep ground is rough, so it takes more snow to hide it.
    rough = 1 + 2 * smoothstep(25, 50, arrays["slope"])
    snow = soft_threshold(depth / rough, half_m, half_m)
    return snow * smoothstep(0.7, 0.05, arrays["crevasses"]) if "crevasses" in arrays else snow


def _cover(
    settings: ColourSettings, winter: Winter, land: LandMeasures, cell_m: float, arrays: Arrays
) -> tuple[np.ndarray, ...]:
    """Return one strip's ground class, its covers of rock and of snow, and the snow's depth."""
    depth, ice, dunes = snow_depth(winter, cell_m, arrays), ice_cover(arrays), dune_cover(arrays)
    rock, snow = _rock(settings, land, arrays), _snow(settings, winter, depth, arrays)
    rock *= (1 - dunes) * (1 - ice)
    if (path := arrays.get("path")) is not None:
        left = 1 - np.float32(PATH_SNOW_LOSS) * path
        rock, snow, depth = rock * (1 - path), snow * left, depth * left
    sand = np.maximum(dunes, arrays["work.beach"])
    stony = np.maximum(rock, scree_cover(arrays) * (1 - sand) * (settings.variation > 0))
    band = np.full(rock.shape, GroundClass.GREENERY, np.uint8)
    for name, share in (
        (GroundClass.SAND, sand),
        (GroundClass.ROCK, stony),
        (GroundClass.ICE, np.maximum(snow, ice)),
    ):
        band[share > 0.5] = name
    band[arrays["water_depth"] > 0] = GroundClass.WATER
    return band, rock, snow, depth


def ground_classes(
    settings: ColourSettings, winter: Winter, land: LandMeasures, cell_m: float, arrays: Arrays
) -> dict[str, np.ndarray]:
    """Return `band`, `rock`, `snow` and `snow_depth` on the samples of `arrays`."""
    job = partial(_cover, with_style_defaults(settings, is_low_poly(arrays)), winter, land, cell_m)
    found = in_strips(job, arrays["height"].shape, arrays)
    return dict(zip(GROUND_CLASSES.writes, found, strict=True))


def _run(
    colour: ColourSettings,
    snow: SnowSettings,
    climate: ClimateSettings,
    grid: Grid,
    seed: int,
    arrays: Arrays,
) -> Arrays:
    land = LandMeasures.of(grid, arrays)
    winter = winter_of(colour, snow, climate, land, arrays)
    found = ground_classes(colour, winter, land, grid.cell_m, arrays)
    if not found["snow_depth"].any():
        del found["snow_depth"]
    return found


def _move_snow(
    colour: ColourSettings,
    snow: SnowSettings,
    climate: ClimateSettings,
    grid: Grid,
    seed: int,
    arrays: Arrays,
) -> Arrays:
    winter = winter_of(colour, snow, climate, LandMeasures.of(grid, arrays), arrays)
    return transport(winter, grid, arrays)


def _noise(grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    return {
        "work.broad_noise": perlin(grid, derive_seed(seed, "patches"), grid.size_m / 10, 6, 0.7),
        "work.fine_noise": perlin(grid, derive_seed(seed, "grain"), grid.size_m / 120, 3, 0.8),
    }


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
_WEATHER = (
    SnowSettings.without("mask"),
    ClimateSettings.only("rain_mm", "wind_degrees", "latitude_degrees"),
)
_SNOW_READS = (
    *("height", "slope", "curvature", "hardness", "deposit", "scree", "rain", "ice_depth"),
    *("mesh.vertices", "base.firn", "base.snow_mask", "work.ice_weight", *COLOUR_NOISE.writes),
)
SNOW_TRANSPORT = Stage(
    id="snow",
    label="Drifts and avalanches",
    seed_key="colour",
    run=_move_snow,
    settings=(ColourSettings.only("ice_m", "ice_degrees", "variation"), *_WEATHER),
    reads=_SNOW_READS,
    creates=(
        Field(
            "base.snow_gain",
            "The snow that wind and avalanches bring, in 32nds of `snow.depth_m`",
            dtype=np.int8,
        ),
        Field("base.shade", "The share of the melt that shade spares, in 32nds", dtype=np.int8),
    ),
    cost=2,
)
GROUND_CLASSES = Stage(
    id="colour.ground_classes",
    label="Rock and snow",
    seed_key="colour",
    run=_run,
    settings=(
        ColourSettings.only("rock_m", "rock_degrees", "ice_m", "ice_degrees", "blend", "variation"),
        *_WEATHER,
    ),
    reads=(
        *("sand", "water_depth", "path", "crevasses", "work.convexity", "work.beach"),
        *_SNOW_READS,
        *SNOW_TRANSPORT.writes,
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
        Field(
            "snow_depth",
            "The depth of snow, which `height` leaves out. Absent without snow",
            "m",
            ramp="wetter",
            scale="percentile",
        ),
    ),
    cost=2,
)
