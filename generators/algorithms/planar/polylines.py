"""Polylines on the map, as complex arrays: x + iy in metres from the south-west corner.

A line that crosses the edge of a wrapping map continues beyond it, without a jump.
"""

import numpy as np
from scipy.spatial import KDTree

from ...core import portable
from ...core.grid import Grid, sample
from ...core.jit import kernel

_SPACING_CELLS = 0.6


def arc_lengths(line: np.ndarray) -> np.ndarray:
    """Return the distance along a line to each of its points."""
    return portable.absolute(np.diff(line, prepend=line[0])).cumsum()


@kernel
def _convolve(values: np.ndarray, weights: np.ndarray, step: int, out: np.ndarray) -> None:
    """Add a convolution whose taps lie `step` apart. NumPy's would round as the BLAS does."""
    for tap in range(len(weights)):
        shifted, weight = values[tap * step :], weights[tap]
        for index in range(len(out)):
            out[index] += weight * shifted[index]


def smooth(values: np.ndarray, sigma: float) -> np.ndarray:
    """Return a Gaussian blur along a line, with a standard deviation of `sigma` points.

    The ends are padded by point reflection, which keeps both where they are.
    """
    margin = min(int(4 * sigma) + 1, len(values) - 1)
    before = 2 * values[0] - values[1 : margin + 1][::-1]
    after = 2 * values[-1] - values[::-1][1 : margin + 1]
    extended = np.concatenate([before, values, after], dtype=np.result_type(values, float))
    bell = portable.exp(-0.5 * (np.arange(-margin, margin + 1) / sigma) ** 2)
    result = np.zeros(len(values), extended.dtype)
    _convolve(
        extended.view(float), bell / bell.sum(), 1 + np.iscomplexobj(values), result.view(float)
    )
    return result


def clamp_to_map(line: np.ndarray, grid: Grid) -> np.ndarray:
    """Clamp points to the map along the axes that do not wrap."""
    x = line.real if grid.wrap.x else line.real.clip(0, grid.width_m)
    return x + 1j * (line.imag if grid.wrap.y else line.imag.clip(0, grid.length_m))


def cells_to_polyline(cells: np.ndarray, grid: Grid) -> np.ndarray:
    """Return the line through neighbouring cells, which are given as flat indices."""
    y, x = np.divmod(cells, grid.columns)
    x = np.unwrap(x, period=grid.columns) if grid.wrap.x else x
    y = np.unwrap(y, period=grid.rows) if grid.wrap.y else y
    return (x + 1j * y) * grid.cell_m


def unwrap_near(place: complex, line: np.ndarray, grid: Grid) -> np.ndarray:
    """Shift each point by whole periods of a wrapping map, to its copy nearest to `place`."""
    if not any(grid.wrap):
        return line
    east, north = grid.shortest((line - place).real, (line - place).imag)
    return place + east + 1j * north


def unwrapped(line: np.ndarray, grid: Grid) -> np.ndarray:
    """Undo `wrap_onto_map` for a line, which then runs on from its first point without a jump."""
    x = np.unwrap(line.real, period=grid.width_m) if grid.wrap.x else line.real
    return x + 1j * (np.unwrap(line.imag, period=grid.length_m) if grid.wrap.y else line.imag)


def wrap_onto_map(line: np.ndarray, grid: Grid) -> np.ndarray:
    """Bring the points that lie beyond an edge back in by the opposite one."""
    x = line.real % grid.width_m if grid.wrap.x else line.real
    return x + 1j * (line.imag % grid.length_m if grid.wrap.y else line.imag)


def sample_at(field: np.ndarray, grid: Grid, line: np.ndarray) -> np.ndarray:
    """Return the field's nearest sample to each point."""
    return sample(field, grid, line.real, line.imag)


def cells_at(grid: Grid, line: np.ndarray) -> np.ndarray:
    """Return the flat index of the sample nearest to each point."""
    rows, columns = (
        sample_at(each, grid, line)
        for each in np.broadcast_arrays(*np.indices(grid.shape, sparse=True))
    )
    return rows * grid.columns + columns


def evenly(line: np.ndarray, spacing_m: float) -> np.ndarray:
    """Resample a line at equal arc lengths of under `spacing_m`, keeping both ends."""
    along = arc_lengths(line)
    return np.interp(np.linspace(0, along[-1], int(along[-1] / spacing_m) + 2), along, line)


def resample(line: np.ndarray, cell_m: float, *values: np.ndarray) -> list[np.ndarray]:
    """Resample a line at equal arc lengths of under 0.6 cells, keeping both ends.

    Return the new line, followed by each of the per-point `values` interpolated onto it.
    """
    along = arc_lengths(line)
    even = np.linspace(0, along[-1], int(along[-1] / (_SPACING_CELLS * cell_m)) + 2)
    return [np.interp(even, along, each) for each in (line, *values)]


def line_to_nearest(start: complex, cells: np.ndarray, grid: Grid) -> np.ndarray:
    """Return a straight line from a point to the nearest of some samples, given as flat indices."""
    y, x = np.divmod(cells, grid.columns)
    ends = unwrap_near(start, (x + 1j * y) * grid.cell_m, grid)
    return resample(np.array([start, ends[portable.absolute(ends - start).argmin()]]), grid.cell_m)[
        0
    ]


def neck_cutoff_indices(line: np.ndarray, neck_m: np.ndarray) -> np.ndarray:
    """Return the indices of the points that remain after neck cutoffs.

    A loop is cut off where two points are closer than `neck_m`, which is given per point, and more
    than three times that apart along the line.
    """
    tree, along_m = KDTree(np.column_stack([line.real, line.imag])), arc_lengths(line)
    first, second = tree.query_pairs(neck_m.max(), output_type="ndarray").T
    necks = portable.absolute(line[first] - line[second]) < neck_m[first]
    necks &= along_m[second] - along_m[first] > 3 * neck_m[first]
    cut_off = np.zeros(len(line) + 1, int)
    np.add.at(cut_off, first[necks] + 1, 1)
    np.add.at(cut_off, second[necks], -1)
    return np.flatnonzero(cut_off.cumsum()[:-1] == 0)
