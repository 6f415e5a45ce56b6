"""PNG heightmaps. Those that Orogen writes carry their scale in a text chunk."""

import json
import struct
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import Image, PngImagePlugin

from ...generators.elevation import Elevation
from ...generators.shape.settings import ShapeSettings
from ..recipes import check_format
from .raster import asked_range, check_size, stretch, without_scale

FORMAT = 1
_KEYWORD = "orogen"
_WHITE = 65535


def write_png(
    path: Path, height: np.ndarray, cell_m: float, black_m: float, white_m: float
) -> None:
    levels = np.rint((height[::-1] - black_m) * (_WHITE / (white_m - black_m))).clip(0, _WHITE)
    text = PngImagePlugin.PngInfo()
    scale = {"format": FORMAT, "cell_m": cell_m, "black_m": black_m, "white_m": white_m}
    text.add_text(_KEYWORD, json.dumps(scale))
    Image.fromarray(levels.astype(np.uint16)).save(path, pnginfo=text, compress_level=3)


def read_png(path: Path, settings: ShapeSettings) -> Elevation:
    with path.open("rb") as stream:
        columns, rows = struct.unpack(">16xII", stream.read(24))
    check_size(rows, columns)
    with PngImagePlugin.PngImageFile(path) as image:
        text = image.info.get(_KEYWORD)
        image.verify()
    # Pillow would cut 16-bit colour to 8 bits.
    pixels = np.atleast_3d(imagecodecs.png_decode(path.read_bytes()))[::-1]
    has_alpha = pixels.shape[2] in (2, 4)
    levels = (pixels[..., :-1] if has_alpha else pixels).mean(axis=2, dtype=np.float32)
    if has_alpha:
        levels[pixels[..., -1] == 0] = np.nan
    white = np.iinfo(pixels.dtype).max
    if text is None:
        return without_scale(levels, white, settings)
    scale = json.loads(text)
    check_format(scale, FORMAT)
    span = asked_range(settings) or (scale["black_m"], scale["white_m"])
    return Elevation(stretch(levels, white, *span), scale["cell_m"], scale["cell_m"])
