"""The lowest of many U-shaped hollows, from which floors, troughs and outlines are built.

At the distance d from a point with the half-width W and the wall slope P:

    z = floor + P d^2 / (2 W)    if d < W,    else    floor + P (d - W / 2)

So a parabola (Harbor 1992) runs out into plane walls. With W near 0, P = 1 and floor = -R, z is the
signed distance from discs of radius R. Lengths are in metres. Hollows cross edges that wrap.
"""

import numpy as np
from numba import float32, int32, prange

from ....core.grid import Grid
from ....core.jit import leaf_kernel, parallel_kernel
from ....core.wrapping import index_range


@leaf_kernel
def _stamp_row(
    surface: np.ndarray, owner: np.ndarray, first: int, point: np.ndarray, north: float, n: int
) -> None:
    """Lower a run of samples, which starts at the column `first`, to the hollow of a point."""
    x0, half, floor, rise = point[1], point[2], point[4], point[5]
    for x in range(surface.size):
        east = float32(int32(first + x)) - x0
        distance = np.sqrt(north * north + east * east)
        curved = min(distance, half)
        level = floor + rise * (distance - curved + curved * curved / (half + half))
        owner[x] = int32(n) if level < surface[x] else owner[x]
        surface[x] = min(level, surface[x])


@parallel_kernel
def _stamp(
    surface: np.ndarray, owner: np.ndarray, points: np.ndarray, wrap_y: bool, wrap_x: bool
) -> None:
    """`points` has rows of y, x, half-width and reach in cells, floor, and rise per cell."""
    rows, columns = surface.shape
    for row in prange(rows):
        for n in range(len(points)):
            y0, x0, reach = points[n, 0], points[n, 1], points[n, 3]
            ys = index_range(y0, y0, reach, rows, wrap_y)
            # Each turn round a wrapping map meets this row again.
            for y in range(ys.start + (np.int64(row) - ys.start) % rows, ys.stop, rows):
                north = float32(y) - y0
                chord = np.sqrt(max(reach * reach - north * north, float32(0)))
                xs = index_range(x0, x0, chord, columns, wrap_x)
                first = xs.start
                while first < xs.stop:
                    start = first % columns
                    end = min(start + xs.stop - first, columns)
                    own = surface[row, start:end], owner[row, start:end]
                    _stamp_row(own[0], own[1], first, points[n], north, n)
                    first += end - start


def lowest_hollow(
    grid: Grid,
    top_m: float,
    place: np.ndarray,
    floor_m: np.ndarray,
    half_width_m: np.ndarray | float = 1e-3,
    slope: np.ndarray | float = 1,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the envelope up to the height `top_m`, and the index of each sample's point, or -1.

    `place` has rows of y and x as fractions of the map.
    """
    y, x = (place * (np.array(grid.closed().shape) - 1)).T
    reach_m = (np.maximum(top_m - floor_m, 0) / slope + half_width_m / 2).clip(max=grid.size_m / 4)
    terms = y, x, half_width_m / grid.cell_m, reach_m / grid.cell_m, floor_m, slope * grid.cell_m
    points = np.column_stack(np.broadcast_arrays(*terms)).astype(np.float32)
    surface, owner = np.full(grid.shape, top_m, np.float32), np.full(grid.shape, -1, np.int32)
    _stamp(surface, owner, points, *grid.wrap)
    return surface, owner


def outside_discs(
    grid: Grid, place: np.ndarray, radius_m: np.ndarray, farthest_m: float
) -> np.ndarray:
    """Return the distance from the nearest disc, negative inside it, up to `farthest_m`."""
    return lowest_hollow(grid, farthest_m, place, -radius_m)[0]
