"""Reads 8-bit JPEG, BMP, WebP and TGA images, and applies their EXIF orientation."""

from pathlib import Path

import numpy as np
from PIL import ImageFile, ImageOps

from ...generators.terrain.shape.settings import ShapeSettings
from .colour_codes import decode
from .raster import Raster, check_limits
from .samples import from_pixels


def read_picture(path: Path, kind: type[ImageFile.ImageFile], settings: ShapeSettings) -> Raster:
    # Image.open would apply a size limit of its own, and try formats that are not wanted.
    with path.open("rb") as stream, kind(stream) as stored:
        check_limits(stored.height, stored.width)
        image = ImageOps.exif_transpose(stored) or stored
        pixels = np.asarray(image if image.mode in ("L", "RGB") else image.convert("RGBA"))[::-1]
    return decode(pixels, settings.file_encoding, from_pixels)
