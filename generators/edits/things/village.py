"""Builds a village: finds its ground, lays out its streets and houses, and grades the land."""

from typing import NamedTuple

import numpy as np

from ...algorithms.mesh.surface import Facets
from ...algorithms.planar.distances import distance
from ...core import portable
from ...core.stage import Arrays
from ...gameplay.sites.buildings import FOOTPRINT, UNEVEN_M
from ...gameplay.villages.houses import Houses, plan_houses, variants_of, well_among, well_of
from ...gameplay.villages.streets import STEP_M, Street, StreetPlan, trimmed
from ...gameplay.villages.survey import STEEPEST_SLOPE, Survey
from ...schema.pavements import Surface
from ...schema.play_kinds import Site, Way
from ...schema.play_tables import NONE, PATHS, SITES, places_of
from ...schema.settlements import VILLAGE
from ...schema.site_sizes import RADII_M
from ...schema.species import SPECIES, Storey
from ...terrain.layers.settlements import Village
from ...terrain.layers.things import CannotPlace
from ..clearing import cleared
from ..draft import Change, Draft
from ..ground import kept_water
from ..worksite import Worksite
from .village_ground import Graded, VillageGround

# At scale 1: the least and the greatest radius, how far beyond it a road is joined, and how far
# beyond it other ground is looked for.
_SMALLEST_M, _LARGEST_M, _ROADS_M, _SEARCH_M = 25, 500, 50, 150
_FEWEST_HOUSES, _MOST_HOUSES = 3, 400
# How many other places are tried.
_TRIES = 3
# At scale 1: a house's floor is this high, so the ground may rise by as much behind it.
_SILL_M = 0.45
# The share of the trees and bushes between the houses that are left standing, and the scale of
# those trees, which are kept lower than the forest's.
_GARDEN_TREES, _GARDEN_SCALE = 0.35, 0.65
# Ground is suggested for a village if it has less slope than this, in degrees, over this width.
_FLAT_DEGREES, _FLAT_M = 10, 50


class _Layout(NamedTuple):
    ground: VillageGround
    well: complex
    streets: list[Street]
    houses: Houses
    graded: Graded
    # False if a road passes that no street could reach.
    is_joined: bool


def _lay_out(village: Village, ground: VillageGround, survey: Survey, seed: int) -> _Layout | None:
    size, random = survey.size, np.random.default_rng(seed)
    # A house for every 1,100 m² of the circle, at the usual density.
    share = (0.2 + 1.6 * village.density) * np.square(survey.radius_m / size) / 350
    count = int(np.clip(share, 2 * _FEWEST_HOUSES, _MOST_HOUSES))
    plan = StreetPlan(survey, random)
    is_joined = plan.grow(count * size * (19 - 9 * village.density))
    if (well := well_of(survey, plan.streets, plan.heart)) is None:
        return None
    houses = plan_houses(survey, plan.streets, well, count, village.density, random)
    houses = houses.take(~ground.is_wet(houses.footprints(size)).any(axis=1))
    # Houses that find no footing are given up, the worse half at a time, which may make room for
    # the others. The land is then graded afresh.
    while len(houses.places) >= _FEWEST_HOUSES:
        well = well_among(survey, plan.streets, houses, well)
        streets = trimmed(plan.streets, houses.doors, STEP_M * size)
        graded = ground.graded(houses, streets, well)
        uneven_m = np.ptp(ground.heights(graded, houses.footprints(size)), axis=1)
        if not len(failing_m := uneven_m[uneven_m >= UNEVEN_M * size]):
            return _Layout(ground, well, streets, houses, graded, is_joined)
        houses = houses.take(uneven_m < np.median(failing_m))
    return None


def _obstacle(survey: Survey) -> tuple[str, str]:
    """Return what most of a village's circle is, and what would help."""
    inside = survey.outward(survey.places) < 1
    is_dry = inside & ~survey.is_wet
    if is_dry.sum() < 0.15 * inside.sum():
        return "under water", "Move it onto land, or put a pad under it."
    if (is_dry & survey.is_barred).sum() > 0.5 * is_dry.sum():
        bar = max(survey.bars, key=lambda name: (is_dry & survey.bars[name]).sum())
        return f"mostly {bar}", "Move it to open ground."
    degrees = np.degrees(portable.arctan(np.median(survey.slope[is_dry]).astype(float)))
    if degrees < np.degrees(portable.arctan(STEEPEST_SLOPE / 3)):
        return "too cramped or uneven", "Make it larger, or move it to open ground."
    return (
        f"too steep, at about {degrees:.0f}°",
        "Move it to flatter ground, or put a pad under it.",
    )


