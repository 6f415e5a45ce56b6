"""Gives a duplicated or appended terrain its own settings, before its layers mix with others."""

import bpy

from .builders.terrain import (
    INDEPENDENT,
    ROLE,
    enter_object_mode,
    find_terrain,
    purge_deleted_terrains,
    stored_recipe,
)
from .data.parts import unshare_data
from .data.sculpting import is_sculpted
from .edit.canvas import CANVAS
from .edit.layers import TOKEN
from .edit.sidebar import (
    Owner,
    adopt_terrain,
    is_foreign,
    layers_of,
    owner_for,
    shares_settings,
    sidebar_recipe,
    write_settings,
)
from .editing import show_recipe


def make_independent(terrain: bpy.types.Object, scene: bpy.types.Scene) -> None:
    """Give a terrain its own meshes, settings and layers, like Blender's Make Single User."""
    enter_object_mode(scene)
    adopt_terrain(scene)
    foreign = is_foreign(terrain, scene)
    recipe = stored_recipe(terrain) if foreign else sidebar_recipe(scene)
    for each in (terrain, *terrain.children):
        if ROLE in each:
            unshare_data(each)
    terrain[INDEPENDENT] = True
    if foreign:
        show_recipe(terrain, recipe)
        return
    write_settings(terrain, recipe, scene.orogen.preset or None)
    copies = {each[TOKEN]: each for each in terrain.children if TOKEN in each}
    layers, terrain.orogen.has_layers = layers_of(terrain), True
    for index, (item, data) in enumerate(zip(scene.orogen.layers, recipe["layers"], strict=True)):
        layers.insert(index, data, copies.get(item.token)).painted = item.painted


def own_settings(owner: Owner, scene: bpy.types.Scene) -> Owner:
    """Return the owner to add layers, entries or paint to. A duplicate gets its own settings."""
    if shares_settings(terrain := find_terrain(scene), scene):
        make_independent(owner := terrain, scene)
    adopt_terrain(owner)
    return owner


def resolve_owner(terrain: bpy.types.Object | None, scene: bpy.types.Scene) -> Owner:
    """Return the owner of a terrain's settings.

    A terrain that shares the scene's settings is made independent first if layers, sculpting or
    paint are involved, since those belong to one terrain.
    """
    purge_deleted_terrains(scene)
    if terrain and shares_settings(terrain, scene):
        enter_object_mode(scene)
        sculpted = any(each and is_sculpted(each) for each in (terrain, layers_of(scene).terrain))
        painted = CANVAS in terrain.data.attributes
        if sculpted or painted or scene.orogen.layers or stored_recipe(terrain)["layers"]:
            make_independent(terrain, scene)
    return owner_for(terrain, scene)
