"""Which of a heightmap's basins hold lakes, and which only look closed."""

import numpy as np
from scipy import ndimage

from ..flow.basins import fill_basins
from ..grid import Grid

# Heights this close are one level. Resampling leaves a lake no flatter.
_LEVEL_M = 1e-3
_FEWEST_CELLS = 12
# The most of a lake's shore that may lie lower, at its outlet or its dam.
_OUTLET_SHARE = 0.2
# Rounding makes level steps of any plain. A lake's banks rise by more than one such step.
_BANK_STEPS = 1.6
# What has more of the map's edge than this is a plain with hills on it.
_MOST_OF_EDGE = 0.5
_BED_SLOPE, _DEEPEST_BED_M = 0.1, 12
# A gorge's dam loses this share of its height when every gap is widened by a cell or two.
_BREACHED = 0.5


def _level_patches(height: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return labels, from 1, and the height of each."""
    corner = height[:-1, :-1]
    is_level = np.ones(corner.shape, bool)
    for other in (height[1:, :-1], height[:-1, 1:], height[1:, 1:]):
        is_level &= abs(other - corner) <= _LEVEL_M
    cells, count = ndimage.label(is_level)
    owners, heights = cells[is_level], corner[is_level]
    low, high = np.full(count + 1, np.inf, np.float32), np.full(count + 1, -np.inf, np.float32)
    np.minimum.at(low, owners, heights)
    np.maximum.at(high, owners, heights)
    kept = (np.bincount(owners, minlength=count + 1) >= _FEWEST_CELLS) & (
        high - low < 10 * _LEVEL_M
    )
    cells = np.pad(cells * kept[cells], 1)
    corners = cells[:-1, :-1], cells[1:, :-1], cells[:-1, 1:], cells[1:, 1:]
    return np.maximum.reduce(corners), low


def level_lakes(height: np.ndarray, dry: np.ndarray) -> np.ndarray:
    """Return the level of each sample that a survey shows as a lake's surface, or else NaN."""
    labels, levels = _level_patches(np.where(dry, np.float32("nan"), height))
    if not labels.any():
        return np.full_like(height, np.nan)
    shore = ndimage.maximum_filter(labels, 3) * ((labels == 0) & np.isfinite(height))
    owners = shore[shore > 0]
    rise = height[shore > 0] - levels[owners]
    step_m = abs(rise)[abs(rise) > 10 * _LEVEL_M].min(initial=np.inf)
    # Where heights are not rounded, no plain is level by chance.
    if not np.allclose(rise / step_m, np.rint(rise / step_m), 0, 0.05):
        step_m = 0
    edge = np.r_[labels[0], labels[-1], labels[:, 0], labels[:, -1]]
    length, lower, higher, banks = (
        np.bincount(owners, each, len(levels))
        for each in (None, rise < -_LEVEL_M, rise > _LEVEL_M, rise.clip(0))
    )
    is_lake = (lower < _OUTLET_SHARE * length) & (banks > _BANK_STEPS * step_m * higher.clip(1))
    is_lake &= np.bincount(edge, minlength=len(levels)) < _MOST_OF_EDGE * len(edge)
    return np.where(is_lake, levels, np.float32("nan"))[labels]


def dig_lake_beds(height: np.ndarray, level: np.ndarray, cell_m: float) -> np.ndarray:
    """Lower the lakes into invented beds, and leave a sill wherever the land falls away."""
    held = ndimage.minimum_filter(height, 3) >= level - _LEVEL_M
    offshore_m = ndimage.distance_transform_edt(held).astype(np.float32) * np.float32(cell_m)
    return height - _DEEPEST_BED_M * np.tanh(offshore_m * np.float32(_BED_SLOPE / _DEEPEST_BED_M))


def false_basins(height: np.ndarray, grid: Grid, surveyed: bool, file_cell_m: float) -> np.ndarray:
    """Return the basins that must not fill to their rims.

    A survey shows its lakes, so that is all of them. In other files it is those behind a gorge
    that is too narrow for the cells.
    """
    filled = fill_basins(height, grid.base_m(height), grid.wrap)
    if surveyed:
        return filled > height
    labels, count = grid.wrap.label(filled > height)
    reach = max(1, round(file_cell_m / grid.cell_m))
    widened = ndimage.minimum_filter(height, 2 * reach + 1, mode=grid.wrap.modes())
    fall = filled - fill_basins(widened, grid.base_m(height), grid.wrap)
    inside = labels > 0
    depth_m, least_fall_m = np.zeros(count + 1, np.float32), np.full(count + 1, np.inf, np.float32)
    np.maximum.at(depth_m, labels[inside], (filled - height)[inside])
    np.minimum.at(least_fall_m, labels[inside], fall[inside])
    return (least_fall_m > _BREACHED * depth_m)[labels] & inside
