"""Least-cost paths over terrain, from several sources at once (Dijkstra 1959).

Steps lead in 24 directions, so that one of them climbs any slope gently (Galin et al. 2010). A path
has a height of its own, which follows the terrain as fast as the grade allows, and it pays for cut
and fill. So it cuts through a knoll but goes round a hill. Turning costs too, which makes a steep
climb a few long switchbacks. One step costs:

    L * T * (c + (rise / (m * L))^2 / 2 + (e_end^2 + e_middle^2) / 2)
        + _TURN_COST * a^2 + max(|e_end|^3 - |e_start|^3, 0) / (3 * m)

    L     the step's length in cells
    T     _TRESPASS_FACTOR if it ends in a territory other than its source's, or else 1
    c     the mean `step_cost` at three samples along it
    m     the most that the path may rise per cell: _GRADE_FRACTION * grade * cell_m
    rise  the path's change in height, at most m * L either way
    e     the path's height above the terrain
    a     the turn from the previous step in radians, which must be under 2

Heights (m, rise, e) are in units of max(_EARTHWORK_M, _EARTHWORK_CELLS * cell_m). A cell keeps the
heading and height of its cheapest arrival only, so paths are not strictly optimal. They cross the
edges that wrap, and no other. All weights are set by eye.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ...core import portable
from ...core.grid import Grid
from ...core.jit import kernel
from .heap import pop, sift_up
from .polylines import cells_to_polyline

# Steps as (rows, columns) in one quadrant, which is then rotated into the other three.
_QUADRANT = ((0, 1), (1, 3), (1, 2), (1, 1), (2, 1), (3, 1))
_STEPS = np.array([complex(x, y) * turn for turn in (1, 1j, -1, -1j) for y, x in _QUADRANT])
# For each step, the (row, column) offsets at a third, two thirds and all of its length.
_MOVES = np.rint([[(s.imag * k / 3, s.real * k / 3) for k in (1, 2, 3)] for s in _STEPS]).astype(
    int
)

# The cost per squared radian, in cells of level path. A hairpin needs two turns, which keeps its
# legs apart.
_TURN_COST = 8
# The fraction of the maximum grade that the search uses. The rest is a margin for smoothing.
_GRADE_FRACTION = 0.7
# The depth of cut or fill that doubles a step's cost: the larger of these metres and cells.
_EARTHWORK_M, _EARTHWORK_CELLS = 1.5, 0.1
_TRESPASS_FACTOR = 5.0


@cache
def _turn_angles() -> np.ndarray:
    """Return the angle in radians between each two steps."""
    return abs(portable.angle(_STEPS[:, None] / _STEPS))


@kernel
def _dijkstra(
    ground: np.ndarray,
    step_cost: np.ndarray,
    territory: np.ndarray,
    sources: np.ndarray,
    moves: np.ndarray,
    turns: np.ndarray,
    wraps: np.ndarray,
    climb: float,
    cost: np.ndarray,
    level: np.ndarray,
    links: np.ndarray,
) -> None:
    """Fill `cost`, `level` and `links`, whose rows are the parent, owner and heading.

    `ground`, `level` and `climb` are in the module's unit of height.
    """
    rows, columns = step_cost.shape
    heading, settled = links[2], np.zeros(cost.size, np.bool_)
    lengths = np.sqrt(moves[:, 2, 0] ** 2 + moves[:, 2, 1] ** 2)
    heap, slots, heap_size = np.empty(cost.size, np.int64), np.full(cost.size, -1), 0
    for number, source in enumerate(sources):
        if slots[source] < 0:
            cost[source], links[1, source] = 0, number
            heap[heap_size], slots[source], heap_size = source, heap_size, heap_size + 1
    while heap_size:
        heap_size -= 1
        here = pop(heap, slots, cost, heap_size)
        so_far, settled[here], (row, column) = cost[here], True, divmod(here, columns)
        home = territory.ravel()[sources[links[1, here]]]
        for move in range(len(moves)):
            penalty = turns[heading[here], move] if heading[here] >= 0 else 0.0
            if penalty > 1e9:
                continue
            y, x = row + moves[move, 2, 0], column + moves[move, 2, 1]
            if not (0 <= y < rows and 0 <= x < columns):
                y, x = y % rows if wraps[0] else y, x % columns if wraps[1] else x
            if not (0 <= y < rows and 0 <= x < columns) or settled[y * columns + x]:
                continue
            if so_far + penalty + step_cost[y, x] / 3 * lengths[move] >= cost[y * columns + x]:
                continue
            step_costs, middle = step_cost[y, x], 0.0
            for part in range(2):
                v, u = row + moves[move, part, 0], column + moves[move, part, 1]
                if not (0 <= v < rows and 0 <= u < columns):
                    v, u = v % rows, u % columns
                step_costs, middle = step_costs + step_cost[v, u], middle + ground[v, u] / 2
            max_rise = climb * lengths[move]
            rise = min(max(ground[y, x] - level[here], -max_rise), max_rise)
            offset, offset_midway = (
                level[here] + rise - ground[y, x],
                level[here] + rise / 2 - middle,
            )
            per_cell = (
                step_costs / 3 + 0.5 * (rise / max_rise) ** 2 + (offset**2 + offset_midway**2) / 2
            )
            if territory[y, x] >= 0 and territory[y, x] != home:
                per_cell *= _TRESPASS_FACTOR
            # Charge in advance for the earthwork that it will take to get back to the terrain.
            return_cost = abs(offset) ** 3 - abs(level[here] - ground[row, column]) ** 3
            penalty += max(return_cost, 0) / (3 * climb)
            there, total = y * columns + x, so_far + penalty + per_cell * lengths[move]
            if total < cost[there]:
                cost[there], heading[there], level[there] = total, move, level[here] + rise
                links[0, there], links[1, there] = here, links[1, here]
                if slots[there] < 0:
                    slots[there], heap_size = heap_size, heap_size + 1
                sift_up(heap, slots, cost, there, slots[there])


# A `step_cost` that makes a cell impassable.
IMPASSABLE = 1e30


@dataclass(frozen=True)
class CostDistance:
    """The least-cost paths from the sources to every cell, in arrays by flat index."""

    grid: Grid
    # The accumulated cost, which is `IMPASSABLE / 10` where no path arrives.
    cost: np.ndarray
    # The previous cell on the path, or -1.
    parent: np.ndarray
    # The index into `sources` of the path's start, or -1.
    owner: np.ndarray

    def back(self, cell: int) -> list[int]:
        """Return the flat indices of the path from `cell` back to its source."""
        cells = [cell]
        while self.parent[cells[-1]] >= 0:
            cells.append(self.parent[cells[-1]])
        return cells

    def line(self, cells: list[int], fine: Grid) -> np.ndarray:
        """Return the polyline through cells, scaled to `fine`, whose extent may differ slightly."""
        line = cells_to_polyline(np.array(cells), self.grid)
        x, y = fine.width_m / self.grid.width_m, fine.length_m / self.grid.length_m
        return line.real * x + 1j * y * line.imag


def cost_distance(
    grid: Grid,
    height: np.ndarray,
    step_cost: np.ndarray,
    grade: float,
    sources: np.ndarray,
    territory: np.ndarray | None = None,
) -> CostDistance:
    """Find the least-cost path to every cell from the cheapest of some sources.

    Args:
        grid: The grid of the fields.
        height: The terrain in metres, [y, x].
        step_cost: The cost per cell of level travel, [y, x], or `IMPASSABLE`.
        grade: The steepest allowed rise over run.
        sources: Flat indices of the cells at which paths start.
        territory: Labels [y, x], negative for unclaimed land. A path pays extra in a territory
            other than its source's.
    """
    cost, links = np.full(step_cost.size, IMPASSABLE / 10), np.full((3, step_cost.size), -1)
    territory = np.full(grid.shape, -1) if territory is None else territory.astype(np.int64)
    unit_m = max(_EARTHWORK_M, _EARTHWORK_CELLS * grid.cell_m)
    ground, climb = height.astype(float) / unit_m, _GRADE_FRACTION * grade * grid.cell_m / unit_m
    level, step_cost = ground.ravel().copy(), step_cost.astype(float)
    angles, wraps = _turn_angles(), np.array(grid.wrap)
    turns = np.where(angles < 2, _TURN_COST * angles**2, IMPASSABLE)
    _dijkstra(
        ground, step_cost, territory, sources, _MOVES, turns, wraps, climb, cost, level, links
    )
    return CostDistance(grid, cost, links[0], links[1])
