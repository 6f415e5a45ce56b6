"""The ground and the water of a draft, while a lake or a waterfall is fitted into them.

A thing shapes the land and sets the levels of its own streams. Then all other streams follow the
ground as far as they can without running uphill, and the ground is cut and filled to meet them.
Places are x + iy in metres from the map's corner. All constants are set by eye.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import Flow, route
from ...algorithms.flow.tracing import trace_downstream
from ...algorithms.noise.simplex import simplex
from ...algorithms.planar.cones import cones
from ...algorithms.planar.distances import distance, distance_to_segments
from ...algorithms.planar.polylines import (
    arc_lengths,
    cells_at,
    cells_to_polyline,
    clamp_to_map,
    resample,
    sample_at,
    smooth,
    unwrap_near,
    wrap_onto_map,
)
from ...core.filtering import maximum_filter_3x3
from ...core.grid import smoothstep
from ...schema.play_tables import SITES, places_of
from ...schema.settlements import are_villages
from ...schema.water import Water
from ...terrain.layers.things import CannotPlace, PlacedThing
from ...terrain.water.channels import ABOVE_SEA_M, Channels, channel_depth
from ...terrain.water.course import headings, stretches
from ...terrain.water.rivers import TIDAL_M
from ..area import Area
from ..courses import unwrapped
from ..draft import Maps
from ..lakes import NO_WATER, Standing, former_water
from ..relief import FacetedRelief, moved_vertices
from ..strokes import Stroke
from ..water import drainage, water_maps
from ..worksite import Worksite
from .stream_network import Network, Stream, are_new

_F = np.float32
# How far a shore stands above its water, at least.
FREEBOARD_M = 0.15
# What a cut and a fill beside a stream add to the land's slope, and the most that either may add
# beside land that must stay.
_CUT_SLOPE, _FILL_SLOPE, _STEEPEST = 0.7, 0.3, 2.0
# A stream's ground may be out by this much before it is cut or filled.
_SLACK_M = 0.3


class Pool(NamedTuple):
    """A plunge pool."""

    place: complex
    level_m: float
    radius_m: float
    depth_m: float


class Waterworks:
    """Whole maps, of which a thing changes a small part.

    Attributes:
        place: Where the thing was put.
        grain_m: The size of the smallest form that the land can show: a cell, or a facet.
        ground: The heights so far, without the beds of new streams, and before any faceting.
        water: The standing water so far.
        is_built: Levelled ground, paths and sites, which stay as they are.
        scree: For some areas, the cover of fallen rock that they gain.
    """

    def __init__(self, layer: PlacedThing, site: Worksite) -> None:
        self.site, self.grid, self.recipe = site, site.grid, site.recipe
        self.place, self._facets = site.place(layer.x_m, layer.y_m), site.climate.context.facets
        grid, draft = site.grid, site.draft
        facet_m = grid.size_m / self.recipe["mesh.detail"] if self._facets else 0
        self.grain_m = max(grid.cell_m, facet_m)
        self.whole = Area(grid, range(grid.rows), range(grid.columns))
        self.old = old = Maps(draft.maps, self.whole)
        self.ground, self.water = old["height"].copy(), former_water(old)
        self._is_settled = old["work.level"].copy()
        if len(sites := SITES.read(draft.tables)):
            places, radius_m = sites.x + 1j * sites.y, sites.radius_m * ~are_villages(sites)
            self._is_settled |= (
                distance_to_segments(grid, places, places, radius_m, grid.cell_m) < 0
            )
        self.is_built = self._is_settled | (old["path"] > 0)
        beds_m = [self.heights(places_of(each.points.astype(float))) for each in draft.rivers]
        feeds = (self.water.kind == Water.LAKE) | self.whole.on_edge
        self.network = Network(grid, draft.rivers, beds_m, feeds)
        self.pools, self.scree = list[Pool](), list[tuple[Area, np.ndarray]]()

    def at(self, values: np.ndarray, line: np.ndarray | complex) -> np.ndarray:
        """Return the nearest samples of a whole map."""
        return sample_at(values, self.grid, clamp_to_map(np.atleast_1d(line), self.grid))

    def heights(self, line: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
        """Interpolate the ground, or another whole map."""
        line = clamp_to_map(line, self.grid)
        cells = np.array([line.imag, line.real]) / self.grid.cell_m
        values = self.ground if values is None else values
        return ndimage.map_coordinates(values, cells, float, order=1, mode="grid-wrap")

    def check_dry(self) -> None:
        """Refuse a place in the sea or in a lake."""
        kind = self.water.kind
        is_wet = (kind == Water.SEA) | (kind == Water.LAKE)
        self.site.area(self.place, 0)
        if not self.at(is_wet, self.place)[0]:
            return
        self.site.whole_map()
        water = "the sea" if self.at(kind, self.place)[0] == Water.SEA else "a lake"
        rows, columns = np.nonzero(~is_wet)
        land, advice = (columns + 1j * rows) * self.grid.cell_m, ""
        if len(land):
            nearest = land[distance(land, self.place, self.grid).argmin()]
            advice = f" The nearest shore is at {self.site.describe(nearest)}."
        raise CannotPlace(f"It lies in {water}. Move it onto the land.{advice}")

    def offsets(self, area: Area, place: complex) -> tuple[np.ndarray, np.ndarray]:
        """Return how far east of a place an area's columns lie, and how far north its rows."""
        rows, columns = (each * self.grid.cell_m for each in area.index)
        return self.grid.shortest(columns - place.real, rows[:, None] - place.imag)

    def reshape(self, area: Area, heights: np.ndarray) -> None:
        """Give an area new heights, but spare built land, standing water and what holds it in."""
        at, cell_m = np.ix_(*area.index), _F(self.grid.cell_m)
        ground, kind, level = self.ground[at], self.water.kind[at], self.water.level[at]
        room_m = _F(_STEEPEST) * cell_m * (area.distance(self.is_built[at]) - 1).clip(0)
        heights = heights.astype(_F).clip(ground - room_m, ground + room_m)
        if (is_lake := kind == Water.LAKE).any():

            def rim(is_lake: np.ndarray, level: np.ndarray) -> np.ndarray:
                cells, shore = ndimage.distance_transform_edt(~is_lake, return_indices=True)
                beyond_m = (cells.astype(_F) * cell_m - _F(1.5 * self.grain_m)).clip(0)
                return level[tuple(shore)] + _F(FREEBOARD_M) - beyond_m

            rim_m = area.own.wrap.around(rim, is_lake, level)
            heights = np.maximum(heights, np.minimum(ground, rim_m))
        if (is_wet := is_lake | (kind == Water.SEA)).any() and (heights > ground).any():
            heights = np.minimum(heights, ground + _F(0.6) * cell_m * area.distance(is_wet))
        if self._facets and is_wet.any():
            # No facet that reaches into water may move.
            facets = area.distance(is_wet) * cell_m / _F(self.grain_m)
            heights = ground + smoothstep(1.3, 2, facets) * (heights - ground)
        if (sea_m := self.grid.sea_level_m) is not None:
            heights = np.maximum(heights, np.minimum(ground, _F(sea_m + 2 * TIDAL_M)))
        self.ground[at] = np.where(is_wet, ground, heights)

    def shown(self, area: Area) -> np.ndarray:
        """Return an area's ground as it will be drawn, which on low-poly land is in facets."""
        before, ground = area.take(self.old["height"]), area.take(self.ground)
        if not self._facets:
            return ground
        stroke, vertices = (
            self.site.stroke(area, ground != before, ground),
            self.site.draft.vertices,
        )
        moved = moved_vertices(stroke, self._facets, vertices, ground - before)
        return FacetedRelief(area, self._facets, vertices, moved).heights(before)

    def flow(self, *but: Stream, avoided: np.ndarray | None = None) -> Flow:
        """Route the rain to the nearest water, round sites and round the mask `avoided`."""
        grid, kind = self.grid, self.water.kind
        is_outlet = (kind == Water.SEA) | (kind == Water.LAKE)
        if lines := [each.line for each in self.network.streams if each not in but]:
            is_outlet.flat[cells_at(grid, clamp_to_map(np.concatenate(lines), grid))] = True
        is_barred = self._is_settled if avoided is None else self._is_settled | avoided
        if is_barred.any():
            is_barred = maximum_filter_3x3(maximum_filter_3x3(is_barred, grid.wrap), grid.wrap)
        # Fixed bounds, so that the filling rounds alike whatever edits lie elsewhere.
        source = self.site.draft.maps["height"].source
        low_m, high_m = float(source.min()) - 100, float(source.max()) + 100
        ground = self.ground.clip(low_m + 1, high_m) + _F(0.2 * (high_m - low_m)) * is_barred
        filled = fill_depressions(np.where(is_outlet, _F(low_m), ground), low_m, grid.wrap)
        return route(filled, low_m, np.ones_like(filled), wrap=grid.wrap)

    def traced(self, flow: Flow, start: complex) -> np.ndarray:
        """Return the line through the samples that water runs over from a place."""
        grid, (direction, _, steps) = self.grid, flow.paths
        (source,) = cells_at(grid, clamp_to_map(np.array([start]), grid))
        cells = trace_downstream(source, direction, steps, np.zeros(direction.size, bool))
        line = cells_to_polyline(cells, grid)
        self.site.area(line, 0)
        return line + (unwrap_near(start, line[:1], grid)[0] - line[0])

    def stream_along(self, way: np.ndarray, width_m: float, *but: Stream) -> Stream:
        """Return a new stream below its banks, along a way that ends as `traced` ones do."""
        grid, end = self.grid, way[-1]
        mouth, end_m = Water(self.at(self.water.kind, end)[0]), self.at(self.water.level, end)[0]
        if mouth not in (Water.SEA, Water.LAKE):
            mouth, end_m, trunk = Water.NONE, -np.inf, self.network.nearest(end, *but)
            if trunk and trunk[2] < grid.cell_m:
                mouth, end_m = Water.RIVER, trunk[0].level_m[trunk[1]]
                way = np.r_[
                    way[: max(len(way) - 1, 1)], unwrap_near(end, trunk[0].line, grid)[trunk[1]]
                ]
            elif not self.at(self.whole.on_edge, end)[0]:
                raise CannotPlace(
                    "Its stream has nowhere to go, since this map has no edge and no water."
                    " Switch on the lakes or the sea."
                )
        line = smooth(resample(way, grid.cell_m)[0], 3.5)
        # Steepest descent runs straight over even ground, where a stream would wind.
        along_m, bend_m = arc_lengths(line), max(1.2 * grid.cell_m, 0.6 * self.grain_m, width_m)
        x, y = (each.astype(_F)[None] for each in (line.real, line.imag))
        swing = simplex(x, y, self.site.seed, 9 * bend_m, 2)[0].clip(-1.5, 1.5) * bend_m
        slope = abs(np.gradient(smooth(self.heights(line), 4))) / max(along_m[1], 1e-3)
        swing *= 1 - 0.6 * smoothstep(0.02, 0.3, slope)
        swing *= smoothstep(0, 6 * bend_m, along_m[-1] - along_m)
        line = clamp_to_map(line + 1j * headings(line) * swing, grid)
        level_m = smooth(self.heights(line), 1) - channel_depth(np.array(width_m)) / 2
        if grid.sea_level_m is not None:
            level_m = np.maximum(level_m, grid.sea_level_m + TIDAL_M)
        level_m = np.maximum(np.minimum.accumulate(level_m), end_m)
        level_m[-1] = level_m[-1] if mouth == Water.NONE else end_m
        return Stream.new(line, level_m, np.array(width_m), mouth)

    def _joined(self, stream: Stream) -> Stream:
        """Return a tributary that ends on its trunk again, or runs on if that is gone."""
        found, above = self.network.nearest(stream.line[-1], stream), [stream]
        if found and found[2] > 0.01:
            above = self.network.draining_into(stream)
            found = self.network.nearest(stream.line[-1], *above)
        if found and found[2] < 2 * self.grid.cell_m:
            trunk, at, _ = found
            if self.network.changed(trunk)[at] or self.network.changed(stream)[-1]:
                stream.line[-1] = unwrap_near(stream.line[-1], trunk.line, self.grid)[at]
                stream.level_m[-1], stream.is_set[-1] = trunk.level_m[at], True
            return stream
        way = self.traced(self.flow(*above), stream.line[-1])
        onward = self.stream_along(np.r_[stream.line[-1], way], stream.width_m[-1], *above)
        onward.level_m[:-1] = np.minimum(onward.level_m[:-1], stream.level_m[-1])
        self.network.put(stream, longer := stream.then(onward.part(np.s_[1:])))
        return longer

    def _follow_ground(self) -> None:
        """Let each stream sink with the ground, as far as the water below it allows."""
        grid, network, rise = self.grid, self.network, self.ground - self.old["height"]
        is_touched = np.zeros(grid.shape, bool)

        def touch(line: np.ndarray) -> None:
            is_touched.flat[cells_at(grid, clamp_to_map(line, grid))] = True

        for each in network.replacements():
            touch(places_of(each.former.astype(float)))
        for stream in network.streams.copy():
            if stream.mouth == Water.RIVER and self.at(is_touched, stream.line[-1])[0]:
                stream = self._joined(stream)
            sunk_m = np.minimum(self.heights(stream.line, rise), 0) * ~stream.is_set
            if sunk_m.any() or stream.is_set.any():
                stays = sunk_m == 0
                stays[-1] |= stream.mouth != Water.NONE
                lowest_m = np.maximum.accumulate(np.where(stays, stream.level_m, -np.inf)[::-1])
                wanted_m = np.minimum.accumulate(stream.level_m + sunk_m)
                stream.level_m = np.maximum(wanted_m, lowest_m[::-1])
                touch(stream.line)

    def _fit_ground(self) -> None:
        """Fill under the streams that hang, and then cut down to those that are buried."""
        streams = [
            each
            for each in self.network.streams
            if self.network.changed(each).any()
            or (self.at(self.ground, each.line) != self.at(self.old["height"], each.line)).any()
        ]
        line, width_m, wanted_m = (
            np.concatenate(each)
            for each in zip(
                *((e.line, e.width_m, e.level_m + e.above_m) for e in streams), strict=True
            )
        )
        is_open = ~np.isin(self.at(self.water.kind, line), (Water.SEA, Water.LAKE))
        is_open &= np.isfinite(wanted_m)
        line, wanted_m, flat_m = line[is_open], wanted_m[is_open], width_m[is_open] / 2
        flat_m += 0.7 * self.grain_m
        for sign, slope in ((-1, _FILL_SLOPE), (1, _CUT_SLOPE)):
            depth_m = sign * (self.heights(line) - wanted_m) - _SLACK_M
            if not (own := depth_m > 0).any():
                continue
            # Deep earthworks are steeper, or they would reach far.
            slopes = slope * (1 + 0.6 * smoothstep(2, 12, depth_m[own] / self.grain_m))
            reach_m = flat_m[own] + 1.5 * depth_m[own] / slopes
            area = self.site.area(line[own], float(reach_m.max()))
            scale_m = max(9 * self.grain_m, 1.5 * float(reach_m.max()))
            warp = 1 + self.noise(area, "banks", scale_m, 0.14, 0.06).clip(-0.3, 0.3)
            moved_m = self.cones(area, line[own], depth_m[own], slopes, flat_m[own], reach_m, warp)
            # No cut goes below the stream beside it, and no fill above.
            spared_m = flat_m[own] + np.minimum(reach_m, 12 * self.grain_m)
            limit_m = self.cones(area, line[own], sign * wanted_m[own], 1, flat_m[own], spared_m)
            ground = sign * area.take(self.ground)
            moved = np.maximum(ground - moved_m.clip(0), np.minimum(ground, limit_m))
            self.reshape(area, sign * moved)

    def noise(self, area: Area, name: str, scale_m: float, *gains: float) -> np.ndarray:
        return area.noise(self.site.seed, name, scale_m, *gains)

    def _own(self, area: Area, line: np.ndarray) -> np.ndarray:
        """Return places in an area as its own, which count from its first sample."""
        return wrap_onto_map(clamp_to_map(line, self.grid) - area.corner, self.grid)

    def cones(self, area: Area, line: np.ndarray, *shape: np.ndarray | float) -> np.ndarray:
        """Return `cones` on an area, around places of the map."""
        return cones(area.own, self._own(area, line), *shape)

    def _channels(self, area: Area) -> Channels:
        channels = Channels(area.own)
        for number, stream in enumerate(self.network.streams):
            points = stream.points(self.grid)
            is_inside, places = np.zeros(len(points), bool), np.zeros(len(points), complex)
            inside, places[inside] = area.locate(points)
            is_inside[inside] = True
            for own in stretches(is_inside):
                line = unwrapped(places[own], area.own)
                channels.add(number, line, stream.level_m[own], stream.width_m[own])
        # A small pool lies within its stream.
        for place, level_m, radius_m, _ in (
            e for e in self.pools if e.radius_m > 1.5 * self.grain_m
        ):
            found = self.network.nearest(place)
            number = self.network.streams.index(found[0]) if found else 0
            line = self._own(area, np.full(2, place))
            channels.add(number, line, np.full(2, level_m), np.full(2, 2 * radius_m))
        return channels

    def _scoured(self, area: Area, height: np.ndarray) -> np.ndarray:
        """Return the heights with the plunge pools' beds. One of less than a cell is shallower."""
        cell_m, sea_m = self.grid.cell_m, self.grid.sea_level_m
        lowest = np.minimum(height, _F(-np.inf if sea_m is None else sea_m + ABOVE_SEA_M))
        for place, level_m, radius_m, depth_m in self.pools:
            east, north = self.offsets(area, place)
            hollow = 1 - (east * east + north * north) / max(radius_m, cell_m) ** 2
            bed = (level_m - depth_m * min(radius_m / cell_m, 1) * hollow).astype(_F)
            is_pool = (hollow > 0) & (height < level_m)
            height = np.where(is_pool, bed.clip(lowest, height), height)
        return height

    def _settled(
        self, near: np.ndarray, stroke: Stroke, old: Maps, height: np.ndarray, *_: object
    ) -> tuple[dict[str, np.ndarray], list[Any]]:
        """Like `settled_water`, for these streams. `near` marks the samples by a changed one."""
        area, wrap = stroke.area, stroke.area.own.wrap
        water = Standing(area.take(self.water.kind), area.take(self.water.level))
        moved, laid = height != old["height"], height
        changed = area.widened(moved | (water.kind != former_water(old).kind)) | near
        # A marsh's pool is drained whole if any of it is disturbed.
        labels = wrap.label(water.kind == Water.WETLAND)[0]
        drained = (labels > 0) & np.isin(labels, labels[changed])
        changed = (changed | area.widened(drained)) & stroke.free
        water.drain((drained & changed) | (moved & (height >= water.level)))
        channels, is_level = self._channels(area), old["work.level"]
        if not self._facets:
            height = np.where(
                changed & ~is_level & (near | moved), channels.cut(height, water.is_wet), height
            )
            beside_m = maximum_filter_3x3(
                np.where(water.kind > Water.SEA, water.level, NO_WATER), wrap
            )
            is_shore = changed & ~water.is_wet & (channels.gap >= 0) & (height < beside_m)
            height = np.where(is_shore, beside_m + _F(FREEBOARD_M), height)
        flow, area_m2 = drainage(stroke, old, height, area.own)
        # A river that ran under the ground, as through a cave, still does.
        is_covered = is_level | (~near & (old["water_kind"] != Water.RIVER))
        maps = water_maps(
            old, height, height, water, channels, changed, is_level, is_covered, flow, area_m2
        )
        if self.pools and not self._facets:
            is_river = changed & (maps["water_kind"] == Water.RIVER)
            maps["height"] = np.where(is_river, self._scoured(area, height), height)
            depth_m = maps["water_level"] - maps["height"]
            maps["water_depth"] = np.where(is_river, depth_m, maps["water_depth"])
        scree = np.zeros(self.grid.shape, _F)
        for own, cover in self.scree:
            scree[np.ix_(*own.index)] = cover
        if "scree" in old:
            kept = old["scree"] * smoothstep(3, 0.5, abs(laid - old["height"]))
            maps["scree"] = np.maximum(kept, area.take(scree) * moved * (maps["water_depth"] == 0))
        return maps, self.network.replacements()

    def lay(self) -> None:
        """Fit the other streams and the ground to what was placed, and lay it all."""
        self._follow_ground()
        self._fit_ground()
        grid, network = self.grid, self.network
        replaced = network.replacements()
        former = np.vstack([each.former for each in replaced])
        now = np.vstack([river.points for each in replaced for river in each.rivers])
        new = now[are_new(now, former)].astype(float)
        points = np.r_[former[are_new(former, now)], new]
        self.site.area(places_of(np.r_[former, now].astype(float)), 0)
        line = np.r_[places_of(points), [each.place for each in self.pools]]
        reach_m = np.r_[points[:, 3] / 2, [each.radius_m for each in self.pools]] + 4 * grid.cell_m
        if len(fords := places_of(new)[self.at(self.old["path"], places_of(new)) > 0.5]):
            self.site.note(
                f"Its stream runs over a path at {self.site.describe(fords[0])}. A Road that comes"
                " after it among the layers bridges it."
            )
        near = self.cones(self.whole, line, 1, 0, reach_m, reach_m) > 0
        footprint = near | (self.ground != self.old["height"])
        footprint |= (self.water.kind == Water.LAKE) & (self.old["water_kind"] != Water.LAKE)
        rows, columns = np.nonzero(footprint)
        area = Area.around(grid, rows, columns, self.site.extra_m)
        opacity = np.zeros(area.shape)
        stroke = self.site.stroke(
            area, area.take(footprint), area.take(self.ground), opacity=opacity
        )
        self.site.lay(stroke, partial(self._settled, area.take(near)))
