"""Layers that follow drawn curves: their base class, the ridge and the valley."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from ...algorithms.noise.perlin import perlin
from ...algorithms.noise.simplex import domain_warp
from ...algorithms.planar.polylines import arc_lengths
from ...core import portable
from ...core.grid import Grid, smoothstep
from ...core.jit import kernel
from ...core.seeds import derive_seed
from ...core.settings import Lines, number, setting
from ...core.wrapping import index_range
from .layer import Layer, LayerInput, Patch, height_setting, width_setting, with_default

_MAX_POINTS = 20_000
# Points are clamped to this many map sizes from the map's centre.
_FARTHEST = 4

Window = tuple[slice, slice]


def perlin_in(
    grid: Grid, window: Window, seed: int, scale_m: float, octaves: int, persistence: float
) -> np.ndarray:
    """Return a window of the map's Perlin noise."""
    if any(grid.wrap):
        return perlin(grid, seed, scale_m, octaves, persistence)[window]
    rows, columns = window
    part = Grid(int(rows.stop - rows.start), int(columns.stop - columns.start), grid.cell_m)
    offset_m = (
        float(columns.start + columns.stop - grid.columns) * grid.cell_m / 2,
        float(rows.start + rows.stop - grid.rows) * grid.cell_m / 2,
    )
    return perlin(part, seed, scale_m, octaves, persistence, offset_m=offset_m)


def _akima(knots: np.ndarray, values: np.ndarray) -> CubicHermiteSpline:
    """Return the spline of Akima (1970). SciPy's own rounds differently from version to version.

    A knot's slope is the mean of those on its two sides, each weighted by the bend on the other.
    """
    slopes = np.diff(values) / np.diff(knots)
    for _ in range(2):
        slopes = np.r_[2 * slopes[0] - slopes[1], slopes, 2 * slopes[-1] - slopes[-2]]
    # The least bend makes the weights equal where both sides are straight.
    bends = np.maximum(abs(np.diff(slopes)), 1e-9)
    before, after = bends[:-2], bends[2:]
    at_knots = (after * slopes[1:-2] + before * slopes[2:-1]) / (before + after)
    return CubicHermiteSpline(knots, values, at_knots)


