"""Marsh forms where rain cannot run off level ground, and is pocked with shallow pools."""

import numpy as np

from ...algorithms.noise.perlin import level_above, perlin
from ...core.grid import Grid, blur, smoothstep, steepness
from ...core.seeds import derive

_LEVEL, _SLOPING = 0.015, 0.035
_DRY_MM, _WET_MM = 500, 900
# The width of a pool, as a share of the map's.
_POOL = 1 / 55


def _level(height: np.ndarray, coarse: Grid) -> np.ndarray:
    slope = steepness(coarse.resample(height), coarse)
    return smoothstep(_SLOPING, _LEVEL, blur(slope, coarse.cell_m, coarse))


def marsh(
    height: np.ndarray, rain_mm: np.ndarray, grid: Grid, share: float, seed: int
) -> np.ndarray:
    """Return 1 in wetland and 0 on firm ground. `rain_mm` is on the coarse grid."""
    if not share:
        return np.zeros_like(height)
    coarse = grid.coarse()
    patches = perlin(coarse, derive(seed, "marsh"), grid.size_m / 8, 4)
    limit = level_above(share)
    wet = smoothstep(limit - 0.2, limit + 0.2, patches) * smoothstep(_DRY_MM, _WET_MM, rain_mm)
    return grid.resample(_level(height, coarse) * wet)


def sown_marsh(height: np.ndarray, swamp: np.ndarray, grid: Grid) -> np.ndarray:
    """Return the marsh of a swamp that shaped the land. Its share is on the coarse grid."""
    return grid.resample(_level(height, grid.coarse()) * smoothstep(0.4, 0.8, swamp))


def pool_depths(wetland: np.ndarray, grid: Grid, seed: int) -> np.ndarray:
    """Return how far to lower the ground, so that water gathers between the hummocks."""
    hollows = perlin(grid, derive(seed, "pools"), _POOL * grid.size_m, 3, 0.5)
    depth_m = np.float32(min(0.012 * _POOL * grid.size_m, 1.5))
    return depth_m * smoothstep(0.5, 1, wetland) * smoothstep(-0.2, 1, hollows)
