"""Where a world's base comes from: the stages, the cache, or a world that was made before."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...generators.core.elevation import Elevation
from ...generators.core.grid import Grid
from ...generators.core.stage import Arrays
from ...generators.pipeline.base import base_resolution, file_resolution, keeps_land
from ...generators.pipeline.cache import Cache
from ...generators.pipeline.memory import check_base_fits
from ...generators.pipeline.recipe import MASK_KEYS, Recipe
from ...generators.pipeline.run import content_key
from ...generators.pipeline.runner import Progress, build, file_arrays
from ...generators.pipeline.surface import resurface
from ...generators.pipeline.world import World
from ...generators.terrain.layers.surfaces import Image
from ...generators.terrain.shape.stage import plan_grid
from ..heightmaps import read_heightmap, read_levels
from ..masks import read_biome_map, read_mask

_READ_HEIGHTMAPS: ContextVar[dict[tuple[str, Any], Elevation]] = ContextVar("kept")
_CACHE_SLOT = "base"


@contextmanager
def reading_once() -> Iterator[None]:
    """Within this block, `elevation_of` reuses a heightmap that it was told to keep."""
    token = _READ_HEIGHTMAPS.set({})
    try:
        yield
    finally:
        _READ_HEIGHTMAPS.reset(token)


def elevation_of(recipe: Recipe, keep: bool = False) -> Elevation:
    """Read a recipe's heightmap."""
    key, kept = (recipe["heightmap"], recipe.section("shape")), _READ_HEIGHTMAPS.get({})
    found = kept.pop(key, None) or read_heightmap(*key)
    if keep:
        kept[key] = found
    return found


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


class PlannedBase(NamedTuple):
    """A base whose size is known, so that a request can be checked before it is made."""

    # One period of the map. Its sea level is not yet settled.
    grid: Grid
    # With the base's resolution.
    recipe: Recipe
    # The group `file`.
    files: Arrays
    # The base whose land is kept, if there is one.
    former: World | None
    make: Callable[[Cache | None, Progress | None], World]

    def for_tiles(self, cache: Cache | None, progress: Progress | None) -> World:
        """Make the base, or take it from the cache, where the next box will find it."""
        if cache is None:
            return self.make(None, progress)
        contents = {name: content_key(values) for name, values in self.files.items()}
        key = self.recipe, self.grid, contents, self.former
        base = cache.find(_CACHE_SLOT, key) or self.make(cache, progress)
        cache.keep(_CACHE_SLOT, key, base)
        return base


def _plan_kept(former: World, recipe: Recipe) -> PlannedBase:
    recipe = recipe.changed({"resolution": former.recipe["resolution"]})
    is_same, key = recipe == former.recipe, "scatter.density_mask"
    if not is_same:
        check_base_fits(recipe, former.period)
    masks = {key: read_mask(recipe[key])} if recipe[key] and not is_same else {}
    files = file_arrays(None, masks)

    def make(cache: Cache | None, progress: Progress | None) -> World:
        if is_same:
            return former
        if progress:
            progress("Colours and plants", 0)
        world = resurface(former, recipe, files, cache)
        return replace(world, file_resolution=former.file_resolution)

    return PlannedBase(former.period, recipe, files, former, make)


def _plan_new(recipe: Recipe) -> PlannedBase:
    elevation = elevation_of(recipe) if recipe["heightmap"] else None
    masks = _read_images(recipe)
    of_files = file_resolution(elevation, masks)
    recipe = recipe.changed({"resolution": base_resolution(recipe, of_files)})
    grid = plan_grid(recipe.section("shape"), recipe["resolution"], elevation)
    check_base_fits(recipe, grid)

    def make(cache: Cache | None, progress: Progress | None) -> World:
        world = build(recipe, elevation, masks, cache=cache, progress=progress)
        return replace(world, file_resolution=of_files)

    return PlannedBase(grid, recipe, file_arrays(elevation, masks), None, make)


def plan_base(recipe: Recipe, former: World | None) -> PlannedBase:
    """Plan to keep the land of `former` if that suits the recipe, or else read its files."""
    recipe.section("layers").check_complete()
    if former is not None and keeps_land(former, recipe):
        return _plan_kept(former.base, recipe)
    return _plan_new(recipe)