def spline_at(wanted: np.ndarray, along: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return places on a smooth line through `points`, which lie at the distances `along` it."""
    # A third point lets the spline through two be straight.
    knots = along if len(along) > 2 else np.linspace(0, along[-1], 3)
    line = np.interp(knots, along, points)
    return _akima(knots, line.real)(wanted) + 1j * _akima(knots, line.imag)(wanted)


@kernel
def _sweep(points: np.ndarray, reach: float, sums: np.ndarray, wrap_y: bool, wrap_x: bool) -> None:
    """Rasterise a polyline, given as rows of x and y in cells and a value, into `sums`.

    sums[0] is the largest nearness, 1 - distance / reach. sums[1] and sums[2] add up
    inverse-distance weights and weighted values, so their ratio interpolates the value.
    """
    _, rows, columns = sums.shape
    for index in range(len(points) - 1):
        x0, y0, start = points[index]
        dx, dy, rise = points[index + 1] - points[index]
        per_length = 1 / max(dx * dx + dy * dy, 1e-12)
        for y in index_range(y0, y0 + dy, reach, rows, wrap_y):
            row = y % rows
            for x in index_range(x0, x0 + dx, reach, columns, wrap_x):
                along = ((x - x0) * dx + (y - y0) * dy) * per_length
                t = min(max(along, 0.0), 1.0)
                distance_squared = (x - x0 - t * dx) ** 2 + (y - y0 - t * dy) ** 2
                if distance_squared < reach * reach:
                    nearness, column = (
                        1 - np.sqrt(distance_squared) / reach,
                        x % columns if wrap_x else x,
                    )
                    weight = (nearness / (distance_squared + 1)) ** 2
                    sums[0, row, column] = max(sums[0, row, column], nearness)
                    sums[1, row, column] += weight
                    # Extrapolate beyond the segment's ends, so that slopes are even across its
                    # joints.
                    sums[2, row, column] += weight * (start + min(max(along, -1.0), 2.0) * rise)


@dataclass(frozen=True)
class CurveLayer(Layer):
    """A layer that sweeps a cross-section along curves."""

    handmade = True

    erosion: str = with_default("erosion", "light")
    lines: Lines = setting(
        "lines", (), "Lines", "Points east and north of the map's middle, in metres", captured=True
    )
    width_m: float = width_setting(1000, "Width", "From one foot or brink to the other")

    @property
    def has_footprint(self) -> bool:
        return True

    def paths(self, grid: Grid) -> Iterator[np.ndarray]:
        """Yield smooth lines through the points, in metres from the south-west corner."""
        for points in self.lines:
            # A stray point would otherwise wind a line round a wrapping map without end.
            line = np.clip(points, -_FARTHEST * grid.size_m, _FARTHEST * grid.size_m) @ [1, 1j]
            line += complex(grid.width_m, grid.length_m) / 2
            along, first = np.unique(arc_lengths(line), return_index=True)
            if len(along) > 1:
                step_m = max(min(self.width_m / 16, grid.size_m / 200), grid.cell_m)
                even = np.linspace(0, along[-1], min(int(along[-1] / step_m) + 4, _MAX_POINTS))
                yield spline_at(even, along, line[first])

    def reach_m(self, grid: Grid) -> float:
        """Return the half-width, limited to what the grid can show."""
        return max(min(self.width_m, grid.size_m) / 2, 1.5 * grid.cell_m)

    def sweep(
        self, grid: Grid, lines: list[tuple[np.ndarray, np.ndarray]]
    ) -> tuple[np.ndarray, np.ndarray, Window] | None:
        """Return the nearness to the lines, their values interpolated sideways, and the window of
        the map that these two cover. Return None if the lines miss the map.

        Each line comes with a value per point. Nearness falls from 1 on a line to 0 at `reach_m`.
        """
        sums = np.zeros((3, *grid.shape))
        reach = self.reach_m(grid) / grid.cell_m
        for line, values in lines:
            # Skip points on a wide layer: it needs fewer, and each segment costs its width squared.
            apart_m = max(float(portable.absolute(line[1] - line[0])), 1e-9)
            step = max(int(reach * grid.cell_m / 10 / apart_m), 1)
            kept = np.r_[: len(line) - 1 : step, len(line) - 1]
            points = np.c_[line.real / grid.cell_m, line.imag / grid.cell_m, values][kept]
            _sweep(points, reach, sums, *grid.wrap)
        if not (near := sums[0] > 0).any():
            return None
        rows, columns = (np.flatnonzero(near.any(axis=axis)) for axis in (1, 0))
        window = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        nearness, weights, values = (each[window] for each in sums)
        return nearness.astype(np.float32), (values / (weights + 1e-300)).astype(np.float32), window


@dataclass(frozen=True)
class Ridge(CurveLayer):
    """A range along a curve"""

    kind = "ridge"
    shape_retention = 0.6

    height_m: float = height_setting(280, "Height", "How far it raises or lowers the land")
    roughness: float = number(0.5, 0, 1, "Roughness", "The size of its peaks, passes and spurs")

    def cross_section(self, nearness: np.ndarray) -> np.ndarray:
        """Return the relative height, from 0 to 1, for a nearness to the curve."""
        return portable.power(nearness, 1.4)

    def _crest(self, line: np.ndarray, ground: LayerInput) -> tuple[np.ndarray, np.ndarray]:
        """Return a line that zigzags about the one drawn, and its share of the full height."""
        along = arc_lengths(line)
        to_end = np.minimum(along, along[-1] - along) / min(self.width_m, along[-1] / 2)
        taper = (
            np.ones(len(line))
            if portable.absolute(line[0] - line[-1]) < 1e-3
            else smoothstep(-0.5, 1, to_end)
        )
        reach_m = 0.09 * self.roughness * self.width_m
        x, y = domain_warp(line.real, line.imag, ground.seed, 0.6 * self.width_m, 3, reach_m)
        return x[0] + 1j * y[0], taper

    def lay(self, ground: LayerInput) -> Patch | None:
        grid, rough = ground.grid, self.roughness
        if not (swept := self.sweep(grid, [self._crest(e, ground) for e in self.paths(grid)])):
            return None
        nearness, taper, window = swept
        noise = partial(perlin_in, grid, window)
        spurs = portable.tanh(abs(noise(ground.seed, 0.7 * self.width_m, 4, 0.45)))
        nearness *= 1 - rough * spurs * (1 - np.float32(0.75) * nearness)
        peaks = portable.tanh(noise(derive_seed(ground.seed, "peaks"), self.width_m, 2, 0.5))
        heights = self.height_m * self.cross_section(nearness) * taper * (1 + 0.3 * rough * peaks)
        if self.blend not in ("add", "subtract"):
            heights = ground.height[window] + (-heights if self.blend == "lower" else heights)
        return Patch(heights, smoothstep(0, 0.25, nearness), window)


@dataclass(frozen=True)
class Valley(Ridge):
    """A trough along a curve"""

    kind = "valley"
    shape_retention = 1

    blend: str = with_default("blend", "subtract")
    width_m: float = with_default("width_m", 700, CurveLayer)
    height_m: float = with_default("height_m", 100, Ridge)

    def cross_section(self, nearness: np.ndarray) -> np.ndarray:
        return smoothstep(0, 0.95, nearness)
