"""A world downsampled to the coarse grid on which paths and sites are planned."""

from functools import cached_property

import numpy as np

from ...algorithms.planar.distances import distance, distance_transform
from ...core.grid import COARSE_RESOLUTION, Grid, blur, resample_nearest, smoothstep, steepness
from ...core.stage import Arrays
from ...schema.protection import protected
from ...schema.water import Water


def largest_component(inside: np.ndarray, grid: Grid) -> np.ndarray:
    """Return the largest 4-connected component of a mask."""
    labels, _ = grid.wrap.label(inside, corners=False)
    return inside & (labels == np.bincount(labels.ravel(), inside.ravel()).argmax())


def farthest_point_sampling(
    places: np.ndarray,
    score: np.ndarray,
    first: int | list[int],
    count: int,
    grid: Grid,
    cap_m: float = np.inf,
) -> np.ndarray:
    """Return `count` indices by greedy farthest-point sampling from `first`, weighted by score.

    `first` may be a list of those that are chosen already. Each next place maximises
    score * min(distance to the nearest chosen place, cap_m).
    """
    chosen, nearest_m = np.atleast_1d(first).tolist()[:count], np.full(len(places), cap_m)
    for each in chosen[:-1]:
        nearest_m = np.minimum(nearest_m, distance(places, places[each], grid))
    while len(chosen) < count:
        nearest_m = np.minimum(nearest_m, distance(places, places[chosen[-1]], grid))
        chosen.append(int((score * nearest_m).argmax()))
    return np.array(chosen, int)


class PlanningGrid:
    """Coarse versions of a world's fields, each computed on first use.

    `fine` is the world's grid and `arrays` its fields. `grid` is the planning grid, which has at
    most `COARSE_RESOLUTION` samples a side. All properties are arrays [y, x] on `grid`.
    """

    def __init__(self, fine: Grid, arrays: Arrays) -> None:
        self.fine, self.arrays = fine, arrays
        self.grid = fine.at(min(fine.resolution, COARSE_RESOLUTION))

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Downsample a fine field by averaging."""
        return self.grid.resample(values.astype(np.float32, copy=False))

    def pick(self, values: np.ndarray) -> np.ndarray:
        """Downsample a fine field by nearest neighbour, which suits labels and masks."""
        rows, columns = self._fine_index
        return values if self.grid == self.fine else values[rows[:, 0]].take(columns, axis=1)

    @cached_property
    def _fine_index(self) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = (
            resample_nearest(np.arange(old)[:, None], (new, 1))[:count, 0]
            for old, new, count in zip(
                self.fine.closed().shape, self.grid.closed().shape, self.grid.shape, strict=True
            )
        )
        return rows[:, None], columns

    @cached_property
    def places(self) -> np.ndarray:
        """Return x + iy in metres of the fine sample that `pick` takes for each coarse one."""
        rows, columns = self._fine_index
        return (columns + 1j * rows) * self.fine.cell_m

    def index(self, places: np.ndarray) -> np.ndarray:
        """Return the flat index of the coarse sample that is nearest to each place."""
        grid, fine = self.grid, self.fine
        row = np.rint(places.imag / fine.length_m * (grid.closed().rows - 1)).astype(int)
        column = np.rint(places.real / fine.width_m * (grid.closed().columns - 1)).astype(int)
        return row % grid.rows * grid.columns + column % grid.columns

    @cached_property
    def height(self) -> np.ndarray:
        """Return the height in metres of the ground, or of the water that covers it."""
        return self.mean(self.arrays["height"] + self.arrays["water_depth"])

    @cached_property
    def steepness(self) -> np.ndarray:
        """Return the slope as rise over run."""
        return steepness(self.height, self.grid)

    @cached_property
    def wet(self) -> np.ndarray:
        """Return the share of the ground around each sample that is under water."""
        return self.mean(self.arrays["water_kind"] != Water.NONE)

    @cached_property
    def land(self) -> np.ndarray:
        """Tell which samples are not sea. Lakes and rivers count as land."""
        return self.pick(self.arrays["water_kind"]) != Water.SEA

    @cached_property
    def mainland(self) -> np.ndarray:
        return largest_component(self.land, self.grid)

    @cached_property
    def from_water_m(self) -> np.ndarray:
        """Return the distance to the nearest water, protected land or non-wrapping edge."""
        free = (self.wet < 0.03) & ~protected(self.grid, self.arrays)
        return distance_transform(free, self.grid)

    def flatness(self, radius_m: float) -> np.ndarray:
        """Return 1 where the ground is level within a radius, and 0 where it is steep."""
        return 1 / (1 + 10 * blur(self.steepness, radius_m / 2, self.grid))

    def town_suitability(self, radius_m: float) -> np.ndarray:
        """Return how well each sample suits a town of this radius, from 0 to 1: flat and dry."""
        dry = smoothstep(0, radius_m + 1.5 * self.grid.cell_m, self.from_water_m)
        return self.flatness(radius_m) * (dry * dry) ** 2
