"""The samples of a TIFF's main image, and its voids."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice, product
from typing import Any

import imagecodecs
import numpy as np
import tifffile
from PIL.JpegImagePlugin import JpegImageFile

from ...generators.errors import OrogenError
from .raster import check_limits
from .samples import hide_transparent, with_voids
from .source import Source

# Enough for an image, its mask, and the overviews of both.
_MOST_PAGES = 40
_ALPHAS = (tifffile.EXTRASAMPLE.ASSOCALPHA, tifffile.EXTRASAMPLE.UNASSALPHA)


def _pages(tiff: tifffile.TiffFile) -> list[Any]:
    found: list[Any] = [tiff.pages.first]
    # A damaged overview does not spoil the image.
    with suppress(Exception):
        found.extend(islice(tiff.pages, 1, _MOST_PAGES))
    return found


@contextmanager
def main_page(source: Source) -> Iterator[tuple[Any, Any]]:
    """Yield the first page that is no overview or thumbnail, and its mask or None."""
    with tifffile.TiffFile(source.random_access(), name="heightmap.tif") as tiff:
        if not tiff.pages:
            raise OrogenError("It is truncated or damaged: it holds no image.")
        pages = _pages(tiff)
        page = next((each for each in pages if not (each.is_reduced or each.is_mask)), pages[0])
        size = page.imagelength, page.imagewidth
        masks = (e for e in pages if e.is_mask and e is not page and e.shape == size)
        yield page, next(masks, None)


def _piece(page: Any, start: int, size: int) -> bytes:
    page.parent.filehandle.seek(start)
    return page.parent.filehandle.read(size)


def _check_jpeg_sizes(page: Any) -> None:
    """Each JPEG strip or tile states a size of its own, and its decoder allocates that."""
    for start, size in zip(page.dataoffsets, page.databytecounts, strict=True):
        try:
            piece = JpegImageFile(io.BytesIO(_piece(page, start, size)))
        except (SyntaxError, OSError):
            # Pillow knows only the 8-bit kind.
            continue
        if piece.width * piece.height > 4 * math.prod(page.chunks):
            raise OrogenError("It is damaged: a strip or tile is larger than its header states.")


def _bands(page: Any, file_size: int) -> np.ndarray:
    """Return a page's samples, indexed [y, x, band]."""
    count = page.samplesperpixel
    check_limits(page.imagelength, page.imagewidth, count * page.imagedepth)
    if page.is_tiled:
        check_limits(page.tilelength, page.tilewidth, count * page.tiledepth)
    pieces = zip(page.dataoffsets, page.databytecounts, strict=True)
    if max(start + length for start, length in pieces) > file_size:
        raise OrogenError("It is truncated.")
    # The library would fill the missing ones with zeros.
    if len(page.dataoffsets) < math.prod(page.chunked):
        raise OrogenError("It is damaged: it has too few strips or tiles for its size.")
    if page.dtype is None or page.dtype.kind == "c":
        raise OrogenError("Its samples are not integers or real numbers of a usual size.")
    if page.compression not in tifffile.TIFF.DECOMPRESSORS:
        name = getattr(page.compression, "name", page.compression)
        raise OrogenError(f"Its compression ({name}) is not supported. Save it with Deflate.")
    if page.compression == tifffile.COMPRESSION.JPEG:
        _check_jpeg_sizes(page)
    planes = page.asarray(squeeze=False)[:, 0]
    return planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)


def _hide_lerc_voids(page: Any, values: np.ndarray) -> None:
    """LERC keeps NaN in a mask of its own, which the TIFF library drops for zeros."""
    length = page.tilelength or page.rowsperstrip
    width = page.tilewidth or page.imagewidth
    corners = product(range(0, page.imagelength, length), range(0, page.imagewidth, width))
    for (y, x), start, size in zip(corners, page.dataoffsets, page.databytecounts, strict=False):
        if not size:
            continue
        _, valid = imagecodecs.lerc_decode(_piece(page, start, size), masks=True)
        if valid is not None:
            piece = values[y : y + length, x : x + width]
            piece[~valid[: piece.shape[0], : piece.shape[1]]] = np.nan


def first_band(page: Any, mask: Any, file_size: int) -> np.ndarray:
    """Return float32 values from the top row down, with NaN for voids."""
    declared = float(str(page.tags.valueof("GDAL_NODATA") or "nan").replace(",", "."))
    if page.sampleformat == tifffile.SAMPLEFORMAT.IEEEFP and page.tags.get("GDAL_NODATA"):
        # This fills the tiles that a sparse file leaves out. The library may fall back on 0.
        page.nodata = np.nan
    bands = _bands(page, file_size)
    values = with_voids(bands[..., 0], declared)
    if page.compression == tifffile.COMPRESSION.LERC:
        _hide_lerc_voids(page, values)
    if bands.shape[2] > 1 and page.extrasamples and page.extrasamples[-1] in _ALPHAS:
        hide_transparent(values, bands[..., -1])
    if mask is not None:
        hide_transparent(values, _bands(mask, file_size)[..., 0])
    return values
