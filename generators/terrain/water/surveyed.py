"""Water that an imported heightmap records: the limits of its sea, and its lakes."""

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...core.grid import Grid
from ...core.stage import Arrays

# The greatest depth of the bed that is dug under a surveyed lake. Set by eye.
DEEPEST_BED_M = 12


def exclude_inland(below: np.ndarray, arrays: Arrays) -> np.ndarray:
    """Return the mask `below` (sea level) without the land that the sea cannot reach."""
    return below & (arrays["inland"] == 0) if "inland" in arrays else below


def surveyed_lakes(grid: Grid, arrays: Arrays, base_m: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the flat indices of the lakes' cells, and their levels.

    A lake stands at its surveyed level, unless erosion or the artist has lowered its rim since.
    """
    height, surveyed = arrays["height"], arrays.get("work.surveyed_lake_m")
    if surveyed is None:
        return np.empty(0, np.intp), np.empty(0, np.float32)
    under = height < surveyed
    # Raise the map's edge to the lake's level, so that a lake that it cuts does not drain. The base
    # level is set below all land, so that a lake below sea level is no outlet either.
    walled = np.where(under & (height > surveyed - 2 * DEEPEST_BED_M), surveyed, height)
    inner = tuple(slice(None) if wraps else slice(1, -1) for wraps in grid.wrap)
    walled[inner] = height[inner]
    filled = fill_depressions(walled, min(base_m, float(height.min()) - 1), grid.wrap)
    labels, count = grid.wrap.label(under & (filled > height))
    cells = np.flatnonzero(labels)
    levels = np.full(count + 1, np.inf, np.float32)
    np.minimum.at(levels, labels.flat[cells], np.minimum(surveyed, filled).flat[cells])
    level = levels[labels.flat[cells]]
    wet = level > height.flat[cells]
    return cells[wet], level[wet]
