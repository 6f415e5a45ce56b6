"""The climate stages. Climate and terrain affect each other, so rain is computed several times.

latitude.py and rain.py hold the models. Temperature falls with height at a constant lapse rate:

    T = T(height 0) - cooling_c * z / 1000      degrees C, with z in metres
"""

import numpy as np

from ...core.fields import COARSE_MAP, Field
from ...core.grid import Grid
from ...core.stage import Arrays, Stage, any_of
from .latitude import sea_level_temperature
from .rain import local_rain, orographic_precipitation
from .settings import ClimateSettings

_MASK = "file.climate.rain_mask"
_RAIN_SETTINGS = ClimateSettings.without("temperature_c", "cooling_c")


def _temperature(
    settings: ClimateSettings, grid: Grid, seed: int, surface: np.ndarray
) -> np.ndarray:
    return (
        sea_level_temperature(settings, grid, seed)
        - np.float32(settings.cooling_c / 1000) * surface
    )


def _erosion_rain(settings: ClimateSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    coarse, uneroded = grid.coarse(), arrays["coarse.height"]
    local = local_rain(settings, coarse, seed, uneroded, arrays.get(_MASK))
    return {
        "coarse.local_rain": local,
        "coarse.rain": orographic_precipitation(settings, coarse, uneroded, local),
        "coarse.wind": settings.downwind(),
    }


def _first_climate(settings: ClimateSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    return {
        "coarse.first_rain": _erosion_rain(settings, grid, seed, arrays)["coarse.rain"],
        "coarse.temperature": _temperature(settings, grid.coarse(), seed, arrays["coarse.height"]),
    }


def _rain(settings: ClimateSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    land, local = arrays["height"], arrays["coarse.local_rain"]
    rain = orographic_precipitation(settings, grid.coarse(), land, local)
    return {"coarse.runoff_rain": rain, "rain": grid.resample(rain)}


def _surface_temperature(
    settings: ClimateSettings, grid: Grid, seed: int, arrays: Arrays
) -> Arrays:
    return {
        "temperature": _temperature(settings, grid, seed, arrays["height"] + arrays["water_depth"])
    }


# A climate on the initial heights, from which biomes choose their landforms before erosion.
FIRST_CLIMATE = Stage(
    id="climate.first",
    label="First climate",
    seed_key="climate",
    run=_first_climate,
    settings=(ClimateSettings,),
    reads=("coarse.height", _MASK),
    creates=(
        Field(
            "coarse.first_rain",
            "Yearly rain before biomes, layers and erosion shape the land",
            "mm",
            shape=COARSE_MAP,
        ),
        Field(
            "coarse.temperature",
            "The yearly mean temperature before biomes, layers and erosion shape the land",
            "°C",
            shape=COARSE_MAP,
        ),
    ),
    switch=any_of("biomes.shaping"),
)
EROSION_RAIN = Stage(
    id="climate.erosion_rain",
    label="Rain for erosion",
    seed_key="climate",
    run=_erosion_rain,
    settings=(_RAIN_SETTINGS,),
    reads=("coarse.height", _MASK),
    creates=(
        Field(
            "coarse.local_rain",
            "Yearly rain by latitude and broad slope, without rain shadows",
            "mm",
            shape=COARSE_MAP,
        ),
        Field("coarse.rain", "Yearly rain on the land before erosion", "mm", shape=COARSE_MAP),
        Field("coarse.wind", "The unit vector along which the wind blows: east, north", shape=(2,)),
    ),
)
RAIN = Stage(
    id="climate.rain",
    label="Rain",
    seed_key="climate",
    run=_rain,
    settings=(_RAIN_SETTINGS,),
    reads=("height", "coarse.local_rain"),
    creates=(
        Field(
            "coarse.runoff_rain",
            "The yearly rain that feeds rivers and wetlands",
            "mm",
            shape=COARSE_MAP,
        ),
        Field("rain", "Precipitation in a year", "mm", ramp="wetter"),
    ),
)
TEMPERATURE = Stage(
    id="climate.temperature",
    label="Temperature",
    seed_key="climate",
    run=_surface_temperature,
    settings=(ClimateSettings,),
    reads=("height", "water_depth"),
    creates=(
        Field(
            "temperature",
            "The yearly mean temperature at the surface of the land or the water",
            "°C",
            signed=True,
            ramp="warmer",
        ),
    ),
)
