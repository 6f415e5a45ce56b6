"""Turns a file's values into metres, or into levels from 0 to 1."""

import numpy as np

from ...generators.elevation import Elevation
from ...generators.errors import OrogenError
from ...generators.shape.settings import ShapeSettings
from .raster import AmbiguityError, Raster
from .samples import FARTHEST_M, extremes
from .terraces import deterrace

# The cell of most public elevation data.
_USUAL_CELL_M = 30
# Levels this little beyond black or white are the overshoot of a filter.
_OVERSHOOT = 0.05


def _values(raster: Raster, smooth: bool) -> np.ndarray:
    values = deterrace(raster.values, raster.step) if smooth and raster.step else raster.values
    # One row or column spans no land, so it becomes a strip one cell wide.
    for axis in (0, 1):
        if values.shape[axis] == 1:
            values = values.repeat(2, axis)
    return values


def _on_a_planet(height: np.ndarray) -> np.ndarray:
    return np.where(abs(height) < FARTHEST_M, height, np.float32("nan"))


def _finished(values: np.ndarray) -> np.ndarray:
    if np.isnan(values).all():
        raise OrogenError("It holds no heights, only voids.")
    return np.ascontiguousarray(values, np.float32)


def _span_m(raster: Raster, settings: ShapeSettings) -> tuple[float, float] | None:
    """Return the heights of black and white, or None to take an image's values as metres."""
    if any(asked := (settings.file_black_m, settings.file_white_m)):
        return asked
    return raster.span_m or (None if raster.like_metres else (settings.floor_m, settings.height_m))


def _cell_m(raster: Raster, settings: ShapeSettings) -> tuple[float, float]:
    if settings.file_cell_m:
        cell_m = settings.file_cell_m, settings.file_cell_m
    elif raster.cell_doubt:
        raise AmbiguityError(raster.cell_doubt, "Set shape.file_cell_m to its width in metres.")
    elif raster.cell_m:
        cell_m = raster.cell_m
    elif raster.like_metres:
        cell_m = _USUAL_CELL_M, _USUAL_CELL_M
    else:
        cell_m = (settings.size_m / (max(*raster.values.shape, 2) - 1),) * 2
    if not all(1e-3 <= side <= 1e6 for side in cell_m):
        raise AmbiguityError("Its cells have no usable size.", "Set shape.file_cell_m.")
    return cell_m


def to_elevation(raster: Raster, settings: ShapeSettings) -> Elevation:
    cell_m = _cell_m(raster, settings)
    height = _values(raster, settings.file_deterrace)
    if raster.white and (span_m := _span_m(raster, settings)):
        black_m, white_m = span_m
        height = black_m + height * ((white_m - black_m) / raster.white)
    return Elevation(_finished(_on_a_planet(height)), *cell_m)


def to_levels(raster: Raster) -> np.ndarray:
    values = _values(raster, smooth=True)
    # A dark 16-bit image may well be meant as dark, so here it is not taken for metres.
    if raster.white is None or (raster.like_metres and raster.white != 65535):
        values = _on_a_planet(values)
    else:
        values = values / np.float32(raster.white)
        lowest, highest = extremes(values)
        if lowest >= -_OVERSHOOT and highest <= 1 + _OVERSHOOT:
            return _finished(values.clip(0, 1))
    lowest, highest = extremes(values)
    return _finished(((values - lowest) / (highest - lowest or 1)).clip(0, 1))
