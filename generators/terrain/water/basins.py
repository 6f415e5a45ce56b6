"""Closed depressions, called basins here, and the lakes in them.

A natural basin holds a lake, filled to its spill point, if it is wide enough and if:

    mean depth > 0.002 * sqrt(area)        otherwise it has silted up
    inflow     > 1.5 m a year * area       otherwise it evaporates

Depth is in metres, area in square metres and inflow in cubic metres a year. Evaporation is the same
in every climate, and is not taken from the outflow. Basins join across edges that wrap, and spill
over the others. All constants are set by eye.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ...algorithms.flow.routing import Flow
from ...core import portable
from ...core.grid import Grid
from ...core.wrapping import Wrap

# A lake's least width as a fraction of the map's size, and its least area in cells. A narrower
# basin is taken for a gorge that the grid is too coarse to keep open.
_MIN_WIDTH, MIN_LAKE_CELLS = 1 / 110, 8
# The least ratio of a lake's mean depth to the square root of its area.
_MIN_DEPTH_RATIO = 0.002
# Evaporation from a lake, in metres a year.
_EVAPORATION_M = 1.5
# The largest fraction of the map that an endorheic lake covers.
_TERMINAL_SHARE = 0.015


class Basins:
    """The connected areas where `filled` lies above `height`, labelled from 1.

    Per-basin arrays are indexed by label, so their entry 0 stands for all other land.

    Attributes:
        labels: Each sample's basin, [y, x].
        cells: The flat indices of all samples in basins.
        sizes: Per basin, the number of samples.
        levels: Per basin, the water level in metres. It starts at the spill point.
        mean_depths: Per basin, the mean depth below the spill point in metres.
    """

    def __init__(self, height: np.ndarray, filled: np.ndarray, wrap: Wrap) -> None:
        self.labels, self.count = wrap.label(filled > height)
        self.cells = np.flatnonzero(self.labels)
        self._cell_labels = self.labels.flat[self.cells]
        self.sizes = np.bincount(self._cell_labels, minlength=self.count + 1)
        self.levels = np.full(self.count + 1, np.inf, np.float32)
        np.minimum.at(self.levels, self._cell_labels, filled.flat[self.cells])
        self._depths = self.levels[self._cell_labels] - height.flat[self.cells]
        self.mean_depths = self._means(self._depths)

    def _means(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._cell_labels, values, self.count + 1) / np.maximum(self.sizes, 1)

    def mean_of(self, field: np.ndarray) -> np.ndarray:
        return self._means(field.flat[self.cells])

    def max_of(self, field: np.ndarray) -> np.ndarray:
        """Return each basin's maximum of `field`, or 0 if that is larger."""
        most = np.zeros(self.count + 1, field.dtype)
        np.maximum.at(most, self._cell_labels, field.flat[self.cells])
        return most

    def lower(self, chosen: np.ndarray, share: float) -> None:
        """Lower the level of the chosen basins by the fraction `share` of their greatest depth."""
        fall = np.zeros_like(self.levels)
        np.maximum.at(
            fall, self._cell_labels, self._depths * chosen[self._cell_labels] * np.float32(share)
        )
        self.levels -= fall
        self._depths -= fall[self._cell_labels]

    def limit(self, levels: np.ndarray) -> None:
        """Lower each basin's level to its entry in `levels`, where that is lower."""
        lowered = np.minimum(self.levels, levels)
        self._depths -= self.levels[self._cell_labels] - lowered[self._cell_labels]
        self.levels = lowered

    def flood(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the flat indices of the wet cells in the chosen basins, and their levels."""
        wet = chosen[self._cell_labels] & (self._depths > 0)
        return self.cells[wet], self.levels[self._cell_labels[wet]]


@dataclass(frozen=True)
class Lakes:
    # Flat indices of the cells under water, and the level over each.
    cells: np.ndarray
    levels: np.ndarray
    # The cell of each lake from which its water leaves.
    outlets: np.ndarray


def wide_basins(basins: Basins, grid: Grid) -> np.ndarray:
    """Return, per basin, whether it is wide and large enough for a lake."""
    narrowest = round(_MIN_WIDTH * grid.resolution) | 1
    core = ndimage.minimum_filter(basins.labels > 0, narrowest, mode=grid.wrap.modes())
    return basins.max_of(core) & (basins.sizes >= MIN_LAKE_CELLS)


def can_hold_lake(basins: Basins, flow: Flow, grid: Grid) -> np.ndarray:
    """Return, per basin, whether it is deep enough for a lake and has enough inflow."""
    area_m2 = basins.sizes * grid.cell_m**2
    deep = basins.mean_depths > _MIN_DEPTH_RATIO * np.sqrt(area_m2)
    return deep & (basins.max_of(flow.discharge) > _EVAPORATION_M * area_m2)


def lakes_in(basins: Basins, chosen: np.ndarray, flow: Flow) -> Lakes:
    """Flood the chosen basins. Each lake's outlet is its cell with the largest discharge."""
    cells, levels = basins.flood(chosen)
    by_discharge = cells[np.argsort(-flow.discharge.flat[cells], kind="stable")]
    _, first = np.unique(basins.labels.flat[by_discharge], return_index=True)
    return Lakes(cells, levels, by_discharge[first])


def terminal_lake(height: np.ndarray, runoff: np.ndarray, grid: Grid) -> tuple[np.ndarray, float]:
    """Return the mask and level of the endorheic lake of a map that has neither edge nor sea.

    The level is the quantile 0.015 * min(mean rain / evaporation, 1) of the heights.
    """
    share = min(portable.mean(runoff) / grid.cell_m**2 / _EVAPORATION_M, 1) * _TERMINAL_SHARE
    level = float(np.float32(portable.quantile(height, share)))
    labels, _ = grid.wrap.label(height < level)
    return (labels == labels.flat[height.argmin()]) & (labels > 0), level
