"""Reads the land round a village from the worksite, and gives it back graded."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...algorithms.mesh.surface import Facets
from ...algorithms.planar.distances import distance_to_segments
from ...algorithms.planar.earthworks import cut_and_fill
from ...algorithms.planar.polylines import clamp_to_map, unwrap_near, wrap_onto_map
from ...algorithms.planar.roadbeds import on_lattice
from ...core.filtering import gaussian, maximum_filter_3x3
from ...core.grid import Grid
from ...core.patched import Patched, drawn_heights
from ...gameplay.sites.buildings import SQUARE_M
from ...gameplay.villages.grading import Demands, deepest_m, demands_of, rises
from ...gameplay.villages.houses import Houses
from ...gameplay.villages.streets import Street
from ...gameplay.villages.survey import Survey
from ...schema.caves import HOLES
from ...schema.pavements import paved_lines
from ...schema.play_kinds import Site
from ...schema.play_tables import SITES, WALLS
from ...schema.settlements import WALLS_SHARE
from ...schema.site_sizes import RADII_M
from ..strokes import Stroke
from ..worksite import Worksite

# At scale 1: the survey's cell, and the least distance between the vertices that grading moves.
_SURVEY_M, _GRADING_M = 3.5, 7
# The most cells of the survey from its middle to its edge.
_SURVEY_CELLS = 110
# How far the ground of a village stays above the water beside it.
_FREEBOARD_M = 0.4
# All four corners of each cell that a shape touches lie this many cells from it at most.
_CORNER_CELLS = 1.42

Segments = tuple[np.ndarray, np.ndarray, np.ndarray]


class Graded(NamedTuple):
    """The heights of a `VillageGround`'s samples, or else all vertices of low-poly land."""

    height: np.ndarray
    vertices: np.ndarray | None = None


