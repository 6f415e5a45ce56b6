"""A base's rivers as a list of lines, in which an edit can replace a stretch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..algorithms.planar.distances import distance
from ..core.grid import Grid
from ..core.stage import Arrays
from ..schema.play_tables import places_of
from ..schema.water import Water


class Course(NamedTuple):
    # Rows of x, y, level and width, from the source down.
    points: np.ndarray
    mouth: Water


class Splice(NamedTuple):
    """New points in place of a stretch of some river, or a new river if the stretch is empty."""

    former: np.ndarray
    points: np.ndarray
    # If the river now ends with these points: the water that it ends in. What lies downstream of
    # the stretch is then a river of its own.
    mouth: Water | None = None


class Replacement(NamedTuple):
    """Any number of rivers in place of a whole one, or after all others if `former` is empty."""

    former: np.ndarray
    rivers: list[Course]


def unwrapped(line: np.ndarray, grid: Grid) -> np.ndarray:
    """Return a line without its jumps at the edges that wrap."""
    x = np.unwrap(line.real, period=grid.width_m) if grid.wrap.x else line.real
    return x + 1j * (np.unwrap(line.imag, period=grid.length_m) if grid.wrap.y else line.imag)


def courses_of(arrays: Arrays) -> list[Course]:
    counts, mouths, _ = arrays["rivers.table"].astype(int).T
    lines = np.split(arrays["rivers.points"], counts.cumsum())
    return [Course(line, Water(mouth)) for line, mouth in zip(lines, mouths, strict=False)]


def _with_splice(river: Course, splice: Splice) -> list[Course]:
    count, points = len(splice.former), river.points
    for first in np.flatnonzero(points[:, 0] == splice.former[0, 0]):
        if np.array_equal(points[first : first + count], splice.former):
            upper, lower = np.r_[points[:first], splice.points], points[first + count :]
            if splice.mouth is None:
                return [Course(np.r_[upper, lower], river.mouth)]
            return [Course(lower, river.mouth), Course(upper, splice.mouth)]
    return [river]


def _replaced(rivers: list[Course], replacement: Replacement) -> list[Course]:
    is_former = (np.array_equal(each.points, replacement.former) for each in rivers)
    at = next((number for number, found in enumerate(is_former) if found), len(rivers))
    return [*rivers[:at], *replacement.rivers, *rivers[at + 1 :]]


def spliced(rivers: list[Course], splices: Sequence[Splice | Replacement]) -> list[Course]:
    for splice in splices:
        if isinstance(splice, Replacement):
            rivers = _replaced(rivers, splice)
        elif len(splice.former):
            rivers = [each for river in rivers for each in _with_splice(river, splice)]
        else:
            rivers = [*rivers, Course(splice.points, splice.mouth or Water.NONE)]
    return [each for each in rivers if len(each.points) > 1]


def river_arrays(rivers: list[Course], grid: Grid) -> dict[str, np.ndarray]:
    """Return `rivers.points` and `rivers.table`. A tributary joins the river nearest to its end."""
    points = np.vstack([np.empty((0, 4), np.float32), *(each.points for each in rivers)])
    owner = np.arange(len(rivers)).repeat([len(each.points) for each in rivers])
    places, order, trunks = places_of(points), dict[int, int](), dict[int, int]()

    def add(number: int, below: tuple[int, ...]) -> None:
        """Put a river in the order, after its trunk. `below` are the rivers that flow into it."""
        if number in order:
            return
        river, others = rivers[number], np.flatnonzero(~np.isin(owner, (number, *below)))
        if river.mouth == Water.RIVER and len(others):
            away_m = distance(places[others], places_of(river.points)[-1], grid)
            # Two tributaries may end side by side, and neither joins the other.
            away_m[np.diff(owner, append=-1)[others] != 0] += grid.cell_m
            trunks[number] = int(owner[others[away_m.argmin()]])
            add(trunks[number], (number, *below))
        order[number] = len(order)

    for number in range(len(rivers)):
        add(number, ())
    table = [
        (len(rivers[n].points), Water.RIVER, order[trunks[n]])
        if n in trunks
        else (len(rivers[n].points), rivers[n].mouth * (rivers[n].mouth != Water.RIVER), -1)
        for n in order
    ]
    return {
        "rivers.points": np.vstack([points[:0], *(rivers[n].points for n in order)]),
        "rivers.table": np.array(table, np.float32).reshape(-1, 3),
    }
