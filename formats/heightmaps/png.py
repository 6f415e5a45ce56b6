"""PNG heightmaps. Those that Orogen writes carry their scale in a text chunk."""

import io
import json
import struct
from dataclasses import replace
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import Image, PngImagePlugin

from ..recipes import check_format
from .raster import Raster, check_limits
from .samples import from_pixels
from .source import Source

FORMAT = 1
_KEYWORD = "orogen"
WHITE = 65535


def as_levels(height: np.ndarray, black_m: float, white_m: float) -> np.ndarray:
    """Return 16-bit samples with north up."""
    levels = np.rint((height[::-1] - black_m) * (WHITE / (white_m - black_m)))
    return levels.clip(0, WHITE).astype(np.uint16)


def write_png(
    path: Path, height: np.ndarray, cell_m: float, black_m: float, white_m: float
) -> None:
    text = PngImagePlugin.PngInfo()
    scale = {"format": FORMAT, "cell_m": cell_m, "black_m": black_m, "white_m": white_m}
    text.add_text(_KEYWORD, json.dumps(scale))
    Image.fromarray(as_levels(height, black_m, white_m)).save(path, pnginfo=text, compress_level=3)


def read_png(source: Source) -> Raster:
    columns, rows = struct.unpack(">16xII", source.start(24))
    check_limits(rows, columns)
    whole = source.read()
    with PngImagePlugin.PngImageFile(io.BytesIO(whole)) as image:
        # The decoders go by the header that they find, which in a damaged file is not the first.
        check_limits(image.height, image.width)
        text = image.info.get(_KEYWORD)
        image.verify()
    # Pillow would cut 16-bit colour to 8 bits.
    raster = from_pixels(imagecodecs.png_decode(whole)[::-1])
    if text is None:
        return raster
    scale = json.loads(text)
    check_format(scale, FORMAT)
    span_m, cell_m = (float(scale["black_m"]), float(scale["white_m"])), float(scale["cell_m"])
    step = raster.step if raster.white != WHITE else 0
    return replace(raster, span_m=span_m, cell_m=(cell_m, cell_m), step=step)
