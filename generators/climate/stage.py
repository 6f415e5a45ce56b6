"""Air cools with height, and drops its rain where the wind is forced to climb."""

from dataclasses import dataclass

import numpy as np

from ..grid import Grid, blur, resample
from ..settings import Settings, degrees, number
from ..stage import Arrays, Stage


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


def _coarse_rain(settings: ClimateSettings, coarse: Grid, height: np.ndarray) -> np.ndarray:
    surface = height if coarse.sea_level_m is None else np.maximum(height, coarse.sea_level_m)
    north, east = np.gradient(blur(surface, coarse.size_m / 30, coarse.cell_m), coarse.cell_m)
    bearing = np.radians(settings.wind_degrees)
    climb = -(east * np.sin(bearing) + north * np.cos(bearing))
    return (settings.rain_mm * (1 + 0.5 * np.tanh(2 * climb))).astype(np.float32)


def _first_rain(settings: ClimateSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    return {"coarse.rain": _coarse_rain(settings, grid.coarse(), arrays["coarse.height"])}


def _run(settings: ClimateSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    height, coarse = arrays["height"], grid.coarse()
    rain = _coarse_rain(settings, coarse, resample(height, coarse.shape))
    surface = height + arrays["water_depth"]
    cooling = np.float32(settings.cooling_c / 1000) * surface
    return {
        "rain": resample(rain, grid.shape),
        "temperature": np.float32(settings.temperature_c) - cooling,
    }


# Erosion needs rain before the final heights exist, so the climate is worked out twice.
FIRST_RAIN = Stage("climate", ClimateSettings, ("coarse.height",), ("coarse.rain",), _first_rain)
CLIMATE = Stage(
    "climate", ClimateSettings, ("height", "water_depth"), ("rain", "temperature"), _run
)
