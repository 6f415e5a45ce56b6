"""Separable resampling and blurring, row by row: several times as fast as SciPy's general code."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import sparse

from . import portable
from .jit import kernel, leaf_kernel
from .wrapping import NO_WRAP, Wrap

# The Gaussian is truncated at this many standard deviations.
_TRUNCATE_SIGMAS = 4


@lru_cache(maxsize=64)
def _cubic_weights(old: int, new: int, wraps: bool, averaged: bool = True) -> sparse.csr_matrix:
    """Return the Catmull-Rom resampling matrix [new, old] for one axis.

    When downsampling with `averaged`, the filter is widened by the scale factor against aliasing.
    """
    centres = np.linspace(0, old + wraps - 1, new + wraps)[:new, None]
    width = max(1.0, (old + wraps - 1) / (new + wraps - 1)) if averaged else 1.0
    reach = int(np.ceil(2 * width))
    taps = np.floor(centres).astype(int) + np.arange(1 - reach, reach + 1)
    t = np.minimum(abs(taps - centres) / width, 2)
    weights = np.where(t < 1, (1.5 * t - 2.5) * t * t + 1, ((2.5 - 0.5 * t) * t - 4) * t + 2)
    weights /= weights.sum(axis=1, keepdims=True)
    rows = np.repeat(np.arange(new), 2 * reach)
    taps = taps % old if wraps else taps.clip(0, old - 1)
    entries = weights.astype(np.float32).ravel(), (rows, taps.ravel())
    return sparse.csr_matrix(entries, shape=(new, old))


@kernel
def _sparse_matmul_clipped(
    values: np.ndarray,
    starts: np.ndarray,
    taps: np.ndarray,
    weights: np.ndarray,
    limits: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add (CSR matrix) @ `values` to `out`, and clip the result to `limits`.

    `starts`, `taps` and `weights` are the matrix's indptr, indices and data.
    """
    low, high = limits[0], limits[1]
    for y in range(len(out)):
        row = out[y]
        for entry in range(starts[y], starts[y + 1]):
            source, weight = values[taps[entry]], weights[entry]
            for x in range(row.size):
                row[x] += weight * source[x]
        for x in range(row.size):
            row[x] = min(max(row[x], low), high)


class LazyUpsample:
    """A bicubic upsampling whose rows are computed only when sliced, to save memory."""

    def __init__(self, values: np.ndarray, shape: tuple[int, ...], wrap: Wrap) -> None:
        self._north, east = map(_cubic_weights, values.shape, shape, wrap)
        self._wide = np.ascontiguousarray((east @ values.T).T)
        self._limits = np.array([values.min(), values.max()], self._wide.dtype)

    def __getitem__(self, rows: slice) -> np.ndarray:
        north, wide = self._north, self._wide
        first, end, _ = rows.indices(north.shape[0])
        out = np.zeros((end - first, wide.shape[1]), wide.dtype)
        _sparse_matmul_clipped(
            wide, north.indptr[first:], north.indices, north.data, self._limits, out
        )
        return out.astype(np.float32, copy=False)


def resample(
    values: np.ndarray, shape: tuple[int, ...], wrap: Wrap = NO_WRAP, averaged: bool = True
) -> np.ndarray:
    """Resample a field [y, x] to `shape` with a bicubic (Catmull-Rom) filter.

    The corner samples of both grids coincide. The float32 result is clipped to the input's range,
    since a cubic overshoots. If the shape is already right, `values` itself is returned.
    Without `averaged`, a coarser grid takes the values at its samples, and none between them.
    """
    if values.shape == shape:
        return values
    # Transposing is slow, so it is done where there are fewer rows.
    if shape[0] >= values.shape[0]:
        return LazyUpsample(values, shape, wrap)[:]
    north, east = map(_cubic_weights, values.shape, shape, wrap, (averaged, averaged))
    small = (east @ (north @ values).T).T
    return np.ascontiguousarray(small.clip(values.min(), values.max(), out=small), np.float32)


@leaf_kernel
def bilinear(values: np.ndarray, x: float, y: float) -> float:
    """Interpolate a field at x and y in cells, clamped to its edges. For kernels only."""
    last_y, last_x = values.shape[0] - 1, values.shape[1] - 1
    x, y = min(max(x, 0.0), last_x), min(max(y, 0.0), last_y)
    row, column = min(int(y), last_y - 1), min(int(x), last_x - 1)
    u, v = x - column, y - row
    south = (1 - u) * values[row, column] + u * values[row, column + 1]
    north = (1 - u) * values[row + 1, column] + u * values[row + 1, column + 1]
    return (1 - v) * south + v * north


@kernel
def _add_pair(total: np.ndarray, one: np.ndarray, other: np.ndarray, weight: float) -> None:
    for x in range(total.size):
        total[x] += (np.float64(one[x]) + np.float64(other[x])) * weight


@kernel
def _convolve_separable(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    """Convolve with a symmetric filter along y and then along x.

    `rows` and `columns` map padded indices to the field's own. `weights` is half of the filter,
    from its outermost tap to its centre.
    """
    reach, width = weights.size - 1, out.shape[1]
    total, line = np.empty(width), np.empty(columns.size, np.float32)
    inside, middle = line[reach:], weights[reach]
    for y in range(len(out)):
        for x in range(width):
            total[x] = values[y, x] * middle
        for k in range(reach):
            _add_pair(total, values[rows[y + k]], values[rows[y + 2 * reach - k]], weights[k])
        for x in range(width):
            inside[x] = total[x]
            total[x] = inside[x] * middle
        for k in range(reach):
            line[k], line[-1 - k] = inside[columns[k]], inside[columns[-1 - k]]
        for k in range(reach):
            _add_pair(total, line[k:], line[2 * reach - k :], weights[k])
        for x in range(width):
            out[y, x] = total[x]


def gaussian(values: np.ndarray, sigma: float, wrap: Wrap, mirror: bool = True) -> np.ndarray:
    """Return a float32 Gaussian blur with a standard deviation of `sigma` cells.

    Beyond an edge that does not wrap, the field is mirrored, or without `mirror` its edge value is
    repeated.
    """
    reach = int(_TRUNCATE_SIGMAS * sigma + 0.5)
    bell = portable.exp(-0.5 / max(sigma * sigma, 1e-30) * np.arange(-reach, reach + 1) ** 2)
    end: Any = "symmetric" if mirror else "edge"
    rows, columns = (
        np.pad(np.arange(side), reach, "wrap" if wraps else end)
        for side, wraps in zip(values.shape, wrap, strict=True)
    )
    # Always pass a read-only view, since Numba compiles separately for writeable arrays.
    source, out = (
        np.ascontiguousarray(values, np.float32).view(),
        np.empty(values.shape, np.float32),
    )
    source.flags.writeable = False
    _convolve_separable(source, rows, columns, (bell / math.fsum(bell))[: reach + 1], out)
    return out


def maximum_filter_3x3(values: np.ndarray, wrap: Wrap) -> np.ndarray:
    """Return the maximum of each sample's 3 x 3 neighbourhood (a greyscale dilation)."""
    framed = wrap.pad(values, 1, mode="edge")
    tall = np.maximum(framed[:-2], framed[2:])
    np.maximum(tall, framed[1:-1], out=tall)
    del framed
    most = np.maximum(tall[:, :-2], tall[:, 2:])
    return np.maximum(most, tall[:, 1:-1], out=most)
