"""Finds paths that touch where they belong to different regions, and so lead round a gate."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ...algorithms.planar.distances import kd_tree
from ...algorithms.planar.polylines import sample_at, wrap_onto_map
from ..common.planning_grid import PlanningGrid
from .network import Route

# A wall needs this many cells between the edges of two paths.
_GAP_CELLS = 2.5


def tangled(paths: list[Route], width_m: float, plan: PlanningGrid) -> list[int]:
    """Return the indices of the tangled paths, first those that stray most from their regions."""
    grid, sides, strays = plan.fine, [], []
    for path in paths:
        # A path belongs to its first region up to the border, and then to its second.
        under = sample_at(plan.arrays["work.unmasked_region"], grid, path.line)
        is_first = np.arange(len(under)) < np.count_nonzero(under == path.start)
        sides.append(np.where(is_first, path.start, path.end))
        strays.append(np.count_nonzero(under != sides[-1]))
    side, numbers = np.concatenate(sides), np.arange(len(paths)).repeat([*map(len, sides)])
    tree = kd_tree(wrap_onto_map(np.concatenate([each.line for each in paths]), grid), grid)
    pairs = tree.query_pairs(width_m + _GAP_CELLS * grid.cell_m, output_type="ndarray")
    pairs = pairs[(np.ptp(side[pairs], axis=1) > 0) & (np.ptp(numbers[pairs], axis=1) > 0)]
    return sorted(np.unique(numbers[pairs]).tolist(), key=lambda number: -strays[number])


def is_spare(number: int, paths: list[Route]) -> bool:
    """Tell whether the other paths join the two regions of one of them."""
    ends = np.array([(each.start, each.end) for each in paths], int)
    others, count = np.delete(ends, number, axis=0), ends.max() + 1
    graph = sparse.coo_matrix((np.ones(len(others)), tuple(others.T)), (count, count))
    return not np.ptp(connected_components(graph, directed=False)[1][ends[number]])
