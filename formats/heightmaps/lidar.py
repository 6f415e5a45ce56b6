"""The ground returns of LAS and LAZ point clouds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import laspy
import numpy as np
from rasterio.crs import CRS
from rasterio.errors import CRSError

from ...generators.core.errors import OrogenError
from ...generators.core.memory import require_memory
from .places import axes_of, axis_unit, crs_from_text, parts_of, projection_text
from .points import PointCloud
from .raster import Unit
from .units import HEIGHT_UNIT_KEY, UNIT_CODES, local_system, vertical_unit

# LAS classification codes.
_GROUND, _KEY_POINT, _WATER = 2, 8, 9
# The GeoTIFF keys in which older LAS files state their coordinate reference system (CRS).
_GEOGRAPHIC, _PROJECTED, _VERTICAL = 2048, 3072, 4096
_CHUNK = 2_000_000
_BYTES_PER_POINT = 80


def is_lidar(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4) == b"LASF"


def _by_code(code: int | None) -> CRS | None:
    try:
        return CRS.from_epsg(code) if code else None
    except CRSError:
        return None


def _system(header: Any, path: Path) -> tuple[CRS | None, Unit | None]:
    text, keys = projection_text(path), {}
    for record in (*header.vlrs, *(header.evlrs or ())):
        if isinstance(record, laspy.vlrs.known.WktCoordinateSystemVlr):
            text = record.string
        elif isinstance(record, laspy.vlrs.known.GeoKeyDirectoryVlr):
            keys = {key.id: key.value_offset for key in record.geo_keys}
    crs = crs_from_text(text) or _by_code(keys.get(_PROJECTED, keys.get(_GEOGRAPHIC)))
    upward = UNIT_CODES.get(keys.get(HEIGHT_UNIT_KEY, 0))
    unit = vertical_unit(crs) or upward or vertical_unit(_by_code(keys.get(_VERTICAL)))
    return crs or local_system(keys), unit


def _crs_key(crs: CRS | None, unit: Unit | None) -> tuple[object, ...]:
    """Return the horizontal CRS and the units, which all tiles must share."""
    flat = next((CRS.from_dict(part) for part in parts_of(crs)), None)
    along_m = next((axis_unit(axis)[1] for axis in axes_of(crs)), 1)
    return flat, along_m, round(unit.metres if unit else along_m, 4)


def read_ground(paths: Sequence[Path], shares: Sequence[tuple[float, float]]) -> PointCloud:
    """Return the ground and water returns of LAS tiles, within a crop from `kept_shares`."""
    headers = []
    for path in paths:
        with laspy.open(path) as reader:
            headers.append(reader.header)
        if headers[-1].are_points_compressed and not laspy.LazBackend.detect_available():
            raise OrogenError("This system has no library for LAZ. Convert it to LAS first.")
    systems = [_system(header, path) for header, path in zip(headers, paths, strict=True)]
    for path, system in zip(paths, systems, strict=True):
        if _crs_key(*system) != _crs_key(*systems[0]):
            raise OrogenError(f"{paths[0].name} and {path.name} are in different systems or units.")
    low = np.min([header.mins[:2] for header in headers], axis=0)
    size = np.max([header.maxs[:2] for header in headers], axis=0) - low
    # A header's bounds may be stale, so set no limit on a side that is not cropped.
    start, end = np.transpose(shares[::-1])
    west, south = np.where(start > 0, low + start * size, -np.inf)
    east, north = np.where(end < 1, low + end * size, np.inf)
    parts, has_ground = [np.empty((3, 0))], False
    for path, header in zip(paths, headers, strict=True):
        seen = 0
        with laspy.open(path) as reader:
            for points in reader.chunk_iterator(_CHUNK):
                seen, classes = seen + len(points), np.asarray(points.classification)
                has_ground |= _GROUND in classes
                kept = np.isin(classes, (_GROUND, _KEY_POINT, _WATER))
                ground = points[kept & ~np.asarray(points.withheld, bool)]
                x, y, _ = found = np.array([ground.x, ground.y, ground.z])
                parts.append(found[:, (west <= x) & (x <= east) & (south <= y) & (y <= north)])
                count = sum(part.shape[1] for part in parts)
                require_memory(count, _BYTES_PER_POINT, f"Gridding {count:,} ground returns")
        if seen < header.point_count:
            raise OrogenError(
                f"{path.name} is truncated: it has {seen:,} points of those it states."
            )
    if not has_ground:
        raise OrogenError(
            "None of its points is classed as ground, so roofs and treetops would pass for land."
            " Classify it first, for instance with PDAL or CloudCompare."
        )
    x, y, z = np.concatenate(parts, axis=1)
    return PointCloud(x, y, z, *systems[0])
