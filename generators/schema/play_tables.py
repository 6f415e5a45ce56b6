"""The float32 tables in which a world keeps its regions, paths, sites and the like.

A world folder stores them, so a column is only ever added at the end. One that a stored table
lacks reads as 0, and a table that a world lacks as empty.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.fields import Field
from ..core.stage import Arrays

# Stands for no value in a column that holds a year, or a row of another table.
NONE = -1
_NO_ROWS = np.empty((0, 3), np.float32)


@dataclass(frozen=True)
class Table:
    """The layout of a float32 array [row, column] in a world's arrays.

    `name` is the array's, and `columns` holds the columns' names, separated by spaces.
    """

    name: str
    columns: str
    meaning: str

    @property
    def fields(self) -> tuple[Field, ...]:
        """Return what the stage that creates the table declares."""
        columns = ", ".join(f"`{name}`" for name in self._names)
        return (Field(self.name, f"{self.meaning}. Columns: {columns}", shape=(None, None)),)

    @property
    def _names(self) -> list[str]:
        return self.columns.split()

    def rows(self, **columns: Any) -> np.ndarray:
        """Return new rows from columns by name. Scalars broadcast, and missing columns are 0."""
        given = dict(zip(columns, np.broadcast_arrays(*columns.values()), strict=True))
        table = np.zeros((np.size(next(iter(given.values()), ())), len(self._names)), np.float32)
        for name, values in given.items():
            table[:, self._names.index(name)] = values
        return table

    def read(self, arrays: Arrays) -> Any:
        """Return a copy of a world's table as records, with none if the world lacks it."""
        return self.records(arrays.get(self.name, _NO_ROWS))

    def records(self, rows: np.ndarray) -> Any:
        """Return a copy of the rows as a record array, whose columns are attributes."""
        stored = rows[:, : len(self._names)]
        table = np.zeros((len(stored), len(self._names)), np.float32)
        table[:, : stored.shape[1]] = stored
        return table.view([(name, np.float32) for name in self._names])[:, 0].view(np.recarray)

    def from_records(self, records: Any) -> np.ndarray:
        """Return records as the plain array that a world stores."""
        return np.array(records).view(np.float32).reshape(-1, len(self._names))

    def read_rows(self, arrays: Arrays, *rows: np.ndarray) -> np.ndarray:
        """Return a copy of a world's table as a plain array, with any `rows` appended."""
        return np.vstack([self.from_records(self.read(arrays)), *rows])


