"""Update callbacks that rewrite the settings when the user picks a preset or a heightmap."""

from collections.abc import Callable
from typing import Any

import bpy

from ..formats.choices import own_resolution, untouched_land
from ..formats.presets import DEFAULT_PRESET, NO_PRESET, read_preset
from ..formats.worlds.base_plan import elevation_of
from ..generators.core.errors import OrogenError
from ..generators.pipeline.recipe import FILE_KEYS, PAINT_KEYS, SPECS, Recipe
from ..operators.previewing import PREVIEW
from ..operators.status import STATUS
from ..scene.data.values import is_writing
from ..scene.edit.capture import capture_hand_edits, sync_from_objects
from ..scene.edit.entries import entry_lists
from ..scene.edit.own_work import apply_preset
from ..scene.edit.sidebar import Owner, layers_of, read_setting, sidebar_recipe, write_settings


def _write_all_but_files_and_paint(owner: Owner, recipe: Recipe, preset: str) -> None:
    # A path stays as the user gave it, which may be relative to the .blend.
    kept = (*FILE_KEYS, *(key for key in PAINT_KEYS if read_setting(owner, key)))
    write_settings(owner, {key: recipe[key] for key in SPECS if key not in kept}, preset)


def _follow_preset(sidebar: bpy.types.PropertyGroup) -> None:
    if sidebar.preset == NO_PRESET:
        return
    recipe, layers = read_preset(sidebar.preset), layers_of(owner := sidebar.id_data)
    sync_from_objects(layers)
    if layers.items or any(each.items for each in entry_lists(sidebar)):
        capture_hand_edits(layers)
    apply_preset(layers, recipe["layers"])
    for each in entry_lists(sidebar):
        each.apply_preset(recipe[each.section])
    _write_all_but_files_and_paint(owner, recipe, sidebar.preset)
    write_settings(owner, {key: recipe[key] for key in FILE_KEYS if recipe[key]})


def _follow_heightmap(sidebar: bpy.types.PropertyGroup) -> None:
    recipe, preset = sidebar_recipe(sidebar.id_data), sidebar.preset
    has_file, had_file = bool(recipe["heightmap"]), sidebar.has_file
    if has_file and not had_file:
        # As on the command line, a file keeps its own heights. The user's edits carry over.
        base = Recipe() if preset in ("", NO_PRESET) else read_preset(preset)
        edits = recipe.differences(base)
        recipe, preset = untouched_land().changed({**edits, "erosion.strength": 0}), NO_PRESET
    elif had_file and not has_file and preset == NO_PRESET:
        edits = recipe.differences(untouched_land())
        edits.pop("resolution", None)
        recipe, preset = read_preset(DEFAULT_PRESET).changed(edits), DEFAULT_PRESET
    # Write the settings before reading the file. If it cannot be read without another setting, the
    # user can then supply that and press Generate.
    _write_all_but_files_and_paint(sidebar.id_data, recipe, preset)
    sidebar.has_file = has_file
    if has_file:
        elevation = elevation_of(recipe)
        write_settings(sidebar.id_data, {"resolution": own_resolution(elevation)}, preset)
        STATUS.say(elevation.summary())


def _on_user_change(job: Callable[[Any], None], sidebar: bpy.types.PropertyGroup) -> None:
    if is_writing():
        return
    try:
        STATUS.say("")
        job(sidebar)
        PREVIEW.schedule_check()
    except OrogenError as error:
        STATUS.say(str(error), failed=True)


def preset_picked(sidebar: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
    _on_user_change(_follow_preset, sidebar)


def heightmap_picked(sidebar: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
    _on_user_change(_follow_heightmap, sidebar)
