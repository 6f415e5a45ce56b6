"""The rivers of a tile, cut along the base's lines at their true widths.

    bed  = level - depth * (1 - (r / half_width)^2)       in the water, as on the base
    bank = between level + a low lip and level + 0.7 gap   at the distance `gap` from the water

The base widens a narrow river to its own cells. Raising the ground to the lip fills that wider bed,
and leaves a flood plain. The level is that of the line, in steps and pools where the cells can show
them (water/falls/steps.py), so it never rises downstream. Land that may not change gets a film of
water instead. Lengths are in metres, and all constants are set by eye.
"""

import numpy as np

from ...algorithms.planar.distances import segment_spans
from ...core.grid import smoothstep
from ...core.jit import kernel
from ...schema.water import dry_share, half_width
from ...terrain.water.channels import ABOVE_SEA_M
from ...terrain.water.falls.steps import Units, step_and_pool
from .context import Context
from .courses import DEPTH, LEVEL, NUMBER, UNITS, WIDTH, smooth_segments
from .tile import Tile

# How far from the water a river shapes the ground, in the base's cells.
_REACH = 2.4
# Banks wander outward by up to this share of the half-width, so no narrow river breaks up. The
# first few metres of the width do so over a short distance, and the rest over a long one.
_SWELL, _NARROW_M, _SHORT_M, _LONG_M = 0.3, 4, 14, 260
# The size of the boulders in rapids. Cells of over half that show none.
_BOULDER_M = 1.6
# What a gorge's wall may add to the slope of a bank, and the slope of a levee's back.
_CLIFF, _LEVEE = 3, 0.6
_FAR_M = np.float32(1e4)


@kernel
def _draw(
    segments: np.ndarray,
    spans: np.ndarray,
    reach: float,
    narrow: float,
    swell: np.ndarray,
    out: np.ndarray,
) -> None:
    """Draw segments [n, start or end, value] into `out` [y, x, value].

    A segment has x, y and half-width in cells, then level, depth, width, its river's number and its
    `Units`. `swell` [2, y, x] widens the half-width up to `narrow`, and the rest of it. The values
    of `out` are the distance from the water, the nearest level, the nearest river, the water's
    depth, three sums for weighted means of level and depth, and then the nearest river's width, the
    factor by which its pools deepen it, and its room for boulders.
    """
    for index, south, north, west, east, y_offset, x_offset in spans:
        x0, y0, half0, level0, depth0, width, number, phase0 = segments[index, 0, :8]
        x1, y1, half1, level1, depth1, _, _, phase1 = segments[index, 1, :8]
        count, top, draw, drop, _, ramp, rockiness, strength = segments[index, 0, 9:]
        dx, dy = x1 - x0, y1 - y0
        squared = max(dx * dx + dy * dy, 1e-12)
        length, per_squared, per_reach = np.sqrt(squared), 1 / squared, 1 / reach
        for row in range(south, north):
            for column in range(west, east):
                x, y = column + x_offset - x0, row + y_offset - y0
                t = min(max((x * dx + y * dy) * per_squared, 0.0), 1.0)
                away = np.sqrt((x - t * dx) ** 2 + (y - t * dy) ** 2)
                half = half0 + t * (half1 - half0)
                inner = min(half, narrow)
                half += inner * swell[0, row, column] + (half - inner) * swell[1, row, column]
                if away - half >= reach:
                    continue
                level, depth = level0 + t * (level1 - level0), depth0 + t * (depth1 - depth0)
                stepped, deepening, rocks = level, 1.0, 0.0
                if strength > 0 and away < 2 * half:
                    across = min(max((y * dx - x * dy) / (length * half), -1.0), 1.0)
                    phase = phase0 + t * (phase1 - phase0)
                    drops, pool = step_and_pool(phase, count, across, draw, ramp)
                    # The steps fade out on the banks.
                    shown = strength * min(2.5 - 1.25 * away / half, 1.0)
                    stepped += shown * (top - drop * drops - level)
                    deepening += shown * (pool * (1.1 + min(0.5 * drop / depth, 1.0)) - 0.55)
                    half = max(half * (1 + 0.3 * shown * (pool - 0.6)), min(half, 1.0))
                    # Boulders leave the middle of the stream open.
                    aside = min(max(4 * abs(across) - 0.8, 0.0), 1.0)
                    rocks = shown * rockiness * (1 - 0.7 * pool) * aside
                gap, known = away - half, out[row, column]
                # The nearest bank wins, but a tributary never overwrites its trunk's water.
                if gap < known[0] and (known[0] >= 0 or known[2] == number):
                    known[0], known[1], known[2] = gap, stepped, number
                    known[7], known[8], known[9] = width, deepening, rocks
                if gap < 0:
                    known[3] = max(known[3], depth * (1 - (away / half) ** 2))
                # Inverse distance weighting, so that the banks have no step between two reaches.
                share = max(gap, 0.0) * per_reach
                weight = length * ((1 - share) / (share + 0.05)) ** 4
                known[4] += weight
                known[5] += weight * level
                known[6] += weight * depth


