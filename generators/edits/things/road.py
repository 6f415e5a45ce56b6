"""Builds a road: finds the course of each of its curves in turn, and then cuts and fills for all.

Water, pads, houses and earlier paths keep their ground, so a road dams no river and bends no path.
"""

from dataclasses import replace

import numpy as np

from ...algorithms.planar.distances import distance_to_segments
from ...algorithms.planar.polylines import clamp_to_map, sample_at, wrap_onto_map
from ...algorithms.planar.roadbeds import (
    BANK_M,
    REACH,
    VERGE_M,
    Beds,
    fitted,
    graded_to_roads,
    probes_of,
)
from ...core.filtering import maximum_filter_3x3
from ...core.stage import Arrays
from ...core.wrapping import NO_WRAP
from ...gameplay.paths.grading import lattice_weights
from ...pipeline.tiles.tile import Tile
from ...schema.pavements import PavedLine, Surface, beds_of, paved_lines
from ...schema.play_kinds import Site, Way
from ...schema.play_tables import CROSSINGS, NONE, PATHS, SITES, STRUCTURES
from ...terrain.layers.road import Road
from ...terrain.layers.things import CannotPlace
from ..area import Area
from ..courses import Splice
from ..draft import Maps
from ..ground import kept_water
from ..rows import appended
from ..strokes import Stroke
from ..worksite import Worksite
from .road_course import Course
from .road_ends import Surroundings

# The most that any sample is cut or filled.
DEEPEST_M = 10
# The rounds in which the land is fitted to a road.
_ROUNDS = 10
# Land beside water is not cut lower than this over it.
_FREEBOARD_M = 0.05
# A sample that is this near to a house, in cells, may be a corner of the ground under it.
_HOUSE_CELLS = 1.42


def _rows(road: Road, course: Course, number: int) -> Arrays:
    """Return the rows of one curve, which is to be row `number` of `PATHS`."""
    built, (start, end) = course.design(), (each.town for each in course.ends)
    columns: dict[str, float] = {"kind": Way.ROAD, "start": start, "end": end, "year": NONE}
    columns |= {"width_m": road.width_m, "max_grade": road.max_grade}
    found = PATHS.to_arrays(built.lines, **columns, surface=Surface[road.surface.upper()])
    for table, rows in ((CROSSINGS, built.crossings), (STRUCTURES, built.structures)):
        records = table.records(rows)
        records.path = number
        found[table.name] = table.from_records(records)
    return found


def _kept_land(site: Worksite, tile: Tile, earlier: list[PavedLine]) -> np.ndarray:
    """Tell which samples a road must leave as they are."""
    grid, maps, sites = site.grid, site.draft.maps, SITES.read(site.tables)
    kept = (tile.take(maps["water_depth"]) > 0) | tile.take(maps["work.level"])
    houses = sites[sites.kind == Site.BUILDING]
    places, reach_m = houses.x + 1j * houses.y, _HOUSE_CELLS * grid.cell_m
    gap_m = distance_to_segments(grid, places, places, houses.radius_m, 2 * reach_m, tile.spans)
    under_paths = np.zeros(grid.shape, bool)
    if earlier:
        beds = beds_of(earlier)
        ends = wrap_onto_map(np.r_[beds.start[beds.fills], beds.end[beds.fills]], grid)
        corners, weights = lattice_weights(grid, ends)[0]
        under_paths.flat[corners[weights > 0]] = True
    return kept | (gap_m < reach_m) | tile.take(under_paths)


def _lowest(site: Worksite, tile: Tile) -> np.ndarray:
    """Return how low each sample may be cut, for no water to run onto it."""
    maps, sea_m = site.draft.maps, site.grid.sea_level_m
    height, level, depth = (tile.take(maps[n]) for n in ("height", "water_level", "water_depth"))
    # The lowest water counts, since a stream may fall by more than a road's cutting in one cell.
    water_m = -maximum_filter_3x3(np.where(depth > 0, -level, np.float32(-np.inf)), NO_WRAP)
    water_m[np.isinf(water_m)] = -np.inf
    water_m = water_m if sea_m is None else np.maximum(water_m, np.float32(sea_m))
    return np.maximum(np.minimum(height, water_m + np.float32(_FREEBOARD_M)), height - DEEPEST_M)


