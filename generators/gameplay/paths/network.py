"""Routes a network of least-cost paths between hubs.

One search from all hubs divides the land among them. Hubs whose areas touch can be linked, through
the cheapest point of their border. The network is a minimum spanning tree of those links (Kruskal's
algorithm), plus some loops. The toll for a metre of level travel is:

    exp(1.5 * curves * noise) + 2 * min(S, 3)^2
        + _RIVER_COST * (0.12 + gorge) * (banks + wet)
        + _LAKE_COST * lake + _PROTECTED_COST * protected + _ICE_COST * ice
        + _SHORE_COST * shore + _BORDER_COST * border

S is the slope as rise over run, and noise lies between -1 and 1. `gorge`, `banks`, `wet`, `lake`,
`protected`, `ice`, `shore` and `border` run from 0 to 1, and the last two apply only in a world
with regions. All but the mainland is impassable. moves.py adds the costs of climbing, earthworks
and turns. All weights are set by eye.
"""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from ...algorithms.noise.perlin import perlin
from ...algorithms.planar.distances import distance_transform, kd_tree
from ...algorithms.planar.polylines import clamp_to_map, resample, wrap_onto_map
from ...core import portable
from ...core.filtering import maximum_filter_3x3
from ...core.grid import Grid, blur, resample_nearest, smoothstep
from ...core.seeds import derive_seed
from ...schema.low_poly import is_low_poly
from ...schema.play_kinds import Way
from ...schema.play_tables import NONE
from ...schema.protection import protected
from ...schema.water import Water
from ..common.planning_grid import PlanningGrid
from ..regions.layout import borders
from .built import has_room_for_structures
from .grading import values_at
from .moves import BARRED
from .routing import Router
from .settings import PathSettings

# Extra costs per metre, where level, open ground costs about 1.
_RIVER_COST, _LAKE_COST, _SHORE_COST, _ICE_COST, _PROTECTED_COST = 60, 80, 25, 8, 1000
_BORDER_COST = 6
# A link that costs this many times the median makes no loop, unless `paths.loops` is 1.
_MAX_LOOP_COST = 3.5
# The search goes on for loops up to this many times the cost at which it has joined all hubs.
_PATIENCE = 1.5
# The greatest resolution at which the search reads the land.
_FINEST_SEARCH = 1025

Pair = tuple[int, int]


class Route(NamedTuple):
    """A planned path, road or street. The table `PATHS` explains `start` and `end`."""

    line: np.ndarray
    kind: Way
    start: int
    end: int
    year: float = NONE


