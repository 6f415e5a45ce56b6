"""Redraws the regions' borders, round pinned sites and through pinned gates. No height changes.

A gate on a path parts that path's two regions. Any other parts its own region from the one to which
it is the least detour. The ground near the gate goes to the nearer half of the way from hub to hub
through it. So the far region reaches out to the gate, and the border crosses the way there.
All constants are set by eye.
"""

from typing import Any

import numpy as np

from ...algorithms.planar.distances import distance, kd_tree
from ...algorithms.planar.least_cost import IMPASSABLE, CostDistance, cost_distance
from ...algorithms.planar.polylines import (
    clamp_to_map,
    resample,
    sample_at,
    unwrap_near,
    wrap_onto_map,
)
from ...core import portable
from ...core.grid import Grid, blur
from ...core.stage import Arrays, Stage
from ...schema.play_kinds import Site
from ...schema.play_tables import REGIONS, SITES
from ...schema.protection import PROTECT_MASK, protected
from ..common.planning_grid import PlanningGrid
from ..paths.network import connect
from ..paths.settings import PathSettings
from ..pins.ground import approach_m, near
from ..pins.table import PINS, PinRefused, has_pins, place_of

# In planning cells: how far the two halves of a way keep apart, and the least ground beside each.
_APART_CELLS, _VERGE_CELLS = 2.5, 5
# The ground beside a stretch that changes region, as a share of its length.
_BULGE = 0.45
# The angles by which a gate may be turned from its way. Each radian is worth 3 m of earthworks.
_TURNS = np.linspace(-1, 1, 11)


