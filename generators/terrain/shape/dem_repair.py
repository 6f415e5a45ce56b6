"""Makes measured elevation whole: no voids, and a bed under a sea that was recorded as flat."""

import numpy as np
from scipy import ndimage

from ...core.grid import resample

_RELAXATIONS = 24
_SEABED_SLOPE = 0.03
_DEEPEST_SEABED_M = 60


def fill_voids(height: np.ndarray) -> np.ndarray:
    """Stretch a smooth membrane over each patch of NaN, solved from coarse to fine."""
    void = np.isnan(height)
    if not void.any():
        return height
    # Only an odd side keeps both of its ends when it is halved.
    if any(extra := [side > 3 and side % 2 == 0 for side in height.shape]):
        odd = np.pad(height, [(0, int(each)) for each in extra], "edge")
        return fill_voids(odd)[: height.shape[0], : height.shape[1]]
    if max(height.shape) < 4:
        guess = np.full_like(height, np.nanmean(height))
    else:
        half = tuple(slice(None, None, 1 if side < 4 else 2) for side in height.shape)
        # A void's rim outweighs the land behind it, or a cliff nearby would drag it into a pit.
        weight = np.where(ndimage.maximum_filter(void, 3), np.float32(1e6), np.float32(1)) * ~void
        known = ndimage.uniform_filter(weight, 3)[half]
        total = ndimage.uniform_filter(np.nan_to_num(height) * weight, 3)[half]
        halved = np.where(known > 0.05, total / np.maximum(known, 0.05), np.nan)
        guess = resample(fill_voids(halved.astype(np.float32)), height.shape)
    filled = np.where(void, guess, height)
    y, x = np.nonzero(void)
    south, north = np.maximum(y - 1, 0), np.minimum(y + 1, height.shape[0] - 1)
    west, east = np.maximum(x - 1, 0), np.minimum(x + 1, height.shape[1] - 1)
    for _ in range(_RELAXATIONS):
        filled[y, x] = (filled[south, x] + filled[north, x] + filled[y, west] + filled[y, east]) / 4
    return filled


def sink_flat_sea(height: np.ndarray, sea: np.ndarray, cell_m: float, level_m: float) -> np.ndarray:
    """Lower the sea that lies at exactly its level into a shelf that deepens offshore."""
    if not (flat := sea & (height == np.float32(level_m))).any():
        return height
    offshore_m = ndimage.distance_transform_edt(flat) * cell_m
    depth = _DEEPEST_SEABED_M * np.tanh(offshore_m * (_SEABED_SLOPE / _DEEPEST_SEABED_M))
    return (height - depth).astype(np.float32)
