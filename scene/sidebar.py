"""Turns the sidebar's properties, `scene.orogen`, into a recipe and back."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import bpy

from ..formats.presets import DEFAULT_PRESET, list_presets, read_preset
from ..generators.colour.srgb import parse
from ..generators.recipe import SPECS, Recipe
from .curves import curve_node, read_curve, write_curve
from .terrain import find_terrain, stored_recipe

NO_PRESET = "none"

_writing = False


def is_writing() -> bool:
    """Tell a change that Orogen makes from one by the user, which may set off others."""
    return _writing


@contextmanager
def _quietly() -> Iterator[None]:
    global _writing
    before, _writing = _writing, True
    try:
        yield
    finally:
        _writing = before


@cache
def first_recipe() -> Recipe:
    """Return what a sidebar shows before it is touched."""
    return read_preset(DEFAULT_PRESET)


def locate(scene: bpy.types.Scene, key: str) -> tuple[bpy.types.PropertyGroup, str]:
    """Return the group that holds a setting, and the setting's name in it."""
    section, _, name = key.rpartition(".")
    return getattr(scene.orogen, section) if section else scene.orogen, name


def read_setting(scene: bpy.types.Scene, key: str) -> Any:
    value = getattr(*locate(scene, key))
    match SPECS[key].kind:
        case "colour":
            return "#" + "".join(f"{round(255 * part):02x}" for part in value)
        case "curve":
            return read_curve(node) if (node := curve_node(value)) else first_recipe()[key]
        case "file":
            return bpy.path.abspath(value)
    return value


def sidebar_recipe(scene: bpy.types.Scene) -> Recipe:
    return Recipe().changed({key: read_setting(scene, key) for key in SPECS})


def colour_parts(colour: str) -> tuple[float, ...]:
    return tuple(parse(colour) / 255)


def write_settings(
    scene: bpy.types.Scene, values: Mapping[str, Any], preset: str | None = None
) -> None:
    """Show canonical values in the sidebar, and the name of the preset that they come from."""
    with _quietly():
        for key, value in values.items():
            group, name = locate(scene, key)
            if SPECS[key].kind == "colour":
                value = colour_parts(value)
            elif SPECS[key].kind == "curve":
                value = write_curve(getattr(group, name), value)
            setattr(group, name, value)
        if "heightmap" in values:
            scene.orogen.has_file = bool(values["heightmap"])
        if preset is not None:
            scene.orogen.preset = preset


def preset_of(recipe: Recipe) -> str:
    """Return the preset from which a recipe differs in seed, resolution and file alone."""
    for name in list_presets():
        if not any("." in key for key in recipe.differences(read_preset(name))):
            return name
    return NO_PRESET


def _is_stored(scene: bpy.types.Scene, key: str) -> bool:
    group, name = locate(scene, key)
    if SPECS[key].kind == "curve":
        return curve_node(getattr(group, name)) is not None
    return group.is_property_set(name)


def adopt_terrain(scene: bpy.types.Scene) -> None:
    """Take from the terrain each setting that the scene does not store, as in a rendered .blend."""
    missing = [key for key in SPECS if not _is_stored(scene, key)]
    if missing and (terrain := find_terrain(scene)):
        recipe = stored_recipe(terrain)
        preset = None if scene.orogen.is_property_set("preset") else preset_of(recipe)
        write_settings(scene, {key: recipe[key] for key in missing}, preset)
