"""The rows that a placed thing adds to a world's tables of paths, sites and the like."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.stage import Arrays
from ..schema import play_tables
from ..schema.play_kinds import Site, Way
from ..schema.play_tables import (
    NAVIGATION_TRIANGLES,
    NAVIGATION_VERTICES,
    NONE,
    PATHS,
    SITES,
    Table,
)

_LAYOUTS = {each.name: each for each in vars(play_tables).values() if isinstance(each, Table)}


@dataclass(frozen=True, eq=False)
class Rows:
    """One thing's rows, by the names of their arrays.

    Where they name a row by its number, they count the base's, then `earlier`, then their own.
    """

    tables: Arrays
    earlier: tuple["Rows", ...]


def tables_of(arrays: Arrays) -> dict[str, np.ndarray]:
    """Return a world's tables, without its navigation mesh."""
    mesh = NAVIGATION_VERTICES, NAVIGATION_TRIANGLES
    return {n: arrays[n] for n in arrays if n.startswith("play.") and n not in mesh}


def appended(tables: Arrays, rows: Arrays) -> dict[str, np.ndarray]:
    """Return the tables with more rows. A stored one may lack the last columns."""
    found = dict(tables)
    for name, own in rows.items():
        if name in _LAYOUTS:
            found[name] = _LAYOUTS[name].read_rows(tables, _LAYOUTS[name].read_rows(rows))
        else:
            found[name] = np.vstack([tables.get(name, own[:0]), own])
    return found


def _references(table: Table, records: Any) -> Iterator[tuple[np.ndarray, np.ndarray, Table]]:
    """Yield each column that holds row numbers, the rows in which it does, and their table."""
    if table is SITES:
        yield records.owner, records.kind == Site.BUILDING, SITES
    elif table is PATHS:
        for ends in (records.start, records.end):
            yield ends, (records.kind != Way.PATH) & (ends != NONE), SITES
    elif "path" in table.columns.split():
        yield records.path, records.path != NONE, PATHS


def _new_numbers(name: str, rows: Rows, tables: Arrays, now: Sequence[Rows]) -> np.ndarray:
    """Return the present number of each row that `rows` counts, or NONE if it is gone."""

    def count(each: Rows) -> int:
        return len(each.tables.get(name, ()))

    of_base = len(tables.get(name, ())) - sum(map(count, now))
    firsts = dict(zip((*now, rows), of_base + np.cumsum([0, *map(count, now)]), strict=True))
    parts = (
        firsts[each] + np.arange(count(each)) if each in firsts else np.full(count(each), NONE)
        for each in (*rows.earlier, rows)
    )
    return np.concatenate([np.arange(of_base), *parts])


def renumbered(rows: Rows, tables: Arrays, now: Sequence[Rows]) -> Arrays | None:
    """Return the rows as they must be to follow `tables`, which end with the rows `now`.

    Return None if they name a row that is gone.
    """
    found = dict(rows.tables)
    for name in found.keys() & _LAYOUTS.keys():
        records = _LAYOUTS[name].read(found)
        for column, own, target in _references(_LAYOUTS[name], records):
            column[own] = _new_numbers(target.name, rows, tables, now)[column[own].astype(int)]
            if (column[own] == NONE).any():
                return None
        found[name] = _LAYOUTS[name].from_records(records)
    return found