def _steps_near(context: Context, tile: Tile) -> np.ndarray:
    """Return the river steps, less most of those that are too far off to touch the tile."""
    steps, grid = context.river_steps, tile.grid
    spare_m = steps[:, :, WIDTH].max(initial=0) + (_REACH + 6) * context.grid.cell_m
    for along, span, wraps in zip((1, 0), tile.spans, grid.wrap, strict=True):
        if not wraps:
            places = steps[:, 1, along]
            low_m, high_m = span.start * grid.cell_m - spare_m, span.stop * grid.cell_m + spare_m
            steps = steps[(places > low_m) & (places < high_m)]
    return steps


def _segment_table(segments: np.ndarray, cell_m: float) -> np.ndarray:
    """Return the segments as `_draw` takes them, with units that these cells can show."""
    values = np.moveaxis(segments, -1, 0)
    units = Units(*values[UNITS:])
    cells = np.maximum(units.length_m / cell_m, 1e-3)
    units = units._replace(
        ramp=np.maximum(units.ramp, np.minimum(1.3 / cells, 0.6)),
        strength=units.strength * smoothstep(2.5, 5, cells),
    )
    sizes = (each / cell_m for each in (*values[:2], half_width(values[WIDTH], cell_m)))
    return np.stack([*sizes, *values[[LEVEL, DEPTH, WIDTH, NUMBER]], *units], -1)


def _boulders(context: Context, tile: Tile) -> np.ndarray:
    """Return the height in metres of the boulders that a rocky bed would have at each sample."""
    shown = float(smoothstep(_BOULDER_M / 2, _BOULDER_M / 4, np.array(tile.grid.cell_m)))
    if not shown:
        return np.zeros(tile.shape, np.float32)
    lumps = tile.noise(context.recipe["seed"], "river boulders", 1.5 * _BOULDER_M, 1, 0.4)
    return np.float32(0.55 * _BOULDER_M * shown) * np.sqrt(smoothstep(0.5, 2, lumps))


