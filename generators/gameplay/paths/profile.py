"""Vertical profiles for a network of paths: close to the ground, and nowhere too steep.

For ground heights h, a maximum grade g (rise over run) and the distance d along the network, the
two Lipschitz envelopes of the ground are, in metres:

    lower(i) = min over j of (h(j) + g * d(i, j))
    upper(i) = max over j of (h(j) - g * d(i, j))

The lower one only cuts and the upper one only fills, so their mean balances cut and fill. Points
of paths that touch count as joined, also across a wrapping edge, so that forks agree in height.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from ...algorithms.planar.distances import kd_tree
from ...algorithms.planar.polylines import smooth, wrap_onto_map
from ...core import portable
from ...core.grid import Grid

# The most points nearby that each point is joined to.
_MAX_NEIGHBOURS = 8
# The least half-width of a road bed, in cells. A narrower bed would miss some of the samples from
# which the path's height is interpolated.
_NARROWEST_HALF = 1.15
# Lines that cross with this much height between them do not meet.
_HEADROOM_M = 10


@dataclass(frozen=True)
class Network:
    """Polylines of x + iy in metres. Arrays of values run over all their points, end to end."""

    grid: Grid
    lines: list[np.ndarray]
    width_m: float
    # The points' rough heights, if known, which tell where one line passes over another.
    levels_m: np.ndarray | None = None

    @property
    def half_m(self) -> float:
        """Return the half-width of the bed."""
        return max(self.width_m / 2, _NARROWEST_HALF * self.grid.cell_m)

    @cached_property
    def points(self) -> np.ndarray:
        return np.concatenate([np.empty(0, complex), *self.lines])

    @cached_property
    def places(self) -> np.ndarray:
        """Return the points as a world stores them: wrapped onto the map, in float32 precision."""
        return wrap_onto_map(self.points, self.grid).astype(np.complex64).astype(complex)

    @cached_property
    def starts(self) -> np.ndarray:
        """Return the index of each line's first point, and then the number of all points."""
        return np.cumsum([0, *map(len, self.lines)])

    @cached_property
    def steps(self) -> np.ndarray:
        """Return the index of each segment's first point."""
        return np.delete(np.arange(len(self.points)), self.starts[1:] - 1)

    @cached_property
    def runs_m(self) -> np.ndarray:
        """Return each segment's horizontal length."""
        return portable.absolute(self.points[self.steps + 1] - self.points[self.steps])

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        """Split per-point values into one array for each line."""
        return np.split(values, self.starts[1:])[:-1]

    def smoothed(self, values: np.ndarray, sigma: float) -> np.ndarray:
        """Blur per-point values along each line. `sigma` is in points."""
        return np.concatenate([smooth(each, sigma) for each in self.split(values)])

    @cached_property
    def _graph(self) -> sparse.csr_matrix:
        tree, count = kd_tree(self.places, self.grid), len(self.points)
        aside_m = max(1.2 * self.width_m, 0.1 * self.grid.cell_m)
        reach_m = float(portable.hypot(aside_m, 0.55 * self.runs_m.max()))
        away_m, others = tree.query(tree.data, _MAX_NEIGHBOURS, distance_upper_bound=reach_m)
        own, tie = np.nonzero(np.isfinite(away_m))
        other, away_m = others[own, tie], away_m[own, tie]
        ahead = np.concatenate([np.gradient(line) for line in self.lines])
        ahead, theirs = ahead[own], ahead[other]
        offsets = self.places[other] - self.places[own]
        east, north = self.grid.shortest(offsets.real, offsets.imag)
        line = np.searchsorted(self.starts, np.arange(count), "right")
        # The legs of a hairpin may run side by side at different heights, with a wall between.
        within_m = np.where(line[own] == line[other], 0.6 * self.width_m, aside_m)
        new = abs(north * ahead.real - east * ahead.imag) <= within_m * portable.absolute(ahead)
        new &= (abs(own - other) > 1) | (line[own] != line[other])
        if self.levels_m is not None:
            # On a stretch that two lines share, they must agree however far apart they are.
            turn = portable.multiply(ahead, theirs.conj())
            is_shared = (line[own] != line[other]) & (abs(turn.imag) < 0.05 * abs(turn.real))
            new &= is_shared | (abs(self.levels_m[own] - self.levels_m[other]) < _HEADROOM_M)
        ends = np.r_[self.steps, own[new]], np.r_[self.steps + 1, other[new]]
        graph = sparse.csr_matrix((np.r_[self.runs_m, away_m[new]] + 1e-6, ends), (count,) * 2)
        return graph.maximum(graph.T)

    def lower_envelope(self, heights: np.ndarray, grade: float) -> np.ndarray:
        """Return the highest profile within `grade` that is nowhere above `heights`.

        An infinite height sets no limit.
        """
        if not len(known := np.flatnonzero(np.isfinite(heights))):
            return heights
        graph, low = self._graph, heights[known].min() - 1
        # Add a virtual source, with an edge to each point that is as long as the point is high. The
        # shortest distances from it are the envelope.
        data = np.r_[graph.data * grade, heights[known] - low]
        parts = data, np.r_[graph.indices, known], np.r_[graph.indptr, len(data)]
        found = dijkstra(sparse.csr_matrix(parts, (len(heights) + 1,) * 2), indices=len(heights))
        return found[:-1] + low

    def upper_envelope(self, heights: np.ndarray, grade: float) -> np.ndarray:
        """Return the lowest profile within `grade` that is nowhere below `heights`."""
        return -self.lower_envelope(-heights, grade)

    def balanced(self, ground: np.ndarray, grade: float) -> np.ndarray:
        """Return the profile within `grade` that lies midway between the two envelopes."""
        return (self.lower_envelope(ground, grade) + self.upper_envelope(ground, grade)) / 2
