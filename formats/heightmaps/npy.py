"""NumPy arrays. Row 0 is in the south, as in every array that Orogen writes."""

import json
import math
from dataclasses import replace

import numpy as np
from numpy.lib import format as npy_format

from ...generators.errors import OrogenError
from ...generators.shape.settings import ShapeSettings
from ..companions import world_files
from .raster import Raster, check_limits
from .samples import from_pixels, with_voids
from .source import Source

_MOST_BANDS = 4


def _pixel_axes(shape: tuple[int, ...]) -> tuple[int, int, int]:
    """Return the rows, columns and bands that an array's shape stands for."""
    # GIS and machine-learning libraries put an axis for the one band in front.
    kept = shape[1:] if len(shape) > 2 and shape[0] == 1 else shape
    if len(kept) == 2:
        return kept[0], kept[1], 1
    if len(kept) == 3 and kept[2] <= _MOST_BANDS:
        return kept[0], kept[1], kept[2]
    raise OrogenError(f"Its shape is {shape}, and a map has rows and columns.")


def _world_cell_m(source: Source) -> float | None:
    """Return the cell of the world folder whose heights these are, if they are."""
    text = b"".join(map(source.sidecar, world_files(source.path)))
    try:
        return float(json.loads(text)["cell_m"]) if text else None
    except (ValueError, KeyError, TypeError):
        return math.nan


def read_npy(source: Source, settings: ShapeSettings) -> Raster:
    stream = source.stream
    is_first_version = npy_format.read_magic(stream) == (1, 0)
    read_header = (
        npy_format.read_array_header_1_0 if is_first_version else npy_format.read_array_header_2_0
    )
    shape, _, kind = read_header(stream)
    if kind.kind not in "biuf":
        raise OrogenError(f"It holds values of the type {kind.name}, not real numbers.")
    axes = _pixel_axes(shape)
    check_limits(*axes)
    if stream.tell() + math.prod(shape) * kind.itemsize > source.size:
        raise OrogenError("It is truncated.")
    stream.seek(0)
    pixels = npy_format.read_array(stream, allow_pickle=False).reshape(axes)
    if settings.file_first_row == "north":
        pixels = pixels[::-1]
    if (cell_m := _world_cell_m(source)) is None:
        return from_pixels(pixels)
    raster = Raster(with_voids(pixels[..., 0]), cell_m=(cell_m, cell_m))
    if np.isnan(cell_m):
        return replace(raster, cell_doubt="Its world.json is damaged, and states no cell.")
    return raster
