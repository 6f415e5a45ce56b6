"""The lakes of a survey, which it shows as level ground."""

import numpy as np
from scipy import ndimage

# Heights this close are one level. Resampling leaves a lake no flatter.
_LEVEL_M = 1e-3
_FEWEST_CELLS, _SMALLEST_M2 = 12, 400
# In cell widths. The strips of a survey differ a little in height, and a filter that resampled it
# rings below a steep bank, in a moat of a few cells.
_SEAM, _MOAT, _MOAT_CELLS = 0.025, 0.1, 3
_LARGEST_SEAM_M, _DEEPEST_MOAT_M = 0.5, 3
# The most of a lake's shore that may lie lower, at its outlet or its dam.
_OUTLET_SHARE = 0.25
# Rounding makes level steps of any plain. A lake's banks rise by more than one such step.
_BANK_STEPS = 1.6
# What has more of the map's edge than this is a plain with hills on it.
_MOST_OF_EDGE = 0.5
_BED_SLOPE, DEEPEST_BED_M = 0.1, 12


def _level_patches(height: np.ndarray, fewest: float) -> tuple[np.ndarray, np.ndarray]:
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
    kept = (np.bincount(owners, minlength=count + 1) >= fewest) & (high - low < 10 * _LEVEL_M)
    cells = np.pad(cells * kept[cells], 1)
    corners = cells[:-1, :-1], cells[1:, :-1], cells[:-1, 1:], cells[1:, 1:]
    return np.maximum.reduce(corners), low


def _rounding_m(height: np.ndarray, levels: np.ndarray) -> float:
    """Return the step to which heights were rounded, also if they were resampled since."""
    steps = abs(np.diff(height[:: len(height) // 64 + 1]))
    is_whole = len(levels) > 3 and np.mean(abs(levels - levels.round()) < _LEVEL_M) > 0.9
    return max(float(steps[steps > _LEVEL_M].min(initial=1)), float(is_whole))


def _are_steps(height: np.ndarray, labels: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Tell which patches are steps in a rounded slope, with as much land below them as above."""
    owners = ndimage.maximum_filter(labels, 3)
    rise = height - levels[owners]
    lower, higher = (
        np.bincount(owners[each], minlength=len(levels)) for each in (rise < 0, rise > 0)
    )
    return lower > _OUTLET_SHARE * (lower + higher)


def _lake(
    rise: np.ndarray, patch: np.ndarray, is_level: np.ndarray, cell_m: float, bank_m: float
) -> np.ndarray | None:
    """Return the lake of which a level patch is part. `rise` is the height above that patch."""
    seam_m = min(_SEAM * cell_m, _LARGEST_SEAM_M)
    shallow = (rise <= seam_m) & (rise >= -min(_MOAT * cell_m, _DEEPEST_MOAT_M))
    surface = ndimage.binary_propagation(patch, mask=is_level & (abs(rise) <= seam_m))
    lake = ndimage.binary_dilation(surface, iterations=_MOAT_CELLS, mask=shallow)
    shore = rise[ndimage.binary_dilation(lake, iterations=2) & ~lake & np.isfinite(rise)]
    banks = shore[shore > 0]
    is_held = banks.size and np.mean(shore < -seam_m) < _OUTLET_SHARE and np.median(banks) > bank_m
    return lake if is_held else None


def level_lakes(height: np.ndarray, cell_m: float) -> np.ndarray:
    """Return the level of each sample that a survey shows as a lake's surface, or else NaN."""
    labels, levels = _level_patches(height, max(_FEWEST_CELLS, _SMALLEST_M2 / cell_m**2))
    found, sizes = np.full_like(height, np.nan), np.bincount(labels.ravel())
    if not (patches := np.flatnonzero(sizes[1:]) + 1).size:
        return found
    bank_m = _BANK_STEPS * (step_m := _rounding_m(height, levels[patches]))
    if step_m > _LARGEST_SEAM_M:
        patches = patches[~_are_steps(height, labels, levels)[patches]]
    edge = np.r_[labels[0], labels[-1], labels[:, 0], labels[:, -1]]
    boxes, is_level = ndimage.find_objects(labels), ndimage.maximum_filter(labels > 0, 3)
    for label in patches[np.argsort(-sizes[patches], kind="stable")]:
        # There is room for the rest of a lake that seams divide.
        margin = int(2 * np.sqrt(sizes[label])) + 2 * _MOAT_CELLS
        box = tuple(slice(max(s.start - margin, 0), s.stop + margin) for s in boxes[label - 1])
        patch, rise = labels[box] == label, height[box] - levels[label]
        is_plain = not (rise > bank_m).any() or np.mean(edge == label) > _MOST_OF_EDGE
        if is_plain or np.isfinite(found[box][patch]).mean() > 0.5:
            continue
        if (lake := _lake(rise, patch, is_level[box], cell_m, bank_m)) is not None:
            found[box][lake & np.isnan(found[box])] = levels[label]
    return found


def dig_lake_beds(height: np.ndarray, level: np.ndarray, cell_m: float) -> np.ndarray:
    """Lower the lakes into invented beds, and leave a sill wherever the land falls away."""
    height = np.where(np.isnan(level), height, level)
    held = ndimage.minimum_filter(height, 3) >= level - _LEVEL_M
    offshore_m = ndimage.distance_transform_edt(held).astype(np.float32) * np.float32(cell_m)
    return height - DEEPEST_BED_M * np.tanh(offshore_m * np.float32(_BED_SLOPE / DEEPEST_BED_M))
