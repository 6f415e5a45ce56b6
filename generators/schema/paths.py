"""The ground that the table of paths covers."""

import numpy as np

from ..algorithms.planar.distances import distance_to_segments
from ..core.grid import Grid
from ..core.stage import Arrays
from .play_tables import PATHS, STRUCTURES
from .water import half_width


def steps_in_structures(arrays: Arrays, is_tunnel: bool | None = None) -> np.ndarray:
    """Tell which of `PATHS.steps` lie in tunnels, on viaducts, or by default in either."""
    firsts = np.r_[0, (PATHS.read(arrays).length.astype(int) - 1).cumsum()]
    found = np.zeros(firsts[-1], bool)
    for path, first, last, kind, _ in STRUCTURES.read_rows(arrays).astype(int).tolist():
        found[firsts[path] + first : firsts[path] + last] |= is_tunnel in (None, kind)
    return found


def distance_to_paths(
    grid: Grid,
    arrays: Arrays,
    reach_m: float,
    chosen: np.ndarray | None = None,
    part: tuple[range, range] | None = None,
    on_ground: bool = False,
) -> np.ndarray:
    """Return each sample's signed distance in metres from the nearest path's edge.

    It is negative on a path, and capped at `reach_m`. Paths count as at least as wide as the grid
    can show. `chosen` is a mask over the rows of `PATHS`, by default all of them. `part`
    holds the rows and columns to cover, by default the whole grid. With `on_ground`, tunnels and
    viaducts are left out.
    """
    starts, ends, numbers = PATHS.steps(arrays)
    own = np.ones(len(numbers), bool) if chosen is None else chosen[numbers]
    if on_ground:
        own &= ~steps_in_structures(arrays)
    half_m = half_width(PATHS.read(arrays).width_m, grid.cell_m)[numbers]
    return distance_to_segments(grid, starts[own], ends[own], half_m[own], reach_m, part)
