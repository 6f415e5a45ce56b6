"""The water that a heightmap shows: where its sea ends, and where its lakes stand."""

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...core.grid import Grid
from ...core.stage import Arrays
from ..shape.level_lakes import DEEPEST_BED_M


def within_reach(below: np.ndarray, arrays: Arrays) -> np.ndarray:
    """Return the samples below sea level that the sea covers, which leaves out polders."""
    return below & (arrays["inland"] == 0) if "inland" in arrays else below


def surveyed_lakes(grid: Grid, arrays: Arrays, base_m: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the flat indices of the lakes' cells, and their levels.

    A lake stands at its surveyed level, unless erosion or the artist has lowered its rim since.
    """
    height, surveyed = arrays["height"], arrays.get("work.lake_m")
    if surveyed is None:
        return np.empty(0, np.intp), np.empty(0, np.float32)
    under = height < surveyed
    # A lake goes on beyond the map's edge, and one below sea level does not drain into the sea.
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
