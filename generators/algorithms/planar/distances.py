"""Euclidean distances on a map that may wrap: between points, to segments, and within a mask.

Points are complex numbers, x + iy in metres from the south-west corner.
"""

import numpy as np
from scipy.spatial import KDTree

from ...core.grid import Grid
from ...core.jit import kernel


def distance(places: np.ndarray, others: np.ndarray | complex, grid: Grid) -> np.ndarray:
    """Return the distances in metres between points, element by element, with broadcasting."""
    offsets = places - others
    east, north = grid.shortest(offsets.real, offsets.imag)
    return np.sqrt(east * east + north * north)


def circumcentres(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """Return the point that is equally far from each triangle's corners: a Voronoi vertex."""
    b, c = b - a, c - a
    twice_area = b.imag * c.real - b.real * c.imag
    offsets = c * (b.real**2 + b.imag**2) - b * (c.real**2 + c.imag**2)
    return a + 1j * offsets / (2 * twice_area + 1e-30)


def kd_tree(places: np.ndarray, grid: Grid) -> KDTree:
    """Return a k-d tree of points that is periodic where the map wraps. Query it with (x, y)."""
    box = np.array([grid.width_m * grid.wrap.x, grid.length_m * grid.wrap.y])
    rows = np.column_stack([places.real, places.imag])
    rows, sides = np.where(rows >= box, rows - box, rows), box if box.any() else None
    return KDTree(rows, balanced_tree=False, compact_nodes=False, boxsize=sides)


def segment_spans(
    grid: Grid, ends: np.ndarray, reach: np.ndarray, rows: range, columns: range
) -> np.ndarray:
    """List the samples that lie near segments, within some rows and columns of a grid.

    `ends` has rows of x0, y0, x1 and y1, and `reach` a margin for each, all in cells. The ranges
    may run past an edge that wraps, so a segment can appear several times.

    Returns:
        Rows of a segment's index, its first and end row, its first and end column, and what to add
        to a row and to a column to get the y and x beside the segment. They are in the order of
        the segments, and count from the ranges' starts.
    """
    found = []
    for axis, span in enumerate((rows, columns)):
        period, pair = grid.shape[axis], ends[:, 1 - axis :: 2]
        first = np.floor(pair.min(axis=1) - reach).astype(np.int64)
        end = np.floor(pair.max(axis=1) + reach).astype(np.int64) + 1
        laps = np.zeros(1, np.int64)
        if grid.wrap[axis] and len(ends):
            laps = np.arange(
                (span.start - end.max()) // period, (span.stop - first.min()) // period + 1
            )
        offsets = span.start - period * laps
        low, high = ((each[:, None] - offsets).clip(0, len(span)) for each in (first, end))
        found.append((low, high, offsets))
    (south, north, y), (west, east, x) = found
    index, j, i = np.nonzero((south < north)[:, :, None] & (west < east)[:, None, :])
    return np.column_stack(
        [index, south[index, j], north[index, j], west[index, i], east[index, i], y[j], x[i]]
    )


@kernel
def _stamp_segment_distances(segments: np.ndarray, spans: np.ndarray, nearest: np.ndarray) -> None:
    for index, south, north, west, east, y_offset, x_offset in spans:
        x0, y0, x1, y1, half = segments[index]
        dx, dy = x1 - x0, y1 - y0
        per_length_squared = 1 / max(dx * dx + dy * dy, 1e-12)
        for row in range(south, north):
            for column in range(west, east):
                x, y = column + x_offset - x0, row + y_offset - y0
                t = min(max((x * dx + y * dy) * per_length_squared, 0.0), 1.0)
                away = np.sqrt((x - t * dx) ** 2 + (y - t * dy) ** 2) - half
                nearest[row, column] = min(nearest[row, column], away)


def distance_to_segments(
    grid: Grid,
    starts: np.ndarray,
    ends: np.ndarray,
    half_m: np.ndarray | float,
    reach_m: float,
    part: tuple[range, range] | None = None,
) -> np.ndarray:
    """Return each sample's signed distance in metres to the nearest of some thick segments.

    Segments run from `starts` to `ends`, the shorter way round a wrapping map, and have the
    half-width `half_m`. The result [y, x] is negative inside one, and capped at `reach_m`. It
    covers the rows and columns in `part`, or else the whole grid.
    """
    rows, columns = part or map(range, grid.shape)
    offsets = grid.shortest((ends - starts).real, (ends - starts).imag)
    places = starts.real, starts.imag, starts.real + offsets[0], starts.imag + offsets[1]
    segments = np.column_stack(np.broadcast_arrays(*places, half_m)).astype(float) / grid.cell_m
    reach = reach_m / grid.cell_m
    spans = segment_spans(grid, segments[:, :4], segments[:, 4] + reach + 1, rows, columns)
    nearest = np.full((len(rows), len(columns)), reach, np.float32)
    _stamp_segment_distances(segments, spans, nearest)
    nearest *= np.float32(grid.cell_m)
    return nearest


@kernel
def _euclidean_transform(inside: np.ndarray, out: np.ndarray) -> None:
    """Exact distance transform in cells (Meijster et al. 2000), five times as fast as SciPy's."""
    rows, columns = inside.shape
    out[0] = inside[0] * np.float32(rows + columns)
    for y in range(1, rows):
        for x in range(columns):
            out[y, x] = (out[y - 1, x] + 1) * inside[y, x]
    for y in range(rows - 2, -1, -1):
        for x in range(columns):
            out[y, x] = min(out[y, x], out[y + 1, x] + 1)
    # Along each row, take the lower envelope of the parabolas (x - i)^2 + column_distance[i]^2.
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
    """Return each sample's distance in metres to the nearest sample where `inside` is False.

    With `edges`, whatever lies beyond a non-wrapping edge counts as outside. Across a wrapping
    edge, the search reaches a quarter of the map's size. The result is capped at the map's size.
    """
    margins = [(max(grid.resolution // 4, 2) if wraps else 1,) * 2 for wraps in grid.wrap]
    framed = np.pad(inside, margins, mode="wrap")
    for lines, wraps in zip((framed, framed.T), grid.wrap, strict=True):
        if not wraps:
            lines[[0, -1]] = not edges
    _euclidean_transform(framed, found := np.empty(framed.shape, np.float32))
    own = found[tuple(slice(margin, -margin) for margin, _ in margins)]
    return np.minimum(own * np.float32(grid.cell_m), np.float32(grid.size_m))
