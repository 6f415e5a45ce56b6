"""The PNG heightmaps that Orogen writes, which carry their scale in a text chunk."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from ..versions import check_format
from .raster import Raster

FORMAT = 1
_KEYWORD = "orogen"
WHITE = 65535


def as_levels(height: np.ndarray, black_m: float, white_m: float) -> np.ndarray:
    """Return heights as 16-bit grey levels, flipped so that north is up."""
    levels = np.rint((height[::-1] - black_m) * (WHITE / (white_m - black_m)))
    return levels.clip(0, WHITE).astype(np.uint16)


def write_png(
    path: Path, height: np.ndarray, cell_m: float, black_m: float, white_m: float
) -> None:
    """Write a 16-bit heightmap, with its cell size and the heights of black and white."""
    text = PngImagePlugin.PngInfo()
    scale = {"format": FORMAT, "cell_m": cell_m, "black_m": black_m, "white_m": white_m}
    text.add_text(_KEYWORD, json.dumps(scale))
    Image.fromarray(as_levels(height, black_m, white_m)).save(path, pnginfo=text, compress_level=3)


def with_own_scale(raster: Raster, tags: Mapping[str, str]) -> Raster:
    """Apply the scale that `write_png` stored, if the image's text chunks have it."""
    if _KEYWORD not in tags:
        return raster
    scale = json.loads(tags[_KEYWORD])
    check_format(scale, FORMAT)
    span_m, cell_m = (float(scale["black_m"]), float(scale["white_m"])), float(scale["cell_m"])
    step = raster.step if raster.white != WHITE else 0
    return replace(raster, span_m=span_m, cell_m=(cell_m, cell_m), step=step)
