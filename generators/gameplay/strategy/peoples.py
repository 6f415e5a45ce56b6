"""Peoples arise where they can farm, and spread from cell to cell (after Diamond 1997).

Crops and livestock move readily within a climate and poorly into another, and so do their keepers.
A cell goes to the people that arrives first (Dijkstra's algorithm). One step takes:

    time     = u * d * (1 + 12 * inertia * contrast) / (food + 0.05)
    contrast = hypot(dT / _TEMPERATURE_SCALE_C, d(ln P) / _LOG_RAIN_SCALE)

    d     the distance between the cells' centres in metres
    food  the next cell's food supply, from 0 to 1
    dT    the difference in temperature in degrees Celsius
    P     the rain in mm
    u     a uniform random factor from 0.7 to 1.4

Times are then scaled so that the fraction `reach` of the habitable cells that can be reached is
settled in the last year. Peoples keep to the mainland, cross no slope of 0.8 or more, and cross the
edges that wrap. The source gives the idea only: the formulas and constants are set by eye.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from ...algorithms.planar.distances import distance
from ...core import portable
from ...core.errors import OrogenError
from ...core.grid import blur, smoothstep
from ...schema.play_kinds import VARIANTS, Resource
from ...schema.play_tables import NONE, PROVINCES
from ...schema.water import Water
from ..common.planning_grid import PlanningGrid, farthest_point_sampling
from ..common.strategy_settings import HistorySettings
from ..regions.layout import borders
from .cells import mean_by_cell
from .provinces import province_field

# Nobody settles a cell whose food supply is under this fraction of the best cell's.
_BARREN = 0.1
# The differences in temperature and in ln(rain) that each count as a contrast of 1.
_TEMPERATURE_SCALE_C, _LOG_RAIN_SCALE = 1.0, 0.25


def _food(plan: PlanningGrid, *resources: Resource) -> np.ndarray:
    """Return the best food value of these resources at each sample, or 0.6 without provinces."""
    rows = PROVINCES.read(plan.arrays)
    foods = np.array([0, *(VARIANTS[Resource(int(e.resource))][int(e.variant)].food for e in rows)])
    names = (province_field(each, layer) for each in resources for layer in (0, 1))
    found = [foods[plan.pick(plan.arrays[name])] for name in names if name in plan.arrays]
    return np.max(found, axis=0) if found else np.full(plan.grid.shape, 0.6)


def food_supply(plan: PlanningGrid) -> np.ndarray:
    """Return how well crops, animals and water feed a people at each sample, from 0 to 1."""
    arrays, grid = plan.arrays, plan.grid
    temperature, moisture = plan.pick(arrays["temperature"]), plan.pick(arrays["moisture"])
    fresh = plan.mean(arrays["water_kind"] > Water.SEA)
    water = smoothstep(0, 0.06, blur(fresh, 2.5 * grid.cell_m, grid))
    fields = smoothstep(2, 12, temperature) * smoothstep(0.4, 0.05, plan.steepness)
    crops = fields * np.maximum(smoothstep(0.1, 0.45, moisture), water)
    crops *= 0.3 + 0.7 * _food(plan, Resource.GRASS, Resource.BUSH, Resource.TREE)
    animals = smoothstep(-6, 4, temperature) * smoothstep(0.7, 0.2, plan.steepness)
    animals *= smoothstep(0.03, 0.2, moisture) * (0.3 + 0.7 * _food(plan, Resource.ANIMAL))
    return (0.6 * crops + 0.4 * animals) * (0.6 + 0.4 * water) * plan.mainland


def crossing_times(
    cells: Any, pairs: np.ndarray, cell_food: np.ndarray, away_m: np.ndarray, inertia: float
) -> np.ndarray:
    """Return the relative time to spread from the first cell of each pair to the second."""
    temperature, rain = (
        cells.temperature_c / _TEMPERATURE_SCALE_C,
        portable.log(cells.rain_mm.clip(10)) / _LOG_RAIN_SCALE,
    )
    contrast = portable.hypot(np.diff(temperature[pairs])[:, 0], np.diff(rain[pairs])[:, 0])
    return away_m * (1 + 12 * inertia * contrast) / (cell_food[pairs[:, 1]] + 0.05) + 1e-6


def settle(
    settings: HistorySettings, plan: PlanningGrid, cells: Any, food: np.ndarray, seed: int
) -> np.ndarray:
    """Fill in each cell's people and year, and return the cells in which the peoples arose."""
    cell = plan.pick(plan.arrays["cell"])
    count = len(cells)
    random = np.random.default_rng(seed)
    cell_food = mean_by_cell(cell[plan.mainland], food[plan.mainland], count)
    places = cells.x + 1j * cells.y
    cell_food *= cell_food > _BARREN * cell_food.max()
    if (habitable := np.count_nonzero(cell_food)) < settings.peoples:
        raise OrogenError(
            f"{habitable} of the {plan.land.mean() * count:.0f} cells of land can feed a people,"
            f" too few for {settings.peoples}. Lower history.peoples, raise cells.count, or make"
            " the land larger, warmer or wetter."
        )
    sides = borders(cell, plan.mainland & (plan.steepness < 0.8), plan.grid)
    pairs = np.unique(cell.flat[sides[0]].astype(np.int64) * count + cell.flat[sides[1]])
    pairs = np.column_stack(np.divmod(pairs, count))
    pairs = np.vstack([pairs, pairs[:, ::-1]])
    away_m = distance(places[pairs[:, 0]], places[pairs[:, 1]], plan.fine)
    times = crossing_times(cells, pairs, cell_food, away_m, settings.inertia)
    graph = sparse.csr_matrix(
        (times * random.uniform(0.7, 1.4, len(times)), tuple(pairs.T)), (count,) * 2
    )
    # Favour origins in large connected areas over pockets between cliffs.
    components = connected_components(graph)[1]
    sizes = np.bincount(components, cell_food > 0)
    score = (cell_food * (sizes[components] / sizes.max())) ** 2 * random.uniform(0.7, 1, count)
    fine, first = plan.fine, int(score.argmax())
    origins = farthest_point_sampling(places, score, first, settings.peoples, fine, fine.size_m)
    time, _, source = dijkstra(graph, indices=origins, min_only=True, return_predecessors=True)
    last = portable.quantile(time[np.isfinite(time) & (cell_food > 0)], settings.reach)
    # Barren land is crossed, but not held.
    held = (time <= last) & (cell_food > 0)
    people = np.full(count, NONE)
    people[origins] = np.arange(len(origins))
    cells.people[held] = people[source[held]]
    cells.year[held] = np.ceil(settings.years * time[held] / max(last, 1e-9) - 1e-6)
    return origins
