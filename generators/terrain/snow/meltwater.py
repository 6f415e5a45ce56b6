"""The water of glaciers. It runs under the ice, and comes out at each snout as a stream.

So do the small streams that run into a glacier. A large river melts its way through instead. All of
this is routed over the bed, on the coarse grid. The thresholds are set by eye.
"""

from collections import defaultdict

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import Flow, route
from ...algorithms.planar.polylines import cells_at, clamp_to_map
from ...core.filtering import maximum_filter_3x3
from ...core.grid import Grid
from ...core.jit import kernel
from ...core.stage import Arrays

# As shares of the map: the least ice that feeds a stream, and the catchment of a large river.
_SMALLEST, _LARGE = 1 / 700, 1 / 50


@kernel
def _spread_upstream(
    marked: np.ndarray, direction: np.ndarray, order: np.ndarray, steps: np.ndarray
) -> None:
    for cell in order[::-1]:
        marked[cell] |= marked[cell + steps[direction[cell]]]


def _receivers(flow: Flow) -> np.ndarray:
    return np.arange(flow.direction.size) + flow.steps[flow.direction.ravel()]


def bed_flow(bed: np.ndarray, coarse: Grid) -> Flow:
    """Route water over the ice's bed. The discharge is the share of the map upstream."""
    base_m, shares = coarse.base_m(bed), np.full_like(bed, 1 / bed.size)
    return route(fill_depressions(bed, base_m, coarse.wrap), base_m, shares, wrap=coarse.wrap)


def open_rivers(flow: Flow, on_ice: np.ndarray, coarse: Grid, springs: np.ndarray) -> np.ndarray:
    """Tell where rivers run that no ice may cover: large ones, and those from springs."""
    sources = flow.discharge - 3 * flow.accumulate(on_ice / on_ice.size) > _LARGE
    sources &= ~on_ice
    sources.flat[cells_at(coarse, clamp_to_map(springs[:, 0] + 1j * springs[:, 1], coarse))] = True
    return flow.accumulate(sources) > 0


def meltwater(
    flow: Flow, on_ice: np.ndarray, depth: np.ndarray, grid: Grid, arrays: Arrays
) -> Arrays:
    """Return the rain that still runs off in the open, and the springs with those of the snouts.

    `flow` and `on_ice` lie on the coarse grid, and `depth` is that of the ice on `grid`.
    """
    coarse, rain = grid.coarse(), arrays["coarse.runoff_rain"]
    hidden = on_ice.flatten()
    _spread_upstream(hidden, *flow.paths)
    is_fed = flow.accumulate(on_ice / on_ice.size).ravel() > _SMALLEST
    snouts = np.flatnonzero(hidden & is_fed & ~hidden[_receivers(flow)])
    # The rain beside the ice goes under it too, or it would run over the ice's edges.
    rim = maximum_filter_3x3(maximum_filter_3x3(on_ice, grid.wrap), grid.wrap)
    taken = rain * (hidden.reshape(rim.shape) | rim)
    volumes = flow.accumulate(taken * (coarse.cell_m**2 / 1000)).ravel()[snouts]
    rows, columns = np.nonzero(maximum_filter_3x3(depth > 0, grid.wrap) & (depth == 0))
    x, y, z = columns * grid.cell_m, rows * grid.cell_m, arrays["height"][rows, columns]
    outflow: dict[int, float] = defaultdict(float)
    for cell, volume in zip(snouts, volumes, strict=True) if len(rows) else ():
        row, column = divmod(int(cell), coarse.columns)
        east, north = grid.shortest(x - column * coarse.cell_m, y - row * coarse.cell_m)
        away_m = np.maximum(np.sqrt(east * east + north * north) - 4 * coarse.cell_m, 0)
        # The lowest ground that touches the ice nearby.
        outflow[int((z + 10 * away_m).argmin())] += float(volume)
    springs = [(x[each], y[each], volume) for each, volume in outflow.items()]
    return {
        "coarse.runoff_rain": rain - taken,
        "work.springs": np.vstack([arrays["work.springs"], np.reshape(springs, (-1, 3))]),
    }
