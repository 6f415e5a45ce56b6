"""The lattice that a world is sampled on, and what can be read from heights on it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import ndimage, sparse

from .jit import kernel

# Large valleys and rain are solved at this resolution, whatever the world's own.
COARSE_RESOLUTION = 257


@dataclass(frozen=True)
class Grid:
    """Samples indexed [y, x], from the south-west corner to the north-east one."""

    rows: int
    columns: int
    cell_m: float
    sea_level_m: float | None = None

    @staticmethod
    def covering(
        width_m: float, length_m: float, resolution: int, sea_level_m: float | None
    ) -> "Grid":
        """Return square cells over a rectangle, with this many samples along its longer side."""
        cell_m = max(width_m, length_m) / (resolution - 1)
        rows, columns = (max(3, round(side / cell_m) + 1) for side in (length_m, width_m))
        return Grid(rows, columns, cell_m, sea_level_m)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def resolution(self) -> int:
        return max(self.shape)

    @property
    def width_m(self) -> float:
        return (self.columns - 1) * self.cell_m

    @property
    def length_m(self) -> float:
        return (self.rows - 1) * self.cell_m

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
        x = np.linspace(-self.width_m / 2, self.width_m / 2, self.columns, dtype=np.float32)
        return x, np.linspace(-self.length_m / 2, self.length_m / 2, self.rows, dtype=np.float32)

    def at(self, resolution: int) -> "Grid":
        """Return the same land with this many samples along its longer side."""
        if resolution == self.resolution:
            return self
        return Grid.covering(self.width_m, self.length_m, resolution, self.sea_level_m)

    def coarse(self) -> "Grid":
        return self.at(COARSE_RESOLUTION)


@lru_cache(maxsize=64)
def _cubic_weights(old: int, new: int) -> sparse.csr_matrix:
    """Return the Catmull-Rom matrix for one axis, widened against aliasing when it shrinks."""
    centres = np.linspace(0, old - 1, new)[:, None]
    width = max(1.0, (old - 1) / (new - 1))
    reach = int(np.ceil(2 * width))
    taps = np.floor(centres).astype(int) + np.arange(1 - reach, reach + 1)
    t = np.minimum(abs(taps - centres) / width, 2)
    weights = np.where(t < 1, (1.5 * t - 2.5) * t * t + 1, ((2.5 - 0.5 * t) * t - 4) * t + 2)
    weights /= weights.sum(axis=1, keepdims=True)
    rows = np.repeat(np.arange(new), 2 * reach)
    entries = weights.astype(np.float32).ravel(), (rows, taps.clip(0, old - 1).ravel())
    return sparse.csr_matrix(entries, shape=(new, old))


def resample(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return a field at another size, corner on corner, within the range it had."""
    if values.shape == shape:
        return values
    north, east = (_cubic_weights(old, new) for old, new in zip(values.shape, shape, strict=True))
    # Transposing is slow, so it is done where there are fewer rows.
    if shape[0] < values.shape[0]:
        result = (east @ (north @ values).T).T
    else:
        result = north @ (east @ values.T).T
    return np.ascontiguousarray(result.clip(values.min(), values.max(), out=result), np.float32)


def blur(values: np.ndarray, radius_m: float, cell_m: float) -> np.ndarray:
    """Return a Gaussian blur. A wide one is done on fewer samples, so any radius is cheap."""
    sigma = radius_m / cell_m
    shrink = max(1.0, sigma / 2)
    rows, columns = (max(3, round((side - 1) / shrink) + 1) for side in values.shape)
    small = resample(values, (rows, columns))
    return resample(ndimage.gaussian_filter(small, sigma / shrink, mode="nearest"), values.shape)


def steepness(height: np.ndarray, cell_m: float) -> np.ndarray:
    """Return rise over run."""
    north, east = np.gradient(height, np.float32(cell_m))
    north *= north
    east *= east
    north += east
    return np.sqrt(north, out=north)


def slope_degrees(height: np.ndarray, cell_m: float) -> np.ndarray:
    return np.arctan(steepness(height, cell_m)) * np.float32(180 / np.pi)


def normals(height: np.ndarray, cell_m: float) -> np.ndarray:
    """Return unit vectors, indexed [y, x, axis]."""
    north, east = np.gradient(height, np.float32(cell_m))
    up = 1 / np.sqrt(1 + east * east + north * north)
    return np.stack([-east * up, -north * up, up], axis=-1)


def convexity(height: np.ndarray, grid: Grid) -> np.ndarray:
    """Return how far land stands out from its surroundings: -1 in a ravine, 1 on a crest."""
    total = np.zeros_like(height)
    for radius_m in (grid.size_m / 400, grid.size_m / 100):
        total += (height - blur(height, radius_m, grid.cell_m)) * np.float32(1 / radius_m)
    return np.tanh(total * np.float32(1.5))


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


def sample(values: np.ndarray, cell_m: float, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return a field's nearest samples to points given in metres."""
    return values[(y / cell_m + 0.5).astype(np.intp), (x / cell_m + 0.5).astype(np.intp)]
