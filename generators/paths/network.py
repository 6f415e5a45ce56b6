"""Joins places with curving lines, each over the cheapest pass between two of them."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet

from ..grid import Grid, blur, smoothstep
from ..noise.perlin import perlin
from ..play.distances import room_m
from ..play.kinds import Way
from ..play.survey import Survey, protected
from ..play.tables import NONE
from ..regions.layout import borders
from ..seeds import derive
from ..water.kinds import Water
from ..water.lines import evenly, smooth, within
from ..water.meanders import without_loops
from .contouring import contoured
from .routing import BARRED, spread
from .settings import PathSettings

# What a step costs beyond one on open ground.
_RIVER_TOLL, _LAKE_TOLL, _SHORE_TOLL, _PROTECTED_TOLL = 60, 80, 25, 1000
# A way that costs this many times the usual one is only made if there is no other.
_DEAREST = 3.5


class Course(NamedTuple):
    line: np.ndarray
    kind: Way
    start: int
    end: int
    year: float = NONE


def _tolls(settings: PathSettings, survey: Survey, seed: int) -> np.ndarray:
    grid = survey.grid
    whim = np.tanh(perlin(grid, seed, max(grid.size_m / 26, 5 * grid.cell_m), 2))
    toll = np.exp(1.5 * settings.curves * whim) + 3 * survey.steepness.clip(max=3) ** 2
    wet = survey.arrays["water_kind"] != Water.NONE
    banks = ndimage.maximum_filter(wet, 3, mode=survey.fine.wrap.modes())
    # In a gorge, all else is so dear that a way would otherwise run along the river.
    gorges = smoothstep(0.15, 0.55, blur(survey.steepness, 3 * grid.cell_m, grid))
    toll += _RIVER_TOLL * (0.12 + gorges) * (np.minimum(2 * survey.mean(banks), 1) + survey.wet)
    toll += _LAKE_TOLL * (survey.pick(survey.arrays["water_kind"]) == Water.LAKE)
    toll += _PROTECTED_TOLL * protected(grid, survey.arrays)
    return np.where(survey.mainland, toll, BARRED)


def _sway(settings: PathSettings, survey: Survey, hubs: np.ndarray, seed: int) -> np.ndarray:
    """Return how far a way strays on level, dry ground, where the cheapest is a straight line."""
    grid, cell_m = survey.grid, survey.grid.cell_m
    east, north = (perlin(grid, derive(seed, axis), 17 * cell_m, 2, 0.3) for axis in "xy")
    free = (survey.dry_m > 0) & (survey.steepness < 1.5 * settings.max_grade)
    free.flat[survey.index(hubs)] = False
    leeway = smoothstep(0.5 * cell_m, 6 * cell_m, blur(room_m(free, grid), cell_m, grid))
    leeway.flat[survey.index(hubs)] = 0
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
    return evenly(within(smooth(evenly(line[kept], grid.cell_m)[0], 1.5), grid), grid.cell_m)[0]


def connect(
    settings: PathSettings, survey: Survey, hubs: np.ndarray, seed: int, linked: int = 0
) -> dict[tuple[int, int], np.ndarray]:
    """Return a line for each pair of hubs that it joins. The first `linked` need no joining.

    Ways from one hub share their start.
    """
    grid, fine, sources = survey.grid, survey.fine, survey.index(hubs)
    height, toll = blur(survey.height, 0.6 * grid.cell_m, grid), _tolls(settings, survey, seed)
    territory = np.full(grid.shape, -1)
    if (region := survey.arrays["region"]).size:
        territory += survey.pick(region)
        # Else most paths would slip round the ends of the ranges, and use no pass.
        inland_m = room_m(survey.land, grid, edges=False)
        toll += _SHORE_TOLL * smoothstep(grid.size_m / 30, 0, inland_m)
    ways = spread(grid, height, toll, settings.max_grade, sources, territory)
    one, other = borders(ways.owner, ways.owner >= 0, grid)
    totals = ways.joining_costs(one, other)
    costs: dict[tuple[int, int], float] = {}
    passes = {}
    for index in np.argsort(-totals, kind="stable").tolist():
        pair = int(ways.owner[one[index]]), int(ways.owner[other[index]])
        costs[pair], passes[pair] = totals[index], index
    found, sway = {}, _sway(settings, survey, hubs, seed)
    for pair in _chosen(costs, territory.flat[sources], linked, settings.loops):
        cells = ways.back(one[passes[pair]])[::-1] + ways.back(other[passes[pair]])
        line = evenly(ways.line(cells, fine), grid.cell_m)[0]
        line = smooth(line + sway.flat[survey.index(line)], 1.1)
        found[pair] = evenly(within(line, fine), fine.cell_m)[0]
    lines = contoured([*found.values()], survey, 0.8 * settings.max_grade)
    neck_m = min(max(settings.width_m, 1.5 * fine.cell_m), 0.6 * grid.cell_m)
    return {
        pair: _without_spikes(line, neck_m, fine) for pair, line in zip(found, lines, strict=True)
    }
