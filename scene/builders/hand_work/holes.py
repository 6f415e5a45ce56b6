"""Deleted faces, as triangles on the map: rows of three places."""

import numpy as np
from mathutils.geometry import delaunay_2d_cdt

from .layout import Layout
from .locating import areas, locate

NO_HOLES = np.empty((0, 3), complex)
# Places are scaled up for Blender's triangulation, which merges those within a fixed distance.
_SCALE = 2**14


def _borders(places: np.ndarray) -> np.ndarray:
    """Tell, along a new first axis, whether places lie on each of the map's four edges."""
    return np.stack([places.real, 1 - places.real, places.imag, 1 - places.imag]) < 1e-5


def find_holes(layout: Layout, known: np.ndarray = NO_HOLES) -> np.ndarray:
    """Triangulate what no face covers. No triangle crosses the outline of `known` holes."""
    rim = layout.sides(layout.rim)
    if _borders(rim).all(axis=2).any(axis=0).all():
        return NO_HOLES
    sides = np.r_[rim, known[:, :2], known[:, 1:], known[:, ::2]]
    places, ends = np.unique(np.r_[sides.ravel(), 0, 1, 1j, 1 + 1j], return_inverse=True)
    points, edges = _SCALE * np.c_[places.real, places.imag], ends[:-4].reshape(-1, 2)
    edges = edges[edges[:, 0] != edges[:, 1]]
    points, _, faces, *_ = delaunay_2d_cdt(points.tolist(), edges.tolist(), [], 0, 0.01, False)
    triangles = (np.array(points) @ [1, 1j] / _SCALE)[np.array(faces)]
    # Rounding leaves slivers along straight rims.
    longest = abs(triangles - np.roll(triangles, 1, axis=1)).max(axis=1)
    triangles = triangles[abs(areas(triangles)) > 1e-6 * longest]
    return triangles[locate(layout.triangles, triangles.mean(axis=1)) < 0]


def inland(holes: np.ndarray) -> np.ndarray:
    """Return the holes that do not touch the map's edge."""
    return holes[~_borders(holes).any(axis=(0, 2))]


def with_new_holes(
    drawn: np.ndarray, cut: np.ndarray, present: np.ndarray, layout: Layout
) -> np.ndarray:
    """Return the holes that the user wants.

    `drawn` are the earlier ones as the user made them, `cut` as Generate cut them into this mesh,
    and `present` all that it has now.
    """
    if (locate(layout.triangles, cut.mean(axis=1)) >= 0).any():
        # The user has filled some by hand.
        return present
    return np.r_[drawn, present[locate(cut, present.mean(axis=1)) < 0]]


def faces_in_holes(layout: Layout, holes: np.ndarray) -> np.ndarray:
    """Tell which faces have their centre in a hole. A hole that is smaller takes a whole face."""
    is_cut = locate(holes, layout.centres) >= 0
    found = locate(layout.triangles, holes.mean(axis=1))
    is_small = abs(areas(holes)) < 0.9 * abs(areas(layout.triangles[found]))
    is_cut[layout.face_at[layout.fans[found[is_small & (found >= 0)], 0]]] = True
    return is_cut
