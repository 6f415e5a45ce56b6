"""A map sheet: one file of a possibly tiled dataset, whose samples are read on demand."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from rasterio.transform import Affine

from .places import EARTH_RADIUS_M, WEB_MERCATOR, Georeference
from .raster import Raster

# Rows and columns in the file's own order, which starts at the top of a picture.
Window = tuple[slice, slice]
WHOLE = slice(None), slice(None)
# A web map's tile is named by its zoom, column and row, as in 12/654/1583.png or 12_654_1583.png.
_WEB_TILE = re.compile(r"(?<!\d)(\d\d?)[-_/](\d{1,7})[-_/](\d{1,7})(@\dx)?( ?\(\d+\))?\.\w+$")


@dataclass(frozen=True)
class Sheet:
    """A file, its georeferencing if it has any, and a function that reads a window of it."""

    path: Path
    place: Georeference | None
    read: Callable[[Window], Raster]
    # Whether its samples are single bytes, like those of previews and quality layers.
    is_coarse: bool = False


def _web_place(path: Path, shape: tuple[int, ...]) -> Georeference | None:
    """Georeference a web map (XYZ) tile by its path, or return None if it is not one."""
    if not (named := _WEB_TILE.search(path.as_posix())) or shape[0] != shape[1]:
        return None
    zoom, column, row = map(int, named.groups()[:3])
    is_date = column <= 31 and 2000 <= row <= 2100
    if is_date or zoom > 24 or max(column, row) >= 2**zoom:
        return None
    # Some servers add a margin to each side of 256 or 512 pixels.
    pixels, half = 1 << shape[0].bit_length() - 1, math.pi * EARTH_RADIUS_M
    step, margin = 2 * half / 2**zoom / pixels, (shape[0] - pixels) / 2
    west, north = (column * pixels - margin) * step - half, half - (row * pixels - margin) * step
    return Georeference(Affine(step, 0, west, 0, -step, north), (shape[0], shape[1]), WEB_MERCATOR)


def sheet_of(path: Path, raster: Raster, place: Georeference | None = None) -> Sheet:
    """Return the sheet of a file that has been read whole."""

    def read(window: Window) -> Raster:
        return replace(raster, values=raster.values[::-1][window][::-1])

    if place is None and raster.form == "colours" and raster.surveyed:
        place = _web_place(path, raster.values.shape)
    return Sheet(path, place, read, raster.white == 255)
