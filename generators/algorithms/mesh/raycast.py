"""Casts vertical rays onto a triangle mesh, for example to stand plants on it."""

import math

import numpy as np

from ...core.jit import kernel

# A tolerance in barycentric coordinates, so that rounding lets no ray slip between triangles.
_TOLERANCE = 1e-4


@kernel
def _intersect(
    vertices: np.ndarray,
    faces: np.ndarray,
    places: np.ndarray,
    starts: np.ndarray,
    top: np.ndarray,
    hit: np.ndarray,
) -> None:
    """Record each point's highest intersection in `top`, and its triangle in `hit`.

    x and y are in buckets of a uniform grid. The points are sorted by bucket, and `starts[row,
    column]` is the index of a bucket's first point.
    """
    rows, columns = starts.shape[0], starts.shape[1] - 1
    for index in range(len(faces)):
        a, b, c = vertices[faces[index, 0]], vertices[faces[index, 1]], vertices[faces[index, 2]]
        xb, yb, xc, yc = b[0] - a[0], b[1] - a[1], c[0] - a[0], c[1] - a[1]
        area = xb * yc - xc * yb
        if area == 0:
            continue
        west = int(min(max(min(a[0], b[0], c[0]), 0), columns - 1))
        east = int(min(max(a[0], b[0], c[0], 0), columns - 1))
        south, north = int(max(min(a[1], b[1], c[1]), 0)), int(min(max(a[1], b[1], c[1]), rows - 1))
        for row in range(south, north + 1):
            for each in range(starts[row, west], starts[row, east + 1]):
                x, y = places[each, 0] - a[0], places[each, 1] - a[1]
                u, v = (x * yc - y * xc) / area, (y * xb - x * yb) / area
                z = (1 - u - v) * a[2] + u * b[2] + v * c[2]
                if min(u, v, 1 - u - v) >= -_TOLERANCE and z > top[each]:
                    top[each], hit[each] = z, index


def heights_on(vertices: np.ndarray, faces: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Return the height of the topmost triangle at each place, or NaN where there is none."""
    return raycast_down(vertices, faces, places)[0]


def raycast_down(
    vertices: np.ndarray, faces: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the height and the index of the topmost triangle at each point, or NaN and -1.

    `places` has rows that start with x and y, in the same frame as the vertices.
    """
    heights, found = np.full(len(places), np.nan, np.float32), np.full(len(places), -1)
    if not len(places):
        return heights, found
    corner, side = places[:, :2].min(axis=0).astype(float), math.isqrt(len(places)) + 1
    per_m = (side - 0.5) / max(float(np.ptp(places[:, :2], axis=0).max()), 1)
    places = (places[:, :2] - corner) * per_m
    buckets = places.astype(np.int64) @ [1, side]
    order, top = np.argsort(buckets, kind="stable"), np.full(len(places), -1e30)
    starts = np.searchsorted(buckets[order], side * np.arange(side)[:, None] + np.arange(side + 1))
    vertices = (vertices - [*corner, 0]) * [per_m, per_m, 1]
    hit = found.copy()
    _intersect(vertices, np.ascontiguousarray(faces, np.int32), places[order], starts, top, hit)
    heights[order], found[order] = np.where(hit >= 0, top, np.nan), hit
    return heights, found
