"""Moves the vertices of the drawn ground until no step of a path on it is too steep.

Each step is a linear limit on a few heights. Meeting the limits in turn, again and again, ends
with all of them met (Agmon 1954).
"""

import numpy as np
from scipy import sparse

from ...core.grid import Grid
from ...core.jit import kernel

# Shares of the limit: what a steep step is eased to, and what counts as met.
_EASED, _MET = 0.93, 0.97
_MOST_SWEEPS = 20_000

Weights = tuple[np.ndarray, np.ndarray]


def lattice_weights(grid: Grid, places: np.ndarray) -> list[Weights]:
    """Return each place's four samples and their shares: in triangles, and then bilinear."""
    u, v = places.real / grid.cell_m, places.imag / grid.cell_m
    rows, columns = grid.closed().shape
    column, row = u.astype(int).clip(0, columns - 2), v.astype(int).clip(0, rows - 2)
    u, v = u - column, v - row
    index = (row[:, None] + [0, 0, 1, 1]) % grid.rows * grid.columns
    index += (column[:, None] + [0, 1, 0, 1]) % grid.columns
    return [
        (index, np.column_stack([1 - u - v + both, u - both, v - both, both]))
        for both in (np.minimum(u, v), u * v)
    ]


def heights_at(values: np.ndarray, weights: Weights) -> np.ndarray:
    return (values.ravel()[weights[0]] * weights[1]).sum(axis=1)


@kernel
def _ease(
    shares: np.ndarray,
    index: np.ndarray,
    starts: np.ndarray,
    limits: np.ndarray,
    bounds: np.ndarray,
    values: np.ndarray,
) -> int:
    """Return a step that stays too steep, or -1."""
    steep = -1
    for _ in range(_MOST_SWEEPS):
        steep = -1
        for step in range(len(limits)):
            rise = 0.0
            for k in range(starts[step], starts[step + 1]):
                rise += shares[k] * values[index[k]]
            if abs(rise) <= _MET * limits[step]:
                continue
            steep, excess, norm = step, rise - np.sign(rise) * _EASED * limits[step], 1e-12
            for k in range(starts[step], starts[step + 1]):
                # One that has reached its bound leaves the work to the others.
                if values[index[k]] != bounds[int(excess * shares[k] < 0), index[k]]:
                    norm += shares[k] * shares[k]
            for k in range(starts[step], starts[step + 1]):
                moved = values[index[k]] - 1.3 * excess * shares[k] / max(norm, 0.01)
                values[index[k]] = min(max(moved, bounds[0, index[k]]), bounds[1, index[k]])
        if steep < 0:
            break
    return steep


def ease(
    values: np.ndarray,
    bounds: tuple[np.ndarray, np.ndarray],
    surfaces: list[Weights],
    steps: np.ndarray,
    rises_m: np.ndarray,
) -> int | None:
    """Change `values` within their bounds. Return a point at which that was not enough, if any.

    From each point in `steps` to the next, no surface may rise or fall by more than `rises_m`.
    """
    used = np.unique(surfaces[0][0])
    changes = []
    for index, shares in surfaces:
        starts = np.arange(0, index.size + 1, index.shape[1])
        parts = shares.ravel(), np.searchsorted(used, index.ravel()), starts
        points = sparse.csr_matrix(parts, (len(index), len(used)))
        changes.append(points[steps + 1] - points[steps])
    matrix, own = sparse.vstack(changes, "csr"), values[used].astype(float)
    limits, within = np.tile(rises_m, len(surfaces)), np.array([e[used] for e in bounds], float)
    steep = _ease(matrix.data, matrix.indices, matrix.indptr, limits, within, own)
    values[used] = own
    return None if steep < 0 else int(steps[steep % len(steps)])
