"""How hard waves strike each shore, from the open water in front of it (Saville 1954)."""

import numpy as np
from scipy import ndimage

from ...core.jit import kernel
from ...core.wrapping import NO_WRAP, Wrap

_BEARINGS = 24
# Waves are fully grown after this share of the map's width.
_FULL_FETCH = 0.3


@kernel
def _fetch(sea: np.ndarray, shore: np.ndarray, rays: np.ndarray, longest: int) -> np.ndarray:
    rows, columns = sea.shape
    total = np.zeros(len(shore), np.float32)
    for index in range(len(shore)):
        for east, north, weight in rays:
            clear = longest
            for step in range(1, longest):
                y, x = round(shore[index, 0] + north * step), round(shore[index, 1] + east * step)
                if not (0 <= y < rows and 0 <= x < columns):
                    break
                if not sea[y, x]:
                    clear = step
                    break
            total[index] += weight * clear / longest
    return total


def exposure(sea: np.ndarray, wind: np.ndarray, wrap: Wrap = NO_WRAP) -> np.ndarray:
    """Return, for the shore nearest to each cell, the share of all waves that reach it.

    That is about 0.5 on a straight coast, more on a headland and less in a bay.
    """
    longest = int(_FULL_FETCH * max(sea.shape))
    return wrap.around(lambda framed: _exposure(framed, wind, longest), sea)


def _exposure(sea: np.ndarray, wind: np.ndarray, longest: int) -> np.ndarray:
    shore = sea & ndimage.binary_dilation(~sea)
    angle = 2 * np.pi * (np.arange(_BEARINGS) + 0.5) / _BEARINGS
    east, north = np.cos(angle), np.sin(angle)
    weight = (1 - 0.3 * (east * wind[0] + north * wind[1])) / _BEARINGS
    found = np.zeros(sea.shape, np.float32)
    rays = np.column_stack([east, north, weight])
    found[shore] = _fetch(sea, np.argwhere(shore), rays, longest)
    # The nearest shore is often a jutting cell, so each first takes its neighbours' mean.
    found = ndimage.gaussian_filter(found, 2) / (ndimage.gaussian_filter(shore * 1.0, 2) + 1e-9)
    nearest = ndimage.distance_transform_edt(~shore, return_distances=False, return_indices=True)
    return ndimage.gaussian_filter(found[tuple(nearest)], 1.5).astype(np.float32)
