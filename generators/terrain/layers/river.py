"""A river that keeps to the course that was drawn for it."""

from dataclasses import dataclass

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import route
from ...algorithms.flow.tracing import trace_downstream
from ...algorithms.noise.perlin import perlin
from ...algorithms.planar.polylines import (
    arc_lengths,
    cells_at,
    cells_to_polyline,
    clamp_to_map,
    nearest_to,
    sample_at,
    smooth,
)
from ...core.grid import Grid, smoothstep
from ...core.settings import metres, number
from .courses import CurveLayer
from .layer import LayerInput, Patch, usually

# The least fall of its bed, and the slopes of its banks toward it and away.
_LEAST_FALL, _BANK, _OUTER_BANK = 0.002, 0.06, 1.0
_ABOVE_SEA_M = 0.5


def _bank_m(grid: Grid, width_m: float) -> float:
    return max(0.03 * width_m, 3 * grid.cell_m)


def _bed(line: np.ndarray, ground: LayerInput, depth_m: float, width_m: float) -> np.ndarray:
    """Return heights along a line that lie under the land and never rise."""
    grid, along = ground.grid, arc_lengths(line)
    land = sample_at(ground.height, grid, clamp_to_map(line, grid)).astype(float)
    # On a hillside it is cut in until its lower bank is ground, and no embankment.
    aside = 1j * np.exp(1j * np.angle(np.gradient(line))) * _bank_m(grid, width_m)
    banks = (
        sample_at(ground.height, grid, clamp_to_map(line + side * aside, grid)) for side in (-1, 1)
    )
    cut = np.min([land, *banks], axis=0) - depth_m * smoothstep(-0.2, 1, along / width_m)
    lowest = np.minimum.accumulate(cut + _LEAST_FALL * along)
    bed = np.minimum(smooth(lowest, 5), smooth(lowest, 1)) - _LEAST_FALL * along
    if grid.sea_level_m is None:
        return bed
    wet = land < grid.sea_level_m
    fall_m = _LEAST_FALL * np.maximum(along[wet.argmax() if wet.any() else -1] - along, 0)
    return np.where(wet, land, np.maximum(bed, grid.sea_level_m + _ABOVE_SEA_M + fall_m))


class _Drainage:
    def __init__(self, ground: LayerInput) -> None:
        self.grid: Grid = ground.grid.coarse()
        land = self.grid.resample(ground.height)
        self._base_m = self.grid.base_m(land)
        self._filled = fill_depressions(land, self._base_m, self.grid.wrap)
        self._flow = route(self._filled, self._base_m, np.zeros_like(land), wrap=self.grid.wrap)

    def downhill(self, line: np.ndarray) -> np.ndarray:
        first, last = sample_at(self._filled, self.grid, clamp_to_map(line[[0, -1]], self.grid))
        return line[::-1] if first < last else line

    def onward(self, end: complex, level_m: float) -> np.ndarray:
        """Return the way that water takes from a place, until the land lies below a level."""
        (start,) = cells_at(self.grid, clamp_to_map(np.array([end]), self.grid))
        sea = (self._filled <= self._base_m).ravel()
        cells = trace_downstream(start, self._flow.direction.ravel(), self._flow.steps, sea)
        line = cells_to_polyline(cells, self.grid)
        line += nearest_to(end, line[:1], self.grid)[0] - line[0]
        above = self._filled.flat[cells] + _LEAST_FALL * arc_lengths(line) > level_m
        count = len(cells) if above.all() else int(above.argmin()) + 3
        return smooth(line[:count], 1.5)[1:] if len(cells) > 2 else line[:0]


@dataclass(frozen=True)
class River(CurveLayer):
    """A river from the higher end of a curve to the lower, in a valley that never rises"""

    kind = "river"

    blend: str = usually("blend", "set")
    erosion: str = usually("erosion", "full")
    width_m: float = usually("width_m", 600, CurveLayer)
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
            if len(line := drawn[abs(clamp_to_map(drawn, grid) - drawn) < grid.cell_m]) < 2:
                continue
            line = drainage.downhill(line)
            dry = sample_at(height, grid, clamp_to_map(line, grid)) > grid.base_m(height)
            line = line[min(int(dry.argmax()), len(line) - 2) :]
            # A valley that ended with its curve would fill as a lake.
            level_m = _bed(line, ground, self.depth_m, self.width_m)[-1]
            line = np.r_[line, drainage.onward(line[-1], level_m)]
            beds.append((line, _bed(line, ground, self.depth_m, self.width_m)))
        near, bed = self.sweep(grid, beds)
        away_m = (1 - near) * np.float32(self.reach_m(grid))
        floor = bed + np.float32(_BANK) * away_m
        # Banks keep it from leaving by a lower valley that it crosses.
        beyond_m = np.maximum(away_m - np.float32(_bank_m(grid, self.width_m)), 0)
        held = np.maximum(floor - np.float32(_OUTER_BANK) * beyond_m - height, 0)
        held *= smoothstep(0, 0.5, near) * (height > grid.base_m(height))
        spurs = np.tanh(0.7 * perlin(grid, ground.seed, 0.6 * self.width_m, 4, 0.45))
        cut = np.maximum(height - floor, 0) * np.minimum(1.03 * near, 1) ** (2.6 + 1.2 * spurs)
        springs = tuple((line[0].real, line[0].imag, self.spring_km2 * 1e6) for line, _ in beds)
        return Patch(height + held - cut, smoothstep(0, 0.05, near), springs=springs)
