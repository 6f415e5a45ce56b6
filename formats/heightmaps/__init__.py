"""Reads elevation files at their true scale. The content decides the type, not the name."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...generators.elevation import Elevation
from ...generators.errors import OrogenError
from ...generators.shape.settings import ShapeSettings
from ..files import existing_file
from .geotiff import read_geotiff
from .png import read_png
from .srtm import read_hgt, read_zipped_hgt

_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# No planet's land lies beyond this, so such a value marks a void.
_FARTHEST_M = 30_000


def _read(path: Path, settings: ShapeSettings) -> Elevation:
    with path.open("rb") as stream:
        start = stream.read(4)
    if start == b"\x89PNG":
        return read_png(path, settings)
    if start in _TIFF_STARTS:
        return read_geotiff(path, settings)
    if start == b"PK\3\4":
        return read_zipped_hgt(path)
    if path.suffix.lower() == ".hgt":
        return read_hgt(path)
    raise OrogenError("It is not an SRTM tile (.hgt or .zip), a GeoTIFF or a PNG.")


def read_heightmap(name: str, settings: ShapeSettings) -> Elevation:
    path = existing_file(name, "heightmap")
    try:
        elevation = _read(path, settings)
        height = np.where(abs(elevation.height) < _FARTHEST_M, elevation.height, np.float32("nan"))
        if np.isnan(height).all():
            raise OrogenError("It holds no heights, only voids.")
        if cell_m := settings.file_cell_m:
            elevation = replace(elevation, cell_x_m=cell_m, cell_y_m=cell_m)
        if not all(1e-3 <= cell <= 1e6 for cell in (elevation.cell_x_m, elevation.cell_y_m)):
            raise OrogenError("Its cells have no usable size. Set shape.file_cell_m.")
    except OrogenError as error:
        raise OrogenError(f"Cannot use the heightmap {path}. {error}") from None
    # Decoders fail on damaged bytes with errors of every type.
    except Exception as error:
        message = f"Cannot use the heightmap {path}. It is truncated or damaged ({error})."
        raise OrogenError(message) from error
    return replace(elevation, height=np.ascontiguousarray(height, np.float32))
