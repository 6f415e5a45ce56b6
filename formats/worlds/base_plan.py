"""Where a world's base comes from: the stages, the cache, or a world that was made before."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...generators.core.elevation import Elevation
from ...generators.core.grid import Grid
from ...generators.core.stage import Arrays
from ...generators.edits.editor import edited
from ...generators.edits.species_list import with_species
from ...generators.pipeline.assembly import promoted
from ...generators.pipeline.base import (
    base_resolution,
    edit_numbers,
    file_resolution,
    keeps_land,
    sculpted_resolution,
    without_edits,
)
from ...generators.pipeline.cache import Cache
from ...generators.pipeline.memory import check_base_fits
from ...generators.pipeline.recipe import MASK_KEYS, Recipe
from ...generators.pipeline.run import content_key
from ...generators.pipeline.runner import Progress, build, file_arrays, part_of
from ...generators.pipeline.surface import resurface
from ...generators.pipeline.world import World
from ...generators.terrain.layers.layer import Layer
from ...generators.terrain.layers.surfaces import Image
from ...generators.terrain.shape.stage import plan_grid
from ..heightmaps import read_heightmap, read_levels
from ..masks import read_biome_map, read_mask

_READ_HEIGHTMAPS: ContextVar[dict[tuple[str, Any], Elevation]] = ContextVar("kept")
# The shares of the progress bar that local edits and the list of species get.
_EDITS_SHARE, _SPECIES_SHARE = 0.15, 0.1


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


def _layer_images(layers: Iterable[Layer]) -> dict[str, np.ndarray]:
    """Return the layers' images and masks, under the names by which the layers ask for them."""
    found = {}
    for layer in layers:
        if not layer.mute and layer.mask == "image":
            found[f"layers.mask:{layer.mask_image}"] = read_mask(layer.mask_image)
        if not layer.mute and isinstance(layer, Image):
            found[f"layers.image:{layer.image}"] = read_levels(layer.image)
    return found


def _read_images(recipe: Recipe) -> dict[str, np.ndarray]:
    """Return the masks and the layers' images, under the names by which the stages ask for them."""
    masks = {
        key: (read_biome_map if key == "biomes.map" else read_mask)(recipe[key])
        for key in MASK_KEYS
        if recipe[key]
    }
    return masks | _layer_images(recipe.section("layers").layers)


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
    cache_slot: str = "base"

    def for_tiles(self, cache: Cache | None, progress: Progress | None) -> World:
        """Make the base, or take it from the cache, where the next box will find it."""
        if cache is None:
            return self.make(None, progress)
        contents = {name: content_key(values) for name, values in self.files.items()}
        key = self.recipe, self.grid, contents, self.former
        base = cache.find(self.cache_slot, key) or self.make(cache, progress)
        cache.keep(self.cache_slot, key, base)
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


def _plan_new(recipe: Recipe, sculpted: int) -> PlannedBase:
    elevation = elevation_of(recipe) if recipe["heightmap"] else None
    masks = _read_images(recipe)
    of_files = file_resolution(elevation, masks)
    recipe = recipe.changed({"resolution": base_resolution(recipe, max(of_files, sculpted))})
    grid = plan_grid(recipe.section("shape"), recipe["resolution"], elevation)
    check_base_fits(recipe, grid)

    def make(cache: Cache | None, progress: Progress | None) -> World:
        world = build(recipe, elevation, masks, cache=cache, progress=progress)
        return replace(world, file_resolution=of_files)

    return PlannedBase(grid, recipe, file_arrays(elevation, masks), None, make)


def _plan_finer(under: PlannedBase, resolution: int) -> PlannedBase:
    """Plan to refine a kept base, so that it can take sculpting that was made on finer land."""
    recipe, grid = under.recipe.changed({"resolution": resolution}), under.grid.at(resolution)
    check_base_fits(recipe, grid)

    def make(cache: Cache | None, progress: Progress | None) -> World:
        return promoted(under.for_tiles(cache, progress), resolution)

    return PlannedBase(grid, recipe, under.files, under.former, make, "finer base")


