"""The ground as it is seen from above, where a carved mesh replaces part of the heightfield."""

import numpy as np

from ..algorithms.mesh.raycast import raycast_down
from ..algorithms.mesh.render_mesh import face_areas, normalised
from ..algorithms.mesh.surface import Facets, Lattice
from ..core.grid import Grid
from ..core.stage import Arrays
from ..schema.caves import CHANGE, ROCK, SAND, TRIANGLES, VERTICES


def open_top(
    vertices: np.ndarray, faces: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the height and the index of the triangle that sees the sky, or NaN and -1.

    Under intact land, the topmost triangle is a cave's roof, which faces down.
    """
    heights, found = raycast_down(vertices, faces, places)
    hit = np.flatnonzero(found >= 0)
    roofed = hit[face_areas(vertices, faces[found[hit]])[:, 2] <= 0]
    heights[roofed], found[roofed] = np.nan, -1
    return heights, found


def ground_at(places: np.ndarray, land: Lattice | Facets, arrays: Arrays) -> np.ndarray:
    """Return the land's heights at x + iy, with those of any mesh that replaces it there."""
    heights = land.ground(places.real, places.imag)[0]
    if VERTICES not in arrays:
        return heights
    top = open_top(arrays[VERTICES], arrays[TRIANGLES], np.c_[places.real, places.imag])[0]
    return np.where(np.isnan(top), heights, top)


def blended(field: np.ndarray, grid: Grid, places: np.ndarray) -> np.ndarray:
    """Return a field between its samples, at rows of x and y that keep off a wrapping edge."""
    cells = (places[:, :2] / grid.cell_m).clip(0, np.subtract(field.shape[1::-1], 1))
    first = cells.astype(np.int32).clip(max=np.subtract(field.shape[1::-1], 2))
    (x, y), (u, v) = first.T, (cells - first).astype(np.float32).T
    at, width = y * field.shape[1] + x, field.shape[1]
    listed, total = field.reshape(-1, *field.shape[2:]), np.float32(0)
    shares = (1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v
    for step, share in zip((0, 1, width, width + 1), shares, strict=True):
        corner = listed.take(at + step, axis=0)
        total = total + corner * (share[:, None] if field.ndim > 2 else share)
    return np.asarray(total, np.float32)


def standing_ground(
    arrays: Arrays, places: np.ndarray, z: np.ndarray, slope: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the heightfield's heights and slopes in degrees, with the mesh's where that shows.

    What was carved to bare rock or sand counts as upright, so that nothing grows there.
    """
    vertices, triangles = arrays[VERTICES], arrays[TRIANGLES]
    heights, found = open_top(vertices, triangles, places)
    corners = triangles[found[on := found >= 0]]
    bare = np.maximum(arrays[ROCK][corners] * arrays[CHANGE][corners], arrays[SAND][corners])
    z, slope = z.copy(), slope.copy()
    tilt = np.degrees(np.arccos(normalised(face_areas(vertices, corners))[:, 2].clip(max=1)))
    z[on], slope[on] = heights[on], np.where(bare.max(axis=1) > 0.5, 90, tilt)
    return z, slope
