"""Turns what a user chose into one recipe, and that recipe into a world."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..generators.errors import OrogenError
from ..generators.recipe import FILE_KEYS, MASK_KEYS, SPECS, Recipe
from ..generators.runner import Progress, build
from ..generators.world import World
from .files import user_path
from .heightmaps import read_heightmap
from .masks import read_mask
from .presets import DEFAULT_PRESET, read_preset
from .recipes import read_recipe

# A larger file is thinned to this, unless a resolution is asked for.
_LARGEST_OWN_RESOLUTION = 2049


def untouched_land() -> Recipe:
    """Return the recipe under which a heightmap keeps its own heights."""
    return Recipe().changed({"erosion.strength": 0})


def own_resolution(recipe: Recipe) -> int:
    """Return the resolution that keeps the detail of a recipe's heightmap."""
    own = read_heightmap(recipe["heightmap"], recipe.section("shape")).resolution
    return max(int(SPECS["resolution"].low), min(own, _LARGEST_OWN_RESOLUTION))


def choose_recipe(
    preset: str | None, recipe: Recipe | str | Path | None, changes: Mapping[str, Any]
) -> Recipe:
    """Start from a preset, a recipe or a bare heightmap, and apply `changes`."""
    if preset is not None and recipe is not None:
        raise OrogenError("Give a preset or a recipe, not both.")
    changes = {str(key).strip().lower(): value for key, value in changes.items()}
    for key in FILE_KEYS:
        if (name := changes.get(key)) and isinstance(name, str | Path):
            # A stored recipe must find its files from any folder.
            changes[key] = str(user_path(name).absolute())
    if recipe is not None:
        return (recipe if isinstance(recipe, Recipe) else read_recipe(recipe)).changed(changes)
    if preset is not None or not changes.get("heightmap"):
        return read_preset(DEFAULT_PRESET if preset is None else preset).changed(changes)
    chosen = untouched_land().changed(changes)
    if "resolution" in changes:
        return chosen
    return chosen.changed({"resolution": own_resolution(chosen)})


def make_world(recipe: Recipe, progress: Progress | None = None, use: str = "arrays") -> World:
    name = recipe["heightmap"]
    elevation = read_heightmap(name, recipe.section("shape")) if name else None
    masks = {key: read_mask(recipe[key]) for key in MASK_KEYS if recipe[key]}
    return build(recipe, elevation, progress, use, masks)
