"""Routes a network of least-cost paths between hubs.

One search from all hubs divides the land among them. Hubs whose areas touch can be linked, through
the cheapest point of their border. The network is a minimum spanning tree of those links (Kruskal's
algorithm), plus some loops. The cost of a cell of level travel is:

    exp(1.5 * curves * noise) + 3 * min(S, 3)^2
        + _RIVER_COST * (0.12 + gorge) * (min(2 * banks, 1) + wet)
        + _LAKE_COST * lake + _PROTECTED_COST * protected + _SHORE_COST * shore

S is the slope as rise over run, and noise lies between -1 and 1. `gorge`, `banks`, `wet`, `lake`,
`protected` and `shore` run from 0 to 1, and the last applies only in a world with regions. All but
the mainland is impassable. `cost_distance` adds the costs of climbing, earthworks and turns. All
weights are set by eye.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet

from ...algorithms.noise.perlin import perlin
from ...algorithms.planar.distances import distance_transform
from ...algorithms.planar.least_cost import IMPASSABLE, cost_distance
from ...algorithms.planar.polylines import clamp_to_map, neck_cutoff_indices, resample, smooth
from ...core import portable
from ...core.grid import Grid, blur, smoothstep
from ...core.seeds import derive_seed
from ...schema.play_kinds import Way
from ...schema.play_tables import NONE
from ...schema.protection import protected
from ...schema.water import Water
from ..common.planning_grid import PlanningGrid
from ..regions.layout import borders
from .contouring import follow_contours
from .settings import PathSettings

# Extra costs per cell, where level, open ground costs about 1.
_RIVER_COST, _LAKE_COST, _SHORE_COST, _PROTECTED_COST = 60, 80, 25, 1000
# A link that costs this many times the median makes no loop, unless `paths.loops` is 1.
_MAX_LOOP_COST = 3.5


class Route(NamedTuple):
    """A planned path, road or street. The table `PATHS` explains `start` and `end`."""

    line: np.ndarray
    kind: Way
    start: int
    end: int
    year: float = NONE


def _step_costs(settings: PathSettings, plan: PlanningGrid, seed: int) -> np.ndarray:
    grid = plan.grid
    noise = portable.tanh(perlin(grid, seed, max(grid.size_m / 26, 5 * grid.cell_m), 2))
    cost = portable.exp(1.5 * settings.curves * noise) + 3 * plan.steepness.clip(max=3) ** 2
    wet = plan.arrays["water_kind"] != Water.NONE
    banks = ndimage.maximum_filter(wet, 3, mode=plan.fine.wrap.modes())
    # Water costs more in a gorge. Otherwise its steep sides would push the path into the river.
    gorges = smoothstep(0.15, 0.55, blur(plan.steepness, 3 * grid.cell_m, grid))
    cost += _RIVER_COST * (0.12 + gorges) * (np.minimum(2 * plan.mean(banks), 1) + plan.wet)
    cost += _LAKE_COST * (plan.pick(plan.arrays["water_kind"]) == Water.LAKE)
    cost += _PROTECTED_COST * protected(grid, plan.arrays)
    return np.where(plan.mainland, cost, np.float32(IMPASSABLE))


def _wander(settings: PathSettings, plan: PlanningGrid, hubs: np.ndarray, seed: int) -> np.ndarray:
    """Return a field of offsets, as x + iy in metres, that bend paths on level, dry ground.

    The least-cost path there is straight. The offsets fade to 0 at hubs, water and steep slopes.
    """
    grid, cell_m = plan.grid, plan.grid.cell_m
    east, north = (perlin(grid, derive_seed(seed, axis), 17 * cell_m, 2, 0.3) for axis in "xy")
    free = (plan.from_water_m > 0) & (plan.steepness < 1.5 * settings.max_grade)
    free.flat[plan.index(hubs)] = False
    leeway = smoothstep(
        0.5 * cell_m, 6 * cell_m, blur(distance_transform(free, grid), cell_m, grid)
    )
    leeway.flat[plan.index(hubs)] = 0
    return 2 * settings.curves * cell_m * leeway * (portable.tanh(east) + 1j * portable.tanh(north))


def _choose_links(
    costs: dict[tuple[int, int], float], hub_regions: np.ndarray, linked: int, loops: float
) -> list[tuple[int, int]]:
    """Return the pairs of hubs in a minimum spanning tree, and the cheapest of the others.

    `loops` is the fraction of the others to add. `hub_regions` holds each hub's region, and the
    first `linked` hubs count as joined already.
    """
    joined, needed, spare = DisjointSet(range(len(hub_regions))), [], []
    for hub in range(linked):
        joined.merge(0, hub)
    median = np.median(list(costs.values())) if costs else 0
    # Once paths join the regions, another link across a border would bypass a gate. So such links
    # are a last resort.
    cross_border = {(a, b) for a, b in costs if linked and hub_regions[a] != hub_regions[b]}
    for pair in sorted(costs, key=lambda pair: (pair in cross_border, costs[pair])):
        if joined.merge(*pair):
            needed.append(pair)
        elif pair not in cross_border and (costs[pair] < _MAX_LOOP_COST * median or loops == 1):
            spare.append(pair)
    return sorted(needed + spare[: round(loops * len(spare))])


def _remove_spikes(line: np.ndarray, neck_m: float, grid: Grid) -> np.ndarray:
    """Cut out the stretches where a line doubles back to within `neck_m` of itself."""
    if len(kept := neck_cutoff_indices(line, np.full(len(line), neck_m))) == len(line):
        return line
    return resample(
        clamp_to_map(smooth(resample(line[kept], grid.cell_m)[0], 1.5), grid), grid.cell_m
    )[0]


def connect(
    settings: PathSettings, plan: PlanningGrid, hubs: np.ndarray, seed: int, linked: int = 0
) -> dict[tuple[int, int], np.ndarray]:
    """Return polylines between `hubs`, keyed by pairs of their indices, the lower one first.

    Hubs and polylines are x + iy in metres. The first `linked` hubs count as joined already. Lines
    from one hub may share their first stretch.
    """
    grid, fine, sources = plan.grid, plan.fine, plan.index(hubs)
    height, cost = blur(plan.height, 0.6 * grid.cell_m, grid), _step_costs(settings, plan, seed)
    territory = np.full(grid.shape, -1)
    if (region := plan.arrays.get("region")) is not None:
        territory += plan.pick(region)
        # Make the coast costly. Otherwise most paths would go round the ranges, and use no pass.
        inland_m = distance_transform(plan.land, grid, edges=False)
        cost += _SHORE_COST * smoothstep(grid.size_m / 30, 0, inland_m)
    search = cost_distance(grid, height, cost, settings.max_grade, sources, territory)
    one, other = borders(search.owner, search.owner >= 0, grid)
    totals = search.joining_costs(one, other)
    costs: dict[tuple[int, int], float] = {}
    passes = {}
    # In order of falling cost, so that each pair is left with its cheapest crossing.
    for index in np.argsort(-totals, kind="stable").tolist():
        pair = int(search.owner[one[index]]), int(search.owner[other[index]])
        costs[pair], passes[pair] = totals[index], index
    found, wander = {}, _wander(settings, plan, hubs, seed)
    for pair in _choose_links(costs, territory.flat[sources], linked, settings.loops):
        cells = search.back(one[passes[pair]])[::-1] + search.back(other[passes[pair]])
        line = resample(search.line(cells, fine), grid.cell_m)[0]
        line = smooth(line + wander.flat[plan.index(line)], 1.1)
        found[pair] = resample(clamp_to_map(line, fine), fine.cell_m)[0]
    lines = follow_contours([*found.values()], plan, 0.8 * settings.max_grade)
    neck_m = min(max(settings.width_m, 1.5 * fine.cell_m), 0.6 * grid.cell_m)
    return {
        pair: _remove_spikes(line, neck_m, fine) for pair, line in zip(found, lines, strict=True)
    }
