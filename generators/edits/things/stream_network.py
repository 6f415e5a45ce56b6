"""A draft's rivers while a lake or a waterfall is fitted into them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...algorithms.planar.distances import distance
from ...algorithms.planar.polylines import arc_lengths, clamp_to_map, sample_at, wrap_onto_map
from ...core.grid import Grid
from ...schema.play_tables import places_of
from ...schema.water import Water
from ...terrain.water.channels import channel_depth
from ...terrain.water.rivers import TIDAL_M
from ..courses import Course, Replacement, unwrapped

# The least fall of a reach that has been lowered, as drop over run.
LEAST_GRADIENT = 0.003
_VALUES = ("line", "level_m", "width_m", "above_m", "is_set")


def are_new(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Tell which of some river points, as float32 rows of four, are not among the others."""
    own, known = (np.ascontiguousarray(each).view("V16").ravel() for each in (points, others))
    return ~np.isin(own, known)


@dataclass(eq=False)
class Stream:
    """One river, from its source down. Its line has no jump at an edge that wraps."""

    line: np.ndarray
    level_m: np.ndarray
    width_m: np.ndarray
    # How far the ground should lie above the water before a bed is cut, or NaN if it may lie as it
    # is. Where there is a bed already, this is negative.
    above_m: np.ndarray
    # The levels that the placed thing has decided. The others follow the ground.
    is_set: np.ndarray
    mouth: Water
    # The index of the draft's river that it is a part of, or -1.
    origin: int = -1

    @staticmethod
    def new(line: np.ndarray, level_m: np.ndarray, width_m: np.ndarray, mouth: Water) -> "Stream":
        width_m = np.full(len(line), width_m, float)
        above_m, is_set = channel_depth(width_m) / 2, np.ones(len(line), bool)
        return Stream(line, np.full(len(line), level_m, float), width_m, above_m, is_set, mouth)

    def part(self, kept: slice | np.ndarray) -> "Stream":
        return replace(self, **{name: getattr(self, name)[kept].copy() for name in _VALUES})

    def then(self, lower: "Stream") -> "Stream":
        """Return this stream, continued by another."""
        joined = {name: np.r_[getattr(self, name), getattr(lower, name)] for name in _VALUES}
        return Stream(**joined, mouth=lower.mouth, origin=max(self.origin, lower.origin))

    def with_point(self, along_m: float) -> tuple["Stream", int]:
        """Return it with a point this far from its source, and that point's index."""
        along = arc_lengths(self.line)
        at = int(along.searchsorted(along_m))
        if along[at] - along_m < 0.05 * (along[at] - along[at - 1]):
            return self, at
        found = self.part(np.insert(np.arange(len(along)), at, at))
        for name in ("line", "level_m"):
            getattr(found, name)[at] = np.interp(along_m, along, getattr(self, name))
        return found, at

    def points(self, grid: Grid) -> np.ndarray:
        line = wrap_onto_map(clamp_to_map(self.line, grid), grid)
        return np.column_stack([line.real, line.imag, self.level_m, self.width_m]).astype("f4")


