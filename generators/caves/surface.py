"""The ground as it is seen from above, where a carved mesh replaces part of the heightfield."""

import numpy as np

from ..algorithms.mesh.raycast import raycast_down
from ..algorithms.mesh.render_mesh import area_normals
from ..algorithms.mesh.surface import Facets, Lattice
from ..core import portable
from ..core.grid import Grid
from ..core.lazy_maps import LazyMap, Map
from ..core.stage import Arrays
from ..schema.caves import CHANGE, PORTAL, ROCK, SAND, TRIANGLES, VERTICES


def exposed_surface(
    vertices: np.ndarray, faces: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the height and index of the mesh's triangle under open sky at rows of x and y.

    They are NaN and -1 where the mesh is absent or lies under intact terrain. In the second case
    the topmost triangle is a cave's ceiling, which is recognised by facing down.
    """
    heights, found = raycast_down(vertices, faces, places)
    hit = np.flatnonzero(found >= 0)
    roofed = hit[area_normals(vertices, faces[found[hit]])[:, 2] <= 0]
    heights[roofed], found[roofed] = np.nan, -1
    return heights, found


def ground_at(places: np.ndarray, land: Lattice | Facets, arrays: Arrays) -> np.ndarray:
    """Return the ground's height at x + iy: the carved mesh's if exposed, else the terrain's."""
    heights = land.ground(places.real, places.imag)[0]
    if VERTICES not in arrays:
        return heights
    top = exposed_surface(arrays[VERTICES], arrays[TRIANGLES], np.c_[places.real, places.imag])[0]
    return np.where(np.isnan(top), heights, top)


def sample_bilinear(field: Map, grid: Grid, places: np.ndarray) -> np.ndarray:
    """Interpolate a field [y, x] or [y, x, channel] bilinearly, at rows of x and y in metres.

    Points are clamped to the samples, so this does not interpolate across an edge that wraps.
    """
    cells = (places[:, :2] / grid.cell_m).clip(0, np.subtract(field.shape[1::-1], 1))
    first = cells.astype(np.int32).clip(max=np.subtract(field.shape[1::-1], 2))
    (x, y), (u, v) = first.T, (cells - first).astype(np.float32).T
    steps, width = ((0, 0), (0, 1), (1, 0), (1, 1)), field.shape[1]
    if isinstance(field, LazyMap):
        corners = iter(
            field[np.array([y + j for j, _ in steps]), np.array([x + i for _, i in steps])]
        )
    else:
        listed, at = field.reshape(-1, *field.shape[2:]), y * width + x
        corners = (listed.take(at + (j * width + i), axis=0) for j, i in steps)
    shares, total = ((1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v), np.float32(0)
    for corner, share in zip(corners, shares, strict=True):
        total = total + corner * (share[:, None] if corner.ndim > 1 else share)
    return np.asarray(total, np.float32)


def ground_for_scatter(
    arrays: Arrays, places: np.ndarray, z: np.ndarray, slope: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return copies of `z` and `slope` (degrees), corrected where the carved mesh is exposed.

    `places` has rows of x and y. Carved rock, sand and the cuttings at portals get a slope of 90,
    so that nothing is scattered on them.
    """
    vertices, triangles = arrays[VERTICES], arrays[TRIANGLES]
    heights, found = exposed_surface(vertices, triangles, places)
    corners = triangles[found[on := found >= 0]]
    bare = np.maximum(arrays[ROCK][corners] * arrays[CHANGE][corners], arrays[SAND][corners])
    if PORTAL in arrays:
        bare = np.maximum(bare, arrays[PORTAL][corners] * arrays[CHANGE][corners])
    z, slope = z.copy(), slope.copy()
    east, north, up = area_normals(vertices, corners).T
    tilt = np.degrees(portable.arctan2(portable.hypot(east, north), up))
    z[on], slope[on] = heights[on], np.where(bare.max(axis=1) > 0.5, 90, tilt)
    return z, slope
