"""The PNG heightmaps that Orogen writes, which carry their scale in a text chunk."""

import json
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..versions import check_format
from .raster import Raster

FORMAT = 1
_KEYWORD = "orogen"
WHITE = 65535


def as_levels(height: np.ndarray, black_m: float, white_m: float) -> np.ndarray:
    """Return heights as 16-bit grey levels."""
    levels = np.rint((height - black_m) * (WHITE / (white_m - black_m)))
    return levels.clip(0, WHITE).astype(np.uint16)


def scale_text(cell_m: float, black_m: float, white_m: float) -> dict[str, str]:
    """Return the text chunk with a heightmap's cell size and the heights of black and white."""
    scale = {"format": FORMAT, "cell_m": cell_m, "black_m": black_m, "white_m": white_m}
    return {_KEYWORD: json.dumps(scale)}


def with_own_scale(raster: Raster, tags: Mapping[str, str]) -> Raster:
    """Apply the scale of `scale_text`, if the image's text chunks have it."""
    if _KEYWORD not in tags:
        return raster
    scale = json.loads(tags[_KEYWORD])
    check_format(scale, FORMAT)
    span_m, cell_m = (float(scale["black_m"]), float(scale["white_m"])), float(scale["cell_m"])
    step = raster.step if raster.white != WHITE else 0
    return replace(raster, span_m=span_m, cell_m=(cell_m, cell_m), step=step)
