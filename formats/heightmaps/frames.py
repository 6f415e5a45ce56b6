"""Finds the margin of zeros that reprojecting leaves around a survey, and does not declare."""

import numpy as np
from scipy import ndimage

# Land ends at a frame in mid-slope: at this height or more, and many times its own steps up.
# At a coast it comes down to the zeros, if only in its coves.
_LEAST_JUMP_M, _STEPS_IN_A_JUMP, _COVES = 5, 4, 0.1
# Less of a line than this may be the tip of a cape.
_SHORTEST_CUT = 0.25


def _is_cut_off(rim: np.ndarray, behind: np.ndarray) -> bool:
    """Tell whether the heights beside some zeros, and those next inland, end in a cut."""
    land = np.isfinite(rim + behind) & (rim != 0) & (behind != 0)
    if not land.any():
        return False
    rim, behind = rim[land], behind[land]
    # A quay or a dyke is as abrupt, and all of one height.
    step = np.median(abs(rim - behind))
    jump = np.quantile(abs(rim), _COVES)
    return bool(jump > max(_LEAST_JUMP_M, _STEPS_IN_A_JUMP * step) and np.ptp(rim) > 0.1)


def _straight_margins(height: np.ndarray) -> np.ndarray:
    """Return whole rows and columns of zeros. Judged side by side, they may also border a sea."""
    frame = np.zeros(height.shape, bool)
    for turns in range(4):
        lines = np.rot90(height, turns)
        first = int(((lines != 0) & ~np.isnan(lines)).any(axis=1).argmax())
        is_long = np.count_nonzero(lines[first]) > _SHORTEST_CUT * lines.shape[1]
        if 0 < first < len(lines) - 1 and is_long and _is_cut_off(lines[first], lines[first + 1]):
            np.rot90(frame, turns)[:first] = True
    return frame


def _corners(height: np.ndarray) -> np.ndarray:
    """Return the patches of zeros at the map's edge beside which all land is cut off."""
    labels, count = ndimage.label(height == 0)
    owners, rims, behinds = [], [], []
    for turns in range(4):
        patch, lines = np.rot90(labels, turns), np.rot90(height, turns)
        meets = (patch[:-2] > 0) & (patch[1:-1] == 0)
        owners.append(patch[:-2][meets])
        rims.append(lines[1:-1][meets])
        behinds.append(lines[2:][meets])
    owner, rim, behind = map(np.concatenate, (owners, rims, behinds))
    is_frame = np.zeros(count + 1, bool)
    for label in np.setdiff1d(np.r_[labels[0], labels[-1], labels[:, 0], labels[:, -1]], 0):
        is_frame[label] = _is_cut_off(rim[owner == label], behind[owner == label])
    return is_frame[labels]


def void_frame(height: np.ndarray) -> bool:
    """Turn such zeros into NaN, and tell whether there were any."""
    if not ((height[[0, -1]] == 0).any() or (height[:, [0, -1]] == 0).any()):
        return False
    # The corners come first, since land that is turned touches a straight margin in few places.
    height[corners := _corners(height)] = np.nan
    height[margins := _straight_margins(height) & (height == 0)] = np.nan
    return bool(corners.any() or margins.any())
