"""Grids a point cloud by averaging the points nearest to each sample."""

import math
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rasterio.crs import CRS
from rasterio.transform import Affine

from ...generators.core.errors import OrogenError
from ...generators.terrain.shape.dem_repair import fill_voids
from .places import georeference_of
from .raster import Raster, Unit, check_limits
from .sheets import Sheet, sheet_of

# The mean density to aim for. With fewer points, many cells would be empty.
_POINTS_PER_CELL = 2
# Points that fill this fraction of a regular lattice were a grid before, and keep its spacing.
_LEAST_FILL = 0.1
_SAMPLED = 100_000


class PointCloud(NamedTuple):
    """Points with x and y in the units of `crs`, and z in `unit`. None means not stated."""

    x: np.ndarray
    y: np.ndarray
    z: np.ndarray
    crs: CRS | None
    unit: Unit | None


def _lattice_step(values: np.ndarray) -> float | None:
    """Return the spacing of coordinates that lie on a regular lattice, or None."""
    gaps = np.diff(np.unique(values))
    # Coordinates are rounded, so no single gap is the step.
    counts = gaps / np.median(gaps)
    is_even = abs(counts - counts.round()).max() < 0.2 and counts.min() > 0.5
    return gaps.sum() / counts.round().sum() if is_even else None


def _own_steps(x: np.ndarray, y: np.ndarray) -> tuple[float, float] | None:
    """Return the spacing in x and y if the points are samples of a regular grid, or None."""
    some = slice(None, None, len(x) // _SAMPLED + 1)
    if np.unique(x[some]).size * np.unique(y[some]).size * _LEAST_FILL > len(x):
        return None
    across, along = _lattice_step(x), _lattice_step(y)
    if not (across and along) or np.ptp(x) / across * np.ptp(y) / along * _LEAST_FILL > len(x):
        return None
    return across, along


def _fitting_step(x: np.ndarray, y: np.ndarray) -> float:
    """Return a cell size, to two digits, for `_POINTS_PER_CELL` in the area that has points."""
    some = slice(None, None, len(x) // _SAMPLED + 1)
    bins = max(1, math.isqrt(len(x[some]) // 16))
    covered = (np.histogram2d(x[some], y[some], bins)[0] > 0).mean() * np.ptp(x) * np.ptp(y)
    return float(f"{math.sqrt(covered * _POINTS_PER_CELL / len(x)):.2g}")


def _gridded(
    column: np.ndarray, row: np.ndarray, z: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    """Return the height at each sample from the points nearest to it, or NaN if it has none.

    height = mean(z) - gradient . mean(offset of the points from the sample, in cells)
    """
    cells = np.rint(row).astype(np.intp) * shape[1] + np.rint(column).astype(np.intp)
    counts = np.bincount(cells, minlength=math.prod(shape))

    def means(values: np.ndarray) -> np.ndarray:
        return (np.bincount(cells, values, len(counts)) / counts).astype(np.float32).reshape(shape)

    height = mean = means(z)
    north, east = means(row - np.rint(row)), means(column - np.rint(column))
    # A cell's centroid lies a little off its sample, which on a slope would show as noise.
    for _ in range(2):
        rise_north, rise_east = np.gradient(fill_voids(height))
        height = mean - rise_north * north - rise_east * east
    return height


def grid_cloud(path: Path, cloud: PointCloud, cell_m: float, noun: str) -> Sheet:
    """Grid a cloud with cells of `cell_m`, or if that is 0, of a size that suits its density.

    Points that already form a grid keep its spacing. `noun` names the points in messages.
    """
    x, y, z, crs, unit = cloud
    if len(z) < 3 or not (np.ptp(x) and np.ptp(y)):
        raise OrogenError(f"It has {len(z):,} {noun} with a height, which span no land.")
    west, south, own = x.min(), y.min(), _own_steps(x, y)

    def laid_out(across: float, along: float) -> tuple[Affine, tuple[int, int]]:
        shape = max(2, round(np.ptp(y) / along) + 1), max(2, round(np.ptp(x) / across) + 1)
        top = south + (shape[0] - 0.5) * along
        return Affine(across, 0, west - across / 2, 0, -along, top), shape

    place = georeference_of(*laid_out(*(steps := own or (_fitting_step(x, y),) * 2)), crs)
    # If the points' unit is unknown, `cell_m` later states their scale, and is not applied here.
    if cell_m and place.cell_m and not (own or place.doubt):
        steps = steps[0] * cell_m / place.cell_m[0], steps[1] * cell_m / place.cell_m[1]
        transform, shape = laid_out(*steps)
        place = replace(place, transform=transform, shape=shape)
    check_limits(*place.shape)
    column, row = (x - west) / steps[0], (y - south) / steps[1]
    if own:
        column, row = np.rint(column), np.rint(row)
    notes = () if own else (f"It is gridded from {len(z):,} {noun}.",)
    raster = Raster(_gridded(column, row, z, place.shape), unit=unit, notes=notes)
    return sheet_of(path, raster, place)
