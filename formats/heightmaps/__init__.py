"""Reads elevation files and images, at their true scale or as levels."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ...generators.elevation import Elevation
from ...generators.errors import OrogenError
from ...generators.shape.settings import ShapeSettings
from ..files import existing_file
from .kinds import read_raster
from .quiet import quiet
from .raster import AmbiguityError
from .scale import to_elevation, to_levels


@contextmanager
def _reading(name: str, kind: str) -> Iterator[Path]:
    """Yield a file's path, and turn whatever goes wrong with it into one message."""
    path = existing_file(name, kind)
    refusal = f"Cannot use the {kind} {path}."
    try:
        with quiet():
            yield path
    except OrogenError as error:
        raise OrogenError(f"{refusal} {error}") from None
    except MemoryError:
        raise OrogenError(f"{refusal} It is damaged, or too large for the free memory.") from None
    # Decoders fail on damaged bytes with errors of every type.
    except Exception as error:
        detail = " ".join(str(error).split())[:200] or type(error).__name__
        raise OrogenError(f"{refusal} It is truncated or damaged ({detail}).") from error


def read_heightmap(name: str, settings: ShapeSettings) -> Elevation:
    with _reading(name, "heightmap") as path:
        return to_elevation(read_raster(path, settings), settings)


def read_levels(name: str) -> np.ndarray:
    """Return any such file from 0 (black) to 1 (white), with row 0 in the south and NaN voids.

    Heights in metres span 0 to 1 from the lowest to the highest.
    """
    with _reading(name, "image") as path:
        try:
            return to_levels(read_raster(path, ShapeSettings()))
        except AmbiguityError as error:
            raise OrogenError(f"{error.cause} Save it as a PNG, TIFF or EXR image.") from None
