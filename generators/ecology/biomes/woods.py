"""Soil moisture and forest cover. All constants were set by eye."""

import numpy as np
from scipy.special import ndtri

from ...algorithms.noise.perlin import perlin
from ...core import portable
from ...core.grid import Grid, Resample, downsampled_blur, smoothstep
from ...core.seeds import derive_seed
from ...core.stage import Arrays
from ...core.strips import in_strips
from ...schema.water import Water
from .classification import blend_by_biome
from .settings import BiomeSettings

# The largest scale of the forest's noise, the scale of its glades, and the width of river banks.
_WIDEST_WOOD_M, _GLADE_M, _RIVERSIDE_M = 4000, 260, 45
# The value of `base.woods` in closed forest.
CLOSED_WOODS = 255


def fresh_water_around(grid: Grid, arrays: Arrays) -> np.ndarray:
    """Return the share of fresh water around each place, on a grid of its own."""
    fresh = (arrays["water_kind"] > Water.SEA).astype(np.float32)
    return downsampled_blur(fresh, max(_RIVERSIDE_M, 1.2 * grid.cell_m), grid)


def woods_noise(grid: Grid, seed: int) -> dict[str, np.ndarray]:
    """Return the noise that draws woods, and that which opens glades in them."""
    glade_m = max(_GLADE_M, 6 * grid.coarse().cell_m)
    return {
        "noise": perlin(grid, seed, min(grid.size_m / 7, _WIDEST_WOOD_M), 7, 0.7),
        "glades": perlin(grid, derive_seed(seed, "glades"), glade_m, 3),
    }


def _riverside(fresh_water: np.ndarray, slope: np.ndarray) -> np.ndarray:
    """Return 1 on gentle ground beside fresh water, and 0 far from it or on steep slopes."""
    return smoothstep(0, 0.16, fresh_water) * smoothstep(32, 14, slope)


def _moisture(arrays: Arrays, banks: np.ndarray) -> np.ndarray:
    """Return an index of soil moisture from 0 to 1.

        E = 350 + 42 * max(T, 0)
        m = tanh(0.6 * P / E * (1 - 0.45 * convexity))
        moisture = m + (1 - m) * max(0.65 * banks, wetland)

    P is the rain and E the potential evaporation, in mm a year. T is in degrees Celsius.
    """
    evaporation_mm = 350 + 42 * arrays["temperature"].clip(0)
    gathered = arrays["rain"] / evaporation_mm * (1 - np.float32(0.45) * arrays["work.convexity"])
    own = portable.tanh(np.float32(0.6) * gathered)
    return own + (1 - own) * np.maximum(np.float32(0.65) * banks, arrays["wetland"])


def warmth_c(settings: BiomeSettings, arrays: Arrays, resample: Resample) -> np.ndarray:
    """Return the temperature minus that of the tree line."""
    warmth = arrays["temperature"] - np.float32(settings.tree_line_c)
    if "coarse.painted" not in arrays:
        return warmth
    # Treat painted biomes as at least 5 degrees warmer than the tree line, so their trees grow.
    return warmth + resample(arrays["coarse.painted"])[:] * np.maximum(5 - warmth, 0)


def _probit(share: np.ndarray) -> np.ndarray:
    # Rounding drops the last bits, which depend on the C library.
    return ndtri(share.astype(float)).round(5).astype(np.float32)


def _natural_woods(
    settings: BiomeSettings, arrays: Arrays, banks: np.ndarray, resample: Resample
) -> np.ndarray:
    """Return the tree cover that the climate allows, up to `CLOSED_WOODS`, by thresholding noise.

        share = 1 - (1 - forest)^woods
        cover = smoothstep(-0.3, 0.3, 0.75 * noise - 1.3 * convexity + probit(share))

    The probit (the inverse normal CDF) makes roughly that share of the land wooded. River banks get
    a higher share in dry biomes. Glades and cold then remove cover.

    `woods` is the biomes' column of that name.
    """
    woods = blend_by_biome(settings.column("woods"), arrays["coarse.biome_weights"])
    bare = portable.power(np.full_like(woods, max(1 - settings.forest, 1e-5)), woods)
    watered = (settings.forest * (0.45 + woods.clip(max=0.75))).clip(1e-12, 0.9)
    fields = {
        "noise": arrays["noise"],
        "glades": arrays["glades"],
        "usual": resample(_probit((1 - bare).clip(1e-9, 1 - 1e-6))),
        "watered": resample(_probit(watered)),
        "banks": banks,
        "warmth_c": warmth_c(settings, arrays, resample),
        "convexity": arrays["work.convexity"],
    }

    def of_strip(strip: Arrays) -> np.ndarray:
        # Favour concave ground, so that forest follows the valleys.
        shelter = 0.75 * strip["noise"] - 1.3 * strip["convexity"]
        margin = shelter + strip["usual"]
        # A river waters its banks, however dry the land around them.
        margin += strip["banks"] * np.maximum(shelter + strip["watered"] - margin, 0)
        cover = smoothstep(-0.3, 0.3, margin)
        cover *= 1 - np.float32(settings.forest < 1) * smoothstep(1.5, 2, strip["glades"])
        cover *= smoothstep(0, 1.5, strip["warmth_c"] + shelter.clip(max=0))
        return (cover * CLOSED_WOODS + np.float32(0.5)).astype(np.uint8)

    return in_strips(of_strip, banks.shape, fields)


def woods_and_moisture(settings: BiomeSettings, arrays: Arrays, resample: Resample) -> Arrays:
    """Return `base.woods` and `moisture` on the samples of `arrays`.

    Those must also hold the maps of `woods_noise`, and `fresh_water` from `fresh_water_around`.
    """
    slope = arrays["slope"]
    banks = in_strips(_riverside, slope.shape, arrays["fresh_water"], slope)
    names = ("temperature", "rain", "work.convexity", "wetland")
    return {
        "base.woods": _natural_woods(settings, arrays, banks, resample),
        "moisture": in_strips(_moisture, slope.shape, {n: arrays[n] for n in names}, banks),
    }
