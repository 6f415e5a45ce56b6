"""Validates and normalises an ESRI ASCII grid for GDAL, which would read any word as 0."""

import math
import re
import shutil
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from ...generators.core.errors import OrogenError
from ..companions import sidecars
from .raster import check_limits
from .samples import USUAL_VOIDS
from .text import Commas, open_text, to_number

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
# With each digit replaced by 9, a million values fall into a few dozen patterns to check.
_AS_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_PLAIN = re.compile(rb"[-+]?(9{1,30}(\.9{0,30})?|\.9{1,30})([eE][-+]?9{1,3})?")
# DOS programs end a file with this.
_END_MARK = "\x1a"


def is_ascii_grid(start: str) -> bool:
    """Tell from a file's first characters whether it is an ESRI ASCII grid."""
    # R's own header, also named .grd, has these words under titles in brackets.
    return start[:1] != "[" and bool(set(_SIZES) & set(re.findall(r"[a-z_]+", start.lower())))


def _header(text: str) -> tuple[dict[str, float], int]:
    """Return the header's entries, and the offset at which it ends."""
    entries: dict[str, float] = {}
    end = 0
    # A word such as `nan` is the first value of the data, not a key.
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
            if not (rest := text[end:].lstrip()):
                raise OrogenError(f"It is truncated: its header ends without {key}.")
            line, found = text.count("\n", 0, -len(rest)) + 1, rest[:40].splitlines()[0]
            raise OrogenError(f"Line {line} has {found!r}, where the header must state {key}.")
        if not entries[key].is_integer():
            raise OrogenError(f"Its {key} is {entries[key]:g}, which is not a whole number.")
    return entries, end


def _plain_header(header: dict[str, float]) -> tuple[str, bool]:
    """Return a complete header for GDAL, and whether the file stated a usable cell size."""
    steps = [header.get(key, header.get("cellsize", 0)) for key in ("dx", "dy")]
    has_cell = all(0 < step < math.inf for step in steps)
    lines = [f"{key} {header[key]:.0f}" for key in _SIZES]
    for axis, step in zip("xy", steps if has_cell else (1, 1), strict=True):
        centre = header.get(f"{axis}llcenter", header.get(f"{axis}llcorner", 0) + step / 2)
        lines += [f"{axis}llcenter {centre if math.isfinite(centre) else 0!r}", f"d{axis} {step!r}"]
    if math.isfinite(void := header.get("nodata_value", math.nan)):
        lines.append(f"nodata_value {void!r}")
    return "\n".join([*lines, ""]), has_cell


def _respelled(text: str, first_line: int) -> Iterator[str]:
    for line, words in enumerate(text.split("\n"), first_line):
        for word in words.split():
            if (number := to_number(word)) is None or word.endswith(","):
                raise OrogenError(
                    f"Line {line} has {word[:40]!r}, which is not a number. Values must be"
                    " separated by spaces or tabs."
                )
            yield repr(number if math.isfinite(number) else USUAL_VOIDS[0])


def _plain_values(text: str, first_line: int) -> tuple[str, int]:
    """Return whole lines of values as GDAL can read them, and how many they are."""
    pointed = text.replace(",", ".")
    shapes = pointed.encode().translate(_AS_NINES).split()
    if all(map(_PLAIN.fullmatch, set(shapes))) and not re.search(r",\s", text):
        return pointed, len(shapes)
    words = list(_respelled(text, first_line))
    return " ".join(words) + "\n", len(words)


def write_normalised_copy(path: Path, folder: Path) -> tuple[Path, bool]:
    """Copy a grid into `folder` in standard syntax. Return it, and whether it has a cell size."""
    for sidecar in sidecars(path):
        shutil.copyfile(sidecar, folder / sidecar.name)
    with open_text(path) as stream, (folder / path.name).open("w", encoding="ascii") as copy:
        pieces = iter(lambda: stream.read(_PIECE) + stream.readline(), "")
        header, end = _header(start := next(pieces))
        rows, columns = int(header["nrows"]), int(header["ncols"])
        # Each value takes a digit and a space at least.
        if min(rows, columns) < 1 or 2 * rows * columns > path.stat().st_size:
            check_limits(rows, columns)
            raise OrogenError(f"It is truncated: it is too short for {columns} by {rows} values.")
        plain, has_cell = _plain_header(header)
        copy.write(plain)
        commas, count, line = Commas(), 0, start.count("\n", 0, end) + 1
        commas.are_decimal = "," in start[:end]
        for piece in chain([start[end:]], pieces):
            commas.watch(text := piece.replace(_END_MARK, " "), line)
            plain, found = _plain_values(text, line)
            copy.write(plain)
            count, line = count + found, line + text.count("\n")
    stated = f"its header states {columns} by {rows}"
    if count > rows * columns:
        raise OrogenError(f"It holds more than {rows * columns:,} values, and {stated}.")
    if count < rows * columns:
        raise OrogenError(f"It is truncated: it holds {count:,} values, and {stated}.")
    commas.check()
    return folder / path.name, has_cell
