"""Finds the line and the profile of one of a road's curves.

The curve is split into legs at its points. A leg is kept as it is drawn if a profile within the
grade lies near the ground all along it. Each run of the other legs is routed through its points.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ...algorithms.mesh.surface import Lattice
from ...algorithms.planar.distances import distance_to_segments
from ...algorithms.planar.polylines import (
    arc_lengths,
    cells_at,
    clamp_to_map,
    evenly,
    sample_at,
    smooth,
    unwrapped,
    wrap_onto_map,
)
from ...core import portable
from ...gameplay.paths.design import Design, design_paths
from ...gameplay.paths.profile import Network
from ...gameplay.paths.routing import route_through
from ...gameplay.paths.settings import PathSettings
from ...schema.play_kinds import Site
from ...schema.water import Water
from ...terrain.layers.curves import spline_at
from ...terrain.layers.road import Road
from ...terrain.layers.things import CannotPlace
from ..area import Area
from .road_ends import End, Surroundings

# Points that lie closer, in metres and in cells, only sample a curve. A route may miss them.
_LEG_M, _LEG_CELLS = 100, 6
# A leg is routed if it would lie further from the ground than this, or than this at its ends.
_DEEPEST_M, _AT_ENDS_M = 7, 3
# The same, for the length of a bridge and the slope of the land in degrees.
_LONGEST_BRIDGE_M, _STEEPEST_DEGREES = 400, 55
_LONGEST_M = 200_000
# The furthest that an end may lie over or under the ground.
_OFF_GROUND_M = 4
# A given height may be missed by this much, and with a warning by this much.
_MET_M, _NEARLY_MET_M = 2, 8
# A route may stray from the curve by this much, and by shares of its longest leg and of the length
# that its climb needs. At that distance it is avoided by `_STRAYING`, where a house is by 1.
_ROOM_M, _ROOM_PER_LEG, _ROOM_PER_CLIMB, _STRAYING = 200, 0.2, 0.04, 0.006
# How much glaciers are avoided, and banks, where a road would run along on a bridge.
_UNSOUND = 0.008
# Given heights that lie fewer points apart than this belong to one junction.
_JUNCTION_POINTS = 9
_SOLID = Site.BUILDING, Site.DUNGEON, Site.TOWN


class _Effort(NamedTuple):
    """One try at a course: whether legs may stay as drawn, and factors on a route's limits."""

    follows: bool
    grade: float
    room: float


class _Trial(NamedTuple):
    # The most by which it misses a height that it must have, and where.
    missed_m: float
    place: complex
    design: Design


# Each is tried if the road that the one before gave misses its ends or a junction.
_EFFORTS = _Effort(True, 1, 1), _Effort(False, 0.85, 1.5), _Effort(False, 0.6, 3)


