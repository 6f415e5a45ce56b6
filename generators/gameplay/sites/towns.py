"""Chooses each region's hub, where its paths meet, and the best hubs for towns."""

import math

import numpy as np

from ...algorithms.planar.distances import distance, distance_transform
from ...algorithms.planar.polylines import sample_at
from ...core import portable
from ...core.errors import OrogenError
from ...core.fields import Field
from ...core.grid import Grid, blur, resample_nearest
from ...core.stage import Arrays, Stage, any_of
from ...schema.biomes import LANDS, Biome
from ...schema.play_kinds import Site
from ...schema.play_tables import NONE, REGIONS, SITES
from ...schema.protection import PROTECT_MASK
from ...schema.water import Water
from ..common.planning_grid import PlanningGrid, farthest_point_sampling
from ..pins.table import PINS, pinned, place_of
from ..regions.layout import borders
from .difficulty import terrain_difficulty
from .settings import SiteSettings


def town_radius_m(settings: SiteSettings) -> float:
    return settings.size * (24 + 7.5 * math.sqrt(settings.buildings))


def town_rows(
    plan: PlanningGrid, places: np.ndarray, radius_m: float, size: float, **columns: object
) -> np.ndarray:
    """Return rows of `SITES` for towns at some places.

    A town lies at the median height of its ground, but at least 0.5 m above the water nearby.
    """
    levels = []
    for place in places:
        away_m = distance(plan.places, place, plan.fine)
        near = away_m <= max(radius_m, away_m.min())
        shore_m = plan.height[near & (plan.wet > 0.03) & plan.land].max(initial=-np.inf)
        lowest_m = max(shore_m, plan.grid.base_m(plan.height)) + 0.5
        levels.append(max(np.median(plan.height[near]), lowest_m))
    given = {"x": places.real, "y": places.imag, "z": levels, "radius_m": radius_m, "scale": size}
    return SITES.rows(**given, kind=Site.TOWN, **columns)


def from_borders_m(region: np.ndarray, grid: Grid) -> np.ndarray:
    """Return each sample's distance to its region's border, the sea or a non-wrapping edge."""
    inner = region > 0
    inner.flat[np.concatenate(borders(region, inner, grid))] = False
    return distance_transform(inner, grid)


def _mainland_regions(plan: PlanningGrid) -> np.ndarray:
    """Return the field `region` without the sea and the islands."""
    grid, arrays = plan.fine, plan.arrays
    islands = plan.grid.wrap.close(plan.land & ~plan.mainland)
    labels, _ = grid.wrap.label(arrays["water_kind"] != Water.SEA)
    main = np.unique(plan.pick(labels)[plan.mainland])
    inside = np.isin(labels, main) & ~grid.wrap.open(resample_nearest(islands, grid.closed().shape))
    return arrays["region"] * inside


def _clear_of_pins(plan: PlanningGrid, radius_m: float) -> np.ndarray:
    """Return 1 where a town leaves room for the pinned sites, and near 0 elsewhere."""
    clear = np.ones(plan.grid.shape, np.float32)
    for _, pin in pinned(plan.arrays, Site.TOWN, Site.GATE, Site.DUNGEON):
        apart_m = radius_m + float(pin.radius_m) + 2 * plan.grid.cell_m
        clear[distance(plan.places, place_of(pin), plan.fine) < apart_m] = 1e-6
    return clear


def _start_and_towns(
    count: int, harshness: np.ndarray, hubs: np.ndarray, scores: np.ndarray, plan: PlanningGrid
) -> tuple[int, np.ndarray]:
    """Return the row of the starting region, and those of the regions whose hubs get a town."""
    held, starts = (_regions_of(plan, kind)[0].tolist() for kind in (Site.TOWN, Site.START))
    # Towns beyond the first in a region count too, but stand at no hub.
    count = min(max(count, len(held)) - len(held) + len(set(held)), len(hubs))
    held = list(dict.fromkeys(held))
    choices = starts or (held if held and len(held) == count else range(len(hubs)))
    start = min(choices, key=harshness.__getitem__)
    firsts = list(dict.fromkeys([start, *held] if len(held) < count else held))
    return start, farthest_point_sampling(hubs, scores, firsts, count, plan.fine)