class VillageGround:
    """A square of the base's samples. Places count from its first, and do not wrap."""

    def __init__(self, site: Worksite, centre: complex, reach_m: float, size: float) -> None:
        self._site, self._size, cell_m = site, size, site.grid.cell_m
        self._facets: Facets | None = site.climate.context.facets
        self._area = site.area(centre, reach_m)
        # Grading moves every `stride`th sample.
        self._stride = int(np.ceil(_GRADING_M * size / cell_m))
        half = self._stride * int(np.ceil((reach_m / cell_m + 1) / self._stride))
        self.grid = Grid(2 * half + 1, 2 * half + 1, cell_m)
        self._first = round(centre.imag / cell_m) - half, round(centre.real / cell_m) - half
        self.corner = complex(*self._first[::-1]) * cell_m
        self.centre, self._tables = centre - self.corner, site.tables
        y, x = np.indices(self.grid.shape) * cell_m
        self._places = x + 1j * y
        self._height = self._sample("height", self._places)

    def on_map(self, places: np.ndarray) -> np.ndarray:
        grid = self._site.grid
        return wrap_onto_map(clamp_to_map(places + self.corner, grid), grid)

    def _own(self, places: np.ndarray) -> np.ndarray:
        return unwrap_near(self.centre, places - self.corner, self._site.grid)

    def _sample(self, name: str, places: np.ndarray) -> np.ndarray:
        if name not in self._site.draft.maps:
            return np.zeros(places.shape, np.float32)
        return self._site.sample(name, places + self.corner)

    def _near(self, starts: np.ndarray, ends: np.ndarray, widths_m: np.ndarray) -> Segments:
        """Return those of the map's segments that lie on this square."""
        own = self._own(starts)
        ends = own + unwrap_near(0, ends - starts, self._site.grid)
        inside = (clamp_to_map(own, self.grid) == own) & (clamp_to_map(ends, self.grid) == ends)
        return own[inside], ends[inside], widths_m[inside].astype(float)

    @cached_property
    def _ways(self) -> tuple[Segments, Segments]:
        """Return the earlier paths that run on the ground, and those on bridges."""
        parts = [np.empty((4, 0))]
        for each in paved_lines(self._tables, self._site.grid, painted_too=True):
            columns = each.line[:-1], each.line[1:], each.width_m, each.on_bridge
            parts.append(np.array(np.broadcast_arrays(*columns))[:, ~each.in_tunnel])
        starts, ends, widths_m, is_raised = np.hstack(parts).astype(complex)
        on_ground, raised = (
            self._near(starts[own], ends[own], widths_m[own].real)
            for own in (is_raised == 0, is_raised != 0)
        )
        return on_ground, raised

    @cached_property
    def _obstacles(self) -> Segments:
        """Return the sites, walls and bridges that are there already."""
        sites, (starts, ends, _) = SITES.read(self._tables), WALLS.steps(self._tables)
        places = sites.x.astype(float) + 1j * sites.y
        radii_m = np.where(sites.kind == Site.TOWN, SQUARE_M * sites.scale, sites.radius_m)
        # A street makes whole cells walkable, so it would open a lock that it only passed by.
        aloof_m = 1.5 * (self._size + self.grid.cell_m)
        parts = (
            self._near(places, places, 2 * (radii_m + aloof_m * (sites.kind == Site.GATE))),
            self._near(starts, ends, np.full(len(starts), 2 * aloof_m)),
            self._ways[1],
        )
        starts, ends, widths_m = map(np.concatenate, zip(*parts, strict=True))
        return starts, ends, widths_m

    def _is_over_cave(self, places: np.ndarray) -> np.ndarray:
        if (holes := self._site.climate.context.arrays.get(HOLES)) is None:
            return np.zeros(places.shape, bool)
        on_map = self.on_map(places)
        y, x = ((each // self.grid.cell_m).astype(int) for each in (on_map.imag, on_map.real))
        return holes[y.clip(max=len(holes) - 1), x.clip(max=holes.shape[1] - 1)] > 0

    def is_wet(self, places: np.ndarray) -> np.ndarray:
        """Tell where the ground is under water, or too little above it. Grading floods none."""
        is_flooded = self._sample("water_depth", places) > 0
        z = self.heights(Graded(self._height), places)
        return is_flooded | (z < self._between(self._water_m, places) + _FREEBOARD_M / 2)

    @cached_property
    def _water_m(self) -> np.ndarray:
        """Return the level of the water on each sample, or else a level below its ground."""
        level, depth = (self._sample(n, self._places) for n in ("water_level", "water_depth"))
        return np.where(depth > 0, level, np.minimum(level, self._height - _FREEBOARD_M))

    def _between(self, values: np.ndarray, places: np.ndarray) -> np.ndarray:
        return drawn_heights(Patched(self.grid, values), places.ravel()).reshape(places.shape)

    def survey(self, radius_m: float) -> Survey:
        cell_m = max(_SURVEY_M * self._size, self.grid.width_m / (2 * _SURVEY_CELLS))
        count = int(self.grid.width_m / cell_m) + 1
        grid = Grid(count, count, cell_m)
        y, x = np.indices(grid.shape) * cell_m
        places, (starts, ends, widths_m) = x + 1j * y, self._obstacles
        height = self.heights(Graded(self._height), places)
        on_map = places + self.corner
        bars = {
            "built on": distance_to_segments(grid, starts, ends, widths_m / 2, 2 * cell_m) < cell_m,
            "off the map": clamp_to_map(on_map, self._site.grid) != on_map,
            "a glacier": self._sample("ice_depth", places) > 0,
            "hollowed by caves": self._is_over_cave(places),
        }
        is_wet = self.is_wet(places)
        circle = self.centre, radius_m, self._size
        return Survey(grid, *circle, height, is_wet, bars, self._ways[0])

    def heights(self, graded: Graded, places: np.ndarray) -> np.ndarray:
        """Return the height of the ground as it would be drawn."""
        if self._facets is None:
            return self._between(graded.height, places)
        draft = self._site.draft
        draft = draft if graded.vertices is None else replace(draft, vertices=graded.vertices)
        return draft.ground(places + self.corner, self._facets)

    @cached_property
    def _bounds(self) -> np.ndarray:
        """Return the least and the greatest rise of each sample."""
        grid, places, most_m = self.grid, self._places, deepest_m(self.grid.cell_m, self._size)
        is_wet = self._sample("water_depth", places) > 0
        is_kept = is_wet | self._is_over_cave(places)
        is_kept |= (self._sample("work.level", places) + self._sample("base.protected", places)) > 0
        reach_m = _CORNER_CELLS * grid.cell_m
        starts, ends, widths_m = self._obstacles
        is_kept |= distance_to_segments(grid, starts, ends, widths_m / 2, 2 * reach_m) < reach_m
        starts, ends, widths_m = self._ways[0]
        half_m = np.maximum(widths_m / 2 + grid.cell_m / 2, reach_m)
        is_kept |= distance_to_segments(grid, starts, ends, half_m, reach_m) < 0
        water_m = maximum_filter_3x3(np.where(is_wet, self._water_m, -np.inf), grid.wrap)
        if (sea_m := self._site.grid.sea_level_m) is not None:
            water_m = np.where(self._height > sea_m, np.maximum(water_m, sea_m), water_m)
        lowest = (water_m + 2 * _FREEBOARD_M - self._height).clip(-most_m, 0)
        return np.array([lowest, np.full_like(lowest, most_m)]) * ~is_kept

    def _graded_facets(self, facets: Facets, demands: Demands) -> Graded:
        vertices, points = self._site.draft.vertices.copy(), np.r_[demands.one, demands.other]
        # A map that wraps has each vertex near its edge twice.
        places = wrap_onto_map(vertices[:, 0].astype(float) + 1j * vertices[:, 1], self._site.grid)
        _, same = np.unique(np.rint(places * 10), return_inverse=True)
        samples = self.on_map(self._places).ravel()
        corners = same[facets.triangles[facets.under(samples.real, samples.imag)]]
        bounds = np.outer(
            [-1.0, 1.0], np.full(same.max() + 1, deepest_m(self.grid.cell_m, self._size))
        )
        np.maximum.at(bounds[0], corners, self._bounds[0].reshape(-1, 1))
        np.minimum.at(bounds[1], corners, self._bounds[1].reshape(-1, 1))
        corners, weights = facets.weights(self.on_map(points).real, self.on_map(points).imag)
        z = self.heights(Graded(self._height), points)
        vertices[:, 2] += rises((same[corners], weights), z, demands.most_m, bounds)[same]
        return Graded(self._height, vertices)

    def _graded_broadly(self, demands: Demands) -> np.ndarray:
        """Return the heights with every `stride`th sample graded, and the others in between."""
        stride, points = self._stride, np.r_[demands.one, demands.other]
        bounds = self._bounds[:, ::stride, ::stride]
        coarse = Grid(bounds.shape[1], bounds.shape[2], stride * self.grid.cell_m)
        under = on_lattice(points * (1 / coarse.cell_m), coarse.columns)
        z = self._between(self._height, points)
        may_move = np.zeros(coarse.shape, bool)
        may_move.flat[under[0]] = True
        bounds = bounds * (maximum_filter_3x3(may_move, coarse.wrap) if stride > 1 else may_move)

        def smoothed(rise: np.ndarray) -> np.ndarray:
            return gaussian(rise.reshape(coarse.shape).astype(np.float32), 0.7, coarse.wrap).ravel()

        rise = rises(under, z, demands.most_m, bounds.reshape(2, -1), smoothed).reshape(
            coarse.shape
        )
        if stride > 1:
            rise = drawn_heights(Patched(coarse, rise), self._places.ravel())
        return self._within_bounds(self._height + rise.reshape(self.grid.shape))

    def _within_bounds(self, height: np.ndarray) -> np.ndarray:
        return height.clip(*(self._height + self._bounds)).astype(np.float32)

    def graded(self, houses: Houses, streets: list[Street], well: complex) -> Graded:
        """Return the land with room for these. Cells that are fine enough show terraces."""
        size, demands = self._size, demands_of(houses, streets, well, self._size)
        if self._facets:
            return self._graded_facets(self._facets, demands)
        height = self._graded_broadly(demands)
        if self._stride <= 2:
            return Graded(height)
        plots = np.r_[houses.places, well]
        parts = [(plots, plots, np.full(len(plots), WALLS_SHARE * RADII_M[Site.BUILDING] * size))]
        parts += [
            (e.line[:-1], e.line[1:], np.full(len(e.line) - 1, e.width_m / 2)) for e in streets
        ]
        starts, ends, half_m = map(np.concatenate, zip(*parts, strict=True))
        levels_m = self._between(height, starts), self._between(height, ends)
        depth_m = np.full(len(starts), 2 * size)
        height = cut_and_fill(height, self.grid, (starts, ends), levels_m, half_m, depth_m)[0]
        return Graded(self._within_bounds(height))

    def stroke(self, graded: Graded, built: np.ndarray) -> Stroke:
        """Return the stroke that lays the graded land. It covers all points of `built`."""
        site, area, cell_m = self._site, self._area, self.grid.cell_m
        reach_m = max(3 * RADII_M[Site.BUILDING] * self._size, cell_m)
        is_own = distance_to_segments(self.grid, built, built, 0, 2 * reach_m) < reach_m
        is_own |= graded.height != self._height
        places = self._places + self.corner
        y, x = own = np.nonzero(is_own & (clamp_to_map(places, site.grid) == places))
        y = (y + self._first[0] - area.rows.start) % site.grid.rows
        x = (x + self._first[1] - area.columns.start) % site.grid.columns
        footprint, height = np.zeros(area.shape, bool), site.maps(area)["height"]
        footprint[y, x], height[y, x] = True, graded.height[own]
        return site.stroke(area, footprint, height, vertices=graded.vertices)
