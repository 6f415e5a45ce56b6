"""Rain that the wind carries over the land.

Air is followed downwind to each place. It loses water where it climbs, and takes more up over the
sea. Heights count against the map's own relief, so that game-sized hills cast a range's shadow.
"""

import numpy as np
from numba import prange

from ...core.grid import Grid, blur, gradient
from ...core.jit import kernel, parallel_kernel
from .latitude import rain_belts
from .settings import ClimateSettings

_RESOLUTION = 65
# In cells of that grid: how far air is followed, how far it takes to fill up again over sea and
# over land, and how far rain drifts before it lands.
_FETCH, _SEA_REFILL, _LAND_REFILL, _DRIFT = 64, 10, 45, 2.5
# Land that is flatter than this share of its width, and lower than this, casts a weaker shadow.
_LEAST_RELIEF, _HIGH_RANGE_M = 0.07, 2500
_WRINGING, _LIFTING = 1.5, 7.0


@kernel
def _at(values: np.ndarray, x: float, y: float, wrap_y: bool, wrap_x: bool) -> float:
    last_y, last_x = values.shape[0] - 1, values.shape[1] - 1
    y = y % last_y if wrap_y else min(max(y, 0.0), last_y)
    x = x % last_x if wrap_x else min(max(x, 0.0), last_x)
    row, column = min(int(y), last_y - 1), min(int(x), last_x - 1)
    u, v = x - column, y - row
    south = (1 - u) * values[row, column] + u * values[row, column + 1]
    return (1 - v) * south + v * (
        (1 - u) * values[row + 1, column] + u * values[row + 1, column + 1]
    )


@parallel_kernel
def _follow_air(
    land: np.ndarray, east: float, north: float, wrap_y: bool, wrap_x: bool, out: np.ndarray
) -> None:
    """`land` is closed, and 0 at sea. `out` gets the logarithm of the rain."""
    for row in prange(out.shape[0]):
        for column in range(out.shape[1]):
            water, lift = 1.0, 0.0
            before = _at(land, column - _FETCH * east, row - _FETCH * north, wrap_y, wrap_x)
            for back in range(_FETCH - 1, -1, -1):
                here = _at(land, column - back * east, row - back * north, wrap_y, wrap_x)
                water += (1 - water) / (_LAND_REFILL if here > 0 else _SEA_REFILL)
                water /= 1 + _WRINGING * max(here - before, 0.0)
                lift += (here - before - lift) / _DRIFT
                before = here
            out[row, column] = np.log(water) + np.tanh(_LIFTING * lift)


def _surface(height: np.ndarray, grid: Grid) -> np.ndarray:
    return height if grid.sea_level_m is None else np.maximum(height, grid.sea_level_m)


def local_rain(
    settings: ClimateSettings, coarse: Grid, seed: int, height: np.ndarray, mask: np.ndarray | None
) -> np.ndarray:
    """Return the rain by latitude and by the broad slope, before the wind's water runs out."""
    north, east = gradient(blur(_surface(height, coarse), coarse.size_m / 30, coarse), coarse)
    wind = settings.downwind()
    rain = settings.rain_mm * (1 + 0.5 * np.tanh(2 * (east * wind[0] + north * wind[1])))
    rain = rain * rain_belts(settings, coarse, seed)
    return (rain if mask is None else rain * coarse.drape(mask).clip(0, 1)).astype(np.float32)


def orographic_precipitation(
    settings: ClimateSettings, coarse: Grid, height: np.ndarray, local: np.ndarray
) -> np.ndarray:
    """Return the local rain, moved from the lee to the windward side of heights on any grid."""
    if not settings.shadow:
        return local
    grid = coarse.at(_RESOLUTION)
    land = blur(grid.resample(_surface(height, grid)), grid.cell_m, grid)
    land = land - land.min()
    land /= np.float32(max(land.max(), min(_LEAST_RELIEF * grid.size_m, _HIGH_RANGE_M)))
    dry = grid.resample((height > grid.base_m(height)).astype(np.float32)) > 0.5
    land, wetness = (land + np.float32(1e-3)) * dry, np.empty(grid.shape, np.float32)
    _follow_air(grid.wrap.close(land), *map(float, settings.downwind()), *grid.wrap, wetness)
    wetness -= np.float32(np.average(wetness, weights=dry + 1e-9))
    wetness = blur(wetness, grid.cell_m, grid) * np.float32(2 * settings.shadow)
    return local * coarse.resample(np.exp(wetness))
