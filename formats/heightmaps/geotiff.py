"""GeoTIFF in metres, feet or degrees, and plain TIFF."""

import logging
import math
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from ...generators.elevation import Elevation
from ...generators.errors import OrogenError
from ...generators.shape.settings import ShapeSettings
from .raster import EARTH_RADIUS_M, check_size, metres_per_degree, without_scale

_GEOGRAPHIC = 2
_WEB_MERCATOR = 3857
_METRES_PER_UNIT = {9002: 0.3048, 9003: 1200 / 3937}
# Files often use these as voids without saying so.
_USUAL_VOIDS = (-9999, -32767, -32768)


def _placement(page: Any) -> tuple[float, float, float] | None:
    """Return a sample's steps eastward and northward, and the northing of the middle row."""
    if matrix := page.tags.valueof("ModelTransformationTag"):
        if abs(matrix[1]) + abs(matrix[4]) > 1e-6 * abs(matrix[0]):
            raise OrogenError("Its grid is rotated. Reproject it so that north is up.")
        return matrix[0], matrix[5], matrix[7] + matrix[5] * page.imagelength / 2
    if scale := page.tags.valueof("ModelPixelScaleTag"):
        tie = page.tags.valueof("ModelTiepointTag") or (0,) * 6
        return scale[0], -scale[1], tie[4] - scale[1] * (page.imagelength / 2 - tie[1])
    return None


def _metres_per_unit(keys: dict[str, Any], step: float, northing: float) -> tuple[float, float]:
    model = keys.get("GTModelTypeGeoKey")
    # Without a stated system, only degrees give cells this small.
    if model == _GEOGRAPHIC or (model is None and abs(step) < 0.01 and abs(northing) <= 90):
        return metres_per_degree(northing)
    if keys.get("ProjectedCSTypeGeoKey") == _WEB_MERCATOR:
        shrink = 1 / math.cosh(northing / EARTH_RADIUS_M)
        return shrink, shrink
    unit_m = _METRES_PER_UNIT.get(keys.get("ProjLinearUnitsGeoKey", 0), 1)
    return unit_m, unit_m


def _first_band(page: Any, file_size: int) -> np.ndarray:
    check_size(page.imagelength, page.imagewidth)
    pieces = zip(page.dataoffsets, page.databytecounts, strict=True)
    if max(start + length for start, length in pieces) > file_size:
        raise OrogenError("It is truncated.")
    samples = page.asarray()[tuple(slice(None) if axis in "YX" else 0 for axis in page.axes)]
    with np.errstate(over="ignore"):
        height = samples.astype(np.float32)
        declared = np.float32(page.tags.valueof("GDAL_NODATA") or "nan")
    height[np.isin(height, _USUAL_VOIDS) | (height == declared)] = np.nan
    return height


def read_geotiff(path: Path, settings: ShapeSettings) -> Elevation:
    # The reader logs each fault that it meets, and the user is to get one message.
    log = logging.getLogger("tifffile")
    was_disabled, log.disabled = log.disabled, True
    try:
        with tifffile.TiffFile(path) as tiff:
            page = tiff.pages.first
            height = _first_band(page, path.stat().st_size)
            placement, keys = _placement(page), page.geotiff_tags or {}
    finally:
        log.disabled = was_disabled
    if placement is None:
        kind = np.dtype(page.dtype)
        white = np.iinfo(kind.name).max if kind.kind in "iu" else 1
        return without_scale(height[::-1], white, settings)
    east, north, northing = placement
    east_m, north_m = _metres_per_unit(keys, east, northing)
    height *= _METRES_PER_UNIT.get(keys.get("VerticalUnitsGeoKey", 0), 1)
    height = height[:: 1 if north > 0 else -1, :: 1 if east > 0 else -1]
    return Elevation(height, abs(east) * east_m, abs(north) * north_m)
