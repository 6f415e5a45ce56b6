"""Small filters for patches of ground. Each spoils a border as wide as its stated reach.

Every sample is computed from its neighbours in one fixed order, so its value does not depend on
where the patch begins.
"""

import numpy as np
from numba import float32, prange

from ...core.jit import parallel_kernel


@parallel_kernel
def _double(values: np.ndarray, out: np.ndarray) -> None:
    near, far = float32(9 / 16), float32(1 / 16)
    for y in prange(out.shape[0]):
        row, line = np.int64(y) // 2 + 1, np.empty(values.shape[1], np.float32)
        if y % 2:
            a, b, c, d = values[row - 1], values[row], values[row + 1], values[row + 2]
            for x in range(line.size):
                line[x] = near * (b[x] + c[x]) - far * (a[x] + d[x])
        else:
            line[:] = values[row]
        for x in range(line.size - 3):
            out[y, 2 * x] = line[x + 1]
            out[y, 2 * x + 1] = near * (line[x + 1] + line[x + 2]) - far * (line[x] + line[x + 3])
        out[y, -1] = line[-2]


def doubled(values: np.ndarray) -> np.ndarray:
    """Halve the cell with the cubic (-1, 9, 9, -1) / 16. One old sample is lost at each edge."""
    out = np.empty([2 * side - 5 for side in values.shape], np.float32)
    _double(np.array(values, np.float32, order="C"), out)
    return out


@parallel_kernel
def _binomial(values: np.ndarray, step: int, out: np.ndarray) -> None:
    rows, columns = values.shape
    for y in prange(rows):
        south, here = values[max(np.int64(y) - step, 0)], values[y]
        north, line = values[min(np.int64(y) + step, rows - 1)], np.empty(columns, np.float32)
        for x in range(columns):
            line[x] = (south[x] + north[x]) * float32(0.25) + here[x] * float32(0.5)
        out[y, :step], out[y, -step:] = line[:step], line[-step:]
        middle, east, inner = line[step:], line[2 * step :], out[y, step:]
        for x in range(columns - 2 * step):
            inner[x] = (line[x] + east[x]) * float32(0.25) + middle[x] * float32(0.5)


def softened(values: np.ndarray, *steps: int) -> np.ndarray:
    """Blur by (1, 2, 1) / 4 once for each step between taps. The reach is their sum.

    (1) has a standard deviation of 0.7 cells, (1, 2) of 1.6, and (1, 2, 4) of 3.2.
    """
    for step in steps:
        _binomial(values, step, out := np.empty_like(values))
        values = out
    return values


@parallel_kernel
def _gradient(height: np.ndarray, per_run: float, out: np.ndarray) -> None:
    for y in prange(height.shape[0] - 2):
        south, here, north = height[y], height[y + 1], height[y + 2]
        for x in range(height.shape[1] - 2):
            up, right = (north[x + 1] - south[x + 1]) * per_run, (here[x + 2] - here[x]) * per_run
            out[0, y + 1, x + 1], out[1, y + 1, x + 1] = up, right
            out[2, y + 1, x + 1] = np.sqrt(up * up + right * right)


def gradient(height: np.ndarray, cell_m: float) -> np.ndarray:
    """Return [3, y, x]: the rise northward, the rise eastward and the slope. The reach is 1."""
    out = np.zeros((3, *height.shape), np.float32)
    _gradient(height, np.float32(0.5 / cell_m), out)
    return out


def slope_of(height: np.ndarray, cell_m: float) -> np.ndarray:
    """Return the slope as rise over run. The reach is 1."""
    return gradient(height, cell_m)[2]


@parallel_kernel
def _dilate(values: np.ndarray, out: np.ndarray) -> None:
    for y in prange(values.shape[0] - 2):
        south, here, north = values[y], values[y + 1], values[y + 2]
        line = np.empty(here.size, np.float32)
        for x in range(line.size):
            line[x] = max(south[x], here[x], north[x])
        for x in range(line.size - 2):
            out[y + 1, x + 1] = max(line[x], line[x + 1], line[x + 2])


def dilated(values: np.ndarray, reach: int) -> np.ndarray:
    """Return the largest value within `reach` cells along each axis."""
    for _ in range(reach):
        _dilate(values, out := values.copy())
        values = out
    return values
