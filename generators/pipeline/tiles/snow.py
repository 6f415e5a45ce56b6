"""The glaciers and the snow of a tile: the base's, with the detail that its cells have room for."""

from dataclasses import replace

import numpy as np

from ...core import portable
from ...core.grid import smoothstep
from ...core.stage import Arrays
from ...terrain.detail.patch import Patch
from ...terrain.detail.stencils import gradient, softened
from ...terrain.snow.crevasses import crevasses
from ...terrain.snow.glaciers import FULL, GLACIERS
from ...terrain.snow.pack import STEPS, Winter, felt_slope, is_too_warm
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
    slopes = _base_slopes(context, tile)
    cracks, cut = crevasses(patch, strain, slopes)
    # Dirt and runnels streak bare ice along its flow, as the crevasses do across it.
    bare = _F(0.55) * on_ice * smoothstep(0.95 * FULL, 0.7 * FULL, firn)
    streaks, _ = crevasses(replace(patch, seed=seed + 1), bare, np.stack([slopes[1], -slopes[0]]))
    moraine += _F(0.5 * context.recipe["ice.moraines"]) * streaks * (1 - moraine)
    # A crevasse has relief once a few samples span it. Rubble shields ice from the sun.
    cut = np.minimum(cut * _F(min(max(8 / tile.grid.cell_m - 1, 0) / 3, 1)), _F(0.7) * depth)
    heaped = _F(0.03 * min(base_cell_m, 15)) * moraine * (2 + grain) * smoothstep(0, 10, depth)
    change = free * (heaped - cut)
    fringe = smoothstep(0, 0.2, share) * smoothstep(0.85, 0.65, portable.hypot(*slopes))
    # The forms of weathered rock end at the ice.
    weathered = tile.resample(base["height"], catmull_rom) - ground["height"]
    return {
        "deposit": ground["deposit"] * ~on_ice,
        "scree": np.maximum(ground["scree"], fringe) * ~on_ice,
        "height": ground["height"] + free * smoothstep(0.15, 0.5, share) * weathered + change,
        "ice_depth": depth + change,
        "moraine": moraine,
        "crevasses": cracks,
        "base.firn": firn,
    }


def _ribs(height: np.ndarray, cell_m: float) -> np.ndarray:
    """Return a curvature across the slope, which is positive on a rib. The reach is 6."""
    north, east, _ = gradient(softened(height, 1, 1), cell_m)
    (yy, xy, _), (_, xx, _) = gradient(north, cell_m), gradient(east, cell_m)
    north, east, slope = gradient(softened(height, 2, 3), cell_m)
    across = xx * north * north - 2 * xy * north * east + yy * east * east
    return across * _F(-2.2) / (slope * slope + _F(0.01))


def snow_inputs(context: Context, tile: Tile, winter: Winter, maps: Arrays) -> Arrays:
    """Return the base's drifts and shade, with those of the finer forms."""
    base, height, cell_m = context.arrays, maps["height"], tile.grid.cell_m
    names = ("base.snow_gain", "base.shade", "base.snow_mask")
    found = {name: tile.resample(base[name]) for name in names if name in base}
    if context.facets or (is_too_warm(winter, maps) and not np.any(found.get("base.snow_gain", 0))):
        return found
    # Snow bridges the smallest roughness, and still fills the base's couloirs.
    bridged = softened(height, 1)
    broad, (north, east, slope) = _base_slopes(context, tile), gradient(bridged, cell_m)
    couloirs = tile.resample(base["curvature"]) * _F(0.9 * context.grid.cell_m / cell_m)
    forms = {
        "slope": portable.arctan(slope) * _F(180 / np.pi),
        "curvature": couloirs + _ribs(bridged, cell_m),
        "hardness": maps["hardness"],
    }
    found["work.snow_slope"] = felt_slope(winter, cell_m, forms)
    shade = shade_of(winter, north, east) - shade_of(winter, broad[0], broad[1])
    found["base.shade"] = found.get("base.shade", _F(0)) + _F(STEPS) * shade
    # The wind levels the snow: it strips knolls and windward faces, and fills hollows and lees.
    rise = (height - tile.resample(base["height"], catmull_rom)) * _F(1 / winter.depth_m)
    knolls = (height - softened(height, 1, 2, 4)) * _F(1 / cell_m)
    windward = _F(winter.downwind[0]) * (east - broad[1])
    windward += _F(winter.downwind[1]) * (north - broad[0])
    exposed = _F(0.4) * rise + _F(0.3) * knolls + _F(0.4) * windward
    return found | {"work.snow_catch": (1 - _F(winter.drift) * exposed).clip(0.1, 1.8)}
