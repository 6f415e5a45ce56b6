"""Layers that follow lines: a ridge, a valley and a river's course."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import Akima1DInterpolator

from ..grid import Grid, smoothstep
from ..jit import kernel
from ..noise.perlin import perlin
from ..seeds import derive
from ..settings import Lines, metres, number, setting
from ..water.lines import at, lengths, smooth, within
from .layer import Ground, Layer, Patch, height, usually, width

_MOST_POINTS = 20_000
# The least fall of a river's bed, and how far above the sea it reaches the shore.
_LEAST_FALL, _ABOVE_SEA_M = 0.004, 0.5


@kernel
def _sweep(points: np.ndarray, reach: float, sums: np.ndarray, wrap_y: bool, wrap_x: bool) -> None:
    """Keep each cell's nearness to a line of x, y and value, and sum the values by nearness."""
    _, rows, columns = sums.shape
    for index in range(len(points) - 1):
        x0, y0, start = points[index]
        dx, dy, rise = points[index + 1] - points[index]
        per_length = 1 / max(dx * dx + dy * dy, 1e-12)
        south, north = int(min(y0, y0 + dy) - reach) - 1, int(max(y0, y0 + dy) + reach) + 2
        west, east = int(min(x0, x0 + dx) - reach) - 1, int(max(x0, x0 + dx) + reach) + 2
        for y in range(south, north) if wrap_y else range(max(south, 0), min(north, rows)):
            row = y % rows
            for x in range(west, east) if wrap_x else range(max(west, 0), min(east, columns)):
                t = min(max(((x - x0) * dx + (y - y0) * dy) * per_length, 0.0), 1.0)
                away = (x - x0 - t * dx) ** 2 + (y - y0 - t * dy) ** 2
                if away < reach * reach:
                    near, column = 1 - np.sqrt(away) / reach, x % columns if wrap_x else x
                    weight = (near / (away + 0.25)) ** 2
                    sums[0, row, column] = max(sums[0, row, column], near)
                    sums[1, row, column] += weight
                    sums[2, row, column] += weight * (start + t * rise)


