"""Declares an array once. The reference, legends, maps and mesh attributes derive from this."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from enum import IntEnum
from typing import Literal, TypeVar

import numpy as np

from .grid import Grid

# An axis has a fixed length, any length (None), or a name. Axes of one name have one length.
Shape = tuple[int | str | None, ...]
# One value for each sample of the world's grid, of its coarse grid, and for each of its cells.
MAP: Shape = ("y", "x")
COARSE_MAP: Shape = ("coarse y", "coarse x")
CELL_MAP: Shape = ("y - 1", "x - 1")
# The groups that only pass between stages: the user's files, the coarse grid and scratch work.
_TRANSIENT = ("file", "coarse", "work")

_Class = TypeVar("_Class", bound=IntEnum)


@dataclass(frozen=True)
class Field:
    """An array that a stage creates.

    A plain `name`, such as `snow`, is a map of the world that users see. A name with a dot belongs
    to a group, such as `scatter.bush`. A world keeps every group but `file`, `coarse` and `work`.
    """

    name: str
    meaning: str
    # Empty for a share, a count or a class.
    unit: str = ""
    _: KW_ONLY
    dtype: type = np.float32
    shape: Shape = MAP

    # The rest says how a map is shown. By default, the label is the name in title case.
    label: str = ""
    # Whether 0 lies in the middle of its range.
    signed: bool = False
    # The label and the colour of each value from 0 up, if the values are classes.
    classes: tuple[tuple[str, str], ...] = ()
    # An overlay's colours, and how the values are spread over them. `percentile` leaves out the
    # largest 1%, which would squeeze all other values into one colour.
    ramp: Literal["rising", "wetter", "warmer"] = "rising"
    scale: Literal["linear", "log", "percentile"] = "linear"
    # Its attribute on Blender's mesh: `orogen_NAME`, just `NAME`, or none.
    attribute: Literal["prefixed", "plain", "none"] = "prefixed"
    # Its image in a maps export. formats/exports/maps.py describes each.
    image: Literal["scaled", "share", "number", "rgb", "normal", "palette", "masks", "none"] = (
        "scaled"
    )

    @property
    def title(self) -> str:
        return self.label or self.name.replace("_", " ").title()

    @property
    def group(self) -> str:
        """Return the part of the name before its dot, which is empty for a map that users see."""
        return self.name.partition(".")[0] if "." in self.name else ""

    @property
    def is_kept(self) -> bool:
        """Tell whether a finished world holds it."""
        return self.group not in _TRANSIENT

    @property
    def is_on_grid(self) -> bool:
        return self.shape[:2] == MAP

    def expected_shape(self, lengths: dict[str, int]) -> tuple[int | None, ...]:
        """Return the shape, given the `lengths` of named axes. An unknown length is None."""
        return tuple(lengths.get(axis) if isinstance(axis, str) else axis for axis in self.shape)

    def fits(self, values: np.ndarray, lengths: dict[str, int]) -> bool:
        """Tell whether `values` has its shape. If so, add the axes that it names to `lengths`."""
        expected = self.expected_shape(lengths)
        if values.ndim != len(expected):
            return False
        if any(each not in (None, n) for each, n in zip(expected, values.shape, strict=True)):
            return False
        axes = zip(self.shape, values.shape, strict=True)
        lengths.update({axis: length for axis, length in axes if isinstance(axis, str)})
        return True


def axis_lengths(grid: Grid) -> dict[str, int]:
    """Return the lengths of the axes that `MAP`, `COARSE_MAP` and `CELL_MAP` name."""
    rows, columns = grid.closed().shape
    lengths = *grid.shape, *grid.coarse().shape, rows - 1, columns - 1
    return dict(zip(map(str, (*MAP, *COARSE_MAP, *CELL_MAP)), lengths, strict=True))


def classes_of(colours: Mapping[_Class, str]) -> tuple[tuple[str, str], ...]:
    """Return `Field.classes` for an enumeration from 0 up, given each member's colour."""
    return tuple((each.name.replace("_", " ").title(), colours[each]) for each in sorted(colours))
