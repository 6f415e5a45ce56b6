"""The climate is worked out as the land takes form, since each shapes the other."""

import numpy as np

from ...core.grid import Grid
from ...core.stage import Arrays, Stage, apart_from
from .latitude import sea_level_temperature
from .rain import local_rain, orographic_precipitation
from .settings import ClimateSettings

_MASK = "file.climate.rain_mask"
_apart_from_warmth = apart_from("temperature_c", "cooling_c")


def _temperature(
    settings: ClimateSettings, grid: Grid, seed: int, surface: np.ndarray
) -> np.ndarray:
    return (
        sea_level_temperature(settings, grid, seed)
        - np.float32(settings.cooling_c / 1000) * surface
    )


def _first_rain(settings: ClimateSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    coarse, shape = grid.coarse(), arrays["coarse.height"]
    local = local_rain(settings, coarse, seed, shape, arrays[_MASK])
    return {
        "coarse.local_rain": local,
        "coarse.rain": orographic_precipitation(settings, coarse, shape, local),
        "coarse.wind": settings.downwind(),
    }


def _outline(settings: ClimateSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    return {
        "coarse.rain": _first_rain(settings, grid, seed, arrays)["coarse.rain"],
        "coarse.temperature": _temperature(settings, grid.coarse(), seed, arrays["coarse.height"]),
    }


def _rain(settings: ClimateSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    height, local = arrays["height"], arrays["coarse.local_rain"]
    rain = runoff = orographic_precipitation(settings, grid.coarse(), height, local)
    # Else one stroke would move the bed of every river, and the sculpting on them.
    if not np.array_equal(height, arrays["work.unsculpted"]):
        runoff = orographic_precipitation(settings, grid.coarse(), arrays["work.unsculpted"], local)
    return {"rain": grid.resample(rain), "coarse.rain": runoff}


def _warmth(settings: ClimateSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    return {
        "temperature": _temperature(settings, grid, seed, arrays["height"] + arrays["water_depth"])
    }


# For the biomes that shape the land.
FIRST_CLIMATE = Stage(
    "climate",
    ClimateSettings,
    ("coarse.height", _MASK),
    ("coarse.rain", "coarse.temperature"),
    _outline,
)
# For erosion.
FIRST_RAIN = Stage(
    "climate",
    ClimateSettings,
    ("coarse.height", _MASK),
    ("coarse.local_rain", "coarse.rain", "coarse.wind"),
    _first_rain,
    _apart_from_warmth,
)
# For the rivers and all that grows.
RAIN = Stage(
    "climate",
    ClimateSettings,
    ("height", "work.unsculpted", "coarse.local_rain"),
    ("rain", "coarse.rain"),
    _rain,
    _apart_from_warmth,
)
TEMPERATURE = Stage(
    "climate", ClimateSettings, ("height", "water_depth"), ("temperature",), _warmth
)
