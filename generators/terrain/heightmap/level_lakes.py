"""Detects lakes in a DEM, which records their surfaces as flat patches, and gives them beds.

A flat patch is a lake if banks rise around most of it. The thresholds are heuristics, set by eye.
"""

import numpy as np
from scipy import ndimage

from ...core import portable
from ..water.surveyed import DEEPEST_BED_M

# Heights this close count as equal. Resampling leaves about this much noise on a lake.
_FLAT_TOLERANCE_M = 1e-3
_MIN_CELLS, _MIN_AREA_M2 = 12, 400
# Two artefacts are tolerated in a lake. A seam is a small step between the strips of a survey. A
# moat is the undershoot that a resampling filter leaves below a steep bank. These are their heights
# as fractions of a cell's width, and the moat's width in cells.
_SEAM, _MOAT, _MOAT_CELLS = 0.025, 0.1, 3
_LARGEST_SEAM_M, _DEEPEST_MOAT_M = 0.5, 3
# The largest fraction of the shore that may lie below the lake, at an outlet or a dam.
_OUTLET_SHARE = 0.25
# Quantised heights turn any plain into flat steps, so banks must rise by this many steps.
_BANK_STEPS = 1.6
# A patch that takes up more than this fraction of the map's edge is a plain, not a lake.
_MAX_EDGE_SHARE = 0.5
_BED_SLOPE = 0.1


def _level_patches(height: np.ndarray, min_cells: float) -> tuple[np.ndarray, np.ndarray]:
    """Label the flat patches of at least `min_cells` cells, from 1. Also return their heights."""
    corner = height[:-1, :-1]
    is_level = np.ones(corner.shape, bool)
    for other in (height[1:, :-1], height[:-1, 1:], height[1:, 1:]):
        is_level &= abs(other - corner) <= _FLAT_TOLERANCE_M
    cells, count = ndimage.label(is_level)
    owners, heights = cells[is_level], corner[is_level]
    low, high = np.full(count + 1, np.inf, np.float32), np.full(count + 1, -np.inf, np.float32)
    np.minimum.at(low, owners, heights)
    np.maximum.at(high, owners, heights)
    kept = (np.bincount(owners, minlength=count + 1) >= min_cells) & (
        high - low < 10 * _FLAT_TOLERANCE_M
    )
    cells = np.pad(cells * kept[cells], 1)
    corners = cells[:-1, :-1], cells[1:, :-1], cells[:-1, 1:], cells[1:, 1:]
    return np.maximum.reduce(corners), low


def _quantisation_step_m(height: np.ndarray, levels: np.ndarray) -> float:
    """Estimate the heights' quantisation step, at most 1 m, even if they were resampled since."""
    steps = abs(np.diff(height[:: len(height) // 64 + 1]))
    is_whole = len(levels) > 3 and np.mean(abs(levels - levels.round()) < _FLAT_TOLERANCE_M) > 0.9
    return max(float(steps[steps > _FLAT_TOLERANCE_M].min(initial=1)), float(is_whole))


def _are_steps(height: np.ndarray, labels: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Return, per patch, whether so much of its rim is lower that it is a quantisation step."""
    owners = ndimage.maximum_filter(labels, 3)
    rise = height - levels[owners]
    lower, higher = (
        np.bincount(owners[each], minlength=len(levels)) for each in (rise < 0, rise > 0)
    )
    return lower > _OUTLET_SHARE * (lower + higher)


def _grow_lake(
    rise: np.ndarray, patch: np.ndarray, is_level: np.ndarray, cell_m: float, bank_m: float
) -> np.ndarray | None:
    """Grow a flat patch into its lake's mask, or return None if no banks enclose it.

    `rise` is the height above the patch, in metres.
    """
    seam_m = min(_SEAM * cell_m, _LARGEST_SEAM_M)
    shallow = (rise <= seam_m) & (rise >= -min(_MOAT * cell_m, _DEEPEST_MOAT_M))
    surface = ndimage.binary_propagation(patch, mask=is_level & (abs(rise) <= seam_m))
    lake = ndimage.binary_dilation(surface, iterations=_MOAT_CELLS, mask=shallow)
    shore = rise[ndimage.binary_dilation(lake, iterations=2) & ~lake & np.isfinite(rise)]
    banks = shore[shore > 0]
    is_held = banks.size and np.mean(shore < -seam_m) < _OUTLET_SHARE and np.median(banks) > bank_m
    return lake if is_held else None


def level_lakes(height: np.ndarray, cell_m: float) -> np.ndarray:
    """Return the lake level in metres at each sample, and NaN outside lakes."""
    labels, levels = _level_patches(height, max(_MIN_CELLS, _MIN_AREA_M2 / cell_m**2))
    found, sizes = np.full_like(height, np.nan), np.bincount(labels.ravel())
    if not (patches := np.flatnonzero(sizes[1:]) + 1).size:
        return found
    bank_m = _BANK_STEPS * (step_m := _quantisation_step_m(height, levels[patches]))
    if step_m > _LARGEST_SEAM_M:
        patches = patches[~_are_steps(height, labels, levels)[patches]]
    edge = np.r_[labels[0], labels[-1], labels[:, 0], labels[:, -1]]
    boxes, is_level = ndimage.find_objects(labels), ndimage.maximum_filter(labels > 0, 3)
    for label in patches[np.argsort(-sizes[patches], kind="stable")]:
        # The margin takes in the rest of a lake that seams have split into several patches.
        margin = int(2 * np.sqrt(sizes[label])) + 2 * _MOAT_CELLS
        box = tuple(slice(max(s.start - margin, 0), s.stop + margin) for s in boxes[label - 1])
        patch, rise = labels[box] == label, height[box] - levels[label]
        is_plain = not (rise > bank_m).any() or np.mean(edge == label) > _MAX_EDGE_SHARE
        if is_plain or np.isfinite(found[box][patch]).mean() > 0.5:
            continue
        if (lake := _grow_lake(rise, patch, is_level[box], cell_m, bank_m)) is not None:
            found[box][lake & np.isnan(found[box])] = levels[label]
    return found


def dig_lake_beds(height: np.ndarray, level: np.ndarray, cell_m: float) -> np.ndarray:
    """Return the heights with an invented bed under each lake. `level` is from `level_lakes`.

        depth = 12 * tanh(0.1 * distance from the shore / 12)      metres

    Lake samples next to lower land stay at the lake's level, as a sill that holds the water.
    """
    height = np.where(np.isnan(level), height, level)
    held = ndimage.minimum_filter(height, 3) >= level - _FLAT_TOLERANCE_M
    offshore_m = ndimage.distance_transform_edt(held).astype(np.float32) * np.float32(cell_m)
    return height - DEEPEST_BED_M * portable.tanh(
        offshore_m * np.float32(_BED_SLOPE / DEEPEST_BED_M)
    )
