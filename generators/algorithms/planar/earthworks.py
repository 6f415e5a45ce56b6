"""Cuts and fills the land to a level bed, with banks that run out into it."""

import numpy as np

from ...core.grid import Grid
from ...core.jit import kernel
from ...core.strips import in_strips
from ...core.wrapping import span

# Rise over run at the foot of a bank. It steepens until it meets the land.
_BANK = 0.45
_WIDEST_BANK_CELLS = 40


@kernel
def _stamp(pieces: np.ndarray, wraps: np.ndarray, bank: float, limits: np.ndarray) -> None:
    """`limits` are the lowest and highest that land may be, the nearest bed, and its distance."""
    _, rows, columns = limits.shape
    for x0, y0, x1, y1, half, reach, z0, z1, fills in pieces:
        dx, dy = x1 - x0, y1 - y0
        per_length = 1 / max(dx * dx + dy * dy, 1e-12)
        for y in span(y0, y1, half + reach, rows, wraps[0]):
            row = y % rows
            for x in span(x0, x1, half + reach, columns, wraps[1]):
                t = min(max(((x - x0) * dx + (y - y0) * dy) * per_length, 0.0), 1.0)
                away = np.sqrt((x - x0 - t * dx) ** 2 + (y - y0 - t * dy) ** 2) - half
                if away < reach:
                    column, z = x if 0 <= x < columns else x % columns, z0 + t * (z1 - z0)
                    leeway = bank * max(away, 0) / (1 - away / reach)
                    limits[1, row, column] = min(limits[1, row, column], z + leeway)
                    if fills:
                        limits[0, row, column] = max(limits[0, row, column], z - leeway)
                        if away < limits[3, row, column]:
                            limits[2, row, column], limits[3, row, column] = z, away


def _within(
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
) -> tuple[np.ndarray, np.ndarray]:
    """Return the land with a bed along each stroke, and where the beds are.

    `depth_m` is how far a bed's rim may lie from the land. Under a bridge, nothing `fills`.
    """
    reach = (2.5 + 2.2 * depth_m / grid.cell_m).clip(max=_WIDEST_BANK_CELLS)
    places = [part / grid.cell_m for each in ends for part in (each.real, each.imag)]
    columns = np.broadcast_arrays(*places, half_m / grid.cell_m, reach, *levels_m, fills)
    limits = np.empty((4, *grid.shape), np.float32)
    limits[:] = np.array([-1e9, 1e9, 0, 1e9], np.float32)[:, None, None]
    _stamp(np.column_stack(columns).astype(float), np.array(grid.wrap), _BANK * grid.cell_m, limits)
    return in_strips(_within, grid.shape, height, *limits)