def _nearest_flat(site: Worksite, centre: complex, beyond_m: float) -> str:
    """Return a sentence that names the nearest flat ground further off, if the map has any."""
    maps = site.maps(area := site.whole_map())
    is_unfit = (maps["slope"] > _FLAT_DEGREES) | (maps["water_depth"] > 0)
    if "ice_depth" in maps:
        is_unfit |= maps["ice_depth"] > 0
    y, x = np.nonzero(~area.widened(is_unfit, int(np.ceil(_FLAT_M / 2 / site.grid.cell_m))))
    places = (x + 1j * y) * site.grid.cell_m
    away_m = distance(places, centre, site.grid)
    if not (is_further := away_m > beyond_m).any():
        return ""
    nearest = places[is_further][away_m[is_further].argmin()]
    return f" There is flat ground at {site.describe(nearest)}."


def _find_layout(village: Village, site: Worksite, radius_m: float, size: float) -> _Layout:
    """Lay the village out where it was put, or else on the best ground a little way off."""

    def around(centre: complex, beyond_m: float) -> tuple[VillageGround, Survey]:
        ground = VillageGround(site, centre, radius_m + beyond_m * size, size)
        return ground, ground.survey(radius_m)

    centre = site.place(village.x_m, village.y_m)
    ground, survey = around(centre, _ROADS_M)
    if layout := _lay_out(village, ground, survey, site.seed):
        return layout
    (obstacle, advice), search_m = _obstacle(survey), radius_m + _SEARCH_M * size
    ground, survey = around(centre, _SEARCH_M)
    outward = survey.outward(survey.places) * (radius_m / search_m)
    score = survey.promise() * (outward < 1) * (1.5 - outward)
    for _ in range(_TRIES):
        if not score.any():
            break
        best = survey.places.flat[[score.argmax()]]
        moved = complex(ground.on_map(best)[0])
        if layout := _lay_out(village, *around(moved, _ROADS_M), site.seed):
            well = site.describe(complex(layout.ground.on_map(np.array([layout.well]))[0]))
            site.note(f"Its ground is {obstacle}, so it was built nearby, at {well}.")
            return layout
        score = score * (portable.absolute(survey.places - best) > 0.7 * radius_m)
    raise CannotPlace(
        f"The ground at {site.describe(centre)} is {obstacle}, and none within {search_m:.0f} m has"
        f" room for {_FEWEST_HOUSES} houses. {advice}{_nearest_flat(site, centre, search_m)}"
    )


def _site_rows(layout: _Layout, site: Worksite, size: float) -> np.ndarray:
    """Return the town's row and its houses'."""
    ground, well, _, houses, graded, _ = layout
    house_m, places = RADII_M[Site.BUILDING] * size, np.r_[well, houses.places]
    reach_m = portable.absolute(np.r_[houses.places, ground.centre] - well).max() + house_m
    z = ground.heights(graded, houses.footprints(size))
    z = np.maximum(z[:, 0], z.max(axis=1) - _SILL_M * size)
    on_map, count = ground.on_map(places), len(houses.places)
    return SITES.rows(
        kind=[Site.TOWN, *[Site.BUILDING] * count],
        x=on_map.real,
        y=on_map.imag,
        z=np.r_[ground.heights(graded, places[:1]), z],
        yaw=np.r_[0, portable.angle(houses.facings * 1j)],
        scale=size,
        radius_m=[reach_m, *[house_m] * count],
        variant=np.r_[VILLAGE, variants_of(houses, well, np.random.default_rng(site.seed))],
        owner=[NONE, *[site.next_row(SITES)] * count],
        region=site.sample("region", on_map[:1]) if "region" in site.draft.maps else 0,
        year=NONE,
    )


