"""The arrays of a base with local edits, whose maps are put together only when they are read."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..core.patched import Patched
from ..core.stage import Arrays
from .fields import FIELDS


class EditedArrays(Arrays):
    """A base's arrays, with patched `maps` and `others` in place of some."""

    def __init__(self, unedited: Arrays, maps: dict[str, Patched], others: Arrays) -> None:
        self.maps, self.others, self._made = maps, others, {**unedited, **others}
        self._names = [n for n in {**FIELDS, **self._made} if n in self._made or n in maps]
        for name in maps:
            self._made.pop(name, None)
        for values in others.values():
            values.flags.writeable = False

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._made:
            self._made[name] = self.maps[name].closed()
            self._made[name].flags.writeable = False
        return self._made[name]

    def __contains__(self, name: object) -> bool:
        return name in self._made or name in self.maps

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def lazy_map(arrays: Arrays, name: str) -> Any:
    """Return a map for a `Tile` to read, without putting it together if it is patched."""
    return (
        arrays.maps[name]
        if isinstance(arrays, EditedArrays) and name in arrays.maps
        else arrays[name]
    )
