"""The upper envelope of many cones: alluvial fans or, upside down, glacial troughs.

    z' = max(z, apex - fall * r - bend * max(r - reach, 0)^2)    over all apexes

r is the distance from an apex in cells. Cones spread from cell to neighbouring cell, and each cell
remembers only its highest one. So higher ground blocks a cone, and the envelope is approximate.
Cones cross edges that wrap, and end at the others.
"""

import numpy as np
from numba import float32, int32

from ....core.jit import kernel
from ....core.wrapping import Wrap


@kernel
def _propagate_cones(
    surface: np.ndarray,
    apex: np.ndarray,
    fall: np.ndarray,
    reach: np.ndarray,
    bend: np.ndarray,
    columns: int,
) -> None:
    """Raise the flat array `surface` in place. `origin` holds the apex of each cell's cone."""
    rows = surface.size // columns
    origin = np.empty(surface.size, np.int32)
    queued = np.zeros(surface.size, np.bool_)
    # A circular queue. No cell is in it twice, so it cannot overflow.
    queue = np.empty(surface.size + 1, np.int32)
    head = tail = 0
    for cell in range(surface.size):
        if apex[cell] > surface[cell]:
            surface[cell], origin[cell], queued[cell], queue[tail] = apex[cell], cell, True, cell
            tail += 1
    while head != tail:
        cell = queue[head]
        head = head + 1 if head < surface.size else 0
        queued[cell], source = False, origin[cell]
        row, source_row = int32(cell) // int32(columns), int32(source) // int32(columns)
        column, source_column = cell - row * columns, source - source_row * columns
        for y in range(max(row - 1, 0), min(row + 2, rows)):
            for x in range(max(column - 1, 0), min(column + 2, columns)):
                distance = np.sqrt(float32((y - source_row) ** 2 + (x - source_column) ** 2))
                beyond = max(distance - reach[source], float32(0))
                level = apex[source] - fall[source] * distance - bend[source] * beyond * beyond
                there = y * columns + x
                if level > surface[there]:
                    surface[there], origin[there] = level, source
                    if not queued[there]:
                        queued[there], queue[tail] = True, there
                        tail = tail + 1 if tail < surface.size else 0


def cone_envelope(
    ground: np.ndarray,
    apex: np.ndarray,
    fall: np.ndarray | float,
    reach: np.ndarray | float,
    bend: np.ndarray | float,
    wrap: Wrap,
) -> np.ndarray:
    """Return `ground` raised to a cone from each cell whose `apex` lies above it.

    Args:
        ground, apex: Heights in metres, [y, x].
        fall: The cone's slope in metres per cell. Like the next two, it is read at the apex.
        reach: The radius in cells beyond which the cone steepens.
        bend: That steepening, in metres per cell squared.
        wrap: The axes that are periodic.
    """

    def spread(surface: np.ndarray, *terms: np.ndarray) -> np.ndarray:
        _propagate_cones(surface.ravel(), *(each.ravel() for each in terms), surface.shape[1])
        return surface

    terms = (np.full(ground.shape, t, np.float32) for t in (ground, apex, fall, reach, bend))
    return np.ascontiguousarray(wrap.around(spread, *terms))
