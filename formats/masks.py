"""Reads an image that lies over the whole map, with north up, as values from 0 to 1."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from ..generators.errors import OrogenError
from .files import existing_file
from .heightmaps.raster import check_size


def _read(path: Path) -> np.ndarray:
    with Image.open(path) as stored:
        check_size(stored.height, stored.width)
        image = ImageOps.exif_transpose(stored) or stored
        if image.mode == "F":
            return np.nan_to_num(np.asarray(image))
        if image.mode.startswith("I"):
            return np.asarray(image) / 65535
        # Strokes on a transparent layer count as strokes on black.
        return (np.asarray(image.convert("RGBA").convert("LA")) / np.float32(255)).prod(axis=2)


def read_mask(name: str) -> np.ndarray:
    path = existing_file(name, "mask")
    try:
        return np.ascontiguousarray(_read(path)[::-1].clip(0, 1), np.float32)
    except OrogenError as error:
        cause = str(error)
    except UnidentifiedImageError:
        cause = "It is not an image such as a PNG, JPEG or TIFF."
    except Image.DecompressionBombError:
        cause = "It has too many pixels. Scale it down."
    # Decoders fail on damaged bytes with errors of every type.
    except Exception as error:
        cause = f"It is truncated or damaged ({error})."
    raise OrogenError(f"Cannot use the mask {path}. {cause}")
