"""The raster grid of a world, and terrain derivatives such as slope and normals."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from . import portable
from .filtering import LazyUpsample, gaussian, resample
from .jit import kernel
from .strips import by_rows, in_strips
from .tiling import make_tileable
from .wrapping import NO_WRAP, Wrap

# Large valleys and rainfall are solved at this resolution, whatever that of the world.
COARSE_RESOLUTION = 257
_ALL = slice(None)
# Takes a map of any resolution, and returns it on the samples at hand: a whole map's or a tile's.
Resample = Callable[[np.ndarray], np.ndarray | LazyUpsample]


@dataclass(frozen=True)
class Grid:
    """A raster of square cells, indexed [y, x] from the south-west corner to the north-east one.

    Samples lie on the cells' corners. Along a wrapping axis the far edge equals the near one, and
    its samples are left out (see wrapping.py).

    Attributes:
        rows, columns: The number of samples along y and x.
        cell_m: The distance between neighbouring samples.
        sea_level_m: The height of the sea, or None if there is no sea.
        wrap: The axes that are periodic.
    """

    rows: int
    columns: int
    cell_m: float
    sea_level_m: float | None = None
    wrap: Wrap = NO_WRAP

    @staticmethod
    def covering(
        width_m: float,
        length_m: float,
        resolution: int,
        sea_level_m: float | None,
        wrap: Wrap = NO_WRAP,
    ) -> "Grid":
        """Return a grid over a rectangle, with `resolution` samples along its longer side.

        The shorter side is rounded to whole cells, and has at least two.
        """
        cell_m = max(width_m, length_m) / (resolution - 1)
        rows, columns = (max(3, round(side / cell_m) + 1) for side in (length_m, width_m))
        return Grid(rows, columns, cell_m, sea_level_m).opened(wrap)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def resolution(self) -> int:
        """The number of samples along the longer side, counting both edges even if it wraps."""
        return max(self.rows + self.wrap.y, self.columns + self.wrap.x)

    @property
    def width_m(self) -> float:
        """The east-west extent."""
        return (self.columns + self.wrap.x - 1) * self.cell_m

    @property
    def length_m(self) -> float:
        """The north-south extent."""
        return (self.rows + self.wrap.y - 1) * self.cell_m

    @property
    def size_m(self) -> float:
        """The extent of the longer side."""
        return (self.resolution - 1) * self.cell_m

    @property
    def centre_m(self) -> np.ndarray:
        """The map's centre as (x, y, 0) from its south-west corner. It is a scene's origin."""
        return np.array([self.width_m / 2, self.length_m / 2, 0], np.float32)

    def base_m(self, height: np.ndarray) -> float:
        """Return the base level for drainage: sea level, or else 1 m below the lowest land."""
        return float(height.min()) - 1 if self.sea_level_m is None else self.sea_level_m

    def axes_m(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the x of each column and the y of each row, from the middle of the map."""
        rows, columns = self.closed().shape
        x = np.linspace(-self.width_m / 2, self.width_m / 2, columns, dtype=np.float32)
        y = np.linspace(-self.length_m / 2, self.length_m / 2, rows, dtype=np.float32)
        return x[: self.columns], y[: self.rows]

    def shortest(self, east_m: np.ndarray, north_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the shortest equivalent offsets on a wrapping map (minimum image convention)."""
        if self.wrap.x:
            east_m = east_m - self.width_m * np.round(east_m / self.width_m)
        if self.wrap.y:
            north_m = north_m - self.length_m * np.round(north_m / self.length_m)
        return east_m, north_m

    def nearest(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows and columns nearest to y and x in cells, which may lie off the map."""
        rows, columns = (
            index % side if wraps else index.clip(0, side - 1)
            for index, side, wraps in zip(
                np.rint(places).astype(np.intp), self.shape, self.wrap, strict=True
            )
        )
        return rows, columns

    def closed(self) -> "Grid":
        """Return the non-wrapping grid over the same area, with samples on all four edges."""
        rows, columns = self.rows + self.wrap.y, self.columns + self.wrap.x
        return replace(self, rows=rows, columns=columns, wrap=NO_WRAP)

    def opened(self, wrap: Wrap) -> "Grid":
        """Undo `closed`: return the wrapping grid, without the repeated row or column."""
        return replace(self, rows=self.rows - wrap.y, columns=self.columns - wrap.x, wrap=wrap)

    def in_cells(self) -> "Grid":
        """Return the same grid with a cell size of 1, to measure distances in cells."""
        return replace(self, cell_m=1)

    def at(self, resolution: int) -> "Grid":
        """Return a grid over the same area, with `resolution` samples along its longer side."""
        if resolution == self.resolution:
            return self
        return Grid.covering(self.width_m, self.length_m, resolution, self.sea_level_m, self.wrap)

    def coarse(self) -> "Grid":
        """Return a grid over the same area at `COARSE_RESOLUTION`."""
        return self.at(COARSE_RESOLUTION)

    def resample(self, values: np.ndarray) -> np.ndarray:
        """Resample a field onto this grid from another with the same area and wrapping."""
        return resample(values, self.shape, self.wrap)

    def lazy_resample(self, values: np.ndarray) -> np.ndarray | LazyUpsample:
        """Like `resample`, but upsample rows on demand, to save memory in `in_strips`."""
        if len(values) < self.rows:
            return LazyUpsample(values, self.shape, self.wrap)
        return self.resample(values)

    def drape(self, image: np.ndarray) -> np.ndarray:
        """Stretch an image of any size over the map, and make it tile where the map wraps."""
        return self.resample(make_tileable(image, self.wrap))


def resample_nearest(labels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Resample to `shape` by nearest neighbour, for labels that must not be interpolated."""
    rows, columns = (
        np.rint(np.linspace(0, old - 1, new)).astype(int)
        for old, new in zip(labels.shape, shape, strict=True)
    )
    return labels[rows][:, columns]


def downsampled_blur(values: np.ndarray, radius_m: float, grid: Grid) -> np.ndarray:
    """Return `blur` on a downsampled grid, whose shape depends on the radius.

    Downsampling to a standard deviation of about two cells makes any radius cheap.
    """
    sigma = radius_m / grid.cell_m
    shrink = max(1.0, sigma / 2)
    rows, columns = (max(3, round((side - 1) / shrink) + 1) for side in grid.closed().shape)
    small = resample(values, (rows - grid.wrap.y, columns - grid.wrap.x), grid.wrap)
    return gaussian(small, sigma / shrink, grid.wrap, mirror=False)


def blur(values: np.ndarray, radius_m: float, grid: Grid) -> np.ndarray:
    """Return an approximate Gaussian blur whose standard deviation is `radius_m`."""
    return grid.resample(downsampled_blur(values, radius_m, grid))


def _central_difference(
    lines: np.ndarray, first: int, wraps: bool, cell_m: float, out: np.ndarray
) -> None:
    """Fill `out` with the derivative along axis 0, starting at the index `first`."""
    count, end, step_m = len(lines), first + len(out), np.float32(cell_m)
    low, high = max(first, 1), min(end, count - 1)
    inner = out[low - first : high - first]
    np.subtract(lines[low + 1 : high + 1], lines[low - 1 : high - 1], out=inner)
    inner /= 2 * step_m
    run_m = (1 + wraps) * step_m
    if first == 0:
        out[0] = (lines[1] - lines[-1 if wraps else 0]) / run_m
    if end == count:
        out[-1] = (lines[0 if wraps else -1] - lines[-2]) / run_m


def gradient(height: np.ndarray, grid: Grid, rows: slice = _ALL) -> tuple[np.ndarray, np.ndarray]:
    """Return (dz/dy, dz/dx) in metres per metre, for all rows or a slice of them.

    Differences are central, and one-sided at an edge that does not wrap.
    """
    north, east = (np.empty_like(height[rows], np.result_type(height, 1.0)) for _ in range(2))
    _central_difference(height, rows.start or 0, grid.wrap.y, grid.cell_m, north)
    _central_difference(height[rows].T, 0, grid.wrap.x, grid.cell_m, east.T)
    return north, east


def _from_gradient(job: Callable[..., np.ndarray], height: np.ndarray, grid: Grid) -> np.ndarray:
    return by_rows(lambda rows: job(*gradient(height, grid, rows)), height.shape)


def _length(north: np.ndarray, east: np.ndarray) -> np.ndarray:
    return np.sqrt(north * north + east * east)


def steepness(height: np.ndarray, grid: Grid) -> np.ndarray:
    """Return the magnitude of the gradient: the slope as rise over run."""
    return _from_gradient(_length, height, grid)


def slope_degrees(height: np.ndarray, grid: Grid) -> np.ndarray:
    slope = steepness(height, grid)
    portable.arctan(slope, out=slope)
    slope *= np.float32(180 / np.pi)
    return slope


def _normal(north: np.ndarray, east: np.ndarray) -> np.ndarray:
    up = 1 / np.sqrt(1 + east * east + north * north)
    return np.stack([-east * up, -north * up, up], axis=-1)


def normals(height: np.ndarray, grid: Grid) -> np.ndarray:
    """Return the surface's upward unit normals, indexed [y, x, axis]."""
    return _from_gradient(_normal, height, grid)


def convexity(height: np.ndarray, grid: Grid) -> np.ndarray:
    """Return a topographic position index at two scales, from -1 in a ravine to 1 on a crest.

    It is tanh(1.5 * sum((height - blur(height, r)) / r)), where the radii r are 1/400 and 1/100 of
    the map's size. All three constants are set by eye.
    """
    radii_m = grid.size_m / 400, grid.size_m / 100

    def position_index(height: np.ndarray, *blurs: np.ndarray) -> np.ndarray:
        pairs = zip(blurs, radii_m, strict=True)
        total = sum((height - around) * np.float32(1 / radius_m) for around, radius_m in pairs)
        return portable.tanh(total * np.float32(1.5))

    blurs = (grid.lazy_resample(downsampled_blur(height, radius_m, grid)) for radius_m in radii_m)
    return in_strips(position_index, grid.shape, height, *blurs)


@kernel
def _smoothstep_in_place(values: np.ndarray, low: float, per_span: float) -> None:
    for index in range(values.size):
        t = min(max((values[index] - low) * per_span, np.float32(0)), np.float32(1))
        values[index] = t * t * (np.float32(3) - np.float32(2) * t)


def smoothstep(low: float, high: float, values: np.ndarray) -> np.ndarray:
    """Return 3 t^2 - 2 t^3, where t = clip((values - low) / (high - low), 0, 1).

    `high` may be less than `low`, which gives a falling step. They must not be equal.
    """
    dtype = np.result_type(values, np.float32) if np.ndim(values) else np.float32
    result, per_span = np.array(values, dtype, order="C"), 1 / (float(high) - float(low))
    _smoothstep_in_place(result.reshape(-1), np.float32(low), np.float32(per_span))
    return result


def sample(values: np.ndarray, grid: Grid, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Look up a field at points by nearest neighbour.

    `x` and `y` are in metres from the south-west corner. Along an axis that does not wrap they must
    lie on the map, since they are not clamped.
    """
    row, column = (np.floor(each / grid.cell_m + 0.5).astype(np.intp) for each in (y, x))
    return values[
        row % grid.rows if grid.wrap.y else row, column % grid.columns if grid.wrap.x else column
    ]
