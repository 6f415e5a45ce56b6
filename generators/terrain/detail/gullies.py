"""Finds where running water gathers on a hillside, by following drops down the fall line.

Drops start at evenly spread samples, and each takes steps of one cell. The result counts their
visits in whole numbers, so it does not depend on the order of the drops.
"""

import numpy as np
from numba import float32, int32, prange

from ...core.jit import parallel_kernel
from .patch import Patch
from .stencils import gradient

# Rows in a band. Bands that do not touch run in parallel, so a drop must not cross half of one.
_BAND = 64
# A visit is shared among four samples in so many parts.
_PARTS = 256


@parallel_kernel
def _follow(
    north: np.ndarray, east: np.ndarray, starts: np.ndarray, steps: int, first: int, out: np.ndarray
) -> None:
    rows, columns = out.shape
    one, parts = float32(1), float32(_PARTS)
    for band in prange((rows + _BAND - 1 - first) // (2 * _BAND) + 1):
        top = first + 2 * _BAND * int(np.int64(band))
        # Each drop's sample, and its place within that sample's cell.
        ys, xs = np.empty((2, columns), np.int32)
        vs, us = np.empty((2, columns), np.float32)
        for row in range(max(top, steps + 1), min(top + _BAND, rows - steps - 2)):
            count = 0
            for column in range(steps + 1, columns - steps - 2):
                ys[count], xs[count], vs[count], us[count] = row, column, 0.5, 0.5
                count += starts[row, column]
            for _ in range(steps):
                for n in range(count):
                    y, x, v, u = np.uint32(ys[n]), np.uint32(xs[n]), vs[n], us[n]
                    a, b, c, d = (one - u) * (one - v), u * (one - v), (one - u) * v, u * v
                    y1, x1 = np.uint32(y + 1), np.uint32(x + 1)
                    dy = a * north[y, x] + b * north[y, x1] + c * north[y1, x] + d * north[y1, x1]
                    dx = a * east[y, x] + b * east[y, x1] + c * east[y1, x] + d * east[y1, x1]
                    out[y, x] += int32(a * parts)
                    out[y, x1] += int32(b * parts)
                    out[y1, x] += int32(c * parts)
                    out[y1, x1] += int32(d * parts)
                    v, u = v - dy, u - dx
                    whole_v, whole_u = np.floor(v), np.floor(u)
                    ys[n], xs[n] = ys[n] + int32(whole_v), xs[n] + int32(whole_u)
                    vs[n], us[n] = v - whole_v, u - whole_u


def gathering(
    height: np.ndarray, patch: Patch, wanted: np.ndarray, steps: int, quality: float
) -> np.ndarray:
    """Return how much water passes each sample: 1 on a plane, and more in a hollow.

    Drops start only in the mask `wanted`. `quality` puts one on every fourth, second or single
    sample. The reach is 2 * steps + 4, with steps under 30.
    """
    north, east, slope = gradient(height, patch.cell_m)
    per_slope = np.float32(0.999) / (slope + np.float32(1e-6))
    odd_row, odd_column = np.array(patch.rows)[:, None] % 2 == 1, np.array(patch.columns) % 2 == 1
    share = 2 ** round(2 * quality - 2)
    starts = wanted & {0.25: odd_row & odd_column, 0.5: odd_row ^ odd_column, 1: True}[share]
    visits = np.zeros(height.shape, np.int32)
    for first in (0, _BAND):
        _follow(north * per_slope, east * per_slope, starts, steps, first, visits)
    return visits.astype(np.float32) * np.float32(1 / (_PARTS * steps * share))
