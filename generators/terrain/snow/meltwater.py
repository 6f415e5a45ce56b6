"""The water of glaciers. It runs under the ice, and comes out at each snout as a stream."""

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import route
from ...algorithms.flow.tracing import trace_downstream
from ...core import portable
from ...core.filtering import maximum_filter_3x3
from ...core.grid import Grid
from ...core.stage import Arrays

# The least ice that feeds a stream of its own, as a share of the map.
_SMALLEST = 1 / 700
# The rain of this many coarse cells around the ice also drains under it.
_RIM_CELLS = 3


def _snouts(
    bed: np.ndarray, on_ice: np.ndarray, runoff: np.ndarray, coarse: Grid
) -> tuple[np.ndarray, np.ndarray]:
    """Return the flat indices at which water leaves the ice for good, and its yearly volume."""
    base_m, ice = coarse.base_m(bed), on_ice.ravel()
    flow = route(fill_depressions(bed, base_m, coarse.wrap), base_m, on_ice, wrap=coarse.wrap)
    direction, _, steps = flow.paths
    fed = np.flatnonzero(ice & (flow.discharge.ravel() > _SMALLEST * ice.size))
    exits = fed[~ice[fed + steps[direction[fed]]]]
    last = [each for each in exits if not ice[trace_downstream(each, direction, steps, ice)[-1]]]
    return np.array(last, int), flow.accumulate(runoff).ravel()[last]


def meltwater(
    bed: np.ndarray, on_ice: np.ndarray, depth: np.ndarray, grid: Grid, arrays: Arrays
) -> Arrays:
    """Return the rain that still runs off in the open, and the springs with those of the snouts.

    `bed` and `on_ice` are coarse maps, and `depth` is that of the ice on `grid`.
    """
    coarse, rain, hidden = grid.coarse(), arrays["coarse.runoff_rain"], on_ice
    for _ in range(_RIM_CELLS):
        hidden = maximum_filter_3x3(hidden, grid.wrap)
    cells, volumes = _snouts(bed, on_ice, rain * hidden * (coarse.cell_m**2 / 1000), coarse)
    rows, columns = np.nonzero(maximum_filter_3x3(depth > 0, grid.wrap) & (depth == 0))
    x, y, z = columns * grid.cell_m, rows * grid.cell_m, arrays["height"][rows, columns]
    springs = []
    for cell, volume in zip(cells, volumes, strict=True) if len(rows) else ():
        row, column = divmod(int(cell), coarse.columns)
        offsets = grid.shortest(x - column * coarse.cell_m, y - row * coarse.cell_m)
        away_m = np.maximum(portable.hypot(*offsets) - 4 * coarse.cell_m, 0)
        # The lowest ground that touches the ice nearby.
        best = (z + 10 * away_m).argmin()
        springs.append((x[best], y[best], volume))
    return {
        "coarse.runoff_rain": rain * ~hidden,
        "work.springs": np.vstack([arrays["work.springs"], np.reshape(springs, (-1, 3))]),
    }
