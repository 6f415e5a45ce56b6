"""The rows of the table of tunnels and viaducts."""

from typing import NamedTuple

import numpy as np

from ..core.stage import Arrays
from .pavements import Surface
from .play_tables import CROSSINGS, PATHS, STRUCTURES


class Structure(NamedTuple):
    """A tunnel or a viaduct, from point `first` to point `last` of a row of `PATHS`."""

    path: int
    first: int
    last: int
    is_tunnel: bool
    # Whether an earlier row has the same one, on another path.
    is_repeat: bool


def structures_of(arrays: Arrays) -> list[Structure]:
    return [
        Structure(path, first, last, bool(is_tunnel), bool(is_repeat))
        for path, first, last, is_tunnel, is_repeat in STRUCTURES.read_rows(arrays)
        .astype(int)
        .tolist()
    ]


def is_of_stone(arrays: Arrays) -> np.ndarray:
    """Tell which rows of `CROSSINGS` are built as viaducts: the bridges of hard roads."""
    rows = CROSSINGS.read(arrays)
    return (rows.is_bridge > 0) & (
        PATHS.read(arrays).surface[rows.path.astype(int)] >= Surface.COBBLES
    )


def built_of_stone(arrays: Arrays) -> list[Structure]:
    """Return the tunnels, viaducts and stone bridges, each once. Any that meet are one."""
    bridges = CROSSINGS.read_rows(arrays)[is_of_stone(arrays)].astype(int).tolist()
    own = [each for each in structures_of(arrays) if not each.is_repeat]
    own += [Structure(path, first, last, False, False) for path, first, last, *_ in bridges]
    found: list[Structure] = []
    for each in sorted(own):
        last = found[-1] if found else each._replace(path=-1)
        if last.path == each.path and each.first <= last.last and last.is_tunnel == each.is_tunnel:
            found[-1] = last._replace(last=max(last.last, each.last))
        else:
            found.append(each)
    return found


def points_within(arrays: Arrays, is_tunnel: bool | None = None) -> np.ndarray:
    """Tell which of the paths' points lie between the ends of a tunnel, a viaduct, or either."""
    firsts = np.r_[0, PATHS.read(arrays).length.astype(int).cumsum()]
    found = np.zeros(firsts[-1], bool)
    for each in structures_of(arrays):
        start = firsts[each.path]
        found[start + each.first + 1 : start + each.last] |= is_tunnel in (None, each.is_tunnel)
    return found
