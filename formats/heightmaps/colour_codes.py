"""Decodes the heights that web maps pack into RGB colours: Terrain-RGB and Terrarium.

height_m = black_m + step_m * (65536 * red + 256 * green + blue)
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .raster import METRES, Raster
from .samples import hide_transparent


class _Code(NamedTuple):
    title: str
    step_m: float
    black_m: float
    # The values of red that heights on Earth can have.
    reds: range


_CODES = {
    "terrain_rgb": _Code("Terrain-RGB", 0.1, -10_000, range(3)),
    "terrarium": _Code("Terrarium", 1 / 256, -32_768, range(84, 164)),
}
# Where red rises by 1, green wraps round and falls by about 255, or nearer 85 on steep land. A mean
# fall above this shows an encoding.
_LEAST_CARRY = 32


def _counts_up(red: np.ndarray, green: np.ndarray) -> bool:
    """Tell whether red and green change like the digits of one number."""
    falls = []
    for axis in (0, 1):
        rise = np.diff(red.astype(np.int16), axis=axis)
        falls.append((-rise * np.diff(green.astype(np.int16), axis=axis))[abs(rise) == 1])
    fall = np.concatenate(falls)
    return bool(fall.mean() > _LEAST_CARRY) if fall.size else bool(red.min() == red.max())


def _code_of(pixels: np.ndarray) -> _Code | None:
    """Detect the encoding from the range of red and the carries between channels."""
    red, green, blue = np.moveaxis(pixels[..., :3], 2, 0)
    # Ignore black, which fills the margin of a reprojected tile.
    shown = (red | green | blue) > 0
    if pixels.shape[2] > 3 and pixels[..., 3].any():
        shown &= pixels[..., 3] > 0
    if ((red == green) & (green == blue))[shown].all():
        return None
    lowest, highest = red[shown].min(), red[shown].max()
    for code in _CODES.values():
        if lowest in code.reds and highest in code.reds:
            # Red is 0 in the deep sea and in many ordinary pictures, so test the next two digits.
            if not highest:
                return code if _counts_up(green, blue) and green.min() < green.max() else None
            is_even = lowest == highest
            return code if is_even or _counts_up(np.where(shown, red, 255), green) else None
    return None


def decode(pixels: np.ndarray, encoding: str, plain: Callable[[np.ndarray], Raster]) -> Raster:
    """Return the heights encoded in RGB pixels, or `plain(pixels)` if they are not encoded."""
    if pixels.ndim < 3 or pixels.shape[2] not in (3, 4) or pixels.dtype != np.uint8:
        return plain(pixels)
    if not (code := _code_of(pixels) if encoding == "auto" else _CODES.get(encoding)):
        return replace(plain(pixels), form="colours")
    count = pixels[..., :3] @ np.array([65536, 256, 1], np.int32)
    values = (count - round(-code.black_m / code.step_m)).astype(np.float32)
    values *= np.float32(code.step_m)
    values[count == 0] = np.nan
    if pixels.shape[2] == 4:
        hide_transparent(values, pixels[..., 3])
    heights = f"metres, from {code.title} colours"
    return Raster(
        values, like_metres=True, unit=METRES, form="colours", surveyed=True, heights=heights
    )
