"""Routes the paths that pins need: through each gate, and from the network to each other site."""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from ...algorithms.planar.distances import distance
from ...algorithms.planar.polylines import (
    arc_lengths,
    clamp_to_map,
    neck_cutoff_indices,
    resample,
    sample_at,
    smooth,
    unwrap_near,
    wrap_onto_map,
)
from ...core import portable
from ...core.filtering import maximum_filter_3x3
from ...core.grid import smoothstep
from ...core.stage import Arrays
from ...schema.play_kinds import Site, Way
from ...schema.play_tables import REGIONS, SITES, places_of
from ...schema.water import Water
from ..common.planning_grid import PlanningGrid
from ..pins.ground import approach_m, near
from ..pins.table import PINS, PinRefused, facing, pinned, place_of
from .design import design_paths
from .grading import heights_at, lattice_weights
from .network import Route, connect
from .settings import PathSettings
from .tangles import is_spare, tangled

# A way shorter than this many planning cells is straight, if its grade allows.
_SHORTEST_CELLS = 2
# A path within this height of the ground is in no tunnel, and on no viaduct.
_ON_GROUND_M = 3.5


def _confined(plan: PlanningGrid, allowed: np.ndarray) -> PlanningGrid:
    """Return a plan on which paths keep within a mask."""
    confined = copy(plan)
    confined.mainland = allowed
    return confined


def clear_of_pins(plan: PlanningGrid) -> PlanningGrid:
    """Return a plan on which no path comes near enough to a pinned gate to get round it.

    Paths also keep off the ground of a pinned dungeon.
    """
    for _, pin in pinned(plan.arrays, Site.GATE, Site.DUNGEON):
        radius_m = float(pin.radius_m) + plan.grid.cell_m / 2
        if pin.kind == Site.GATE:
            radius_m = approach_m(pin, plan) - 0.75 * plan.grid.cell_m
        plan = _confined(
            plan, plan.mainland & ~near(np.array([place_of(pin)]), radius_m, plan.grid)
        )
    return plan


