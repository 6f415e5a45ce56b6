"""Detects a file's format, by its magic number where it has one, and opens it."""

import tempfile
from dataclasses import replace
from pathlib import Path

from PIL.BmpImagePlugin import BmpImageFile
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.TgaImagePlugin import TgaImageFile
from PIL.WebPImagePlugin import WebPImageFile
from rasterio.errors import RasterioIOError

from ...generators.core.errors import OrogenError
from ...generators.terrain.shape.settings import ShapeSettings
from ..companions import data_files, has_header, has_world_file, label_of
from ..vrt import is_mosaic, mosaic_sources
from .ascii_grids import is_ascii_grid, write_normalised_copy
from .datasets import open_with_gdal
from .exr import read_exr
from .gdal import open_dataset
from .npy import read_npy
from .pictures import read_picture
from .raw import SAMPLE_BYTES, read_raw
from .sheets import Sheet, sheet_of
from .srtm import open_hgt
from .text import open_text

_IMAGE_SIGNATURES = (b"\x89PNG", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


class UnknownKindError(OrogenError):
    """No reader recognises the file's format."""

    def __init__(self) -> None:
        super().__init__(
            "It is not a GeoTIFF or another grid that GDAL reads, an SRTM tile (.hgt), a point"
            " cloud, a table of x, y and z, an image, a .npy array, or headerless data named .raw,"
            " .r16 or .r32. If it came with a header, such as a .hdr, keep the two together."
        )


def _picture_kind(start: bytes, suffix: str) -> type[ImageFile] | None:
    if start.startswith(b"RIFF") and start[8:12] == b"WEBP":
        return WebPImageFile
    if start.startswith(b"\xff\xd8\xff"):
        return JpegImageFile
    if start.startswith(b"BM") and start[6:10] == bytes(4):
        return BmpImageFile
    return TgaImageFile if suffix == ".tga" else None


def _open_ascii_grid(path: Path, settings: ShapeSettings, scratch: Path) -> Sheet:
    copy, has_cell = write_normalised_copy(path, Path(tempfile.mkdtemp(dir=scratch)))
    sheet = open_with_gdal(copy, settings, ("AAIGrid",))
    if has_cell or not sheet.place:
        return sheet
    return replace(sheet, place=replace(sheet.place, doubt="Its header states no usable cellsize."))


def _open_mosaic(path: Path, settings: ShapeSettings) -> Sheet:
    # GDAL would open a VRT's sources with any driver, so check each with the allowed ones first.
    for source in mosaic_sources(path):
        try:
            open_dataset(source).close()
        except RasterioIOError:
            raise OrogenError(f"It refers to {source}, which is no plain grid.") from None
    return open_with_gdal(path, settings, ("VRT",))


def open_sheet(path: Path, settings: ShapeSettings, scratch: Path) -> Sheet:
    """Open one gridded file of any supported format, or raise `UnknownKindError`."""
    if path.suffix.lower() in (".hdr", ".sgrd", ".rdc") and (data := data_files(path)):
        path = data[0]
    path = label_of(path) or path
    with path.open("rb") as stream, open_text(path) as text:
        start, words, suffix = stream.read(16), text.read(1024), path.suffix.lower()
    if start.startswith(b"v/1\1"):
        return sheet_of(path, read_exr(path))
    if start.startswith(b"\x93NUMPY"):
        return sheet_of(path, read_npy(path, settings))
    if not start.startswith(_IMAGE_SIGNATURES):
        if is_mosaic(path):
            return _open_mosaic(path, settings)
        if is_ascii_grid(words) and not has_header(path):
            return _open_ascii_grid(path, settings, scratch)
        if suffix == ".hgt":
            return open_hgt(path)
        if suffix in SAMPLE_BYTES and not has_header(path):
            return sheet_of(path, read_raw(path, settings))
        # These signatures are so short that headerless data may start with them.
        if (kind := _picture_kind(start, suffix)) and not (
            has_world_file(path) or has_header(path)
        ):
            return sheet_of(path, read_picture(path, kind, settings))
    try:
        return open_with_gdal(path, settings)
    except RasterioIOError as error:
        if "not recognized" in str(error) and not start.startswith(_IMAGE_SIGNATURES):
            raise UnknownKindError from None
        raise