def _plan_edited(under: PlannedBase, recipe: Recipe) -> PlannedBase:
    """Plan to lay the recipe's paint and local edits on a base, if it has any."""
    recipe = recipe.changed({"resolution": under.recipe["resolution"]})
    if recipe == under.recipe:
        return under
    if under.former is None:
        check_base_fits(recipe, under.grid, has_edits=True)
    layers, key = recipe.section("layers").layers, "scatter.density_mask"
    edits = [layers[number] for number in edit_numbers(recipe, under.recipe)]
    masks = _layer_images([*edits, *(each for each in layers if edits and each.kind == "caves")])
    if recipe["caves.mask"] and edits and any(each.kind == "caves" for each in layers):
        masks["caves.mask"] = read_mask(recipe["caves.mask"])
    if recipe[key] and recipe["scatter.paint"] != under.recipe["scatter.paint"]:
        masks[key] = read_mask(recipe[key])
    files = file_arrays(None, masks)

    def make(cache: Cache | None, progress: Progress | None) -> World:
        base = under.for_tiles(cache, part_of(progress, 0, 1 - _EDITS_SHARE))
        return edited(base, recipe, files, cache, part_of(progress, 1 - _EDITS_SHARE, 1))

    return PlannedBase(under.grid, recipe, {**under.files, **files}, under.former, make, "edited")


def _plan_planted(under: PlannedBase, recipe: Recipe) -> PlannedBase:
    """Plan to lay the recipe's paint and local edits on a base, and then its list of species."""
    recipe = recipe.changed({"resolution": under.recipe["resolution"]})
    under, listed = _plan_edited(under, recipe.changed({"species": ()})), recipe.section("species")
    if not listed.entries:
        return under
    masks = {f"species.{slug}": read_mask(e.mask) for slug, e in listed.acting.items() if e.mask}
    files = file_arrays(None, masks)

    def make(cache: Cache | None, progress: Progress | None) -> World:
        base = under.make(cache, part_of(progress, 0, 1 - _SPECIES_SHARE))
        if progress:
            progress("Species", 1 - _SPECIES_SHARE)
        return with_species(base, recipe, files, cache)

    return PlannedBase(under.grid, recipe, {**under.files, **files}, under.former, make, "species")


def _plan_finished(under: PlannedBase, recipe: Recipe) -> PlannedBase:
    """Plan all that lies on a base. Its materials change no array, so no cache may see them."""
    under = _plan_planted(under, recipe.changed({"materials": ()}))
    if not recipe["materials"]:
        return under
    listed = under.recipe.changed({"materials": recipe["materials"]})

    def make(cache: Cache | None, progress: Progress | None) -> World:
        return replace(under.make(cache, progress), recipe=listed)

    return under._replace(recipe=listed, make=make, cache_slot="materials")


def plan_base(recipe: Recipe, former: World | None, pinned: bool = False) -> PlannedBase:
    """Plan to keep the land of `former` if that suits the recipe, or else read its files.

    `pinned` is as for `keeps_land`.
    """
    recipe.section("layers").check_complete()
    sculpted = sculpted_resolution(recipe)
    if former is None or not keeps_land(former, recipe, pinned):
        return _plan_finished(_plan_new(without_edits(recipe), sculpted), recipe)
    base, land, finest = former.base, former.land, min(sculpted, recipe["resolution"])
    is_coarser = land.recipe["resolution"] < finest
    if not is_coarser and base.recipe == recipe.changed({"resolution": base.recipe["resolution"]}):
        return _plan_kept(base, recipe)
    under = _plan_kept(land, without_edits(recipe, land.recipe, pinned))
    return _plan_finished(_plan_finer(under, finest) if is_coarser else under, recipe)
