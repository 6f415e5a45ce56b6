"""Chunked level of detail for large maps: full resolution near a focus, and less further off.

The chunks share their vertices. Where one meets a finer one, its quads are cut into triangles that
use the finer one's vertices. So there are no T-junctions to crack, however the mesh is sculpted.
"""

from typing import NamedTuple

import numpy as np

from ..algorithms.mesh.blocks import block_lines, block_quads, compact_quads, in_blocks
from ..core.grid import Grid

# A map of up to this many samples a side is never split into chunks.
WHOLE_UP_TO = 2049
# Quads along the side of a chunk at the coarsest level.
_FEWEST_QUADS = 16
# The share of the vertices that the whole map may take at the coarsest level.
_COARSE_SHARE = 0.55


class Detail(NamedTuple):
    """How a large map is shown."""

    # The approximate budget of vertices. Chunks with caves keep all samples, and may exceed it.
    vertices: int = 2_000_000
    # The x and y of the finest detail, from the middle of the map.
    focus_m: tuple[float, float] = (0, 0)

    def splits(self, grid: Grid) -> bool:
        """Tell whether a map on this grid is shown in chunks."""
        return grid.rows * grid.columns > max(WHOLE_UP_TO**2, self.vertices)


def working_grid(grid: Grid) -> Grid:
    """Return the grid of a chunked terrain's texture, and of what is sculpted or painted on it."""
    return grid.at(min(grid.resolution, WHOLE_UP_TO))


class ChunkedMesh(NamedTuple):
    # Each vertex's flat index in a field, and its x and y from the middle of the map.
    samples: np.ndarray
    places: np.ndarray
    # The faces, which are the quads and then the triangles.
    quads: np.ndarray
    triangles: np.ndarray
    # For each face, its chunk's number, and its level: its side is two to that power, in cells.
    chunk: np.ndarray
    level: np.ndarray
    # The flat indices of the corners of every quad, including those that were cut into triangles.
    blocks: np.ndarray


def _levels(grid: Grid, detail: Detail, coarsest: int, full_detail: np.ndarray) -> np.ndarray:
    """Return each chunk's level: ceil(log2(distance from the focus / R)), from 0 to `coarsest`.

    R shrinks until the vertices fit the budget. Chunks with a cell in `full_detail` get level 0.
    """
    side = _FEWEST_QUADS << coarsest
    (rows, columns), (x, y) = block_lines(grid, side), grid.axes_m()
    east, north = (
        (axis[lines[:-1]] + axis[lines[1:]]) / 2 - np.clip(at, axis[0], axis[-1])
        for axis, lines, at in zip((x, y), (columns, rows), detail.focus_m, strict=True)
    )
    away = np.hypot(east, north[:, None]).clip(grid.cell_m)
    cells, needed = np.outer(np.diff(rows), np.diff(columns)), in_blocks(full_detail, grid, side)
    for reach_m in grid.size_m * 0.98 ** np.arange(400):
        levels = np.ceil(np.log2(away / reach_m)).clip(0, coarsest).astype(np.int32)
        if (cells / 4.0**levels).sum() <= detail.vertices:
            break
    return levels * ~needed


def _vertex_on_edge(
    a: np.ndarray, b: np.ndarray, row: np.ndarray, column: np.ndarray
) -> np.ndarray:
    """Return a vertex that lies on each edge between its ends, or else -1."""
    # Vertices are numbered along the rows, so an edge that skips a number passes over that one.
    found = np.where((row[a] == row[b]) & (abs(a - b) > 1), (a + b) // 2, -1)
    order = np.argsort(column, kind="stable")
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    upright = (column[a] == column[b]) & (abs(rank[a] - rank[b]) > 1)
    return np.where(upright, order[(rank[a] + rank[b]) // 2], found)


def stitch(quads: np.ndarray, samples: np.ndarray, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Triangulate the quads that have a T-junction. Return triangles, and the quad of each."""
    row, column = np.divmod(samples, grid.columns)
    column = column.astype(np.min_scalar_type(grid.columns))

    def on_sides(faces: np.ndarray) -> np.ndarray:
        return _vertex_on_edge(faces, np.roll(faces, -1, axis=1), row, column)

    cut = np.flatnonzero((on_sides(quads) >= 0).any(axis=1))
    triangles, source = np.r_[quads[cut][:, :3], quads[cut][:, [0, 2, 3]]], np.r_[cut, cut]
    while (split := ((middles := on_sides(triangles)) >= 0).any(axis=1)).any():
        side = middles[split].argmax(axis=1)
        a, b, c = (triangles[split, (side + turn) % 3] for turn in range(3))
        middle = middles[split, side]
        triangles = np.r_[triangles[~split], np.c_[a, middle, c], np.c_[middle, b, c]]
        source = np.r_[source[~split], source[split], source[split]]
    return triangles.astype(np.int32), source


def cut_into_chunks(grid: Grid, detail: Detail, full_detail: np.ndarray) -> ChunkedMesh:
    """Return the chunked mesh. `full_detail` masks the cells that must never be coarsened."""
    excess = grid.rows * grid.columns / (_COARSE_SHARE * detail.vertices)
    coarsest = max(int(np.ceil(np.log2(excess) / 2)), 1)
    levels, side, found = (
        _levels(grid, detail, coarsest, full_detail),
        _FEWEST_QUADS << coarsest,
        [],
    )
    for level in range(coarsest + 1):
        rows, columns = (lines[:-1] // side for lines in block_lines(grid, 1 << level))
        found.append(block_quads(grid, (levels == level)[rows][:, columns], 1 << level))
    samples, places, quads = compact_quads(blocks := np.concatenate(found), grid)
    triangles, source = stitch(quads, samples, grid)
    kept = np.delete(np.arange(len(quads)), source)
    row, column = np.divmod(blocks[np.r_[kept, source], 0], grid.columns)
    chunk = (row // side * levels.shape[1] + column // side).astype(np.int32)
    return ChunkedMesh(samples, places, quads[kept], triangles, chunk, levels.flat[chunk], blocks)