def _street_rows(layout: _Layout, site: Worksite) -> Arrays:
    ground, town, lines, grades = layout.ground, site.next_row(SITES), [], []
    for line, _, _ in layout.streets:
        on_map, z = ground.on_map(line), ground.heights(layout.graded, line)
        lines.append(np.c_[on_map.real, on_map.imag, z])
        steepest = (abs(np.diff(z)) / portable.absolute(np.diff(line))).max()
        grades.append(max(np.ceil(100 * steepest + 0.1) / 100, site.recipe["paths.max_grade"]))
    columns = {"kind": Way.STREET, "start": town, "end": town, "year": NONE, "max_grade": grades}
    widths_m = [each.width_m for each in layout.streets]
    return PATHS.to_arrays(lines, **columns, width_m=widths_m, surface=Surface.DIRT)


def _gardens(site: Worksite, before: Draft) -> Change:
    """Return the change that gives back the herbs, and some trees, between houses and streets."""
    after, (*_, clearing) = site.draft, site.draft.changes
    area, reach, lost = clearing.area, clearing.reach, {}
    for name in (each for each in clearing.plants if not SPECIES[each].is_stone):
        rows = before.plants[name][before.plants_on(name, area, reach)[0]]
        share = 1 if SPECIES[name].storey == Storey.HERBS else _GARDEN_TREES
        # The digits of a plant's yaw serve as a random number that stays with it.
        is_spared = rows[:, 3].astype(float) * 100 % 1 < share
        lost[name] = rows = rows[
            is_spared & ~np.isin(places_of(rows), places_of(clearing.plants[name]))
        ]
        rows[:, 2] = site.ground(places_of(rows))
        rows[:, 4] *= _GARDEN_SCALE if SPECIES[name].storey == Storey.CANOPY else 1
    spared = cleared(lost, after.tables, site.climate.context.arrays, site.grid)
    return Change(area, reach, {}, {n: np.r_[clearing.plants[n], e] for n, e in spared.items()})


def harm_to_houses(rows: Arrays, draft: Draft, facets: Facets | None) -> list[str]:
    """Return a warning if later layers have flooded or tilted the houses among a thing's rows."""
    sites = SITES.read(rows)
    if not len(houses := sites[sites.kind == Site.BUILDING]):
        return []
    places, depth = houses.x.astype(float) + 1j * houses.y, draft.maps["water_depth"]
    z = draft.ground(places[:, None] + houses.radius_m[:, None] * FOOTPRINT, facets)
    is_wet = depth[depth.grid.nearest(np.array([houses.y, houses.x]) / depth.grid.cell_m)] > 0
    count = np.count_nonzero(is_wet | (np.ptp(z, axis=1) > 1.5 * UNEVEN_M * houses.scale))
    return [
        f"A later layer floods or tilts {count} of its houses. Put the village after that layer, to"
        " have it built anew there."
    ] * bool(count)


def build_village(village: Village, site: Worksite) -> None:
    size, grid = site.recipe["sites.size"], site.grid
    if village.radius_m < _SMALLEST_M * size:
        raise CannotPlace(
            f"A radius of {village.radius_m:g} m has no room for a street and houses. Give it at"
            f" least {_SMALLEST_M * size:g} m."
        )
    # On a map that wraps, it must not meet itself.
    sides = (m for m, wraps in zip((grid.length_m, grid.width_m), grid.wrap, strict=True) if wraps)
    radius_m = min(village.radius_m, _LARGEST_M * size, *(0.4 * each for each in sides))
    if radius_m < village.radius_m:
        site.note(f"It was built within {radius_m:.0f} m, as large as a village gets here.")
    layout = _find_layout(village, site, radius_m, size)
    if not layout.is_joined:
        site.note("Water or steep ground keeps its streets from the road that passes it.")
    streets = _street_rows(layout, site) if layout.streets else {}
    site.add_rows({SITES.name: _site_rows(layout, site, size), **streets})
    built = np.concatenate([[layout.well], layout.houses.places, *(e.line for e in layout.streets)])
    before = site.draft
    site.lay(layout.ground.stroke(layout.graded, built), kept_water)
    site.apply(_gardens(site, before))
