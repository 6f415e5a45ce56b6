"""Random points in Gaussian clusters, whose mean density follows a map (a Thomas process).

The map is divided into blocks of a fixed size in metres. Each block has an endless series of
clusters, drawn from a hash of the seed and the block, and each cluster has a mark: the time of its
arrival in a Poisson process of rate 1. A member stands if

    rank = mark * members / (density * block area) < 1

with the density at its own place. So a narrow river bank gets its share, and a cluster stops at the
water. A change of the density, or of the resolution, adds and removes points but moves none.

Unlike in a true Thomas process, a cluster's size is not Poisson: it is `members`, rounded up or
down at random. Members cross an edge that wraps, and are dropped beyond any other.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from ...core import portable
from ...core.filtering import bilinear
from ...core.grid import Grid
from ...core.jit import kernel, leaf_kernel

# The side of a block, and the furthest that a member strays, in standard deviations of a cluster.
_BLOCK, _STRAY = 2, 3
# Blocks are made larger where there would be more than this along the map.
_MOST_BLOCKS = 256


class Points(NamedTuple):
    # In metres from the south-west corner.
    x: np.ndarray
    y: np.ndarray
    # From 0 to 1. Those below r are the points that r times the density would give.
    rank: np.ndarray
    # Two more draws for each point: one from 0 to 1, and one that is about standard normal.
    uniform: np.ndarray
    normal: np.ndarray


@leaf_kernel
def _hash(key: int | np.uint64, index: int) -> np.uint64:
    """Return the draw number `index` from the stream `key` (SplitMix64)."""
    bits = np.uint64(key) + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@leaf_kernel
def _uniform(bits: np.uint64, part: int) -> float:
    """Return one of the three numbers between 0 and 1 that 64 bits hold."""
    return (float(bits >> np.uint64(21 * part) & np.uint64(2**21 - 1)) + 0.5) / 2**21


@leaf_kernel
def _normal(bits: np.uint64) -> float:
    """Return a sum of three uniform numbers, with a standard deviation of 1 and within 3 of 0."""
    return 2 * (_uniform(bits, 0) + _uniform(bits, 1) + _uniform(bits, 2)) - 3


@kernel
def _place_members(
    density: np.ndarray,
    peaks: np.ndarray,
    block: np.ndarray,
    wraps: np.ndarray,
    spread: float,
    members: float,
    seed: int,
    out: np.ndarray,
) -> int:
    """Write the columns of `Points` to `out` as far as it has room, and return their number.

    Lengths are in cells. `density` is a closed map of points per cell, `peaks` the highest that
    each block's members can meet, and `block` and `wraps` are given for y and x.
    """
    length, width, count = density.shape[0] - 1, density.shape[1] - 1, 0
    per_density = block[0] * block[1] / members
    for row in range(peaks.shape[0]):
        for column in range(peaks.shape[1]):
            stream, mark, number = _hash(_hash(seed, row), column), 0.0, 0
            while mark < peaks[row, column] * per_density:
                cluster = _hash(stream, number)
                mark -= portable.log(_uniform(cluster, 0))
                number += 1
                if mark >= peaks[row, column] * per_density:
                    break
                middle_y = (row + _uniform(cluster, 1)) * block[0]
                middle_x = (column + _uniform(cluster, 2)) * block[1]
                for member in range(1, 1 + int(members + _uniform(_hash(cluster, 0), 0))):
                    own = _hash(cluster, member)
                    y = middle_y + spread * _normal(own)
                    x = middle_x + spread * _normal(_hash(own, 0))
                    y, x = y % length if wraps[0] else y, x % width if wraps[1] else x
                    if not (0 < y < length - 1e-3 and 0 < x < width - 1e-3):
                        continue
                    here = bilinear(density, x, y) * per_density
                    if mark < here and count < out.shape[1]:
                        out[0, count], out[1, count], out[2, count] = x, y, mark / here
                        out[3, count] = _uniform(_hash(own, 1), 0)
                        out[4, count] = _normal(_hash(own, 2))
                    count += mark < here
    return count


@kernel
def _maxima(values: np.ndarray, side: float, reach: float, wraps: bool, out: np.ndarray) -> None:
    """Take the maximum over the rows within `reach` of each band of `side` rows."""
    for band in range(len(out)):
        most = out[band]
        for y in range(math.floor(band * side - reach), math.ceil((band + 1) * side + reach) + 1):
            line = values[y % (len(values) - 1) if wraps else min(max(y, 0), len(values) - 1)]
            for x in range(len(most)):
                most[x] = max(most[x], line[x])


def _blocks_near(samples: np.ndarray, side: float, count: int, reach: float) -> np.ndarray:
    """Return the blocks along one axis whose members can stray to these samples."""
    steps = np.arange(-(spare := math.ceil((reach + 1) / side)), spare + 1)
    return np.unique((np.unique(samples // side).astype(int)[:, None] + steps) % count)


def thomas_process(
    expected: np.ndarray,
    grid: Grid,
    spread_m: float,
    members: float,
    seed: int,
    part: tuple[np.ndarray, np.ndarray] | None = None,
) -> Points:
    """Return clustered random points.

    `expected` [y, x] is the mean number of points per sample. `spread_m` is a cluster's standard
    deviation, and `members` its mean size. With `part`, `expected` is a closed float32 map that is
    0 but on those rows and columns, and only they are read.
    """
    spread = spread_m / grid.cell_m
    side = max(_BLOCK * spread_m, grid.size_m / _MOST_BLOCKS) / grid.cell_m
    counts, block = [], []
    for samples, wraps in zip(grid.closed().shape, grid.wrap, strict=True):
        cells = samples - 1
        counts.append(max(round(cells / side), 1) if wraps else math.ceil(cells / side))
        block.append(cells / counts[-1] if wraps else side)
    if part is None:
        peaks = density = np.array(grid.wrap.close(expected), np.float32)
        for count, length, wraps in zip(counts, block, grid.wrap, strict=True):
            most = np.zeros((count, peaks.shape[1]), np.float32)
            _maxima(peaks, length, _STRAY * spread, wraps, most)
            peaks = np.ascontiguousarray(most.T)
    else:
        density, peaks = expected, np.zeros(counts, np.float32)
        expected = density[np.ix_(*part)]
        near = map(partial(_blocks_near, reach=_STRAY * spread), part, block, counts)
        peaks[np.ix_(*near)] = expected.max()
    layout = density, peaks, np.array(block), np.array(grid.wrap), spread, float(members), seed
    found = np.empty((5, int(1.2 * float(expected.sum())) + 1000))
    while (count := _place_members(*layout, found)) > found.shape[1]:
        found = np.empty((5, count))
    found[:2, :count] *= grid.cell_m
    return Points(*found[:, :count].astype(np.float32))
