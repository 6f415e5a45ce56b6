"""A map with some windows replaced, which is read without copying the rest of it."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from .grid import Grid


class Piece(NamedTuple):
    """Values that start at a row and a column of a map. They may run on across an edge."""

    row: int
    column: int
    values: np.ndarray


def _index(rows: np.ndarray, columns: np.ndarray) -> Any:
    """Return the index of some rows and columns, with slices where that is possible."""
    spans = [slice(e[0], e[-1] + 1) if (e[1:] - e[:-1] == 1).all() else e for e in (rows, columns)]
    return tuple(spans) if any(isinstance(e, slice) for e in spans) else np.ix_(rows, columns)


@dataclass(frozen=True, eq=False)
class Patched:
    """One period of a map on `grid`."""

    grid: Grid
    source: np.ndarray
    # Later ones cover earlier ones.
    pieces: tuple[Piece, ...] = ()

    @property
    def shape(self) -> tuple[int, ...]:
        return self.grid.shape + self.source.shape[2:]

    @property
    def dtype(self) -> np.dtype:
        return self.pieces[0].values.dtype if self.pieces else self.source.dtype

    @property
    def spans(self) -> list[tuple[range, range]]:
        """Return the rows and columns of each piece."""
        return [(range(y, y + len(e)), range(x, x + e.shape[1])) for y, x, e in self.pieces]

    def with_piece(self, piece: Piece) -> "Patched":
        return replace(self, pieces=(*self.pieces, piece))

    def window(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return a copy of some rows and columns."""
        found = np.array(self.source[_index(rows, columns)], self.dtype, order="C")
        for row, column, values in self.pieces:
            y, x = (rows - row) % self.grid.rows, (columns - column) % self.grid.columns
            north, east = np.flatnonzero(y < len(values)), np.flatnonzero(x < values.shape[1])
            if len(north) and len(east):
                found[_index(north, east)] = values[_index(y[north], x[east])]
        return found

    def take(self, rows: np.ndarray, axis: int) -> np.ndarray:
        """Return whole rows, like an array's `take` along its first axis."""
        assert axis == 0
        return self.window(rows, np.arange(self.grid.columns))

    def __getitem__(self, points: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        """Return the values at pairs of a row and a column."""
        rows, columns = points
        found = self.source[rows, columns].astype(self.dtype)
        for row, column, values in self.pieces:
            y, x = (rows - row) % self.grid.rows, (columns - column) % self.grid.columns
            inside = (y < len(values)) & (x < values.shape[1])
            found[inside] = values[y[inside], x[inside]]
        return found

    def closed(self) -> np.ndarray:
        """Return the whole map, with the row and column that a wrapping world repeats."""
        rows, columns = self.grid.closed().shape
        return self.window(np.arange(rows) % self.grid.rows, np.arange(columns) % self.grid.columns)


def drawn_heights(heights: Patched, places: np.ndarray) -> np.ndarray:
    """Interpolate a map at x + iy in metres, on triangles that split each cell from its south-west.

    Beyond an edge that does not wrap, it has the heights of that edge.
    """
    grid, cells = heights.grid, np.array([places.imag, places.real]) / heights.grid.cell_m
    for along, count, wraps in zip(cells, grid.shape, grid.wrap, strict=True):
        along[:] = along if wraps else along.clip(0, count - 1)
    (row, column), (v, u) = np.divmod(cells, 1)

    def corner(north: np.ndarray | int, east: np.ndarray | int) -> np.ndarray:
        y, x = (row + north).astype(int), (column + east).astype(int)
        return heights[y % grid.rows, x % grid.columns]

    first, between, last = corner(0, 0), corner(u <= v, u > v), corner(1, 1)
    z = first + np.maximum(u, v) * (between - first) + np.minimum(u, v) * (last - between)
    return z.astype(np.float32)
