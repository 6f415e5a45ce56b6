"""Sinks stretches of valley, so that their rivers pond. The shores follow the eroded land."""

import numpy as np
from scipy.ndimage import distance_transform_edt

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import route
from ...algorithms.noise.perlin import perlin
from ...core.filtering import gaussian
from ...core.grid import Grid, steepness
from ...core.seeds import derive
from ...core.stage import Arrays, Stage, any_of
from ..erosion.sediment import apply_height_change
from .settings import WaterSettings

_MOST_LAKES, _WIDEST_M = 8, 1000
# Shares of the map: the radius that sinks, and the land that must drain through its middle.
_RADIUS, _LEAST_CATCHMENT, _MOST_CATCHMENT = 1 / 34, 0.004, 0.014


def _sinking(land: np.ndarray, coarse: Grid, count: int, seed: int) -> np.ndarray:
    base_m, random = coarse.base_m(land), np.random.default_rng(seed)
    wrap, cells = coarse.wrap, coarse.in_cells()
    filled = fill_depressions(land, base_m, wrap)
    flow = route(filled, base_m, np.full_like(land, 1 / land.size), wrap=wrap)
    radius = max(min(_RADIUS * coarse.size_m, _WIDEST_M) / coarse.cell_m, 3)
    inland = wrap.around(
        lambda dry: distance_transform_edt(np.pad(dry[1:-1, 1:-1], 1)), land > base_m
    )
    streams = flow.discharge > _LEAST_CATCHMENT
    # A large river would soon fill a lake with its sediment.
    sites = np.argwhere(streams & (flow.discharge < _MOST_CATCHMENT) & (inland > 3 * radius))
    # The valley's own fall, which the sinking must outdo.
    streams = streams.astype(np.float32)
    fall = gaussian(steepness(land, cells) * streams, radius / 2, wrap)[tuple(sites.T)]
    fall /= gaussian(streams, radius / 2, wrap)[tuple(sites.T)]
    y, x = np.indices(land.shape, np.float32)
    for name, axis in (("x", x), ("y", y)):
        bays = perlin(coarse, derive(seed, name), 3.5 * radius * coarse.cell_m, 4, 0.6)
        axis += np.float32(0.4 * radius) * bays
    sunk, relief_m = np.zeros_like(land), float(land.max()) - base_m
    chance = perlin(coarse, derive(seed, "sites"), coarse.size_m / 6, 1)[tuple(sites.T)]
    cost = (fall + 0.1 * relief_m / coarse.resolution) * np.exp(0.4 * chance)
    for _ in range(count):
        if not np.isfinite(cost).any():
            break
        best = cost.argmin()
        (row, column), reach = sites[best], radius * random.uniform(0.75, 1.4)
        east, north = cells.shortest(x - column, y - row)
        away = (east**2 + north**2) * np.float32(0.5 / reach**2)
        # The rim bulges, so that the river below keeps its fall.
        bowl = (1 - np.float32(1.2) * away) * np.exp(-away)
        sunk += np.float32(reach * (2 * fall[best] + 0.02 * coarse.cell_m)) * bowl
        cost[np.hypot(*cells.shortest(*(sites - sites[best]).T[::-1])) < 6 * radius] = np.inf
    return sunk


def _run(settings: WaterSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    height, count = arrays["height"], round(_MOST_LAKES * settings.lakes)
    if not count or not arrays["work.erosion_mask"].any():
        return {}
    sunk = grid.resample(_sinking(arrays["coarse.eroded"], grid.coarse(), count, seed))
    if grid.sea_level_m is not None:
        # The lake's bed stays above the sea, and the coast where it is.
        room = np.maximum(height - np.float32(grid.sea_level_m), np.float32(1e-6)) * np.float32(0.9)
        sunk = room * np.tanh(sunk / room)
    return {"height": apply_height_change(arrays, height - sunk)["height"]}


SUBSIDENCE = Stage(
    id="water.subsidence",
    label="Lake basins",
    seed_key="water",
    run=_run,
    settings=(WaterSettings.only("lakes"),),
    reads=("deposit", "work.erosion_mask", "coarse.eroded"),
    updates=("height",),
    cost=3,
    switch=any_of("water.lakes"),
)
