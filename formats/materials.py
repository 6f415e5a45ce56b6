"""Reads the files that a recipe's materials name, and keeps what a stored base needs of them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import PureWindowsPath
from typing import Any, TypeVar

import numpy as np

from ..generators.core.errors import OrogenError
from ..generators.ecology.materials.entries import MaterialEntry
from ..generators.ecology.materials.files import MaterialFiles, TextureImages, TextureSet
from ..generators.ecology.rules import stored_mask
from ..generators.pipeline.recipe import Recipe
from ..generators.pipeline.world import World
from .files import user_path
from .masks import read_mask
from .textures.reading import read_texture_set

T = TypeVar("T")


def _known(
    entry: MaterialEntry, setting: str, former: Mapping[str, MaterialEntry], read: Mapping[str, T]
) -> T | None:
    """Return what was read of an entry's file for a former list. One that is gone goes by name."""
    path = getattr(entry, setting)
    is_gone, name = not user_path(path).exists(), PureWindowsPath(path).name
    for key, other in former.items():
        old = getattr(other, setting)
        is_same = old == path and (setting == "mask" or other.pixels == entry.pixels)
        # A stored base marks a path under which its recipe's next version has another file.
        is_namesake = PureWindowsPath(old.removesuffix(".former")).name == name
        if key in read and (is_same or (is_gone and is_namesake)):
            return read[key]
    return None


def _naming(
    entries: Mapping[str, MaterialEntry], setting: str
) -> Iterator[tuple[str, MaterialEntry]]:
    return ((key, entry) for key, entry in entries.items() if getattr(entry, setting))


def read_material_files(recipe: Recipe, former: World | None = None) -> MaterialFiles:
    """Read the materials' files, but for those that `former` has. New masks are left as floats."""
    entries, sets, masks = recipe.section("materials").active(), {}, {}
    had = former.base.recipe.section("materials").active() if former else {}
    read = former.base.material_files if former else MaterialFiles()
    for key, entry in _naming(entries, "textures"):
        known = _known(entry, "textures", had, read.sets)
        sets[key] = known or read_texture_set(entry.textures, int(entry.pixels))
    for key, entry in _naming(entries, "mask"):
        mask = _known(entry, "mask", had, read.masks)
        masks[key] = read_mask(entry.mask) if mask is None else mask
    return MaterialFiles(sets, masks)


def with_material_files(world: World, files: MaterialFiles) -> World:
    """Return the world with `files` on its base."""
    base, own = world.base, world.base.material_files
    masks = {
        k: e if e.dtype == np.uint8 else stored_mask(e, base.period) for k, e in files.masks.items()
    }
    if own.sets == files.sets and {k: id(e) for k, e in own.masks.items()} == {
        k: id(e) for k, e in masks.items()
    }:
        return world
    fitted = replace(base, material_files=replace(files, masks=masks))
    return fitted if base is world else replace(world, refined_from=fitted)


def with_readable_files(world: World) -> World:
    """Read a stored world's copies. Without them it still opens, and only its views refuse."""
    with suppress(OrogenError):
        return with_material_files(world, read_material_files(world.recipe))
    return world


def images_from_disk(entry: MaterialEntry) -> TextureImages | None:
    """Return the images of an entry's set, for when a .blend has lost its own."""
    with suppress(OrogenError):
        return read_texture_set(entry.textures, int(entry.pixels)).images
    return None


def with_images(world: World, packed: Mapping[str, TextureImages]) -> World:
    """Give the sets of a stored base their images, from those `packed` in a .blend, by digest."""
    base, sets = world.base, {}
    entries = base.recipe.section("materials").active()
    for key, each in base.material_files.sets.items():
        if not (images := packed.get(each.digest) or each.images):
            images = read_texture_set(entries[key].textures, int(entries[key].pixels)).images
        sets[key] = replace(each, images=images)
    if not sets:
        return world
    fitted = replace(base, material_files=replace(base.material_files, sets=sets))
    return fitted if base is world else replace(world, refined_from=fitted)


def describe_sets(files: MaterialFiles) -> dict[str, Any]:
    """Return the sets as JSON, without their images."""
    return {key: asdict(replace(each, images=None)) for key, each in files.sets.items()}


def described_files(sets: Mapping[str, Any], masks: Mapping[str, np.ndarray]) -> MaterialFiles:
    """Return the files for what `describe_sets` gave."""
    found = {key: TextureSet(**each | {"mean": tuple(each["mean"])}) for key, each in sets.items()}
    return MaterialFiles(found, masks)
