"""Closed basins, and the level water that stands in them."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ...algorithms.flow.routing import Flow
from ...core.grid import Grid
from ...core.wrapping import Wrap

# A lake is at least this share of the map wide, and this many cells large.
# What is narrower is a gorge that the grid is too coarse to keep open.
_NARROWEST, FEWEST_CELLS = 1 / 110, 8
# A lake's mean depth against its width, below which it has silted up.
_SHALLOWEST = 0.002
# Against a year's rain of 1000 mm. A basin that loses more than it gets is a dry pan.
_EVAPORATION = 1.5
# The most of the map that a lake without an outflow covers.
_TERMINAL_SHARE = 0.015


class Basins:
    """Numbered from 1. Arrays with an entry per basin begin with one for all other land."""

    def __init__(self, height: np.ndarray, filled: np.ndarray, wrap: Wrap) -> None:
        self.labels, self.count = wrap.label(filled > height)
        self.cells = np.flatnonzero(self.labels)
        self._owners = self.labels.flat[self.cells]
        self.sizes = np.bincount(self._owners, minlength=self.count + 1)
        self.levels = np.full(self.count + 1, np.inf, np.float32)
        np.minimum.at(self.levels, self._owners, filled.flat[self.cells])
        self._depths = self.levels[self._owners] - height.flat[self.cells]
        self.mean_depths = self._means(self._depths)

    def _means(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._owners, values, self.count + 1) / np.maximum(self.sizes, 1)

    def mean_of(self, field: np.ndarray) -> np.ndarray:
        return self._means(field.flat[self.cells])

    def most_of(self, field: np.ndarray) -> np.ndarray:
        most = np.zeros(self.count + 1, field.dtype)
        np.maximum.at(most, self._owners, field.flat[self.cells])
        return most

    def lower(self, chosen: np.ndarray, share: float) -> None:
        """Let the level in the chosen basins fall by a share of their depth."""
        fall = np.zeros_like(self.levels)
        np.maximum.at(fall, self._owners, self._depths * chosen[self._owners] * np.float32(share))
        self.levels -= fall
        self._depths -= fall[self._owners]

    def flood(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the flat indices of the wet cells in the chosen basins, and their levels."""
        wet = chosen[self._owners] & (self._depths > 0)
        return self.cells[wet], self.levels[self._owners[wet]]


@dataclass(frozen=True)
class Lakes:
    # Flat indices of the cells under water, and the level over each.
    cells: np.ndarray
    levels: np.ndarray
    # The cell of each lake from which its water leaves.
    outlets: np.ndarray


def wide_basins(basins: Basins, grid: Grid) -> np.ndarray:
    narrowest = round(_NARROWEST * grid.resolution) | 1
    core = ndimage.minimum_filter(basins.labels > 0, narrowest, mode=grid.wrap.modes())
    return basins.most_of(core) & (basins.sizes >= FEWEST_CELLS)


def holding_water(basins: Basins, flow: Flow, grid: Grid) -> np.ndarray:
    """Tell which basins are deep and rainy enough for a lake. Discharge counts in square metres."""
    area_m2 = basins.sizes * grid.cell_m**2
    deep = basins.mean_depths > _SHALLOWEST * np.sqrt(area_m2)
    return deep & (basins.most_of(flow.discharge) > _EVAPORATION * area_m2)


def lakes_in(basins: Basins, chosen: np.ndarray, flow: Flow) -> Lakes:
    cells, levels = basins.flood(chosen)
    by_discharge = cells[np.argsort(-flow.discharge.flat[cells], kind="stable")]
    _, first = np.unique(basins.labels.flat[by_discharge], return_index=True)
    return Lakes(cells, levels, by_discharge[first])


def terminal_lake(height: np.ndarray, runoff: np.ndarray, grid: Grid) -> tuple[np.ndarray, float]:
    """Return the cells and the level of the lake in which a world without edge or sea drains."""
    share = min(float(runoff.mean()) / grid.cell_m**2 / _EVAPORATION, 1) * _TERMINAL_SHARE
    level = float(np.quantile(height, share).astype(np.float32))
    labels, _ = grid.wrap.label(height < level)
    return (labels == labels.flat[height.argmin()]) & (labels > 0), level
