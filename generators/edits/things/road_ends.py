"""Fits a road's points to what is there: the shore, a village's streets, pads and other roads."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ...algorithms.planar.distances import distance, kd_tree
from ...algorithms.planar.polylines import arc_lengths, sample_at, unwrap_near, wrap_onto_map
from ...core import portable
from ...schema.pavements import PavedLine
from ...schema.play_kinds import Site, Way
from ...schema.play_tables import NONE, PATHS, SITES
from ...schema.water import Water
from ...terrain.layers.things import CannotPlace
from ..worksite import Worksite

# How far a point in the water looks for land, and an end for a road to join: in metres, and at
# least in cells.
_ASHORE_M, _ASHORE_CELLS = 80, 4
_JOIN_M, _JOIN_CELLS = 20, 1.5
# A junction's height is given up if it would take more than this share of the grade to reach.
_PIN_GRADE = 0.8
_WATERS = {Water.SEA: "the sea", Water.LAKE: "a lake", Water.RIVER: "a river"}


class End(NamedTuple):
    # From the end itself to where the road's own course starts. Only a street makes it longer.
    lead: np.ndarray
    # The row in `SITES` of the town that it lies in, or NONE.
    town: int = NONE


@dataclass(frozen=True, eq=False)
class Surroundings:
    """What one of a road's lines may meet. `others` are the paths that were laid before it."""

    site: Worksite
    others: list[PavedLine]
    width_m: float
    grade: float

    @cached_property
    def sites(self) -> Any:
        return SITES.read(self.site.tables)

    @cached_property
    def _on_ground(self) -> tuple[KDTree, np.ndarray, np.ndarray, np.ndarray]:
        """Return a tree of points along the other paths, their places, heights and half-widths."""
        found = [np.empty((3, 0))]
        for each in self.others:
            along, index = arc_lengths(each.line), np.arange(len(each.line))
            at = np.interp(np.arange(0, along[-1] + 1, 1.0), along, index)
            is_clear = (each.on_bridge | each.in_tunnel)[at.astype(int).clip(max=len(index) - 2)]
            values = (np.interp(at[~is_clear], index, own) for own in (each.line, each.z))
            found.append(np.array(np.broadcast_arrays(*values, each.width_m / 2)))
        places, z, half_m = np.hstack(found)
        places = wrap_onto_map(places, self.site.grid)
        return kd_tree(places, self.site.grid), places, z.real, half_m.real

    def _nearest(self, places: np.ndarray, within_m: float) -> tuple[np.ndarray, np.ndarray]:
        on_map = wrap_onto_map(places, self.site.grid)
        rows = np.c_[on_map.real, on_map.imag]
        return self._on_ground[0].query(rows, distance_upper_bound=within_m)

    def ashore(self, place: complex, is_end: bool) -> complex:
        """Return the nearest dry place. Only an end must have one."""
        site, cell_m = self.site, self.site.grid.cell_m
        area = site.area(place, reach_m := max(_ASHORE_M, _ASHORE_CELLS * cell_m))
        maps, own = site.maps(area), wrap_onto_map(np.array([place - area.corner]), site.grid)
        is_wet = (maps["water_depth"] > 0) & (maps["water_kind"] != Water.WETLAND)
        # A road needs all four corners of its cell to be dry, or else it would end on a bridge.
        corners = area.own.wrap.close(is_wet)
        cells = corners[1:, 1:] | corners[1:, :-1] | corners[:-1, 1:] | corners[:-1, :-1]
        row, column = (np.array([own[0].imag, own[0].real]) // cell_m).astype(int)
        if not cells[min(row, len(cells) - 1), min(column, cells.shape[1] - 1)]:
            return place
        for y, x in ((np.argwhere(~cells).T + 0.5) * cell_m, np.argwhere(~is_wet).T * cell_m):
            dry = unwrap_near(own[0], x + 1j * y, area.own) - own[0]
            if len(dry) and (away_m := portable.absolute(dry)).min() <= reach_m:
                return place + dry[away_m.argmin()]
        if is_end and (water := _WATERS.get(sample_at(maps["water_kind"], area.own, own)[0])):
            raise CannotPlace(
                f"It ends in {water} at {site.describe(place)}, more than {reach_m:.0f} m from the"
                " shore. Move that point onto land."
            )
        return place

    def _along_street(self, place: complex, town: int, toward: complex) -> np.ndarray | None:
        """Return the way out of a town, by the street that suits the place and the direction."""
        paths, grid, found = PATHS.read(self.site.tables), self.site.grid, []
        streets = np.flatnonzero((paths.kind == Way.STREET) & (paths.start == town))
        middle = complex(self.sites.x[town], self.sites.y[town])
        for each in (each for each in self.others if each.number in streets):
            line = unwrap_near(place, each.line, grid)
            first = int(portable.absolute(line - place).argmin())
            for half in (np.s_[first:], np.s_[first::-1]):
                way, z = line[half], each.z[half]
                # The road comes in only as far as the street keeps to its grade.
                is_steep = abs(np.diff(z)) > _PIN_GRADE * self.grade * np.diff(arc_lengths(way))
                way = way[np.flatnonzero(np.r_[True, is_steep])[-1] :]
                inside_m = self.sites.radius_m[town] - distance(way[-1:], middle, grid)[0]
                short_m, onward_m = distance(way[[0, -1]], np.array([place, toward]), grid)
                found.append((short_m / 2 + onward_m + 3 * max(inside_m, 0), way))
        return min(found, key=lambda each: each[0])[1] if found else None

    def end_at(self, place: complex, toward: complex) -> End:
        """Return the end of a road that the artist has begun at `place`, heading for `toward`."""
        sites, grid = self.sites, self.site.grid
        inside = distance(sites.x + 1j * sites.y, place, grid) < sites.radius_m
        leaves = distance(sites.x + 1j * sites.y, toward, grid) > sites.radius_m
        for town in np.flatnonzero(inside & leaves & (sites.kind == Site.TOWN)).tolist():
            if (street := self._along_street(place, town, toward)) is not None:
                return End(street, town)
        within_m = max(_JOIN_M, _JOIN_CELLS * grid.cell_m, 2 * self.width_m)
        within_m = min(within_m, float(portable.absolute(np.array(toward - place))) / 3)
        (away_m,), (nearest,) = self._nearest(np.array([place]), within_m)
        if np.isfinite(away_m):
            return End(unwrap_near(place, self._on_ground[1][[nearest]], grid))
        return End(np.array([self.ashore(place, is_end=True)]))

    def pinned(self, line: np.ndarray, on_pad: np.ndarray) -> np.ndarray:
        """Return the height that each point must have at a junction or on a pad, or else NaN."""
        _, _, heights, half_m = self._on_ground
        away_m, nearest = self._nearest(line, self.width_m / 2 + half_m.max(initial=0))
        z, meets = self.site.ground(line).astype(float), np.isfinite(away_m)
        z[meets] = heights[nearest[meets]]
        # The ends come first, then the middles of junctions, and then pads.
        rank = np.where(on_pad, np.minimum(away_m, 1e3), away_m)
        rank[[0, -1]] -= 1e4
        along, found = arc_lengths(line), np.full(len(line), np.nan)
        for index in np.argsort(rank, kind="stable")[: np.isfinite(rank).sum()].tolist():
            most_m = _PIN_GRADE * self.grade * abs(along - along[index])
            if rank[index] < 0 or not (abs(found - z[index]) > most_m).any():
                found[index] = z[index]
        return found
