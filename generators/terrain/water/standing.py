"""Finds the sea and the lakes, before any river is laid."""

from dataclasses import replace

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import Flow, route
from ...core.filtering import maximum_filter_3x3
from ...core.grid import Grid
from ...core.stage import Arrays
from ...schema.water import Water
from .basins import Basins, can_hold_lake, lakes_in, terminal_lake, wide_basins
from .course import RiverTerrain
from .hollows import BELOW_RIM, find_hollows
from .inflow import along_the_way, with_entry_closed
from .rivers import channel_head_discharge
from .settings import WaterSettings
from .surveyed import exclude_inland, surveyed_lakes


def find_standing_water(
    settings: WaterSettings, grid: Grid, arrays: Arrays, runoff: np.ndarray
) -> tuple[RiverTerrain, Flow, np.ndarray, np.ndarray]:
    """Route the runoff, and decide which basins hold lakes.

    `runoff` is in cubic metres a year per sample. Without a sea, the base level lies below all
    land.

    Returns:
        The terrain with its standing water; the D8 flow; the flat indices of the lakes' outlets;
        and a mask [y, x] of the basins that must not silt up.
    """
    height, base_m = arrays["height"], grid.base_m(arrays["height"])
    closed = with_entry_closed(height, grid, arrays)
    filled = fill_depressions(closed, base_m, grid.wrap)
    flow = along_the_way(route(filled, base_m, runoff, wrap=grid.wrap), runoff, grid, arrays)
    if closed is not height:
        inward = -maximum_filter_3x3(-filled, grid.wrap)
        filled = np.where(closed > height, np.maximum(height, inward), filled)
    basins = Basins(height, filled, grid.wrap)
    wide, min_discharge = wide_basins(basins, grid), channel_head_discharge(settings, grid)
    hollows = find_hollows(basins, wide, arrays["work.handmade"], flow, min_discharge)
    natural = wide & can_hold_lake(basins, flow, grid) & (settings.lakes > 0)
    lasting = hollows.lasting
    if (false_basins := arrays.get("work.false_basins")) is not None:
        # A false basin gets no lake. A wide one must not silt up either, which would bury its
        # gorge.
        is_false = basins.mean_of(false_basins) > 0.5
        natural, lasting = natural & ~is_false, lasting | (wide & is_false)
    wet = hollows.fed | natural
    if hollows.closed.any():
        basins.lower(hollows.closed, BELOW_RIM)
        # A closed basin has no outflow. A huge negative runoff resets the discharge to 0 in it.
        net_runoff = np.where(hollows.closed[basins.labels], np.float32(-1e30), runoff)
        flow = replace(flow, discharge=flow.accumulate(net_runoff))
    lakes = lakes_in(basins, wet, flow)
    outlets = lakes.outlets[~hollows.closed[basins.labels.flat[lakes.outlets]]]
    sea = exclude_inland(height < base_m, arrays)
    kind = sea * np.uint8(Water.SEA)
    level = np.where(sea, np.float32(base_m), np.float32(-np.inf))
    if settings.lakes:
        cells, levels = surveyed_lakes(grid, arrays, base_m)
        kind.flat[cells], level.flat[cells] = Water.LAKE, levels
    kind.flat[lakes.cells], level.flat[lakes.cells] = Water.LAKE, lakes.levels
    if all(grid.wrap) and not sea.any() and (settings.rivers or settings.lakes):
        lake, level_m = terminal_lake(height, runoff, grid)
        kind[lake], level[lake] = Water.LAKE, level_m
        filled, outlets = np.where(lake, level, filled), outlets[~lake.flat[outlets]]
    filled = np.where(sea, np.float32(base_m), filled)
    land = RiverTerrain(grid, filled, arrays["work.erosion_mask"], kind, level)
    return land, flow, outlets, lasting[basins.labels]
