"""Redoes the colours and plants of a finished base, from nothing but what it stores."""

import hashlib
from dataclasses import replace

import numpy as np

from ..core.filtering import maximum_filter_3x3
from ..core.grid import Grid, convexity
from ..core.seeds import derive_seed
from ..core.stage import Arrays, Stage
from ..ecology.biomes.stage import BIOME_BLEND, BIOME_TINTS, BIOMES
from ..ecology.biomes.woods import CLOSED_WOODS
from ..ecology.colour.caves import CAVE_LAYERING
from ..ecology.cover import FINAL_COVER
from ..ecology.scatter.habitats import DENSITY_MASK
from ..gameplay.sites.footprints import SITE_FOOTPRINTS
from ..schema.biomes import WATERS, Biome
from ..schema.species import SOWN
from ..terrain.snow.glaciers import FULL
from .cache import Cache
from .fields import FIELDS
from .recipe import Recipe
from .stages import STAGES
from .world import World

_MASK_KEY, _MASK = "scatter.density_mask", "base.density_mask"
# The stages that lead from a stored base to its surface, after `DENSITY_MASK`.
_STAGES = (
    BIOME_BLEND,
    CAVE_LAYERING,
    replace(FINAL_COVER, switch=lambda recipe: True),
    SITE_FOOTPRINTS,
    *STAGES[STAGES.index(BIOME_TINTS) :],
)


def is_map(name: str) -> bool:
    """Tell whether an array has a value for each sample. Unknown ones of no group do."""
    if name in FIELDS:
        return FIELDS[name].is_on_grid
    return "." not in name or name.startswith("abundance.")


def seed_of(stage: Stage, recipe: Recipe) -> int:
    return derive_seed(recipe["seed"], stage.seed_key)


def run_stage(stage: Stage, recipe: Recipe, grid: Grid, arrays: Arrays) -> dict[str, np.ndarray]:
    """Run one stage outside the pipeline."""
    settings = map(recipe.selected, stage.selections)
    written = stage.run(*settings, grid, seed_of(stage, recipe), stage.inputs(arrays))
    return {name: each.astype(FIELDS[name].dtype, copy=False) for name, each in written.items()}


def _recovered(base: World, arrays: Arrays, files: Arrays) -> dict[str, np.ndarray]:
    """Work the group `base` out from the finished maps, for a world that was stored without it."""
    recipe, grid = base.recipe, base.period
    climate = {**arrays, "work.convexity": convexity(arrays["height"], grid)}
    found = run_stage(BIOMES, recipe, grid, climate) | run_stage(DENSITY_MASK, recipe, grid, files)
    hidden = np.isin(arrays["biome"], (*WATERS, Biome.BEACH))
    found["base.biome"] = np.where(hidden, found["base.biome"], arrays["biome"]).astype(np.uint8)
    # Undo the density mask, where it has left a trace of the woods.
    mask, forest = found.get(_MASK, np.float32(1)), arrays["forest"]
    woods = (forest - np.maximum(mask - 1, 0)) / np.maximum(1 - abs(mask - 1), 0.02)
    found["base.woods"] = np.rint(CLOSED_WOODS * woods.clip(0, 1)).astype(np.uint8)
    if recipe[_MASK_KEY] and not files:
        grows = sum(arrays[f"abundance.{name}"] > 0 for name in SOWN) > 0
        found[_MASK] = mask * maximum_filter_3x3(np.asarray(grows, np.float32), grid.wrap)
    if "ice_depth" in arrays:
        cracked = maximum_filter_3x3(arrays["crevasses"], grid.wrap)
        for name, share in (("base.firn", arrays["snow"]), ("base.ice_strain", cracked)):
            found[name] = (FULL * share * (arrays["ice_depth"] > 0)).astype(np.uint8)
    if recipe["erosion.protect_mask"]:
        found["base.protected"] = ((arrays["wear"] == 0) & (arrays["deposit"] == 0)).view(np.uint8)
    return found


def stored_arrays(base: World, files: Arrays) -> dict[str, np.ndarray]:
    """Return a base's arrays as stages expect them, with one period of each map.

    `files` holds the base's density mask, if that is at hand.
    """
    wrap = base.period.wrap
    arrays = {name: wrap.open(e) if is_map(name) else e for name, e in base.arrays.items()}
    return arrays if "base.woods" in arrays else arrays | _recovered(base, arrays, files)


def _settings_key(stage: Stage, recipe: Recipe) -> str:
    return repr([recipe.selected(each) for each in stage.selections])


def resurface(
    base: World, recipe: Recipe, files: Arrays, cache: Cache | None = None, *, anew: bool = False
) -> World:
    """Return the base with the colours, ground cover and plants of `recipe`.

    `recipe` differs from the base's only in its surface (see `keeps_land`), and `files` is the
    group `file` with its density mask. Whatever no changed setting affects stays as it was stored,
    so a new colour moves no plant. With `anew`, all of the surface is redone.
    """
    grid, same_mask = base.period, recipe[_MASK_KEY] == base.recipe[_MASK_KEY]
    stored = stored_arrays(base, files if same_mask else {})
    arrays = stored | run_stage(DENSITY_MASK, recipe, grid, files)
    # The cache keys of the arrays that differ from the base's.
    changed: dict[str, object] = {}
    if not (recipe["scatter.paint"] or recipe[_MASK_KEY]):
        if arrays.pop(_MASK, None) is not None:
            changed[_MASK] = None
    elif _MASK not in stored or not np.array_equal(arrays[_MASK], stored[_MASK]):
        changed[_MASK] = hashlib.sha256(arrays[_MASK].tobytes()).digest()

    for stage in (each for each in _STAGES if each.switch(recipe)):
        settings = _settings_key(stage, recipe)
        causes = [
            (name, changed[name]) for name in (*stage.reads, *stage.updates) if name in changed
        ]
        is_affected = anew or causes or settings != _settings_key(stage, base.recipe)
        wanted = [name for name in stage.writes if is_affected or not FIELDS[name].is_kept]
        if not wanted:
            continue
        slot, key = f"surface/{stage.id}", (base, settings, causes)
        written = (cache and cache.find(slot, key)) or run_stage(stage, recipe, grid, arrays)
        if cache:
            cache.keep(slot, key, written)
        arrays |= {name: written[name] for name in wanted if name in written}
        for name in wanted if is_affected else ():
            changed[name] = settings, causes
            if name not in written and name not in stage.updates:
                # Such as the depth of snow, once the snow line lies above all land.
                arrays.pop(name, None)
            elif name in stored and np.array_equal(arrays[name], stored[name]):
                del changed[name]

    kept = {}
    for name, values in arrays.items():
        if name in base.arrays and name not in changed:
            kept[name] = base.arrays[name]
        elif FIELDS[name].is_kept:
            kept[name] = grid.wrap.close(values) if is_map(name) else values
            kept[name].flags.writeable = False
    return replace(base, recipe=recipe, arrays=kept)
