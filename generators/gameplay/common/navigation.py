"""Builds a navigation mesh from a mask of walkable samples, as a quadtree.

Each sample stands for the square around it. Aligned blocks of squares merge where all are walkable
and two triangles fit the ground within a tolerance, which is set by eye. A square with a smaller
neighbour's corner on a side becomes a triangle fan, so the mesh has no T-junctions.
"""

from collections.abc import Sequence

import numpy as np

from ...core.grid import Grid
from ...core.jit import kernel
from ...schema.play_tables import NONE
from .link_strips import with_strips
from .links import Link

# The side of the largest square, in cells.
_MAX_SIDE = 32
# How far the mesh may stray from the ground, in metres and in cells, whichever is more.
_ERROR_M, _ERROR_CELLS = 1.0, 0.3


@kernel
def _fits(open_: np.ndarray, z: np.ndarray, y: int, x: int, side: int, error: float) -> bool:
    """Tell whether a square is all walkable, and its two triangles are within `error` of `z`."""
    if y + side > open_.shape[0] or x + side > open_.shape[1]:
        return False
    low, high = z[y, x], z[y + side, x + side]
    for v in range(side + 1):
        for u in range(side + 1):
            corner = z[y, x + side] if u > v else z[y + side, x]
            plane = low + (max(u, v) * (corner - low) + min(u, v) * (high - corner)) / side
            is_closed = u < side and v < side and not open_[y + v, x + u]
            if is_closed or abs(z[y + v, x + u] - plane) > error:
                return False
    return True


@kernel
def _merge_squares(
    open_: np.ndarray, z: np.ndarray, error: float, sides: np.ndarray, used: np.ndarray
) -> None:
    """Cover `open_` with squares, largest first, and clear it.

    Each square's side goes into `sides` at its south-west corner, and its corners into `used`.
    """
    side = _MAX_SIDE
    while side:
        for y in range(0, open_.shape[0], side):
            for x in range(0, open_.shape[1], side):
                if open_[y, x] and (side == 1 or _fits(open_, z, y, x, side, error)):
                    open_[y : y + side, x : x + side], sides[y, x] = False, side
                    used[y, x] = used[y + side, x] = True
                    used[y, x + side] = used[y + side, x + side] = True
        side //= 2


@kernel
def _triangulate(sides: np.ndarray, used: np.ndarray, out: np.ndarray) -> int:
    """Write the squares' triangles to `out` as flat indices of corners. Return their count."""
    columns, count, ring = used.shape[1], 0, np.empty(4 * _MAX_SIDE, np.int32)
    for y in range(sides.shape[0]):
        for x in range(sides.shape[1]):
            side, corners, v, u = np.int64(sides[y, x]), 0, y, x
            for step in range(4 * side):
                if used[v, u]:
                    ring[corners], corners = v * columns + u, corners + 1
                v, u = v + (0, 1, 0, -1)[step // side], u + (1, 0, -1, 0)[step // side]
            middle = ring[0] if corners == 4 else (y + side // 2) * columns + x + side // 2
            for k in range(corners == 4, corners - (corners == 4)):
                out[count, 0] = middle
                out[count, 1] = ring[k]
                out[count, 2] = ring[(k + 1) % corners]
                count += 1
    return count


def navigation_mesh(
    inside: np.ndarray, height: np.ndarray, grid: Grid, links: Sequence[Link] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """Return vertices [n, 3] in metres and triangles [m, 3] that cover the mask `inside`.

    Triangles are anticlockwise from above. On a wrapping map, opposite edges have the same heights.
    Those of the `links` that start inside get a strip each.
    """

    def around_corners(values: np.ndarray) -> np.ndarray:
        framed = np.pad(grid.wrap.close(values), 1, mode="edge")
        rows = framed[1:] + framed[:-1]
        return rows[:, 1:] + rows[:, :-1]

    # A corner's height is the mean of the walkable samples around it.
    weight = inside.astype(np.float32)
    z = around_corners(height * weight) / around_corners(weight).clip(1)
    open_ = grid.wrap.close(inside).copy()
    sides, used = np.zeros(open_.shape, np.uint8), np.zeros(z.shape, bool)
    links = [e for e in links if {bool(inside.flat[n]) for n in e.ends if n != NONE} == {True}]
    for v, u in (divmod(n, grid.columns) for each in links for n in each.ends if n != NONE):
        open_[v, u], sides[v, u], used[v : v + 2, u : u + 2] = False, 1, True
    _merge_squares(open_, z, max(_ERROR_M, _ERROR_CELLS * grid.cell_m), sides, used)
    triangles = np.empty((2 * int(grid.wrap.close(inside).sum()), 3), np.int32)
    triangles = triangles[: _triangulate(sides, used, triangles)]
    used.flat[triangles[:, 0]] = True
    row, column = np.nonzero(used)
    x = ((column - 0.5) * grid.cell_m).clip(0, grid.width_m)
    y = ((row - 0.5) * grid.cell_m).clip(0, grid.length_m)
    numbers = used.cumsum(dtype=np.int32) - 1
    vertices = np.column_stack([x, y, z[used]]).astype(np.float32)
    return with_strips(vertices, numbers[triangles], links, grid)
