"""A mesh's rim (its boundary edges), and the area that the rim encloses in plan view."""

import numpy as np

from ..algorithms.mesh.edge_collapse import boundary_vertices


def rim_edges(faces: np.ndarray, on_rim: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the vertex pairs and faces of the boundary edges in the vertex mask `on_rim`."""
    ends = np.c_[faces.ravel(), np.roll(faces, -1, axis=1).ravel()]
    sides = np.flatnonzero(on_rim[ends].all(axis=1))
    keys = np.array([len(on_rim), 1], np.int64)
    sides = sides[~np.isin(ends[sides] @ keys, ends[sides] @ keys[::-1])]
    return ends[sides], sides // 3


def rim_of(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Return the boundary edges as an array [start or end, edge, x or y]."""
    ends = rim_edges(faces, boundary_vertices(faces, len(vertices)))[0]
    return vertices[ends.T, :2].astype(float)


def inside_rim(rim: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Tell which rows of x and y lie inside a rim, by the even-odd rule with a ray to the east."""
    order = np.argsort(places[:, 1], kind="stable")
    first, last = np.searchsorted(places[order, 1], np.sort(rim[..., 1], axis=0))
    counts = last - first
    beside = order[np.arange(counts.sum()) + (last - counts.cumsum()).repeat(counts)]
    (x, y), (end_x, end_y) = rim.repeat(counts, axis=1).transpose(0, 2, 1)
    crossings = x + (end_x - x) * (places[beside, 1] - y) / (end_y - y)
    return np.bincount(beside[crossings > places[beside, 0]], minlength=len(places)) % 2 == 1


def crossed_cells(rim: np.ndarray, cell_m: float) -> np.ndarray:
    """Return the row and column of each cell that a rim crosses, and of some near misses."""
    starts, ends = rim[..., ::-1] / cell_m
    count = int(8 * abs(ends - starts).max()) + 2
    points = np.linspace(starts, ends, count).reshape(-1, 1, 2)
    return np.floor(points + (np.array([*np.ndindex(2, 2)]) - 0.5) / 8).astype(int).reshape(-1, 2)
