"""Earthworks: cuts and fills terrain to a bed, such as a road's, with side slopes that blend in.

Beside a bed at the height z, at the distance d < R from its edge, all in metres:

    height = clip(height, z - a, z + a),  a = bank * d / (1 - d / R)
    R = min(2.5 * cell_m + 2.2 * depth_m, widest_cells * cell_m)

The allowance a grows without bound toward R, so a bank always meets the terrain. Where the limits
of two beds conflict, their mean is used. Banks cross the edges that wrap, and end at the others.
All constants are set by eye.
"""

import numpy as np

from ...core.grid import Grid
from ...core.jit import kernel
from ...core.strips import in_strips
from ...core.wrapping import index_range

_BANK_SLOPE, _WIDEST_BANK_CELLS = 0.45, 40


@kernel
def _stamp_limits(
    segments: np.ndarray,
    wraps: np.ndarray,
    banks: np.ndarray,
    height: np.ndarray,
    limits: np.ndarray,
) -> None:
    """Tighten `limits` around each segment, whose horizontal measures are in cells.

    Its four layers are the lowest and highest allowed height, the nearest bed's height, and the
    signed distance to that bed's edge.
    """
    _, rows, columns = limits.shape
    for x0, y0, x1, y1, half, reach, z0, z1, fills, kept in segments:
        dx, dy = x1 - x0, y1 - y0
        per_length_squared = 1 / max(dx * dx + dy * dy, 1e-12)
        for y in index_range(y0, y1, half + reach, rows, wraps[0]):
            row = y % rows
            for x in index_range(x0, x1, half + reach, columns, wraps[1]):
                t = min(max(((x - x0) * dx + (y - y0) * dy) * per_length_squared, 0.0), 1.0)
                away = np.sqrt((x - x0 - t * dx) ** 2 + (y - y0 - t * dy) ** 2) - half
                if away < reach:
                    column, z = x if 0 <= x < columns else x % columns, z0 + t * (z1 - z0)
                    z += kept * height[row, column]
                    allowance = banks[row, column] * max(away, 0) / (1 - away / reach)
                    limits[1, row, column] = min(limits[1, row, column], z + allowance)
                    if fills:
                        limits[0, row, column] = max(limits[0, row, column], z - allowance)
                        if away < limits[3, row, column]:
                            limits[2, row, column], limits[3, row, column] = z, away


def _apply_limits(
    height: np.ndarray, low: np.ndarray, high: np.ndarray, bed: np.ndarray, away: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    banks = np.where(low > high, (low + high) / 2, height.clip(low, high))
    return np.where(away <= 0, bed, banks), away <= 0


def cut_and_fill(
    height: np.ndarray,
    grid: Grid,
    ends: tuple[np.ndarray, np.ndarray],
    levels_m: tuple[np.ndarray, np.ndarray],
    half_m: np.ndarray | float,
    depth_m: np.ndarray,
    fills: np.ndarray | bool = True,
    bank: np.ndarray | float = _BANK_SLOPE,
    widest_cells: float = _WIDEST_BANK_CELLS,
    kept: np.ndarray | float = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """Grade the terrain to a bed along each of some segments.

    Args:
        height: The terrain in metres, [y, x].
        grid: Its grid.
        ends: The segments' starts and ends, as x + iy in metres from the south-west corner.
        levels_m: The bed's heights at the starts and at the ends.
        half_m: The bed's half-width, for all segments or for each.
        depth_m: The expected depth of cut or fill per segment, which sets the banks' width.
        fills: False where a segment may only lower the terrain, as under a bridge.
        bank: The rise over run of a bank where it leaves the bed, for all samples or for each.
        widest_cells: The greatest width of a bank.
        kept: For each segment, the share of the terrain's height that is added to its `levels_m`.
            Its bed then keeps that share of the terrain's slope.

    Returns:
        The new heights, and a mask of the beds of the segments that fill.
    """
    reach = (2.5 + 2.2 * depth_m / grid.cell_m).clip(max=widest_cells)
    places = [part / grid.cell_m for each in ends for part in (each.real, each.imag)]
    columns = np.broadcast_arrays(*places, half_m / grid.cell_m, reach, *levels_m, fills, kept)
    limits = np.empty((4, *grid.shape), np.float32)
    limits[:] = np.array([-1e9, 1e9, 0, 1e9], np.float32)[:, None, None]
    _stamp_limits(
        np.column_stack(columns).astype(float),
        np.array(grid.wrap),
        np.broadcast_to(np.asarray(bank, float) * grid.cell_m, grid.shape),
        np.ascontiguousarray(height, np.float32),
        limits,
    )
    return in_strips(_apply_limits, grid.shape, height, *limits)
