"""Maps that are too large to hold, and are read or computed a window at a time.

The functions here give an ordinary map as a plain array, so one piece of code serves both kinds.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .mapped import read_rows
from .strips import is_large

# A band of a large map has about this many samples.
_BAND_SAMPLES = 2**20

# Rows and columns of a map. Each slice has a start and a stop within it, and no step.
Samples = tuple[slice, slice]
# An array indexed [y, x], or a `LazyMap`.
Map = Any


def bands(shape: tuple[int, ...]) -> list[Samples]:
    """Split a large map into bands of whole rows, from the south. Any other is one band."""
    rows, columns = shape[:2]
    step = max(_BAND_SAMPLES // columns, 1) if is_large((rows, columns)) else rows
    return [np.s_[first : min(first + step, rows), 0:columns] for first in range(0, rows, step)]


def grown(samples: Samples, margin: int, shape: tuple[int, ...]) -> tuple[Samples, Samples]:
    """Return a window with a margin as far as the map reaches, and where the window is in that."""
    outer, inner = [], []
    for span, side in zip(samples, shape, strict=False):
        first = max(span.start - margin, 0)
        outer.append(slice(first, min(span.stop + margin, side)))
        inner.append(slice(span.start - first, span.stop - first))
    return (outer[0], outer[1]), (inner[0], inner[1])


def windows_around(
    row: np.ndarray, column: np.ndarray, shape: tuple[int, ...], side: int = 1
) -> Iterator[tuple[np.ndarray, Samples]]:
    """Group points by band. Yield each group's indices, and the window that holds its points.

    A point is the south-west corner of a square of `side` samples.
    """
    band = row // bands(shape)[0][0].stop
    order = np.argsort(band, kind="stable")
    for own in np.split(order, np.flatnonzero(np.diff(band[order])) + 1):
        if len(own):
            rows, columns = (
                slice(int(e[own].min()), int(e[own].max()) + side) for e in (row, column)
            )
            yield own, (rows, columns)


class LazyMap:
    """A read-only map that is never whole in memory. `read` returns any window of it.

    Index it with two slices or with two arrays of indices. It has no arithmetic: see `elementwise`.
    """

    def __init__(self, shape: tuple[int, ...], read: Callable[[Samples], np.ndarray]) -> None:
        self._read, corner = read, read(np.s_[0:2, 0:2])
        self.shape, self.dtype = (*shape[:2], *corner.shape[2:]), corner.dtype

    def __getitem__(self, key: tuple[Any, Any]) -> np.ndarray:
        if not isinstance(key[0], slice):
            return self._points(*np.broadcast_arrays(*key))
        rows, columns = (range(side)[span] for span, side in zip(key, self.shape, strict=False))
        across = slice(columns.start, columns.stop)
        if rows.step == 1:
            return self._read((slice(rows.start, rows.stop), across))[:, :: columns.step]
        found = np.empty((len(rows), len(columns), *self.shape[2:]), self.dtype)
        for line, row in zip(found, rows, strict=True):
            line[:] = self._read((slice(row, row + 1), across))[0, :: columns.step]
        return found

    def _points(self, row: np.ndarray, column: np.ndarray) -> np.ndarray:
        found, y, x = np.empty((row.size, *self.shape[2:]), self.dtype), row.ravel(), column.ravel()
        for own, (rows, columns) in windows_around(y, x, self.shape):
            found[own] = self._read((rows, columns))[y[own] - rows.start, x[own] - columns.start]
        return found.reshape(row.shape + self.shape[2:])

    def __eq__(self, other: object) -> bool:
        # Python's own answer, False, would pass for a mask.
        raise TypeError("Compare a window of a LazyMap.")

    __hash__ = object.__hash__

    def min(self) -> Any:
        return min(self._read(band).min() for band in bands(self.shape))

    def max(self) -> Any:
        return max(self._read(band).max() for band in bands(self.shape))

    def any(self) -> bool:
        return any(self._read(band).any() for band in bands(self.shape))


def map_of(shape: tuple[int, ...], read: Callable[[Samples], np.ndarray]) -> Map:
    """Return the map whose windows `read` computes: lazy if it is large, or else an array."""
    return LazyMap(shape, read) if is_large((shape[0], shape[1])) else read(bands(shape)[0])


def in_windows(values: np.ndarray) -> LazyMap:
    """Wrap an array, so that no more than a window of its file is ever resident."""
    return LazyMap(values.shape, lambda samples: read_rows(values, *samples))


def elementwise(job: Callable[..., np.ndarray], *maps: Map) -> Map:
    """Return `job(*maps)`, where `job` treats each sample alone."""
    return map_of(maps[0].shape, lambda samples: job(*(each[samples] for each in maps)))


def filtered(job: Callable[..., np.ndarray], margin: int, *maps: Map) -> Map:
    """Return `job(*maps)`, where `job` looks up to `margin` samples away."""

    def read(samples: Samples) -> np.ndarray:
        outer, inner = grown(samples, margin, maps[0].shape)
        return job(*(each[outer] for each in maps))[inner]

    return map_of(maps[0].shape, read)
