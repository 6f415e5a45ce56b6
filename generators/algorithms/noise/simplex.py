"""Fractal simplex noise (Perlin 2001) at arbitrary points, which allows domain warping.

One octave sums over the three corners of the lattice triangle that holds the point. With d the
offset from a corner in lattice units, and w = max(0.5 - |d|^2, 0):

    gradient noise = sum(w^4 * dot(gradient, d))
    value noise    = sum(w^2 * value) / sum(w^2)

Octaves are combined as in perlin.py.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numba import float32, int32, prange, uint32

from ...core.grid import Grid
from ...core.jit import kernel, parallel_kernel
from .perlin import MAX_PERIODS, STRIDE_X, STRIDE_Y, gradient_dot, octave_series

_SKEW, _UNSKEW = (math.sqrt(3) - 1) / 2, (3 - math.sqrt(3)) / 6
# A frequency factor, set by eye, that makes features as wide as Perlin's at the same scale.
_FREQUENCY_FACTOR = 0.6
# The measured standard deviations of one octave of gradient noise and of value noise.
_GRADIENT_DEVIATION, _VALUE_DEVIATION = 0.00443, 0.467


@kernel
def _falloff(x: float, y: float) -> float:
    near = max(float32(0.5) - x * x - y * y, float32(0))
    return near * near


@kernel
def _add_row(
    row: np.ndarray,
    east: np.ndarray,
    north: np.ndarray,
    octave: np.ndarray,
    salt: int,
    value_noise: bool,
) -> None:
    cos, sin, start_u, start_v, gain = octave[0], octave[1], octave[2], octave[3], octave[4]
    one, unskew = float32(1), float32(_UNSKEW)
    for column in range(row.size):
        u = east[column] * cos - north[column] * sin + start_u
        v = east[column] * sin + north[column] * cos + start_v
        skew = (u + v) * float32(_SKEW)
        i, j = np.floor(u + skew), np.floor(v + skew)
        x0, y0 = u - i + (i + j) * unskew, v - j + (i + j) * unskew
        first = uint32(salt + uint32(uint32(int32(i)) * uint32(STRIDE_X)))
        first = uint32(first + uint32(uint32(int32(j)) * uint32(STRIDE_Y)))
        second = uint32(first + (uint32(STRIDE_X) if x0 > y0 else uint32(STRIDE_Y)))
        third = uint32(first + uint32((STRIDE_X + STRIDE_Y) % 2**32))
        step = one if x0 > y0 else float32(0)
        x1, y1 = x0 - step + unskew, y0 - one + step + unskew
        x2, y2 = x0 - one + unskew + unskew, y0 - one + unskew + unskew
        a, b, c = _falloff(x0, y0), _falloff(x1, y1), _falloff(x2, y2)
        if value_noise:
            zero = float32(0)
            total = a * gradient_dot(first, zero, one) + b * gradient_dot(second, zero, one)
            total = (total + c * gradient_dot(third, zero, one)) / (a + b + c)
        else:
            total = a * a * gradient_dot(first, x0, y0) + b * b * gradient_dot(second, x1, y1)
            total += c * c * gradient_dot(third, x2, y2)
        row[column] += gain * total


@parallel_kernel
def _sum_octaves(
    out: np.ndarray, x: np.ndarray, y: np.ndarray, table: np.ndarray, salt: int, value_noise: bool
) -> None:
    for row in prange(out.shape[0]):
        # A coordinate that is the same in every row is given once.
        east = x[min(np.int64(row), len(x) - 1)]
        north = y[row] if y.shape[1] > 1 else np.full(out.shape[1], y[row, 0], np.float32)
        for k in range(len(table)):
            _add_row(out[row], east, north, table[k], uint32(salt + 7919 * k), value_noise)


def simplex(
    x_m: np.ndarray,
    y_m: np.ndarray,
    seed: int,
    scale_m: float,
    octaves: int = 1,
    persistence: float = 0.5,
    lacunarity: float = 2.0,
    values: bool = False,
) -> np.ndarray:
    """Return float32 noise [y, x] with mean 0 and a standard deviation near 1. It does not tile.

    `x_m` and `y_m` are arrays [y, x], or a row of x and a column of y. With `values`, the result is
    value noise, which interpolates random values `scale_m` apart. The other parameters are those of
    `perlin`.
    """
    x_m, y_m = (np.ascontiguousarray(np.atleast_2d(each), np.float32) for each in (x_m, y_m))
    random = np.random.default_rng(seed)
    first = (math.sqrt(2 / 3) if values else _FREQUENCY_FACTOR) / float(scale_m)
    frequency, cos, sin, gain = octave_series(
        octaves, first, persistence, lacunarity, random.random()
    )
    gain /= 2**31 * (_VALUE_DEVIATION if values else _GRADIENT_DEVIATION)
    table = np.column_stack([cos, sin, 4 * random.random((octaves, 2)), gain])
    edges = x_m[:1], x_m[-1:], y_m[:, :1], y_m[:, -1:]
    farthest_m = max(abs(each).max(initial=0) for each in edges)
    out = np.zeros(np.broadcast_shapes(x_m.shape, y_m.shape), np.float32)
    table = table[frequency * farthest_m < MAX_PERIODS].astype(np.float32)
    _sum_octaves(out, x_m, y_m, table, seed, values)
    return out


def noise_on_grid(grid: Grid, noise: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
    """Evaluate a zero-mean noise function on a grid, and make it tile where the grid wraps.

    `noise` gets a row of x and a column of y, in metres from the map's centre.
    """

    def pattern(shape: tuple[int, int]) -> np.ndarray:
        y, x = (np.arange(count, dtype=np.float32) * np.float32(grid.cell_m) for count in shape)
        return noise(x[None] - grid.centre_m[0], y[:, None] - grid.centre_m[1])

    return grid.wrap.fold(pattern, grid.shape)


def domain_warp(
    x_m: np.ndarray, y_m: np.ndarray, seed: int, scale_m: float, octaves: int, reach_m: float
) -> Iterator[np.ndarray]:
    """Yield x and then y, each displaced by noise with a standard deviation near `reach_m`."""
    for axis, place in enumerate((x_m, y_m), start=1):
        shift = simplex(x_m, y_m, seed ^ axis, scale_m, octaves)
        shift *= np.float32(reach_m)
        yield np.add(shift, place, out=shift)
