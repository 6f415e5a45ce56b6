"""Temperature and precipitation by latitude, roughly as on Earth.

    latitude = min(|latitude_degrees + span_degrees * (y / length_m + 0.035 noise)|, 90)
    T        = temperature_c + mean(latitude) - mean(40)      degrees C, at height 0

y counts from the map's centre. If the map wraps north to south, sin(2 pi y / length_m) / 2 replaces
y / length_m. The tables of zonal means are set by eye, not taken from a data set.
"""

import numpy as np
from scipy.interpolate import PchipInterpolator

from ...algorithms.noise.perlin import perlin
from ...core import portable
from ...core.grid import Grid
from .settings import REFERENCE_LATITUDE, ClimateSettings

_RESOLUTION = 65
_LATITUDES = np.arange(0, 91, 10)
_MEAN_C = PchipInterpolator(_LATITUDES, [26.5, 26.3, 24.8, 20.5, 14.5, 7, -1, -10, -17, -21])
# Relative to latitude 40. Air rises and rains at the equator and near 55 degrees, and sinks dry
# near 25 degrees and at the poles.
_RAIN_FACTOR = PchipInterpolator(_LATITUDES, [2.3, 1.5, 0.26, 0.28, 1, 1.1, 0.9, 0.5, 0.3, 0.2])


def _absolute_latitude(settings: ClimateSettings, grid: Grid, seed: int) -> np.ndarray:
    """Return the absolute latitude in degrees, with noise so that no belt has a straight edge."""
    north = grid.axes_m()[1].astype(float)[:, None] / grid.length_m
    if grid.wrap.y:
        # Latitude must be periodic, so it rises and falls again.
        north = portable.sin(2 * np.pi * north) / 2
    north = north + 0.035 * perlin(grid, seed, grid.size_m / 3, 3)
    return abs(settings.latitude_degrees + settings.span_degrees * north).clip(max=90)


def sea_level_temperature(settings: ClimateSettings, grid: Grid, seed: int) -> np.ndarray:
    """Return the yearly mean temperature at height 0, in degrees C, [y, x]."""
    warmer_c = _MEAN_C(_absolute_latitude(settings, grid.at(_RESOLUTION), seed)) - _MEAN_C(
        REFERENCE_LATITUDE
    )
    return grid.resample((settings.temperature_c + warmer_c).astype(np.float32))


def rain_belts(settings: ClimateSettings, grid: Grid, seed: int) -> np.ndarray:
    """Return the precipitation relative to that at latitude 40, [y, x]."""
    return grid.resample(
        _RAIN_FACTOR(_absolute_latitude(settings, grid.at(_RESOLUTION), seed)).astype(np.float32)
    )
