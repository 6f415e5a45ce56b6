"""Peoples arise where they can farm, and spread from cell to cell (after Diamond 1997).

Crops and herds move readily within a climate and poorly into another, and so do their keepers.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from ...algorithms.planar.distances import distance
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

# Nobody settles where the living is less than this share of the best.
_BARREN = 0.1
# Differences of climate that count alike: in degrees, and in the logarithm of the rain.
_STEP_C, _STEP_RAIN = 1.0, 0.25


def _food(plan: PlanningGrid, *resources: Resource) -> np.ndarray:
    """Return the best that the provinces offer. Without provinces, it is alike everywhere."""
    rows = PROVINCES.read(plan.arrays)
    foods = np.array([0, *(VARIANTS[Resource(int(e.resource))][int(e.variant)].food for e in rows)])
    names = (province_field(each, layer) for each in resources for layer in (0, 1))
    found = [foods[plan.pick(plan.arrays[name])] for name in names if name in plan.arrays]
    return np.max(found, axis=0) if found else np.full(plan.grid.shape, 0.6)


def livelihood(plan: PlanningGrid) -> np.ndarray:
    """Return how well crops, animals and water feed a people at each sample, from 0 to 1."""
    arrays, grid = plan.arrays, plan.grid
    warmth, moisture = plan.pick(arrays["temperature"]), plan.pick(arrays["moisture"])
    fresh = plan.mean(arrays["water_kind"] > Water.SEA)
    water = smoothstep(0, 0.06, blur(fresh, 2.5 * grid.cell_m, grid))
    fields = smoothstep(2, 12, warmth) * smoothstep(0.4, 0.05, plan.steepness)
    crops = fields * np.maximum(smoothstep(0.1, 0.45, moisture), water)
    crops *= 0.3 + 0.7 * _food(plan, Resource.GRASS, Resource.BUSH, Resource.TREE)
    animals = smoothstep(-6, 4, warmth) * smoothstep(0.7, 0.2, plan.steepness)
    animals *= smoothstep(0.03, 0.2, moisture) * (0.3 + 0.7 * _food(plan, Resource.ANIMAL))
    return (0.6 * crops + 0.4 * animals) * (0.6 + 0.4 * water) * plan.mainland


def crossing_times(
    cells: Any, pairs: np.ndarray, living: np.ndarray, away_m: np.ndarray, inertia: float
) -> np.ndarray:
    """Return how long a people takes from the first cell of each pair to the second."""
    warmth, rain = cells.temperature_c / _STEP_C, np.log(cells.rain_mm.clip(10)) / _STEP_RAIN
    contrast = np.hypot(np.diff(warmth[pairs])[:, 0], np.diff(rain[pairs])[:, 0])
    return away_m * (1 + 12 * inertia * contrast) / (living[pairs[:, 1]] + 0.05) + 1e-6


def settle(
    settings: HistorySettings, plan: PlanningGrid, cells: Any, fed: np.ndarray, seed: int
) -> np.ndarray:
    """Fill in each cell's people and year, and return the cells in which the peoples arose."""
    cell = plan.pick(plan.arrays["cell"])
    count = len(cells)
    random = np.random.default_rng(seed)
    living = mean_by_cell(cell[plan.mainland], fed[plan.mainland], count)
    places = cells.x + 1j * cells.y
    living *= living > _BARREN * living.max()
    if (habitable := np.count_nonzero(living)) < settings.peoples:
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
    times = crossing_times(cells, pairs, living, away_m, settings.inertia)
    graph = sparse.csr_matrix(
        (times * random.uniform(0.7, 1.4, len(times)), tuple(pairs.T)), (count,) * 2
    )
    # A pocket between cliffs is no place to begin.
    lands = connected_components(graph)[1]
    sizes = np.bincount(lands, living > 0)
    merit = (living * (sizes[lands] / sizes.max())) ** 2 * random.uniform(0.7, 1, count)
    fine, first = plan.fine, int(merit.argmax())
    cradles = farthest_point_sampling(places, merit, first, settings.peoples, fine, fine.size_m)
    time, _, source = dijkstra(graph, indices=cradles, min_only=True, return_predecessors=True)
    last = np.quantile(time[np.isfinite(time) & (living > 0)], settings.reach)
    # Barren land is crossed, but not held.
    held = (time <= last) & (living > 0)
    people = np.full(count, NONE)
    people[cradles] = np.arange(len(cradles))
    cells.people[held] = people[source[held]]
    cells.year[held] = np.ceil(settings.years * time[held] / max(last, 1e-9) - 1e-6)
    return cradles
