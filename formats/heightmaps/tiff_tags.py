"""Reads two TIFF tags that GDAL does not report."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PIL.TiffImagePlugin import ImageFileDirectory_v2

_SUBFILE_TYPE, _GEO_KEYS = 254, 34735


def _first_page(path: Path) -> Mapping[int, Any]:
    with path.open("rb") as stream:
        start = stream.read(16)
        tags = ImageFileDirectory_v2(start if start[2:3] == b"+" else start[:8])
        stream.seek(tags.next)
        tags.load(stream)
    return tags


def starts_with_thumbnail(path: Path) -> bool:
    return _first_page(path).get(_SUBFILE_TYPE) == 1


def geo_keys(path: Path) -> dict[int, int]:
    """Return the GeoTIFF keys, which hold a map's unit even if it names no projection."""
    numbers = _first_page(path).get(_GEO_KEYS, ())
    return dict(zip(numbers[4::4], numbers[7::4], strict=False))
