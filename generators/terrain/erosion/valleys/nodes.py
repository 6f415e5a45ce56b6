"""A grid whose nodes are moved off their places at random, so that no valley follows its axes.

Each node keeps its eight neighbours, at their true distances L. With the offset d to a neighbour:

    w        = (1 - d . M^-1 m) / L^3,   M = sum(d d^T / L^3),   m = sum(d / L^3)
    lap z    = 4 * sum(w * (z_neighbour - z)) / sum(w L^2)
    grad z   = M^-1 sum(d * (z_neighbour - z) / L^3)

These weights give a plane no curvature. Neighbours cross edges that wrap, and no others.
"""

import numpy as np
from numba import float32, prange

from ....algorithms.flow.routing import OUTLET, STEP_X, STEP_Y
from ....core.grid import Grid
from ....core.jit import parallel_kernel

# The farthest that a node moves along each axis, in cells.
_JITTER = 0.42
# A slope along the map's edge counts this much, or rivers would hug the edge.
_ALONG_EDGE = 0.15


@parallel_kernel
def _weigh(
    shift: np.ndarray, present: np.ndarray, per_length: np.ndarray, weights: np.ndarray
) -> None:
    """Fill `per_length` and `weights` [neighbour, y, x] in cells. The two inputs are padded."""
    for y in prange(weights.shape[1]):
        xx, xy, yy, mx, my, total = np.zeros((6, weights.shape[2]), np.float32)
        east, north = np.empty((2, OUTLET, weights.shape[2]), np.float32)
        for k in range(OUTLET):
            row, first = np.int64(y) + 1 + STEP_Y[k], 1 + STEP_X[k]
            for x in range(xx.size):
                dx = float32(STEP_X[k]) + shift[1, row, first + x] - shift[1, y + 1, x + 1]
                dy = float32(STEP_Y[k]) + shift[0, row, first + x] - shift[0, y + 1, x + 1]
                inverse = present[row, first + x] / np.sqrt(dx * dx + dy * dy)
                east[k, x], north[k, x], per_length[k, y, x] = dx, dy, inverse
                xx[x] += inverse * dx * dx
                xy[x] += inverse * dx * dy
                yy[x] += inverse * dy * dy
                mx[x] += inverse * dx
                my[x] += inverse * dy
        for k in range(OUTLET):
            for x in range(xx.size):
                dx, dy = east[k, x], north[k, x]
                lean = dx * (yy[x] * mx[x] - xy[x] * my[x]) + dy * (xx[x] * my[x] - xy[x] * mx[x])
                lean /= xx[x] * yy[x] - xy[x] * xy[x]
                weights[k, y, x] = per_length[k, y, x] * max(float32(1) - lean, float32(0.05))
                total[x] += weights[k, y, x] * (dx * dx + dy * dy)
        for k in range(OUTLET):
            for x in range(xx.size):
                weights[k, y, x] *= float32(4) / total[x]


class Nodes:
    """The jittered nodes of a grid.

    Attributes:
        per_length: [neighbour, y, x]: one over the distance in metres, and 0 for no neighbour.
        preference: The same, but smaller along the map's edges.
        weights: [neighbour, y, x]: the Laplacian's weights, in 1/m².
    """

    def __init__(self, grid: Grid, seed: int) -> None:
        self.grid = grid
        draws = np.random.default_rng(seed).random((2, *grid.shape), np.float32)
        self._shift = np.float32(2 * _JITTER) * (draws - np.float32(0.5))
        present = grid.wrap.pad(np.ones(grid.shape, np.float32), 1)
        self.per_length, self.weights = np.empty((2, OUTLET, *grid.shape), np.float32)
        padded = np.stack([grid.wrap.pad(each, 1) for each in self._shift])
        _weigh(padded, present, self.per_length, self.weights)
        self.per_length *= np.float32(1 / grid.cell_m)
        self.weights *= np.float32(1 / (grid.cell_m * grid.cell_m))
        self.preference = self.per_length.copy()
        if not grid.wrap.y:
            self.preference[0:4:2, [0, -1]] *= np.float32(_ALONG_EDGE)
        if not grid.wrap.x:
            self.preference[1:4:2, :, [0, -1]] *= np.float32(_ALONG_EDGE)

    def _rise(self, height: np.ndarray) -> np.ndarray:
        """Return how much the land rises from each sample to its node, by Sobel's gradient."""
        z = self.grid.wrap.pad(height, 1, mode="reflect", reflect_type="odd")
        tall, wide = z[:-2] + 2 * z[1:-1] + z[2:], z[:, :-2] + 2 * z[:, 1:-1] + z[:, 2:]
        north, east = wide[2:] - wide[:-2], tall[:, 2:] - tall[:, :-2]
        return (self._shift[0] * north + self._shift[1] * east) * np.float32(1 / 8)

    def from_samples(self, height: np.ndarray) -> np.ndarray:
        """Return the heights at the nodes, given those at the grid's samples."""
        return height + self._rise(height)

    def to_samples(self, height: np.ndarray) -> np.ndarray:
        """Undo `from_samples`."""
        return height - self._rise(height - self._rise(height))
