"""How warmth and rain change from the equator to the poles, roughly as on Earth."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from ...algorithms.noise.perlin import perlin
from ...core.grid import Grid
from .settings import USUAL_LATITUDE, ClimateSettings

_RESOLUTION = 65
_LATITUDES = np.arange(0, 91, 10)
_MEAN_C = PchipInterpolator(_LATITUDES, [26.5, 26.3, 24.8, 20.5, 14.5, 7, -1, -10, -17, -21])
# Air rises at the equator and near 55 degrees, and sinks, dry, near 25 and at the poles.
_RAIN = PchipInterpolator(_LATITUDES, [2.3, 1.5, 0.26, 0.28, 1, 1.1, 0.9, 0.5, 0.3, 0.2])


def _from_equator(settings: ClimateSettings, grid: Grid, seed: int) -> np.ndarray:
    """Return the latitude without its sign. It wanders, so that no belt has a straight edge."""
    north = grid.axes_m()[1].astype(float)[:, None] / grid.length_m
    if grid.wrap.y:
        # Without a north edge, the climate goes there and back.
        north = np.sin(2 * np.pi * north) / 2
    north = north + 0.035 * perlin(grid, seed, grid.size_m / 3, 3)
    return abs(settings.latitude_degrees + settings.span_degrees * north).clip(max=90)


def sea_level_temperature(settings: ClimateSettings, grid: Grid, seed: int) -> np.ndarray:
    warmer_c = _MEAN_C(_from_equator(settings, grid.at(_RESOLUTION), seed)) - _MEAN_C(
        USUAL_LATITUDE
    )
    return grid.resample((settings.temperature_c + warmer_c).astype(np.float32))


def rain_belts(settings: ClimateSettings, grid: Grid, seed: int) -> np.ndarray:
    """Return a factor on the rain."""
    return grid.resample(
        _RAIN(_from_equator(settings, grid.at(_RESOLUTION), seed)).astype(np.float32)
    )
