"""Clips triangles at the edges of a map or a box, so that its neighbours fit beside it."""

import numpy as np

from ...core.grid import Grid


def _clip_at_edge(
    vertices: np.ndarray, triangles: np.ndarray, axis: int, edge_m: float, inward: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Clip at the plane where `axis` equals `edge_m`, keeping the side of the sign `inward`."""
    depth_m = inward * (vertices[:, axis] - np.float32(edge_m))
    inside, is_cut = (depth_m > 0)[triangles], (depth_m < 0)[triangles].any(axis=1)
    count = inside.sum(axis=1)
    whole, split = np.flatnonzero((count > 0) & ~is_cut), np.flatnonzero((count > 0) & is_cut)
    alone = count[split] == 1
    # Rotate each triangle's corners so that the one alone on its side of the plane comes first.
    first = (inside[split] == alone[:, None]).argmax(axis=1)
    a, b, c = (triangles[split, (first + turn) % 3] for turn in range(3))
    sides = np.sort(np.r_[np.c_[a, b], np.c_[a, c]], axis=1)
    sides, numbers = np.unique(sides, axis=0, return_inverse=True)
    start, end = vertices[sides].astype(float).transpose(1, 0, 2)
    share = (edge_m - start[:, axis]) / (end[:, axis] - start[:, axis])
    crossings = start + share[:, None] * (end - start)
    # A side that ends on the plane keeps its own vertex there.
    ends_on = np.where(depth_m[sides] == 0, sides, -1).max(axis=1, initial=-1)
    new = np.where(ends_on < 0, len(vertices) + np.arange(len(sides)), ends_on)
    ab, ac = new[numbers].reshape(2, -1)
    pieces = np.c_[a, ab, ac][alone], np.c_[ab, b, c][~alone], np.c_[ab, c, ac][~alone]
    return (
        np.vstack([vertices, crossings.astype(np.float32)]),
        np.vstack([triangles[whole], *pieces]),
        np.r_[whole, split[alone], split[~alone], split[~alone]],
    )


def clip_to_map(
    vertices: np.ndarray, triangles: np.ndarray, grid: Grid
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Clip a mesh, given in metres from the south-west corner, at the edges that it overhangs.

    Return the vertices, the triangles, and the index of the input triangle that each came from.
    """
    origins = np.arange(len(triangles))
    for axis, side_m in enumerate((grid.width_m, grid.length_m)):
        for edge_m, inward in ((0, 1), (side_m, -1)):
            if (inward * (vertices[:, axis] - edge_m) < -1e-6 * side_m).any():
                vertices, triangles, kept = _clip_at_edge(vertices, triangles, axis, edge_m, inward)
                origins = origins[kept]
    used, numbers = np.unique(triangles, return_inverse=True)
    return vertices[used], numbers.reshape(-1, 3).astype(np.int32), origins
