"""Chooses the place in each region where its paths meet, and the best of those for towns."""

import numpy as np

from ..biomes.kinds import LANDS, Biome
from ..erosion.settings import PROTECT_MASK
from ..errors import OrogenError
from ..grid import Grid, blur, nearest
from ..play.distances import apart, room_m
from ..play.kinds import Site
from ..play.survey import Survey, spaced_out
from ..play.tables import NONE, REGIONS, SITES
from ..regions.layout import borders
from ..stage import NOTHING, Arrays, Stage
from ..water.kinds import Water
from .difficulty import hardship
from .settings import SiteSettings

_WRITES = ("region", "work.regions", REGIONS.name, SITES.name, "work.start")


def town_radius_m(settings: SiteSettings) -> float:
    return settings.size * (24 + 7.5 * settings.buildings**0.5)


def town_rows(
    survey: Survey, spots: np.ndarray, radius_m: float, size: float, **columns: object
) -> np.ndarray:
    """Return towns at flat indices of a survey, each at the usual height of its ground."""
    places, levels = survey.places.flat[spots], []
    for place in places:
        near = apart(survey.places, place, survey.fine) <= radius_m
        shore_m = survey.height[near & (survey.wet > 0.03) & survey.land].max(initial=-np.inf)
        lowest_m = max(shore_m, survey.grid.base_m(survey.height)) + 0.5
        levels.append(max(np.median(survey.height[near]), lowest_m))
    given = {"x": places.real, "y": places.imag, "z": levels, "radius_m": radius_m, "scale": size}
    return SITES.rows(**given, kind=Site.TOWN, **columns)


def from_borders_m(region: np.ndarray, grid: Grid) -> np.ndarray:
    """Return how far each sample lies within its region."""
    inner = region > 0
    inner.flat[np.concatenate(borders(region, inner, grid))] = False
    return room_m(inner, grid)


def _on_mainland(survey: Survey) -> np.ndarray:
    """Return the field `region` without the sea and the islands."""
    grid, arrays = survey.fine, survey.arrays
    islands = survey.grid.wrap.close(survey.land & ~survey.mainland)
    labels, _ = grid.wrap.label(arrays["water_kind"] != Water.SEA)
    main = np.unique(survey.pick(labels)[survey.mainland])
    inside = np.isin(labels, main) & ~grid.wrap.open(nearest(islands, grid.closed().shape))
    return arrays["region"] * inside


def _run(settings: SiteSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    if not arrays[REGIONS.name].size:
        return dict.fromkeys(_WRITES, NOTHING)
    survey, regions, radius_m = Survey(grid, arrays), REGIONS.read(arrays), town_radius_m(settings)
    field = _on_mainland(survey)
    region, floor = survey.pick(field) * survey.mainland, survey.mean(arrays["region_floor"])
    within_m, ground = from_borders_m(region, survey.grid), survey.building_ground(radius_m)
    openness = 1 - 0.3 * blur(survey.mean(arrays["forest"]), radius_m, survey.grid)
    dry = survey.pick(arrays["water_kind"]) == Water.NONE
    merit = (ground + 1e-4) * openness * (0.2 + floor) * dry
    biomes, spots = survey.pick(arrays["biome"]), np.empty(len(regions), int)
    for number, row in enumerate(regions):
        if not len(own := np.flatnonzero((region == number + 1) & (merit > 0))):
            raise OrogenError(
                f"Region {number + 1} of {len(regions)} has no dry ground on the main land. Lower"
                " regions.count, raise the resolution or try another seed."
            )
        spots[number] = own[(merit.flat[own] * (within_m.flat[own] + 1)).argmax()]
        counts = np.bincount(biomes.flat[own], minlength=len(Biome))
        if not arrays["work.region_biome"].size:
            row.biome = max(LANDS, key=counts.__getitem__)
        row.base_m = np.average(survey.height.flat[own], weights=floor.flat[own] + 1e-6)
    hubs = survey.places.flat[spots]
    regions.x, regions.y = hubs.real, hubs.imag
    start = int((hardship(regions) - 0.3 * ground.flat[spots]).argmin())
    count = min(settings.towns, len(hubs))
    towns = spaced_out(hubs, ground.flat[spots] + 1e-6, start, count, grid)
    columns = {"region": towns + 1, "score": ground.flat[spots[towns]], "year": NONE, "owner": NONE}
    return {
        "region": field,
        # The same, running on over the sea.
        "work.regions": arrays["region"],
        REGIONS.name: REGIONS.stored(regions),
        SITES.name: town_rows(survey, spots[towns], radius_m, settings.size, **columns),
        "work.start": np.array([start], np.float32),
    }


TOWNS = Stage(
    "sites",
    SiteSettings,
    (
        *("height", "water_depth", "water_kind", "forest", "biome", "region", "region_floor"),
        *("work.region_biome", REGIONS.name, PROTECT_MASK),
    ),
    _WRITES,
    _run,
    lambda settings: (settings.towns, settings.buildings, settings.size),
)
