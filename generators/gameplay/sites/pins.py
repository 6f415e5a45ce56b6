"""Turns the layers `pin` into the table `PINS`. A pin that cannot be kept is refused."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...algorithms.planar.distances import distance
from ...algorithms.planar.polylines import clamp_to_map, sample_at
from ...core import portable
from ...core.grid import Grid
from ...core.settings import Selection
from ...core.stage import Arrays, Stage
from ...schema.play_kinds import Site
from ...schema.protection import PROTECT_MASK
from ...schema.site_sizes import RADII_M
from ...terrain.layers.pin import Pin
from ...terrain.layers.stage import select_layers
from ..common.planning_grid import PlanningGrid
from ..common.strategy_settings import FactionSettings, HistorySettings
from ..common.walking_settings import WalkingSettings
from ..pins.ground import Ground, places_around
from ..pins.table import PINS, REFUSED, PinRefused, has_pins, is_pin
from ..regions.settings import RegionSettings
from .settings import SiteSettings
from .towns import town_radius_m

# How far a pin may move to fitting ground: in metres at scale 1 or in planning cells, whichever is
# more. A town may move by its radius.
_REACH_M, _REACH_CELLS = 30, 2
# On a slope above this rise over run, a site faces downhill from a terrace.
_HILL = 0.15
_NEEDS = {
    "start": "regions.count, or factions.count for a strategy map,",
    "town": "regions.count, or history.peoples for a strategy map,",
}


class _Taken(NamedTuple):
    kind: Site
    place: complex
    radius_m: float


def _kind_of(row: int, pin: Pin, regions: int, factions: int, peoples: int) -> Site:
    """Return the site that a pin stands for in this world."""
    if pin.site == "gate" and regions == 1:
        raise PinRefused(row, "A gate parts two regions, and there is one. Raise regions.count.")
    if regions or (pin.site == "town" and peoples):
        return Site[pin.site.upper()]
    if pin.site == "start" and factions:
        return Site.FACTION
    raise PinRefused(
        row,
        f"This world has no {pin.site}s. Set {_NEEDS.get(pin.site, 'regions.count')} above 0, or"
        f" choose the preset rpg-world.{' A Village needs neither.' * (pin.site == 'town')}",
    )


def _crowding(
    own: _Taken, places: np.ndarray, taken: list[_Taken], plan: PlanningGrid
) -> Iterator[tuple[str, np.ndarray]]:
    """Yield a fault for each earlier pin, with the places that are too near it."""
    for other in taken:
        kinds, apart_m = {own.kind, other.kind}, own.radius_m + other.radius_m
        if Site.TOWN in kinds and kinds & {Site.START, Site.DUNGEON}:
            # These may stand among the houses.
            continue
        if kinds & {Site.GATE, Site.TOWN}:
            # Leave room for a bank between two pads, or for a path to line up with a gate.
            apart_m += (1 + (Site.GATE in kinds) + (kinds == {Site.GATE})) * plan.grid.cell_m
        name = "start" if other.kind == Site.FACTION else other.kind.key
        fault = f"It lies within {apart_m:.0f} m of a pinned {name}"
        yield fault, distance(places, other.place, plan.fine) < apart_m


def _fitting_place(
    row: int, own: _Taken, reach_m: float, taken: list[_Taken], ground: Ground
) -> complex:
    grid = ground.plan.fine
    if clamp_to_map(np.array([own.place]), grid)[0] != own.place:
        raise PinRefused(
            row,
            f"It lies off the map, which reaches {grid.width_m / 2:.0f} m east and west of its"
            f" middle and {grid.length_m / 2:.0f} m north and south. Move it onto the land.",
        )
    places = places_around(own.place, reach_m, grid)
    faults = [
        *ground.faults(own.kind, places, own.radius_m).items(),
        *_crowding(own, places, taken, ground.plan),
    ]
    if len(fitting := places[~np.any([where for _, where in faults], axis=0)]):
        return complex(fitting[0])
    raise PinRefused(
        row,
        f"{next(fault for fault, where in faults if where[0])}. No ground within {reach_m:.0f} m"
        " will do: move the pin to open, dry and gentle ground on the main land.",
    )


def _terrace(own: _Taken, ground: Ground) -> dict[str, Any]:
    """Return the columns for a site's yaw, and for a terrace before it if it is on a hillside."""
    grid, uphill = ground.plan.fine, ground.uphill(own.place, own.radius_m)
    slope = float(portable.absolute(np.array(uphill)))
    has_pad = own.kind in (Site.START, Site.DUNGEON) and slope > _HILL
    middle = own.place - (uphill / slope * own.radius_m / 2 if has_pad else 0)
    pad_m = own.radius_m / 2 * (has_pad or own.kind == Site.GATE)
    z = sample_at(ground.plan.arrays["height"], grid, clamp_to_map(np.array([middle]), grid))
    return {"z": z, "yaw": portable.angle(np.array(uphill * -1j)), "pad_m": pad_m}


def _run(
    pins: tuple[Pin, ...],
    regions: int,
    factions: int,
    peoples: int,
    sites: SiteSettings,
    walking: WalkingSettings,
    grid: Grid,
    seed: int,
    arrays: Arrays,
) -> Arrays:
    ground, rows = Ground(PlanningGrid(grid, arrays), walking.slope_degrees), []
    taken: list[_Taken] = []
    for row, pin in enumerate(pins):
        kind = _kind_of(row, pin, regions, factions, peoples)
        if kind == Site.START and any(each.kind == kind for each in taken):
            raise PinRefused(row, "The start is pinned already. Mute or remove one of the two.")
        radius_m = town_radius_m(sites) if kind == Site.TOWN else RADII_M[kind] * sites.size
        reach_m = max(_REACH_M * sites.size, _REACH_CELLS * ground.plan.grid.cell_m, radius_m)
        own = _Taken(
            kind, complex(pin.x_m + grid.width_m / 2, pin.y_m + grid.length_m / 2), radius_m
        )
        taken.append(own := own._replace(place=_fitting_place(row, own, reach_m, taken, ground)))
        columns = {"x": own.place.real, "y": own.place.imag, **_terrace(own, ground)}
        lock = pin.lock * (kind == Site.GATE)
        rows.append(PINS.rows(kind=kind, **columns, radius_m=radius_m, reach_m=reach_m, lock=lock))
    return {PINS.name: np.vstack(rows)}


PIN_STAGE = Stage(
    id="sites.pins",
    label="Pins",
    seed_key="sites",
    run=_run,
    settings=(
        select_layers(is_pin),
        Selection(RegionSettings, lambda settings: settings.count),
        Selection(FactionSettings, lambda settings: settings.count),
        Selection(HistorySettings, lambda settings: settings.peoples),
        SiteSettings.only("buildings", "size"),
        WalkingSettings.only("slope_degrees"),
    ),
    reads=("height", "slope", "water_depth", "water_kind", PROTECT_MASK),
    creates=(*PINS.fields, REFUSED),
    switch=has_pins,
)
