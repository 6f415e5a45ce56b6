"""Layer masks: weights from 0 to 1, by height, slope, noise, an image or painting."""

import numpy as np

from ...algorithms.noise.perlin import coverage_threshold, perlin
from ...core.grid import slope_degrees, smoothstep
from ...core.packing import unpack
from ...core.seeds import derive_seed
from .layer import Layer, LayerInput


def between(values: np.ndarray, low: float, high: float, fade: float) -> np.ndarray:
    """Return 1 within an interval, and 0 further than `fade` outside it."""
    low, high = sorted((low, high))
    outside = values.clip(np.float32(low), np.float32(high))
    outside -= values
    return smoothstep(max(fade, 1e-6), 0, np.abs(outside, out=outside))


def _uninverted_mask(layer: Layer, ground: LayerInput) -> np.ndarray:
    grid = ground.grid
    match layer.mask:
        case "height":
            return between(ground.height, layer.mask_low_m, layer.mask_high_m, layer.mask_fade_m)
        case "slope":
            limits = layer.mask_low_degrees, layer.mask_high_degrees, layer.mask_fade_degrees
            return between(slope_degrees(ground.height, grid), *limits)
        case "noise":
            limit = coverage_threshold(layer.mask_cover)
            patches = perlin(grid, derive_seed(ground.seed, "mask"), layer.mask_scale_m, 4, 0.4)
            return smoothstep(limit - 0.6, limit + 0.6, patches)
        case "image":
            return grid.drape(ground.files[f"file.layers.mask:{layer.mask_image}"]).clip(0, 1)
    return grid.drape(np.nan_to_num(unpack(layer.mask_paint))).clip(0, 1)


def mask_of(layer: Layer, ground: LayerInput) -> np.ndarray:
    """Return the layer's mask over the whole grid. Its `mask` setting must not be `none`."""
    mask = _uninverted_mask(layer, ground)
    return 1 - mask if layer.mask_invert else mask
