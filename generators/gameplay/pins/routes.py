"""Routes the paths that pins need: through each gate, and from the network to each other site."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from ...algorithms.planar.distances import distance
from ...algorithms.planar.polylines import (
    arc_lengths,
    clamp_to_map,
    resample,
    sample_at,
    smooth,
    unwrap_near,
)
from ...core import portable
from ...core.filtering import maximum_filter_3x3
from ...core.grid import smoothstep
from ...core.stage import Arrays
from ...schema.play_kinds import Site, Way
from ...schema.play_tables import REGIONS, SITES
from ...schema.water import Water
from ..common.planning_grid import PlanningGrid
from ..paths.network import Route, connect
from ..paths.settings import PathSettings
from .borders import approach_m, near
from .table import PinRefused, facing, pinned, place_of
from .tangles import is_spare, tangled

# In planning cells: the shortest way that is routed, and the stretch over which an end is bent.
_SHORTEST_CELLS, _BEND_CELLS = 2, 3
# The steepest ground, as rise over run, on which a spur leaves a path.
_JUNCTION_SLOPE = 0.3


def _confined(plan: PlanningGrid, allowed: np.ndarray) -> PlanningGrid:
    """Return a plan on which paths keep within a mask."""
    confined = copy(plan)
    confined.mainland = plan.mainland & allowed
    return confined


def clear_of_gates(plan: PlanningGrid) -> PlanningGrid:
    """Return a plan on which no path comes so near a pinned gate that it would get round it."""
    for _, gate in pinned(plan.arrays, Site.GATE):
        radius_m = approach_m(gate, plan) - 0.75 * plan.grid.cell_m
        plan = _confined(plan, ~near(np.array([place_of(gate)]), radius_m, plan.grid))
    return plan


def _ending_at(place: complex, line: np.ndarray, plan: PlanningGrid) -> np.ndarray:
    """Bend the end of a line, which lies on a planning sample, to a place nearby."""
    left_m = arc_lengths(line[::-1])[::-1]
    weights = smoothstep(min(_BEND_CELLS * plan.grid.cell_m, left_m[0]) + 1e-6, 0, left_m)
    line = line + weights * unwrap_near(0, place - line[-1:], plan.fine)
    # On a wrapping map, this moves it by whole periods.
    return resample(clamp_to_map(line + (place - line[-1]), plan.fine), plan.fine.cell_m)[0]


def _from_hub(line: np.ndarray, hub: complex, plan: PlanningGrid) -> np.ndarray:
    return _ending_at(hub, line[::-1], plan)[::-1]


class _Router:
    def __init__(self, settings: PathSettings, plan: PlanningGrid, seed: int) -> None:
        self._settings, self._plan, self._seed = replace(settings, loops=0), plan, seed
        regions = REGIONS.read(plan.arrays)
        self._hubs = regions.x + 1j * regions.y

    def _within(self, regions: list[int], starts: np.ndarray, end: complex) -> np.ndarray | None:
        """Return the best line from any of `starts` to `end` that stays in some regions."""
        plan = self._plan
        away_m = distance(starts, end, plan.fine)
        if away_m.min() < _SHORTEST_CELLS * plan.grid.cell_m:
            start = unwrap_near(end, starts[away_m.argmin()], plan.fine)
            return resample(np.array([start, end]), plan.fine.cell_m)[0]
        starts = starts[np.unique(plan.index(starts), return_index=True)[1]]
        hubs, foreign = (
            np.r_[starts, end],
            ~np.isin(plan.pick(plan.arrays["region"]), [0, *regions]),
        )
        # If it can, it leaves room for a wall along the border.
        for barred in (maximum_filter_3x3(foreign, plan.grid.wrap), foreign):
            barred.flat[plan.index(hubs)] = False
            lines = connect(self._settings, _confined(plan, ~barred), hubs, self._seed, len(starts))
            for (start, _), line in lines.items():
                return _ending_at(end, _from_hub(line, starts[start], plan), plan)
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

    def _junctions(self, region: int, paths: list[Route]) -> tuple[np.ndarray, np.ndarray]:
        """Return the points of a region's paths, and those at which a spur may leave them."""
        plan, hub = self._plan, self._hubs[region - 1 : region]
        points = np.concatenate([hub, *(e.line for e in paths if region in (e.start, e.end))])
        own = points[sample_at(plan.arrays["region"], plan.fine, points) == region]
        spots = plan.index(own)
        fit = (plan.steepness.flat[spots] < _JUNCTION_SLOPE) & (plan.wet.flat[spots] == 0)
        return np.r_[hub, own], np.r_[hub, own[fit & plan.mainland.flat[spots]]]

    def spur(self, row: int, pin: Any, paths: list[Route]) -> Route | None:
        """Return a path to a site's door or a town's square, unless one leads there already."""
        plan, place, region = self._plan, place_of(pin), int(pin.region)
        # It stops short of any site but a town, so that the two do not overlap.
        short_m = (pin.kind != Site.TOWN) * (float(pin.radius_m) + 0.55 * self._settings.width_m)
        points, junctions = self._junctions(region, paths)
        door = place + short_m * facing(pin) * bool(pin.pad_m)
        nearest_m = distance(points[:, None], np.array([place, door]), plan.fine).min(axis=0)
        if nearest_m[0] < short_m + self._settings.width_m or nearest_m[1] < self._settings.width_m:
            return None
        if nearest_m[1] < _SHORTEST_CELLS * plan.grid.cell_m:
            junctions = points
        if (line := self._within([region], junctions, door)) is None:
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


def _meeting_in_squares(routes: list[Route], plan: PlanningGrid) -> Iterator[Route]:
    """Yield the routes, with those that end in a pinned town drawn on to its very middle."""
    squares = [place_of(town) for _, town in pinned(plan.arrays, Site.TOWN)]
    for route in routes:
        line = route.line
        for square in squares:
            first_m, last_m = distance(line[[0, -1]], square, plan.fine)
            line = _from_hub(line, square, plan) if first_m < plan.grid.cell_m else line
            line = _ending_at(square, line, plan) if last_m < plan.grid.cell_m else line
        yield route._replace(line=line)


def with_pinned_paths(
    settings: PathSettings, plan: PlanningGrid, routes: list[Route], seed: int
) -> list[Route]:
    """Return the paths and then the roads, with those that the pins need.

    A path through a pinned gate takes the place of any other between its two regions.
    """
    routes = list(_meeting_in_squares(routes, plan))
    if not len(REGIONS.read(plan.arrays)):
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
        if pin.pad_m and _from_towns_m(pin, plan) > 2 * pin.pad_m + 2 * plan.fine.cell_m:
            middle = place_of(pin) + (pin.kind != Site.GATE) * facing(pin) * float(pin.pad_m)
            middle = complex(clamp_to_map(np.array(middle), plan.fine))
            rows.append(SITES.rows(x=middle.real, y=middle.imag, z=pin.z, radius_m=pin.pad_m))
    return SITES.records(np.vstack(rows))
