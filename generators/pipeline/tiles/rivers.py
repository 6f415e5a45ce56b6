"""The rivers of a tile, cut along the base's lines at their true widths.

    bed  = level - depth * (1 - (r / half_width)^2)       in the water, as on the base
    bank = between level + a low lip and level + 0.7 gap   at the distance `gap` from the water

The base widens a narrow river to its own cells. Raising the ground to the lip fills that wider bed,
and leaves a flood plain. The level is that of the line, so it never rises downstream. Land that may
not change gets a film of water instead. Lengths are in metres, and all constants are set by eye.
"""

import numpy as np

from ...algorithms.planar.distances import segment_spans
from ...core.grid import Grid, sample, smoothstep
from ...core.jit import kernel
from ...core.stage import Arrays
from ...schema.water import Water, half_width
from ...terrain.water.channels import ABOVE_SEA_M, channel_depth
from .context import Context
from .tile import Tile, catmull_rom

# How far from the water a river shapes the ground, in the base's cells.
_REACH = 2.4
_FAR_M = np.float32(1e4)


def _segments(grid: Grid, arrays: Arrays, pieces: int) -> np.ndarray:
    """Return [segment, start or end, value] with x, y, level, width and the river's number.

    Each step of a line is split into `pieces` along a Catmull-Rom spline. Steps that the base shows
    dry are left out: they run in a slot canyon, or under a causeway.
    """
    points, counts = arrays["rivers.points"].astype(float), arrays["rivers.table"][:, 0].astype(int)
    number, ends = np.arange(len(counts)).repeat(counts), counts.cumsum()
    x, y = points[:, 0].clip(0, grid.width_m), points[:, 1].clip(0, grid.length_m)
    is_wet = sample(arrays["water_kind"], grid, x, y) != Water.NONE
    index = np.flatnonzero((number[:-1] == number[1:]) & (is_wet[:-1] | is_wet[1:]))
    first, last = (ends - counts)[number[index]], ends[number[index]] - 1
    start = points[index]
    before, after, beyond = (
        points[each] - start
        for each in (np.maximum(index - 1, first), index + 1, np.minimum(index + 2, last))
    )
    for step in (before, after, beyond):
        step[:, 0], step[:, 1] = grid.shortest(step[:, 0], step[:, 1])
    t = np.linspace(0, 1, pieces + 1)[:, None]
    along = start[:, None] + t * after[:, None]
    w0, _, w2, w3 = catmull_rom(t)
    along[..., :2] = start[:, None, :2] + (
        w0 * before[:, None, :2] + w2 * after[:, None, :2] + w3 * beyond[:, None, :2]
    )
    along = np.dstack([along, number[index, None].repeat(pieces + 1, axis=1)])
    return np.stack([along[:, :-1], along[:, 1:]], axis=2).reshape(-1, 2, 5)


@kernel
def _draw(
    segments: np.ndarray, spans: np.ndarray, reach: float, swell: np.ndarray, out: np.ndarray
) -> None:
    """Draw segments [n, start or end, value] into `out` [y, x, value].

    A segment has x, y and half-width in cells, then level, depth and its river's number. `swell`
    varies the width. The values of `out` are the distance from the water, the nearest level, the
    nearest river, the water's depth, and three sums for weighted means of level and depth.
    """
    for index, south, north, west, east, y_offset, x_offset in spans:
        x0, y0, half0, level0, depth0, number = segments[index, 0]
        x1, y1, half1, level1, depth1, _ = segments[index, 1]
        dx, dy = x1 - x0, y1 - y0
        squared = max(dx * dx + dy * dy, 1e-12)
        length, per_squared, per_reach = np.sqrt(squared), 1 / squared, 1 / reach
        for row in range(south, north):
            for column in range(west, east):
                x, y = column + x_offset - x0, row + y_offset - y0
                t = min(max((x * dx + y * dy) * per_squared, 0.0), 1.0)
                away = np.sqrt((x - t * dx) ** 2 + (y - t * dy) ** 2)
                half = (half0 + t * (half1 - half0)) * swell[row, column]
                gap = away - half
                if gap >= reach:
                    continue
                level, depth = level0 + t * (level1 - level0), depth0 + t * (depth1 - depth0)
                known = out[row, column]
                # The nearest bank wins, but a tributary never overwrites its trunk's water.
                if gap < known[0] and (known[0] >= 0 or known[2] == number):
                    known[0], known[1], known[2] = gap, level, number
                if gap < 0:
                    known[3] = max(known[3], depth * (1 - (away / half) ** 2))
                # Inverse distance weighting, so that the banks have no step between two reaches.
                share = max(gap, 0.0) * per_reach
                weight = length * ((1 - share) / (share + 0.05)) ** 4
                known[4] += weight
                known[5] += weight * level
                known[6] += weight * depth