@dataclass(frozen=True)
class Lines(Table):
    """A table with a polyline for each row, whose first column, `length`, counts its points.

    A second array holds the x, y and z of all the points in metres, one line after another.
    """

    @property
    def points_name(self) -> str:
        return f"{self.name}_points"

    @property
    def names(self) -> tuple[str, str]:
        return self.name, self.points_name

    @property
    def fields(self) -> tuple[Field, ...]:
        meaning = f"The x, y and z of the lines in `{self.name}`, one line after another"
        return *super().fields, Field(self.points_name, meaning, "m", shape=(None, 3))

    def points(self, arrays: Arrays) -> np.ndarray:
        return arrays.get(self.points_name, _NO_ROWS)

    def to_arrays(self, lines: Sequence[np.ndarray], **columns: Any) -> dict[str, np.ndarray]:
        """Return both arrays by name, from polylines [n, 3] and the other columns."""
        points = np.vstack([np.empty((0, 3)), *lines]).astype(np.float32)
        table = self.rows(length=[len(line) for line in lines], **columns)
        return dict(zip(self.names, (table, points), strict=True))

    def lines(self, arrays: Arrays) -> list[np.ndarray]:
        """Return each row's polyline [n, 3]."""
        ends = self.read(arrays).length.astype(int).cumsum()
        return np.split(self.points(arrays), ends)[:-1]

    def steps(self, arrays: Arrays) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the start and end of every segment as x + iy, and the row that it belongs to."""
        counts = self.read(arrays).length.astype(int)
        places = places_of(self.points(arrays))
        steps = np.delete(np.arange(len(places)), counts.cumsum() - 1)
        return places[steps], places[steps + 1], np.arange(len(counts)).repeat(counts - 1)


REGIONS = Table(
    "play.regions",
    "x y z biome base_m difficulty score lock",
    "The regions, each at its hub, where its paths meet. `region` holds a row's number plus 1",
)
SITES = Table(
    "play.sites",
    "kind x y z yaw scale radius_m variant owner region year score",
    "Sites and buildings. `kind` is a `Site`, which decides what `variant` and `owner` mean. Yaw "
    "is in radians, anticlockwise, and 0 faces south. `year` is -1 unless history made it",
)
PATHS = Lines(
    "play.paths",
    "length kind width_m max_grade start end year surface",
    "Paths, roads and streets. `kind` is a `Way`. `start` and `end` are a path's regions, a "
    "road's sites (-1 for a hub without a town), or both a street's town. `surface` is a "
    "`Surface`, or 0 for a path that is only painted on the land",
)
CROSSINGS = Table(
    "play.crossings",
    "path first last is_bridge",
    "Bridges and fords, each from point `first` to point `last` of a path",
)
STRUCTURES = Table(
    "play.structures",
    "path first last is_tunnel is_repeat",
    "Tunnels and viaducts, each from point `first` to point `last` of a path, where it meets the "
    "ground. Each path that shares one has a row for it, and all but the first are repeats",
)
WALLS = Lines("play.walls", "length lock scale", "The walls that close each lock")
CELLS = Table(
    "play.cells",
    "x y z temperature_c rain_mm biome land people year",
    "The Voronoi cells of a strategy map",
)
CELL_SIDES = Table(
    "play.cell_sides",
    "cell other x y end_x end_y",
    "The sides of the cells within a box, by cell and then anticlockwise. A whole map has none",
)
PROVINCES = Table(
    "play.provinces",
    "resource layer variant x y z",
    "The areas in which each variant of a resource occurs",
)
FACTIONS = Table(
    "play.factions",
    "site home_m land_m2 water_m2 resources",
    "Each faction's start, and what its home holds",
)
MIGRATIONS = Lines("play.migrations", "length herd", "The routes of herds")
PEOPLES = Table("play.peoples", "cell x y z", "Where each people arose")
BORDERS = Lines(
    "play.borders",
    "length people other year until",
    "Sides of cells between `people` and `other`, which is -1 for nobody. Each stands from "
    "`year` up to the year before `until`, or for good if that is -1",
)
NAVIGATION_VERTICES, NAVIGATION_TRIANGLES = "play.navigation_points", "play.navigation_triangles"

_TABLES = REGIONS, SITES, PATHS, WALLS, CELLS, CELL_SIDES, PROVINCES, FACTIONS, PEOPLES


def places_of(points: np.ndarray) -> np.ndarray:
    """Return x + iy for rows that begin with x and y."""
    return np.array(points[..., :2], float, order="C").view(complex)[..., 0]


def position_of(row: Any) -> list[float]:
    """Return a record's x, y and z for JSON, to the millimetre."""
    return [round(float(each), 3) for each in (row.x, row.y, row.z)]


def bearing_degrees(yaw: Any) -> Any:
    """Return the compass bearing of a yaw, which is in radians anticlockwise from south."""
    return (180 - np.degrees(yaw)) % 360


def int_or_none(value: float) -> int | None:
    """Return a column's value as an int, or None if it is `NONE`."""
    return None if value == NONE else int(value)


def scaled_tables(arrays: Arrays, across: float, upward: float) -> dict[str, np.ndarray]:
    """Return the tables, scaled by `across` horizontally and `upward` vertically."""
    factors = dict.fromkeys(("x", "y", "end_x", "end_y"), across)
    factors |= dict.fromkeys(("scale", "radius_m", "width_m", "home_m"), across)
    factors |= dict.fromkeys(("z", "base_m"), upward) | {"max_grade": upward / across}
    factors |= dict.fromkeys(("land_m2", "water_m2"), across**2)
    found = {}
    for table in (each for each in _TABLES if each.name in arrays):
        by_column = np.array([factors.get(name, 1) for name in table.columns.split()], np.float32)
        found[table.name] = table.read_rows(arrays) * by_column
    points = (n for n in arrays if n.startswith("play.") and n.endswith("_points"))
    return found | {n: arrays[n] * np.array([across, across, upward], np.float32) for n in points}