class _Borders:
    """The map of regions while it is redrawn."""

    def __init__(self, grade: float, approach_m: float, plan: PlanningGrid) -> None:
        self.region = plan.arrays["work.unmasked_region"].copy()
        self._plan, self._grade, self._approach_m = plan, grade, approach_m
        regions = REGIONS.read(plan.arrays)
        self._hubs = regions.x + 1j * regions.y
        # The samples whose region is final.
        self._held = np.zeros(plan.fine.shape, bool)
        # The gates so far, and the points of the ways through them.
        self._gates = self._ways = np.empty(0, complex)

    def is_on_gated_way(self, place: complex) -> bool:
        return bool((distance(self._ways, place, self._plan.fine) < self._approach_m).any())

    def region_at(self, place: complex) -> int:
        return int(sample_at(self.region, self._plan.fine, np.array([place]))[0])

    def hold(self, place: complex, radius_m: float, region: int) -> None:
        """Give a disc to a region for good, as far as no earlier one holds it."""
        disc = near(np.array([place]), radius_m, self._plan.fine) & ~self._held
        self.region[disc], self._held[disc] = region, True

    def _search(self, start: complex, blocked: np.ndarray) -> CostDistance:
        plan = self._plan
        cost = 1 + 3 * plan.steepness.clip(max=3) ** 2 + 30 * plan.wet
        cost += 1000 * protected(plan.grid, plan.arrays)
        blocked = blocked | near(self._gates, self._approach_m, plan.grid) | ~plan.mainland
        height = blur(plan.height, 0.6 * plan.grid.cell_m, plan.grid)
        cost, sources = np.where(blocked, IMPASSABLE, cost), plan.index(np.array([start]))
        return cost_distance(plan.grid, height, cost, self._grade, sources)

    def _line(self, search: CostDistance, end: complex) -> np.ndarray:
        """Return the line from `end` back to where a search began."""
        plan = self._plan
        cells = search.back(int(plan.index(np.array([end]))[0]))
        return wrap_onto_map(
            resample(search.line(cells, plan.fine), plan.grid.cell_m)[0], plan.fine
        )

    def path_through(
        self, gate: complex, barred: set[int], paths: dict[tuple[int, int], np.ndarray]
    ) -> tuple[int, list[np.ndarray]] | None:
        """Like `way_through`, but along the nearest of `paths`, if one passes the gate."""
        grid, own, found = self._plan.fine, self.region_at(gate), []
        for (first, second), line in paths.items():
            other = first + second + 2 - own
            if own - 1 not in (first, second) or other in barred:
                continue
            line = resample(line if own - 1 == first else line[::-1], self._plan.grid.cell_m)[0]
            line = wrap_onto_map(line, grid)
            if not (distance(line[:, None], self._gates, grid) < self._approach_m).any():
                point = (away_m := distance(line, gate, grid)).argmin()
                found.append((away_m[point], other, [line[point::-1], line[point:]]))
        if not found or (best := min(found, key=lambda each: each[0]))[0] > self._approach_m:
            return None
        return best[1:]

    def way_through(self, gate: complex, barred: set[int]) -> tuple[int, list[np.ndarray]] | None:
        """Return the region beyond a gate, and the lines from the gate to the two hubs."""
        plan, own = self._plan, self.region_at(gate)
        held, is_own = plan.pick(self._held), plan.pick(self.region) == own
        inward = self._search(self._hubs[own - 1], held & ~is_own)
        if inward.owner[plan.index(np.array([gate]))[0]] < 0:
            return None
        home = self._line(inward, gate)
        widths_m = np.minimum(
            _APART_CELLS * plan.grid.cell_m, 0.7 * distance(home, gate, plan.fine)
        )
        onward = self._search(gate, near(home[1:], widths_m[1:], plan.grid) | held & is_own)
        hubs = plan.index(self._hubs)
        # The detour by the gate, and half of the way on from it, so that a neighbour wins.
        costs = 1.5 * onward.cost[hubs] - inward.cost[hubs] * (inward.owner[hubs] >= 0)
        for other in costs.argsort(kind="stable") + 1:
            if other not in {own, *barred} and onward.owner[hubs[other - 1]] >= 0:
                return int(other), [home, self._line(onward, self._hubs[other - 1])[::-1]]
        return None

    def _heading(self, gate: complex, halves: list[np.ndarray]) -> complex:
        """Return the direction through a gate, from the first half of its way to the second.

        It is turned as far as keeps the straight stretch of the path on dry and level ground.
        """
        offsets = [unwrap_near(0, each - gate, self._plan.fine) for each in halves]
        before, beyond = (
            each[(portable.absolute(each) >= self._approach_m).argmax()] for each in offsets
        )
        grid, arrays = self._plan.fine, self._plan.arrays
        headings = portable.cis(portable.angle(beyond - before) + _TURNS)
        runs_m = np.linspace(-self._approach_m, self._approach_m, 5)
        places = clamp_to_map(gate + np.outer(headings, runs_m), grid)
        z, depth = (sample_at(arrays[name], grid, places) for name in ("height", "water_depth"))
        excess_m = (abs(z - z[:, 2:3]) - self._grade * abs(runs_m)).clip(0) + 5 * (depth > 0)
        return complex(headings[(excess_m.max(axis=1) + 3 * abs(_TURNS)).argmin()])

    def _joined_to_hub(self, region: int) -> np.ndarray:
        grid, inside = self._plan.fine, (self.region == region) & (self._plan.arrays["region"] > 0)
        labels = grid.wrap.label(inside, corners=False)[0]
        return inside & (labels == sample_at(labels, grid, self._hubs[region - 1 : region])[0])

    def draw_through(self, gate: complex, other: int, halves: list[np.ndarray]) -> complex:
        """Move the border to a gate. Return the direction in which one passes into `other`."""
        grid, cell_m, own = self._plan.fine, self._plan.grid.cell_m, self.region_at(gate)
        line, sides = np.concatenate(halves), np.repeat([own, other], [*map(len, halves)])
        moved = np.r_[gate, line[sample_at(self.region, grid, line) != sides]]
        bulge_m = max(
            _VERGE_CELLS * cell_m, 2 * self._approach_m, _BULGE * 0.6 * cell_m * len(moved)
        )
        zone = near(moved, bulge_m, grid) & np.isin(self.region, (own, other))
        y, x = np.nonzero((zone | near(moved, _APART_CELLS * cell_m, grid)) & ~self._held)
        was_joined = self._joined_to_hub(own)
        self.region[y, x] = sides[kd_tree(line, grid).query(np.c_[x, y] * grid.cell_m)[1]]

        heading, gates = self._heading(gate, halves), np.array([gate])
        y, x = np.nonzero(near(gates, self._approach_m + cell_m, grid) & ~self._held)
        offsets = unwrap_near(0, (x + 1j * y) * grid.cell_m - gate, grid)
        is_beyond = offsets.real * heading.real + offsets.imag * heading.imag > 0
        self.region[y, x], self._held[y, x] = np.where(is_beyond, other, own), True
        # Ground that the bulge has cut off from its hub goes with the bulge.
        cut_off = was_joined & (self.region == own) & ~self._joined_to_hub(own)
        self.region[cut_off & ~self._held] = other
        self._held |= near(line, 1.5 * cell_m, grid)
        self._gates, self._ways = np.r_[self._gates, gate], np.r_[self._ways, line]
        return heading


