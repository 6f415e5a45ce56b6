"""The heights along a network of lines: close to the land's, and nowhere too steep.

The highest such profile under the land only cuts, and the lowest one over it only fills. Their
mean does as much of one as of the other. Points that lie close count as joined, so that forks and
the legs of a hairpin agree.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from ...algorithms.planar.distances import kd_tree
from ...algorithms.planar.polylines import smooth, wrap_onto_map
from ...core.grid import Grid

# Points are tied to this many neighbours at most.
_TIES = 12


@dataclass(frozen=True)
class Network:
    grid: Grid
    lines: list[np.ndarray]
    # How far the level bed reaches to each side.
    half_m: float

    @cached_property
    def points(self) -> np.ndarray:
        return np.concatenate([np.empty(0, complex), *self.lines])

    @cached_property
    def places(self) -> np.ndarray:
        """Return the points as they are stored: on the map, and rounded."""
        return wrap_onto_map(self.points, self.grid).astype(np.complex64).astype(complex)

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum([0, *map(len, self.lines)])

    @cached_property
    def steps(self) -> np.ndarray:
        """Return the points that have a next one."""
        return np.delete(np.arange(len(self.points)), self.starts[1:] - 1)

    @cached_property
    def runs_m(self) -> np.ndarray:
        return abs(self.points[self.steps + 1] - self.points[self.steps])

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        return np.split(values, self.starts[1:])[:-1]

    def smoothed(self, values: np.ndarray, sigma: float) -> np.ndarray:
        return np.concatenate([smooth(each, sigma) for each in self.split(values)])

    @cached_property
    def _graph(self) -> sparse.csr_matrix:
        tree, count = kd_tree(self.places, self.grid), len(self.points)
        away_m, others = tree.query(tree.data, _TIES, distance_upper_bound=1.7 * self.half_m)
        own, tie = np.nonzero(np.isfinite(away_m))
        other, away_m = others[own, tie], away_m[own, tie]
        new = abs(own - other) > 1
        ends = np.r_[self.steps, own[new]], np.r_[self.steps + 1, other[new]]
        graph = sparse.csr_matrix((np.r_[self.runs_m, away_m[new]] + 1e-6, ends), (count,) * 2)
        return graph.maximum(graph.T)

    def under(self, heights: np.ndarray, grade: float) -> np.ndarray:
        """Return the highest profile that lies nowhere above `heights`, which may be infinite."""
        if not len(known := np.flatnonzero(np.isfinite(heights))):
            return heights
        graph, low = self._graph, heights[known].min() - 1
        # One more point leads to all, by ways that are as long as they are high.
        data = np.r_[graph.data * grade, heights[known] - low]
        parts = data, np.r_[graph.indices, known], np.r_[graph.indptr, len(data)]
        found = dijkstra(sparse.csr_matrix(parts, (len(heights) + 1,) * 2), indices=len(heights))
        return found[:-1] + low

    def over(self, heights: np.ndarray, grade: float) -> np.ndarray:
        return -self.under(-heights, grade)

    def balanced(self, ground: np.ndarray, grade: float) -> np.ndarray:
        return (self.under(ground, grade) + self.over(ground, grade)) / 2
