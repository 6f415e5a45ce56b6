"""Tells a file's type, by its content wherever that has a signature, and calls its reader."""

from pathlib import Path

from PIL.BmpImagePlugin import BmpImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.TgaImagePlugin import TgaImageFile
from PIL.WebPImagePlugin import WebPImageFile

from ...generators.errors import OrogenError
from ...generators.shape.settings import ShapeSettings
from .esri import is_esri, read_esri
from .exr import read_exr
from .geotiff import read_geotiff
from .npy import read_npy
from .pictures import read_picture
from .png import read_png
from .raster import Raster
from .raw import SAMPLE_BYTES, read_raw
from .source import Source, opened
from .srtm import read_hgt

# What to take from a zip, best first. A download often has a preview and a readme beside its data.
_SUFFIXES = (
    (".hgt",),
    (".tif", ".tiff", ".asc", ".exr", ".npy", *SAMPLE_BYTES),
    (".png",),
    (".jpg", ".jpeg", ".bmp", ".webp", ".tga"),
    (".grd", ".txt"),
)


def _read(source: Source, settings: ShapeSettings) -> Raster:
    start = source.start(1024)
    if start.startswith(b"\x89PNG"):
        return read_png(source)
    if start.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
        return read_geotiff(source)
    if start.startswith(b"v/1\1"):
        return read_exr(source)
    if start.startswith(b"\x93NUMPY"):
        return read_npy(source, settings)
    if start.startswith(b"RIFF") and start[8:12] == b"WEBP":
        return read_picture(source, WebPImageFile)
    if is_esri(start):
        return read_esri(source)
    if source.suffix == ".hgt":
        return read_hgt(source)
    if source.suffix in SAMPLE_BYTES:
        return read_raw(source, settings)
    if source.suffix == ".tga":
        return read_picture(source, TgaImageFile)
    # These signatures are so short that headerless data may start with them.
    if start.startswith(b"\xff\xd8\xff"):
        return read_picture(source, JpegImageFile)
    if start.startswith(b"BM"):
        return read_picture(source, BmpImageFile)
    raise OrogenError(
        "It is not an SRTM tile (.hgt), a PNG, TIFF, EXR, JPEG, BMP, WebP or TGA image, an ESRI"
        " ASCII grid, a .npy array, or headerless data named .raw, .r16 or .r32."
    )


def read_raster(path: Path, settings: ShapeSettings) -> Raster:
    with opened(path, _SUFFIXES) as source:
        return _read(source, settings)
