"""The ground round a village, on a lattice of its own that is fine enough for streets."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...algorithms.mesh.surface import Lattice
from ...algorithms.planar.distances import distance_to_segments, distance_transform
from ...algorithms.planar.polylines import clamp_to_map, sample_at
from ...core import portable
from ...core.filtering import gaussian
from ...core.grid import Grid, smoothstep

# Rise over run: ground needs no terraces below the first, and takes none above the second.
EASY_SLOPE, STEEPEST_SLOPE = 0.1, 0.72
# At scale 1: beyond this, another street makes no difference.
APART_M = 36


@dataclass(frozen=True, eq=False)
class Survey:
    """Places are x + iy in metres from the lattice's first sample. It does not wrap."""

    grid: Grid
    # The village's circle, and its scale.
    centre: complex
    radius_m: float
    size: float
    height: np.ndarray
    is_wet: np.ndarray
    # Where nothing can be built for other reasons, by what a message calls such ground.
    bars: dict[str, np.ndarray]
    # The paths that are there already, where they run on the ground: starts, ends and widths.
    roads: tuple[np.ndarray, np.ndarray, np.ndarray]

    @cached_property
    def places(self) -> np.ndarray:
        y, x = np.indices(self.grid.shape) * self.grid.cell_m
        return x + 1j * y

    @cached_property
    def is_barred(self) -> np.ndarray:
        return np.any(list(self.bars.values()), axis=0)

    def blurred(self, values: np.ndarray, radius_m: float) -> np.ndarray:
        """Return a blur whose radius is given at scale 1."""
        cells = radius_m * self.size / self.grid.cell_m
        return gaussian(values.astype(np.float32), cells, self.grid.wrap)

    @cached_property
    def slope(self) -> np.ndarray:
        """Return the rise over run, over about the width of a house."""
        return self.blurred(portable.hypot(*np.gradient(self.height, self.grid.cell_m)), 4)

    @cached_property
    def from_water_m(self) -> np.ndarray:
        return distance_transform(~self.is_wet, self.grid, edges=False)

    @cached_property
    def is_open(self) -> np.ndarray:
        """Tell where a street has room."""
        free_m = distance_transform(~(self.is_wet | self.is_barred), self.grid)
        return (free_m > 2 * self.size + 0.5 * self.grid.cell_m) & (self.slope < STEEPEST_SLOPE)

    @cached_property
    def ease(self) -> np.ndarray:
        """Return how well the ground suits houses, from 0 to 1."""
        rest = (STEEPEST_SLOPE - self.slope).clip(0) / (STEEPEST_SLOPE - EASY_SLOPE)
        return self.is_open * rest.clip(max=1)

    @cached_property
    def waterfront(self) -> np.ndarray:
        """Return 1 where a street leaves room for one row of houses before the water."""
        away_m = self.from_water_m / self.size
        return smoothstep(6, 18, away_m) * smoothstep(48, 24, away_m)

    def outward(self, places: np.ndarray) -> np.ndarray:
        """Return how far places lie from the middle, in radii."""
        return portable.absolute(places - self.centre) / self.radius_m

    def at(self, values: np.ndarray, places: np.ndarray) -> np.ndarray:
        return sample_at(values, self.grid, clamp_to_map(places, self.grid))

    def between(self, values: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Interpolate a float32 map."""
        flat = clamp_to_map(places.ravel(), self.grid)
        return Lattice(values, self.grid.cell_m).heights(flat.real, flat.imag).reshape(places.shape)

    def from_segments_m(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return the distance from some segments, up to `APART_M`."""
        return distance_to_segments(self.grid, starts, ends, 0, APART_M * self.size)

    def promise(self) -> np.ndarray:
        """Return how good a heart for a village each sample would be, from 0 to 1."""
        return self.blurred(self.ease * self.ease, 22) * self.blurred(self.ease, 6) * self.is_open
