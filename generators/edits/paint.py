"""Painted biomes and plants: a change of the surface wherever the paint is not the base's own."""

from dataclasses import replace

import numpy as np

from ..core.patched import Patched
from ..core.stage import Arrays
from ..ecology.biomes.classification import painted_biomes
from ..ecology.biomes.stage import BIOME_BLEND
from ..ecology.scatter.habitats import DENSITY_MASK
from ..pipeline.recipe import Recipe
from ..pipeline.surface import run_stage
from ..pipeline.tiles.context import Context
from .area import Area
from .draft import Draft, Maps
from .ground import finished
from .relief import FacetedRelief, SmoothRelief
from .surface import Climate

# A smaller change in a biome's weight ends the blend around its paint.
_FAINTEST = 0.01
_MASK = "base.density_mask"


def _biome_maps(context: Context, recipe: Recipe) -> tuple[Arrays, np.ndarray, np.ndarray]:
    """Return the biomes' maps with the recipe's paint, where they differ, and where it is gone."""
    grid, arrays = context.grid, context.arrays
    old, new = (painted_biomes(e.section("biomes"), grid, {}) for e in (context.recipe, recipe))
    is_painted, is_erased = (new != old) & (new > 0), (new != old) & (new == 0)
    painted = (arrays.get("base.painted", 0) | is_painted) * ~is_erased
    found = {
        "base.biome": np.where(is_painted, new, arrays["base.biome"]),
        "base.painted": painted.astype(np.uint8),
    }
    found |= run_stage(BIOME_BLEND, recipe, grid, {**arrays, **found})
    shift = abs(found["coarse.biome_weights"] - arrays["coarse.biome_weights"]).max(axis=0)
    shift = np.maximum(shift, abs(found["coarse.painted"] - arrays.get("coarse.painted", 0)))
    return found, (new != old) | (grid.resample(shift) > _FAINTEST), is_erased


def painted(climate: Climate, draft: Draft, recipe: Recipe, files: Arrays) -> tuple[Climate, Draft]:
    """Return the climate and the draft with the recipe's paint."""
    context, grid = climate.context, climate.context.grid
    found: dict[str, np.ndarray] = {}
    footprint = is_erased = np.zeros(grid.shape, bool)
    if recipe["biomes.paint"] != context.recipe["biomes.paint"]:
        biomes, footprint, is_erased = _biome_maps(context, recipe)
        found |= biomes
    if recipe["scatter.paint"] != context.recipe["scatter.paint"]:
        usual = np.ones(grid.shape, np.float32)
        found[_MASK] = run_stage(DENSITY_MASK, recipe, grid, files).get(_MASK, usual)
        footprint = footprint | (found[_MASK] != context.arrays.get(_MASK, usual))
    if not footprint.any():
        return climate, draft
    climate = Climate(replace(context, arrays={**context.arrays, **found}))
    blanks: Arrays = {_MASK: np.ones((), np.float32), "base.painted": np.zeros((), np.uint8)}
    missing = (name for name in blanks if name in found and name not in draft.maps)
    added = {n: Patched(grid, np.broadcast_to(blanks[n], grid.shape)) for n in missing}
    draft = replace(draft, maps=draft.maps | added)

    rows, columns = (np.flatnonzero(footprint.any(axis=axis)) for axis in (1, 0))
    area = Area.around(grid, rows, columns)
    land = {name: area.take(each) for name, each in found.items() if name.startswith("base.")}
    height = Maps(draft.maps, area)["height"]
    relief = (
        FacetedRelief(area, context.facets, draft.vertices, draft.vertices)
        if context.facets
        else SmoothRelief(area, height, height)
    )
    reach = area.widened(area.take(footprint))
    return climate, draft.changed(
        finished(climate, draft, area, reach, land, area.take(is_erased), relief)
    )
