"""The sea, lakes and pools of a tile.

Each keeps the level that it has on the base, and its shore is where the fine ground meets that
level. A body's `presence` is its mask on the base, smoothed: 1 in open water, about 0.2 at the
first dry sample, and 0 a cell further on. Ground with less presence than that is raised above the
water, so that none leaks through a gap that the base did not show. All constants are set by eye.
"""

import numpy as np

from ...core.grid import smoothstep
from ...core.jit import kernel
from ...schema.water import Water
from ...terrain.detail.stencils import slope_of
from .context import Context
from .tile import Tile, b_spline, interpolate

# No water stands where the presence is below the first, and the rim ends at the second.
_SHORE, _RIM = 0.17, 0.02
# The least height of a rim above its water.
_FREEBOARD_M = 0.02
_FAR_M = np.float32(1e4)


@kernel
def _nearest_bodies(
    kinds: np.ndarray,
    levels: np.ndarray,
    rows: np.ndarray,
    north: np.ndarray,
    columns: np.ndarray,
    east: np.ndarray,
    kind: np.ndarray,
    level: np.ndarray,
    presence: np.ndarray,
) -> None:
    """Give each sample with some `presence` the body that weighs most among its 4 by 4 taps."""
    for y in range(len(rows)):
        for x in range(len(columns)):
            row, column, most = rows[y], columns[x], np.float32(0)
            if presence[y, x] == 0:
                continue
            if presence[y, x] == 1:
                kind[y, x], level[y, x] = kinds[row + 1, column + 1], levels[row + 1, column + 1]
                continue
            for j in range(4):
                for i in range(4):
                    if kinds[row + j, column + i] and north[y, j] * east[x, i] > most:
                        most = north[y, j] * east[x, i]
                        kind[y, x] = kinds[row + j, column + i]
                        level[y, x] = levels[row + j, column + i]
            total = np.float32(0)
            for j in range(4):
                for i in range(4):
                    if kinds[row + j, column + i] and levels[row + j, column + i] == level[y, x]:
                        total += north[y, j] * east[x, i]
            presence[y, x] = total


class StandingWater:
    """The nearest standing water at each sample: its `level`, and how surely it is there."""

    def __init__(self, context: Context, tile: Tile) -> None:
        arrays, self._cell_m = context.arrays, tile.grid.cell_m
        self._base_cell_m, self._sea_m = context.grid.cell_m, tile.grid.sea_level_m
        rows, columns = taps = tile.taps(context.grid.shape)
        kinds = tile.under(arrays["water_kind"], taps).astype(np.uint8)
        kinds[kinds == Water.RIVER] = Water.NONE
        levels = tile.under(arrays["water_level"], taps).astype(np.float32)
        self._kind, self.level = np.zeros(tile.shape, np.uint8), np.zeros(tile.shape, np.float32)
        self._presence = interpolate(kinds > 0, taps, b_spline)
        weights = rows.first, rows.weights(b_spline), columns.first, columns.weights(b_spline)
        _nearest_bodies(kinds, levels, *weights, self._kind, self.level, self._presence)
        # Where land may lie below the sea: behind dykes, and in and around lakes.
        self._is_sheltered = self._kind > Water.SEA
        if "inland" in arrays:
            self._is_sheltered |= tile.resample(arrays["inland"]) > 0

    def contained(self, height: np.ndarray, free: np.ndarray) -> np.ndarray:
        """Return the heights with a rim around all water, and no dry land below the sea."""
        past = (self._presence - np.float32(_SHORE)).clip(0)
        # The bed may fall ever more steeply from the shore, so the rim leaves real shores alone.
        bed_m = past * np.float32(0.1 * self._base_cell_m) + past * past * np.float32(
            30 * self._base_cell_m
        )
        lowest = self.level + (np.float32(_FREEBOARD_M) - bed_m)
        share = free * smoothstep(0, _RIM, self._presence) * smoothstep(0.5, 0.4, self._presence)
        height = height + share * np.maximum(lowest - height, 0)
        if self._sea_m is None:
            return height
        is_land = ~self._is_sheltered & (self._presence < _SHORE) & (free > 0)
        return np.where(is_land, np.maximum(height, np.float32(self._sea_m + _FREEBOARD_M)), height)

    def kind_over(self, height: np.ndarray) -> np.ndarray:
        """Return the `Water` class of the standing water over these heights."""
        return self._kind * ((height < self.surface(height)) & (self._presence > _RIM))

    def surface(self, height: np.ndarray) -> np.ndarray:
        """Return the water's surface. Where a lake has no rim, that slopes down to the ground."""
        spill = smoothstep(_SHORE, _RIM, self._presence) * (self._kind != Water.SEA)
        return self.level - spill * np.maximum(self.level - height, 0)

    def headroom_m(self, height: np.ndarray) -> np.ndarray:
        """Return how far a river may raise the ground, which is not at all at the water's edge."""
        inland = smoothstep(_SHORE, 0, self._presence)
        return (
            4 * np.maximum(height - self.level, 0)
            + inland * inland * np.float32(self._base_cell_m)
            + _FAR_M * (inland == 1)
        )

    def bank_m(self, height: np.ndarray) -> np.ndarray:
        """Return roughly how far each sample lies from the shore of a lake or pool."""
        if not (is_near := self._kind > Water.SEA).any():
            return np.full(height.shape, _FAR_M)
        run_m = (height - self.level) / np.maximum(slope_of(height, self._cell_m), np.float32(0.02))
        beyond_m = np.float32(2 * self._base_cell_m) * smoothstep(_SHORE, 0, self._presence)
        return np.where(is_near, np.maximum(run_m, beyond_m), _FAR_M)
