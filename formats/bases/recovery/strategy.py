"""Recovers a strategy map's cells, provinces, peoples and homes from its maps and legends."""

from typing import Any

import numpy as np

from ....generators.core.grid import Grid
from ....generators.core.seeds import derive_seed
from ....generators.core.stage import Arrays
from ....generators.gameplay.strategy.cells import CELL_STAGE, mean_by_cell
from ....generators.gameplay.strategy.history import border_arrays
from ....generators.gameplay.strategy.provinces import province_field
from ....generators.gameplay.strategy.starts import home_grounds
from ....generators.pipeline.recipe import Recipe
from ....generators.schema.play_kinds import VARIANTS, Resource, Site
from ....generators.schema.play_tables import CELLS, FACTIONS, NONE, PEOPLES, PROVINCES, SITES
from ....generators.schema.water import Water
from .lines import at_places


def _opened(arrays: Arrays, period: Grid) -> dict[str, np.ndarray]:
    maps = {name: period.wrap.open(each) for name, each in arrays.items() if "." not in name}
    return {**arrays, **maps}


def _most_common(cell: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """Return the commonest of some values in each cell, or NONE for a cell without any."""
    pairs, votes = np.unique(np.c_[cell, values], axis=0, return_counts=True)
    pairs, found = pairs[np.argsort(votes, kind="stable")], np.full(count, NONE, np.float32)
    found[pairs[:, 0].astype(int)] = pairs[:, 1]
    return found


def recover_cells(arrays: Arrays, recipe: Recipe, period: Grid) -> Arrays:
    """Return the cells, whose layout follows from the seed alone, and any peoples and borders."""
    if "cell" not in arrays:
        return {}
    seed, opened = derive_seed(recipe["seed"], CELL_STAGE.seed_key), _opened(arrays, period)
    made = CELL_STAGE.run(recipe.section("cells"), period, seed, opened)
    cells, found = CELLS.read(made), {"cell": period.wrap.close(made["cell"])}
    if "people" in arrays:
        ashore = opened["water_kind"] != Water.SEA
        cell, people = made["cell"][ashore], opened["people"][ashore].astype(int) - 1
        cells.people = _most_common(cell, people, len(cells))
        cells.year = _most_common(cell, opened["settled"][ashore], len(cells))
        cells.year[cells.people == NONE] = NONE
        numbers = np.arange(recipe["history.peoples"])[:, None]
        first = np.where(cells.people == numbers, cells.year, np.inf).argmin(axis=1)
        found[PEOPLES.name] = PEOPLES.rows(cell=first, **{n: cells[n][first] for n in "xyz"})
        found |= border_arrays(cells, period, opened)
    return found | {CELLS.name: CELLS.from_records(cells)}


def recover_provinces(labels: Any, arrays: Arrays, recipe: Recipe) -> Arrays:
    """Return `PROVINCES`, each seated in the cell that is nearest to its middle."""
    sets = [(each, n) for each in Resource for n in (0, 1) if province_field(each, n) in arrays]
    cells, rows = CELLS.read(arrays), list[np.ndarray]()
    places = cells.x + 1j * cells.y
    for resource, layer in sets:
        names, field = [each.name for each in VARIANTS[resource]], province_field(resource, layer)
        for _ in range(recipe["resources.provinces"]):
            number = len(rows) + 1
            share = mean_by_cell(arrays["cell"], arrays[field] == number, len(cells))
            middle = np.average(places, weights=share + 1e-9)
            seat = cells[np.where(share >= share.max() / 2, abs(places - middle), np.inf).argmin()]
            variant = names.index(labels[field][number][0].lower())
            columns = {"resource": resource, "layer": layer, "variant": variant}
            rows.append(PROVINCES.rows(**columns, x=seat.x, y=seat.y, z=seat.z))
    return {PROVINCES.name: np.vstack(rows)} if rows else {}


def recover_factions(arrays: Arrays, recipe: Recipe, period: Grid) -> Arrays:
    """Return `FACTIONS`, with each home measured again."""
    sites = SITES.read(arrays)
    if "home" not in arrays or not len(starts := np.flatnonzero(sites.kind == Site.FACTION)):
        return {}
    opened, radius_m = _opened(arrays, period), recipe["factions.home_m"]
    nodes = sites[sites.kind >= Site.GRASS_NODE]
    homes = [opened["home"][ground] for ground in home_grounds(opened, period, radius_m)]
    homes.append(at_places(opened["home"], period, nodes.x + 1j * nodes.y))
    own = at_places(opened["home"], period, sites.x[starts] + 1j * sites.y[starts])
    land, water, resources = (np.bincount(each, minlength=256)[own] for each in homes)
    areas = {"land_m2": land * period.cell_m**2, "water_m2": water * period.cell_m**2}
    return {
        FACTIONS.name: FACTIONS.rows(site=starts, home_m=radius_m, resources=resources, **areas)
    }
