"""The height of any triangles at given places, to stand plants on them."""

import numpy as np

from ...core.jit import kernel

# In a triangle's own size. A place on its side must not slip through for a rounding error.
_SLACK = 1e-4


@kernel
def _lift(
    vertices: np.ndarray,
    faces: np.ndarray,
    places: np.ndarray,
    starts: np.ndarray,
    top: np.ndarray,
    over: np.ndarray,
) -> None:
    """All is measured in squares. `starts` gives the first place in each, row by row."""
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
                if min(u, v, 1 - u - v) >= -_SLACK and z > top[each]:
                    top[each], over[each] = z, index


def heights_on(vertices: np.ndarray, faces: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Return the height of the topmost triangle at each place, or NaN where there is none."""
    return raycast_down(vertices, faces, places)[0]


def raycast_down(
    vertices: np.ndarray, faces: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the height and the index of the topmost triangle at each place, or NaN and -1."""
    heights, found = np.full(len(places), np.nan, np.float32), np.full(len(places), -1)
    if not len(places):
        return heights, found
    corner, side = places[:, :2].min(axis=0).astype(float), int(len(places) ** 0.5) + 1
    per_m = (side - 0.5) / max(float(np.ptp(places[:, :2], axis=0).max()), 1)
    places = (places[:, :2] - corner) * per_m
    squares = places.astype(np.int64) @ [1, side]
    order, top = np.argsort(squares), np.full(len(places), -1e30)
    starts = np.searchsorted(squares[order], side * np.arange(side)[:, None] + np.arange(side + 1))
    vertices = (vertices - [*corner, 0]) * [per_m, per_m, 1]
    over = found.copy()
    _lift(vertices, np.ascontiguousarray(faces, np.int32), places[order], starts, top, over)
    heights[order], found[order] = np.where(over >= 0, top, np.nan), over
    return heights, found
