"""A zone as a map, on which the water's work is planned before any voxel is carved."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ..algorithms.noise.simplex import simplex
from ..algorithms.planar.polylines import resample
from ..schema.caves import Passage
from .frame import Frame
from .hollowing import Cut

# How far a floor rises from its middle to its walls.
DISH_M = 0.7


@dataclass
class ZoneMap:
    """Maps over a zone's coarse columns. Places are x + iy in metres, as on the world's map."""

    corner: complex
    cell_m: float
    # Heights, which follow the cliffs as they are cut back.
    top: np.ndarray
    # The distance from the zone's edge, from what is built, and from either or fresh water.
    edge_m: np.ndarray
    unbuilt_m: np.ndarray
    free_m: np.ndarray
    # The lowest that anything may be carved.
    bottom: np.ndarray
    sea_m: float | None
    seed: int
    random: np.random.Generator = field(init=False)
    # Where something is planned already.
    taken: np.ndarray = field(init=False)
    places: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        y, x = np.indices(self.top.shape, sparse=True)
        self.places = self.corner + self.cell_m * (x + 1j * y)
        self.taken = np.zeros(self.top.shape, bool)
        # Noise has a stream of its own, so that it is the same at any resolution.
        self.random, self._patterns = (np.random.default_rng([self.seed, n]) for n in (0, 1))

    def at(self, values: np.ndarray, places: Any) -> np.ndarray:
        cells = (np.atleast_1d(places) - self.corner) / self.cell_m
        order = int(values.dtype != bool)
        return ndimage.map_coordinates(
            values, [cells.imag, cells.real], order=order, mode="nearest"
        )

    def blurred(self, values: np.ndarray, radius_m: float) -> np.ndarray:
        side = 2 * round(1.2 * radius_m / self.cell_m) + 1
        return ndimage.uniform_filter(ndimage.uniform_filter(values.astype(np.float32), side), side)

    def highest(self, reach_m: float) -> np.ndarray:
        return ndimage.maximum_filter(self.top, 2 * round(reach_m / self.cell_m) + 1)

    def noise(self, scale_m: float, octaves: int = 2) -> np.ndarray:
        seed = int(self._patterns.integers(2**31))
        return simplex(self.places.real[:1], self.places.imag[:, :1], seed, scale_m, octaves)

    def wander(self, along_m: np.ndarray, scale_m: float) -> np.ndarray:
        """Return noise along a line."""
        seed = int(self.random.integers(2**31))
        return simplex(along_m, np.zeros((1, 1)), seed, scale_m, 2)[0]

    def choose(self, weights: np.ndarray, count: int) -> np.ndarray:
        """Return random flat indices by weight, or none if all weights are 0."""
        running = weights.astype(float).cumsum()
        picks = running.searchsorted(running[-1] * self.random.random(count))
        return picks if running[-1] > 0 else picks[:0]

    def take(self, line: np.ndarray, reach_m: float) -> None:
        self.taken[beside(self.corner, self.cell_m, self.top.shape, line, reach_m)[0]] = True


def distance_m(inside: np.ndarray, cell_m: float) -> np.ndarray:
    """Return how far each column lies within a region."""
    if inside.all():
        return np.full(inside.shape, 1e6, np.float32)
    return (ndimage.distance_transform_edt(inside) * cell_m).astype(np.float32)


def beside(
    corner: complex, cell_m: float, shape: tuple[int, ...], line: np.ndarray, reach_m: float
) -> tuple[tuple[np.ndarray, ...], np.ndarray, np.ndarray]:
    """Return the columns near a line, their offsets to its left, and where along it they lie."""
    dense, numbers = resample((line - corner) / cell_m, 1, np.arange(len(line)))
    reach, points = reach_m / cell_m, np.c_[dense.imag, dense.real]
    first = np.floor(points.min(axis=0) - reach).clip(0, shape).astype(int)
    last = np.ceil(points.max(axis=0) + reach + 1).clip(0, shape).astype(int)
    cells = np.mgrid[first[0] : last[0], first[1] : last[1]].reshape(2, -1).T
    away, nearest = KDTree(points).query(cells, distance_upper_bound=reach)
    cells, nearest = cells[np.isfinite(away)], nearest[np.isfinite(away)]
    offsets = cells[:, 1] + 1j * cells[:, 0] - dense[nearest]
    steps = offsets / np.gradient(dense)[nearest]
    aside_m = np.copysign(abs(offsets), steps.imag) * cell_m
    along = np.interp(nearest + steps.real.clip(-0.5, 0.5), np.arange(len(dense)), numbers)
    return tuple(cells.T), aside_m, along


@dataclass(frozen=True)
class CaveCourse:
    """A passage. Its floor, half width and height have a value for each point of its line."""

    kind: Passage
    line: np.ndarray
    floor: np.ndarray
    half: np.ndarray
    height: np.ndarray
    # The share of its height that has upright walls.
    upright: float = 0.2
    rough: float = 0
    sway: float = 0
    flare: float = 0
    # The depth of its stream, which runs where the floor dips to its middle.
    water_m: float = 0

    def cut(
        self, frame: Frame, shape: tuple[int, ...], tread: bool = False, dish_m: float = DISH_M
    ) -> Cut:
        widest_m = self.half.max() + 2 * (self.rough + self.sway) + 3 * frame.voxel
        widest_m += self.flare * self.height.max()
        corner = complex(frame.x, frame.y)
        columns, aside, along = beside(corner, frame.voxel, shape, self.line, widest_m)
        floor, half, height = (
            np.interp(along, np.arange(len(self.line)), each)
            for each in (self.floor, self.half, self.height)
        )
        spring, rise = floor + self.upright * height, (1 - self.upright) * height
        floor = floor + dish_m * (aside / half).clip(-1.3, 1.3) ** 2
        sizes = self.rough, self.sway, self.flare, tread * (half + frame.voxel)
        return Cut(columns, aside, half, floor, spring, rise, *sizes)
