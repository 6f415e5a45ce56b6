"""Distances on a map that may wrap: between places, from strokes, and within a shape."""

import numpy as np
from scipy.spatial import KDTree

from ...core.grid import Grid
from ...core.jit import kernel
from ...core.wrapping import span


def distance(places: np.ndarray, others: np.ndarray | complex, grid: Grid) -> np.ndarray:
    """Return the distances between places, which are given as x + iy."""
    offsets = places - others
    east, north = grid.shortest(offsets.real, offsets.imag)
    return np.sqrt(east * east + north * north)


def kd_tree(places: np.ndarray, grid: Grid) -> KDTree:
    """Return a tree of places on the map, which measures across the edges that wrap."""
    box = np.array([grid.width_m * grid.wrap.x, grid.length_m * grid.wrap.y])
    rows = np.column_stack([places.real, places.imag])
    rows, sides = np.where(rows >= box, rows - box, rows), box if box.any() else None
    return KDTree(rows, balanced_tree=False, compact_nodes=False, boxsize=sides)


@kernel
def _measure_gaps(pieces: np.ndarray, wraps: np.ndarray, gap: np.ndarray) -> None:
    rows, columns = gap.shape
    for x0, y0, x1, y1, half, reach in pieces:
        dx, dy = x1 - x0, y1 - y0
        per_length = 1 / max(dx * dx + dy * dy, 1e-12)
        for y in span(y0, y1, half + reach + 1, rows, wraps[0]):
            for x in span(x0, x1, half + reach + 1, columns, wraps[1]):
                t = min(max(((x - x0) * dx + (y - y0) * dy) * per_length, 0.0), 1.0)
                away = np.sqrt((x - x0 - t * dx) ** 2 + (y - y0 - t * dy) ** 2) - half
                gap[y % rows, x % columns] = min(gap[y % rows, x % columns], away)


def distance_to_segments(
    grid: Grid, starts: np.ndarray, ends: np.ndarray, half_m: np.ndarray | float, reach_m: float
) -> np.ndarray:
    """Return each sample's distance from the nearest of some thick strokes, up to `reach_m`."""
    offsets = grid.shortest((ends - starts).real, (ends - starts).imag)
    columns = starts.real, starts.imag, starts.real + offsets[0], starts.imag + offsets[1]
    pieces = np.column_stack(np.broadcast_arrays(*columns, half_m, reach_m)).astype(float)
    gap = np.full(grid.shape, reach_m / grid.cell_m, np.float32)
    _measure_gaps(pieces / grid.cell_m, np.array(grid.wrap), gap)
    gap *= np.float32(grid.cell_m)
    return gap


@kernel
def _measure_room(inside: np.ndarray, out: np.ndarray) -> None:
    """Exact distances (Meijster et al. 2000). SciPy's take five times as long."""
    rows, columns = inside.shape
    out[0] = inside[0] * np.float32(rows + columns)
    for y in range(1, rows):
        for x in range(columns):
            out[y, x] = (out[y - 1, x] + 1) * inside[y, x]
    for y in range(rows - 2, -1, -1):
        for x in range(columns):
            out[y, x] = min(out[y, x], out[y + 1, x] + 1)
    # Along each row, the lowest of the parabolas that the columns' distances give.
    owners, starts, levels = np.empty(columns, np.int64), np.empty(columns), np.empty(columns)
    for y in range(rows):
        last = -1
        for x in range(columns):
            level, start = np.float64(out[y, x]) ** 2 + x * x, -1.0
            while last >= 0:
                start = (level - levels[last]) / (2 * (x - owners[last]))
                if start > starts[last]:
                    break
                last, start = last - 1, -1.0
            last += 1
            owners[last], starts[last], levels[last] = x, start, level
        for x in range(columns - 1, -1, -1):
            while starts[last] > x:
                last -= 1
            out[y, x] = np.sqrt(levels[last] + x * (x - 2 * owners[last]))


def distance_transform(inside: np.ndarray, grid: Grid, edges: bool = True) -> np.ndarray:
    """Return the distance to the nearest sample outside, or with `edges` to the map's end.

    Across an edge that wraps, it looks a quarter of the map far.
    """
    margins = [(max(grid.resolution // 4, 2) if wraps else 1,) * 2 for wraps in grid.wrap]
    framed = np.pad(inside, margins, mode="wrap")
    for lines, wraps in zip((framed, framed.T), grid.wrap, strict=True):
        if not wraps:
            lines[[0, -1]] = not edges
    _measure_room(framed, found := np.empty(framed.shape, np.float32))
    own = found[tuple(slice(margin, -margin) for margin, _ in margins)]
    return np.minimum(own * np.float32(grid.cell_m), np.float32(grid.size_m))
