"""The ground that rivers rework as they are laid: flood plains, bars, oxbows and new land.

Where a channel once lay, it leaves the ground at the height z of its flood plain, with a ridge
along each bank. At the distance d < R outside the bank, all in metres:

    height = clip(height, z - 0.06 a, z + 0.7 a),    a = d / (1 - d / R)

So the outer side of a bend is a steep cut bank, and the inner side a ridge that falls gently to the
older plain. Channels are drawn from the oldest to the youngest, and each erases what it crosses.
Lines cross the edges that wrap. All constants are set by eye.
"""

from functools import cached_property

import numpy as np

from ...algorithms.planar.polylines import clamp_to_map, sample_at
from ...core.filtering import gaussian
from ...core.grid import smoothstep
from ...core.jit import kernel
from ...core.stage import Arrays
from ...core.wrapping import index_range
from ...schema.water import Water
from .course import RiverTerrain

_CUT_BANK, _RIDGE_FLANK = 0.7, 0.06
_FAR = np.float32(1e9)


@kernel
def _near_line(
    line: np.ndarray,
    half: np.ndarray,
    reach: float,
    scratch: np.ndarray,
    wrap_y: bool,
    wrap_x: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """See `Floodplains.near`. Lengths are in cells, and `scratch` [y, x, 2] is left as it was."""
    rows, columns, _ = scratch.shape
    found = [0][:0]
    for index in range(len(line) - 1):
        x0, y0, x1, y1 = (
            line[index].real,
            line[index].imag,
            line[index + 1].real,
            line[index + 1].imag,
        )
        dx, dy, margin = x1 - x0, y1 - y0, max(half[index], half[index + 1]) + reach
        per_length = 1 / max(dx * dx + dy * dy, 1e-12)
        for y in index_range(y0, y1, margin, rows, wrap_y):
            row = y % rows
            for x in index_range(x0, x1, margin, columns, wrap_x):
                t = min(max(((x - x0) * dx + (y - y0) * dy) * per_length, 0.0), 1.0)
                gap = np.sqrt((x - x0 - t * dx) ** 2 + (y - y0 - t * dy) ** 2)
                gap -= half[index] + t * (half[index + 1] - half[index])
                if gap < reach:
                    column = x if 0 <= x < columns else x % columns
                    if scratch[row, column, 0] == _FAR:
                        found.append(row * columns + column)
                    if gap < scratch[row, column, 0]:
                        scratch[row, column, 0], scratch[row, column, 1] = gap, index + t
    cells, gaps, places = np.array(found), np.empty(len(found)), np.empty(len(found))
    flat = scratch.reshape(-1, 2)
    for index, cell in enumerate(cells):
        gaps[index], places[index], flat[cell, 0] = flat[cell, 0], flat[cell, 1], _FAR
    return cells, gaps, places


@kernel
def _plane(
    near: tuple[np.ndarray, np.ndarray, np.ndarray],
    forms: np.ndarray,
    reach_m: float,
    free: np.ndarray,
    ground: np.ndarray,
    bars: np.ndarray,
    oxbows: np.ndarray,
) -> None:
    """Draw one channel into flat maps. `forms` has a row of the arguments of `sweep` per point."""
    cells, gaps_m, places = near
    for index, cell in enumerate(cells):
        point = min(int(places[index]), len(forms) - 2)
        t, gap_m, weight = places[index] - point, gaps_m[index], free[cell]
        before, after = forms[point], forms[point + 1]
        half_m, plain_m = before[0], before[1] + t * (after[1] - before[1])
        ridge_m, bare = (
            before[2] + t * (after[2] - before[2]),
            before[3] + t * (after[3] - before[3]),
        )
        if gap_m > 0:
            allowance_m, bank_m = gap_m / max(1 - gap_m / reach_m, 1e-6), plain_m + ridge_m
            lowest_m = bank_m - _RIDGE_FLANK * allowance_m
            height_m = min(max(ground[cell], lowest_m), bank_m + _CUT_BANK * allowance_m)
        else:
            inward = min(-gap_m / (0.7 * half_m), 1.0)
            height_m = plain_m + ridge_m * (1 - inward * inward * (3 - 2 * inward))
        # A river cannot build its plain out over a drop.
        rise_m = min(height_m - ground[cell], max(before[4] - (height_m - ground[cell]), 0.0))
        ground[cell] += weight * rise_m
        covered = weight * min(max(0.5 - 3 * gap_m / reach_m, 0.0), 1.0)
        bars[cell] += covered * (bare - bars[cell])
        oxbows[cell] *= 1 - covered


class Floodplains:
    """Maps [y, x] that each river changes in turn, so that a tributary finds its trunk's plain.

    Attributes:
        land: The terrain. Its `filled` is reshaped in place, and a delta also changes its water.
        floor: The unfilled heights, which count under standing water and in `lasting` basins.
        bars: The cover of bare sand and gravel, from 0 to 1.
        oxbows: The depth in metres of the cut-off loops, which are yet to be dug.
        marsh: The cover of marsh on deltas, from 0 to 1.
        new_land: The samples that rivers have laid down, on flood plains and deltas.
        load: The rivers' supply of sediment, which is 1 by default.
    """

    def __init__(
        self, land: RiverTerrain, lasting: np.ndarray, load: float, arrays: Arrays
    ) -> None:
        self.land, self.grid, self.load, self.floor = land, land.grid, load, arrays["height"]
        self.lasting, self._arrays = lasting, arrays
        self.bars, self.oxbows, self.marsh = (
            np.zeros(self.grid.shape, np.float32) for _ in range(3)
        )
        self.new_land = np.zeros(self.grid.shape, bool)

    @cached_property
    def free(self) -> np.ndarray:
        """How far a river may rework the ground, from 0 to 1. Shores must stand."""
        kept = ((self.land.kind != Water.NONE) | self.lasting).astype(np.float32)
        return smoothstep(0.1, 0, gaussian(kept, 2, self.grid.wrap)) * self.land.erosion_mask

    @cached_property
    def _scratch(self) -> np.ndarray:
        return np.full((*self.grid.shape, 2), _FAR)

    def at(self, values: np.ndarray, line: np.ndarray) -> np.ndarray:
        """Return a map's nearest samples to some points, which may lie beyond its edges."""
        return sample_at(values, self.grid, clamp_to_map(line, self.grid))

    def allowed(self, mask: str, line: np.ndarray) -> np.ndarray:
        """Return how far protection and the setting `mask` let a form arise at some points."""
        found = self.at(self.land.erosion_mask, line).astype(float)
        if (image := self._arrays.get(f"file.water.{mask}")) is None:
            return found
        coarse = self.grid.coarse()
        return found * sample_at(coarse.drape(image), coarse, clamp_to_map(line, coarse))

    def near(
        self, line: np.ndarray, half_m: np.ndarray, reach_m: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Find the samples within `reach_m` of a channel's banks.

        Returns:
            Their flat indices; their distance in metres from the bank, negative in the channel; and
            the fractional index of the nearest place on the line.
        """
        cell_m = self.grid.cell_m
        cells, gaps, places = _near_line(
            line / cell_m, half_m / cell_m, reach_m / cell_m, self._scratch, *self.grid.wrap
        )
        return cells, gaps * cell_m, places

    def sweep(
        self,
        line: np.ndarray,
        half_m: np.ndarray,
        plain_m: np.ndarray,
        ridge_m: np.ndarray,
        bare: np.ndarray,
        depth_m: np.ndarray,
    ) -> None:
        """Leave a flood plain where a channel of the depth `depth_m` lay."""
        reach_m = 2.5 * self.grid.cell_m + 0.5 * float(half_m.max()) + 2 * float(depth_m.max())
        forms = np.column_stack([half_m, plain_m, ridge_m, bare, 3 * depth_m])
        maps = (each.reshape(-1) for each in (self.free, self.land.filled, self.bars, self.oxbows))
        cells, gap_m, _ = near = self.near(line, half_m, reach_m)
        _plane(near, forms, reach_m, *maps)
        self.new_land.flat[cells[gap_m < 0.5 * reach_m]] = True

    def trough(
        self, line: np.ndarray, half_m: np.ndarray, depth_m: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the flat indices of an abandoned channel, and its depth at each."""
        cells, gap_m, places = self.near(line, half_m, 0)
        half_m, depth_m = (np.interp(places, np.arange(len(line)), e) for e in (half_m, depth_m))
        return cells, depth_m * (1 - (1 + gap_m / half_m) ** 2).clip(0) * self.free.flat[cells]

    def heights(self) -> np.ndarray:
        """Return the ground, on which the basins that hold no lake have silted up."""
        return np.where((self.land.kind != Water.NONE) | self.lasting, self.floor, self.land.filled)
