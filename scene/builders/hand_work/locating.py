"""Point location: finds the triangle under each of many points, through a grid of buckets."""

from collections.abc import Iterator

import numpy as np

# A barycentric weight this close to 0 is rounding: Blender keeps positions in single precision.
_ROUNDING = 2e-3
_MOST_BUCKETS, _BLOCK = 2**23, 2**18


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the cross product of plane vectors, given as x + iy."""
    return a.real * b.imag - a.imag * b.real


def areas(triangles: np.ndarray) -> np.ndarray:
    """Return signed areas. A triangle is a row of three places, each x + iy."""
    return cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


def _barycentric(triangles: np.ndarray, places: np.ndarray) -> np.ndarray:
    a, b, c = (triangles[:, corner] - places for corner in range(3))
    parts = np.stack([cross(b, c), cross(c, a), cross(a, b)])
    return parts / parts.sum(axis=0)


def weights_in(triangles: np.ndarray, places: np.ndarray, may_leave: bool = False) -> np.ndarray:
    """Return the weights of each triangle's corners at a place. On a corner, they are exact.

    With `may_leave`, a place just outside its triangle is extrapolated to, and not clamped.
    """
    weights = _barycentric(triangles, places).T
    is_near = may_leave & (weights.min(axis=1, keepdims=True) > -1)
    weights[np.where(is_near, abs(weights), weights) < _ROUNDING] = 0
    return weights / weights.sum(axis=1, keepdims=True)


def ranks(counts: np.ndarray) -> np.ndarray:
    """Return the ranges from 0 up to each count, concatenated."""
    return np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)


class _Buckets:
    """Lists, for each square of a grid, the triangles whose bounding boxes touch it."""

    def __init__(self, triangles: np.ndarray, listed: np.ndarray) -> None:
        corners = np.stack([triangles[listed].real.T, triangles[listed].imag.T])
        low, high = corners.min(axis=1), corners.max(axis=1)
        low, high = low - _ROUNDING * (high - low), high + _ROUNDING * (high - low)
        self.side = np.median(high - low, axis=1, keepdims=True) / (1 + 2 * _ROUNDING)
        while True:
            # The half step keeps a lattice's edges off the buckets', where they would touch more.
            self.origin = low.min(axis=1, keepdims=True) - self.side / 2
            first, last = self._squares(low), self._squares(high)
            self.shape, spans = last.max(axis=1) + 1, last - first + 1
            counts = spans.prod(axis=0, dtype=float)
            if max(self.shape.prod(dtype=float), counts.sum() - 4 * len(listed)) < _MOST_BUCKETS:
                break
            self.side = 2 * self.side
        owner = np.arange(len(listed)).repeat(counts := counts.astype(int))
        down, across = np.divmod(ranks(counts), spans[0][owner])
        bucket = (first[1][owner] + down) * self.shape[0] + first[0][owner] + across
        self.members = listed[owner[np.argsort(bucket, kind="stable")]]
        self.starts = np.r_[0, np.bincount(bucket, minlength=self.shape.prod()).cumsum()]

    def _squares(self, xy: np.ndarray) -> np.ndarray:
        return np.floor((xy - self.origin) / self.side).clip(-1, 2**31).astype(int)

    def candidates(self, places: np.ndarray, found: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """Yield the places that are not `found` yet, each with the next triangle of its bucket."""
        x, y = self._squares(np.stack([places.real, places.imag]))
        left = np.flatnonzero((x >= 0) & (y >= 0) & (x < self.shape[0]) & (y < self.shape[1]))
        bucket = y[left] * self.shape[0] + x[left]
        at, end = self.starts[bucket], self.starts[bucket + 1]
        while (goes_on := (at < end) & (found[left] < 0)).any():
            left, at, end = left[goes_on], at[goes_on], end[goes_on]
            yield left, self.members[at]
            at = at + 1


def locate(triangles: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Return the index of a triangle under each place, or -1. One without an area is ignored."""
    found, listed = np.full(len(places), -1), np.flatnonzero(abs(areas(triangles)) > 1e-14)
    if not len(listed) or not len(places):
        return found
    buckets = _Buckets(triangles, listed)
    for start in range(0, len(places), _BLOCK):
        block, result = places[start : start + _BLOCK], found[start : start + _BLOCK]
        for left, tried in buckets.candidates(block, result):
            inside = _barycentric(triangles[tried], block[left]).min(axis=0) > -_ROUNDING
            result[left[inside]] = tried[inside]
    return found
