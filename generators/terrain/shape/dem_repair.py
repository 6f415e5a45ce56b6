"""Repairs a digital elevation model (DEM): fills voids, and adds a bed under a flat sea."""

import numpy as np
from scipy import ndimage

from ...core import portable
from ...core.grid import resample

_JACOBI_ITERATIONS = 24
_SEABED_SLOPE = 0.03
_DEEPEST_SEABED_M = 60


def fill_voids(height: np.ndarray) -> np.ndarray:
    """Return `height` with each NaN replaced by smooth interpolation.

    This approximates Laplace's equation, with the known samples fixed and zero gradient at the
    array's edge. A solution at half the resolution is the first guess for 24 Jacobi iterations.
    """
    void = np.isnan(height)
    if not void.any():
        return height
    # Pad even sides to odd, since only then does halving keep both the first and last sample.
    if any(extra := [side > 3 and side % 2 == 0 for side in height.shape]):
        odd = np.pad(height, [(0, int(each)) for each in extra], "edge")
        return fill_voids(odd)[: height.shape[0], : height.shape[1]]
    if max(height.shape) < 4:
        guess = np.full_like(height, np.nanmean(height))
    else:
        half = tuple(slice(None, None, 1 if side < 4 else 2) for side in height.shape)
        # Weight the void's rim far above the land behind it, or a nearby cliff would bias the fill.
        weight = np.where(ndimage.maximum_filter(void, 3), np.float32(1e6), np.float32(1)) * ~void
        known = ndimage.uniform_filter(weight, 3)[half]
        total = ndimage.uniform_filter(np.nan_to_num(height) * weight, 3)[half]
        halved = np.where(known > 0.05, total / np.maximum(known, 0.05), np.nan)
        guess = resample(fill_voids(halved.astype(np.float32)), height.shape)
    filled = np.where(void, guess, height)
    y, x = np.nonzero(void)
    south, north = np.maximum(y - 1, 0), np.minimum(y + 1, height.shape[0] - 1)
    west, east = np.maximum(x - 1, 0), np.minimum(x + 1, height.shape[1] - 1)
    for _ in range(_JACOBI_ITERATIONS):
        filled[y, x] = (filled[south, x] + filled[north, x] + filled[y, west] + filled[y, east]) / 4
    return filled


def sink_flat_sea(height: np.ndarray, sea: np.ndarray, cell_m: float, level_m: float) -> np.ndarray:
    """Give an invented bed to the sea that is recorded at exactly `level_m`.

        depth = 60 * tanh(0.03 * distance / 60)

    Both are in metres, and the distance is from that flat area's edge. The constants are set by
    eye.
    """
    if not (flat := sea & (height == np.float32(level_m))).any():
        return height
    offshore_m = ndimage.distance_transform_edt(flat) * cell_m
    depth = _DEEPEST_SEABED_M * portable.tanh(offshore_m * (_SEABED_SLOPE / _DEEPEST_SEABED_M))
    return (height - depth).astype(np.float32)
