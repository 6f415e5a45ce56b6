"""The outlines of the areas in a field of labels."""

import numpy as np
from contourpy import contour_generator
from scipy import ndimage

from ...core import portable
from ...core.grid import COARSE_RESOLUTION, Grid, resample_nearest, sample
from ...core.stage import Arrays

# A ring with fewer points is dropped as a speck, unless it is its label's longest.
_MIN_RING_POINTS = 12


def outlines(labels: np.ndarray, grid: Grid, arrays: Arrays) -> dict[int, list[np.ndarray]]:
    """Return the smoothed contours around each label but 0, longest first.

    A ring has rows of x, y and z in metres from the south-west corner, and lies on the ground or
    the water. `grid` must be closed, and `arrays` must hold `height` and `water_depth`.
    """
    labels = resample_nearest(labels, grid.at(min(grid.resolution, COARSE_RESOLUTION)).shape)
    last = np.subtract(labels.shape[::-1], 1)
    bell = portable.exp(-0.5 / (0.7 * 0.7) * np.arange(-3, 4) ** 2)
    bell /= bell.sum()
    found: dict[int, list[np.ndarray]] = {}
    for label, box in enumerate(ndimage.find_objects(labels), start=1):
        if box is None:
            continue
        # In float64, so that a stored world gives the outlines that were written with it.
        patch = np.pad(labels[box] == label, 3).astype(float)
        for axis in (0, 1):
            patch = ndimage.correlate1d(patch, bell, axis)
        rings = map(np.asarray, contour_generator(z=patch, name="serial").lines(0.5))
        corner, found[label] = np.array([box[1].start - 3, box[0].start - 3]), []
        for ring in sorted(rings, key=len, reverse=True):
            if len(ring) >= _MIN_RING_POINTS or not found[label]:
                shares = (ring + corner).clip(0, last) / last
                x, y = shares.T * [[grid.width_m], [grid.length_m]]
                z = sum(sample(arrays[name], grid, x, y) for name in ("height", "water_depth"))
                found[label].append(np.column_stack([x, y, z]))
    return found