class _Router:
    def __init__(self, settings: PathSettings, plan: PlanningGrid, seed: int) -> None:
        self._settings, self._plan, self._seed = replace(settings, loops=0), plan, seed
        regions = REGIONS.read(plan.arrays)
        self._hubs = regions.x + 1j * regions.y

    def _height(self, places: np.ndarray) -> np.ndarray:
        grid = self._plan.fine
        weights = lattice_weights(grid, wrap_onto_map(places, grid))[1]
        return heights_at(self._plan.arrays["height"], weights)

    def _is_level_with(self, places: np.ndarray, end: complex, reach_m: float) -> np.ndarray:
        """Tell from which places a straight path of this length at most would lead to `end`."""
        away_m = distance(places, end, self._plan.fine)
        rise_m = abs(self._height(places) - self._height(np.array([end])))
        return (away_m < reach_m) & (rise_m < self._settings.max_grade * away_m + _ON_GROUND_M)

    def _within(
        self, regions: list[int], starts: np.ndarray, end: complex, open_m: float = 0
    ) -> np.ndarray | None:
        """Return the best line from any of `starts` to `end` that stays in some regions.

        All land within `open_m` of its end is open to it.
        """
        plan, grid = self._plan, self._plan.fine
        if len(
            close := starts[self._is_level_with(starts, end, _SHORTEST_CELLS * plan.grid.cell_m)]
        ):
            start = unwrap_near(end, close[distance(close, end, grid).argmin()], grid)
            return resample(np.array([start, end]), grid.cell_m)[0]
        # One start in each planning cell is enough.
        starts = starts[np.unique(plan.index(starts), return_index=True)[1]]
        hubs = wrap_onto_map(np.r_[starts, end], grid)
        foreign = ~np.isin(plan.pick(plan.arrays["region"]), [0, *regions])
        # If it can, it leaves room for a wall along the border.
        for barred in (maximum_filter_3x3(foreign, plan.grid.wrap), foreign):
            allowed = plan.mainland & ~barred | near(hubs[-1:], open_m, plan.grid) & plan.land
            allowed.flat[plan.index(hubs)] = True
            lines = connect(self._settings, _confined(plan, allowed), hubs, self._seed, len(starts))
            for line in lines.values():
                # On a wrapping map, it may have arrived at another copy of its end.
                return clamp_to_map(line + (end - line[-1]), grid)
        return None

    def through(self, row: int, gate: Any) -> Route:
        """Return the path from hub to hub that runs straight through a gate."""
        plan, place, halves = self._plan, place_of(gate), []
        run_m, regions = approach_m(gate, plan), (int(gate.region), int(gate.other))
        for region, offset in zip(regions, facing(gate) * np.array([-run_m, run_m]), strict=True):
            end = complex(clamp_to_map(np.array(place + offset), plan.fine))
            if (half := self._within([region], self._hubs[region - 1 : region], end)) is None:
                raise PinRefused(
                    row,
                    "No path can lead up to it on both sides. Move it into a pass or onto open"
                    " ground, away from the shore and from other pins.",
                )
            halves.append(half)
        line = resample(np.r_[halves[0], place, halves[1][::-1]], plan.fine.cell_m)[0]
        # A half that arrives heading away from the gate would make a loop to turn.
        necks_m = self._settings.width_m * (portable.absolute(line - place) < 3 * run_m)
        line = resample(line[neck_cutoff_indices(line, necks_m)], plan.fine.cell_m)[0]
        # Round the corners at which the straight stretch ends.
        rounded = smooth(line, 0.25 * run_m / arc_lengths(line[:2])[1])
        line += (rounded - line) * smoothstep(2 * run_m, run_m, portable.absolute(line - place))
        return Route(resample(line, plan.fine.cell_m)[0], Way.PATH, *regions)

    def untangled(self, paths: list[Route], gated: list[Route]) -> list[Route]:
        """Return `paths` and `gated`, of which no two touch across a border if that can be helped.

        A tangled one of `paths` is left out if it only makes a loop, or else kept to its regions.
        """
        paths, held = [*gated, *paths], {id(each.line) for each in gated}
        while found := [
            number
            for number in tangled(paths, self._settings.width_m, self._plan)
            if id(paths[number].line) not in held
        ]:
            if spare := [number for number in found if is_spare(number, paths)]:
                del paths[spare[0]]
                continue
            path = paths[found[0]]
            start, end = self._hubs[[path.start - 1, path.end - 1]]
            if (line := self._within([path.start, path.end], np.array([start]), end)) is not None:
                paths[found[0]] = path._replace(line=line)
            held.add(id(paths[found[0]].line))
        return paths

    def _junctions(self, region: int, paths: list[Route]) -> np.ndarray:
        """Return a region's hub, and the points at which its paths lie on dry ground."""
        plan, hub = self._plan, self._hubs[region - 1 : region]
        if not (lines := [each.line for each in paths if region in (each.start, each.end)]):
            return hub
        points = np.vstack(design_paths(self._settings, plan.fine, plan.arrays, lines).lines)
        places = places_of(points)
        fit = abs(points[:, 2] - self._height(places)) < _ON_GROUND_M
        fit &= sample_at(plan.arrays["water_kind"], plan.fine, places) == Water.NONE
        fit &= sample_at(plan.arrays["region"], plan.fine, places) == region
        return np.r_[hub, places[fit & plan.mainland.flat[plan.index(places)]]]

    def spur(self, row: int, pin: Any, paths: list[Route]) -> Route | None:
        """Return a path to a site's door or a town's square, unless one leads there already."""
        plan, place, region = self._plan, place_of(pin), int(pin.region)
        junctions, width_m = self._junctions(region, paths), self._settings.width_m
        # It stops short of any site but a town, so that the two do not overlap.
        short_m = (pin.kind != Site.TOWN) * (float(pin.radius_m) + 0.55 * width_m)
        door = complex(
            clamp_to_map(np.array(place + short_m * facing(pin) * bool(pin.pad_m)), plan.fine)
        )
        for end, reach_m in ((place, short_m + width_m), (door, width_m)):
            if self._is_level_with(junctions, end, reach_m).any():
                return None
        if (line := self._within([region], junctions, door, short_m + plan.grid.cell_m)) is None:
            raise PinRefused(
                row,
                "Water or a pinned gate cuts it off from the paths of its region. Move it further"
                " inland, or away from the gate.",
            )
        # Finer points than the path will have, so that it ends at the site on any grid.
        line = resample(line, min(plan.fine.cell_m, float(pin.radius_m) / 8))[0]
        count = np.r_[portable.absolute(line - place) < short_m, True].argmax()
        line = resample(line[: max(count, 2)], plan.fine.cell_m)[0]
        return Route(line, Way.PATH, region, region)


