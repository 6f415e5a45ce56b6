"""The ground that the table of paths covers."""

import numpy as np

from ..algorithms.planar.distances import distance_to_segments
from ..core.grid import Grid
from ..core.stage import Arrays
from .play_tables import PATHS
from .water import half_width


def distance_to_paths(
    grid: Grid,
    arrays: Arrays,
    reach_m: float,
    chosen: np.ndarray | None = None,
    part: tuple[range, range] | None = None,
) -> np.ndarray:
    """Return each sample's signed distance in metres from the nearest path's edge.

    It is negative on a path, and capped at `reach_m`. Paths count as at least as wide as the grid
    can show. `chosen` is a mask over the rows of `PATHS`, by default all of them. `part`
    holds the rows and columns to cover, by default the whole grid.
    """
    starts, ends, numbers = PATHS.steps(arrays)
    own = np.s_[:] if chosen is None else chosen[numbers]
    half_m = half_width(PATHS.read(arrays).width_m, grid.cell_m)[numbers]
    return distance_to_segments(grid, starts[own], ends[own], half_m[own], reach_m, part)
