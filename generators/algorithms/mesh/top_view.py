"""Rasterises a mesh onto a grid, seen orthographically from above with a depth buffer."""

import numpy as np

from ...core.grid import Grid
from ...core.jit import kernel
from ...core.lazy_maps import Samples
from .geometry import Geometry

# A tolerance in cells, so that rounding lets no sample slip between two triangles.
_TOLERANCE = 2e-3
# A smaller difference between two rasterised heights is rounding error, not an edit.
SMALLEST_CHANGE_M = 2e-3


@kernel
def _rasterise(
    places: np.ndarray, triangles: np.ndarray, values: np.ndarray, top: np.ndarray, out: np.ndarray
) -> None:
    rows, columns = out.shape
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        xa, ya = places[a, 0], places[a, 1]
        xb, yb, xc, yc = places[b, 0] - xa, places[b, 1] - ya, places[c, 0] - xa, places[c, 1] - ya
        area = xb * yc - xc * yb
        if abs(area) < 1e-9:
            continue
        tolerance = min(_TOLERANCE * max(abs(xb), abs(yb), abs(xc), abs(yc)) / abs(area), 0.1)
        south, north = ya + min(0, yb, yc) - _TOLERANCE, ya + max(0, yb, yc) + _TOLERANCE
        west, east = xa + min(0, xb, xc) - _TOLERANCE, xa + max(0, xb, xc) + _TOLERANCE
        for y in range(int(np.ceil(max(south, 0))), int(np.floor(min(north, rows - 1))) + 1):
            for x in range(int(np.ceil(max(west, 0))), int(np.floor(min(east, columns - 1))) + 1):
                u = ((x - xa) * yc - (y - ya) * xc) / area
                v = ((y - ya) * xb - (x - xa) * yb) / area
                z = (1 - u - v) * places[a, 2] + u * places[b, 2] + v * places[c, 2]
                if min(u, v, 1 - u - v) >= -tolerance and z > top[y, x]:
                    top[y, x] = z
                    out[y, x] = (1 - u - v) * values[a] + u * values[b] + v * values[c]


def top_view(
    vertices: np.ndarray,
    triangles: np.ndarray,
    grid: Grid,
    values: np.ndarray | None = None,
    samples: Samples | None = None,
) -> np.ndarray:
    """Return the height of the topmost triangle at each sample, or NaN where there is none.

    Vertices are in metres from the map's centre. Given one of `values` per vertex, interpolate
    those instead of the height. `samples` limits the result to a window of the grid.
    """
    places, shape = np.nan_to_num(vertices).clip(-1e9, 1e9).astype(float), grid.shape
    places[:, :2] = (places[:, :2] + [grid.width_m / 2, grid.length_m / 2]) / grid.cell_m
    if samples:
        rows, columns = samples
        places[:, :2] -= columns.start, rows.start
        shape = rows.stop - rows.start, columns.stop - columns.start
    out, top = np.full(shape, np.nan, np.float32), np.full(shape, -1e30)
    values = np.ascontiguousarray(places[:, 2] if values is None else values, np.float32)
    _rasterise(places, np.ascontiguousarray(triangles, np.int32), values, top, out)
    return out


def colours_from_above(
    geometry: Geometry, grid: Grid, samples: Samples | None = None
) -> np.ndarray:
    """Return the linear RGB of triangles at each sample, or NaN where there is none."""
    vertices, faces, colours = geometry.vertices, geometry.faces, geometry.colours
    if geometry.flat:
        if samples:
            # Only the facets that reach the window's rows.
            y = (vertices[:, 1] + grid.length_m / 2) / grid.cell_m
            sides = (y > samples[0].stop).astype(np.int8) - (y < samples[0].start - 1)
            near = abs(sides[faces[:, 0]] + sides[faces[:, 1]] + sides[faces[:, 2]]) < 3
            faces, colours = faces[near], colours[near]
        vertices, colours = vertices[faces.ravel()], colours.repeat(3, axis=0)
        faces = np.arange(faces.size).reshape(-1, 3)
    return np.stack(
        [top_view(vertices, faces, grid, each, samples) for each in colours.T[:3]], axis=-1
    )
