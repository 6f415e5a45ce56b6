"""Rivers on the grid: each cell's nearest river, and the bed and banks that follow from it."""

import numpy as np

from ...core.grid import Grid, smoothstep
from ...core.jit import kernel
from ...core.wrapping import span
from ...schema.water import half_width

_BANK_CELLS = 3
# Rivers keep their beds this far above the sea, so that all land below its level is sea.
_ABOVE_SEA_M = 0.02


def depth_of(width_m: np.ndarray) -> np.ndarray:
    """Return a river's depth, which grows more slowly than its width (Leopold and Maddock 1953)."""
    return 0.38 * np.sqrt(width_m)


@kernel
def _stamp(
    points: np.ndarray,
    number: int,
    gap: np.ndarray,
    level: np.ndarray,
    width: np.ndarray,
    owner: np.ndarray,
    wrap_y: bool,
    wrap_x: bool,
) -> None:
    """`points` are rows of x, y and half-width in cells, then level and width in metres."""
    rows, columns = gap.shape
    for index in range(len(points) - 1):
        x0, y0, half, level0, width0 = points[index]
        x1, y1, half1, level1, width1 = points[index + 1]
        dx, dy, reach = x1 - x0, y1 - y0, half + _BANK_CELLS + 1
        per_length = 1 / max(dx * dx + dy * dy, 1e-12)
        for y in span(y0, y1, reach, rows, wrap_y):
            for x in span(x0, x1, reach, columns, wrap_x):
                cell = y % rows, x % columns
                t = min(max(((x - x0) * dx + (y - y0) * dy) * per_length, 0.0), 1.0)
                away = np.sqrt((x - x0 - t * dx) ** 2 + (y - y0 - t * dy) ** 2)
                away -= half + t * (half1 - half)
                # A tributary leaves its trunk's water as it is.
                if away < gap[cell] and (gap[cell] >= 0 or owner[cell] == number):
                    gap[cell], owner[cell] = away, number
                    level[cell] = level0 + t * (level1 - level0)
                    width[cell] = width0 + t * (width1 - width0)


class Channels:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        # Cells from the nearest river's bank, negative in the water.
        self.gap = np.full(grid.shape, _BANK_CELLS, np.float32)
        self.level = np.zeros(grid.shape, np.float32)
        self.owner = np.full(grid.shape, -1, np.int32)
        self._width = np.zeros(grid.shape, np.float32)

    def add(self, number: int, line: np.ndarray, level_m: np.ndarray, width_m: np.ndarray) -> None:
        cell_m = self._grid.cell_m
        place, half = line / cell_m, half_width(width_m, cell_m) / cell_m
        points = np.column_stack([place.real, place.imag, half, level_m, width_m])
        _stamp(points, number, self.gap, self.level, self._width, self.owner, *self._grid.wrap)

    def _sections(self, still: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return the cells by a river, with their gap, half-width in cells, level and depth."""
        near = (self.owner >= 0) & ~still
        width_m, cell_m = self._width[near], self._grid.cell_m
        half = half_width(width_m, cell_m) / cell_m
        return near, self.gap[near], half, self.level[near], depth_of(width_m)

    def cut(self, height: np.ndarray, still: np.ndarray) -> np.ndarray:
        """Return the land with a rounded bed in each channel, and banks that hold the water."""
        near, gap, half, level, depth = self._sections(still)
        bed = level - depth * (1 - (1 + gap / half) ** 2)
        if self._grid.sea_level_m is not None:
            bed = np.maximum(bed, self._grid.sea_level_m + _ABOVE_SEA_M)
        bank = bed + 0.3 * self._grid.cell_m * np.maximum(gap - 0.5, 0) ** 2
        shaped = height[near].clip(np.minimum(bed, level + depth / 3), bank)
        result = height.copy()
        result[near] += smoothstep(_BANK_CELLS, 1.5, gap) * (shaped - height[near])
        return result

    def surface(self, height: np.ndarray, filled: np.ndarray, still: np.ndarray) -> np.ndarray:
        """Return the rivers' surface, which runs on under their banks and is -inf elsewhere."""
        near, gap, half, level, depth = self._sections(still)
        ground = height[near]
        # On land that may not be cut, a river thins out toward its edge, and never runs dry.
        ponded = np.where(gap < 0, filled[near].clip(ground, ground + 3 * depth), ground)
        thinning = ponded - 4 * depth * gap / half
        film = np.where(gap < 0, ground - 0.1 * depth * gap / half, -np.inf)
        result = np.full(height.shape, -np.inf, np.float32)
        result[near] = np.maximum(np.minimum(level, thinning), film)
        return result