class Rivers:
    """The samples of a tile that lie near a river, and the nearest river's measures at each."""

    def __init__(self, context: Context, tile: Tile) -> None:
        grid, self._base_cell_m = tile.grid, context.grid.cell_m
        self._cell_m, self._sea_m = grid.cell_m, grid.sea_level_m
        ratio = self._base_cell_m / grid.cell_m
        segments = _segments(context.grid, context.arrays, int(np.clip(ratio // 2, 1, 4)))
        x, y, level, width, number = segments.transpose(2, 0, 1)
        half = half_width(width, grid.cell_m) / grid.cell_m
        table = np.stack(
            [x / grid.cell_m, y / grid.cell_m, half, level, channel_depth(width), number], -1
        )
        margins = 1.3 * half.max(axis=1, initial=0) + _REACH * ratio + 1
        spans = segment_spans(grid, table[..., :2].reshape(-1, 4), margins, *tile.spans)
        self.bank_m = np.full(tile.shape, _FAR_M)
        self._near, found = np.empty(0, np.intp), np.empty((0, 7))
        if len(spans):
            drawn = np.zeros((*tile.shape, 7))
            drawn[..., 0] = _REACH * ratio
            # Banks wander, but only outward, so that no narrow river breaks up.
            noise = tile.noise(context.recipe["seed"], "banks", max(14, 5 * grid.cell_m), 1, 0.5)
            _draw(
                table,
                spans,
                _REACH * ratio,
                1 + np.float32(0.3) * smoothstep(-1.2, 2.2, noise),
                drawn,
            )
            self._near = np.flatnonzero(drawn[..., 4] > 0)
            found = drawn.reshape(-1, 7)[self._near]
        found[:, 5:] /= found[:, 4:5]
        found[:, 0] *= grid.cell_m
        self._gap_m, self._level, _, self._water_m, _, self._plain, self._depth = np.array(
            found.T, np.float32, order="C"
        )
        self.bank_m.flat[self._near] = self._gap_m

    def carved(self, height: np.ndarray, free: np.ndarray, headroom_m: np.ndarray) -> np.ndarray:
        """Return the heights with beds and banks. None is raised by more than `headroom_m`."""
        ground, gap_m = height.take(self._near), np.maximum(self._gap_m, 0)
        cells = gap_m * np.float32(1 / self._base_cell_m)
        level = self._level + (self._plain - self._level) * smoothstep(0, 0.5, cells)
        lowest = level - self._water_m
        if self._sea_m is not None:
            lowest = np.maximum(lowest, np.minimum(ground, np.float32(self._sea_m + ABOVE_SEA_M)))
        highest = lowest + gap_m * (np.float32(0.7) + np.float32(0.4) * cells)
        lowest += (
            np.float32(0.45)
            * self._depth
            * gap_m
            / (gap_m + np.float32(1.2) * self._depth + np.float32(1e-6))
        )
        raised = np.minimum(np.maximum(lowest - ground, 0), headroom_m.take(self._near))
        change = (raised - np.maximum(ground - highest, 0)) * smoothstep(_REACH, 1, cells)
        result = height.copy()
        result.flat[self._near] = ground + free.take(self._near) * change
        return result

    def surface(self, height: np.ndarray) -> np.ndarray:
        """Return the rivers' surface, which runs on under their banks and is -inf elsewhere."""
        ground, water_m = height.take(self._near), self._water_m
        # Over a bed that could not be shaped, the water thins toward its banks and never runs dry.
        within = self._level.clip(ground + np.float32(0.1) * water_m, ground + 3 * water_m)
        beside = np.where(self._gap_m < 3 * self._cell_m, np.minimum(self._level, ground), -np.inf)
        result = np.full(height.shape, -np.inf, np.float32)
        result.flat[self._near] = np.where(water_m > 0, within, beside)
        return result
