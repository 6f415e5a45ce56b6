"""Which samples of a map are asked for: a box and a zoom, as ranges of rows and columns."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..core.errors import OrogenError
from ..core.grid import Grid
from ..core.settings import Spec

# A zoom may halve the cell until it is this small.
FINEST_CELL_M = 0.25
_FEWEST_SAMPLES = 3
# An edge that misses a sample by this share of a cell lies on it, but for rounding.
_ROUNDING = 1e-6
_ZOOM = Spec("integer", "Zoom", "How many times the cell is halved", "", 0, 2**31)


class Box(NamedTuple):
    """A rectangle, in metres east and north of the map's middle."""

    west: float
    south: float
    east: float
    north: float


def checked_box(value: Any) -> Box:
    """Return four numbers, which may be given as text, as a box that has an area."""
    try:
        box = Box(*map(float, () if isinstance(value, str | bytes) else value))
    except (TypeError, ValueError, OverflowError):
        raise OrogenError(
            f"A box is four numbers: west, south, east and north. {value!r} is not."
        ) from None
    if not all(map(math.isfinite, box)):
        raise OrogenError(f"The edges of a box must be finite numbers, not {tuple(box)}.")
    for low, high in (("west", "east"), ("south", "north")):
        if getattr(box, low) >= getattr(box, high):
            raise OrogenError(
                f"The box is empty: its {low} edge ({getattr(box, low):g}) must be less than its"
                f" {high} edge ({getattr(box, high):g}). The order is west, south, east, north."
            )
    return box


def checked_zoom(value: Any) -> int:
    """Return a zoom, which may be given as text."""
    return _ZOOM.clean("zoom", value)


def deepest_zoom(cell_m: float) -> int:
    """Return the first zoom whose cell is `FINEST_CELL_M` or less."""
    zoom = 0
    while cell_m / 2**zoom > FINEST_CELL_M * (1 + _ROUNDING):
        zoom += 1
    return zoom


def zoomed(grid: Grid, zoom: int) -> Grid:
    """Return the grid over the same area with its cell halved `zoom` times."""
    if zoom > (deepest := deepest_zoom(grid.cell_m)):
        raise OrogenError(
            f"Zoom {zoom} is too deep. This world's cells are {grid.cell_m:.4g} m, so the deepest"
            f" zoom is {deepest}, with cells of {grid.cell_m / 2**deepest:.4g} m."
        )
    closed = grid.closed()
    rows, columns = ((side - 1) * 2**zoom + 1 for side in closed.shape)
    finer = replace(closed, rows=rows, columns=columns, cell_m=grid.cell_m / 2**zoom)
    return finer.opened(grid.wrap)


@dataclass(frozen=True)
class Window:
    """The samples that a world is to hold.

    `whole` is one period of the whole map at the wanted cell. `rows` and `columns` count from its
    south-west corner, and may run past an edge that wraps.
    """

    whole: Grid
    rows: range
    columns: range
    is_box: bool

    @property
    def grid(self) -> Grid:
        """Return the grid of these samples alone, which does not wrap."""
        return replace(self.whole.closed(), rows=len(self.rows), columns=len(self.columns))

    @property
    def corner_m(self) -> tuple[float, float]:
        """Return the first sample's x and y from the map's south-west corner."""
        return self.columns.start * self.whole.cell_m, self.rows.start * self.whole.cell_m

    @property
    def origin_m(self) -> tuple[float, float]:
        """Return the first sample's x and y from the map's middle."""
        x, y = self.corner_m
        return x - self.whole.width_m / 2, y - self.whole.length_m / 2


def _span(low_m: float, high_m: float, side_m: float, cell_m: float, wraps: bool) -> range:
    """Return the indices of the samples that cover an interval, given from the map's middle."""
    cells = round(side_m / cell_m)
    first = math.floor((low_m + side_m / 2) / cell_m + _ROUNDING)
    last = math.ceil((high_m + side_m / 2) / cell_m - _ROUNDING)
    last = max(last, first + _FEWEST_SAMPLES - 1)
    if not wraps:
        last = min(last, cells)
        first = max(min(first, last - _FEWEST_SAMPLES + 1), 0)
    return range(first, last + 1)


def _check_on_map(box: Box, grid: Grid) -> None:
    axes = (
        (box.west, box.east, grid.width_m, grid.wrap.x, "west to east"),
        (box.south, box.north, grid.length_m, grid.wrap.y, "south to north"),
    )
    for low, high, side_m, wraps, way in axes:
        # A map's shorter side is rounded to whole cells, so its user knows it only that well.
        slack_m = grid.cell_m / 2
        reach_m = side_m / 2 + (side_m if wraps else slack_m)
        if low < -reach_m or high > reach_m or high - low > side_m + 2 * slack_m:
            beyond = " It wraps, so a box of up to that size may lie across or next to its edge."
            raise OrogenError(
                f"The box is off the map. From {way} it runs from {low:g} to {high:g} m, and the"
                f" map from {-side_m / 2:g} to {side_m / 2:g} m.{beyond * wraps}"
            )


def window_of(grid: Grid, box: Box | None, zoom: int) -> Window:
    """Return the samples of a box, or of the whole map. `grid` is one period of it at zoom 0."""
    whole = zoomed(grid, zoom)
    if box is None:
        rows, columns = whole.closed().shape
        return Window(whole, range(rows), range(columns), is_box=False)
    _check_on_map(box, grid)
    return window_around(whole, box)


def window_around(whole: Grid, box: Box) -> Window:
    """Return the samples of `whole`, one period of a map, that cover as much of a box as it has."""
    return Window(
        whole,
        _span(box.south, box.north, whole.length_m, whole.cell_m, whole.wrap.y),
        _span(box.west, box.east, whole.width_m, whole.cell_m, whole.wrap.x),
        is_box=True,
    )