@dataclass(frozen=True)
class Course(Layer):
    handmade = True

    erosion: str = usually("erosion", "light")
    lines: Lines = setting(
        "lines", (), "Lines", "Points east and north of the map's middle, in metres", captured=True
    )
    width_m: float = width(1000, "Width", "From one foot or brink to the other")

    def paths(self, grid: Grid) -> Iterator[np.ndarray]:
        """Yield smooth lines through the points, in metres from the south-west corner."""
        for points in self.lines:
            line = np.array(points) @ [1, 1j] + complex(grid.width_m, grid.length_m) / 2
            along, first = np.unique(lengths(line), return_index=True)
            if len(along) > 1:
                step_m = max(min(self.width_m / 16, grid.size_m / 200), grid.cell_m)
                even = np.linspace(0, along[-1], min(int(along[-1] / step_m) + 4, _MOST_POINTS))
                # A third point lets the spline through two be straight.
                knots = along if len(along) > 2 else np.linspace(0, along[-1], 3)
                line = np.interp(knots, along, line[first])
                yield Akima1DInterpolator(knots, np.c_[line.real, line.imag])(even) @ [1, 1j]

    def sweep(
        self, grid: Grid, lines: list[tuple[np.ndarray, np.ndarray]]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return 1 on the lines and 0 at half the width, and their values spread sideways."""
        sums = np.zeros((3, *grid.shape))
        reach = max(min(self.width_m, grid.size_m) / 2 / grid.cell_m, 1.5)
        for line, values in lines:
            # A wide form needs fewer points, and each costs the square of its width.
            step = max(int(reach * grid.cell_m / 10 / max(abs(line[1] - line[0]), 1e-9)), 1)
            kept = np.r_[: len(line) - 1 : step, len(line) - 1]
            points = np.c_[line.real / grid.cell_m, line.imag / grid.cell_m, values][kept]
            _sweep(points, reach, sums, *grid.wrap)
        return sums[0].astype(np.float32), (sums[2] / (sums[1] + 1e-300)).astype(np.float32)


@dataclass(frozen=True)
class Ridge(Course):
    """A range along a curve"""

    kind = "ridge"

    height_m: float = height(280, "Height", "How far it raises or lowers the land")
    roughness: float = number(0.5, 0, 1, "Roughness", "The size of its peaks, passes and spurs")

    def section(self, near: np.ndarray) -> np.ndarray:
        return near ** np.float32(1.4)

    def lay(self, ground: Ground) -> Patch | None:
        grid, rough = ground.grid, np.float32(self.roughness)
        lines = []
        for line in self.paths(grid):
            along = lengths(line)
            closed = abs(line[0] - line[-1]) < 1e-3
            ends = (
                1
                if closed
                else smoothstep(
                    -0.5, 1, np.minimum(along, along[-1] - along) / min(self.width_m, along[-1] / 2)
                )
            )
            lines.append((line, ends * np.ones(len(line))))
        near, taper = self.sweep(grid, lines)
        spurs = np.tanh(abs(perlin(grid, ground.seed, 0.7 * self.width_m, 4, 0.45)))
        near *= 1 - rough * spurs * (1 - np.float32(0.75) * near)
        peaks = np.tanh(perlin(grid, derive(ground.seed, "peaks"), self.width_m, 2))
        heights = self.height_m * self.section(near) * taper * (1 + 0.3 * rough * peaks)
        if self.blend not in ("add", "subtract"):
            heights = ground.height + (-heights if self.blend == "lower" else heights)
        return Patch(heights, smoothstep(0, 0.25, near))


@dataclass(frozen=True)
class Valley(Ridge):
    """A trough along a curve"""

    kind = "valley"

    blend: str = usually("blend", "subtract")
    width_m: float = usually("width_m", 700, Course)
    height_m: float = usually("height_m", 100, Ridge)

    def section(self, near: np.ndarray) -> np.ndarray:
        return smoothstep(0, 0.95, near)


@dataclass(frozen=True)
class River(Course):
    """A river from the higher end of a curve to the lower, in a valley that never rises"""

    kind = "river"

    blend: str = usually("blend", "set")
    erosion: str = usually("erosion", "none")
    width_m: float = usually("width_m", 600, Course)
    depth_m: float = metres(8, 0, 5000, "Depth", "How far its valley lies below the land, at least")
    spring_km2: float = number(
        1, 0.001, 1e6, "Spring", "Its source gives the rain of this much land", unit="km²"
    )

    def acts(self, after_erosion: bool) -> bool:
        # Erosion may move a river, so its course is cut again afterwards.
        return super().acts(after_erosion) or (after_erosion and super().acts(False))

    def beds(self, ground: Ground) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return each line on the map from its source, with the height of its bed."""
        grid, found = ground.grid, []
        for line in self.paths(grid):
            if len(line := line[abs(within(line, grid) - line) < grid.cell_m]) < 2:
                continue
            land = at(ground.height, grid, within(line, grid)).astype(float)
            if land[0] < land[-1]:
                line, land = line[::-1], land[::-1]
            along = lengths(line)
            depth_m = self.depth_m * smoothstep(-0.2, 1, along / self.width_m)
            bed = np.minimum.accumulate(land - depth_m + _LEAST_FALL * along)
            bed = smooth(bed, 3) - _LEAST_FALL * along
            if grid.sea_level_m is not None:
                wet = land < grid.sea_level_m
                shore_m = along[wet.argmax() if wet.any() else -1]
                fall_m = _LEAST_FALL * np.maximum(shore_m - along, 0)
                bed = np.where(wet, land, np.maximum(bed, grid.sea_level_m + _ABOVE_SEA_M + fall_m))
            found.append((line, bed))
        return found

    def lay(self, ground: Ground) -> Patch | None:
        grid = ground.grid
        near, bed = self.sweep(grid, self.beds(ground))
        away_m = (1 - near) * np.float32(max(min(self.width_m, grid.size_m) / 2, 1.5 * grid.cell_m))
        # Banks keep it from leaving by a lower valley that it crosses.
        banks = bed + np.float32(0.06) * np.minimum(
            away_m, np.float32(0.15 * self.width_m + grid.cell_m)
        )
        if grid.sea_level_m is not None:
            banks = np.minimum(
                banks, np.where(ground.height < grid.sea_level_m, ground.height, np.inf)
            )
        held = np.maximum(banks - ground.height, 0) * smoothstep(0.3, 0.85, near)
        cut = np.maximum(ground.height - banks, 0) * np.minimum(near * np.float32(1.05), 1) ** 2
        return Patch(ground.height + held - cut, smoothstep(0, 0.05, near))
