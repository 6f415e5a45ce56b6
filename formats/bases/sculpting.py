"""Adds sculpting and painted biomes to a base, for land that its recipe would not make again.

Water keeps its level, and whatever stands on the land or lies under it moves with it.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ...generators.algorithms.mesh.blocks import cells_touching
from ...generators.algorithms.mesh.surface import Facets, Lattice, surface_of
from ...generators.algorithms.mesh.top_view import SMALLEST_CHANGE_M
from ...generators.algorithms.planar.polylines import wrap_onto_map
from ...generators.core.grid import Grid, convexity, resample_nearest
from ...generators.core.packing import unpack
from ...generators.ecology.biomes.stage import BIOME_BLEND, BIOMES, WOODS
from ...generators.level.gameplay_edits import lift_features
from ...generators.level.walkability import recompute_walkability
from ...generators.pipeline.base import same_land
from ...generators.pipeline.recipe import Recipe
from ...generators.pipeline.surface import is_map, resurface, run_stage, stored_arrays
from ...generators.pipeline.world import World
from ...generators.schema.caves import PASSAGES, VERTICES
from ...generators.schema.play_tables import places_of
from ...generators.schema.water import Water
from ...generators.terrain.derivatives import terrain_derivatives
from ...generators.terrain.layers.stage import SCULPTING
from ...generators.terrain.water.surveyed import exclude_inland
from ..choices import make_world

# How far `water_level` lies below land that has fallen dry.
DRY_M = 1
_PAINT = "biomes.paint"


def is_stroke(layer: dict[str, Any]) -> bool:
    """Tell whether a layer is sculpting that adds the same heights to any land."""
    plain = {"kind": "sculpt", "blend": "add", "mask": "none", "erosion": "none"}
    return all(layer.get(name) == value for name, value in plain.items())


def without_strokes(recipe: Recipe) -> Recipe:
    """Return the recipe without what `with_strokes_of` can change."""
    others = [each for each in recipe["layers"] if not is_stroke(each)]
    return recipe.changed({"layers": others, _PAINT: ""})


def stroke_heights(layers: Any, period: Grid) -> np.ndarray:
    """Return the heights that the strokes among some layers add, on the closed grid."""
    stack = Recipe().changed({"layers": list(filter(is_stroke, layers))}).section("layers")
    level = dict.fromkeys(("height", "work.unsculpted"), np.zeros(period.shape, np.float32))
    return period.wrap.close(SCULPTING.run(stack.acting(True), period, 0, level)["height"])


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


def _promoted(base: World, resolution: int) -> World:
    """Return a base at a higher resolution, with the land that refining gives."""
    # Without its sculpting and files, the recipe has no finer heights that would remake the land.
    bare = replace(base, recipe=without_strokes(base.recipe), file_resolution=0)
    finer = make_world(bare.recipe.changed({"resolution": resolution}), base=bare)
    own = {
        f"base.{n}": resample_nearest(e, finer.grid.shape) for n, e in base.group("base").items()
    }
    recipe = base.recipe.changed({"resolution": resolution})
    return replace(base, recipe=recipe, grid=finer.grid, arrays={**finer.arrays, **own})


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


def _repainted(base: World, paint: str) -> World:
    """Return the base with other painted biomes. They do not reshape its land."""
    period, recipe = base.period, base.recipe.changed({_PAINT: paint})
    given = stored_arrays(base, {})
    given["work.convexity"] = convexity(given["height"], period)
    blank = {"base.painted": np.zeros(period.shape, np.uint8)}
    old, new = (blank | run_stage(BIOMES, each, period, given) for each in (base.recipe, recipe))
    changed = (old["base.biome"] != new["base.biome"]) | (
        old["base.painted"] != new["base.painted"]
    )
    new["base.biome"] = np.where(changed, new["base.biome"], given["base.biome"])
    before, after = (run_stage(BIOME_BLEND, recipe, period, each) for each in (given, given | new))
    # Borders between biomes are blended, so the change reaches beyond the paint.
    shift = abs(after["coarse.biome_weights"] - before["coarse.biome_weights"]).max(axis=0)
    changed |= period.resample(shift) > 0.01
    woods = run_stage(WOODS, recipe, period, given | new | after)["base.woods"]
    new["base.woods"] = np.where(changed, woods, given["base.woods"])
    arrays = {**base.arrays, **{name: period.wrap.close(each) for name, each in new.items()}}
    return _resurfaced(replace(base, recipe=recipe, arrays=arrays), period.wrap.close(changed))


def with_strokes_of(recipe: Recipe, base: World) -> World:
    """Return the base with the recipe's sculpting and biome paint. The rest must agree."""
    strokes = filter(is_stroke, recipe["layers"])
    finest = max((max(unpack(each["heights"]).shape) for each in strokes), default=0)
    if (resolution := min(finest, recipe["resolution"])) > base.recipe["resolution"]:
        base = _promoted(base, resolution)
    if recipe[_PAINT] != base.recipe[_PAINT]:
        base = _repainted(base, recipe[_PAINT])
    if same_land(base.recipe, recipe):
        return base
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
    for name in arrays.keys() & {VERTICES, PASSAGES.points_name}:
        arrays[name] = raised(arrays[name], rise, period)
    before, after = (surface_of(base.grid, each) for each in (base.arrays, arrays))
    base = replace(base, recipe=base.recipe.changed({"layers": recipe["layers"]}), arrays=arrays)
    base = lift_features(base, lambda at: after.ground(*at.T[:2])[0] - before.ground(*at.T[:2])[0])
    return _resurfaced(recompute_walkability(base), abs(rise) > SMALLEST_CHANGE_M)
