"""Voronoi cells and cellular noise: the two nearest sites to each sample (Worley 1996).

Sites are sorted into a uniform grid of buckets that hold about two each, so the cost per sample
does not grow with their number. Positions are in metres from the map's centre, and distances are
measured across the edges that wrap.
"""

import math

import numpy as np
from numba import float32, int32, prange, uint32

from ...core import portable
from ...core.grid import Grid, sample
from ...core.jit import kernel, parallel_kernel
from ...core.seeds import derive_seed
from .perlin import perlin

# In mean site spacings: a bucket's side, and how far sites are repeated beyond a wrapping edge.
_BUCKET, _REPEAT = 1.3, 5
# The number of consecutive samples that are searched together.
_BATCH = 32
_MAX_WARP_PERIODS = 1000


@kernel
def _counting_sort(bucket: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sites in the order of their buckets, and where each bucket starts."""
    starts = np.zeros(count + 2, np.uint32)
    for each in bucket:
        starts[each + 2] += 1
    for index in range(2, count + 2):
        starts[index] += starts[index - 1]
    order = np.empty(bucket.size, np.uint32)
    for site in range(bucket.size):
        order[starts[bucket[site] + 1]] = site
        starts[bucket[site] + 1] += 1
    return order, starts


@kernel
def _search_row(
    x: np.ndarray,
    y: np.ndarray,
    sites: np.ndarray,
    starts: np.ndarray,
    buckets: tuple[int, int],
    index: np.ndarray,
    distances: np.ndarray,
) -> None:
    """Find the nearest site, and the two nearest distances, for a row of points.

    Lengths are in buckets. The search widens until it holds every point's second-nearest site.
    """
    rows, columns = buckets
    # A batch of points shares its candidate sites, so that the innermost loop vectorises.
    batch, nearest = np.empty((4, _BATCH), np.float32), np.empty(_BATCH, np.uint32)
    xs, ys, first, second = batch[0], batch[1], batch[2], batch[3]
    for start in range(0, x.size, _BATCH):
        left = low = float32(1e30)
        right = high = -left
        for k in range(xs.size):
            at = uint32(min(start + k, x.size - 1))
            xs[k], ys[k] = x[at], y[at]
            left, right, low, high = (
                min(left, x[at]),
                max(right, x[at]),
                min(low, y[at]),
                max(high, y[at]),
            )
        reach = float32(1)
        while True:
            west, east = (
                int32(min(max(left - reach, 0), columns - 1)),
                int32(min(max(right + reach, 0), columns - 1)),
            )
            south, north = (
                int32(min(max(low - reach, 0), rows - 1)),
                int32(min(max(high + reach, 0), rows - 1)),
            )
            first[:] = second[:] = float32(1e30)
            for line in range(south * columns, north * columns + 1, columns):
                for site in range(starts[uint32(line + west)], starts[uint32(line + east + 1)]):
                    own, site_x, site_y = (
                        uint32(site),
                        sites[uint32(site), 0],
                        sites[uint32(site), 1],
                    )
                    for k in range(xs.size):
                        squared = (site_x - xs[k]) * (site_x - xs[k]) + (site_y - ys[k]) * (
                            site_y - ys[k]
                        )
                        second[k] = min(second[k], max(first[k], squared))
                        nearest[k] = own if squared < first[k] else nearest[k]
                        first[k] = min(first[k], squared)
            farthest = float32(0)
            for k in range(xs.size):
                farthest = max(farthest, second[k])
            if farthest <= reach * reach:
                break
            reach = min(np.sqrt(farthest) * float32(1.001), reach * float32(2))
        for k in range(min(_BATCH, x.size - start)):
            at = uint32(start + k)
            index[at] = nearest[k]
            distances[0, at], distances[1, at] = np.sqrt(first[k]), np.sqrt(second[k])


@parallel_kernel
def _nearest(
    x: np.ndarray,
    y: np.ndarray,
    sites: np.ndarray,
    starts: np.ndarray,
    buckets: tuple[int, int],
    index: np.ndarray,
    distances: np.ndarray,
) -> None:
    for row in prange(x.shape[0]):
        _search_row(x[row], y[row], sites, starts, buckets, index[row], distances[row])


def random_sites(grid: Grid, count: int, seed: int) -> np.ndarray:
    """Return uniformly random sites as rows of x and y, in metres from the map's centre."""
    shares = np.random.default_rng(seed).random((count, 2), np.float32) - np.float32(0.5)
    return shares * np.array([grid.width_m, grid.length_m], np.float32)


def spacing_m(grid: Grid, count: int) -> float:
    """Return the typical distance between `count` sites, even on a map that is a thin strip."""
    return max(math.sqrt(grid.width_m * grid.length_m / count), grid.size_m / count)


def nearest_sites(
    sites: np.ndarray, grid: Grid, x_m: np.ndarray, y_m: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the nearest site's index, and the distances in metres to the nearest two (F1, F2).

    `sites` has at least two rows of x and y. `x_m` and `y_m` broadcast to [y, x], which is the
    shape of each result.
    """
    site_spacing_m, owner = spacing_m(grid, len(sites)), np.arange(len(sites), dtype=np.int32)
    places = [x_m, y_m]
    for axis, side_m, wraps in ((0, grid.width_m, grid.wrap.x), (1, grid.length_m, grid.wrap.y)):
        if wraps:
            places[axis] = places[axis] - side_m * np.round(places[axis] / side_m)
            near = np.flatnonzero(abs(sites[:, axis]) > side_m / 2 - _REPEAT * site_spacing_m)
            shift = np.eye(2, dtype=np.float32)[axis] * side_m
            sites = np.vstack([sites, sites[near] - shift, sites[near] + shift])
            owner = np.r_[owner, owner[near], owner[near]]
    bucket_m = np.float32(_BUCKET * site_spacing_m)
    corner = np.array([each.min() for each in sites.T])
    sites = ((sites - corner) / bucket_m).astype(np.float32)
    column, row = sites.T.astype(np.int32)
    rows, columns = int(row.max()) + 1, int(column.max()) + 1
    order, starts = _counting_sort(row * columns + column, rows * columns)
    x, y = (
        np.subtract(each, start, dtype=np.float32, order="C")
        for each, start in zip(np.broadcast_arrays(*places), corner, strict=True)
    )
    x /= bucket_m
    y /= bucket_m
    index, distances = np.empty(x.shape, np.uint32), np.empty((len(x), 2, x.shape[1]), np.float32)
    _nearest(x, y, sites.take(order, axis=0), starts, (rows, columns), index, distances)
    distances *= bucket_m
    return owner[order][index], distances[:, 0], distances[:, 1]


def cell_numbers(sites: np.ndarray, grid: Grid, x_m: np.ndarray, y_m: np.ndarray) -> np.ndarray:
    """Return the index of each sample's nearest site. Unlike `nearest_sites`, allow just one."""
    if len(sites) == 1:
        return np.zeros(grid.shape, np.int32)
    return nearest_sites(sites, grid, x_m, y_m)[0]


def warped_coordinates(
    grid: Grid, site_spacing_m: float, raggedness: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each sample's x and y, displaced by noise so that Voronoi borders are irregular.

    The displacement has a standard deviation near 0.28 * raggedness * site_spacing_m. The constants
    are set by eye.
    """
    # Octaves finer than a thousandth of the map would only cost time.
    octaves = int(np.clip(portable.log2(site_spacing_m / grid.size_m * _MAX_WARP_PERIODS), 2, 6))
    east, north = (
        perlin(grid, derive_seed(seed, axis), 1.3 * site_spacing_m, octaves, 0.62) for axis in "xy"
    )
    x, y = grid.axes_m()
    for shift, place in ((east, x), (north, y[:, None])):
        shift *= np.float32(0.28 * raggedness * site_spacing_m)
        shift += place
    return east, north


def at_sites(field: np.ndarray, grid: Grid, sites: np.ndarray) -> np.ndarray:
    """Return the field's nearest sample to each site."""
    return sample(field, grid, *(sites + grid.centre_m[:2]).T)
