"""Tells no-data from sea at the edges of an elevation model.

Reprojection often leaves a frame of zeros (a collar) that would pass for sea, and some surveys
store the sea as no-data. The thresholds of both heuristics are set by eye.
"""

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull, QhullError

from ...generators.algorithms.planar.components import touches_edge

# At a frame, land breaks off in mid-slope, by many times its usual step between samples. At a coast
# it comes down to zero, at least in coves. So test a low quantile of the rim's heights.
_STEPS_IN_A_JUMP, _RIM_QUANTILE = 4, 0.1
# The least jump at which zeros count as a frame: of any shape, as a narrow straight margin, and
# around a four-sided footprint. No coast is that high all along, and few are that straight.
_ANY_SHAPE_M, _MARGIN_M, _FOOTPRINT_M = 150, 5, 0.5
# Fractions of the map's side. A shorter straight edge may be the tip of a cape, and a wider margin
# may be a sea.
_SHORTEST_CUT, _WIDEST_MARGIN = 0.25, 0.15
# A void is sea if it covers this fraction of the map, and 3/4 of its rim lies below this height.
_LEAST_SEA, _SHORE_M = 0.01, 30


def _jump_m(rim: np.ndarray, behind: np.ndarray) -> float:
    """Return the height of the drop to the zeros, or 0 if it looks like a natural coast.

    `rim` holds the heights next to the zeros, and `behind` those one sample further inland.
    """
    land = np.isfinite(rim + behind) & (rim != 0) & (behind != 0)
    # A quay or a dyke is as abrupt, and all of one height.
    if not land.any() or np.ptp(rim[land]) < 0.1:
        return 0
    jump_m = float(np.quantile(abs(rim[land]), _RIM_QUANTILE))
    return jump_m * (jump_m > _STEPS_IN_A_JUMP * np.median(abs(rim - behind)[land]))


def _straight_margins(height: np.ndarray) -> np.ndarray:
    """Return a mask of the straight margins that are a frame. Each side is judged alone."""
    frame = np.zeros(height.shape, bool)
    for turns in range(4):
        lines = np.rot90(height, turns)
        first = int(((lines != 0) & ~np.isnan(lines)).any(axis=1).argmax())
        is_long = np.count_nonzero(lines[first]) > _SHORTEST_CUT * lines.shape[1]
        if 0 < first < len(lines) - 1 and is_long:
            least_m = _MARGIN_M if first < _WIDEST_MARGIN * len(lines) else _ANY_SHAPE_M
            np.rot90(frame, turns)[:first] |= _jump_m(lines[first], lines[first + 1]) > least_m
    return frame


def _is_footprint(land: np.ndarray) -> bool:
    """Tell whether land fills a polygon of a few sides, clear of the map's corners."""
    rows = np.flatnonzero(land.any(axis=1))
    if land[[0, 0, -1, -1], [0, -1, 0, -1]].sum() > 1 or len(rows) < 3:
        return False
    ends = land[rows].argmax(axis=1), land.shape[1] - 1 - land[rows, ::-1].argmax(axis=1)
    try:
        hull = ConvexHull(np.c_[np.tile(rows, 2), np.concatenate(ends)])
    except QhullError:
        return False
    sides = np.diff(hull.points[hull.simplices], axis=1)[:, 0]
    bearings = np.degrees(np.arctan2(*hull.equations[:, :2].T))
    lengths = np.histogram(bearings, 36, (-180, 180), weights=np.hypot(*sides.T))[0]
    return land.sum() > 0.98 * hull.volume and np.sort(lengths)[-8:].sum() > 0.85 * lengths.sum()


def _rims(labels: np.ndarray, height: np.ndarray) -> list[np.ndarray]:
    """Return, for each step out of a patch, its label, the height there, and the next height."""
    found = []
    for turns in range(4):
        patch, lines = np.rot90(labels, turns), np.rot90(height, turns)
        meets = (patch[:-2] > 0) & (patch[1:-1] == 0)
        found.append((patch[:-2][meets], lines[1:-1][meets], lines[2:][meets]))
    return [np.concatenate(each) for each in zip(*found, strict=True)]


def _corners(height: np.ndarray) -> np.ndarray:
    """Return a mask of the patches of zeros that touch the map's edge and are a frame."""
    labels, count = ndimage.label(height == 0)
    owner, rim, behind = _rims(labels, height)
    least_m = _FOOTPRINT_M if _is_footprint(labels == 0) else _ANY_SHAPE_M
    is_frame = np.zeros(count + 1, bool)
    for label in np.flatnonzero(touches_edge(labels, labels.max())):
        is_frame[label] = _jump_m(rim[owner == label], behind[owner == label]) > least_m
    return is_frame[labels]


def void_frame(height: np.ndarray) -> bool:
    """Set a frame of zeros around a map to NaN, in place. Tell whether there was one."""
    if not ((height[[0, -1]] == 0).any() or (height[:, [0, -1]] == 0).any()):
        return False
    # Corners come first, since a rotated footprint touches a straight margin in few places.
    height[corners := _corners(height)] = np.nan
    height[margins := _straight_margins(height) & (height == 0)] = np.nan
    return bool(corners.any() or margins.any())


def flood_void_sea(height: np.ndarray) -> bool:
    """Set voids at the map's edge to 0, in place, if their rim is a coast. Tell if any were."""
    if not (np.isnan(height[[0, -1]]).any() or np.isnan(height[:, [0, -1]]).any()):
        return False
    labels, count = ndimage.label(np.isnan(height))
    if not (land := height[::4, ::4][height[::4, ::4] > 0]).size:
        return False
    (owner, rim, _), sizes = _rims(labels, height), np.bincount(labels.ravel())
    is_sea = np.zeros(count + 1, bool)
    for label in np.flatnonzero(touches_edge(labels, labels.max())):
        if sizes[label] >= _LEAST_SEA * height.size and (shore := rim[owner == label]).size:
            low, middle, high = np.quantile(shore, [0.25, 0.5, 0.75])
            is_sea[label] = low > -0.5 and middle < np.median(land) / 3 and high < _SHORE_M
    height[is_sea[labels]] = 0
    return bool(is_sea.any())
