"""Splits a triangle mesh's edges, to refine it or to cut it along a contour. It leaves no crack."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

# Each pass halves the edges, so this many refine a kilometre to a few centimetres.
_MOST_PASSES = 14


class SplitMesh(NamedTuple):
    """Triangles whose vertices are rows of x, y, z and any further values to interpolate."""

    values: np.ndarray
    faces: np.ndarray
    # For each face, a number that its pieces inherit.
    origins: np.ndarray

    def only(self, chosen: np.ndarray) -> "SplitMesh":
        return SplitMesh(self.values, self.faces[chosen], self.origins[chosen])


def edges_of(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each edge's two vertices, the edge that leaves each corner, and each edge's uses."""
    following = np.roll(faces, -1, axis=1)
    keys = np.minimum(faces, following).astype(np.int64) << 32 | np.maximum(faces, following)
    keys, sides, uses = np.unique(keys.ravel(), return_inverse=True, return_counts=True)
    return np.c_[keys >> 32, keys & 0xFFFFFFFF], sides.reshape(-1, 3), uses


def _split(
    mesh: SplitMesh, ends: np.ndarray, sides: np.ndarray, chosen: np.ndarray, share: np.ndarray
) -> SplitMesh:
    """Put a vertex at `share` of each `chosen` edge. A face splits at its longest edge first."""
    start, end = mesh.values[ends[chosen].T]
    values = np.r_[mesh.values, start + (end - start) * share[:, None]]
    middles = np.where(chosen, len(mesh.values) + chosen.cumsum() - 1, -1)[sides]
    faces, origins, done = mesh.faces, mesh.origins, []
    while len(faces):
        is_cut = (middles >= 0).any(axis=1)
        done.append((faces[~is_cut], origins[~is_cut]))
        faces, middles, origins = faces[is_cut], middles[is_cut], origins[is_cut]
        corners = values[faces, :3]
        lengths = np.square(corners - np.roll(corners, -1, axis=1)).sum(axis=2)
        order = (np.where(middles < 0, -1, lengths).argmax(axis=1)[:, None] + np.arange(3)) % 3
        (a, b, c), (ab, bc, ca) = (np.take_along_axis(e, order, 1).T for e in (faces, middles))
        none = np.full(len(a), -1)
        faces, origins = np.r_[np.c_[a, ab, c], np.c_[ab, b, c]], np.tile(origins, 2)
        middles = np.r_[np.c_[none, none, ca], np.c_[none, bc, none]]
    return SplitMesh(values, *map(np.concatenate, zip(*done, strict=True)))


def refined(
    mesh: SplitMesh, is_coarse: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> SplitMesh:
    """Halve the edges for whose two ends `is_coarse` is true, until there are none."""
    settled = 0
    for _ in range(_MOST_PASSES):
        ends, sides, _ = edges_of(mesh.faces)
        # An edge between two old vertices has been asked about already.
        chosen = ends[:, 1] >= settled
        chosen[chosen] = is_coarse(*mesh.values[ends[chosen].T])
        if not chosen.any():
            break
        settled = len(mesh.values)
        mesh = _split(mesh, ends, sides, chosen, np.full(chosen.sum(), 0.5))
    return mesh


def split_at_contour(mesh: SplitMesh, field: np.ndarray) -> tuple[SplitMesh, np.ndarray]:
    """Add edges where a `field` at the vertices is 0. Also return the field at all vertices.

    An edge with an end whose field is not finite stays whole.
    """
    ends, sides, _ = edges_of(mesh.faces)
    start, end = field[ends.T]
    chosen = (np.sign(start) * np.sign(end) < 0) & np.isfinite(start) & np.isfinite(end)
    if not chosen.any():
        return mesh, field
    share = start[chosen] / (start[chosen] - end[chosen])
    return _split(mesh, ends, sides, chosen, share), np.r_[field, np.zeros(len(share))]
