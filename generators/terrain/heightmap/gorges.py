"""Finds and breaches false dams: gorges narrower than a cell, which a heightmap shows as closed.

The thresholds are heuristics, set by eye.
"""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import route
from ...core import portable
from ...core.grid import Grid

# A dam is false if a minimum filter of one cell's radius drains this fraction of its basin's depth.
# It is also false if it has a notch one cell wide with sides this steep, which shows as a rise of
# the spill point after a morphological closing.
_BREACHED, _NOTCH_SLOPE = 0.5, 0.8
# The slope of a breach's walls, and the farthest that they reach to each side.
_STABLE_SLOPE, _WIDEST_CELLS = 0.6, 24


def falsely_dammed(
    height: np.ndarray, filled: np.ndarray, grid: Grid, file_cell_m: float
) -> np.ndarray:
    """Return a mask of the depressions that are closed only by a false dam.

    `filled` is `height` with depressions filled, and `file_cell_m` the heightmap's own cell size.
    """
    labels, count = grid.wrap.label(inside := filled > height)
    side, base_m = 2 * max(1, round(file_cell_m / grid.cell_m)) + 1, grid.base_m(height)

    def max_per_basin(values: np.ndarray) -> np.ndarray:
        found = np.full(count + 1, -np.inf, np.float32)
        np.maximum.at(found, labels[inside], values[inside])
        return found

    def spill_change(morphology: Callable[..., np.ndarray]) -> np.ndarray:
        other = morphology(height, side, mode="wrap" if all(grid.wrap) else "nearest")
        return fill_depressions(other, base_m, grid.wrap) - filled

    is_thin = max_per_basin(spill_change(ndimage.minimum_filter)) < -_BREACHED * max_per_basin(
        filled - height
    )
    rise_m = -max_per_basin(-spill_change(ndimage.grey_closing))
    return (is_thin | (rise_m > _NOTCH_SLOPE * max(file_cell_m, grid.cell_m)))[labels] & inside


def _with_sloping_walls(cut: np.ndarray, height: np.ndarray, grid: Grid) -> np.ndarray:
    """Widen the deep cuts, or their walls would fall in and dam them again."""
    rises = portable.hypot(*np.mgrid[-1:2, -1:2]) * _STABLE_SLOPE * grid.cell_m
    walls = np.where(height - cut > _STABLE_SLOPE * grid.cell_m, cut, np.float32("inf"))
    for _ in range(_WIDEST_CELLS):
        wider = ndimage.grey_erosion(walls, structure=-rises, mode="nearest")
        wider[wider >= height] = np.inf
        if np.array_equal(wider, walls):
            break
        walls = wider
    return np.minimum(cut, walls)


def breach_depths(
    height: np.ndarray, filled: np.ndarray, basins: np.ndarray, grid: Grid
) -> np.ndarray:
    """Return how far to lower each sample, in metres, to drain the depressions in `basins`.

    From each one's lowest sample, the D8 path over `filled` is cut down to that sample's height.
    """
    labels, count = grid.wrap.label(basins)
    flow = route(filled, grid.base_m(height), np.ones_like(height), wrap=grid.wrap)
    steps, cut = flow.steps[flow.direction].ravel(), height.flatten()
    for pit in ndimage.minimum_position(height, labels, range(1, count + 1)):
        cell = int(np.ravel_multi_index(pit, height.shape))
        floor_m = cut[cell]
        while steps[cell] and filled.flat[cell] > floor_m:
            cell += steps[cell]
            cut[cell] = min(cut[cell], floor_m)
    return height - _with_sloping_walls(cut.reshape(height.shape), height, grid)
