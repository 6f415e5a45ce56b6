"""Changes the sculpting that an earlier release has worked into its land.

Water keeps its level, and whatever stands on the land or lies under it moves with it.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ...generators.algorithms.mesh.blocks import cells_touching
from ...generators.algorithms.mesh.surface import Facets, Lattice
from ...generators.algorithms.mesh.top_view import SMALLEST_CHANGE_M
from ...generators.algorithms.planar.polylines import wrap_onto_map
from ...generators.core.grid import Grid
from ...generators.edits.features import with_features_following
from ...generators.pipeline.assembly import promoted
from ...generators.pipeline.base import same_land, sculpted_resolution, without_edits
from ...generators.pipeline.recipe import Recipe
from ...generators.pipeline.surface import is_map, resurface
from ...generators.pipeline.world import World
from ...generators.schema.play_tables import places_of
from ...generators.schema.water import Water
from ...generators.terrain.derivatives import terrain_derivatives
from ...generators.terrain.layers.stage import composite
from ...generators.terrain.water.surveyed import exclude_inland

# How far `water_level` lies below land that has fallen dry.
DRY_M = 1


def is_stroke(layer: dict[str, Any]) -> bool:
    """Tell whether a layer is sculpting that adds the same heights to any land."""
    plain = {"kind": "sculpt", "blend": "add", "mask": "none", "erosion": "none"}
    return all(layer.get(name) == value for name, value in plain.items())


def without_strokes(recipe: Recipe) -> Recipe:
    """Return the recipe without what `with_strokes_of` can change."""
    return recipe.changed({"layers": [each for each in recipe["layers"] if not is_stroke(each)]})


def stroke_heights(layers: Any, period: Grid) -> np.ndarray:
    """Return the heights that the strokes among some layers add, on the closed grid."""
    stack = Recipe().changed({"layers": list(filter(is_stroke, layers))}).section("layers")
    level = np.zeros(period.shape, np.float32)
    return period.wrap.close(composite(stack.acting(True), period, level, 0, {}).height)


def facet_heights(vertices: np.ndarray, period: Grid) -> np.ndarray:
    """Return a low-poly world's heights on the closed grid."""
    y, x = np.indices(period.shape).reshape(2, -1) * period.cell_m
    return period.wrap.close(Facets(vertices).ground(x, y)[0].reshape(period.shape))


def derivatives_of(height: np.ndarray, period: Grid) -> dict[str, np.ndarray]:
    """Return `terrain_derivatives` for heights on the closed grid."""
    found = terrain_derivatives(period.wrap.open(height), period)
    return {name: period.wrap.close(values) for name, values in found.items()}


def _water(base: World, height: np.ndarray) -> dict[str, np.ndarray]:
    arrays, moved = base.arrays, height != base.arrays["height"]
    kind, level = arrays["water_kind"].copy(), arrays["water_level"].copy()
    kind[moved & (level <= height)] = Water.NONE
    if (sea_m := base.sea_level_m) is not None:
        flooded = moved & (kind == Water.NONE) & exclude_inland(height < sea_m, arrays)
        kind[flooded], level[flooded] = Water.SEA, sea_m
    dry = moved & (kind == Water.NONE)
    lowered = np.minimum(level, level + height - arrays["height"])
    level[dry] = np.maximum(lowered, height - DRY_M)[dry]
    depth = np.where(moved, (level - height).clip(0), arrays["water_depth"])
    return {"water_kind": kind, "water_level": level, "water_depth": depth}


def raised(points: np.ndarray, change: np.ndarray, period: Grid) -> np.ndarray:
    """Return points, from the south-west corner, with a map of changes added to their z."""
    places, points = wrap_onto_map(places_of(points), period), points.copy()
    points[:, 2] += Lattice(change, period.cell_m).heights(places.real, places.imag)
    return points


def _resurfaced(base: World, moved: np.ndarray) -> World:
    """Redo the colours and plants where the mask `moved` is set, and nowhere else."""
    made, arrays = resurface(base, base.recipe, {}, anew=True).arrays, dict(base.arrays)
    touched = cells_touching(moved)

    def on_moved(rows: np.ndarray) -> np.ndarray:
        cells = (rows[:, 1::-1] // base.cell_m).astype(int).clip(0, np.subtract(touched.shape, 1))
        return touched[tuple(cells.T)]

    for name, old in base.arrays.items():
        if name.startswith("scatter."):
            arrays[name] = np.vstack([old[~on_moved(old)], made[name][on_moved(made[name])]])
        elif is_map(name) and made[name] is not old:
            arrays[name] = np.where(
                moved.reshape(*moved.shape, *[1] * (old.ndim - 2)), made[name], old
            )
    return replace(base, arrays=arrays)


def with_strokes_of(recipe: Recipe, base: World) -> World:
    """Return the base with the recipe's first strokes in place of those that are worked into it.

    If the rest of the recipe would give other land, return the base as it is.
    """
    count = sum(map(is_stroke, base.recipe["layers"]))
    strokes = list(filter(is_stroke, recipe["layers"]))[:count]
    others = without_strokes(base.recipe)
    recipe = without_edits(recipe, others.changed({"layers": [*others["layers"], *strokes]}), True)
    if same_land(base.recipe, recipe) or not same_land(others, without_strokes(recipe)):
        return base
    finest = min(sculpted_resolution(recipe), recipe["resolution"])
    if finest > base.recipe["resolution"]:
        base = promoted(base, finest)
    period, arrays = base.period, dict(base.arrays)
    new, old = (stroke_heights(each["layers"], period) for each in (recipe, base.recipe))
    if base.low_poly:
        arrays["mesh.vertices"] = raised(arrays["mesh.vertices"], new - old, period)
        rise = facet_heights(arrays["mesh.vertices"], period)
        rise -= facet_heights(base.arrays["mesh.vertices"], period)
    else:
        rise = new - old
    height = arrays["height"] + rise
    arrays |= {"height": height, **_water(base, height), **derivatives_of(height, period)}
    recipe = base.recipe.changed({"layers": recipe["layers"]})
    base = with_features_following(base, replace(base, recipe=recipe, arrays=arrays))
    return _resurfaced(base, abs(rise) > SMALLEST_CHANGE_M)
