"""Precipitation, in mm a year, with orographic lift and rain shadows under one steady wind.

    local = rain_mm * belt(latitude) * (1 + 0.5 tanh(2 wind . grad z)) * mask

Here z is blurred over 1/30 of the map. For rain shadows, a saturated air parcel (w = 1) is followed
to each cell of a 65-sample grid from 64 cells upwind. In each step of one cell, in which the ground
rises by dh:

    w    += (1 - w) / (45 over land, or 10 over sea)     evaporation
    w    /= 1 + 1.5 * max(dh, 0)                         rainout
    lift += (dh - lift) / 2.5                            delayed, so that rain drifts downwind

    f    = ln(w) + tanh(7 lift)
    rain = local * exp(2 * shadow * (f - mean of f over land))

h is the height as a fraction of the map's relief, so that game-sized hills cast the shadow of a
mountain range. The sea counts as a level surface. Upwind of the map, the edge's heights continue,
unless it wraps. Water is not conserved, and all constants are set by eye.
"""

import numpy as np
from numba import prange

from ...core import portable
from ...core.filtering import bilinear
from ...core.grid import Grid, blur, gradient
from ...core.jit import leaf_kernel, parallel_kernel
from .latitude import rain_belts
from .settings import ClimateSettings

_RESOLUTION = 65
# In cells of that grid: the length of a parcel's path, the relaxation lengths of its moisture over
# sea and over land, and how far rain drifts before it lands.
_PATH_CELLS, _SEA_REFILL, _LAND_REFILL, _DRIFT = 64, 10, 45, 2.5
# Heights are divided by at least the smaller of this fraction of the map's size and this height, so
# that flat land casts a weak shadow.
_MIN_RELIEF, _HIGH_RANGE_M = 0.07, 2500
_RAINOUT, _LIFT_GAIN = 1.5, 7.0


@leaf_kernel
def _land_at(land: np.ndarray, x: float, y: float, wrap_y: bool, wrap_x: bool) -> float:
    """Sample a closed grid at x and y in cells, which are wrapped or clamped."""
    last_y, last_x = land.shape[0] - 1, land.shape[1] - 1
    return bilinear(land, x % last_x if wrap_x else x, y % last_y if wrap_y else y)


@parallel_kernel
def _advect_moisture(
    land: np.ndarray, east: float, north: float, wrap_y: bool, wrap_x: bool, out: np.ndarray
) -> None:
    """Write f to `out`. `land` is h on the closed grid, and exactly 0 at sea."""
    for row in prange(out.shape[0]):
        for column in range(out.shape[1]):
            moisture, lift = 1.0, 0.0
            before = _land_at(
                land, column - _PATH_CELLS * east, row - _PATH_CELLS * north, wrap_y, wrap_x
            )
            for back in range(_PATH_CELLS - 1, -1, -1):
                here = _land_at(land, column - back * east, row - back * north, wrap_y, wrap_x)
                moisture += (1 - moisture) / (_LAND_REFILL if here > 0 else _SEA_REFILL)
                moisture /= 1 + _RAINOUT * max(here - before, 0.0)
                lift += (here - before - lift) / _DRIFT
                before = here
            out[row, column] = portable.log(moisture) + portable.tanh(_LIFT_GAIN * lift)


def _surface(height: np.ndarray, grid: Grid) -> np.ndarray:
    return height if grid.sea_level_m is None else np.maximum(height, grid.sea_level_m)


def local_rain(
    settings: ClimateSettings, coarse: Grid, seed: int, height: np.ndarray, mask: np.ndarray | None
) -> np.ndarray:
    """Return the precipitation without rain shadows, in mm a year on the coarse grid."""
    north, east = gradient(blur(_surface(height, coarse), coarse.size_m / 30, coarse), coarse)
    wind = settings.downwind()
    rain = settings.rain_mm * (1 + 0.5 * portable.tanh(2 * (east * wind[0] + north * wind[1])))
    rain = rain * rain_belts(settings, coarse, seed)
    return (rain if mask is None else rain * coarse.drape(mask).clip(0, 1)).astype(np.float32)


def orographic_precipitation(
    settings: ClimateSettings, coarse: Grid, height: np.ndarray, local: np.ndarray
) -> np.ndarray:
    """Return `local` with more rain on windward slopes and less in the lee, on the coarse grid.

    `height` is in metres, and may have any resolution.
    """
    if not settings.shadow:
        return local
    grid = coarse.at(_RESOLUTION)
    land = blur(grid.resample(_surface(height, grid)), grid.cell_m, grid)
    land = land - land.min()
    land /= np.float32(max(land.max(), min(_MIN_RELIEF * grid.size_m, _HIGH_RANGE_M)))
    is_land = grid.resample((height > grid.base_m(height)).astype(np.float32)) > 0.5
    land, log_factor = (land + np.float32(1e-3)) * is_land, np.empty(grid.shape, np.float32)
    _advect_moisture(
        grid.wrap.close(land), *map(float, settings.downwind()), *grid.wrap, log_factor
    )
    log_factor -= np.float32(portable.mean(log_factor, weights=is_land + 1e-9))
    log_factor = blur(log_factor, grid.cell_m, grid) * np.float32(2 * settings.shadow)
    return local * coarse.resample(portable.exp(log_factor))
