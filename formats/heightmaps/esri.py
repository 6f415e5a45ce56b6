"""ESRI ASCII grids: a few named numbers, then the heights from the north-west, row by row."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from ...generators.errors import OrogenError
from .esri_numbers import read_numbers, to_number
from .esri_units import place
from .raster import Raster, check_limits
from .samples import with_voids
from .source import Source

_SIZES = ("ncols", "nrows")
_CORNERS = ("xllcorner", "yllcorner", "xllcenter", "yllcenter")
_KEYS = (*_SIZES, *_CORNERS, "cellsize", "dx", "dy", "nodata_value")
_SPELLINGS = {
    "xllcentre": "xllcenter",
    "yllcentre": "yllcenter",
    "xdim": "dx",
    "ydim": "dy",
    "nodata": "nodata_value",
}
_ENTRY = re.compile(r"\s*([a-z_]+)(?:[^\S\n]*[=:][^\S\n]*|[^\S\n]+)(\S+)", re.IGNORECASE)
_PIECE = 2**20


def _encoding(start: bytes) -> str:
    return "utf-16" if start[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"


def is_esri(start: bytes) -> bool:
    words = re.findall(r"[a-z_]+", start.decode(_encoding(start), "replace").lower())
    return any(key in words for key in _SIZES)


def _lacking(key: str, text: str, end: int) -> OrogenError:
    if not (rest := text[end:].lstrip()):
        return OrogenError(f"It is truncated: its header ends without {key}.")
    line = text.count("\n", 0, len(text) - len(rest)) + 1
    found = rest[:40].splitlines()[0]
    return OrogenError(f"Line {line} has {found!r}, where the header must go on to state {key}.")


def _header(text: str) -> tuple[dict[str, float], int]:
    """Return the header's entries, and the place at which it ends."""
    entries: dict[str, float] = {}
    end = 0
    # A row may start with a word for a void.
    while (entry := _ENTRY.match(text, end)) and to_number(entry[1]) is None:
        key = _SPELLINGS.get(entry[1].lower(), entry[1].lower())
        if key not in _KEYS:
            raise OrogenError(
                f"Its header has {entry[1][:40]!r}, which is none of: {', '.join(_KEYS)}."
            )
        if (number := to_number(entry[2])) is None:
            raise OrogenError(f"Its {key} is {entry[2][:40]!r}, which is not a number.")
        if key in entries:
            raise OrogenError(f"Its header states {key} twice.")
        entries[key], end = number, entry.end()
    for key in _SIZES:
        if key not in entries:
            raise _lacking(key, text, end)
        if not entries[key].is_integer():
            raise OrogenError(f"Its {key} is {entries[key]:g}, which is not a whole number.")
    return entries, end


def _pieces(stream: io.TextIOWrapper) -> Iterator[str]:
    return iter(lambda: stream.read(_PIECE), "")


def read_esri(source: Source) -> Raster:
    stream = io.TextIOWrapper(source.stream, _encoding(source.start(2)), "replace")
    start = stream.read(_PIECE)
    header, end = _header(start)
    rows, columns = int(header["nrows"]), int(header["ncols"])
    check_limits(rows, columns)
    # Each value takes a digit and a space at least.
    if 2 * rows * columns > source.size:
        raise OrogenError(f"It is truncated: it is too short for {columns} by {rows} values.")
    pieces = chain([start[end:]], _pieces(stream))
    line, has_comma = start.count("\n", 0, end) + 1, "," in start[:end]
    samples = read_numbers(pieces, rows, columns, line, has_comma)
    return place(with_voids(samples[::-1], header.get("nodata_value", np.nan)), header, source)
