"""Turns the sidebar's properties into a recipe and back.

The properties are `owner.orogen`. The "owner" is the scene, or the terrain if that is independent.
"""

import uuid
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import PureWindowsPath
from typing import Any, TypeAlias

import bpy

from ...formats.presets import DEFAULT_PRESET, NO_PRESET, list_presets, read_preset
from ...generators.core.errors import OrogenError
from ...generators.pipeline.recipe import PAINT_KEYS, RULE_LISTS, SPECS, Recipe
from ...generators.pipeline.relevance import settings_in_effect
from ...generators.terrain.layers.stack import KINDS
from ..builders.terrain import INDEPENDENT, find_terrain, store_recipe, stored_recipe, terrains
from ..data.curves import curve_node
from ..data.values import programmatic_change, read_value, write_value
from .entries import EntryList
from .layers import LayerList

Owner: TypeAlias = bpy.types.Scene | bpy.types.Object
# On a terrain: the id of the scene settings that it was generated from.
_SCENE_ID = "orogen_home"
# The keys that `read_setting` and `write_settings` take: all of a recipe's but its layers.
KEYS = (*SPECS, *RULE_LISTS)


def owner_for(terrain: bpy.types.Object | None, scene: bpy.types.Scene) -> Owner:
    """Return the terrain if it has its own settings, or else the scene."""
    return terrain if terrain and INDEPENDENT in terrain else scene


def current_owner(scene: bpy.types.Scene) -> Owner:
    """Return the owner whose settings the sidebar shows."""
    return owner_for(find_terrain(scene), scene)


def layers_of(owner: Owner) -> LayerList:
    """Return an owner's layers. A scene's belong to the first terrain that uses its settings."""
    if isinstance(owner, bpy.types.Object):
        return LayerList(owner.orogen, owner, (*owner.users_scene, bpy.context.scene)[0])
    sharing = [e for e in terrains(owner) if INDEPENDENT not in e and not is_foreign(e, owner)]
    # Find it by name, or else take the oldest. A pointer would keep a deleted terrain in the file.
    first = min(
        sharing, key=lambda e: (e.name != owner.orogen.terrain, e.session_uid), default=None
    )
    return LayerList(owner.orogen, first, owner)


def terrain_layers(terrain: bpy.types.Object, scene: bpy.types.Scene) -> LayerList:
    """Return the layers that the sidebar shows for a terrain, even if it only shares them."""
    return LayerList(owner_for(terrain, scene).orogen, terrain, scene)


def is_foreign(terrain: bpy.types.Object, scene: bpy.types.Scene) -> bool:
    """Tell whether a terrain was made from another scene's settings, and this one has its own."""
    sidebar = scene.orogen
    return terrain.get(_SCENE_ID, sidebar.home) != sidebar.home and bool(
        sidebar.home or sidebar.layers
    )


def shares_settings(terrain: bpy.types.Object | None, scene: bpy.types.Scene) -> bool:
    """Tell whether a terrain, such as a duplicate, uses settings that belong to another terrain."""
    return bool(terrain and INDEPENDENT not in terrain and terrain != layers_of(scene).terrain)


def mark_made_from(terrain: bpy.types.Object, scene: bpy.types.Scene) -> None:
    """Record that a terrain was made from the scene's settings."""
    if INDEPENDENT not in terrain:
        terrain[_SCENE_ID] = scene.orogen.home = scene.orogen.home or uuid.uuid4().hex
        scene.orogen.terrain = (layers_of(scene).terrain or terrain).name


@cache
def default_recipe() -> Recipe:
    """Return the recipe that an untouched sidebar shows."""
    return read_preset(DEFAULT_PRESET, built_in=True)


def locate(owner: Owner, key: str) -> tuple[bpy.types.PropertyGroup, str]:
    """Return the group that holds a setting, and the setting's name in it."""
    section, _, name = key.rpartition(".")
    return getattr(owner.orogen, section) if section else owner.orogen, name


def read_setting(owner: Owner, key: str) -> Any:
    """Return the sidebar's value for a recipe key such as "shape.size_m"."""
    if key in RULE_LISTS:
        return EntryList(owner.orogen, key).read()
    return read_value(*locate(owner, key), SPECS[key], default_recipe()[key])


