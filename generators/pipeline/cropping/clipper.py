"""A box on a map that may wrap, and the clipping of points and polylines to it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import ceil, floor, isclose
from typing import NamedTuple

import numpy as np

from ...core.grid import Grid


class Piece(NamedTuple):
    """A stretch of a polyline within a box."""

    line: int
    # The index in the whole line of the point that the first of `points` is, or replaces.
    first: int
    points: np.ndarray
    # Whether it runs to the end of the whole line.
    is_last: bool


@dataclass(frozen=True)
class Clipper:
    """Methods take rows that start with x and y, from the map's south-west corner."""

    # The whole map, and the box with the x and y of its first sample on that.
    period: Grid
    grid: Grid
    corner_m: tuple[float, float]

    @cached_property
    def sides_m(self) -> np.ndarray:
        return np.array([self.grid.width_m, self.grid.length_m])

    @property
    def is_finer(self) -> bool:
        return not isclose(self.grid.cell_m, self.period.cell_m)

    @cached_property
    def is_whole(self) -> bool:
        """Whether it is the whole map, which still wraps and so needs no line cut."""
        whole = self.period.at(self.grid.resolution).closed()
        is_alike = whole.shape == self.grid.shape and isclose(whole.cell_m, self.grid.cell_m)
        return is_alike and not any(self.corner_m)

    def shifts(self, points: np.ndarray, margin_m: float = 0) -> list[np.ndarray]:
        """Return what to add to the points, for each copy of the map that may reach the box."""
        if not len(points):
            return []
        period, axes = self.period, []
        for axis, lap_m in enumerate((period.width_m, period.length_m)):
            along, laps = points[:, axis].astype(float) - self.corner_m[axis], range(1)
            if period.wrap[1 - axis]:
                low, high = -margin_m - along.max(), self.sides_m[axis] + margin_m - along.min()
                laps = range(ceil(low / lap_m), floor(high / lap_m) + 1)
            axes.append([lap * lap_m - self.corner_m[axis] for lap in laps])
        return [np.pad(shift, (0, points.shape[1] - 2)) for shift in product(*axes)]

    def snapped(self, points: np.ndarray) -> np.ndarray:
        """Return shifted points, with those within rounding of an edge of the box put on it."""
        points, rounding_m = points.copy(), 2e-7 * self.period.size_m
        for edges in (0, self.sides_m):
            points[:, :2] = np.where(abs(points[:, :2] - edges) < rounding_m, edges, points[:, :2])
        return points

    def moved(self, points: np.ndarray) -> np.ndarray:
        """Return points from the box's corner, each in the copy of the map nearest to the box."""
        points = points.astype(float)
        if self.is_whole:
            # The shorter side is rounded to whole cells, and so varies with the resolution.
            points[:, :2] = points[:, :2].clip(0, self.sides_m)
            return points
        middle = self.sides_m / 2
        offsets = self.period.shortest(*(points[:, :2] - self.corner_m - middle).T)
        points[:, :2] = np.column_stack(offsets) + middle
        return self.snapped(points)

    def on_map(self, points: np.ndarray) -> np.ndarray:
        """Undo `moved`: return the x and y on the map."""
        period = self.period
        places = points[:, :2].astype(float) + self.corner_m
        laps = np.array([period.width_m, period.length_m])
        return np.where(period.wrap[::-1], places % laps, places.clip(0, laps))

    def holds(self, points: np.ndarray, margin_m: float = 0) -> np.ndarray:
        """Tell which points, given from the box's corner, lie in it."""
        places = points[:, :2]
        return ((places >= -margin_m) & (places <= self.sides_m + margin_m)).all(axis=1)

    def _unwrapped(self, lines: list[np.ndarray]) -> np.ndarray:
        """Return all points, with each line running on past a wrapping edge without a jump."""
        points, counts = np.vstack(lines).astype(float), list(map(len, lines))
        steps = np.diff(points[:, :2], axis=0, prepend=points[:1, :2])
        jumps = (np.column_stack(self.period.shortest(*steps.T)) - steps).cumsum(axis=0)
        points[:, :2] += jumps - jumps[np.cumsum(counts) - counts].repeat(counts, axis=0)
        return points

    def _spans(self, starts: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the shares at which each segment enters and leaves the box (Liang-Barsky)."""
        with np.errstate(divide="ignore", invalid="ignore"):
            crossings = np.sort([-starts / steps, (self.sides_m - starts) / steps], axis=0)
        is_beside = (starts < 0) | (starts > self.sides_m)
        enter = np.where(steps == 0, is_beside, crossings[0]).max(axis=1)
        leave = np.where(steps == 0, 1, crossings[1]).min(axis=1)
        return enter.clip(0), leave.clip(max=1)

    def pieces(self, lines: list[np.ndarray]) -> list[Piece]:
        """Cut polylines at the edges of the box. Return what lies within, in the lines' order."""
        if self.is_whole or not lines:
            return [Piece(n, 0, self.moved(line), True) for n, line in enumerate(lines)]
        unwrapped, ends = self._unwrapped(lines), np.cumsum(list(map(len, lines)))
        found = []
        for shift in self.shifts(unwrapped):
            points = self.snapped(unwrapped + shift)
            steps = np.diff(points, axis=0)
            enter, leave = self._spans(points[:-1, :2], steps[:, :2])
            is_kept = leave - enter > 1e-3
            is_kept[ends[:-1] - 1] = False
            kept = np.flatnonzero(is_kept)
            breaks = np.flatnonzero((np.diff(kept) > 1) | (leave[kept[:-1]] < 1)) + 1
            for run in np.split(kept, breaks) if len(kept) else ():
                first, last = run[0], run[-1]
                own = points[first : last + 2].copy()
                own[0] += enter[first] * steps[first]
                own[-1] -= (1 - leave[last]) * steps[last]
                own[:, :2] = own[:, :2].clip(0, self.sides_m)
                line = int(ends.searchsorted(first, "right"))
                is_last = bool(last + 2 == ends[line] and leave[last] == 1)
                found.append(Piece(line, int(first - ends[line] + len(lines[line])), own, is_last))
        return sorted(found, key=lambda piece: (piece.line, piece.first))