class Rivers:
    """The samples of a tile that lie near a river, and the nearest river's measures at each."""

    def __init__(self, context: Context, tile: Tile) -> None:
        grid, self._base_cell_m = tile.grid, context.grid.cell_m
        self._cell_m, self._sea_m = grid.cell_m, grid.sea_level_m
        self._eroded = context.recipe.section("erosion").freedom
        ratio = self._base_cell_m / grid.cell_m
        segments = smooth_segments(_steps_near(context, tile), int(np.clip(ratio // 2, 1, 4)))
        table = _segment_table(segments, grid.cell_m)
        margins = 1.15 * (1 + _SWELL) * table[..., 2].max(axis=1, initial=0) + _REACH * ratio + 1
        spans = segment_spans(grid, table[..., :2].reshape(-1, 4), margins, *tile.spans)
        self.bank_m = np.full(tile.shape, _FAR_M)
        self._near, found = np.empty(0, np.intp), np.empty((0, 10))
        if len(spans):
            drawn = np.zeros((*tile.shape, 10))
            drawn[..., 0] = _REACH * ratio
            scales_m = (max(each, 5 * grid.cell_m) for each in (_SHORT_M, _LONG_M))
            gains = (1, 0.45, 0.5, 0.35)[: 2 + 2 * (grid.cell_m < _BOULDER_M / 2)]
            noise = [tile.noise(context.recipe["seed"], "banks", e, *gains) for e in scales_m]
            swell = np.float32(_SWELL) * smoothstep(-1.5, 2.5, np.stack(noise))
            _draw(table, spans, _REACH * ratio, _NARROW_M / grid.cell_m, swell, drawn)
            self._near = np.flatnonzero(drawn[..., 4] > 0)
            found = drawn.reshape(-1, 10)[self._near]
            is_wet = found[:, 3] > 0
            found[:, 3] *= found[:, 8]
            found[:, 3] -= is_wet * found[:, 9] * _boulders(context, tile).take(self._near)
        found[:, 5:7] /= found[:, 4:5]
        found[:, 0] *= grid.cell_m
        self._gap_m, self._level, _, self._water_m, _, self._plain, self._depth = np.array(
            found.T[:7], np.float32, order="C"
        )
        self.dry_bed = np.zeros(tile.shape, np.uint8)
        self.dry_bed.flat[self._near] = dry_share(found[:, 7], grid.cell_m)
        self.bank_m.flat[self._near] = self._gap_m

    def carved(self, height: np.ndarray, free: np.ndarray, headroom_m: np.ndarray) -> np.ndarray:
        """Return the heights with beds and banks. None is raised by more than `headroom_m`."""
        ground, gap_m = height.take(self._near), np.maximum(self._gap_m, 0)
        cells = gap_m * np.float32(1 / self._base_cell_m)
        level = self._level + (self._plain - self._level) * smoothstep(0, 0.5, cells)
        lowest = level - self._water_m
        if self._sea_m is not None:
            lowest = np.maximum(lowest, np.minimum(ground, np.float32(self._sea_m + ABOVE_SEA_M)))
        # Past a low bank the ground may stand as a cliff, so gorges keep their walls.
        beyond_m = np.maximum(gap_m - np.maximum(3 * self._depth, np.float32(self._cell_m)), 0)
        highest = lowest + np.float32(0.7) * gap_m + np.float32(_CLIFF) * beyond_m
        lowest += (
            np.float32(0.45)
            * self._depth
            * gap_m
            / (gap_m + np.float32(1.2) * self._depth + np.float32(1e-6))
        )
        # A survey has no wide bed to fill, so there the lip is only a narrow levee.
        lowest -= np.float32(_LEVEE * (1 - self._eroded)) * beyond_m
        raised = np.minimum(np.maximum(lowest - ground, 0), headroom_m.take(self._near))
        change = (raised - np.maximum(ground - highest, 0)) * smoothstep(_REACH, 1, cells)
        result = height.copy()
        result.flat[self._near] = ground + free.take(self._near) * change
        return result

    def surface(self, height: np.ndarray, free: np.ndarray) -> np.ndarray:
        """Return the rivers' surface, which runs on under their banks and is -inf elsewhere."""
        ground, water_m = height.take(self._near), self._water_m
        # Over a bed that could not be shaped, the water thins toward its banks and never runs dry.
        deepest_m = water_m * (np.float32(0.3) + np.float32(2.7) * free.take(self._near))
        within = self._level.clip(ground + np.float32(0.1) * water_m, ground + deepest_m)
        beside = np.where(self._gap_m < 3 * self._cell_m, np.minimum(self._level, ground), -np.inf)
        result = np.full(height.shape, -np.inf, np.float32)
        result.flat[self._near] = np.where(water_m > 0, within, beside)
        return result
