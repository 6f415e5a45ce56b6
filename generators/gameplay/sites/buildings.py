"""Places houses along a town's streets, from its square outward."""

from typing import Any

import numpy as np

from ...algorithms.planar.polylines import clamp_to_map, sample_at, unwrap_near, wrap_onto_map
from ...core import portable
from ...core.grid import Grid
from ...core.stage import Arrays, Stage, any_of
from ...schema.play_kinds import Site
from ...schema.play_tables import NONE, PATHS, SITES, WALLS
from ...schema.site_sizes import BUILDING_VARIANTS, RADII_M
from ..common.siting import READS, Siting
from ..common.strategy_settings import HistorySettings
from ..pins.placing import reserve_plots
from ..pins.table import PINS
from .settings import SiteSettings

# The radius of a town's square, at scale 1.
SQUARE_M = 8
# At scale 1: how far the ground under a house may vary, which its foundation hides.
UNEVEN_M = 1.5
_COMPASS = np.array([1, 1 + 1j, 1j, -1 + 1j, -1, -1 - 1j, -1j, 1 - 1j])
# Where the ground under a house is sampled, as x + iy in its radii: the centre and a ring.
FOOTPRINT = np.r_[0, 0.8 * _COMPASS / np.sqrt([1, 2] * 4)]


def frontages(
    town: Any, streets: tuple[np.ndarray, ...], grid: Grid
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the places beside a town's streets, the direction to the street, and its points."""
    centre, radius_m = complex(town.x, town.y), RADII_M[Site.BUILDING] * float(town.scale)
    starts, ends, widths_m = streets
    starts = unwrap_near(centre, starts, grid)
    steps = unwrap_near(0, ends - starts, grid)
    near = (portable.absolute(starts - centre) < town.radius_m + portable.absolute(steps)) & (
        steps != 0
    )
    starts, steps, widths_m = starts[near], steps[near], widths_m[near]
    count = min(int(2 * grid.cell_m / radius_m), 500) + 1
    shares = np.linspace(0, 1, count, endpoint=False)[:, None]
    outward = np.array([1j, -1j])[:, None, None] * steps / portable.absolute(steps)
    doors = starts + shares * steps
    places = doors + outward * (1.1 * radius_m + widths_m / 2)
    facings, doors = (np.broadcast_to(each, places.shape).ravel() for each in (-outward, doors))
    return places.ravel(), facings, doors


def _houses(
    town: Any, most: int, years: int, beside: tuple[np.ndarray, np.ndarray], siting: Siting
) -> dict[str, Any]:
    """Return the arguments of `Siting.add` for up to `most` houses on dry, even ground."""
    grid, arrays, random, (places, facings) = siting.fine, siting.arrays, siting.random, beside
    centre, radius_m = complex(town.x, town.y), RADII_M[Site.BUILDING] * float(town.scale)
    footprint = places[:, None] + radius_m * FOOTPRINT
    on_map = wrap_onto_map(clamp_to_map(footprint, grid), grid)
    z = siting.ground(on_map.ravel()).reshape(footprint.shape)
    fits = (np.ptp(z, axis=1) < UNEVEN_M * float(town.scale)) & (
        clamp_to_map(footprint, grid) == footprint
    ).all(axis=1)
    fits &= ~sample_at(arrays["water_depth"], grid, on_map).any(axis=1)
    away_m = portable.absolute(places - centre)
    fits &= away_m > SQUARE_M * float(town.scale) + radius_m
    fits &= away_m < float(town.radius_m) - 0.8 * radius_m
    jittered_m = away_m * random.uniform(0.85, 1.15, len(fits))
    order = np.flatnonzero(fits)[jittered_m[fits].argsort(kind="stable")]
    chosen = order[siting.plots.take(on_map[order, 0], radius_m, most)]
    variants = np.r_[0, random.integers(1, BUILDING_VARIANTS, len(chosen))][: len(chosen)]
    # A town that history founded gains its houses over the first half of the remaining years.
    growth = np.arange(len(chosen)) / most * (np.float32(years) - town.year) / 2
    return {
        "places": on_map[chosen, 0],
        "z": z[chosen].max(axis=1),
        "yaw": portable.angle(facings[chosen] * 1j),
        "variant": variants,
        "region": town.region,
        "year": NONE if town.year == NONE else np.floor(town.year + growth),
    }


def _run(
    settings: SiteSettings, history: HistorySettings, grid: Grid, seed: int, arrays: Arrays
) -> Arrays:
    if not len(SITES.read(arrays)):
        return {}
    siting = Siting(grid, arrays, seed, settings.size, within_towns=True)
    reserve_plots(siting)
    starts, ends, numbers = PATHS.steps(arrays)
    streets, towns = (starts, ends, PATHS.read(arrays).width_m[numbers]), siting.sites()
    for number, town in enumerate(towns):
        beside = frontages(town, streets, grid)[:2]
        houses = _houses(town, settings.buildings, history.years, beside, siting)
        siting.add(Site.BUILDING, **houses, owner=number)
    sites = siting.sites()
    sites.z[: len(towns)] = siting.ground(towns.x + 1j * towns.y)
    return {SITES.name: SITES.from_records(sites)}


BUILDINGS = Stage(
    id="sites.buildings",
    label="Buildings",
    seed_key="sites",
    run=_run,
    settings=(SiteSettings.only("buildings", "size"), HistorySettings.only("years")),
    reads=(PINS.name, *(name for name in READS if name not in ("reachable", *WALLS.names))),
    updates=(SITES.name,),
    cost=3,
    switch=any_of("regions.count", "history.peoples"),
)
