"""Soil moisture and forest cover. All constants were set by eye."""

from functools import partial

import numpy as np
from scipy.special import ndtri

from ...algorithms.noise.perlin import perlin
from ...core.grid import Grid, downsampled_blur, smoothstep
from ...core.seeds import derive_seed
from ...core.stage import Arrays
from ...core.strips import in_strips
from ...schema.water import Water
from ...terrain.dunes import dune_cover
from .settings import BiomeSettings

# The largest scale of the forest's noise, the scale of its glades, and the width of river banks.
_WIDEST_WOOD_M, _GLADE_M, _RIVERSIDE_M = 4000, 260, 45


def riverside(grid: Grid, arrays: Arrays) -> np.ndarray:
    """Return 1 on gentle ground beside fresh water, and 0 far from it or on steep slopes."""
    fresh = (arrays["water_kind"] > Water.SEA).astype(np.float32)
    near = grid.lazy_resample(downsampled_blur(fresh, max(_RIVERSIDE_M, 1.2 * grid.cell_m), grid))
    return in_strips(
        lambda near, slope: smoothstep(0, 0.16, near) * smoothstep(32, 14, slope),
        grid.shape,
        near,
        arrays["slope"],
    )


def moisture(arrays: Arrays, banks: np.ndarray) -> np.ndarray:
    """Return an index of soil moisture from 0 to 1.

        E = 350 + 42 * max(T, 0)
        m = tanh(0.6 * P / E * (1 - 0.45 * convexity))
        moisture = m + (1 - m) * max(0.65 * banks, wetland)

    P is the rain and E the potential evaporation, in mm a year. T is in degrees Celsius.
    """
    evaporation_mm = 350 + 42 * arrays["temperature"].clip(0)
    gathered = arrays["rain"] / evaporation_mm * (1 - np.float32(0.45) * arrays["work.convexity"])
    own = np.tanh(np.float32(0.6) * gathered)
    return own + (1 - own) * np.maximum(np.float32(0.65) * banks, arrays["wetland"])


def _cover(settings: BiomeSettings, arrays: Arrays) -> np.ndarray:
    """Return the forest cover of one strip, from the maps that `forest_cover` prepares."""
    # Favour concave ground, so that forest follows the valleys.
    shelter = 0.75 * arrays["woods"] - 1.3 * arrays["work.convexity"]
    margin = shelter + arrays["usual"]
    # A river waters its banks, however dry the land around them.
    margin += arrays["banks"] * np.maximum(shelter + arrays["watered"] - margin, 0)
    forest = smoothstep(-0.3, 0.3, margin)
    forest *= 1 - np.float32(settings.forest < 1) * smoothstep(1.5, 2, arrays["glades"])
    forest *= smoothstep(0, 1.5, arrays["warmth_c"] + shelter.clip(max=0))
    density_mask = arrays["work.density_mask"]
    forest = forest * density_mask.clip(max=1) + (1 - forest) * (density_mask - 1).clip(0)
    forest *= smoothstep(60, 45, arrays["slope"])
    open_ground = np.maximum(arrays["work.beach"], dune_cover(arrays))
    return forest * (arrays["water_kind"] == Water.NONE) * (1 - open_ground)


def forest_cover(
    settings: BiomeSettings,
    grid: Grid,
    seed: int,
    arrays: Arrays,
    woods: np.ndarray,
    banks: np.ndarray,
    warmth_c: np.ndarray,
) -> np.ndarray:
    """Return the tree cover from 0 to 1, by thresholding noise.

        share = 1 - (1 - forest)^woods
        cover = smoothstep(-0.3, 0.3, 0.75 * noise - 1.3 * convexity + probit(share))

    The probit (the inverse normal CDF) makes roughly that share of the land wooded. River banks get
    a higher share in dry biomes. Glades, cold, steep slopes, sand and water then remove cover, and
    the user's density mask removes or adds it.

    `woods` is the biomes' column of that name, blended on the coarse grid. `banks` comes from
    `riverside`, and `warmth_c` is the temperature minus that of the tree line.
    """
    share = (1 - np.float32(max(1 - settings.forest, 1e-5)) ** woods).clip(1e-9, 1 - 1e-6)
    watered = (settings.forest * (0.45 + woods.clip(max=0.75))).clip(1e-12, 0.9)
    glade_m = max(_GLADE_M, 6 * grid.coarse().cell_m)
    fields = {
        "woods": perlin(grid, seed, min(grid.size_m / 7, _WIDEST_WOOD_M), 7, 0.7),
        "glades": perlin(grid, derive_seed(seed, "glades"), glade_m, 3),
        "usual": grid.lazy_resample(ndtri(share).astype(np.float32)),
        "watered": grid.lazy_resample(ndtri(watered).astype(np.float32)),
        "banks": banks,
        "warmth_c": warmth_c,
    }
    return in_strips(partial(_cover, settings), grid.shape, {**arrays, **fields})
