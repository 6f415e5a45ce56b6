"""Grows a village's streets over its ground.

A street is walked out step by step. At each step it looks along a fan of arcs, and bends toward
the one that keeps to easy, level ground, the waterfront and its own distance from other streets.
The main street runs both ways from the heart, unless a road does already. Lanes then leave the
streets wherever most open ground lies ahead. All weights are set by eye.
"""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ...algorithms.noise.simplex import simplex
from ...algorithms.planar.least_cost import IMPASSABLE, cost_distance
from ...algorithms.planar.polylines import cells_at, evenly, smooth
from ...core import portable
from ...core.grid import smoothstep
from .survey import APART_M, Survey

# At scale 1: a step, the widths, and the distance at which a lane joins the street ahead.
STEP_M, _MAIN_M, _LANE_M, _JOIN_M = 5, 4, 3, 17
# A street prefers a grade under the first, and ends before one over the second.
_EASY_GRADE, _STEEPEST_GRADE = 0.1, 0.26
# Streets keep within this share of the radius.
_RIM = 0.97
# At scale 1: streets that lie this far apart have room for houses between them.
_TWO_ROWS_M = 23
# The steps that the main street runs on beyond its last house.
_RUN_ON_STEPS = 3
# A street ends once it has turned this far, in radians.
_WIDEST_BEND = 1.9
# A road's banks leave this share of its length for houses.
_ROADSIDE = 0.5
_SHORTEST_STEPS, _MOST_FAILURES = 5, 10
# The arcs ahead, as steps of length 1 for a street that heads east. Each bends for three steps.
_TURNS = np.linspace(-0.33, 0.33, 11)
_ARCS = portable.cis(_TURNS[:, None] * np.minimum(np.arange(1, 8), 3))
_FADE = np.array([1, 1, 0.9, 0.8, 0.65, 0.5, 0.35])
_HEADINGS = portable.cis(np.arange(24) * (np.pi / 12))
_BRANCHES = portable.cis(np.radians([-125, -90, -55, 55, 90, 125]))


class Role(Enum):
    MAIN = auto()
    # To a road that passes by.
    LINK = auto()
    # A dead end, and a lane that ends on another street.
    LANE = auto()
    LOOP = auto()


class Street(NamedTuple):
    line: np.ndarray
    width_m: float
    role: Role


def _sum(values: np.ndarray) -> np.ndarray:
    """Return the sum along the last axis, in order."""
    return values.cumsum(axis=-1)[..., -1]


