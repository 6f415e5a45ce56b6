"""Reads masks and biome maps: images that cover the whole map, with north up."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from scipy.spatial import KDTree

from ..generators.core.errors import OrogenError
from ..generators.schema.biomes import MAP_PALETTE
from .files import existing_file
from .heightmaps.raster import check_spans_land

# A distance in 8-bit sRGB. A colour further than this from every biome's means no biome.
_TOLERANCE = 24


def _levels(image: Image.Image) -> np.ndarray:
    if image.mode == "F":
        return np.nan_to_num(np.asarray(image)).clip(0, 1)
    if image.mode.startswith("I"):
        return (np.asarray(image) / 65535).clip(0, 1)
    # Strokes on a transparent layer count as strokes on black.
    return (np.asarray(image.convert("RGBA").convert("LA")) / np.float32(255)).prod(axis=2)


def _biomes(image: Image.Image) -> np.ndarray:
    pixels = np.array(image.convert("RGBA"))
    found, index = np.unique(pixels.view(np.uint32), return_inverse=True)
    colours = found.view(np.uint8).reshape(-1, 4)
    away, nearest = KDTree(MAP_PALETTE).query(colours[:, :3])
    known = (away < _TOLERANCE) & (colours[:, 3] > 127)
    if not known.any() and (colours[:, :3].any(axis=1) & (colours[:, 3] > 127)).any():
        raise OrogenError("It has none of the biomes' map colours, such as #ff9820 for desert.")
    return (nearest * known)[index].reshape(pixels.shape[:2])


def read_biome_map(name: str) -> np.ndarray:
    """Return each pixel's biome number, or 0 for none, as float32 with row 0 in the south."""
    return _read(name, "biome map", _biomes)


def read_mask(name: str) -> np.ndarray:
    """Return each pixel's brightness from 0 to 1, as float32 with row 0 in the south."""
    return _read(name, "mask", _levels)


def _read(name: str, what: str, convert: Callable[[Image.Image], np.ndarray]) -> np.ndarray:
    path = existing_file(name, what)
    try:
        with Image.open(path) as stored:
            check_spans_land(stored.height, stored.width)
            values = convert(ImageOps.exif_transpose(stored) or stored)
        return np.ascontiguousarray(values[::-1], np.float32)
    except OrogenError as error:
        cause = str(error)
    except UnidentifiedImageError:
        cause = "It is not an image such as a PNG, JPEG or TIFF."
    except Image.DecompressionBombError:
        cause = "It has too many pixels. Scale it down."
    # Decoders fail on damaged bytes with errors of every type.
    except Exception as error:
        cause = f"It is truncated or damaged ({error})."
    raise OrogenError(f"Cannot use the {what} {path}. {cause}")