def _towns(arrays: Arrays) -> Any:
    sites = SITES.read(arrays)
    return sites[sites.kind == Site.TOWN]


def _from_towns_m(pin: Any, plan: PlanningGrid) -> float:
    """Return the distance from a pin to the nearest town's edge, which is negative inside it."""
    towns = _towns(plan.arrays)
    away_m = distance(towns.x + 1j * towns.y, place_of(pin), plan.fine) - towns.radius_m
    return float(away_m.min(initial=np.inf))


def with_pinned_paths(
    settings: PathSettings, plan: PlanningGrid, routes: list[Route], seed: int
) -> list[Route]:
    """Return the paths and then the roads, with those that the pins need.

    A path through a pinned gate takes the place of any other between its two regions.
    """
    if not (len(REGIONS.read(plan.arrays)) and len(PINS.read(plan.arrays))):
        return routes
    router, gates = _Router(settings, plan, seed), list(pinned(plan.arrays, Site.GATE))
    gated = [{int(gate.region), int(gate.other)} for _, gate in gates]
    paths = [e for e in routes if e.kind == Way.PATH and {e.start, e.end} not in gated]
    if gates:
        paths = router.untangled(paths, [router.through(row, gate) for row, gate in gates])
    for row, pin in (
        *pinned(plan.arrays, Site.TOWN),
        *pinned(plan.arrays, Site.START, Site.DUNGEON),
    ):
        # The streets lead to a site in a town.
        is_apart = pin.kind == Site.TOWN or _from_towns_m(pin, plan) > 0
        if is_apart and (spur := router.spur(row, pin, paths)):
            paths.append(spur)
    return paths + [each for each in routes if each.kind != Way.PATH]


def on_dry_land(streets: list[np.ndarray], town: complex, plan: PlanningGrid) -> list[np.ndarray]:
    """Return a town's streets. A pinned one may stand on a shore, where they stop short."""
    if town not in [place_of(pin) for _, pin in pinned(plan.arrays, Site.TOWN)]:
        return streets
    grid, pieces = plan.fine, []
    shore = maximum_filter_3x3(
        np.isin(plan.arrays["water_kind"], (Water.SEA, Water.LAKE)), grid.wrap
    )
    for street in streets:
        edges = np.flatnonzero(np.diff(np.r_[True, sample_at(shore, grid, street), True]))
        pieces += [street[first:end] for first, end in edges.reshape(-1, 2) if end - first > 2]
    return pieces


def pads(plan: PlanningGrid) -> Any:
    """Return records of `SITES` for all ground that is levelled: towns, and pins' terraces."""
    rows = [SITES.from_records(_towns(plan.arrays))]
    for _, pin in pinned(plan.arrays, Site.START, Site.DUNGEON, Site.GATE):
        # Two pads at different heights need room for a bank between them.
        if pin.pad_m and _from_towns_m(pin, plan) > 2 * pin.pad_m + 3 * plan.fine.cell_m:
            middle = place_of(pin) + (pin.kind != Site.GATE) * facing(pin) * float(pin.pad_m)
            middle = complex(clamp_to_map(np.array(middle), plan.fine))
            # The slope at the site is measured over the samples beside it.
            radius_m = float(pin.pad_m) + 0.7 * plan.fine.cell_m
            rows.append(SITES.rows(x=middle.real, y=middle.imag, z=pin.z, radius_m=radius_m))
    return SITES.records(np.vstack(rows))
