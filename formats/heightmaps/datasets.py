"""Reads heights, units and georeferencing from a GDAL dataset."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.env import GDALVersion

from ...generators.core.errors import OrogenError
from ...generators.terrain.shape.settings import ShapeSettings
from .colour_codes import decode
from .gdal import DRIVERS, open_dataset
from .names import likeliest
from .places import DEGREES, Georeference, crs_from_text, georeference_of, projection_text
from .png import with_own_scale
from .raster import METRES, AmbiguityError, Raster, Unit, check_limits
from .samples import from_levels, from_pixels, with_voids
from .sheets import WHOLE, Sheet, Window, sheet_of
from .text import open_text
from .tiff_tags import geo_keys, starts_with_thumbnail
from .units import FEET, as_depth, local_system, unit_named, vertical_unit

_PICTURES = ("PNG", "JPEG", "BMP")
_COLOURS = (ColorInterp.red, ColorInterp.green, ColorInterp.blue)
# Red, green and blue differ by no more than this in a grey picture that was compressed.
_GREY = 8


def _height_subdataset(dataset: Any) -> str:
    """Return GDAL's name for the subdataset that holds the heights, as in a netCDF file."""
    parts = {}
    for key, name in dataset.tags(ns="SUBDATASETS").items():
        if key.endswith("_NAME"):
            parts[name.rpartition(":")[2].strip('"/')] = name
    if len(found := likeliest(parts)) != 1:
        raise OrogenError(
            f"It holds the maps {', '.join(found[:6])}, and any might be the heights. Save that"
            " one alone."
            if found
            else "It holds no map."
        )
    return parts[found[0]]


def _height_band(dataset: Any) -> int:
    names = [description or "" for description in dataset.descriptions]
    return names.index(likeliest(names)[0]) + 1


def _place(dataset: Any, path: Path, projection: str) -> Georeference | None:
    if dataset.transform.is_identity or dataset.transform.is_degenerate:
        return None
    # GDAL looks for a .prj beside some formats only.
    crs = dataset.crs or crs_from_text(projection)
    if not crs and "degrees_east" in dataset.tags().values():
        crs = DEGREES
    place = georeference_of(dataset.transform, dataset.shape, crs)
    if projection and not crs:
        return replace(place, doubt="Its .prj is damaged, so the unit of its cells is unknown.")
    if dataset.driver == "GTiff" and not place.is_on_a_planet:
        return replace(place, crs=local_system(geo_keys(path)) or place.crs)
    return place


def _stated_unit(dataset: Any, band: int, projection: str) -> Unit | None:
    tags = {key.lower(): value for key, value in dataset.tags(band).items()}
    of_system = vertical_unit(dataset.crs) or vertical_unit(crs_from_text(projection))
    # GDAL drops this line of ArcInfo's older form of .prj.
    if named := re.search(r"zunits\s+(feet|meters)", projection.lower()):
        of_system = FEET if named[1] == "feet" else METRES
    unit = unit_named(dataset.units[band - 1] or tags.get("units") or tags.get("unit")) or of_system
    # This format holds heights in metres, whatever system it names.
    if dataset.driver == "BAG":
        return METRES
    if dataset.driver == "PDS":
        with open_text(Path(dataset.name)) as label:
            named = re.search(r'^\s*UNIT\s*=\s*"?(\w+)', label.read(2**16), re.MULTILINE)
        unit = unit_named(named[1]) if named else unit
    is_depth = tags.get("positive", "").lower() == "down" or "depth" in tags.get(
        "standard_name", ""
    )
    if is_depth or (of_system and of_system.metres < 0):
        return as_depth(unit or METRES)
    return unit


def _is_colour(dataset: Any) -> bool:
    is_rgb = dataset.colorinterp[:3] == _COLOURS
    is_byte = dataset.dtypes[0] == "uint8" and dataset.count in (3, 4)
    return is_rgb or (is_byte and not any(dataset.descriptions))


def _comes_swapped(dataset: Any) -> bool:
    """GDAL 3.9, bundled in the macOS zips, swaps the bytes of an interlaced 16-bit PNG."""
    if dataset.driver != "PNG" or GDALVersion.runtime().at_least("3.10"):
        return False
    with Path(dataset.name).open("rb") as stream:
        depth, *_, is_interlaced = stream.read(29)[24:]
    return depth == 16 and bool(is_interlaced)


