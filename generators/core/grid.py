"""The lattice that a world is sampled on, and what can be read from heights on it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .filtering import LazyUpsample, gaussian, resample
from .jit import kernel
from .strips import by_rows, in_strips
from .tiling import make_tileable
from .wrapping import NO_WRAP, Wrap

# Large valleys and rain are solved at this resolution, whatever the world's own.
COARSE_RESOLUTION = 257
_ALL = slice(None)


@dataclass(frozen=True)
class Grid:
    """Samples indexed [y, x], from the south-west corner to the north-east one.

    Along an axis that wraps, the samples on the far edge are those on the near one, and left out.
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
        """Return square cells over a rectangle, with this many samples along its longer side."""
        cell_m = max(width_m, length_m) / (resolution - 1)
        rows, columns = (max(3, round(side / cell_m) + 1) for side in (length_m, width_m))
        return Grid(rows, columns, cell_m, sea_level_m).opened(wrap)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def resolution(self) -> int:
        return max(self.rows + self.wrap.y, self.columns + self.wrap.x)

    @property
    def width_m(self) -> float:
        return (self.columns + self.wrap.x - 1) * self.cell_m

    @property
    def length_m(self) -> float:
        return (self.rows + self.wrap.y - 1) * self.cell_m

    @property
    def size_m(self) -> float:
        return (self.resolution - 1) * self.cell_m

    @property
    def centre_m(self) -> np.ndarray:
        """Return the middle of the map at height 0, which is the origin in a scene."""
        return np.array([self.width_m / 2, self.length_m / 2, 0], np.float32)

    def base_m(self, height: np.ndarray) -> float:
        """Return the level at which water stops: the sea's, or else one below all the land."""
        return float(height.min()) - 1 if self.sea_level_m is None else self.sea_level_m

    def axes_m(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the x of each column and the y of each row, from the middle of the map."""
        rows, columns = self.closed().shape
        x = np.linspace(-self.width_m / 2, self.width_m / 2, columns, dtype=np.float32)
        y = np.linspace(-self.length_m / 2, self.length_m / 2, rows, dtype=np.float32)
        return x[: self.columns], y[: self.rows]

    def shortest(self, east_m: np.ndarray, north_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return offsets as the shortest way to the same place, which may cross an edge."""
        if self.wrap.x:
            east_m = east_m - self.width_m * np.round(east_m / self.width_m)
        if self.wrap.y:
            north_m = north_m - self.length_m * np.round(north_m / self.length_m)
        return east_m, north_m

    def closed(self) -> "Grid":
        """Return a plain grid over the same land, with samples on all of its edges."""
        rows, columns = self.rows + self.wrap.y, self.columns + self.wrap.x
        return replace(self, rows=rows, columns=columns, wrap=NO_WRAP)

    def opened(self, wrap: Wrap) -> "Grid":
        return replace(self, rows=self.rows - wrap.y, columns=self.columns - wrap.x, wrap=wrap)

    def in_cells(self) -> "Grid":
        return replace(self, cell_m=1)

    def at(self, resolution: int) -> "Grid":
        """Return the same land with this many samples along its longer side."""
        if resolution == self.resolution:
            return self
        return Grid.covering(self.width_m, self.length_m, resolution, self.sea_level_m, self.wrap)

    def coarse(self) -> "Grid":
        return self.at(COARSE_RESOLUTION)

    def resample(self, values: np.ndarray) -> np.ndarray:
        """Return a field of another grid over the same land, on this one."""
        return resample(values, self.shape, self.wrap)

    def lazy_resample(self, values: np.ndarray) -> np.ndarray | LazyUpsample:
        """Return `resample(values)` for `in_strips`, without the memory that it would take."""
        if len(values) < self.rows:
            return LazyUpsample(values, self.shape, self.wrap)
        return self.resample(values)

    def drape(self, image: np.ndarray) -> np.ndarray:
        """Return an image stretched over the map, and mended where the map wraps."""
        return self.resample(make_tileable(image, self.wrap))


def nearest(labels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return labels at another size, corner on corner. Blending two would give a third."""
    rows, columns = (
        np.rint(np.linspace(0, old - 1, new)).astype(int)
        for old, new in zip(labels.shape, shape, strict=True)
    )
    return labels[rows][:, columns]


def small_blur(values: np.ndarray, radius_m: float, grid: Grid) -> np.ndarray:
    """Return a Gaussian blur on as few samples as it needs, so that any radius is cheap."""
    sigma = radius_m / grid.cell_m
    shrink = max(1.0, sigma / 2)
    rows, columns = (max(3, round((side - 1) / shrink) + 1) for side in grid.closed().shape)
    small = resample(values, (rows - grid.wrap.y, columns - grid.wrap.x), grid.wrap)
    return gaussian(small, sigma / shrink, grid.wrap, mirror=False)


def blur(values: np.ndarray, radius_m: float, grid: Grid) -> np.ndarray:
    return grid.resample(small_blur(values, radius_m, grid))


def _rise(lines: np.ndarray, first: int, wraps: bool, cell_m: float, out: np.ndarray) -> None:
    """Fill `out` with the rise over run from line to line, from the `first` on."""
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
    """Return the rise over run northward and eastward."""
    north, east = (np.empty_like(height[rows], np.result_type(height, 1.0)) for _ in range(2))
    _rise(height, rows.start or 0, grid.wrap.y, grid.cell_m, north)
    _rise(height[rows].T, 0, grid.wrap.x, grid.cell_m, east.T)
    return north, east


def _from_gradient(job: Callable[..., np.ndarray], height: np.ndarray, grid: Grid) -> np.ndarray:
    return by_rows(lambda rows: job(*gradient(height, grid, rows)), height.shape)


def _length(north: np.ndarray, east: np.ndarray) -> np.ndarray:
    return np.sqrt(north * north + east * east)


def steepness(height: np.ndarray, grid: Grid) -> np.ndarray:
    """Return rise over run."""
    return _from_gradient(_length, height, grid)


def slope_degrees(height: np.ndarray, grid: Grid) -> np.ndarray:
    slope = steepness(height, grid)
    np.arctan(slope, out=slope)
    slope *= np.float32(180 / np.pi)
    return slope


def _normal(north: np.ndarray, east: np.ndarray) -> np.ndarray:
    up = 1 / np.sqrt(1 + east * east + north * north)
    return np.stack([-east * up, -north * up, up], axis=-1)


def normals(height: np.ndarray, grid: Grid) -> np.ndarray:
    """Return unit vectors, indexed [y, x, axis]."""
    return _from_gradient(_normal, height, grid)


def convexity(height: np.ndarray, grid: Grid) -> np.ndarray:
    """Return how far land stands out from its surroundings: -1 in a ravine, 1 on a crest."""
    radii_m = grid.size_m / 400, grid.size_m / 100

    def standing(height: np.ndarray, *blurs: np.ndarray) -> np.ndarray:
        pairs = zip(blurs, radii_m, strict=True)
        total = sum((height - around) * np.float32(1 / radius_m) for around, radius_m in pairs)
        return np.tanh(total * np.float32(1.5))

    blurs = (grid.lazy_resample(small_blur(height, radius_m, grid)) for radius_m in radii_m)
    return in_strips(standing, grid.shape, height, *blurs)


@kernel
def _ease(values: np.ndarray, low: float, per_span: float) -> None:
    for index in range(values.size):
        t = min(max((values[index] - low) * per_span, np.float32(0)), np.float32(1))
        values[index] = t * t * (np.float32(3) - np.float32(2) * t)


def smoothstep(low: float, high: float, values: np.ndarray) -> np.ndarray:
    """Rise smoothly from 0 at `low` to 1 at `high`, which may be the smaller of the two."""
    result = np.array(values, np.result_type(values, np.float32), order="C")
    _ease(result.reshape(-1), np.float32(low), np.float32(1 / (high - low)))
    return result


def sample(values: np.ndarray, grid: Grid, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return a field's nearest samples to points given in metres."""
    row, column = (np.floor(each / grid.cell_m + 0.5).astype(np.intp) for each in (y, x))
    return values[
        row % grid.rows if grid.wrap.y else row, column % grid.columns if grid.wrap.x else column
    ]
