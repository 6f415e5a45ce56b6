"""The upper envelope of flat-topped cones, from which cuts, fills and gorges are shaped.

height = max over the cones of (top - slope * max(warp * distance - flat, 0))
"""

import numpy as np

from ...core.grid import Grid
from ...core.jit import kernel
from ...core.wrapping import index_range

# The height where no cone reaches.
BELOW_ALL_M = -1e9


@kernel
def _stamp_cones(
    table: np.ndarray, warp: np.ndarray, wrap_y: bool, wrap_x: bool, out: np.ndarray
) -> None:
    """`table` has rows of x, y, top, slope, flat and reach, with lengths across in cells."""
    rows, columns = out.shape
    for index in range(len(table)):
        x0, y0, top, slope, flat, reach = table[index]
        for y in index_range(y0, y0, reach, rows, wrap_y):
            half = np.sqrt(max(reach * reach - (y - y0) ** 2, 0.0))
            row = y % rows
            for x in index_range(x0, x0, half, columns, wrap_x):
                column = x if 0 <= x < columns else x % columns
                away = np.sqrt((x - x0) ** 2 + (y - y0) ** 2) * warp[row, column]
                out[row, column] = max(out[row, column], top - slope * max(away - flat, 0.0))


def cones(
    grid: Grid,
    places: np.ndarray,
    top_m: np.ndarray | float,
    slope: np.ndarray | float,
    flat_m: np.ndarray | float,
    reach_m: np.ndarray | float,
    warp: np.ndarray | float = 1,
) -> np.ndarray:
    """Return the heights [y, x] of cones around places x + iy. Each ends at its `reach_m`.

    `flat_m` is the radius of a cone's top, and `warp` a map of the factor on all distances.
    """
    x, y, flat, reach = (each / grid.cell_m for each in (places.real, places.imag, flat_m, reach_m))
    values = np.broadcast_arrays(x, y, top_m, slope * grid.cell_m, flat, reach)
    out = np.full(grid.shape, BELOW_ALL_M, np.float32)
    warp = np.full(grid.shape, warp, np.float32)
    _stamp_cones(np.column_stack(values).astype(float), warp, *grid.wrap, out)
    return out
