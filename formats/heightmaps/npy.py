"""NumPy arrays. Row 0 is in the south, as in every array that Orogen writes."""

import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.lib import format as npy_format

from ...generators.core.errors import OrogenError
from ...generators.terrain.shape.settings import ShapeSettings
from ..companions import world_manifests
from .raster import METRES, Raster, check_limits
from .samples import from_pixels, with_voids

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


def _world_cell_m(path: Path) -> float | None:
    """Return the cell size from a world folder's world.json: None without one, NaN if damaged."""
    text = b"".join(each.read_bytes() for each in world_manifests(path))
    try:
        return float(json.loads(text)["cell_m"]) if text else None
    except (ValueError, KeyError, TypeError):
        return math.nan


def _pixels(path: Path) -> np.ndarray:
    with path.open("rb") as stream:
        is_first_version = npy_format.read_magic(stream) == (1, 0)
        shape, _, kind = (
            npy_format.read_array_header_1_0(stream)
            if is_first_version
            else npy_format.read_array_header_2_0(stream)
        )
        start = stream.tell()
    if kind.kind not in "biuf":
        raise OrogenError(f"It holds values of the type {kind.name}, not real numbers.")
    axes = _pixel_axes(shape)
    check_limits(*axes)
    if start + math.prod(shape) * kind.itemsize > path.stat().st_size:
        raise OrogenError("It is truncated.")
    return np.load(path, allow_pickle=False).reshape(axes)


def read_npy(path: Path, settings: ShapeSettings) -> Raster:
    pixels = _pixels(path)[:: -1 if settings.file_first_row == "north" else 1]
    if (cell_m := _world_cell_m(path)) is None:
        return replace(from_pixels(pixels), form="array")
    doubt = "Its world.json is damaged, and states no cell." if np.isnan(cell_m) else ""
    values = with_voids(pixels[..., 0])
    return Raster(values, cell_m=(cell_m, cell_m), cell_doubt=doubt, unit=METRES, form="array")
