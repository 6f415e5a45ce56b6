"""Turns the sidebar's properties into a recipe and back.

They belong to an owner: `scene.orogen`, or `terrain.orogen` for a terrain that is independent.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any, TypeAlias

import bpy

from ..formats.presets import DEFAULT_PRESET, NO_PRESET, list_presets, read_preset
from ..generators.errors import OrogenError
from ..generators.recipe import SPECS, Recipe
from .curves import curve_node
from .layers import LayerList
from .terrain import INDEPENDENT, find_terrain, stored_recipe, terrains
from .values import quietly, read_value, write_value

Owner: TypeAlias = bpy.types.Scene | bpy.types.Object


def owner_for(terrain: bpy.types.Object | None, scene: bpy.types.Scene) -> Owner:
    return terrain if terrain and INDEPENDENT in terrain else scene


def current_owner(scene: bpy.types.Scene) -> Owner:
    return owner_for(find_terrain(scene), scene)


def layers_of(owner: Owner) -> LayerList:
    if isinstance(owner, bpy.types.Object):
        return LayerList(owner.orogen, owner, (*owner.users_scene, bpy.context.scene)[0])
    sharing = (each for each in terrains(owner) if INDEPENDENT not in each)
    return LayerList(owner.orogen, next(sharing, None), owner)


@cache
def first_recipe() -> Recipe:
    """Return what a sidebar shows before it is touched."""
    return read_preset(DEFAULT_PRESET, built_in=True)


def locate(owner: Owner, key: str) -> tuple[bpy.types.PropertyGroup, str]:
    """Return the group that holds a setting, and the setting's name in it."""
    section, _, name = key.rpartition(".")
    return getattr(owner.orogen, section) if section else owner.orogen, name


def read_setting(owner: Owner, key: str) -> Any:
    return read_value(*locate(owner, key), SPECS[key], first_recipe()[key])


def sidebar_recipe(owner: Owner) -> Recipe:
    settings = {key: read_setting(owner, key) for key in SPECS}
    return Recipe().changed({**settings, "layers": layers_of(owner).read()})


def write_settings(owner: Owner, values: Mapping[str, Any], preset: str | None = None) -> None:
    """Show canonical values in the sidebar, and the name of the preset that they come from.

    The layers are left as they are.
    """
    for key in values.keys() & SPECS.keys():
        write_value(*locate(owner, key), SPECS[key], values[key])
    if "heightmap" in values:
        owner.orogen.has_file = bool(values["heightmap"])
    if preset is not None:
        with quietly():
            owner.orogen.preset = preset


def preset_of(recipe: Recipe) -> str:
    """Return the preset from which a recipe differs in seed, resolution, file and layers alone."""
    matches = {}
    for name in list_presets():
        with suppress(OrogenError):
            differences = recipe.differences(read_preset(name))
            if not any("." in key for key in differences):
                matches[name] = len(differences)
    return min(matches, key=matches.__getitem__, default=NO_PRESET)


def _is_stored(owner: Owner, key: str) -> bool:
    group, name = locate(owner, key)
    if SPECS[key].kind == "curve":
        return curve_node(getattr(group, name)) is not None
    return group.is_property_set(name)


def adopt_terrain(owner: Owner) -> None:
    """Take from the terrain each setting that is not stored, as in a rendered .blend."""
    missing, layers = [key for key in SPECS if not _is_stored(owner, key)], layers_of(owner)
    if layers.terrain and (missing or not owner.orogen.has_layers):
        recipe = stored_recipe(layers.terrain)
        preset = None if owner.orogen.is_property_set("preset") else preset_of(recipe)
        write_settings(owner, {key: recipe[key] for key in missing}, preset)
        if not owner.orogen.has_layers:
            layers.replace(recipe["layers"])
