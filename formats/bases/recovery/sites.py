"""Recovers a world's sites and regions from its props, maps and legends."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from ....generators.algorithms.planar.distances import distance
from ....generators.core.grid import Grid
from ....generators.core.stage import Arrays
from ....generators.gameplay.sites.difficulty import grade_regions
from ....generators.gameplay.sites.towns import town_radius_m
from ....generators.gameplay.strategy.provinces import province_field
from ....generators.pipeline.recipe import Recipe
from ....generators.schema.biomes import Biome
from ....generators.schema.caves import PASSAGES
from ....generators.schema.play_kinds import Resource, Site, Way
from ....generators.schema.play_tables import NONE, PATHS, PROVINCES, REGIONS, SITES, places_of
from ....generators.schema.site_sizes import RADII_M
from .lines import at_places, nearest, poses_of


def recover_sites(remains: Arrays, arrays: Arrays, recipe: Recipe, period: Grid) -> Arrays:
    """Return `SITES` in their former order, without owners and scores."""
    rows, numbers = [], []
    for kind in Site:
        poses = poses_of(remains, kind.key, period)
        # A herd's first animal stands on its site.
        poses = poses[np.unique(poses.site, return_index=True)[1]]
        radius_m = RADII_M[kind] * poses.scale_x
        if kind == Site.TOWN:
            radius_m = town_radius_m(recipe.section("sites"))
        columns = {name: poses[name] for name in ("x", "y", "z", "yaw", "variant", "year")}
        if "region" in arrays:
            columns["region"] = at_places(arrays["region"], period, poses.x + 1j * poses.y)
        rows.append(
            SITES.rows(**columns, kind=kind, scale=poses.scale_x, radius_m=radius_m, owner=NONE)
        )
        numbers.append(poses.site)
    table = np.vstack(rows)[np.argsort(np.concatenate(numbers), kind="stable")]
    return {SITES.name: table} if len(table) else {}


def _nearest_line(places: np.ndarray, table: Any, arrays: Arrays, period: Grid) -> np.ndarray:
    rows = table.read(arrays)
    numbers = np.r_[np.arange(len(rows)).repeat(rows.length.astype(int)), NONE]
    return numbers[nearest(places, places_of(table.points(arrays)), period)]


def with_owners(arrays: Arrays, period: Grid) -> Arrays:
    """Return `SITES` with each site's `owner`, found by where it stands."""
    if not len(sites := SITES.read(arrays)):
        return {}
    places, towns = sites.x + 1j * sites.y, np.flatnonzero(sites.kind == Site.TOWN)
    own = sites.kind == Site.FACTION
    sites.owner[own] = sites.variant[own] = np.arange(own.sum())
    own = sites.kind == Site.BUILDING
    sites.owner[own] = np.r_[towns, NONE][nearest(places[own], places[towns], period)]
    own = sites.kind == Site.GATE
    sites.owner[own] = _nearest_line(places[own], PATHS, arrays, period)
    own = (sites.kind == Site.DUNGEON) & (sites.variant == 1)
    sites.owner[own] = _nearest_line(places[own], PASSAGES, arrays, period)
    if "people" in arrays:
        own = (sites.kind == Site.TOWN) & (sites.year != NONE)
        sites.owner[own] = at_places(arrays["people"], period, places[own]).astype(int) - 1
    variants = np.r_[PROVINCES.read(arrays).variant, NONE]
    for resource, layer in np.ndindex(len(Resource), 2):
        if (name := province_field(Resource(resource), layer)) in arrays:
            province = at_places(arrays[name], period, places).astype(int) - 1
            own = (sites.kind == Resource(resource).site) & (variants[province] == sites.variant)
            sites.owner[own] = province[own]
    return {SITES.name: SITES.from_records(sites)}


def recover_regions(labels: Any, arrays: Arrays, recipe: Recipe, period: Grid) -> Arrays:
    """Return `REGIONS`, graded again. A region's hub is where its paths end, or else its middle."""
    if "region" not in arrays:
        return {}
    region, biomes = arrays["region"], {each.label: each for each in Biome}
    names = [label.partition(" ")[2] for label, _ in labels["region"][1:]]
    regions = REGIONS.records(REGIONS.rows(biome=[biomes[name] for name in names]))
    for number, row in enumerate(regions, start=1):
        if len((at := np.nonzero(region == number))[0]):
            middle = np.hypot(*(each - each.mean() for each in at)).argmin()
            row.y, row.x = (each[middle] * period.cell_m for each in at)
            row.base_m = np.average(arrays["height"][at], weights=arrays["region_floor"][at] + 1e-6)
    lengths_m = np.zeros((len(regions), len(regions)))
    for path, line in zip(PATHS.read(arrays), PATHS.lines(arrays), strict=True):
        if path.kind == Way.PATH and path.start and path.end:
            ends, places = [int(path.start) - 1, int(path.end) - 1], places_of(line)
            regions.x[ends], regions.y[ends], _ = line[[0, -1]].T
            lengths_m[tuple(ends)] = distance(places[1:], places[:-1], period).sum() + 1e-3
    regions.z = at_places(arrays["height"], period, hubs := regions.x + 1j * regions.y)
    starts = (sites := SITES.read(arrays))[sites.kind == Site.START]
    if len(starts) and connected_components(lengths_m, directed=False)[0] == 1:
        first = int(starts.region[0]) - 1 if starts.region[0] else 0
        grade_regions(regions, lengths_m, first, recipe["sites.locks"])
    regions.difficulty = at_places(arrays["difficulty"], period, hubs)
    return {REGIONS.name: REGIONS.from_records(regions)}