def _graded(site: Worksite, area: Area, beds: Beds, earlier: list[PavedLine]) -> np.ndarray:
    maps, tile = site.draft.maps, area.grown(REACH)
    before, kept = tile.take(maps["height"]), _kept_land(site, tile, earlier)
    bounds = np.where(kept, before, _lowest(site, tile)), np.where(kept, before, before + DEEPEST_M)
    height = graded_to_roads(
        before, tile.take(maps["slope"]), site.grid, tile.spans, beds, bounds, _ROUNDS
    )
    return height[REACH:-REACH, REACH:-REACH]


def _graded_facets(site: Worksite, area: Area, beds: Beds, earlier: list[PavedLine]) -> np.ndarray:
    """Return a low-poly world's vertices. A facet with any land that must stay keeps its own."""
    facets, grid, vertices = site.climate.context.facets, site.grid, site.draft.vertices.copy()
    assert facets
    probes = probes_of(beds, grid.cell_m)
    places = wrap_onto_map(clamp_to_map(beds.start[probes.bed] + probes.offset, grid), grid)
    corners, weights = facets.weights(places.real, places.imag)
    y, x = np.argwhere(_kept_land(site, area, earlier)).T * grid.cell_m
    kept = wrap_onto_map(x + 1j * y + area.corner, grid)
    # A map that wraps has each vertex near its edge twice.
    on_map = wrap_onto_map(vertices[:, 0].astype(float) + 1j * vertices[:, 1], grid)
    _, first, same = np.unique(np.rint(on_map * 10), return_index=True, return_inverse=True)
    z, (inside, own) = vertices[first, 2], area.locate(vertices[first])
    room_m = np.zeros((2, len(z)), np.float32)
    room_m[0, inside] = sample_at(_lowest(site, area) - site.maps(area)["height"], area.own, own)
    room_m[1, inside] = DEEPEST_M
    room_m[:, same[facets.triangles[facets.under(kept.real, kept.imag)]]] = 0
    rise = fitted(z, (same[corners], weights), probes, (z + room_m[0], z + room_m[1]), _ROUNDS) - z
    vertices[:, 2] += rise[same]
    return vertices


def _with_earthworks(
    stroke: Stroke, old: Maps, height: np.ndarray, *_: object
) -> tuple[dict[str, np.ndarray], list[Splice]]:
    """Keep the water, and record what was moved, which tiles take back to build at true width."""
    found, splices = kept_water(stroke, old, height)
    return found | {"base.earthworks": old["base.earthworks"] + (height - old["height"])}, splices


def _points(site: Worksite, line: tuple[tuple[float, float], ...]) -> np.ndarray:
    """Return a curve's points from the map's corner. They may run past an edge that wraps."""
    grid = site.grid
    points = np.array([complex(x + grid.width_m / 2, y + grid.length_m / 2) for x, y in line])
    for place in points[clamp_to_map(points, grid) != points][:1]:
        raise CannotPlace(
            f"Its point at {site.describe(place)} lies off the map, which reaches"
            f" {grid.width_m / 2:.0f} m east and west of its middle and {grid.length_m / 2:.0f} m"
            " north and south. Move that point onto the land."
        )
    return points


def build_road(road: Road, site: Worksite) -> None:
    grid, tables = site.grid, site.tables
    earlier = paths = paved_lines(tables, grid, painted_too=True)
    for line in road.lines:
        course = Course(
            road, Surroundings(site, paths, road.width_m, road.max_grade), _points(site, line)
        )
        site.add_rows(rows := _rows(road, course, site.next_row(PATHS)))
        paths = paved_lines(tables := appended(tables, rows), grid, painted_too=True)
    own = paths[len(earlier) :]
    beds, half_m = beds_of(own), road.width_m / 2 + VERGE_M
    reach_m = max(BANK_M, 2 * grid.cell_m)
    area = site.area(np.concatenate([each.line for each in own]), half_m + reach_m)
    old = site.maps(area)["height"]
    on_road = distance_to_segments(grid, beds.start, beds.end, half_m, reach_m, area.spans)
    if site.climate.context.facets:
        stroke = site.stroke(area, on_road < grid.cell_m, old)
        stroke = replace(stroke, vertices=_graded_facets(site, area, beds, earlier))
    else:
        height = _graded(site, area, beds, earlier)
        stroke = site.stroke(area, (height != old) | (on_road < grid.cell_m), height)
    site.lay(stroke, _with_earthworks)
