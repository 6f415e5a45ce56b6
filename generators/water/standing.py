"""Finds the standing water, before any river is laid."""

from dataclasses import replace

import numpy as np

from ..flow.basins import fill_basins
from ..flow.routing import Flow, route
from ..grid import Grid
from ..stage import Arrays
from .hollows import BELOW_RIM, find_hollows
from .kinds import Water
from .ponds import Basins, holding_water, lakes_in, terminal_lake, wide_basins
from .rivers import Valleys, smallest_river
from .settings import WaterSettings


def survey(
    settings: WaterSettings, grid: Grid, arrays: Arrays, runoff: np.ndarray
) -> tuple[Valleys, Flow, np.ndarray, np.ndarray]:
    """Return the land with its sea and lakes, its flow, the lakes' outlets and the hollows."""
    height, base_m = arrays["height"], grid.base_m(arrays["height"])
    filled = fill_basins(height, base_m, grid.wrap)
    flow = route(filled, base_m, runoff, wrap=grid.wrap)
    basins = Basins(height, filled, grid.wrap)
    wide, smallest = wide_basins(basins, grid), smallest_river(settings, grid)
    hollows = find_hollows(basins, wide, arrays["work.handmade"], flow, smallest)
    wet = hollows.fed | (wide & holding_water(basins, flow, grid) & (settings.lakes > 0))
    if hollows.closed.any():
        basins.lower(hollows.closed, BELOW_RIM)
        swallowed = np.where(hollows.closed[basins.labels], np.float32(-1e30), runoff)
        flow = replace(flow, discharge=flow.carry(swallowed))
    lakes = lakes_in(basins, wet, flow)
    outlets = lakes.outlets[~hollows.closed[basins.labels.flat[lakes.outlets]]]
    sea = height < base_m
    kind = sea * np.uint8(Water.SEA)
    level = np.where(sea, np.float32(base_m), np.float32(-np.inf))
    kind.flat[lakes.cells], level.flat[lakes.cells] = Water.LAKE, lakes.levels
    if all(grid.wrap) and not sea.any() and (settings.rivers or settings.lakes):
        lake, level_m = terminal_lake(height, runoff, grid)
        kind[lake], level[lake] = Water.LAKE, level_m
        filled, outlets = np.where(lake, level, filled), outlets[~lake.flat[outlets]]
    filled = np.maximum(filled, np.float32(base_m))
    land = Valleys(grid, filled, arrays["work.freedom"], kind, level)
    return land, flow, outlets, hollows.lasting[basins.labels]
