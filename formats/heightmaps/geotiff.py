"""GeoTIFF in metres, feet or degrees, and plain TIFF."""

from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import numpy as np

from ...generators.errors import OrogenError
from .earth import FOOT_M, metres_per_degree, metres_per_mercator_unit
from .raster import Raster
from .samples import from_levels
from .source import Source
from .tiff_pages import first_band, main_page

_GEOGRAPHIC = 2
_WEB_MERCATOR = 3857
_METRES_PER_UNIT = {9002: FOOT_M, 9003: 1200 / 3937}
_WHITE_IS_ZERO = 0
_PALETTE = 3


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
        return metres_per_mercator_unit(northing)
    unit_m = _METRES_PER_UNIT.get(keys.get("ProjLinearUnitsGeoKey", 0), 1)
    return unit_m, unit_m


def _gdal_scaling(page: Any) -> tuple[float, float]:
    """Return the factor and the offset that turn the first band's values into heights."""
    try:
        items = ElementTree.fromstring(page.tags.valueof("GDAL_METADATA") or "<none/>")
    except ElementTree.ParseError:
        return 1, 0
    stated = {item.get("role"): item.text for item in items if item.get("sample") == "0"}
    return float(stated.get("scale") or 1), float(stated.get("offset") or 0)


def _as_image(page: Any, values: np.ndarray) -> Raster:
    kind = np.dtype(page.dtype)
    white = np.iinfo(kind.name).max if kind.kind in "iu" else 1
    if kind.kind in "bu" and kind.itemsize == 1:
        white = 255
        if page.photometric == _PALETTE:
            greys = (page.colormap >> 8).mean(axis=0, dtype=np.float32)
            values = np.where(
                np.isnan(values), values, greys[np.nan_to_num(values).astype(np.uint8)]
            )
        else:
            values *= white / (2**page.bitspersample - 1)
        if page.photometric == _WHITE_IS_ZERO:
            values = white - values
    return from_levels(values[::-1], white, brightest=1)


def read_geotiff(source: Source) -> Raster:
    with main_page(source) as (page, mask):
        values = first_band(page, mask, source.size)
        placement, keys = _placement(page), page.geotiff_tags or {}
        factor, offset = _gdal_scaling(page)
        if placement is None and (factor, offset) == (1, 0):
            return _as_image(page, values)
    unit_m = _METRES_PER_UNIT.get(keys.get("VerticalUnitsGeoKey", 0), 1)
    values *= factor * unit_m
    values += offset * unit_m
    step = abs(factor * unit_m) if page.bitspersample == 8 else 0
    raster = Raster(values[::-1], like_metres=True, step=step)
    if placement is None:
        return raster
    east, north, northing = placement
    east_m, north_m = _metres_per_unit(keys, east, northing)
    values = values[:: 1 if north > 0 else -1, :: 1 if east > 0 else -1]
    return replace(raster, values=values, cell_m=(abs(east) * east_m, abs(north) * north_m))