@dataclass(frozen=True, eq=False)
class Course:
    """One curve of a road. Its places are in metres from the map's corner, and do not wrap."""

    road: Road
    near: Surroundings
    given: np.ndarray

    @property
    def _is_closed(self) -> bool:
        return len(self.given) > 3 and portable.absolute(self.given[:1] - self.given[-1])[0] < 0.1

    @property
    def _spacing_m(self) -> float:
        return min(max(0.7 * self.road.width_m, 1.5), 4, 0.6 * self.near.site.grid.cell_m)

    @cached_property
    def ends(self) -> tuple[End, End]:
        given, near = self.given, self.near
        if self._is_closed:
            return (End(np.array([near.ashore(given[0], is_end=True)])),) * 2
        legs = self._legs(given)
        return near.end_at(given[0], given[legs[1]]), near.end_at(given[-1], given[legs[-2]])

    def _legs(self, points: np.ndarray) -> list[int]:
        """Return the indices of the points at which legs meet."""
        along, found = arc_lengths(points), [0]
        shortest_m = min(max(_LEG_M, _LEG_CELLS * self.near.site.grid.cell_m), along[-1] / 4)
        for index in range(1, len(points) - 1):
            if min(along[index] - along[found[-1]], along[-1] - along[index]) >= shortest_m:
                found.append(index)
        return [*found, len(points) - 1]

    @cached_property
    def _drawn(self) -> list[np.ndarray]:
        """Return the legs of the smooth line through the points."""
        points, (first, last) = self.given.copy(), self.ends
        if self.road.course == "routed":
            for index in self._legs(points)[1:-1]:
                points[index] = self.near.ashore(points[index], is_end=False)
        # Points that a street or a shore has taken the place of would make the road turn back.
        is_kept = np.ones(len(points), bool)
        for end, index in ((first, 0), (last, -1)):
            moved_m, *away_m = portable.absolute(np.r_[end.lead[-1], points] - points[index])
            is_kept &= np.array(away_m) > moved_m
        points = np.r_[first.lead[-1], points[is_kept], last.lead[-1]]
        points = points[np.unique(arc_lengths(points), return_index=True)[1]]
        if (along := arc_lengths(points))[-1] < max(self.road.width_m, 2):
            raise CannotPlace(
                f"Its line at {self.near.site.describe(points[0])} is shorter than the road is"
                " wide. Move its points apart."
            )
        knots, through = along, points
        if self._is_closed:
            knots = np.r_[along[-3:-1] - along[-1], along, along[1:3] + along[-1]]
            through = np.r_[points[-3:-1], points, points[1:3]]
        legs = (evenly(np.array(e), self._spacing_m) for e in pairwise(along[self._legs(points)]))
        return [clamp_to_map(spline_at(e, knots, through), self.near.site.grid) for e in legs]

    def _local(self, area: Area, line: np.ndarray) -> np.ndarray:
        """Return a line in an area's own places."""
        return line - line[0] + wrap_onto_map(line[:1] - area.corner, area.grid)

    def _avoided(self, area: Area) -> np.ndarray:
        sites = self.near.sites[np.isin(self.near.sites.kind, _SOLID)]
        places, cell_m = sites.x + 1j * sites.y, area.grid.cell_m
        # Of a town itself, only the well in its middle is in the way.
        half_m = np.where(sites.kind == Site.TOWN, 0, sites.radius_m) + self.road.width_m / 2
        gap_m = distance_to_segments(area.grid, places, places, half_m, cell_m, area.spans)
        return gap_m < 0.5 * cell_m

    def _can_follow(self, leg: np.ndarray) -> bool:
        area = self.near.site.area(leg, 0)
        maps, grid = self.near.site.maps(area), area.own
        on = wrap_onto_map(line := self._local(area, leg), grid)
        surface = Lattice(grid.wrap.close(maps["height"] + maps["water_depth"]), grid.cell_m)
        ground, slope = surface.ground(on.real, on.imag)
        profile = Network(grid, [line], 0).balanced(ground, 0.9 * self.road.max_grade)
        is_open = np.isin(sample_at(maps["water_kind"], grid, on), (Water.SEA, Water.LAKE))
        spans = np.bincount(ndimage.label(is_open)[0])[1:]
        heading = np.diff(leg) / (runs_m := np.diff(arc_lengths(leg)).clip(1e-6))
        turns = portable.absolute(np.diff(heading)) / runs_m[1:]
        beside_m = np.minimum(arc_lengths(leg), arc_lengths(leg[::-1])[::-1])
        return bool(
            abs(profile - ground).max() <= _DEEPEST_M
            and abs(profile - ground)[[0, -1]].max() <= _AT_ENDS_M
            and spans.max(initial=0) * self._spacing_m <= _LONGEST_BRIDGE_M
            and turns.max(initial=0) * self.road.width_m <= 1
            and slope.max() <= _STEEPEST_DEGREES
            and not (sample_at(self._avoided(area), grid, on) & (beside_m > 2 * grid.cell_m)).any()
        )

    @cached_property
    def _settings(self) -> PathSettings:
        return PathSettings(max_grade=self.road.max_grade, width_m=self.road.width_m, ford_m=0)

    def _arrays(self, area: Area) -> dict[str, np.ndarray]:
        maps, names = self.near.site.maps(area), ("water_depth", "water_level", "water_kind")
        return {name: maps[name] for name in ("height", *names)}

    def _routed(self, legs: list[np.ndarray], effort: _Effort) -> np.ndarray:
        site, drawn = self.near.site, np.concatenate(legs)
        inner = [self.near.ashore(each[0], is_end=False) for each in legs[1:]]
        points = np.array([drawn[0], *inner, drawn[-1]])
        longest_m = max(float(arc_lengths(each)[-1]) for each in legs)
        climb_m = float(np.ptp(site.ground(drawn)))
        room_m = (
            _ROOM_M + _ROOM_PER_LEG * longest_m + _ROOM_PER_CLIMB * climb_m / self.road.max_grade
        )
        area = site.area(drawn, room_m := effort.room * room_m)
        on_map = wrap_onto_map(self._local(area, points), area.own)
        is_drawn = np.zeros(area.shape, bool)
        is_drawn.flat[cells_at(area.own, self._local(area, drawn))] = True
        strays = area.distance(is_drawn) * np.float32(area.grid.cell_m / room_m)
        avoided = np.where(self._avoided(area) | (strays > 1), 1, _STRAYING * strays * strays)
        maps = site.maps(area)
        is_unsound = area.widened(maps["water_depth"] > 0)
        is_unsound |= "ice_depth" in maps and maps["ice_depth"] > 0
        avoided = np.maximum(avoided, _UNSOUND * is_unsound)
        gentler = replace(self._settings, max_grade=max(effort.grade * self.road.max_grade, 0.02))
        line = route_through(gentler, area.own, self._arrays(area), on_map, avoided)
        return np.r_[points[0], line[1:-1] + (points[0] - on_map[0]), points[-1]]

    def _line(self, effort: _Effort) -> np.ndarray:
        course, grid, parts = self.road.course, self.near.site.grid, [self.ends[0].lead]

        def is_kept(leg: np.ndarray) -> bool:
            return course == "drawn" or (
                course == "auto" and effort.follows and self._can_follow(leg)
            )

        for is_drawn, run in groupby(self._drawn, is_kept):
            legs = list(run)
            parts += legs if is_drawn else [self._routed(legs, effort)]
        line = unwrapped(np.concatenate([*parts, self.ends[1].lead[::-1]]), grid)
        # This rounds the corners at which the parts meet.
        line = smooth(evenly(line, self._spacing_m), max(self.road.width_m, 3) / self._spacing_m)
        return clamp_to_map(evenly(line, self._spacing_m), grid)

    def _designed(self, line: np.ndarray) -> _Trial:
        site = self.near.site
        area = site.area(line, self.road.width_m)
        own, arrays = self._local(area, line), self._arrays(area)
        pinned = self.near.pinned(line, sample_at(site.maps(area)["work.level"], area.own, own))
        design = design_paths(self._settings, area.own, arrays, [own], pinned)
        # A free end stays near the ground by itself, unless the line is short of length there.
        ends, ground = np.array([0, -1]), site.ground(line[[0, -1]])
        is_off = abs(design.lines[0][ends, 2] - ground) > _OFF_GROUND_M
        if is_off.any():
            held = np.where(np.isnan(pinned[ends]), design.lines[0][ends, 2], pinned[ends])
            pinned[ends] = np.where(is_off, ground, held)
            design = design_paths(self._settings, area.own, arrays, [own], pinned)
        (points,) = design.lines
        places = wrap_onto_map(points[:, 0] + 1j * points[:, 1] + area.corner, site.grid)
        # Along a street or over a pad it is enough to meet the level somewhere, and at an end.
        off_m = abs(points[:, 2] - pinned)
        runs, count = ndimage.label(ndimage.maximum_filter1d(np.isfinite(off_m), _JUNCTION_POINTS))
        least_m = np.full(count + 1, np.nan)
        np.fmin.at(least_m, runs, off_m)
        missed_m = np.nan_to_num(least_m)[runs]
        missed_m[ends] = np.nan_to_num(off_m[ends])
        design = design._replace(lines=[np.c_[places.real, places.imag, points[:, 2]]])
        return _Trial(float(missed_m.max()), places[missed_m.argmax()], design)

    def design(self) -> Design:
        """Return the line with its heights, and its bridges, viaducts and tunnels."""
        site, grade, is_drawn = self.near.site, self.road.max_grade, self.road.course == "drawn"
        if arc_lengths(self.given)[-1] > _LONGEST_M:
            raise CannotPlace(f"One of its lines is over {_LONGEST_M // 1000} km long. Split it.")
        trials = []
        for effort in _EFFORTS[: 1 if is_drawn else None]:
            trials.append(self._designed(line := self._line(effort)))
            if trials[-1].missed_m <= _MET_M:
                return trials[-1].design
        missed_m, place, design = min(trials, key=lambda each: each.missed_m)
        if missed_m <= _NEARLY_MET_M:
            site.note(
                f"At {site.describe(place)} it misses the level of the ground or of another road by"
                f" {missed_m:.0f} m. Raise Steepest Grade, or move the nearest point."
            )
            return design
        rise_m, length_m = float(np.ptp(site.ground(line[[0, -1]]))), arc_lengths(line)[-1]
        cause = f"It cannot keep to its grade of {grade:g} at {site.describe(place)}"
        if is_drawn:
            raise CannotPlace(
                f"{cause}: it must climb {rise_m:.0f} m in {length_m:.0f} m. Raise Steepest Grade,"
                " draw a longer way, or set Course to Auto."
            )
        raise CannotPlace(f"{cause}. Raise Steepest Grade, or move that point to gentler ground.")
