"""The glaciers and the snow in an edit's area. An edit takes ice away, and makes none."""

import numpy as np

from ..core.grid import Grid, smoothstep
from ..core.stage import Arrays
from ..schema.water import Water
from ..terrain.snow.pack import Winter
from ..terrain.snow.transport import transport
from .draft import Maps

# The maps that a base lacks until it has snow, with their types.
SNOW_MAPS = {"snow_depth": np.float32, "base.snow_gain": np.int8, "base.shade": np.int8}


def ice_left(old: Maps, land: Arrays) -> Arrays:
    """Return the maps of the ice. Digging thins it, and a new hill or water replaces it."""
    if "ice_depth" not in old:
        return {}
    rise = land["height"] - old["height"]
    depth = np.maximum(old["ice_depth"] + rise, 0) * smoothstep(30, 5, rise)
    depth *= (old["ice_depth"] > 0) & (land["water_kind"] == Water.NONE)
    on_ice = {name: old[name] * (depth > 0) for name in ("moraine", "crevasses", "base.firn")}
    return on_ice | {"ice_depth": depth}


def moved_snow(winter: Winter, grid: Grid, old: Maps, maps: Arrays) -> Arrays:
    """Return the drifts and the shade of the edited land.

    The area is too small to hold all slopes that feed or shade it. So where the base has these
    maps, they change by as much as the edit changes those of the area alone.
    """
    found = {name: old[name] for name in ("base.snow_gain", "base.shade")}
    is_known = (found["base.snow_gain"] != 0) | (found["base.shade"] != 0)
    after = transport(winter, grid, maps)
    former = {name: old[name] for name in ("height", "slope", "curvature", "hardness")}
    before = transport(winter, grid, {**maps, **former}) if is_known.any() else {}
    for name, values in found.items():
        change = after.get(name, 0) - is_known * np.asarray(before.get(name, 0), np.int16)
        found[name] = (values + change).clip(-127, 127).astype(np.int8)
    return found
