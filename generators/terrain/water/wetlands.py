"""Marsh on flat, rainy ground, with shallow pools.

    wetland = smoothstep(0.035, 0.015, slope) * smoothstep(500, 900, rain_mm) * patches

The slope is rise over run on the coarse grid. `patches` is thresholded noise that covers the
fraction `wetlands` of the map. Drainage and groundwater play no part, and the caller removes open
water. All constants are set by eye.
"""

import numpy as np

from ...algorithms.noise.perlin import coverage_threshold, perlin
from ...core.grid import Grid, blur, smoothstep, steepness
from ...core.seeds import derive_seed

_FLAT_SLOPE, _DRAINED_SLOPE = 0.015, 0.035
_DRY_MM, _WET_MM = 500, 900
# The width of a pool, as a fraction of the map's size.
_POOL_WIDTH = 1 / 55


def _flatness(height: np.ndarray, coarse: Grid) -> np.ndarray:
    """Return 1 on flat ground and 0 on slopes, on the coarse grid."""
    slope = steepness(coarse.resample(height), coarse)
    return smoothstep(_DRAINED_SLOPE, _FLAT_SLOPE, blur(slope, coarse.cell_m, coarse))


def marsh(
    height: np.ndarray, rain_mm: np.ndarray, grid: Grid, share: float, seed: int
) -> np.ndarray:
    """Return 1 in wetland and 0 on firm ground. `rain_mm` is on the coarse grid."""
    if not share:
        return np.zeros_like(height)
    coarse = grid.coarse()
    patches = perlin(coarse, derive_seed(seed, "marsh"), grid.size_m / 8, 4)
    limit = coverage_threshold(share)
    wet = smoothstep(limit - 0.2, limit + 0.2, patches) * smoothstep(_DRY_MM, _WET_MM, rain_mm)
    return grid.resample(_flatness(height, coarse) * wet)


def swamp_marsh(height: np.ndarray, swamp: np.ndarray, grid: Grid) -> np.ndarray:
    """Return marsh on the flat parts of the landform `swamp`, a weight on the coarse grid."""
    return grid.resample(_flatness(height, grid.coarse()) * smoothstep(0.4, 0.8, swamp))


def pool_depths(wetland: np.ndarray, grid: Grid, seed: int) -> np.ndarray:
    """Return how far to lower the ground for pools, in metres: at most 1.5."""
    hollows = perlin(grid, derive_seed(seed, "pools"), _POOL_WIDTH * grid.size_m, 3, 0.5)
    depth_m = np.float32(min(0.012 * _POOL_WIDTH * grid.size_m, 1.5))
    return depth_m * smoothstep(0.5, 1, wetland) * smoothstep(-0.2, 1, hollows)
