"""Leads the rivers through an edit's area, from where they come in to where they went out.

A river that the edit has hardly raised or lowered keeps its line. Any other takes the way of least
digging, round the edit or through it. If the land has sunk below its way out, it follows the new
slope into other water, and its lower course goes on by itself. A buried source is lost.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..algorithms.flow.routing import Flow
from ..algorithms.flow.tracing import trace_downstream
from ..algorithms.planar.least_cost import IMPASSABLE, cost_distance
from ..algorithms.planar.polylines import (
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
from ..schema.water import Water, half_width
from ..terrain.water.channels import Channels, channel_depth
from ..terrain.water.rivers import TIDAL_M
from .area import Area
from .courses import Course, Splice, unwrapped
from .lakes import NO_WATER, Standing
from .strokes import Spring, Stroke

# The factor on the cost of crossing a stamp or sculpting, and the cost of crossing levelled ground.
_SHAPED_COST, _LEVELLED_COST = 20, 1e6


class Reach(NamedTuple):
    """A stretch of river, with a level and a width at each of the area's own places."""

    line: np.ndarray
    level_m: np.ndarray
    width_m: np.ndarray

    def part(self, kept: slice) -> "Reach":
        return Reach(*(each[kept] for each in self))

    @property
    def slack_m(self) -> np.ndarray:
        """Return how far the ground may rise or sink without turning the river aside."""
        return np.maximum(2 * channel_depth(self.width_m), 1)


@dataclass(frozen=True)
class Ground:
    """What the rivers of an area are led over."""

    rise: np.ndarray
    # The heights with hollows filled and water at its level, and the flow over them.
    surface: np.ndarray
    flow: Flow
    standing: Standing
    # The hollows that a river would fill, the former rivers' water, and levelled ground.
    is_hollow: np.ndarray
    was_river: np.ndarray
    is_level: np.ndarray
    # How freely a river may cut its bed, from 0 to 1.
    freedom: np.ndarray


def _runs(indices: np.ndarray) -> list[np.ndarray]:
    """Split sorted indices where they skip one. Return the positions in `indices` of each run."""
    runs = np.split(np.arange(len(indices)), np.flatnonzero(np.diff(indices) > 1) + 1)
    return [each for each in runs if len(each)]


