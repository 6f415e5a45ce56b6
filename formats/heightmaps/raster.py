"""What all elevation files share: a size, and a scale that some of them leave out."""

import math

import numpy as np

from ...generators.elevation import Elevation
from ...generators.errors import OrogenError
from ...generators.memory import require_memory
from ...generators.shape.settings import ShapeSettings

EARTH_RADIUS_M = 6_378_137
_BYTES_PER_SAMPLE = 40
_HIGHEST_SUMMIT_M = 9000
# The cell of most public elevation data.
_USUAL_CELL_M = 30


def check_size(rows: int, columns: int) -> None:
    if min(rows, columns) < 2:
        raise OrogenError(f"It has {columns} by {rows} samples, and needs at least 2 by 2.")
    require_memory(rows * columns, _BYTES_PER_SAMPLE, f"Reading {columns} by {rows} samples")


def metres_per_degree(latitude: float) -> tuple[float, float]:
    """Return the length of a degree eastward and northward on the WGS 84 ellipsoid."""
    eccentricity_squared = 0.00669438
    angle = math.radians(latitude)
    flattening = 1 - eccentricity_squared * math.sin(angle) ** 2
    across = math.radians(EARTH_RADIUS_M) / math.sqrt(flattening)
    return across * math.cos(angle), across * (1 - eccentricity_squared) / flattening


def stretch(levels: np.ndarray, white: float, black_m: float, white_m: float) -> np.ndarray:
    return (black_m + levels * ((white_m - black_m) / white)).astype(np.float32)


def asked_range(settings: ShapeSettings) -> tuple[float, float] | None:
    """Return the heights of black and white, if the user gave them."""
    span = settings.file_black_m, settings.file_white_m
    return span if any(span) else None


def without_scale(levels: np.ndarray, white: float, settings: ShapeSettings) -> Elevation:
    """Place an image that states no scale. `levels` is float32, with row 0 in the south.

    Values that could be metres are taken as metres. Others span the shape's size and heights.
    """
    highest = np.nanmax(levels, initial=-np.inf)
    in_metres = {255: False, 1: highest > 1}.get(int(white), highest <= _HIGHEST_SUMMIT_M)
    cell_m = _USUAL_CELL_M if in_metres else settings.size_m / (max(levels.shape) - 1)
    if span := asked_range(settings):
        levels = stretch(levels, white, *span)
    elif not in_metres:
        levels = stretch(levels, white, settings.floor_m, settings.height_m)
    return Elevation(levels, cell_m, cell_m)