def _pixels(dataset: Any, band: int, window: Window) -> tuple[np.ndarray, np.ndarray]:
    """Return a window's samples as (rows from the bottom, columns, bands), and its no-data mask."""
    spans = tuple(part.indices(size)[:2] for part, size in zip(window, dataset.shape, strict=True))
    check_limits(spans[0][1] - spans[0][0], spans[1][1] - spans[1][0], dataset.count)
    block_rows, block_columns = dataset.block_shapes[0]
    check_limits(block_rows, block_columns, dataset.count)
    if "complex" in dataset.dtypes[band - 1]:
        raise OrogenError("Its samples are complex numbers, not heights.")
    bands = [1, 2, 3] if _is_colour(dataset) else [band]
    pixels = np.moveaxis(dataset.read(bands, window=spans), 0, 2)[::-1]
    pixels = pixels.byteswap() if _comes_swapped(dataset) else pixels
    hidden = np.zeros(pixels.shape[:2], bool)
    if (void := dataset.nodatavals[band - 1]) is not None:
        hidden = (pixels == (pixels.dtype.type(void) if pixels.dtype.kind == "f" else void)).all(2)
    # GDAL takes an alpha band for a mask only in unsigned samples.
    has_alpha = dataset.colorinterp[-1] == ColorInterp.alpha and dataset.count > band
    if has_alpha or MaskFlags.per_dataset in dataset.mask_flag_enums[band - 1]:
        read = (
            partial(dataset.read, dataset.count) if has_alpha else partial(dataset.read_masks, band)
        )
        shown = read(window=spans)[::-1]
        # Some programs write an alpha channel and leave it empty.
        hidden |= (shown == 0) & shown.any()
    bits = int(dataset.tags(band, "IMAGE_STRUCTURE").get("NBITS", 8))
    if pixels.dtype == np.uint8 and dataset.colorinterp[band - 1] == ColorInterp.palette:
        entries = dataset.colormap(band)
        palette = np.array([entries.get(index, (0,) * 4) for index in range(256)], np.uint8)
        return palette[pixels[..., 0], :3], hidden | (palette[pixels[..., 0], 3] == 0)
    if pixels.dtype == np.uint8 and bits < 8:
        pixels = np.rint(pixels * np.float32(255 / (2**bits - 1))).astype(np.uint8)
    return (
        pixels.astype(np.float16) if bits == 16 and pixels.dtype.kind == "f" else pixels
    ), hidden


def _as_levels(pixels: np.ndarray, hidden: np.ndarray) -> Raster:
    white = np.iinfo(pixels.dtype).max if pixels.dtype.kind in "iu" else 1
    values = with_voids(pixels[..., 0])
    values[hidden] = np.nan
    return from_levels(values, white, brightest=1)


def _as_heights(pixels: np.ndarray, scale: float, offset: float, unit: Unit | None) -> Raster:
    values = with_voids(pixels[..., 0])
    values *= np.float32(scale)
    step = abs(scale) if pixels.itemsize == 1 else 0
    # Terrain programs also save grey levels in such files, so allow heights for black and white.
    may_be_levels = pixels.dtype in (np.uint8, np.uint16) and (scale, offset, unit) == (1, 0, None)
    white = np.iinfo(pixels.dtype).max if may_be_levels else None
    return Raster(values, white, like_metres=True, step=step, unit=unit, offset=offset)


def _check_grey(pixels: np.ndarray) -> None:
    if pixels.shape[2] == 3 and np.mean(np.ptp(pixels[::4, ::4], axis=2) > _GREY) > 0.05:
        raise AmbiguityError(
            "It is a map in colour, such as a photograph or a shaded relief, and holds no heights.",
            "To take its brightness for height, set shape.file_encoding=grey.",
        )


def _raster(dataset: Any, projection: str, settings: ShapeSettings, window: Window) -> Raster:
    band = _height_band(dataset)
    pixels, hidden = _pixels(dataset, band, window)
    scale, offset = dataset.scales[band - 1], dataset.offsets[band - 1]
    unit, is_placed = _stated_unit(dataset, band, projection), not dataset.transform.is_identity

    def plain(pixels: np.ndarray) -> Raster:
        pixels = pixels[..., :3]
        if is_placed and settings.file_encoding == "auto":
            _check_grey(pixels)
        if dataset.driver in _PICTURES and (scale, offset, unit) == (1, 0, None):
            return with_own_scale(from_pixels(pixels), dataset.tags())
        if dataset.driver == "GTiff" and (scale, offset, unit, is_placed) == (1, 0, None, False):
            return _as_levels(pixels, hidden)
        return _as_heights(pixels, scale, offset, unit)

    opacity = ~hidden * np.uint8(255)
    is_colour = pixels.shape[2] == 3 and pixels.dtype == np.uint8
    raster = decode(
        np.dstack([pixels, opacity]) if is_colour else pixels, settings.file_encoding, plain
    )
    raster.values[hidden] = np.nan
    return raster


def _check_not_truncated(dataset: Any, path: Path) -> None:
    """Refuse a truncated ENVI or netCDF file, whose missing part GDAL would read as zeros."""
    size = dataset.count * dataset.height * dataset.width * np.dtype(dataset.dtypes[0]).itemsize
    with path.open("rb") as stream:
        is_plain = dataset.driver == "ENVI" or stream.read(3) == b"CDF"
    if is_plain and path.stat().st_size < size:
        raise OrogenError("It is truncated: it is shorter than its header states.")


def open_with_gdal(
    path: Path, settings: ShapeSettings, drivers: tuple[str, ...] = DRIVERS
) -> Sheet:
    """Open a file with one of `drivers`. A georeferenced grid is read later, by window."""
    with open_dataset(path, drivers) as dataset:
        name = path if dataset.count else _height_subdataset(dataset)
        if dataset.driver == "GTiff" and not dataset.crs and starts_with_thumbnail(path):
            name = f"GTIFF_DIR:2:{path}"
    opened, projection = partial(open_dataset, name, drivers), projection_text(path)

    def read(window: Window) -> Raster:
        with opened() as dataset:
            return _raster(dataset, projection, settings, window)

    with opened() as dataset:
        _check_not_truncated(dataset, path)
        place, driver = _place(dataset, path, projection), dataset.driver
        is_coarse = np.dtype(dataset.dtypes[0]).itemsize == 1
    # Read an image whole, since its scale is guessed from all its values, whatever the crop.
    if place is None or driver in _PICTURES:
        return sheet_of(path, read(WHOLE), place)
    return Sheet(path, place, read, is_coarse)
