"""Joins places with curving lines, each over the cheapest pass between two of them."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet

from ...algorithms.noise.perlin import perlin
from ...algorithms.planar.distances import distance_transform
from ...algorithms.planar.least_cost import BARRED, cost_distance
from ...algorithms.planar.polylines import clamp_to_map, resample, smooth
from ...core.grid import Grid, blur, smoothstep
from ...core.seeds import derive
from ...schema.play_kinds import Way
from ...schema.play_tables import NONE
from ...schema.protection import protected
from ...schema.water import Water
from ...terrain.water.meanders import without_loops
from ..common.planning_grid import PlanningGrid
from ..regions.layout import borders
from .contouring import contoured
from .settings import PathSettings

# What a step costs beyond one on open ground.
_RIVER_TOLL, _LAKE_TOLL, _SHORE_TOLL, _PROTECTED_TOLL = 60, 80, 25, 1000
# A way that costs this many times the usual one is only made if there is no other.
_DEAREST = 3.5


class Route(NamedTuple):
    line: np.ndarray
    kind: Way
    start: int
    end: int
    year: float = NONE


def _tolls(settings: PathSettings, plan: PlanningGrid, seed: int) -> np.ndarray:
    grid = plan.grid
    whim = np.tanh(perlin(grid, seed, max(grid.size_m / 26, 5 * grid.cell_m), 2))
    toll = np.exp(1.5 * settings.curves * whim) + 3 * plan.steepness.clip(max=3) ** 2
    wet = plan.arrays["water_kind"] != Water.NONE
    banks = ndimage.maximum_filter(wet, 3, mode=plan.fine.wrap.modes())
    # In a gorge, all else is so dear that a way would otherwise run along the river.
    gorges = smoothstep(0.15, 0.55, blur(plan.steepness, 3 * grid.cell_m, grid))
    toll += _RIVER_TOLL * (0.12 + gorges) * (np.minimum(2 * plan.mean(banks), 1) + plan.wet)
    toll += _LAKE_TOLL * (plan.pick(plan.arrays["water_kind"]) == Water.LAKE)
    toll += _PROTECTED_TOLL * protected(grid, plan.arrays)
    return np.where(plan.mainland, toll, BARRED)


def _sway(settings: PathSettings, plan: PlanningGrid, hubs: np.ndarray, seed: int) -> np.ndarray:
    """Return how far a way strays on level, dry ground, where the cheapest is a straight line."""
    grid, cell_m = plan.grid, plan.grid.cell_m
    east, north = (perlin(grid, derive(seed, axis), 17 * cell_m, 2, 0.3) for axis in "xy")
    free = (plan.dry_m > 0) & (plan.steepness < 1.5 * settings.max_grade)
    free.flat[plan.index(hubs)] = False
    leeway = smoothstep(
        0.5 * cell_m, 6 * cell_m, blur(distance_transform(free, grid), cell_m, grid)
    )
    leeway.flat[plan.index(hubs)] = 0
    return 2 * settings.curves * cell_m * leeway * (np.tanh(east) + 1j * np.tanh(north))


def _chosen(
    costs: dict[tuple[int, int], float], homes: np.ndarray, linked: int, loops: float
) -> list[tuple[int, int]]:
    """Return the cheapest pairs that join all, and a share of the others."""
    joined, needed, spare = DisjointSet(range(len(homes))), [], []
    for hub in range(linked):
        joined.merge(0, hub)
    usual = np.median(list(costs.values())) if costs else 0
    # Where paths join the regions already, another way across a border would get round a gate.
    abroad = {(a, b) for a, b in costs if linked and homes[a] != homes[b]}
    for pair in sorted(costs, key=lambda pair: (pair in abroad, costs[pair])):
        if joined.merge(*pair):
            needed.append(pair)
        elif pair not in abroad and (costs[pair] < _DEAREST * usual or loops == 1):
            spare.append(pair)
    return sorted(needed + spare[: round(loops * len(spare))])


def _without_spikes(line: np.ndarray, neck_m: float, grid: Grid) -> np.ndarray:
    """Cut off where a way runs back over itself."""
    if len(kept := without_loops(line, np.full(len(line), neck_m))) == len(line):
        return line
    return resample(
        clamp_to_map(smooth(resample(line[kept], grid.cell_m)[0], 1.5), grid), grid.cell_m
    )[0]


def connect(
    settings: PathSettings, plan: PlanningGrid, hubs: np.ndarray, seed: int, linked: int = 0
) -> dict[tuple[int, int], np.ndarray]:
    """Return a line for each pair of hubs that it joins. The first `linked` need no joining.

    Ways from one hub share their start.
    """
    grid, fine, sources = plan.grid, plan.fine, plan.index(hubs)
    height, toll = blur(plan.height, 0.6 * grid.cell_m, grid), _tolls(settings, plan, seed)
    territory = np.full(grid.shape, -1)
    if (region := plan.arrays.get("region")) is not None:
        territory += plan.pick(region)
        # Else most paths would slip round the ends of the ranges, and use no pass.
        inland_m = distance_transform(plan.land, grid, edges=False)
        toll += _SHORE_TOLL * smoothstep(grid.size_m / 30, 0, inland_m)
    ways = cost_distance(grid, height, toll, settings.max_grade, sources, territory)
    one, other = borders(ways.owner, ways.owner >= 0, grid)
    totals = ways.joining_costs(one, other)
    costs: dict[tuple[int, int], float] = {}
    passes = {}
    for index in np.argsort(-totals, kind="stable").tolist():
        pair = int(ways.owner[one[index]]), int(ways.owner[other[index]])
        costs[pair], passes[pair] = totals[index], index
    found, sway = {}, _sway(settings, plan, hubs, seed)
    for pair in _chosen(costs, territory.flat[sources], linked, settings.loops):
        cells = ways.back(one[passes[pair]])[::-1] + ways.back(other[passes[pair]])
        line = resample(ways.line(cells, fine), grid.cell_m)[0]
        line = smooth(line + sway.flat[plan.index(line)], 1.1)
        found[pair] = resample(clamp_to_map(line, fine), fine.cell_m)[0]
    lines = contoured([*found.values()], plan, 0.8 * settings.max_grade)
    neck_m = min(max(settings.width_m, 1.5 * fine.cell_m), 0.6 * grid.cell_m)
    return {
        pair: _without_spikes(line, neck_m, fine) for pair, line in zip(found, lines, strict=True)
    }
