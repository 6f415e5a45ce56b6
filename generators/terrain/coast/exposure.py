"""Wave exposure from fetch, the length of open water in front of a shore (after Saville 1954).

    exposure = mean over 24 rays of (1 - 0.3 ray . wind) * min(fetch / full_fetch, 1)

`ray` points away from the shore and `wind` downwind, both as unit vectors. The full fetch is 0.3 of
the longer side of the map. A ray that leaves the map counts as open sea, unless that edge wraps.
Only the averaging of fetch over rays is from the literature. The weights and constants are set by
eye.
"""

import numpy as np
from scipy import ndimage

from ...core import portable
from ...core.filtering import gaussian
from ...core.jit import kernel
from ...core.wrapping import NO_WRAP, Wrap

_BEARINGS = 24
# The fetch of fully developed waves, as a fraction of the map's longer side.
_FULL_FETCH = 0.3


@kernel
def _fetch(sea: np.ndarray, shore: np.ndarray, rays: np.ndarray, full_fetch: int) -> np.ndarray:
    """Return the weighted fetch for each (row, column) in `shore`, relative to `full_fetch`."""
    rows, columns = sea.shape
    total = np.zeros(len(shore), np.float32)
    for index in range(len(shore)):
        for east, north, weight in rays:
            fetch = full_fetch
            for step in range(1, full_fetch):
                y, x = round(shore[index, 0] + north * step), round(shore[index, 1] + east * step)
                if not (0 <= y < rows and 0 <= x < columns):
                    break
                if not sea[y, x]:
                    fetch = step
                    break
            total[index] += weight * fetch / full_fetch
    return total


def exposure(sea: np.ndarray, wind: np.ndarray, wrap: Wrap = NO_WRAP) -> np.ndarray:
    """Return the exposure of the shore nearest to each cell, from 0 to 1, [y, x].

    It is about 0.5 on a straight coast, more on a headland and less in a bay. `sea` is a mask, and
    `wind` is the downwind unit vector (east, north).
    """
    full_fetch = int(_FULL_FETCH * max(sea.shape))
    return wrap.around(lambda framed: _exposure(framed, wind, full_fetch), sea)


def _exposure(sea: np.ndarray, wind: np.ndarray, full_fetch: int) -> np.ndarray:
    shore = sea & ndimage.binary_dilation(~sea)
    angle = 2 * np.pi * (np.arange(_BEARINGS) + 0.5) / _BEARINGS
    east, north = portable.cos(angle), portable.sin(angle)
    weight = (1 - 0.3 * (east * wind[0] + north * wind[1])) / _BEARINGS
    found = np.zeros(sea.shape, np.float32)
    rays = np.column_stack([east, north, weight])
    found[shore] = _fetch(sea, np.argwhere(shore), rays, full_fetch)
    # Average along the shore first, since the nearest shore cell is often one that juts out.
    found = gaussian(found, 2, NO_WRAP) / (gaussian(shore, 2, NO_WRAP) + 1e-9)
    nearest = ndimage.distance_transform_edt(~shore, return_distances=False, return_indices=True)
    return gaussian(found[tuple(nearest)], 1.5, NO_WRAP)
