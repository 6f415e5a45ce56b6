"""Levels of detail for a terrain chunk: a coarser regular grid, stitched to the full border.

Every level keeps all border samples, so no cracks open between neighbours at different levels.
"""

from functools import lru_cache

import numpy as np

from .geometry import lattice_quads
from .render_mesh import compact_indices, triangles_of


def _stitch_rows(outer: np.ndarray, inner: np.ndarray, along: np.ndarray) -> np.ndarray:
    """Join two rows of samples by triangles. `along` gives each sample's place on the side."""
    middles = np.concatenate([along[row[:-1]] + along[row[1:]] for row in (outer, inner)])
    on_outer = np.argsort(middles, kind="stable") < len(outer) - 1
    i, j = np.cumsum([on_outer, ~on_outer], axis=1) - [on_outer, ~on_outer]
    return np.c_[outer[i], np.where(on_outer, outer[i + on_outer], inner[j + ~on_outer]), inner[j]]


@lru_cache(maxsize=16)
def stitched_lattice(rows: int, columns: int, step: int) -> tuple[np.ndarray, np.ndarray]:
    """Triangulate every `step`-th inner sample of a chunk, and every sample of its border.

    Return the flat indices of the samples used, and triangles that index those. The arrays are
    cached, so callers must not change them.
    """
    index = np.arange(rows * columns).reshape(rows, columns)
    inner = index[step:-1:step, step:-1:step]
    if not inner.size and step > 1:
        return stitched_lattice(rows, columns, step // 2)
    if step == 1:
        return index.ravel(), triangles_of(lattice_quads(rows, columns))
    y, x = np.divmod(index.ravel(), columns)
    parts = [
        inner.ravel()[triangles_of(lattice_quads(*inner.shape))],
        _stitch_rows(index[0], inner[0], x),
        _stitch_rows(index[:, -1], inner[:, -1], y),
        _stitch_rows(index[-1], inner[-1], x)[:, ::-1],
        _stitch_rows(index[:, 0], inner[:, 0], y)[:, ::-1],
    ]
    return compact_indices(np.concatenate(parts))


def _downsample_by_two(values: np.ndarray) -> np.ndarray:
    for _ in range(2):
        padded = np.concatenate([values[:1], values, values[-1:]])
        values = ((padded[:-2:2] + padded[2::2]) * 0.25 + padded[1:-1:2] * 0.5).swapaxes(0, 1)
    return values


def prefilter(values: np.ndarray, step: int) -> np.ndarray:
    """Low-pass filter the inner samples that `stitched_lattice` uses, to prevent aliasing.

    `step` is a power of two. The other samples, including the border, are returned unchanged.
    """
    result, coarse, reach = values.copy(), values, 1
    while reach < step:
        coarse, reach = _downsample_by_two(coarse), 2 * reach
    inner = result[step:-1:step, step:-1:step]
    inner[:] = coarse[1 : 1 + inner.shape[0], 1 : 1 + inner.shape[1]]
    return result
