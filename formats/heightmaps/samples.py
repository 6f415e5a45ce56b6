"""Interprets stored numbers: no-data values, the value of white, and 8-bit quantisation."""

import numpy as np

from ...generators.terrain.shape.settings import ShapeSettings
from .raster import Raster

# No planet's land lies beyond this, so such a height marks a void.
FARTHEST_M = 30_000
HIGHEST_SUMMIT_M = 9000
DEEPEST_TRENCH_M = -12_000
# Common no-data values, which files often do not declare. So are the ends of the float range.
USUAL_VOIDS = (-9999, -32767, -32768)
LARGEST_FLOAT = 1e30
# Filters and lossy compression push levels of 0 to 1 somewhat past white.
_BRIGHTEST_FLOAT = 1.5
# Noise may swing a few times below black. Anything lower is a sea bed.
_DARKEST_FLOAT = -10
# The rounding error of n/255 as a half float, in steps of 1/255.
_HALF_FLOAT_ERROR = 0.07


def with_voids(samples: np.ndarray, declared: float = np.nan) -> np.ndarray:
    """Return a float32 copy, with NaN for the `declared` and the common no-data values."""
    values = samples.astype(np.float32)
    void = ~(abs(values) < LARGEST_FLOAT)
    for mark in (*USUAL_VOIDS, declared):
        void |= values == np.float32(mark)
        # A half float cannot hold -9999, and programs round it either way.
        if samples.dtype.char == "e":
            void |= abs(values - mark) < abs(np.spacing(np.float16(mark)))
    values[void] = np.nan
    return values


def hide_transparent(values: np.ndarray, alpha: np.ndarray) -> None:
    """Set fully transparent samples to NaN, in place."""
    # Some programs write an alpha channel and leave it empty.
    if alpha.any():
        values[alpha == 0] = np.nan


def _are_multiples(values: np.ndarray, step: float, tolerance: float) -> bool:
    # Try a sparse subset first, which rules out most files cheaply.
    for part in (values[::16, ::16], values):
        levels = part / np.float32(step)
        if (abs(levels - np.rint(levels)) > tolerance).any():
            return False
    return True


def _eight_bit_step(values: np.ndarray, white: float, lowest: float, highest: float) -> float:
    """Return the step between values that were quantised to 8 bits, or 0 for finer data."""
    if white in (127, 255):
        return 1
    if white == 65535:
        steps = (1,) if highest <= 255 else (257, 256)
        return next((step for step in steps if _are_multiples(values, step, 0)), 0)
    if white == 1 and lowest >= 0 and highest <= 1:
        return 1 / 255 if _are_multiples(values, 1 / 255, _HALF_FLOAT_ERROR) else 0
    return 0


def extremes(values: np.ndarray) -> tuple[float, float]:
    """Return the lowest and the highest value that is not a void."""
    return float(np.nanmin(values, initial=np.inf)), float(np.nanmax(values, initial=-np.inf))


def are_levels(raster: Raster, settings: ShapeSettings) -> bool:
    """Tell whether a file's values run from black to white, and are not heights themselves."""
    if not raster.white or settings.file_height_unit != "auto":
        return False
    is_spanned = settings.file_black_m or settings.file_white_m or raster.span_m
    return bool(is_spanned or not raster.like_metres)


def from_levels(values: np.ndarray, white: float, brightest: float = _BRIGHTEST_FLOAT) -> Raster:
    """Return the raster of an image with no scale. Floats above `brightest` look like metres."""
    lowest, highest = extremes(values)
    if white == 1:
        like_metres = highest > brightest or lowest < _DARKEST_FLOAT
    else:
        like_metres = white != 255 and highest <= HIGHEST_SUMMIT_M
    return Raster(values, white, like_metres, step=_eight_bit_step(values, white, lowest, highest))


def _white(values: np.ndarray, stored: np.dtype) -> float:
    if stored.kind == "u" and stored.itemsize <= 2:
        return np.iinfo(stored).max
    # One huge value is a no-data marker. Several different ones are 16-bit grey levels.
    beyond = values[values >= FARTHEST_M]
    if beyond.size and beyond.min() < beyond.max():
        return max(65535, float(beyond.max()))
    return 1


def from_pixels(pixels: np.ndarray) -> Raster:
    """Return the raster of grey or RGB pixels, with optional alpha and row 0 in the south."""
    pixels = np.atleast_3d(pixels)
    colours = pixels[..., :3] if pixels.shape[2] > 2 else pixels[..., :1]
    if (colours == colours[..., :1]).all():
        values = with_voids(colours[..., 0])
    else:
        values = with_voids(colours.mean(axis=2, dtype=np.float32))
    if pixels.shape[2] in (2, 4):
        hide_transparent(values, pixels[..., -1])
    return from_levels(values, _white(values, pixels.dtype))
