"""Clips triangles at the edges of a wrapping map, so that its copies fit side by side."""

import numpy as np

from ...core.grid import Grid


def _clip_at_edge(
    vertices: np.ndarray, triangles: np.ndarray, axis: int, edge_m: float, inward: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Clip at the plane where `axis` equals `edge_m`, keeping the side of the sign `inward`."""
    inside = inward * (vertices[triangles, axis] - np.float32(edge_m)) > 0
    count = inside.sum(axis=1)
    whole, split = np.flatnonzero(count == 3), np.flatnonzero(count % 3)
    alone = count[split] == 1
    # Rotate each triangle's corners so that the one alone on its side of the plane comes first.
    first = (inside[split] == alone[:, None]).argmax(axis=1)
    a, b, c = (triangles[split, (first + turn) % 3] for turn in range(3))
    sides = np.sort(np.r_[np.c_[a, b], np.c_[a, c]], axis=1)
    sides, numbers = np.unique(sides, axis=0, return_inverse=True)
    start, end = vertices[sides].astype(float).transpose(1, 0, 2)
    share = (edge_m - start[:, axis]) / (end[:, axis] - start[:, axis])
    crossings = start + share[:, None] * (end - start)
    ab, ac = (len(vertices) + numbers).reshape(2, -1)
    pieces = np.c_[a, ab, ac][alone], np.c_[ab, b, c][~alone], np.c_[ab, c, ac][~alone]
    return (
        np.vstack([vertices, crossings.astype(np.float32)]),
        np.vstack([triangles[whole], *pieces]),
        np.r_[whole, split[alone], split[~alone], split[~alone]],
    )


def clip_to_map(
    vertices: np.ndarray, triangles: np.ndarray, grid: Grid
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Clip a mesh, given in metres from the south-west corner, at the edges that wrap.

    Return the vertices, the triangles, and the index of the input triangle that each came from.
    """
    origins = np.arange(len(triangles))
    for axis, wraps, side_m in ((0, grid.wrap.x, grid.width_m), (1, grid.wrap.y, grid.length_m)):
        for edge_m, inward in ((0, 1), (side_m, -1)) if wraps else ():
            vertices, triangles, kept = _clip_at_edge(vertices, triangles, axis, edge_m, inward)
            origins = origins[kept]
    used, numbers = np.unique(triangles, return_inverse=True)
    return vertices[used], numbers.reshape(-1, 3).astype(np.int32), origins
