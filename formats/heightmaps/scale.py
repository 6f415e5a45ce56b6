"""Turns a file's values into metres, or into levels from 0 to 1."""

from dataclasses import replace

import numpy as np

from ...generators.core.elevation import Elevation, Origin
from ...generators.core.errors import OrogenError
from ...generators.terrain.shape.settings import ShapeSettings
from .applicable import check_settings_apply
from .crop import kept_samples
from .raster import AmbiguityError, Raster
from .samples import FARTHEST_M, are_levels, extremes
from .terraces import deterrace

# The cell size of most public elevation data.
_USUAL_CELL_M = 30
# Levels this little beyond black or white are the overshoot of a filter.
_OVERSHOOT = 0.05


def _values(raster: Raster, smooth: bool) -> np.ndarray:
    values = deterrace(raster.values, raster.step) if smooth and raster.step else raster.values
    # A single row or column has no area, so double it into a strip one cell wide.
    for axis in (0, 1):
        if values.shape[axis] == 1:
            values = values.repeat(2, axis)
    return values


def _void_impossible_heights(height: np.ndarray) -> np.ndarray:
    """Replace heights that no planet has with NaN."""
    return np.where(abs(height) < FARTHEST_M, height, np.float32("nan"))


def _finished(values: np.ndarray) -> np.ndarray:
    if np.isnan(values).all():
        raise OrogenError("It holds no heights, only voids.")
    return np.ascontiguousarray(values, np.float32)


def _span_m(raster: Raster, settings: ShapeSettings) -> tuple[tuple[float, float], str]:
    """Return the heights of black and white, and where they come from."""
    if any(asked := (settings.file_black_m, settings.file_white_m)):
        return asked, "as set"
    if raster.span_m:
        return raster.span_m, "as the file states"
    return (settings.floor_m, settings.height_m), "as it states no scale"


def _cell_m(raster: Raster, settings: ShapeSettings) -> tuple[tuple[float, float], str]:
    """Return a cell's width and length, and a note if they are a guess."""
    guess = "It states no cell, so that is a guess."
    if settings.file_cell_m:
        return (settings.file_cell_m, settings.file_cell_m), ""
    if raster.cell_doubt:
        raise AmbiguityError(raster.cell_doubt, "Set shape.file_cell_m to its width in metres.")
    if raster.cell_m:
        cell_m, guess = raster.cell_m, ""
    elif raster.like_metres:
        cell_m = _USUAL_CELL_M, _USUAL_CELL_M
    else:
        cell_m = (settings.size_m / (max(*raster.values.shape, 2) - 1),) * 2
    if not all(1e-3 <= side <= 1e6 for side in cell_m):
        raise AmbiguityError("Its cells have no usable size.", "Set shape.file_cell_m.")
    return cell_m, guess


def _cropped(raster: Raster, settings: ShapeSettings) -> Raster:
    if raster.placed:
        return raster
    return replace(raster, values=raster.values[kept_samples(raster.values.shape, settings)])


def _origin(raster: Raster, settings: ShapeSettings) -> Origin:
    """Tell whether the heights were surveyed, made by a program, or are of unknown origin."""
    if raster.surveyed:
        return Origin.SURVEY
    # Among files that are not surveys, only Orogen's own state a unit.
    return Origin.MADE if raster.unit or are_levels(raster, settings) else Origin.UNKNOWN


def to_elevation(raster: Raster, settings: ShapeSettings) -> Elevation:
    """Return a raster cropped and in metres, with a note on how it was interpreted."""
    check_settings_apply(raster, settings)
    cell_m, guess = _cell_m(raster, settings)
    height, heights = _values(_cropped(raster, settings), settings.file_deterrace), raster.heights
    if raster.white and are_levels(raster, settings):
        (black_m, white_m), reason = _span_m(raster, settings)
        height = black_m + height * ((white_m - black_m) / raster.white)
        heights = f"levels from {black_m:g} m at black to {white_m:g} m at white, {reason}"
    height = _finished(_void_impossible_heights(height))
    notes = [f"Its heights are {heights}.", guess, *raster.notes]
    if (voids := np.isnan(height).mean()) >= 0.005:
        notes.append(f"Voids, which are filled from their rims, make up {voids:.0%}.")
    if (factor := settings.file_exaggeration) != 1:
        # Scale about sea level, so that the coast stays where it is.
        level_m = np.float32(settings.sea_level_m)
        height = level_m + (height - level_m) * np.float32(factor)
        notes.append(f"They are exaggerated {factor:g} times.")
    note = " ".join(filter(None, notes))
    return Elevation(height, *cell_m, _origin(raster, settings), raster.landlocked, note)


def to_levels(raster: Raster) -> np.ndarray:
    """Return a raster from 0 to 1: black to white for an image, else lowest to highest."""
    values = _values(raster, smooth=True)
    # A dark 16-bit image may well be meant as dark, so here it is not taken for metres.
    if raster.white is None or (raster.like_metres and (raster.placed or raster.white != 65535)):
        values = _void_impossible_heights(values)
    else:
        values = values / np.float32(raster.white)
        lowest, highest = extremes(values)
        if lowest >= -_OVERSHOOT and highest <= 1 + _OVERSHOOT:
            return _finished(values.clip(0, 1))
    lowest, highest = extremes(values)
    return _finished(((values - lowest) / (highest - lowest or 1)).clip(0, 1))
