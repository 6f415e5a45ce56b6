"""Reads text tables of x, y and height. GDAL reads only those that list a grid in order."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...generators.core.errors import OrogenError
from ...generators.core.memory import require_memory
from .places import DEGREES, crs_from_text, projection_text
from .points import PointCloud
from .raster import METRES, Unit
from .samples import FARTHEST_M, with_voids
from .text import Commas, open_text, to_number
from .units import as_depth, unit_named, vertical_unit

_TITLES = (
    {"x", "e", "east", "easting", "lon", "long", "lng", "longitude", "ost", "rechtswert"},
    {"y", "n", "north", "northing", "lat", "latitude", "nord", "hochwert"},
    {"z", "h", "height", "elev", "elevation", "alt", "altitude", "value", "depth", "hoehe", "grid"},
)
# Scanners add intensity and colour columns. A row with more values is probably a row of a grid.
_MOST_UNTITLED = 7
_FIRST_LINES, _LINES_AT_ONCE = 50, 100_000
# Tried in this order. The comma is last because it also marks decimals.
_SEPARATORS = (";", "\t", "|", " ", ",")


class _Layout(NamedTuple):
    separator: str
    # The number of lines before the points, the column titles, and the indices of x, y and z.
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
    """Tell whether cells are a point. One bad value is allowed, so it is reported, not skipped."""
    numbers = sum(to_number(cell) is not None and not cell.endswith(",") for cell in cells)
    return numbers >= 3 or (numbers == 2 and len(cells) == 3)


def _titled(titles: Sequence[str]) -> list[int] | None:
    """Return the indices of the x, y and z columns, if the titles name each exactly once."""
    words = [set(re.findall(r"[a-z]+", title.lower())) for title in titles]
    found = [[n for n, each in enumerate(words) if each & names] for names in _TITLES]
    columns = [each[0] for each in found if len(each) == 1]
    return columns if len(set(columns)) == 3 else None


def _titles_above(
    titles: list[str], columns: list[int], count: int, separator: str, lines: list[str]
) -> _Layout:
    """Return the layout below a row of titles.

    A row of units may follow them, and they may use another separator than the points: "# x y z".
    """
    units = _cells(below := "".join(lines[count : count + 1]), separator)
    if len(units) == len(titles) and not re.search(r"\d", below):
        titles, count = list(map(" ".join, zip(titles, units, strict=True))), count + 1
    first = next((line for line in lines[count:] if line.strip()), "")
    fitting = (each for each in (separator, *_SEPARATORS) if _is_row(_cells(first, each)))
    titles = [title.strip(",;") for title in titles]
    return _Layout(next(fitting, separator), count, titles, columns)


def _layout(path: Path) -> _Layout | None:
    with open_text(path) as stream:
        lines = stream.read(2**14).split("\n")[:_FIRST_LINES]
    above: dict[str, list[str]] = {}
    for count, line in enumerate(lines):
        for separator in _SEPARATORS:
            cells = _cells(line.lstrip("#/ "), separator)
            if _is_row(cells) and not line.startswith("#"):
                is_titled = len(above.get(separator, ())) == len(cells)
                # If the first column is a point number, the third is a coordinate, too large for a
                # height.
                is_numbered = abs(to_number(cells[2]) or 0) > FARTHEST_M
                if len(cells) > (3 if is_titled or is_numbered else _MOST_UNTITLED):
                    raise OrogenError(
                        f"Line {count + 1} has {len(cells)} values, and no titles say which are x,"
                        " y and z. A grid of heights needs the header of an ESRI ASCII grid."
                    )
                return _Layout(separator, count, [], [0, 1, 2])
            if columns := _titled(cells):
                return _titles_above(cells, columns, count + 1, separator, lines)
            above[separator] = cells or above.get(separator, [])
    return None


def is_table(path: Path) -> bool:
    return _layout(path) is not None


def _one_by_one(
    lines: list[str], first: int, layout: _Layout, commas: Commas
) -> Iterator[list[float]]:
    """Parse lines that NumPy rejects: slowly, but with decimal commas and exact error messages."""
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
                f"Line {number} has {line.strip()[:60]!r}, which is truncated, or is not x, y and"
                " z as plain numbers, without thousands separators."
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


def read_tables(paths: Sequence[Path]) -> PointCloud:
    """Return the points of all the tables, with the CRS and unit of the first."""
    # A row takes about 24 bytes of text, and 80 of memory while it is gridded.
    require_memory(sum(path.stat().st_size for path in paths), 4, "Reading its points")
    layouts = {path: layout for path in paths if (layout := _layout(path))}
    x, y, z = np.concatenate(
        [np.empty((0, 3)), *(rows for each in layouts.items() for rows in _rows(*each))]
    ).T
    z = with_voids(z)
    known = np.isfinite(x + y + z)
    path, (_, _, titles, columns) = next(iter(layouts.items()))
    crs = crs_from_text(projection_text(path))
    if titles and not crs and "lat" in titles[columns[1]].lower():
        crs = DEGREES
    unit = vertical_unit(crs) or (_titled_unit(titles[columns[2]]) if titles else None)
    if titles and "depth" in titles[columns[2]].lower():
        unit = as_depth(unit or METRES)
    if (
        not (titles or crs)
        and len(x)
        and abs(x).max() <= 90 < abs(y).min() <= 180
        and np.ptp(y) < 1
    ):
        raise OrogenError("It seems to have latitude first. Give it the titles lat, lon and z.")
    return PointCloud(x[known], y[known], z[known], crs, unit)
