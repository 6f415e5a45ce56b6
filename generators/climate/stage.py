"""Air cools with height, and drops its rain where the wind is forced to climb."""

from dataclasses import dataclass

import numpy as np

from ..grid import Grid, blur, gradient
from ..settings import Settings, degrees, number, setting
from ..stage import Arrays, Stage

_MASK = "file.climate.rain_mask"


@dataclass(frozen=True)
class ClimateSettings(Settings):
    section = "climate"

    temperature_c: float = number(
        16, -40, 45, "Temperature", "The yearly mean at height 0", unit="°C"
    )
    cooling_c: float = number(
        6.5, 0, 200, "Cooling", "The fall in temperature per kilometre of height", unit="°C"
    )
    rain_mm: float = number(1100, 0, 10_000, "Rain", "A year's rain on level land", unit="mm")
    wind_degrees: float = degrees(90, 0, 360, "Wind From", "Its bearing: 0 is north, 90 is east")
    rain_mask: str = setting(
        "file", "", "Rain Mask", "An image over the map. White gets all of its rain, and black none"
    )


def _downwind(settings: ClimateSettings) -> np.ndarray:
    bearing = np.radians(settings.wind_degrees)
    return -np.array([np.sin(bearing), np.cos(bearing)], np.float32)


def _coarse_rain(
    settings: ClimateSettings, coarse: Grid, height: np.ndarray, mask: np.ndarray
) -> np.ndarray:
    surface = height if coarse.sea_level_m is None else np.maximum(height, coarse.sea_level_m)
    north, east = gradient(blur(surface, coarse.size_m / 30, coarse), coarse)
    wind = _downwind(settings)
    rain = settings.rain_mm * (1 + 0.5 * np.tanh(2 * (east * wind[0] + north * wind[1])))
    return (rain * coarse.drape(mask).clip(0, 1) if mask.size else rain).astype(np.float32)


def _first_rain(settings: ClimateSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    rain = _coarse_rain(settings, grid.coarse(), arrays["coarse.height"], arrays[_MASK])
    return {"coarse.rain": rain, "coarse.wind": _downwind(settings)}


def _run(settings: ClimateSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    height, coarse = arrays["height"], grid.coarse()
    rain = _coarse_rain(settings, coarse, coarse.resample(height), arrays[_MASK])
    surface = height + arrays["water_depth"]
    cooling = np.float32(settings.cooling_c / 1000) * surface
    return {
        "rain": grid.resample(rain),
        "temperature": np.float32(settings.temperature_c) - cooling,
    }


# Erosion needs rain before the final heights exist, so the climate is worked out twice.
FIRST_RAIN = Stage(
    "climate",
    ClimateSettings,
    ("coarse.height", _MASK),
    ("coarse.rain", "coarse.wind"),
    _first_rain,
)
CLIMATE = Stage(
    "climate", ClimateSettings, ("height", "water_depth", _MASK), ("rain", "temperature"), _run
)
