"""Adjusts the terrain's vertices until no segment of a path on them is too steep.

A segment's rise is a linear function a.z of a few vertex heights z, and must satisfy |a.z| <= L,
its greatest allowed rise. The relaxation method for linear inequalities (Agmon 1954) sweeps over
the segments, and for each with |a.z| > _ACCEPTED * L sets:

    z = clip(z - 1.3 * (a.z - sign(a.z) * _TARGET * L) * a / |a|^2, lowest, highest)

z, L and the bounds are in metres. |a|^2 leaves out vertices that are held at a bound, and is at
least 0.01. The over-relaxation factor 1.3 and the other constants are set by eye.
"""

import numpy as np
from scipy import sparse

from ...algorithms.planar.polylines import clamp_to_map, wrap_onto_map
from ...core.grid import Grid
from ...core.jit import kernel

# Fractions of the limit: what a steep segment is corrected to, and what needs no correction.
_TARGET, _ACCEPTED = 0.93, 0.97
_MOST_SWEEPS = 20_000
# After each so many sweeps, soft bounds give way by this much.
_PATIENT_SWEEPS, _YIELD_M = 150, 0.5

# How heights at n points are interpolated: flat indices of vertices [n, k], and weights [n, k].
Weights = tuple[np.ndarray, np.ndarray]


def lattice_weights(grid: Grid, places: np.ndarray) -> list[Weights]:
    """Return two sets of weights for the corners of each place's cell.

    The first interpolates over the cell's two triangles, and the second bilinearly.
    """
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
    """Interpolate the vertices' `values` at the points that `weights` describes."""
    return (values.ravel()[weights[0]] * weights[1]).sum(axis=1)


def values_at(values: np.ndarray, grid: Grid, places: np.ndarray) -> np.ndarray:
    """Interpolate a map bilinearly at places, which may lie off it."""
    places = wrap_onto_map(clamp_to_map(places, grid), grid)
    return heights_at(values, lattice_weights(grid, places)[1])


@kernel
def _relax(
    weights: np.ndarray,
    index: np.ndarray,
    starts: np.ndarray,
    limits: np.ndarray,
    bounds: np.ndarray,
    hard: np.ndarray,
    values: np.ndarray,
) -> int:
    """Relax `values` in place. Return a constraint that is still violated, or -1.

    `weights`, `index` and `starts` are a CSR matrix with one row for each of the `limits`.
    `bounds` give way around a constraint that stays violated, as far as the `hard` ones.
    """
    steep = -1
    for sweep in range(1, _MOST_SWEEPS):
        steep = -1
        for step in range(len(limits)):
            rise = 0.0
            for k in range(starts[step], starts[step + 1]):
                rise += weights[k] * values[index[k]]
            if abs(rise) <= _ACCEPTED * limits[step]:
                continue
            steep, excess, norm = step, rise - np.sign(rise) * _TARGET * limits[step], 1e-12
            # They give way ever faster, so that no height is out of reach.
            give = _YIELD_M * (1 + sweep // (10 * _PATIENT_SWEEPS))
            for k in range(starts[step], starts[step + 1]):
                if sweep % _PATIENT_SWEEPS == 0:
                    bounds[0, index[k]] = max(bounds[0, index[k]] - give, hard[0, index[k]])
                    bounds[1, index[k]] = min(bounds[1, index[k]] + give, hard[1, index[k]])
                # A vertex that is held at its bound cannot move, so the others move further.
                if values[index[k]] != bounds[int(excess * weights[k] < 0), index[k]]:
                    norm += weights[k] * weights[k]
            for k in range(starts[step], starts[step + 1]):
                moved = values[index[k]] - 1.3 * excess * weights[k] / max(norm, 0.01)
                values[index[k]] = min(max(moved, bounds[0, index[k]]), bounds[1, index[k]])
        if steep < 0:
            break
    return steep


def limit_grade(
    values: np.ndarray,
    bounds: tuple[np.ndarray, np.ndarray],
    surfaces: list[Weights],
    steps: np.ndarray,
    rises_m: np.ndarray,
    soft_bounds: tuple[np.ndarray, np.ndarray] | None = None,
) -> int | None:
    """Change the heights `values` in place, until no segment is too steep on any surface.

    Args:
        values: The vertices' heights in metres, flat.
        bounds: The lowest and the highest allowed height of each vertex.
        surfaces: One or more interpolations of the paths' points, all from the same vertices.
        steps: The index of each segment's first point. Its second is the next one.
        rises_m: The most that each segment may rise or fall.
        soft_bounds: Narrower bounds, which give way only where the grade cannot be kept in them.

    Returns:
        The first point of a segment that stays too steep, or None.
    """
    used = np.unique(surfaces[0][0])
    changes = []
    for index, weights in surfaces:
        starts = np.arange(0, index.size + 1, index.shape[1])
        parts = weights.ravel(), np.searchsorted(used, index.ravel()), starts
        points = sparse.csr_matrix(parts, (len(index), len(used)))
        changes.append(points[steps + 1] - points[steps])
    matrix, own = sparse.vstack(changes, "csr"), values[used].astype(float)
    limits, within = np.tile(rises_m, len(surfaces)), np.array([e[used] for e in bounds], float)
    soft = np.array([each[used] for each in soft_bounds or bounds], float).clip(*within)
    steep = _relax(matrix.data, matrix.indices, matrix.indptr, limits, soft, within, own)
    values[used] = own
    return None if steep < 0 else int(steps[steep % len(steps)])
