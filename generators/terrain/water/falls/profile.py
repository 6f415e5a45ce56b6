"""Reads waterfalls and their plunge pools off the rivers' lines.

A waterfall is a run of segments steeper than 35 degrees that drops 3 m or more. Runs with less than
12 m of river between them are the tiers of one fall. Nothing else is stored about a fall, so the
list is true of any lines, however they were edited, scaled or cut to a box.

    pool depth  = min(0.3 * drop, 1.5 * width)
    pool radius = width / 2 + min(0.25 * drop, 1.2 * width)

Lengths are in metres. All constants are set by eye.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....algorithms.planar.distances import distance
from ....core.grid import Grid
from ....core.stage import Arrays
from ....schema.play_tables import places_of

# The least slope of falling water, as drop over run, and the least drop of a waterfall.
FALLING, LEAST_DROP_M = 0.7, 3.0
LEDGE_M = 12
# A river that leaves the foot of a fall more steeply than this holds no pool there.
_POOL_SLOPE = 0.3


def pool_radius(drop_m: np.ndarray | float, width_m: np.ndarray) -> np.ndarray:
    return width_m / 2 + np.minimum(0.25 * drop_m, 1.2 * width_m)


def pool_depth(drop_m: np.ndarray | float, width_m: np.ndarray) -> np.ndarray:
    return np.minimum(0.3 * drop_m, 1.5 * width_m)


class PlungePools(NamedTuple):
    # The index of the point at each fall's foot, and its pool's middle and outlet as x + iy.
    foot: np.ndarray
    place: np.ndarray
    outlet: np.ndarray
    level_m: np.ndarray
    radius_m: np.ndarray
    depth_m: np.ndarray


class Profile:
    """All points of a world's rivers, one river after another.

    Attributes:
        river: The index of each point's river.
        run_m, drop_m: The length and the drop of the segment that starts at each point. Both are 0
            at a river's last point.
        along_m: The distance along all the rivers, for differences within one of them.
    """

    def __init__(self, points: np.ndarray, counts: np.ndarray, grid: Grid) -> None:
        points, self.grid, counts = points.astype(float), grid, counts.astype(int)
        self.places, self.level_m, self.width_m = places_of(points), points[:, 2], points[:, 3]
        self.river = np.arange(len(counts)).repeat(counts)
        self.last = (counts.cumsum() - 1).repeat(counts)
        self.first = self.last + 1 - counts.repeat(counts)
        self.following = np.minimum(np.arange(len(points)) + 1, self.last)
        self.run_m = distance(self.places, self.places[self.following], grid)
        self.drop_m = self.level_m - self.level_m[self.following]
        # Whole 1024ths of a metre add up exactly, so no river's length moves another's last bits.
        rounded = np.ceil(self.run_m * 1024) / 1024
        self.along_m = rounded.cumsum() - rounded

    @classmethod
    def of(cls, arrays: Arrays, grid: Grid) -> "Profile":
        return cls(arrays["rivers.points"], arrays["rivers.table"][:, 0], grid)

    def offsets(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Return the shortest way between points, given by their indices, as x + iy."""
        offsets = self.places[end] - self.places[start]
        east, north = self.grid.shortest(offsets.real, offsets.imag)
        return east + 1j * north

    def line(self, first: int, last: int) -> np.ndarray:
        """Return the places of some points of one river, with no jump at an edge that wraps."""
        index = np.arange(first, last + 1)
        return self.places[first] + self.offsets(np.maximum(index - 1, first), index).cumsum()

    def further(self, index: np.ndarray, metres: np.ndarray | float) -> np.ndarray:
        """Return the first point that lies this far downstream, or upstream, or else the end."""
        wanted = self.along_m[index] + metres
        found = np.where(
            np.less(metres, 0),
            self.along_m.searchsorted(wanted, "right") - 1,
            self.along_m.searchsorted(wanted),
        )
        return found.clip(self.first[index], self.last[index])

    def slope(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Return the mean drop over run between points of one river."""
        run_m = np.maximum(self.along_m[end] - self.along_m[start], 1e-3)
        return (self.level_m[start] - self.level_m[end]) / run_m

    @cached_property
    def waterfalls(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices of the points at each fall's lip and at its foot."""
        steep = np.flatnonzero(self.drop_m > FALLING * self.run_m)
        if not len(steep):
            return steep, steep
        is_apart = self.along_m[steep[1:]] - self.along_m[steep[:-1] + 1] > LEDGE_M
        is_apart |= np.diff(self.river[steep]) > 0
        lip, foot = steep[np.r_[True, is_apart]], steep[np.r_[is_apart, True]] + 1
        is_tall = self.level_m[lip] - self.level_m[foot] >= LEAST_DROP_M
        return lip[is_tall], foot[is_tall]

    def plunge_pools(self) -> PlungePools:
        """Return the pools that falls scour. Each has the level of the river that leaves it."""
        lip, foot = self.waterfalls
        drop_m, width_m = self.level_m[lip] - self.level_m[foot], self.width_m[foot]
        radius_m = pool_radius(drop_m, width_m)
        depth_m = pool_depth(drop_m, width_m)
        reach_m = 2.6 * radius_m
        end = self.further(foot, reach_m)
        slope, way = self.slope(foot, end), self.offsets(foot, end)
        length_m = self.along_m[end] - self.along_m[foot]
        way *= 1 / np.maximum(length_m, 1e-3)
        middle, outlet = (self.places[foot] + way * each for each in (0.85 * radius_m, reach_m))
        found = foot, middle, outlet, self.level_m[foot] - reach_m * slope, radius_m, depth_m
        holds = (slope < _POOL_SLOPE) & (length_m >= reach_m)
        return PlungePools(*(each[holds] for each in found))