class Rivers:
    """The rivers of one area. Add drawn ones first, and trunks before their tributaries.

    Attributes:
        splices: What is to change in the base's rivers.
        channels: All the rivers that were added, as they now run.
        dug: The reaches that have a new line, and need a new bed.
        disturbed: The samples near any reach that has changed, or near its former line.
    """

    def __init__(self, stroke: Stroke, ground: Ground) -> None:
        self._stroke, self._ground = stroke, ground
        self._area: Area = stroke.area
        self._grid = stroke.area.own
        self.splices: list[Splice] = []
        self.channels, self.dug = Channels(self._grid), list[Reach]()
        self.disturbed = self._area.widened(ground.rise != 0) | ground.is_level * stroke.footprint
        self._from_level = self._area.distance(ground.is_level)
        self._count = 0

    def _at(self, values: np.ndarray, line: np.ndarray) -> np.ndarray:
        return sample_at(values, self._grid, clamp_to_map(line, self._grid))

    def _points(self, reach: Reach) -> np.ndarray:
        area = self._area
        line = wrap_onto_map(clamp_to_map(reach.line + area.corner, area.grid), area.grid)
        return np.column_stack([line.real, line.imag, *reach[1:]]).astype(np.float32)

    def _draw(self, reach: Reach) -> None:
        self.channels.add(self._count, *reach)

    def _disturb(self, reach: Reach) -> None:
        around = Channels(self._grid)
        around.add(0, *reach)
        self.disturbed |= around.owner == 0

    def _water_level(self) -> np.ndarray:
        """Return the level of the water that a river may end in, and `NO_WATER` elsewhere."""
        standing, channels = self._ground.standing, self.channels
        is_other = (channels.gap < 0) & (channels.owner != self._count)
        flowing = np.where(is_other, channels.level, NO_WATER)
        return np.where(standing.is_wet & (standing.kind != Water.WETLAND), standing.level, flowing)

    def _mouth(self, line: np.ndarray) -> Water:
        """Return the water at a line's end, which is `NONE` on dry land."""
        ground, end = self._ground, line[-1:]
        if (kind := Water(self._at(ground.standing.kind, end)[0])) in (Water.SEA, Water.LAKE):
            return kind
        if self._at(self._water_level(), end)[0] > NO_WATER:
            return Water.RIVER
        return Water.LAKE if self._at(ground.is_hollow, end)[0] else Water.NONE

    def _along(self, line: np.ndarray, width_m: np.ndarray, high_m: float, low_m: float) -> Reach:
        """Smooth a way over the samples, and give it levels that fall from `high_m` to `low_m`."""
        ground, cell_m = self._ground, self._grid.cell_m
        line, surface = resample(line, cell_m, self._at(ground.surface, line).astype(float))
        line = clamp_to_map(smooth(line, 2.5), self._grid)
        shares = np.linspace(0, 1, len(line)), np.linspace(0, 1, len(width_m))
        width_m = np.interp(*shares, width_m)
        # Like the base's, a river lies below its banks where it may cut, and else on the ground.
        sunk = (1.1 * self._at(ground.freedom, line) - 0.6) * channel_depth(width_m)
        level_m = np.minimum(
            smooth(surface, 1.5) - sunk * ~self._at(ground.was_river, line), high_m
        )
        if (sea_m := self._grid.sea_level_m) is not None:
            level_m = np.maximum(level_m, min(sea_m + TIDAL_M, high_m))
        level_m = np.maximum(np.minimum.accumulate(level_m), min(low_m, high_m))
        return Reach(line, level_m, width_m)

    def add_spring(self, spring: Spring, width_m: float) -> None:
        """Add a drawn river. `width_m` is that of one with a million cubic metres a year."""
        line = unwrapped(
            self._area.locate(np.c_[spring.line.real, spring.line.imag])[1], self._grid
        )
        fed = self._at(self._ground.flow.discharge, line) + spring.discharge
        widths_m = width_m * np.sqrt(np.maximum.accumulate(fed) / 1e6)
        end_m, was_river = (
            self._at(e, line[-1:])[0] for e in (self._ground.surface, self._ground.was_river)
        )
        reach = self._along(line, widths_m.clip(1e-3, self._area.grid.size_m / 25), np.inf, end_m)
        mouth = self._mouth(line) or (Water.RIVER if was_river else Water.NONE)
        self.splices.append(Splice(np.empty((0, 4), np.float32), self._points(reach), mouth))
        self.dug.append(reach)
        self._draw(reach)
        self._disturb(reach)
        self._count += 1

    def add(self, river: Course) -> None:
        """Add one of the base's rivers, and lead it anew wherever it is disturbed."""
        inside, places = self._area.locate(river.points)
        for run in _runs(inside):
            points, line = river.points[inside[run]], unwrapped(places[run], self._grid)
            whole, done = Reach(line, *points[:, 2:].T.astype(float)), 0
            free = np.flatnonzero(self._at(self._stroke.free, line))
            touched = self._at(self.disturbed, line)
            for span in (free[each] for each in _runs(free)):
                if not touched[span].any():
                    continue
                own = slice(max(span[0] - 1, done), min(span[-1] + 2, len(run)))
                self._draw(whole.part(slice(done, own.start + 1)))
                is_source = inside[run[span[0]]] == 0
                is_end = inside[run[span[-1]]] == len(river.points) - 1
                found, mouth = self._led(
                    whole.part(own), is_source, river.mouth if is_end else None
                )
                self.splices.append(Splice(points[own], self._points(found), mouth))
                self._draw(found)
                done = own.stop
                if mouth is None and len(found.line):
                    self._draw(whole.part(slice(done - 1, done + 1)))
            self._draw(whole.part(slice(done, None)))
        self._count += 1

    def _led(self, old: Reach, is_source: bool, mouth: Water | None) -> tuple[Reach, Water | None]:
        """Return a stretch as it now runs, and its mouth if the river now ends there."""
        ground, grid = self._ground, self._grid
        cells = np.array([old.line.imag, old.line.real]) / grid.cell_m
        edges = "grid-wrap" if any(grid.wrap) else "nearest"
        rise = ndimage.map_coordinates(ground.rise, cells, float, order=1, mode=edges)
        clear = half_width(old.width_m, grid.cell_m) / grid.cell_m + 1.5
        wanted, is_barred = old.level_m + rise, self._at(self._from_level, old.line) < clear
        high_m = old.level_m[0]
        # What is left of a lost head lies within the margin, where its tributaries can reach it.
        stump = old.part(slice(-3, None) if mouth is None else slice(0))
        if is_source := is_source and not self._at(ground.standing.is_wet, old.line[:1])[0]:
            highest = np.maximum.accumulate(np.r_[wanted[:-1], old.level_m[-1]][::-1])[::-1]
            is_lost = is_barred | (wanted < highest - old.slack_m) | (rise > 4 * old.slack_m)
            if first := int(np.flatnonzero(is_lost).max(initial=-1)) + 1:
                self._disturb(old.part(slice(first + 1)))
            old, wanted, is_barred = old.part(slice(first, None)), wanted[first:], is_barred[first:]
            if len(wanted) < 3:
                return stump, None
            high_m = max(wanted[0], old.level_m[-1])
        low_m, is_open = old.level_m[-1], True
        if mouth is not None:
            kinds = np.where(ground.standing.is_wet, ground.standing.kind, np.uint8(Water.RIVER))
            near = np.where(kinds == mouth, self._water_level(), NO_WATER)
            near = ndimage.maximum_filter(near, 5, mode=grid.wrap.modes())
            end_m = self._at(near, old.line[-1:])[0]
            is_open = mouth in (Water.NONE, Water.WETLAND) or end_m > NO_WATER
            low_m = min(low_m, end_m) if end_m > NO_WATER else wanted.min()
        level_m = np.maximum(np.minimum.accumulate(np.minimum(wanted, high_m)), min(low_m, high_m))
        if is_open and not is_barred.any() and (abs(level_m - wanted) <= old.slack_m).all():
            return old._replace(level_m=level_m), None
        self._disturb(old)
        if is_source:
            # So near its source, a stream has too little water to dig a new way.
            return stump, None
        new, mouth = self._diverted(old, high_m, mouth, float(clear.max()))
        self._disturb(new)
        self.dug.append(new)
        return new, mouth

    def _step_costs(self, high_m: float, low_m: float, clear: float) -> np.ndarray:
        ground, grid, stroke = self._ground, self._grid, self._stroke
        unit_m = max(1, 0.2 * grid.cell_m)
        digging = (ground.surface - np.float32(high_m)).clip(0)
        is_own_form = (stroke.is_exact & (digging > 0)) | (stroke.replaced > 0.95)
        # It seeks low ground, and spares what the edit has built up.
        cost = 0.3 * abs(ground.surface - np.float32(low_m)) + digging + ground.rise.clip(0)
        cost = (1 + cost / unit_m) * np.where(is_own_form, _SHAPED_COST, 1)
        cost[ground.was_river & (ground.rise < unit_m)] *= 0.5
        cost[self._from_level < clear] += _LEVELLED_COST
        cost[self._from_level == 0] += 10 * _LEVELLED_COST
        return np.where(self._area.widened(stroke.free), cost, IMPASSABLE)

    def _is_near(self, old: Reach) -> np.ndarray:
        """Tell which samples a way round may use. Leaving out the others saves time."""
        grid, middle = self._grid, old.line[len(old.line) // 2]
        y, x = np.indices(grid.shape, sparse=True)
        east, north = grid.shortest(x * grid.cell_m - middle.real, y * grid.cell_m - middle.imag)
        return east**2 + north**2 < (arc_lengths(old.line)[-1] + 12 * grid.cell_m) ** 2

    def _diverted(
        self, old: Reach, high_m: float, mouth: Water | None, clear: float
    ) -> tuple[Reach, Water | None]:
        """Like `_led`, on a new line that keeps `clear` cells from levelled ground."""
        ground, grid = self._ground, self._grid
        start, end = cells_at(grid, clamp_to_map(old.line[[0, -1]], grid))
        low_m, water_m = old.level_m[-1], self._water_level()
        costs = self._step_costs(high_m, low_m, clear)
        costs = np.where(self._is_near(old), costs, IMPASSABLE) if mouth is None else costs
        ways = cost_distance(grid, np.zeros(grid.shape), costs, 1, np.array([start]))
        if mouth is not None:
            out_m = np.where((water_m == NO_WATER) & self._area.on_edge, ground.surface, water_m)
            ends = np.flatnonzero((out_m > NO_WATER) & (out_m < high_m + old.slack_m[0]))
            if (ends := ends[ways.parent[ends] >= 0]).size:
                end = ends[ways.cost[ends].argmin()]
                low_m = out_m.flat[end]
            else:
                low_m = min(low_m, ground.surface.flat[end])
        cells = np.array(ways.back(end)[::-1])
        if len(cells) < 2:
            cells = cells_at(grid, clamp_to_map(old.line, grid))
        is_sunk = ground.surface.flat[cells] < low_m - old.slack_m.max()
        is_sunk |= ground.standing.kind.flat[cells] == Water.SEA
        is_captured = False
        if is_sunk.any():
            is_water = (water_m > NO_WATER) | ground.is_hollow
            turn, stops = int(is_sunk.argmax()), (is_water | ~self._stroke.free | ground.is_level)
            down = cells[turn : turn + 1]
            if not is_water.flat[down[0]]:
                down = trace_downstream(
                    down[0], ground.flow.direction.ravel(), ground.flow.steps, stops.ravel()
                )
            if is_captured := bool(is_water.flat[down[-1]]) and turn + len(down) > 1:
                cells, low_m = np.r_[cells[:turn], down], ground.surface.flat[down[-1]]
                low_m = water_m.flat[down[-1]] if water_m.flat[down[-1]] > NO_WATER else low_m
        line = cells_to_polyline(cells, grid)
        line += unwrap_near(old.line[0], line[:1], grid)[0] - line[0]
        line[0] = old.line[0]
        if mouth is None and not is_captured:
            line[-1] = unwrap_near(line[-1], old.line[-1:], grid)[0]
            return self._along(resample(line, grid.cell_m)[0], old.width_m, high_m, low_m), None
        new = self._along(resample(line, grid.cell_m)[0], old.width_m, high_m, low_m)
        new.level_m[-1] = min(new.level_m[-1], low_m)
        return new, self._mouth(line)
