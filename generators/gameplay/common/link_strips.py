"""Adds a strip to a navigation mesh for each tunnel and viaduct, with a shared edge at each end."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial import KDTree

from ...algorithms.mesh.cropping import clip_to_map
from ...algorithms.mesh.render_mesh import area_normals
from ...algorithms.planar.polylines import arc_lengths, unwrap_near
from ...core import portable
from ...core.grid import Grid
from ...schema.play_tables import NONE
from .links import Link

# A strip starts at least this far from the sample that it joins, in cells: beyond its square.
_CLEAR_CELLS = 0.8


def _side_of_square(middle: complex, toward: complex, grid: Grid) -> np.ndarray:
    """Return the left and the right end of the side of a sample's square that faces a place."""
    offset = toward - middle
    is_east = abs(offset.real) > abs(offset.imag)
    out = complex(np.sign(offset.real), 0) if is_east else complex(0, np.sign(offset.imag) or 1)
    return middle + grid.cell_m / 2 * np.array([out + 1j * out, out - 1j * out])


def _rungs(link: Link, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Return the left and right edge [rung, 2] of a strip as x + iy, and each rung's height."""
    along = arc_lengths(link.places)
    # Closer rungs would cross on the inside of a bend.
    kept = np.unique(np.r_[along[:-1] // (0.7 * link.width_m), -1], return_index=True)[1]
    places, z = link.places[np.sort(kept)], link.z[np.sort(kept)]
    ahead = np.gradient(places)
    left = 1j * ahead * (link.width_m / 2 / portable.absolute(ahead).clip(1e-9))
    rungs, is_clear, middles = np.c_[places + left, places - left], np.ones(len(z), bool), {}
    for side, end in ((0, link.ends[0]), (-1, link.ends[1])):
        if end != NONE:
            row, column = divmod(end, grid.columns)
            middle = np.array([complex(column, row) * grid.cell_m])
            middles[side] = unwrap_near(places[side], middle, grid)[0]
            is_clear &= portable.absolute(places - middles[side]) > _CLEAR_CELLS * grid.cell_m
    is_clear[len(z) // 2] |= not is_clear.any()
    rungs, heights, places = rungs[is_clear], z[is_clear], places[is_clear]
    if 0 in middles:
        rungs, heights = (
            np.r_[[_side_of_square(middles[0], places[0], grid)], rungs],
            np.r_[np.nan, heights],
        )
    if -1 in middles:
        last = _side_of_square(middles[-1], places[-1], grid)[::-1]
        rungs, heights = np.r_[rungs, [last]], np.r_[heights, np.nan]
    return rungs, heights


def _copies(
    vertices: np.ndarray, triangles: np.ndarray, grid: Grid
) -> Iterator[tuple[np.ndarray, ...]]:
    """Yield the parts of a strip on the map, which are several if it crosses an edge that wraps."""
    sides = np.array([grid.width_m, grid.length_m])
    low, high = (
        np.floor(pick(vertices[:, :2], axis=0) / sides).astype(int) for pick in (np.min, np.max)
    )
    for y in range(low[1], high[1] + 1) if grid.wrap.y else [0]:
        for x in range(low[0], high[0] + 1) if grid.wrap.x else [0]:
            shifted = (vertices - np.r_[sides * (x, y), 0]).astype(np.float32)
            yield clip_to_map(shifted, triangles, grid)[:2]


def with_strips(
    vertices: np.ndarray, triangles: np.ndarray, links: Sequence[Link], grid: Grid
) -> tuple[np.ndarray, np.ndarray]:
    """Return a mesh with the links' strips. It must have a square at each of their ends."""
    if not links:
        return vertices, triangles
    tree, sides = KDTree(vertices[:, :2]), np.array([grid.width_m, grid.length_m])
    ground, listed, points = KDTree(vertices), [triangles], [vertices]
    # Paths that share a tunnel share its strip.
    for link in {tuple(sorted(each.ends)): each for each in links}.values():
        rungs, z = _rungs(link, grid)
        own = np.c_[rungs.real.ravel(), rungs.imag.ravel(), z.repeat(2)]
        joins = np.isnan(own[:, 2])
        on_map = np.where(grid.wrap[::-1], own[joins, :2] % sides, own[joins, :2].clip(0, sides))
        corners = vertices[tree.query(on_map)[1]]
        own[joins] = np.c_[own[joins, :2] + (corners[:, :2] - on_map), corners[:, 2]]
        own[:, :2] = np.where(grid.wrap[::-1], own[:, :2], own[:, :2].clip(0, sides))
        faces = (2 * np.arange(len(z) - 1)[:, None] + [0, 1, 3, 0, 3, 2]).reshape(-1, 3)
        turn = area_normals(own, faces)[:, 2]
        faces = np.where(turn[:, None] < 0, faces[:, ::-1], faces)[turn != 0]
        for part, pieces in _copies(own, faces, grid):
            away_m, nearest = ground.query(part, distance_upper_bound=1e-3 * grid.cell_m)
            is_new = np.isinf(away_m)
            numbers = np.where(is_new, sum(map(len, points)) + is_new.cumsum() - 1, nearest)
            points.append(part[is_new])
            listed.append(numbers[pieces])
    return np.vstack(points).astype(np.float32), np.vstack(listed).astype(np.int32)