class _LazyLayer(dict[str, Any]):
    """A layer's data, read on demand, since its sculpting may be megabytes long."""

    def __init__(self, item: Any) -> None:
        super().__init__(kind=item.kind)
        self._settings = item.settings

    def __missing__(self, name: str) -> Any:
        return getattr(self._settings, name)


def shown_settings(owner: Owner) -> set[str]:
    """Return the keys of the settings that have an effect at present."""

    def value_of(key: str) -> Any:
        if key != "layers":
            return read_setting(owner, key)
        return [_LazyLayer(each) for each in owner.orogen.layers if each.kind in KINDS]

    return settings_in_effect(value_of)


def sidebar_recipe(owner: Owner) -> Recipe:
    """Return the recipe as stored in the sidebar, without edits that are not yet captured."""
    settings = {key: read_setting(owner, key) for key in KEYS}
    return Recipe().changed({**settings, "layers": layers_of(owner).read()})


def _has_only_moved(former: str, setting: str) -> bool:
    """Tell whether a path relative to the .blend led to `former`, before the project was moved."""
    below = tuple(each for each in PureWindowsPath(setting[2:]).parts if each != "..")
    return setting.startswith("//") and PureWindowsPath(former).parts[-len(below) :] == below


def _typed_path(owner: Owner, key: str) -> str:
    """Return a path as the user gave it, for a key such as `materials.2.textures`, or else ""."""
    if key in SPECS:
        return getattr(*locate(owner, key))
    section, number, name = key.split(".")
    items = getattr(owner.orogen, section) if section in RULE_LISTS else ()
    return getattr(items[int(number) - 1], name) if int(number) <= len(items) else ""


def has_changed_settings(terrain: bpy.types.Object, scene: bpy.types.Scene) -> bool:
    """Tell whether the sidebar's settings, layers aside, have changed since a terrain was made."""
    owner, made = owner_for(terrain, scene), stored_recipe(terrain)
    try:
        stored = {key: read_setting(owner, key) for key in KEYS if _is_stored(owner, key)}
        for key, former in made.files().items():
            if _has_only_moved(former, _typed_path(owner, key)):
                stored[key] = former
        return bool(made.changed(stored).differences(made))
    except OrogenError:
        return True


def write_settings(owner: Owner, values: Mapping[str, Any], preset: str | None = None) -> None:
    """Write recipe values into the sidebar, and optionally the name of their preset.

    The layers are left as they are.
    """
    for key in values.keys() & SPECS.keys():
        write_value(*locate(owner, key), SPECS[key], values[key])
    for key in values.keys() & RULE_LISTS.keys():
        EntryList(owner.orogen, key).replace(values[key])
    if "heightmap" in values:
        owner.orogen.has_file = bool(values["heightmap"])
    if preset is not None:
        with programmatic_change():
            owner.orogen.preset = preset


def preset_of(recipe: Recipe) -> str:
    """Return the preset that a recipe matches, but for seed, resolution, file, lists and paint."""
    matches = {}
    for name in list_presets():
        with suppress(OrogenError):
            differences = recipe.differences(read_preset(name))
            if not any("." in key and key not in PAINT_KEYS for key in differences):
                matches[name] = len(differences)
    return min(matches, key=matches.__getitem__, default=NO_PRESET)


def _is_stored(owner: Owner, key: str) -> bool:
    if key in RULE_LISTS:
        return EntryList(owner.orogen, key).is_stored
    group, name = locate(owner, key)
    if SPECS[key].kind == "curve":
        return curve_node(getattr(group, name)) is not None
    return group.is_property_set(name)


def adopt_terrain(owner: Owner) -> None:
    """Fill each setting that the sidebar has not stored from the terrain's recipe.

    A .blend saved by `orogen render` has a terrain but no sidebar settings.
    """
    missing, layers = [key for key in KEYS if not _is_stored(owner, key)], layers_of(owner)
    if layers.terrain and owner == layers.scene and owner.orogen.terrain != layers.terrain.name:
        mark_made_from(layers.terrain, owner)
    if layers.terrain and (missing or not owner.orogen.has_layers):
        if (recipe := stored_recipe(layers.terrain)).files():
            # Store absolute paths, which still work once the .blend is saved elsewhere.
            store_recipe(layers.terrain, recipe)
        preset = None if owner.orogen.is_property_set("preset") else preset_of(recipe)
        write_settings(owner, {key: recipe[key] for key in missing}, preset)
        if not owner.orogen.has_layers:
            layers.replace(recipe["layers"])
