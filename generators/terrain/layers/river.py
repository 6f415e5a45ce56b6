"""The river layer, which carves a valley along a drawn curve and puts a spring at its head.

At the distance s along the curve, in metres like all lengths here:

    bed(s) = min over t <= s of (ground(t) - depth - 0.002 * (s - t))

The bed is then smoothed. On land it stays at least 0.5 m above sea level. The curve is extended
along the natural drainage until the ground is lower than the bed. The water itself comes from the
water stage.
"""

from dataclasses import dataclass

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import route
from ...algorithms.flow.tracing import trace_downstream
from ...algorithms.planar.polylines import (
    arc_lengths,
    cells_at,
    cells_to_polyline,
    clamp_to_map,
    sample_at,
    smooth,
    unwrap_near,
)
from ...core import portable
from ...core.grid import Grid, smoothstep
from ...core.settings import metres, number
from .curves import CurveLayer, perlin_in
from .layer import LayerInput, Patch, with_default

# The bed's minimum gradient, and the slopes of its levees toward the river and away from it.
_MIN_GRADIENT, _BANK_SLOPE, _OUTER_BANK_SLOPE = 0.002, 0.06, 1.0
_ABOVE_SEA_M = 0.5


def _bank_m(grid: Grid, width_m: float) -> float:
    """Return the distance from the centre line to the crest of a levee."""
    return max(0.03 * width_m, 3 * grid.cell_m)


def _bed(line: np.ndarray, ground: LayerInput, depth_m: float, width_m: float) -> np.ndarray:
    """Return heights along a line that lie under the land and never rise."""
    grid, along = ground.grid, arc_lengths(line)
    land = sample_at(ground.height, grid, clamp_to_map(line, grid)).astype(float)
    # Cut below the lower of both banks, so that a river on a hillside needs no embankment.
    aside = 1j * portable.cis(portable.angle(np.gradient(line))) * _bank_m(grid, width_m)
    banks = (
        sample_at(ground.height, grid, clamp_to_map(line + side * aside, grid)) for side in (-1, 1)
    )
    cut = np.min([land, *banks], axis=0) - depth_m * smoothstep(-0.2, 1, along / width_m)
    lowest = np.minimum.accumulate(cut + _MIN_GRADIENT * along)
    bed = np.minimum(smooth(lowest, 5), smooth(lowest, 1)) - _MIN_GRADIENT * along
    if grid.sea_level_m is None:
        return bed
    wet = land < grid.sea_level_m
    fall_m = _MIN_GRADIENT * np.maximum(along[wet.argmax() if wet.any() else -1] - along, 0)
    return np.where(wet, land, np.maximum(bed, grid.sea_level_m + _ABOVE_SEA_M + fall_m))


class _Drainage:
    """The D8 flow on the coarse grid, for orienting and extending a drawn line."""

    def __init__(self, ground: LayerInput) -> None:
        self.grid: Grid = ground.grid.coarse()
        land = self.grid.resample(ground.height)
        self._base_m = self.grid.base_m(land)
        self._filled = fill_depressions(land, self._base_m, self.grid.wrap)
        self._flow = route(self._filled, self._base_m, np.zeros_like(land), wrap=self.grid.wrap)

    def downhill(self, line: np.ndarray) -> np.ndarray:
        """Return the line, reversed if need be to start at its higher end."""
        first, last = sample_at(self._filled, self.grid, clamp_to_map(line[[0, -1]], self.grid))
        return line[::-1] if first < last else line

    def onward(self, end: complex, level_m: float) -> np.ndarray:
        """Return the flow path from `end` until the land is lower than a bed from `level_m`."""
        (start,) = cells_at(self.grid, clamp_to_map(np.array([end]), self.grid))
        sea = (self._filled <= self._base_m).ravel()
        cells = trace_downstream(start, self._flow.direction.ravel(), self._flow.steps, sea)
        line = cells_to_polyline(cells, self.grid)
        line += unwrap_near(end, line[:1], self.grid)[0] - line[0]
        above = self._filled.flat[cells] + _MIN_GRADIENT * arc_lengths(line) > level_m
        count = len(cells) if above.all() else int(above.argmin()) + 3
        return smooth(line[:count], 1.5)[1:] if len(cells) > 2 else line[:0]


@dataclass(frozen=True)
class River(CurveLayer):
    """A river from the higher end of a curve to the lower, in a valley that never rises"""

    kind = "river"

    blend: str = with_default("blend", "set")
    width_m: float = with_default("width_m", 600, CurveLayer)
    depth_m: float = metres(5, 0, 5000, "Depth", "How far its valley lies below the land, at least")
    spring_km2: float = number(
        1, 0.001, 1e6, "Spring", "Its source gives the rain of this much land", unit="km²"
    )

    def acts(self, after_erosion: bool) -> bool:
        # Erosion may move a river, so its course is cut again afterwards.
        return super().acts(after_erosion) or (after_erosion and super().acts(False))

    def lay(self, ground: LayerInput) -> Patch | None:
        grid, height, drainage = ground.grid, ground.height, _Drainage(ground)
        beds = []
        for drawn in self.paths(grid):
            if (
                len(
                    line := drawn[
                        portable.absolute(clamp_to_map(drawn, grid) - drawn) < grid.cell_m
                    ]
                )
                < 2
            ):
                continue
            line = drainage.downhill(line)
            dry = sample_at(height, grid, clamp_to_map(line, grid)) > grid.base_m(height)
            line = line[min(int(dry.argmax()), len(line) - 2) :]
            # A valley that ended with its curve would fill as a lake.
            level_m = _bed(line, ground, self.depth_m, self.width_m)[-1]
            line = np.r_[line, drainage.onward(line[-1], level_m)]
            beds.append((line, _bed(line, ground, self.depth_m, self.width_m)))
        if not (swept := self.sweep(grid, beds)):
            return None
        nearness, bed, window = swept
        height, base_m = height[window], grid.base_m(height)
        distance_m = (1 - nearness) * np.float32(self.reach_m(grid))
        floor = bed + np.float32(_BANK_SLOPE) * distance_m
        # Raise levees, so that the river does not escape down a lower valley that it crosses.
        beyond_m = np.maximum(distance_m - np.float32(_bank_m(grid, self.width_m)), 0)
        levee = np.maximum(floor - np.float32(_OUTER_BANK_SLOPE) * beyond_m - height, 0)
        levee *= smoothstep(0, 0.5, nearness) * (height > base_m)
        spurs = portable.tanh(
            0.7 * perlin_in(grid, window, ground.seed, 0.6 * self.width_m, 4, 0.45)
        )
        cut = np.maximum(height - floor, 0) * portable.power(
            np.minimum(1.03 * nearness, 1), 2.6 + 1.2 * spurs
        )
        springs = tuple((line[0].real, line[0].imag, self.spring_km2 * 1e6) for line, _ in beds)
        return Patch(height + levee - cut, smoothstep(0, 0.05, nearness), window, springs=springs)
