"""Quads over chosen blocks of a grid's cells."""

import numpy as np

from ...core.grid import Grid


def block_lines(grid: Grid, step: int) -> list[np.ndarray]:
    """Return the rows and the columns between blocks of `step` cells a side."""
    return [np.r_[0 : side - 1 : step, side - 1] for side in grid.shape]


def block_quads(grid: Grid, inside: np.ndarray, step: int = 1) -> np.ndarray:
    """Return the flat indices of the corners of the chosen blocks."""
    rows, columns = block_lines(grid, step)
    row, column = np.nonzero(inside)
    south, north, west, east = rows[row], rows[row + 1], columns[column], columns[column + 1]
    return grid.columns * np.c_[south, south, north, north] + np.c_[west, east, east, west]


def in_blocks(cells: np.ndarray, grid: Grid, step: int) -> np.ndarray:
    """Tell which blocks hold any of the chosen cells."""
    rows, columns = block_lines(grid, step)
    return np.logical_or.reduceat(np.logical_or.reduceat(cells, rows[:-1]), columns[:-1], axis=1)


def touching(samples: np.ndarray) -> np.ndarray:
    """Tell which cells have a chosen sample for a corner."""
    return samples[:-1, :-1] | samples[:-1, 1:] | samples[1:, :-1] | samples[1:, 1:]


def numbered(corners: np.ndarray, grid: Grid) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the samples that quads use, their x and y from the middle, and the quads."""
    number = np.zeros(grid.rows * grid.columns, np.int32)
    number[corners] = 1
    (row, column), (x, y) = np.divmod(used := np.flatnonzero(number), grid.columns), grid.axes_m()
    number[used] = np.arange(len(used))
    return used, np.c_[x[column], y[row]], number[corners]
