"""Lays out regions as Voronoi cells of uneven size, with borders bent by domain warping.

The centres come from Lloyd relaxation (k-means) of random points on the land, whose density varies
with noise. Distances wrap where the map does. All constants are set by eye.
"""

import math
from dataclasses import dataclass

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...algorithms.noise.voronoi import cell_numbers, spacing_m
from ...algorithms.planar.distances import distance, distance_transform
from ...core import portable
from ...core.errors import OrogenError
from ...core.grid import Grid, smoothstep
from ...core.seeds import derive_seed
from ..common.planning_grid import farthest_point_sampling

# The rounds of relaxation, and the number of random points.
_ROUNDS, _POINTS = 8, 1500
# Samples of the coarse grid in the smallest region that is worth having.
_FEWEST_SAMPLES = 40


@dataclass(frozen=True)
class Layout:
    """The regions' Voronoi diagram, which can be rasterised on any grid."""

    coarse: Grid
    # The Voronoi sites in warped coordinates, as x + iy in metres from the middle of the map.
    centres: np.ndarray
    # The domain warp: offsets east and north in metres, on the coarse grid.
    shifts: tuple[np.ndarray, np.ndarray]
    # The width of a typical region.
    width_m: float

    def places(self, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
        """Return each sample's warped x and y, in metres from the middle of the map."""
        (x, y), (east, north) = grid.axes_m(), map(grid.resample, self.shifts)
        return x + east, y[:, None] + north

    def numbers(self, grid: Grid) -> np.ndarray:
        """Return each sample's region, counted from 0."""
        sites = np.column_stack([self.centres.real, self.centres.imag]).astype(np.float32)
        return cell_numbers(sites, grid, *self.places(grid))


def lloyd_relaxation(
    points: np.ndarray, centres: np.ndarray, grid: Grid, rounds: int
) -> np.ndarray:
    """Move each centre to the mean of its nearest points, `rounds` times. All are x + iy."""
    count = len(centres)
    for _ in range(rounds):
        own = distance(points[:, None], centres, grid).argmin(axis=1)
        offsets = grid.shortest((points - centres[own]).real, (points - centres[own]).imag)
        sizes = np.bincount(own, minlength=count).clip(1)
        east, north = (np.bincount(own, each, count) / sizes for each in offsets)
        centres = centres + east + 1j * north
    x, y = grid.shortest(centres.real, centres.imag)
    return x + 1j * y


def lay_out(land: np.ndarray, coarse: Grid, count: int, irregularity: float, seed: int) -> Layout:
    """Return a layout of `count` regions on the mask `land`, or raise if it is too small."""
    if (samples := int(land.sum())) < _FEWEST_SAMPLES * count:
        raise OrogenError(
            f"The largest land, of {samples * coarse.cell_m**2 / 1e6:.3g} km², has room for"
            f" {samples // _FEWEST_SAMPLES} regions and not {count}. Lower regions.count, or make"
            " more land."
        )
    width_m = spacing_m(coarse, count) * math.sqrt(land.mean())
    bend_m = np.float32(width_m * (0.04 + 0.14 * irregularity))
    east, north = (
        bend_m * perlin(coarse, derive_seed(seed, a), 1.3 * width_m, 4, 0.5) for a in "xy"
    )
    x, y = Layout(coarse, np.empty(0), (east, north), width_m).places(coarse)
    # Regions come out small where the points are dense.
    crowding = portable.tanh(perlin(coarse, derive_seed(seed, "sizes"), 2.5 * width_m, 2)[land])
    chances = portable.exp(1.3 * irregularity * crowding.astype(float))
    # Put few points near the shore, so that no narrow cape becomes a region.
    chances *= (
        smoothstep(0.03 * width_m, 0.3 * width_m, distance_transform(land, coarse, False)[land])
        + 1e-4
    )
    points = np.random.default_rng(seed).choice(
        (x + 1j * y)[land], _POINTS, p=chances / portable.total(chances)
    )
    firsts = points[farthest_point_sampling(points, np.ones(_POINTS), 0, count, coarse)]
    centres = lloyd_relaxation(points, firsts, coarse, _ROUNDS)
    return Layout(coarse, centres, (east, north), width_m)


def borders(numbers: np.ndarray, inside: np.ndarray, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Return the flat indices of all pairs of adjacent samples whose labels differ.

    Both samples lie within the mask `inside`. The first array holds the one with the lower label.
    """
    index = grid.wrap.close(np.arange(numbers.size).reshape(grid.shape))
    one, other = (
        np.r_[across[: grid.rows].ravel(), along[:, : grid.columns].ravel()]
        for across, along in ((index[:, :-1], index[:-1]), (index[:, 1:], index[1:]))
    )
    numbers, inside = numbers.ravel(), inside.ravel()
    meet = (numbers[one] != numbers[other]) & inside[one] & inside[other]
    one, other = one[meet], other[meet]
    swap = numbers[one] > numbers[other]
    return np.where(swap, other, one), np.where(swap, one, other)
