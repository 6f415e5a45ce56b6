"""Quads over chosen blocks of a grid's cells."""

import numpy as np

from ...core.grid import Grid


def block_lines(grid: Grid, step: int) -> list[np.ndarray]:
    """Return the row indices and column indices that bound blocks of `step` cells a side."""
    return [np.r_[0 : side - 1 : step, side - 1] for side in grid.shape]


def block_quads(grid: Grid, inside: np.ndarray, step: int = 1) -> np.ndarray:
    """Return four flat sample indices, anticlockwise, for each block in the mask `inside`."""
    rows, columns = block_lines(grid, step)
    row, column = np.nonzero(inside)
    south, north, west, east = rows[row], rows[row + 1], columns[column], columns[column + 1]
    return grid.columns * np.c_[south, south, north, north] + np.c_[west, east, east, west]


def in_blocks(cells: np.ndarray, grid: Grid, step: int) -> np.ndarray:
    """Reduce a mask of cells to a mask of the blocks that hold any of them."""
    rows, columns = block_lines(grid, step)
    return np.logical_or.reduceat(np.logical_or.reduceat(cells, rows[:-1]), columns[:-1], axis=1)


def cells_touching(samples: np.ndarray) -> np.ndarray:
    """Convert a mask of samples to a mask of the cells that have one of them as a corner."""
    return samples[:-1, :-1] | samples[:-1, 1:] | samples[1:, :-1] | samples[1:, 1:]


def compact_quads(corners: np.ndarray, grid: Grid) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Turn quads of flat sample indices into a mesh with no unused vertices.

    Return the samples used, their x and y in metres from the map's centre, and the reindexed quads.
    """
    number = np.zeros(grid.rows * grid.columns, np.int32)
    number[corners] = 1
    (row, column), (x, y) = np.divmod(used := np.flatnonzero(number), grid.columns), grid.axes_m()
    number[used] = np.arange(len(used))
    return used, np.c_[x[column], y[row]], number[corners]
