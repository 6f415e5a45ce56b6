"""Everyday 8-bit pictures: JPEG, BMP, WebP and TGA."""

import numpy as np
from PIL import ImageFile, ImageOps

from .raster import Raster, check_limits
from .samples import from_pixels
from .source import Source


def read_picture(source: Source, kind: type[ImageFile.ImageFile]) -> Raster:
    # Image.open would apply a size limit of its own, and try formats that are not wanted.
    with kind(source.random_access()) as stored:
        check_limits(stored.height, stored.width)
        image = ImageOps.exif_transpose(stored) or stored
        pixels = np.asarray(image if image.mode in ("L", "RGB") else image.convert("RGBA"))
    return from_pixels(pixels[::-1])