def _land_tolls(settings: PathSettings, plan: PlanningGrid, seed: int) -> np.ndarray:
    grid = plan.grid
    noise = portable.tanh(perlin(grid, seed, max(grid.size_m / 26, 5 * grid.cell_m), 2))
    cost = portable.exp(1.5 * settings.curves * noise) + 2 * plan.steepness.clip(max=3) ** 2
    cost += _LAKE_COST * (plan.pick(plan.arrays["water_kind"]) == Water.LAKE)
    cost += _PROTECTED_COST * protected(grid, plan.arrays)
    if "ice_depth" in plan.arrays:
        cost += _ICE_COST * (plan.pick(plan.arrays["ice_depth"]) > 0)
    if "region" in plan.arrays:
        # Make the coast costly. Otherwise most paths would go round the ranges, and use no pass.
        inland_m = distance_transform(plan.land, grid, edges=False)
        cost += _SHORE_COST * smoothstep(grid.size_m / 30, 0, inland_m)
        # Cross a border, but do not follow it. Paths would meet there, and go round the gates.
        region, inner = plan.pick(plan.arrays["region"]), np.ones(grid.shape, bool)
        inner.flat[np.concatenate(borders(region, region > 0, grid))] = False
        from_border_m = distance_transform(inner, grid, edges=False)
        cost += _BORDER_COST * smoothstep(grid.size_m / 40, 0, from_border_m)
    return np.where(plan.mainland, cost, np.float32(2 * BARRED))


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
    costs: dict[Pair, float], hub_regions: np.ndarray, linked: int, loops: float
) -> tuple[list[Pair], list[Pair]]:
    """Return the pairs of hubs in a minimum spanning tree, and those fit for loops, cheapest first.

    `hub_regions` holds each hub's region, and the first `linked` hubs count as joined already.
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
    return needed, spare


def _is_tangled(line: np.ndarray, others: list[np.ndarray], reach_m: float, grid: Grid) -> bool:
    """Tell whether a line comes near any other, except along the stretches from its two ends."""
    tree = kd_tree(wrap_onto_map(np.concatenate(others), grid), grid)
    own = kd_tree(wrap_onto_map(line, grid), grid).data
    is_clear = np.isinf(tree.query(own, distance_upper_bound=reach_m)[0])
    return np.count_nonzero(is_clear[1:] & ~is_clear[:-1]) > 1


def _router(settings: PathSettings, plan: PlanningGrid, seed: int) -> Router:
    fine, arrays = plan.fine, plan.arrays
    grid = fine.at(min(fine.resolution, _FINEST_SEARCH))
    height, wet = arrays["height"] + arrays["water_depth"], arrays["water_kind"] != Water.NONE
    banks = maximum_filter_3x3(wet, fine.wrap)
    if grid != fine:
        height, wet, banks = (grid.resample(e.astype(np.float32)) for e in (height, wet, banks))

    def refined(values: np.ndarray) -> np.ndarray:
        closed = plan.grid.wrap.close(values.astype(np.float32))
        return grid.wrap.open(resample_nearest(closed, grid.closed().shape))

    # Water costs more in a gorge. Otherwise its steep sides would push the path into the river.
    gorges = smoothstep(0.15, 0.55, blur(plan.steepness, 3 * plan.grid.cell_m, plan.grid))
    toll = refined(_RIVER_COST * (0.12 + gorges)) * (wet.astype(np.float32) + banks)
    toll += refined(_land_tolls(settings, plan, seed))
    has_structures = has_room_for_structures(fine) and not is_low_poly(arrays)
    return Router(settings, grid, height, toll, fine.cell_m, has_structures)


def connect(
    settings: PathSettings, plan: PlanningGrid, hubs: np.ndarray, seed: int, linked: int = 0
) -> dict[Pair, np.ndarray]:
    """Return polylines between `hubs`, keyed by pairs of their indices, the lower one first.

    Hubs and polylines are x + iy in metres. The first `linked` hubs count as joined already. Lines
    from one hub may share their first stretch.
    """
    territory, router = np.full(plan.grid.shape, -1), _router(settings, plan, seed)
    if (region := plan.arrays.get("region")) is not None:
        territory += plan.pick(region)
    patience = np.inf if settings.loops == 1 else _PATIENCE
    costs = router.link(hubs, patience, plan.grid.wrap.close(territory), linked)
    wander, fine = _wander(settings, plan, hubs, seed), plan.fine

    def line_of(pair: Pair) -> np.ndarray:
        line = router.curve(router.pegs(*pair))
        line[1:-1] += values_at(wander, plan.grid, line[1:-1])
        return resample(clamp_to_map(line, fine), fine.cell_m)[0]

    needed, spare = _choose_links(costs, territory.flat[plan.index(hubs)], linked, settings.loops)
    found = {pair: line_of(pair) for pair in needed}
    count, reach_m = (
        len(needed) + round(settings.loops * len(spare)),
        settings.width_m + 2 * fine.cell_m,
    )
    for pair in spare:
        if len(found) == count:
            break
        line = line_of(pair)
        # A loop that touches another path on its way looks muddled, and may go round a gate.
        if (
            settings.loops == 1
            or not found
            or not _is_tangled(line, [*found.values()], reach_m, fine)
        ):
            found[pair] = line
    return dict(sorted(found.items()))