class StreetPlan:
    """A village's heart, and its `streets` so far."""

    def __init__(self, survey: Survey, random: np.random.Generator) -> None:
        self._survey, self._random, self._step_m = survey, random, STEP_M * survey.size
        self.streets: list[Street] = []
        starts, ends, _ = survey.roads
        self._apart_m = survey.from_segments_m(starts, ends)
        # Points on all ways so far, each with its heading.
        self._points, self._headings = np.empty((2, 0), complex)
        self._add_points(starts, ends)
        self._road_points = self._points
        x, y = (each.astype(np.float32) for each in (survey.places.real, survey.places.imag))
        whims = simplex(x, y, int(random.integers(2**31)), 70 * survey.size, 2)
        around = survey.blurred(survey.ease, 8)
        self._burden = (2.5 * (1 - around) - 0.6 * survey.waterfront + 0.3 * whims).astype("f4")
        self.heart, self._is_on_road = self._heart()

    def _add_points(self, starts: np.ndarray, ends: np.ndarray) -> None:
        runs_m = portable.absolute(ends - starts)
        starts, steps, runs_m = (each[runs_m > 0] for each in (starts, ends - starts, runs_m))
        counts = np.ceil(runs_m / (1.01 * self._step_m)).astype(int)
        own = np.arange(len(counts)).repeat(counts)
        shares = (np.arange(len(own)) - (counts.cumsum() - counts)[own]) / counts[own]
        self._points = np.r_[self._points, starts[own] + shares * steps[own]]
        self._headings = np.r_[self._headings, (steps * (1 / runs_m))[own]]

    def _add(self, line: np.ndarray, role: Role) -> None:
        width_m = _MAIN_M if role in (Role.MAIN, Role.LINK) else _LANE_M
        line = evenly(smooth(line, 0.8), self._step_m)
        self.streets.append(Street(line, width_m * self._survey.size, role))
        self._add_points(line[:-1], line[1:])
        away_m = self._survey.from_segments_m(line[:-1], line[1:])
        self._apart_m = np.minimum(self._apart_m, away_m)

    def _best_ground(self) -> tuple[complex, np.ndarray]:
        """Return the best place near the middle, and the score of each sample."""
        survey = self._survey
        outward = survey.outward(survey.places)
        score = survey.promise() * (1 + 0.25 * survey.waterfront) / (1 + 2 * outward * outward)
        score *= outward < 0.85
        return complex(survey.places.flat[score.argmax()]), score

    def _heart(self) -> tuple[complex, bool]:
        """Return the heart, and whether it lies on a road, as it does if that is nearly as good."""
        best, score = self._best_ground()
        on_road = self._survey.at(score, self._points)
        if on_road.max(initial=0) > 0.45 * score.max():
            return complex(self._points[on_road.argmax()]), True
        return best, False

    def _costs(self, starts: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the cost of each step of some ways [way, step], and whether it can be taken."""
        survey = self._survey
        places = starts[:, None] + np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0))) * self._step_m
        grade = abs(np.diff(survey.between(survey.height, places))) / self._step_m
        places = places[:, 1:]
        outward = survey.outward(places)
        is_open = survey.at(survey.is_open, places) & (grade < _STEEPEST_GRADE)
        is_open = np.logical_and.accumulate(is_open, axis=1)
        crowding = smoothstep(
            APART_M, 0.4 * APART_M, survey.at(self._apart_m, places) / survey.size
        )
        cost = survey.between(self._burden, places) + 0.9 * crowding
        cost += np.square(grade / _EASY_GRADE).clip(max=5) / 2 + smoothstep(0.8, 1.3, outward)
        return np.where(is_open, cost, 7), is_open & (outward < _RIM)

    def _junction(self, place: complex, heading: complex) -> complex | None:
        """Return a point of another way that lies a little ahead."""
        survey, offsets = self._survey, self._points - place
        away_m = portable.absolute(offsets)
        ahead_m = offsets.real * heading.real + offsets.imag * heading.imag
        near = np.flatnonzero((away_m < _JOIN_M * survey.size) & (ahead_m > 0.6 * away_m))
        if not len(near):
            return None
        nearest = near[away_m[near].argmin()]
        way = place + np.linspace(0, 1, 5) * offsets[nearest]
        is_easy = np.ptp(survey.between(survey.height, way)) < 0.2 * away_m[nearest]
        return self._points[nearest] if is_easy and survey.at(survey.is_open, way).all() else None

    def _walk(self, start: complex, heading: complex, length_m: float) -> tuple[np.ndarray, bool]:
        """Return a street's line, and whether it ends on another."""
        survey, line, bent = self._survey, [start], 0.0
        while len(line) * self._step_m < length_m and abs(bent) < _WIDEST_BEND:
            steps = portable.multiply(_ARCS, heading)
            costs, is_open = self._costs(np.full(len(steps), line[-1]), steps)
            # It bends the less gladly the more it has, so that it never curls up.
            total = _sum(costs * _FADE) + 22 * _TURNS * _TURNS + 1.5 * bent * abs(bent) * _TURNS
            if not is_open[best := total.argmin(), 0]:
                break
            heading, bent = steps[best, 0], bent + _TURNS[best]
            line.append(line[-1] + heading * self._step_m)
            if len(line) > _SHORTEST_STEPS:
                if (junction := self._junction(line[-1], heading)) is not None:
                    return np.array([*line, junction]), True
                if survey.at(self._apart_m, np.array(line[-1:]))[0] < 9 * survey.size:
                    break
        return np.array(line), False

    def _add_main_street(self, length_m: float) -> None:
        steps = _HEADINGS[:, None].repeat(len(_FADE), axis=1)
        totals = _sum(self._costs(np.full(len(steps), self.heart), steps)[0])
        totals += self._random.uniform(0, 0.5, len(totals))
        heading = _HEADINGS[(totals + np.roll(totals, len(totals) // 2)).argmin()]
        one, other = (self._walk(self.heart, each, length_m / 2)[0] for each in (heading, -heading))
        if len(line := np.r_[one[:0:-1], other]) > 2:
            self._add(line, Role.MAIN)

    def _add_link(self) -> bool:
        """Join the streets to the nearest road, if any way leads there."""
        survey = self._survey
        own, goals = self._points[len(self._road_points) :], self._road_points
        if (
            not len(own)
            or survey.at(survey.from_segments_m(goals, goals), own).min() < self._step_m
        ):
            return bool(len(own))
        is_free = ~(survey.is_wet | survey.is_barred)
        cost = np.where(is_free, 1 + 2 * (1 - survey.ease), IMPASSABLE).astype(float)
        sources = cells_at(survey.grid, own)
        ways = cost_distance(survey.grid, survey.height, cost, 2 * _EASY_GRADE, sources)
        cells = cells_at(survey.grid, goals)
        best = ways.cost[cells].argmin()
        if ways.cost[cells[best]] > 12 * survey.radius_m / survey.grid.cell_m:
            return False
        line = ways.line(ways.back(cells[best])[::-1], survey.grid)
        line = np.r_[own[ways.owner[cells[best]]], line[1:-1], goals[best]]
        self._add(evenly(line, self._step_m), Role.LINK)
        return True

    def _best_branches(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the starts and headings of lanes that have open ground ahead, the best first."""
        survey = self._survey
        inside = survey.outward(self._points) < 0.85
        starts = self._points[inside].repeat(len(_BRANCHES))
        headings = portable.multiply(self._headings[inside, None], _BRANCHES).ravel()
        steps = headings[:, None].repeat(len(_FADE) + 2, axis=1)
        costs, is_open = self._costs(starts, steps)
        apart_m = survey.at(self._apart_m, starts[:, None] + steps.cumsum(axis=1) * self._step_m)
        # No other way may run beside it as it leaves, or lie close ahead.
        is_clear = is_open[:, _SHORTEST_STEPS] & (apart_m[:, 2] > 2 * self._step_m)
        is_clear &= apart_m[:, _SHORTEST_STEPS] > 3.8 * self._step_m
        totals = _sum(costs) + 7 * portable.absolute(starts - self.heart) / survey.radius_m
        totals += self._random.uniform(0, 2.5, len(totals))
        order = np.flatnonzero(is_clear)[totals[is_clear].argsort(kind="stable")]
        # Neighbours would all fail alike, so only the best on each stretch and side is tried.
        _, firsts = np.unique(
            np.rint((starts + 3 * self._step_m * headings)[order] * (0.25 / self._step_m)),
            return_index=True,
        )
        order = order[np.sort(firsts)]
        return starts[order], headings[order]

    def _opens_ground(self, line: np.ndarray) -> bool:
        """Tell whether much of a lane has room for houses that no other way serves."""
        survey = self._survey
        is_new = survey.at(self._apart_m, line) > _TWO_ROWS_M * survey.size
        count = np.count_nonzero(is_new & (survey.at(survey.ease, line) > 0.3))
        return count >= max(3, 0.4 * len(line))

    def _length_m(self) -> float:
        """Return the length of all ways on which houses may stand."""
        survey = self._survey
        ease = survey.at(survey.ease, self._points) * (survey.outward(self._points) < 1)
        is_road = np.arange(len(ease)) < len(self._road_points)
        return portable.total(np.sqrt(ease) * np.where(is_road, _ROADSIDE, 1)) * self._step_m

    def grow(self, length_m: float) -> bool:
        """Lay about so much street. Tell whether it has joined any road that passes."""
        if self._is_on_road:
            self._add_lanes(length_m)
            if self.streets:
                return True
            self.heart = self._best_ground()[0]
        self._add_main_street(max(0.75 * length_m, 20 * self._step_m))
        is_joined = not len(self._road_points) or self._add_link()
        self._add_lanes(length_m)
        return is_joined

    def _add_lanes(self, length_m: float) -> None:
        survey = self._survey
        while len(self._points) and (not self.streets or self._length_m() < length_m):
            most_m = survey.radius_m * self._random.uniform(0.6, 1.1)
            most_m = max(min(most_m, 40 * self._step_m), 9 * self._step_m)
            starts, headings = (each[:_MOST_FAILURES] for each in self._best_branches())
            lanes = (self._walk(*each, most_m) for each in zip(starts, headings, strict=True))
            if not (lane := next((e for e in lanes if self._opens_ground(e[0])), None)):
                break
            self._add(lane[0], Role.LOOP if lane[1] else Role.LANE)


def trimmed(streets: list[Street], doors: np.ndarray, step_m: float) -> list[Street]:
    """Cut each street back to the last of the `doors` and lanes on it, or leave it out."""
    found: list[Street] = []
    for street in streets[::-1]:
        line, ends = street.line, [each.line[[0, -1]] for each in found]
        is_used = portable.absolute(line[:, None] - np.concatenate([doors, *ends])) < 0.7 * step_m
        used = np.flatnonzero(is_used.any(axis=1))
        # A lane's own ends lie on other streets.
        inner = used[(used > 1) & ((used < len(line) - 2) | (street.role != Role.LOOP))]
        if street.role == Role.MAIN and len(used):
            line = line[max(used[0] - _RUN_ON_STEPS, 0) : used[-1] + _RUN_ON_STEPS + 1]
        elif street.role in (Role.LANE, Role.LOOP) and not len(inner):
            continue
        elif street.role == Role.LANE or (street.role == Role.LOOP and 2 * inner[-1] < len(line)):
            line = line[: inner[-1] + 2]
        found.append(street._replace(line=line))
    return found[::-1]
