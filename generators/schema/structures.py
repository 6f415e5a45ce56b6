"""The rows of the table of tunnels and viaducts."""

from typing import NamedTuple

import numpy as np

from ..core.grid import Grid
from ..core.stage import Arrays
from .play_tables import PATHS, STRUCTURES, places_of


class Structure(NamedTuple):
    """A tunnel or a viaduct, from point `first` to point `last` of a row of `PATHS`."""

    path: int
    first: int
    last: int
    is_tunnel: bool
    # Whether an earlier row has the same one, on another path.
    is_repeat: bool


def structures_of(arrays: Arrays) -> list[Structure]:
    rows = STRUCTURES.read_rows(arrays).astype(int).tolist()
    return [Structure(*row[:3], bool(row[3]), bool(row[4])) for row in rows]  # type: ignore[call-arg, arg-type]


def points_within(arrays: Arrays, is_tunnel: bool | None = None) -> np.ndarray:
    """Tell which of the paths' points lie between the ends of a tunnel, a viaduct, or either."""
    firsts = np.r_[0, PATHS.read(arrays).length.astype(int).cumsum()]
    found = np.zeros(firsts[-1], bool)
    for each in structures_of(arrays):
        start = firsts[each.path]
        found[start + each.first + 1 : start + each.last] |= is_tunnel in (None, each.is_tunnel)
    return found


def unwrapped(points: np.ndarray, grid: Grid) -> np.ndarray:
    """Return a line's points as x + iy, running on past an edge that wraps without a jump."""
    line = places_of(points)
    east, north = grid.shortest(np.diff(line).real, np.diff(line).imag)
    return line[0] + np.r_[0, (east + 1j * north).cumsum()]