class Network:
    """All streams of a map, each after the one that it joins."""

    def __init__(
        self, grid: Grid, courses: list[Course], beds_m: list[np.ndarray], feeds: np.ndarray
    ) -> None:
        """`beds_m` has the ground's height under each river's points, and `feeds` is a mask of the
        lakes and of the map's edge.
        """
        self._feeds = feeds
        self.grid, self.courses, self.streams = grid, courses, list[Stream]()
        for number, ((points, mouth), bed_m) in enumerate(zip(courses, beds_m, strict=True)):
            line = unwrapped(places_of(points.astype(float)), grid)
            level_m, width_m = points[:, 2:].T.astype(float)
            is_set = np.zeros(len(line), bool)
            self.streams.append(
                Stream(line, level_m, width_m, bed_m - level_m, is_set, mouth, number)
            )
        self._as_given = [each.points(grid) for each in self.streams]

    def put(self, old: Stream | None, *new: Stream) -> None:
        """Put streams in the place of one, or after all others."""
        at = self.streams.index(old) if old else len(self.streams)
        self.streams[at : at + 1] = new

    def nearest(self, place: complex, *but: Stream) -> tuple[Stream, int, float] | None:
        """Return the nearest stream, the index of its nearest point, and the distance to that."""
        found, least_m = None, np.inf
        for stream in self.streams:
            if stream not in but:
                away_m = distance(stream.line, place, self.grid)
                # A tributary's last point is its trunk's.
                at = int(away_m[: len(away_m) - (stream.mouth == Water.RIVER)].argmin())
                if away_m[at] < least_m:
                    found, least_m = (stream, at, float(away_m[at])), away_m[at]
        return found

    def way_down(self, stream: Stream, first: int) -> Iterator[tuple[Stream, int, np.ndarray]]:
        """Yield each stream that the water runs on in, from which point, and how far it has run."""
        run_m = 0.0
        for _ in range(len(self.streams) + 1):
            along_m = run_m + arc_lengths(stream.line[first:])
            yield stream, first, along_m
            trunk = self.nearest(stream.line[-1], stream) if stream.mouth == Water.RIVER else None
            if not trunk:
                return
            (stream, first, _), run_m = trunk, along_m[-1]

    def draining_into(self, stream: Stream) -> list[Stream]:
        """Return a stream, and all whose water runs through it."""
        return [e for e in self.streams if any(way[0] is stream for way in self.way_down(e, 0))]

    def _lowest_m(self) -> float:
        return -np.inf if self.grid.sea_level_m is None else self.grid.sea_level_m + TIDAL_M

    def head_m(self, stream: Stream, first: int, longest_m: float) -> float:
        """Return how far a stream can be lowered at a point, by a gorge of at most this length."""
        lowest_m = min(
            (np.maximum(each.level_m[at:], self._lowest_m()) + LEAST_GRADIENT * along_m)[
                along_m <= longest_m
            ].min(initial=np.inf)
            for each, at, along_m in self.way_down(stream, first)
        )
        return float(stream.level_m[first] - lowest_m)

    def headroom_m(self, stream: Stream, last: int, longest_m: float) -> float:
        """Return how far a stream can be raised at a point, and back up for at most this length."""
        back_m, level_m = arc_lengths(stream.line[last::-1]), stream.level_m[last]
        highest_m = np.inf
        if back_m[-1] > longest_m:
            at = last - int(back_m.searchsorted(longest_m))
            highest_m = stream.level_m[at] - LEAST_GRADIENT * longest_m
        # No water may back up into a lake or a fork, or off the map.
        for each in self.streams:
            if level_m <= each.level_m[0] < highest_m and self._is_fed(each):
                way = self.way_down(each, 0)
                if any(lower is stream and at <= last for lower, at, _ in way):
                    highest_m = each.level_m[0] - LEAST_GRADIENT * min(back_m[-1], longest_m)
        return max(float(highest_m - level_m), 0)

    def _is_fed(self, stream: Stream) -> bool:
        """Tell whether a stream comes from other water, and not from a spring."""
        source, found = stream.line[:1], self.nearest(stream.line[0], stream)
        is_fork = found is not None and found[2] < 0.1 * self.grid.cell_m
        return is_fork or bool(
            sample_at(self._feeds, self.grid, clamp_to_map(source, self.grid))[0]
        )

    def deepen(self, stream: Stream, first: int, level_m: float) -> list[tuple[Stream, slice]]:
        """Lower the water to a level from a point on. Return the stretches that are now lower."""
        way, found = list(self.way_down(stream, first)), []
        last = way[-1][0]
        lowest_m = max(self._lowest_m(), -np.inf if last.mouth == Water.NONE else last.level_m[-1])
        for each, at, along_m in way:
            highest_m = np.maximum(level_m - LEAST_GRADIENT * along_m, lowest_m)
            if len(lowered := np.flatnonzero(each.level_m[at:] > highest_m)):
                each.level_m[at:] = np.minimum(each.level_m[at:], highest_m)
                found.append((each, own := slice(at, at + int(lowered[-1]) + 1)))
                each.is_set[own] = True
        return found

    def changed(self, stream: Stream) -> np.ndarray:
        """Tell which of a stream's points are not as the draft has them."""
        points = stream.points(self.grid)
        if stream.origin < 0:
            return np.ones(len(points), bool)
        former = self._as_given[stream.origin]
        if former.shape == points.shape:
            return (former != points).any(axis=1)
        return are_new(points, former)

    def replacements(self) -> list[Replacement]:
        """Return what is to change in the draft's rivers."""
        found, parts = [], dict[int, list[Course]]()
        for each in self.streams:
            parts.setdefault(each.origin, []).append(Course(each.points(self.grid), each.mouth))
        for number, (course, given) in enumerate(zip(self.courses, self._as_given, strict=True)):
            own = parts.get(number, [])
            if len(own) != 1 or not np.array_equal(own[0].points, given):
                found.append(Replacement(course.points, own))
        return [*found, Replacement(np.empty((0, 4), np.float32), parts.get(-1, []))]
