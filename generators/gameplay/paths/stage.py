"""Lays paths between regions, roads between history's towns and streets in all towns."""

from typing import Any

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...core.errors import OrogenError
from ...core.grid import Grid
from ...core.seeds import derive_seed
from ...core.stage import Arrays, Stage, any_of
from ...schema.play_kinds import Site, Way
from ...schema.play_tables import CROSSINGS, NONE, PATHS, REGIONS, SITES, STRUCTURES
from ...schema.protection import PROTECT_MASK, protected
from ...schema.water import Water
from ...terrain.derivatives import terrain_derivatives
from ...terrain.water.stage import drainage_fields
from ..common.planning_grid import PlanningGrid
from ..pins.table import PINS
from .building import build_paths
from .network import Route, connect
from .pinned import clear_of_pins, on_dry_land, pads, with_pinned_paths
from .settings import PathSettings
from .streets import streets

_CHANGED = (
    *("height", "slope", "curvature", "normal", "mesh.vertices", "drainage", "flow"),
    *("water_level", "water_depth", "water_kind", "rivers.points"),
)


def _plan_routes(settings: PathSettings, plan: PlanningGrid, sites: Any, seed: int) -> list[Route]:
    """Return the paths, then the roads by year, then the streets."""
    regions, routes = REGIONS.read(plan.arrays), []
    hubs, places = regions.x + 1j * regions.y, sites.x + 1j * sites.y
    if len(hubs) > 1:
        lines = connect(settings, plan, hubs, seed)
        routes += [Route(line, Way.PATH, a + 1, b + 1) for (a, b), line in lines.items()]
    towns, hub_towns = np.flatnonzero(sites.kind == Site.TOWN), np.full(len(hubs), NONE)
    founded, regional = towns[sites.year[towns] != NONE], towns[sites.year[towns] == NONE]
    hub_towns[sites.region[regional[::-1]].astype(int) - 1] = regional[::-1]
    if len(founded) and len(ends := np.r_[hub_towns, founded]) > 1:
        lines = connect(settings, plan, np.r_[hubs, places[founded]], seed, linked=len(hubs))
        years = np.r_[np.zeros(len(hubs)), sites.year[founded]]
        roads = [
            Route(line, Way.ROAD, ends[a], ends[b], max(years[a], years[b]))
            for (a, b), line in lines.items()
        ]
        routes += sorted(roads, key=lambda road: road.year)
    routes = with_pinned_paths(settings, plan, routes, seed)
    main = [each.line for each in routes]
    for town in towns:
        random = np.random.default_rng(derive_seed(seed, f"town {town}"))
        lines_in_town = streets(places[town], float(sites.radius_m[town]), main, plan.fine, random)
        lines_in_town = on_dry_land(lines_in_town, places[town], plan)
        routes += [Route(line, Way.STREET, town, town, sites.year[town]) for line in lines_in_town]
    return routes


def _run(settings: PathSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    sites = SITES.read(arrays)
    if not len(REGIONS.read(arrays)) and not len(sites):
        return {}
    plan = clear_of_pins(PlanningGrid(grid, arrays))
    if not (routes := _plan_routes(settings, plan, sites, seed)):
        return {}
    lines, towns = [each.line for each in routes], pads(plan)
    built = build_paths(settings, grid, arrays, lines, protected(grid, arrays), towns)
    if (place := built.fault) is not None:
        raise OrogenError(
            f"The path {place.real:.0f} m east and {place.imag:.0f} m north of the map's corner"
            f" cannot keep to paths.max_grade ({settings.max_grade:g}). Raise that or the"
            " resolution, or protect less land from erosion."
        )
    found = {name: arrays[name] for name in _CHANGED} | dict(built.arrays)
    height, base_m = found["height"], grid.base_m(found["height"])
    # Recompute drainage before the other fields, since it needs the most memory.
    found |= drainage_fields(fill_depressions(height, base_m, grid.wrap), base_m, grid, arrays)
    depth = np.maximum(found["water_level"] - height, 0)
    _, kind, start, end, year = zip(*routes, strict=True)
    table = {"kind": kind, "start": start, "end": end, "year": year}
    return {
        **found,
        **terrain_derivatives(height, grid),
        "water_depth": depth,
        "water_kind": np.where(depth > 0, arrays["water_kind"], np.uint8(Water.NONE)),
        **PATHS.to_arrays(
            built.lines, **table, width_m=settings.width_m, max_grade=settings.max_grade
        ),
        CROSSINGS.name: built.crossings,
        STRUCTURES.name: built.structures,
    }


PATH_STAGE = Stage(
    id="paths",
    label="Paths",
    seed_key="paths",
    run=_run,
    settings=(PathSettings,),
    reads=(
        *("region", "ice_depth", "work.springs", "work.inflow", "coarse.runoff_rain"),
        *("work.unmasked_region", REGIONS.name, SITES.name, PINS.name, PROTECT_MASK),
    ),
    updates=_CHANGED,
    reshapes_finished_land=True,
    creates=(*PATHS.fields, *CROSSINGS.fields, *STRUCTURES.fields),
    cost=45,
    switch=any_of("regions.count", "history.peoples"),
)
