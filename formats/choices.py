"""Turns what a user chose into one recipe, and that recipe into a world."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np

from ..generators.core.elevation import Elevation
from ..generators.core.errors import OrogenError
from ..generators.pipeline.cache import Cache
from ..generators.pipeline.recipe import MASK_KEYS, SPECS, Recipe
from ..generators.pipeline.runner import Progress, build
from ..generators.pipeline.world import World
from ..generators.terrain.layers.surfaces import Image
from .files import user_path
from .heightmaps import read_heightmap, read_levels
from .masks import read_biome_map, read_mask
from .presets import DEFAULT_PRESET, read_preset
from .recipes import read_recipe

# A larger heightmap is downsampled to this, unless the user sets a resolution.
_LARGEST_OWN_RESOLUTION = 2049
_READ_HEIGHTMAPS: ContextVar[dict[tuple[str, Any], Elevation]] = ContextVar("kept")


def untouched_land() -> Recipe:
    """Return the recipe that leaves a heightmap's heights as they are, with erosion off."""
    return Recipe().changed({"erosion.strength": 0})


@contextmanager
def reading_once() -> Iterator[None]:
    """Within this block, `make_world` reuses a heightmap that `choose_recipe` has read."""
    token = _READ_HEIGHTMAPS.set({})
    try:
        yield
    finally:
        _READ_HEIGHTMAPS.reset(token)


def elevation_of(recipe: Recipe) -> Elevation:
    key = recipe["heightmap"], recipe.section("shape")
    return _READ_HEIGHTMAPS.get({}).pop(key, None) or read_heightmap(*key)


def own_resolution(elevation: Elevation) -> int:
    """Return the heightmap's own resolution, clamped to the range of a default."""
    return max(int(SPECS["resolution"].low), min(elevation.resolution, _LARGEST_OWN_RESOLUTION))


def choose_recipe(
    preset: str | None, recipe: Recipe | str | Path | None, changes: Mapping[str, Any]
) -> Recipe:
    """Start from a preset, a recipe or a bare heightmap, and apply `changes`."""
    if preset is not None and recipe is not None:
        raise OrogenError("Give a preset or a recipe, not both.")
    changes = {str(key).strip().lower(): value for key, value in changes.items()}
    bare = preset is None and recipe is None and bool(changes.get("heightmap"))
    if recipe is not None:
        start = recipe if isinstance(recipe, Recipe) else read_recipe(recipe)
    elif bare:
        start = untouched_land()
    else:
        start = read_preset(DEFAULT_PRESET if preset is None else preset)
    chosen = start.changed(changes)
    # A stored recipe must find its files from any folder.
    named = dict(chosen.files().items() - start.files().items())
    chosen = chosen.changed({key: str(user_path(name).absolute()) for key, name in named.items()})
    if not bare or "resolution" in changes:
        return chosen
    _READ_HEIGHTMAPS.get({})[chosen["heightmap"], chosen.section("shape")] = found = elevation_of(
        chosen
    )
    return chosen.changed({"resolution": own_resolution(found)})


def _read_images(recipe: Recipe) -> dict[str, np.ndarray]:
    """Return the masks and the layers' images, under the names by which the stages ask for them."""
    masks = {
        key: (read_biome_map if key == "biomes.map" else read_mask)(recipe[key])
        for key in MASK_KEYS
        if recipe[key]
    }
    for layer in recipe.section("layers").layers:
        if not layer.mute and layer.mask == "image":
            masks[f"layers.mask:{layer.mask_image}"] = read_mask(layer.mask_image)
        if not layer.mute and isinstance(layer, Image):
            masks[f"layers.image:{layer.image}"] = read_levels(layer.image)
    return masks


def make_world(
    recipe: Recipe,
    progress: Progress | None = None,
    peak_bytes: int = 0,
    cache: Cache | None = None,
) -> World:
    """Read the files that a recipe names, and `build` its world."""
    recipe.section("layers").check_complete()
    elevation = elevation_of(recipe) if recipe["heightmap"] else None
    return build(
        recipe,
        elevation,
        _read_images(recipe),
        cache=cache,
        progress=progress,
        peak_bytes=peak_bytes,
    )
