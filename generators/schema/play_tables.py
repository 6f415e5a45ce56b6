"""The float32 tables in which a world keeps its regions, paths, sites and the like.

A world folder stores them, so a column is only ever added at the end. One that a stored table
lacks reads as 0, and a table that a world lacks as empty.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.stage import NOTHING, Arrays

# In a column that names a row of another table, or a year.
NONE = -1


@dataclass(frozen=True)
class Table:
    name: str
    columns: str

    @property
    def _names(self) -> list[str]:
        return self.columns.split()

    def rows(self, **columns: Any) -> np.ndarray:
        """Return new rows. A single value fills its column, and 0 those that are left out."""
        given = dict(zip(columns, np.broadcast_arrays(*columns.values()), strict=True))
        table = np.zeros((np.size(next(iter(given.values()), ())), len(self._names)), np.float32)
        for name, values in given.items():
            table[:, self._names.index(name)] = values
        return table

    def read(self, arrays: Arrays) -> Any:
        return self.records(arrays.get(self.name, NOTHING))

    def records(self, rows: np.ndarray) -> Any:
        """Return a copy of the rows, whose columns are attributes."""
        stored = rows[:, : len(self._names)]
        table = np.zeros((len(stored), len(self._names)), np.float32)
        table[:, : stored.shape[1]] = stored
        return table.view([(name, np.float32) for name in self._names])[:, 0].view(np.recarray)

    def stored(self, records: Any) -> np.ndarray:
        return np.array(records).view(np.float32).reshape(-1, len(self._names))

    def extended(self, arrays: Arrays, *rows: np.ndarray) -> np.ndarray:
        return np.vstack([self.stored(self.read(arrays)), *rows])


@dataclass(frozen=True)
class Lines(Table):
    """Each row has a line of x, y and z, and its first column counts the points."""

    @property
    def points_name(self) -> str:
        return f"{self.name}_points"

    @property
    def names(self) -> tuple[str, str]:
        return self.name, self.points_name

    def written(self, lines: Sequence[np.ndarray], **columns: Any) -> dict[str, np.ndarray]:
        points = np.vstack([np.empty((0, 3)), *lines]).astype(np.float32)
        table = self.rows(length=[len(line) for line in lines], **columns)
        return dict(zip(self.names, (table, points), strict=True))

    def lines(self, arrays: Arrays) -> list[np.ndarray]:
        ends = self.read(arrays).length.astype(int).cumsum()
        return np.split(arrays.get(self.points_name, NOTHING), ends)[:-1]

    def steps(self, arrays: Arrays) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the start and end of each step of every line, as x + iy, and the line's row."""
        counts = self.read(arrays).length.astype(int)
        places = places_of(arrays.get(self.points_name, NOTHING).reshape(-1, 3))
        steps = np.delete(np.arange(len(places)), counts.cumsum() - 1)
        return places[steps], places[steps + 1], np.arange(len(counts)).repeat(counts - 1)


# The field `region` holds a row's number plus 1. Its place is where its paths meet.
REGIONS = Table("play.regions", "x y z biome base_m difficulty score lock")
# `kind` is a `Site`, whose members say what `variant` and `owner` mean. Yaw is in radians,
# anticlockwise, and at 0 a site faces south. `year` is NONE for what history did not make.
SITES = Table("play.sites", "kind x y z yaw scale radius_m variant owner region year score")
# `kind` is a `Way`. A path joins the regions `start` and `end`, a road those two sites or NONE
# for a region's place, and a street has its town in both.
PATHS = Lines("play.paths", "length kind width_m max_grade start end year")
# The points of a path from `first` to `last`.
CROSSINGS = Table("play.crossings", "path first last is_bridge")
WALLS = Lines("play.walls", "length lock scale")
CELLS = Table("play.cells", "x y z temperature_c rain_mm biome land people year")
PROVINCES = Table("play.provinces", "resource layer variant x y z")
FACTIONS = Table("play.factions", "site home_m land_m2 water_m2 resources")
MIGRATIONS = Lines("play.migrations", "length herd")
PEOPLES = Table("play.peoples", "cell x y z")
# A side of a cell, between a people and another or NONE. It stands from `year` and before `until`.
BORDERS = Lines("play.borders", "length people other year until")
NAVIGATION_VERTICES, NAVIGATION_TRIANGLES = "play.navigation_points", "play.navigation_triangles"

_TABLES = REGIONS, SITES, PATHS, WALLS, CELLS, PROVINCES, FACTIONS, PEOPLES


def places_of(points: np.ndarray) -> np.ndarray:
    """Return x + iy for rows that begin with x and y."""
    return np.array(points[..., :2], float, order="C").view(complex)[..., 0]


def position_of(row: Any) -> list[float]:
    return [round(float(each), 3) for each in (row.x, row.y, row.z)]


def bearing_degrees(yaw: Any) -> Any:
    """Return the compass bearing in which a site with this yaw faces."""
    return (180 - np.degrees(yaw)) % 360


def whole_or_none(value: float) -> int | None:
    return None if value == NONE else int(value)


def scaled_tables(arrays: Arrays, across: float, upward: float) -> dict[str, np.ndarray]:
    """Return a world's tables as they are on a map of another size."""
    factors = dict.fromkeys(("x", "y", "scale", "radius_m", "width_m", "home_m"), across)
    factors |= dict.fromkeys(("z", "base_m"), upward) | {"max_grade": upward / across}
    factors |= dict.fromkeys(("land_m2", "water_m2"), across**2)
    found = {}
    for table in (each for each in _TABLES if each.name in arrays):
        by_column = np.array([factors.get(name, 1) for name in table.columns.split()], np.float32)
        found[table.name] = table.extended(arrays) * by_column
    points = (n for n in arrays if n.startswith("play.") and n.endswith("_points"))
    return found | {n: arrays[n] * np.array([across, across, upward], np.float32) for n in points}