def _regions_of(plan: PlanningGrid, kind: Site) -> tuple[np.ndarray, np.ndarray]:
    """Return the row of the region of each pinned site of a kind, and its place."""
    places = np.array([place_of(pin) for _, pin in pinned(plan.arrays, kind)], complex)
    return sample_at(plan.arrays["region"], plan.fine, places).astype(int) - 1, places


def _run(settings: SiteSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    plan, regions, radius_m = (
        PlanningGrid(grid, arrays),
        REGIONS.read(arrays),
        town_radius_m(settings),
    )
    field = _mainland_regions(plan)
    region, floor = plan.pick(field) * plan.mainland, plan.mean(arrays["region_floor"])
    within_m, ground = from_borders_m(region, plan.grid), plan.town_suitability(radius_m)
    openness = 1 - 0.3 * blur(plan.mean(arrays["forest"]), radius_m, plan.grid)
    dry = plan.pick(arrays["water_kind"]) == Water.NONE
    suitability = (ground + 1e-4) * openness * (0.2 + floor) * dry * _clear_of_pins(plan, radius_m)
    biomes, spots = plan.pick(arrays["biome"]), np.empty(len(regions), int)
    for number, row in enumerate(regions):
        if not len(own := np.flatnonzero((region == number + 1) & (suitability > 0))):
            raise OrogenError(
                f"Region {number + 1} of {len(regions)} has no dry ground on the main land. Lower"
                " regions.count, raise the resolution or try another seed."
            )
        spots[number] = own[(suitability.flat[own] * (within_m.flat[own] + 1)).argmax()]
        counts = np.bincount(biomes.flat[own], minlength=len(Biome))
        if "work.region_biome" not in arrays:
            row.biome = max(LANDS, key=counts.__getitem__)
        row.base_m = portable.mean(plan.height.flat[own], weights=floor.flat[own] + 1e-6)
    hubs = plan.places.flat[spots]
    # The first town that is pinned in a region is its hub.
    held, pins = _regions_of(plan, Site.TOWN)
    firsts = np.unique(held, return_index=True)[1]
    hubs[held[firsts]], spots[held[firsts]] = pins[firsts], plan.index(pins[firsts])
    regions.x, regions.y = hubs.real, hubs.imag
    harshness, scores = terrain_difficulty(regions) - 0.3 * ground.flat[spots], ground.flat[spots]
    start, towns = _start_and_towns(settings.towns, harshness, hubs, scores + 1e-6, plan)
    places = np.r_[hubs[towns], np.delete(pins, firsts)]
    columns = {"score": ground.flat[plan.index(places)], "year": NONE, "owner": NONE}
    columns["region"] = np.r_[towns, np.delete(held, firsts)] + 1
    return {
        "region": field,
        "work.unmasked_region": arrays["region"],
        REGIONS.name: REGIONS.from_records(regions),
        SITES.name: town_rows(plan, places, radius_m, settings.size, **columns),
        "work.start_region": np.array([start], np.float32),
    }


TOWNS = Stage(
    id="sites.towns",
    label="Towns",
    seed_key="sites",
    run=_run,
    settings=(SiteSettings.only("towns", "buildings", "size"),),
    reads=(
        *("height", "water_depth", "water_kind", "forest", "biome", "region_floor"),
        *("work.region_biome", PINS.name, PROTECT_MASK),
    ),
    updates=("region", REGIONS.name),
    creates=(
        *SITES.fields,
        Field(
            "work.unmasked_region",
            "`region` before the sea and the islands are set to 0",
            dtype=np.uint8,
        ),
        Field("work.start_region", "The row of the region in which the player starts", shape=(1,)),
    ),
    cost=5,
    switch=any_of("regions.count"),
)
