"""Rasterises rivers, and carves their beds and banks.

    depth = 0.38 * sqrt(width)
    bed   = level - depth * (1 - (r / half_width)^2)

Lengths are in metres, and r is the distance from the centre line. The parabola continues beyond the
water as the bank, and its effect fades out within three cells. Beds stay above sea level, and
channels cross edges that wrap.

That depth grows more slowly than width is from Leopold and Maddock (1953). The exponent and all
constants are set by eye.
"""

import numpy as np

from ...core.grid import Grid, smoothstep
from ...core.jit import kernel
from ...core.wrapping import index_range
from ...schema.water import Water, dry_share, half_width

_BANK_CELLS = 3
# River beds stay this far above sea level, so that no bed is mistaken for sea.
ABOVE_SEA_M = 0.02


def channel_depth(width_m: np.ndarray) -> np.ndarray:
    """Return the depth in metres of a river of this width."""
    return 0.38 * np.sqrt(width_m)


@kernel
def _rasterise_river(
    points: np.ndarray,
    number: int,
    bank_cells: int,
    gap: np.ndarray,
    level: np.ndarray,
    width: np.ndarray,
    owner: np.ndarray,
    wrap_y: bool,
    wrap_x: bool,
) -> None:
    """Draw one river into the four rasters.

    `points` has rows of x, y and half-width in cells, then level and width in metres.
    """
    rows, columns = gap.shape
    for index in range(len(points) - 1):
        x0, y0, half, level0, width0 = points[index]
        x1, y1, half1, level1, width1 = points[index + 1]
        dx, dy, reach = x1 - x0, y1 - y0, half + bank_cells + 1
        per_length = 1 / max(dx * dx + dy * dy, 1e-12)
        for y in index_range(y0, y1, reach, rows, wrap_y):
            for x in index_range(x0, x1, reach, columns, wrap_x):
                cell = y % rows, x % columns
                t = min(max(((x - x0) * dx + (y - y0) * dy) * per_length, 0.0), 1.0)
                bank_distance = np.sqrt((x - x0 - t * dx) ** 2 + (y - y0 - t * dy) ** 2)
                bank_distance -= half + t * (half1 - half)
                # The nearest bank wins, but a tributary never overwrites its trunk's water.
                if bank_distance < gap[cell] and (gap[cell] >= 0 or owner[cell] == number):
                    gap[cell], owner[cell] = bank_distance, number
                    level[cell] = level0 + t * (level1 - level0)
                    width[cell] = width0 + t * (width1 - width0)


class Channels:
    """Rasters [y, x] that describe the nearest river, up to `bank_cells` from its water."""

    def __init__(self, grid: Grid, bank_cells: int = _BANK_CELLS) -> None:
        self.grid, self._bank_cells = grid, bank_cells
        # The signed distance in cells from the nearest river's bank, negative in the water.
        self.gap = np.full(grid.shape, bank_cells, np.float32)
        # That river's water level in metres, and its index, which is -1 far from any river.
        self.level = np.zeros(grid.shape, np.float32)
        self.owner = np.full(grid.shape, -1, np.int32)
        self._width = np.zeros(grid.shape, np.float32)

    def add(self, number: int, line: np.ndarray, level_m: np.ndarray, width_m: np.ndarray) -> None:
        """Rasterise the river with the index `number`. Add trunks before their tributaries."""
        cell_m = self.grid.cell_m
        place, half = line / cell_m, half_width(width_m, cell_m) / cell_m
        points = np.column_stack([place.real, place.imag, half, level_m, width_m])
        rasters = self.gap, self.level, self._width, self.owner
        _rasterise_river(points, int(number), self._bank_cells, *rasters, *self.grid.wrap)

    def hollow(self, at: tuple[np.ndarray, ...]) -> np.ndarray:
        """Return the depth at some samples in the water, as a share of that in mid-stream."""
        half = half_width(self._width[at], self.grid.cell_m) / self.grid.cell_m
        return 1 - (1 + self.gap[at] / half) ** 2

    def dry_bed(self, kind: np.ndarray) -> np.ndarray:
        """Return the map `DRY_BED`, given `water_kind`."""
        at, found = (kind == Water.RIVER) & (self.owner >= 0), np.zeros(kind.shape, np.uint8)
        found[at] = dry_share(self._width[at], self.grid.cell_m)
        return found

    def _sections(self, standing: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return the mask of samples near rivers, and their gap, half-width, level and depth.

        The gap and the half-width are in cells. The mask leaves out standing water.
        """
        near = (self.owner >= 0) & ~standing
        width_m, cell_m = self._width[near], self.grid.cell_m
        half = half_width(width_m, cell_m) / cell_m
        return near, self.gap[near], half, self.level[near], channel_depth(width_m)

    def cut(self, height: np.ndarray, standing: np.ndarray) -> np.ndarray:
        """Return the heights with beds carved and low banks raised, except in `standing` water."""
        near, gap, half, level, depth = self._sections(standing)
        bed = level - depth * (1 - (1 + gap / half) ** 2)
        if self.grid.sea_level_m is not None:
            bed = np.maximum(bed, self.grid.sea_level_m + ABOVE_SEA_M)
        # A river that the grid shows too wide gets steeper banks, which spares its valley's walls.
        cell_m = self.grid.cell_m
        widened = 2 * half * cell_m / self._width[near]
        bank = bed + 0.3 * cell_m * widened * np.maximum(gap - 0.5, 0) ** 2
        shaped = height[near].clip(np.minimum(bed, level + depth / 3), bank)
        result = height.copy()
        result[near] += smoothstep(_BANK_CELLS, 1.5, gap) * (shaped - height[near])
        return result

    def surface(self, height: np.ndarray, filled: np.ndarray, standing: np.ndarray) -> np.ndarray:
        """Return the rivers' surface, which runs on under their banks and is -inf elsewhere."""
        near, gap, half, level, depth = self._sections(standing)
        ground = height[near]
        # Where protected land has no carved bed, drape a thin film of water that tapers to the
        # banks, so that the river never runs dry.
        ponded = np.where(gap < 0, filled[near].clip(ground, ground + 3 * depth), ground)
        thinning = ponded - 4 * depth * gap / half
        film = np.where(gap < 0, ground - 0.1 * depth * gap / half, -np.inf)
        result = np.full(height.shape, -np.inf, np.float32)
        result[near] = np.maximum(np.minimum(level, thinning), film)
        return result
