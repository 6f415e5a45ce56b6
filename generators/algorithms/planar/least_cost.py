"""Finds the cheapest ways over land, from several places at once (Dijkstra 1959).

Steps lead in 24 directions, so that one of them climbs any slope gently (Galin et al. 2010).
A way keeps a level of its own, which follows the land as fast as the grade allows, and pays for
lying above or below it. So it cuts through a knoll and goes round a hill. Turning has a price too,
which makes a steep climb a few long switchbacks.
"""

from dataclasses import dataclass

import numpy as np

from ...core.grid import Grid
from ...core.jit import kernel
from .polylines import cells_to_polyline

_OCTANT = ((0, 1), (1, 3), (1, 2), (1, 1), (2, 1), (3, 1))
_STEPS = np.array([complex(x, y) * 1j**turn for turn in range(4) for y, x in _OCTANT])
# For each step: the rows and columns of the two samples that it passes, and of its end.
_MOVES = np.rint([[(s.imag * k / 3, s.real * k / 3) for k in (1, 2, 3)] for s in _STEPS]).astype(
    int
)
_ANGLES = abs(np.angle(_STEPS[:, None] / _STEPS))
# In steps' lengths. A hairpin takes two turns, which keeps its legs apart.
_TURN = 8
_TURNS = np.where(_ANGLES < 2, _TURN * _ANGLES**2, np.inf)
# The share of the steepest grade that a way climbs at. Smoothing it will take the rest.
_COMFORT = 0.7
# A way that lies this far from the land, in metres or in cells if that is more, costs double.
_EARTHWORK_M, _EARTHWORK_CELLS = 1.5, 0.1
_TRESPASS = 5.0


@kernel
def _sift(heap: np.ndarray, slots: np.ndarray, cost: np.ndarray, cell: int, slot: int) -> None:
    """Put a cell in a slot of the heap, or as far above it as its cost allows."""
    while slot and cost[heap[(slot - 1) // 2]] > cost[cell]:
        heap[slot] = heap[(slot - 1) // 2]
        slots[heap[slot]], slot = slot, (slot - 1) // 2
    heap[slot], slots[cell] = cell, slot


@kernel
def _pop(heap: np.ndarray, slots: np.ndarray, cost: np.ndarray, left: int) -> int:
    cheapest, slot = heap[0], 0
    while 2 * slot + 1 < left:
        child = 2 * slot + 1
        child += cost[heap[child + 1]] < cost[heap[child]] and child + 1 < left
        heap[slot] = heap[child]
        slots[heap[slot]], slot = slot, child
    _sift(heap, slots, cost, heap[left], slot)
    return cheapest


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
    """Heights count in the earthwork that doubles a cost. `links`: parent, owner and heading."""
    rows, columns = step_cost.shape
    heading, settled = links[2], np.zeros(cost.size, np.bool_)
    lengths = np.hypot(moves[:, 2, 0], moves[:, 2, 1])
    heap, slots, waiting = np.empty(cost.size, np.int64), np.full(cost.size, -1), 0
    for number, source in enumerate(sources):
        if slots[source] < 0:
            cost[source], links[1, source] = 0, number
            heap[waiting], slots[source], waiting = source, waiting, waiting + 1
    while waiting:
        waiting -= 1
        here = _pop(heap, slots, cost, waiting)
        so_far, settled[here], (row, column) = cost[here], True, divmod(here, columns)
        home = territory.ravel()[sources[links[1, here]]]
        for move in range(len(moves)):
            price = turns[heading[here], move] if heading[here] >= 0 else 0.0
            if price > 1e9:
                continue
            y, x = row + moves[move, 2, 0], column + moves[move, 2, 1]
            if not (0 <= y < rows and 0 <= x < columns):
                y, x = y % rows if wraps[0] else y, x % columns if wraps[1] else x
            if not (0 <= y < rows and 0 <= x < columns) or settled[y * columns + x]:
                continue
            if so_far + price + step_cost[y, x] / 3 * lengths[move] >= cost[y * columns + x]:
                continue
            step_costs, middle = step_cost[y, x], 0.0
            for part in range(2):
                v, u = row + moves[move, part, 0], column + moves[move, part, 1]
                if not (0 <= v < rows and 0 <= u < columns):
                    v, u = v % rows, u % columns
                step_costs, middle = step_costs + step_cost[v, u], middle + ground[v, u] / 2
            most = climb * lengths[move]
            rise = min(max(ground[y, x] - level[here], -most), most)
            off, off_midway = level[here] + rise - ground[y, x], level[here] + rise / 2 - middle
            each = step_costs / 3 + 0.5 * (rise / most) ** 2 + (off**2 + off_midway**2) / 2
            if territory[y, x] >= 0 and territory[y, x] != home:
                each *= _TRESPASS
            # What it will cost to come back to the land is paid at once.
            debt = abs(off) ** 3 - abs(level[here] - ground[row, column]) ** 3
            price += max(debt, 0) / (3 * climb)
            there, total = y * columns + x, so_far + price + each * lengths[move]
            if total < cost[there]:
                cost[there], heading[there], level[there] = total, move, level[here] + rise
                links[0, there], links[1, there] = here, links[1, here]
                if slots[there] < 0:
                    slots[there], waiting = waiting, waiting + 1
                _sift(heap, slots, cost, there, slots[there])


# A cost that no way pays.
BARRED = 1e30


@dataclass(frozen=True)
class CostDistance:
    """For each flat index: the cost from the nearest source, the step back, and that source."""

    grid: Grid
    cost: np.ndarray
    parent: np.ndarray
    owner: np.ndarray
    # The direction of the last step, or -1.
    heading: np.ndarray
    # The way's own height, and the most that it rises in a cell.
    level: np.ndarray
    climb: float

    def joining_costs(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """Return the cost from source to source, through pairs of neighbours."""
        gap = (abs(self.level[one] - self.level[other]) - self.climb).clip(0)
        # Two ways that arrive side by side would meet in a spike.
        turn = np.pi - _ANGLES[self.heading[one], self.heading[other]]
        return self.cost[one] + self.cost[other] + gap**3 / self.climb + _TURN * turn**4

    def back(self, cell: int) -> list[int]:
        cells = [cell]
        while self.parent[cells[-1]] >= 0:
            cells.append(self.parent[cells[-1]])
        return cells

    def line(self, cells: list[int], fine: Grid) -> np.ndarray:
        """Return the line through cells, on a finer grid whose sides may differ by rounding."""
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
    """`step_cost` is the cost of a level step. A way keeps to its source's `territory`."""
    cost, links = np.full(step_cost.size, BARRED / 10), np.full((3, step_cost.size), -1)
    territory = np.full(grid.shape, -1) if territory is None else territory.astype(np.int64)
    unit_m = max(_EARTHWORK_M, _EARTHWORK_CELLS * grid.cell_m)
    ground, climb = height.astype(float) / unit_m, _COMFORT * grade * grid.cell_m / unit_m
    level, step_cost = ground.ravel().copy(), step_cost.astype(float)
    turns, wraps = np.minimum(_TURNS, BARRED), np.array(grid.wrap)
    _dijkstra(
        ground, step_cost, territory, sources, _MOVES, turns, wraps, climb, cost, level, links
    )
    return CostDistance(grid, cost, links[0], links[1], links[2], level, climb)
