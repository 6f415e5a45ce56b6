"""Chooses each region's hub, where its paths meet, and the best hubs for towns."""

import math

import numpy as np

from ...algorithms.planar.distances import distance, distance_transform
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
from ..regions.layout import borders
from .difficulty import terrain_difficulty
from .settings import SiteSettings


def town_radius_m(settings: SiteSettings) -> float:
    return settings.size * (24 + 7.5 * math.sqrt(settings.buildings))


def town_rows(
    plan: PlanningGrid, spots: np.ndarray, radius_m: float, size: float, **columns: object
) -> np.ndarray:
    """Return rows of `SITES` for towns at flat indices of the planning grid.

    A town lies at the median height of its ground, but at least 0.5 m above the water nearby.
    """
    places, levels = plan.places.flat[spots], []
    for place in places:
        near = distance(plan.places, place, plan.fine) <= radius_m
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
    suitability = (ground + 1e-4) * openness * (0.2 + floor) * dry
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
    regions.x, regions.y = hubs.real, hubs.imag
    start = int((terrain_difficulty(regions) - 0.3 * ground.flat[spots]).argmin())
    count = min(settings.towns, len(hubs))
    towns = farthest_point_sampling(hubs, ground.flat[spots] + 1e-6, start, count, grid)
    columns = {"region": towns + 1, "score": ground.flat[spots[towns]], "year": NONE, "owner": NONE}
    return {
        "region": field,
        "work.unmasked_region": arrays["region"],
        REGIONS.name: REGIONS.from_records(regions),
        SITES.name: town_rows(plan, spots[towns], radius_m, settings.size, **columns),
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
        *("work.region_biome", PROTECT_MASK),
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
