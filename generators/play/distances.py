"""Exact distances within a shape (Meijster et al. 2000). SciPy's take five times as long."""

import numpy as np

from ..grid import Grid
from ..jit import kernel


@kernel
def _measure(inside: np.ndarray, out: np.ndarray) -> None:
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


def room_m(inside: np.ndarray, grid: Grid, edges: bool = True) -> np.ndarray:
    """Return the distance to the nearest sample outside, or with `edges` to the map's end.

    Across an edge that wraps, it looks a quarter of the map far.
    """
    margins = [(max(grid.resolution // 4, 2) if wraps else 1,) * 2 for wraps in grid.wrap]
    framed = np.pad(inside, margins, mode="wrap")
    for lines, wraps in zip((framed, framed.T), grid.wrap, strict=True):
        if not wraps:
            lines[[0, -1]] = not edges
    _measure(framed, found := np.empty(framed.shape, np.float32))
    own = found[tuple(slice(margin, -margin) for margin, _ in margins)]
    return np.minimum(own * np.float32(grid.cell_m), np.float32(grid.size_m))
