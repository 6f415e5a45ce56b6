"""Tables of x, y and height. GDAL reads these only where they are a grid's samples, in order."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...generators.errors import OrogenError
from ...generators.memory import require_memory
from .places import DEGREES, crs_from_text, projection_text
from .points import Cloud
from .raster import Unit
from .samples import with_voids
from .text import Commas, open_text, to_number
from .units import unit_named, vertical_unit

SUFFIXES = (".xyz", ".csv", ".tsv", ".txt", ".pts")
_TITLES = (
    {"x", "e", "east", "easting", "lon", "long", "lng", "longitude"},
    {"y", "n", "north", "northing", "lat", "latitude"},
    {"z", "h", "height", "elev", "elevation", "alt", "altitude", "value"},
)
# Scanners add an intensity and a colour. A row with more values is likelier one of a grid.
_MOST_UNTITLED = 7
_FIRST_LINES, _LINES_AT_ONCE = 50, 100_000
# In this order, since a comma also marks decimals.
_SEPARATORS = (";", "\t", "|", " ", ",")


class _Layout(NamedTuple):
    separator: str
    # How many lines come before the points, the titles of the columns, and those of x, y and z.
    skipped: int
    titles: list[str]
    columns: list[int]


def _cells(line: str, separator: str) -> list[str]:
    line = line.replace("\x1a", "")
    row = next(csv.reader([line.strip() if separator == " " else line], delimiter=separator,
                          skipinitialspace=True), [])  # fmt: skip
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_row(cells: Sequence[str]) -> bool:
    return sum(to_number(cell) is not None and not cell.endswith(",") for cell in cells) >= 3


def _titled(titles: Sequence[str]) -> list[int] | None:
    words = [set(re.findall(r"[a-z]+", title.lower())) for title in titles]
    found = [[n for n, each in enumerate(words) if each & names] for names in _TITLES]
    return [each[0] for each in found] if all(len(each) == 1 for each in found) else None


def _layout(path: Path) -> _Layout | None:
    with open_text(path) as stream:
        lines = stream.read(2**14).split("\n")[:_FIRST_LINES]
    for count, line in enumerate(lines):
        for separator in _SEPARATORS:
            if not _is_row(cells := _cells(line, separator)):
                continue
            above = [_cells(each.lstrip("#/ "), separator) for each in lines[:count][::-1]]
            for titles in above:
                if len(titles) >= len(cells) and (columns := _titled(titles)):
                    return _Layout(separator, count, titles, columns)
            titles = next((each for each in above if len(each) == len(cells)), [])
            if len(cells) > (3 if titles else _MOST_UNTITLED):
                raise OrogenError(
                    f"Line {count + 1} has {len(cells)} values, and no titles say which are x, y"
                    " and z. A grid of heights needs the header of an ESRI ASCII grid."
                )
            return _Layout(separator, count, [], [0, 1, 2])
    return None


def is_table(path: Path) -> bool:
    return _layout(path) is not None


def _one_by_one(
    lines: list[str], first: int, layout: _Layout, commas: Commas
) -> Iterator[list[float]]:
    for number, line in enumerate(lines, first):
        cells = _cells(line, layout.separator)
        if not cells or cells[0].startswith("#") or cells == layout.titles:
            continue
        words = [cells[column] if column < len(cells) else "" for column in layout.columns]
        commas.watch(words[2], number)
        x, y, z = to_number(words[0]), to_number(words[1]), to_number(words[2] or "nan")
        is_cut = len(cells) <= max(layout.columns) and line.count(layout.separator) < len(cells)
        if x is None or y is None or z is None or is_cut:
            raise OrogenError(
                f"Line {number} has {line.strip()[:60]!r}, which is truncated, or is not the"
                " numbers x, y and z."
            )
        yield [x, y, z]


def _rows(path: Path, layout: _Layout) -> Iterator[np.ndarray]:
    commas, first = Commas(), layout.skipped + 1
    with open_text(path) as stream:
        rest = islice(stream, layout.skipped, None)
        while lines := list(islice(rest, _LINES_AT_ONCE)):
            try:
                separator = layout.separator.strip(" ") or None
                yield np.loadtxt(lines, delimiter=separator, usecols=layout.columns, ndmin=2)
            except ValueError:
                yield np.reshape(list(_one_by_one(lines, first, layout, commas)), (-1, 3))
            first += len(lines)
    commas.check()


def _titled_unit(title: str) -> Unit | None:
    unit = unit_named(title)
    return unit if unit and not math.isnan(unit.metres) else None


def read_tables(paths: Sequence[Path]) -> Cloud:
    # A row takes about 24 bytes of text, and 80 of memory while it is gridded.
    require_memory(sum(path.stat().st_size for path in paths), 4, "Reading its points")
    layouts = {path: layout for path in paths if (layout := _layout(path))}
    x, y, z = np.concatenate([rows for each in layouts.items() for rows in _rows(*each)]).T
    z = with_voids(z)
    known = np.isfinite(x + y + z)
    path, (_, _, titles, columns) = next(iter(layouts.items()))
    crs = crs_from_text(projection_text(path))
    if titles and not crs and "lat" in titles[columns[1]].lower():
        crs = DEGREES
    unit = vertical_unit(crs) or (_titled_unit(titles[columns[2]]) if titles else None)
    return Cloud(x[known], y[known], z[known], crs, unit)
