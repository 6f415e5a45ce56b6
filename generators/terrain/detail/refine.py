"""Refines the base's ground inside a box, one level for each halving of the cell."""

import numpy as np

from ...core.grid import Grid
from ...core.stage import Arrays
from ..erosion.settings import ErosionSettings

# The maps that `refine` returns.
GROUND = ("height", "deposit", "hardness")


def _doubled(values: np.ndarray) -> np.ndarray:
    """Halve the cell with the cubic (-1, 9, 9, -1) / 16. One old sample is lost at each edge."""
    for _ in range(2):
        finer = np.empty((2 * len(values) - 5, values.shape[1]), np.float32)
        finer[::2] = values[1:-1]
        finer[1::2] = (9 * (values[1:-2] + values[2:-1]) - (values[:-3] + values[3:])) / 16
        values = finer.T
    return values


def _level(values: np.ndarray, grid: Grid, zoom: int, rows: range, columns: range) -> np.ndarray:
    if not zoom:
        y, x = (
            np.array(span) % side if wraps else np.array(span).clip(0, side - 1)
            for span, side, wraps in zip((rows, columns), grid.shape, grid.wrap, strict=True)
        )
        return values[np.ix_(y, x)]
    wider = (range(span.start // 2 - 1, span.stop // 2 + 2) for span in (rows, columns))
    finer = _doubled(_level(values, grid, zoom - 1, *wider))
    return finer[rows.start % 2 :, columns.start % 2 :][: len(rows), : len(columns)]


def refine(
    settings: ErosionSettings,
    grid: Grid,
    seed: int,
    base: Arrays,
    zoom: int,
    rows: range,
    columns: range,
) -> dict[str, np.ndarray]:
    """Return the maps `GROUND` on some samples of `grid` with its cell halved `zoom` times.

    `base` holds a finished world's arrays on `grid`, one period of each if it wraps, and `seed` is
    that world's seed. `rows` and `columns` count in the finer cells from the south-west corner, and
    may run past the map's edges. A sample's values do not depend on the ranges that hold it.
    """
    found = {name: _level(base[name], grid, zoom, rows, columns) for name in GROUND}
    return found | {"deposit": np.maximum(found["deposit"], 0)}
