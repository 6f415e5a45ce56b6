"""The glaciers and the snow of a tile: the base's, with the detail that its cells have room for."""

import numpy as np

from ...core.grid import smoothstep
from ...core.stage import Arrays
from ...terrain.detail.patch import Patch
from ...terrain.detail.stencils import gradient, softened
from ...terrain.snow.crevasses import crevasses
from ...terrain.snow.glaciers import FULL, GLACIERS
from ...terrain.snow.pack import STEPS, WARMEST, Winter, coldness
from ...terrain.snow.transport import shade_of
from ..surface import seed_of
from .context import Context
from .tile import Tile, b_spline, catmull_rom, interpolate, linear

_F = np.float32
# The ice is at least this deep up to its edge, and under a crevasse.
_THINNEST_M = 0.25


def _base_slopes(context: Context, tile: Tile) -> np.ndarray:
    """Return the rise of the base's ground northward and eastward, [2, y, x]."""
    taps = tile.taps(context.grid.shape, margin=1)
    height = np.array(tile.under(context.arrays["height"], taps), _F, order="C")
    rises = gradient(height, context.grid.cell_m)[:2]
    return np.stack([interpolate(each, taps, b_spline) for each in rises])


def glacier_maps(context: Context, tile: Tile, ground: Arrays, free: np.ndarray) -> Arrays:
    """Return the maps of the ice, and the ground's with its crevasses cut where it is `free`."""
    base, seed = context.arrays, seed_of(GLACIERS, context.recipe)
    if "ice_depth" not in base:
        return {}
    taps = tile.taps(context.grid.shape)
    near = tile.under(base["ice_depth"], taps)
    if not near.any():
        names = ("ice_depth", "moraine", "crevasses", "base.firn")
        return {name: np.zeros(tile.shape, _F) for name in names}
    patch, base_cell_m = Patch(tile.grid, 0, *tile.spans, seed), context.grid.cell_m
    share = interpolate(near > 0, taps, b_spline)
    grain = patch.noise("rubble", 1.3 * base_cell_m, 0.6, 0.5, 0.4).clip(-1.5, 1.5)
    on_ice = share > 0.5 + 0.1 * grain
    # These are 0 off the ice, which must not fade them toward its edge.
    firn, moraine = (
        on_ice * interpolate(tile.under(base[name], taps) * (near > 0), taps, shape)
        for name, shape in (("base.firn", b_spline), ("moraine", catmull_rom))
    )
    firn /= np.maximum(share, 0.3)
    moraine = (moraine / np.maximum(share, 0.3)).clip(0, 1)
    moraine += _F(0.4) * moraine * (1 - moraine) * grain
    depth = np.maximum(interpolate(near, taps, linear), _F(_THINNEST_M)) * on_ice
    strain = tile.resample(base["base.ice_strain"]) * _F(1 / FULL) * on_ice
    if "path" in base:
        strain *= smoothstep(0.1, 0, tile.resample(base["path"]))
    cracks, cut = crevasses(patch, strain, _base_slopes(context, tile))
    # A crevasse has relief once a few samples span it. Rubble shields ice from the sun.
    cut = np.minimum(cut * _F(min(max(8 / tile.grid.cell_m - 1, 0) / 3, 1)), _F(0.7) * depth)
    heaped = _F(0.03 * min(base_cell_m, 15)) * moraine * (2 + grain) * smoothstep(0, 10, depth)
    change = free * (heaped - cut)
    return {
        "deposit": ground["deposit"] * ~on_ice,
        "scree": np.maximum(ground["scree"], smoothstep(0, 0.2, share)) * ~on_ice,
        "height": ground["height"] + change,
        "ice_depth": depth + change,
        "moraine": moraine,
        "crevasses": cracks,
        "base.firn": firn,
    }


def snow_inputs(context: Context, tile: Tile, winter: Winter, maps: Arrays) -> Arrays:
    """Return the base's drifts and shade, with those of the finer forms."""
    base, height, cell_m = context.arrays, maps["height"], tile.grid.cell_m
    names = ("base.snow_gain", "base.shade", "base.snow_mask")
    found = {name: tile.resample(base[name]) for name in names if name in base}
    is_snowless = not np.any(found.get("base.snow_gain", 0))
    if context.facets or (is_snowless and coldness(winter, maps).max() <= WARMEST):
        return found
    broad, (north, east, _) = _base_slopes(context, tile), gradient(softened(height, 1), cell_m)
    shade = shade_of(winter, north, east) - shade_of(winter, broad[0], broad[1])
    found["base.shade"] = found.get("base.shade", _F(0)) + _F(STEPS) * shade
    # The wind levels the snow: it strips knolls and windward faces, and fills hollows and lees.
    rise = (height - tile.resample(base["height"], catmull_rom)) * _F(1 / winter.depth_m)
    knolls = (height - softened(height, 1, 2, 4)) * _F(1 / cell_m)
    windward = _F(winter.downwind[0]) * (east - broad[1])
    windward += _F(winter.downwind[1]) * (north - broad[0])
    exposed = _F(0.4) * rise + _F(0.3) * knolls + _F(0.4) * windward
    return found | {"work.snow_catch": (1 - _F(winter.drift) * exposed).clip(0.1, 1.8)}
