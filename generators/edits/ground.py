"""Works out all that one stroke changes: its ground, its water, its surface and its plants."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..core import portable
from ..core.grid import smoothstep
from ..schema.water import Water
from ..terrain.derivatives import terrain_derivatives
from ..terrain.geology.rock import Geology
from ..terrain.water.stage import water_surface
from .area import Area
from .clearing import cleared
from .courses import Splice
from .draft import Change, Draft, Maps
from .lakes import NO_WATER
from .plants import replanted
from .relief import FacetedRelief, Relief, SmoothRelief, moved_vertices
from .strokes import Stroke
from .surface import Climate, edited_convexity, surface_of_area
from .water import settled_water
from .weathering import weathered

# Takes and returns what `settled_water` does.
Settle = Callable[..., tuple[dict[str, np.ndarray], list[Splice]]]
_F = np.float32
# The depth of soil on levelled ground, at least.
_LEVELLED_SOIL_M = 0.5


def _hardness(geology: Geology, area: Area, old: Maps, height: np.ndarray) -> np.ndarray:
    """Return the hardness of the beds that new heights lie in."""
    offset_m, district = (area.resample(each) for each in (geology.offset_m, geology.district))
    before, after = (
        portable.tanh(geology.look_up(1.5 * geology.beds(0), each + offset_m) + district)
        for each in (old["height"], height)
    )
    return (old["hardness"] + (after - before)).clip(-1, 1)


def _freedom(climate: Climate, old: Maps) -> np.ndarray:
    """Return how far weather and water may reshape the land, as `work.erosion_mask` does."""
    context = climate.context
    share = 0 if context.facets else context.recipe.section("erosion").freedom
    freedom = np.full(old["height"].shape, share, _F)
    return freedom * (old["base.protected"] == 0) if "base.protected" in old else freedom


def _following(climate: Climate, stroke: Stroke, old: Maps, land: dict[str, np.ndarray]) -> None:
    """Add the maps to `land` that follow from its heights and its water."""
    height, area = land["height"], stroke.area
    rise, lapse = height - old["height"], _F(climate.context.recipe["climate.cooling_c"] / 1000)
    land |= terrain_derivatives(height, area.own)
    land["wear"] = np.maximum(old["wear"] - rise + (land["deposit"] - old["deposit"]), 0)
    depth = land["water_depth"] - old["water_depth"]
    land["temperature"] = old["temperature"] - lapse * (rise + depth)
    land["base.convexity"] = edited_convexity(old, height, stroke.replaced, area)
    # Dunes do not outlast a new landform, or lie under water.
    buried = smoothstep(5, 30, abs(rise)) + (land["water_kind"] != old["water_kind"])
    land["sand"] = old["sand"] * (1 - buried.clip(max=1))
    if "base.earthworks" not in land:
        land["base.earthworks"] = old["base.earthworks"] * (1 - stroke.replaced) * ~stroke.is_level
    if "bars" in old:
        land["bars"] = old["bars"] * smoothstep(2, 0.5, abs(rise))


def finished(
    climate: Climate,
    draft: Draft,
    area: Area,
    reach: np.ndarray,
    land: dict[str, np.ndarray],
    reclassified: np.ndarray,
    relief: Relief,
) -> Change:
    """Return the change that gives the samples of `reach` this land, its surface and its plants."""
    old = Maps(draft.maps, area)
    maps, densities = surface_of_area(climate, area, old, {**draft.tables, **land}, reclassified)
    plants, abundances = replanted(climate.context, draft, area, reach, maps, densities, relief)
    if draft.has_things(climate.context.arrays):
        plants = cleared(plants, draft.tables, climate.context.arrays, area.grid)
    changed = {}
    for name in filter(old.__contains__, maps):
        if maps[name] is not (former := old[name]):
            inside = reach.reshape(*reach.shape, *[1] * (former.ndim - 2))
            values = np.where(inside, maps[name].astype(former.dtype, copy=False), former)
            if not np.array_equal(values, former):
                changed[name] = values
    return Change(area, reach, changed | abundances, plants)


def kept_water(
    stroke: Stroke, old: Maps, height: np.ndarray, *_: object
) -> tuple[dict[str, np.ndarray], list[Splice]]:
    """The `Settle` that moves no water. Ground that rises out of it is dry, and none floods."""
    moved, was_wet = height != old["height"], old["water_depth"] > 0
    depth = np.where(moved, (old["water_level"] - height).clip(0) * was_wet, old["water_depth"])
    is_dry = moved & (depth == 0)
    # Beside water, the surface runs on under the bank at its own level.
    beside = np.where(stroke.area.widened(was_wet), old["water_level"], NO_WATER)
    level = water_surface(height, np.zeros_like(old["water_kind"]), beside, beside, beside)[0]
    return {
        "height": height,
        "water_depth": depth,
        "water_level": np.where(is_dry, level, old["water_level"]),
        "water_kind": old["water_kind"] * ~is_dry,
        "wetland": old["wetland"] * smoothstep(2, 0.5, abs(height - old["height"])),
    }, []


def change_of(
    stroke: Stroke, draft: Draft, climate: Climate, geology: Geology, settle: Settle = settled_water
) -> Change:
    """Return all that a stroke changes. Any map that `settle` returns replaces the land's."""
    area, context = stroke.area, climate.context
    old = Maps(draft.maps, area)
    height = np.where(stroke.footprint, stroke.height, old["height"])
    is_level = stroke.is_level | (old["work.level"] & (height == old["height"]))
    freedom, vertices = _freedom(climate, old), draft.vertices
    if context.facets:
        if stroke.vertices is None:
            vertices = moved_vertices(stroke, context.facets, vertices, height - old["height"])
        else:
            vertices = stroke.vertices
        faceted = FacetedRelief(area, context.facets, draft.vertices, vertices)
        wanted, height = height, faceted.heights(old["height"])
        is_level &= abs(height - wanted) < 0.01
    land = {
        "height": height,
        "deposit": np.maximum(old["deposit"], _F(_LEVELLED_SOIL_M) * freedom * stroke.is_level),
        "scree": old["scree"] * ~stroke.is_level if "scree" in old else np.zeros_like(height),
        "hardness": _hardness(geology, area, old, height),
    }
    if stroke.layer.erosion == "light":
        land |= weathered(stroke, land, old, geology, freedom)
    settings = context.recipe.section("water")
    water, splices = settle(stroke, old, land["height"], is_level, freedom, draft.rivers, settings)
    land["deposit"] = np.maximum(land["deposit"] + (water["height"] - land["height"]), 0)
    land |= water | {"work.level": is_level}
    if "inland" in old:
        land["inland"] = old["inland"] * (land["water_kind"] != Water.SEA)
    _following(climate, stroke, old, land)
    moved = land["height"] != old["height"]
    reclassified = moved & (old["base.painted"] == 0) if "base.painted" in old else moved
    relief = faceted if context.facets else SmoothRelief(area, old["height"], land["height"])
    change = finished(climate, draft, area, stroke.reach, land, reclassified, relief)
    lifted = np.flatnonzero(vertices[:, 2] != draft.vertices[:, 2])
    return replace(
        change, splices=splices, vertices=(lifted, vertices[lifted, 2]) if len(lifted) else None
    )
