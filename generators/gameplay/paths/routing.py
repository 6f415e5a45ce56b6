"""Routes a path from point to point. It works on a whole map, or on a window of one."""

from itertools import pairwise

import numpy as np

from ...algorithms.planar.least_cost import cost_distance
from ...algorithms.planar.polylines import cells_at, clamp_to_map, resample, smooth
from ...core.grid import Grid, steepness
from ...core.stage import Arrays
from .settings import PathSettings


def route_through(
    settings: PathSettings, grid: Grid, arrays: Arrays, points: np.ndarray, avoided: np.ndarray
) -> np.ndarray:
    """Return a line through `points` in their order, ready for `build_paths`.

    Points and line are x + iy in metres from the grid's first sample. `arrays` holds `height`,
    `water_depth` and `water_kind`. The line keeps off the samples in `avoided` if it can.
    """
    ground = arrays["height"] + arrays["water_depth"]
    cost = 1 + 3 * steepness(ground, grid) ** 2 + 30 * (arrays["water_depth"] > 0) + 1000 * avoided
    parts = []
    for start, end in pairwise(cells_at(grid, points)):
        ways = cost_distance(grid, ground, cost, settings.max_grade, np.array([end]))
        parts.append(ways.line(ways.back(start), grid))
    line = smooth(resample(np.concatenate(parts), grid.cell_m)[0], 1.1)
    return resample(clamp_to_map(line, grid), grid.cell_m)[0]