def _pin_gate(
    row: int, pins: Any, borders: _Borders, paths: dict[tuple[int, int], np.ndarray]
) -> None:
    """Draw a border through the gate in this row, and fill in its regions and its yaw."""
    pin, earlier = pins[row], pins[:row]
    own = borders.region_at(place_of(pin))
    if borders.is_on_gated_way(place_of(pin)):
        raise PinRefused(
            row,
            "This path has a pinned gate already, and crosses one border only. Move it to a path"
            " beyond the place where the paths next meet, or raise regions.count.",
        )
    # Two regions are parted by one lock only.
    rivals = earlier[(earlier.lock > 0) & (earlier.lock != pin.lock) & (pin.lock > 0)]
    barred = {
        *rivals.other[rivals.region == own].tolist(),
        *rivals.region[rivals.other == own].tolist(),
    }
    found = borders.path_through(place_of(pin), barred, paths)
    if not (found := found or borders.way_through(place_of(pin), barred)):
        raise PinRefused(
            row,
            "No way leads through it from one region to another. Move it into a pass or onto open"
            " ground, away from the shore and from other pins.",
        )
    heading = borders.draw_through(place_of(pin), *found)
    pin.region, pin.other, pin.yaw = own, found[0], portable.angle(np.array(heading * 1j))


def _run(paths: PathSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    plan, pins, towns = PlanningGrid(grid, arrays), PINS.read(arrays), SITES.read(arrays)
    run_m = max((approach_m(gate, plan) for gate in pins[pins.kind == Site.GATE]), default=0)
    borders, margin_m = _Borders(paths.max_grade, run_m, plan), 1.5 * plan.grid.cell_m
    for town in towns:
        borders.hold(place_of(town), float(town.radius_m) + margin_m, int(town.region))
    for number, hub in enumerate(REGIONS.read(arrays), start=1):
        borders.hold(place_of(hub), margin_m, number)
    if gates := np.flatnonzero(pins.kind == Site.GATE).tolist():
        # The paths as they would be without gates, which are those that the artist has seen.
        regions = REGIONS.read(arrays)
        lines = connect(paths, plan, regions.x + 1j * regions.y, seed)
        for row in gates:
            _pin_gate(row, pins, borders, lines)
    for pin in (each for each in pins if each.kind != Site.GATE):
        pin.region = borders.region_at(place_of(pin))
        borders.hold(place_of(pin), float(pin.radius_m) + margin_m, int(pin.region))
    starts = np.r_[pins.region[pins.kind == Site.START] - 1, arrays["work.start_region"]]
    return {
        "region": borders.region * (arrays["region"] > 0),
        "work.unmasked_region": borders.region,
        "work.start_region": starts[:1],
        PINS.name: PINS.from_records(pins),
    }


PINNED_BORDERS = Stage(
    id="sites.pinned_borders",
    label="Borders round pins",
    seed_key="paths",
    run=_run,
    settings=(PathSettings,),
    reads=(
        *("height", "water_depth", "water_kind", "ice_depth", "mesh.vertices"),
        *(REGIONS.name, SITES.name, PROTECT_MASK),
    ),
    updates=("region", "work.unmasked_region", "work.start_region", PINS.name),
    cost=10,
    switch=lambda recipe: recipe["regions.count"] and has_pins(recipe),
)
