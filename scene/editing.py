"""Keeps a terrain and its sidebar in step."""

import bpy

from ..generators.recipe import Recipe
from ..generators.world import World
from .capture import follow_objects, restore, take_hand_edits
from .sidebar import (
    Owner,
    adopt_terrain,
    claim,
    layers_of,
    owner_for,
    preset_of,
    shares_settings,
    sidebar_recipe,
    write_settings,
)
from .terrain import INDEPENDENT, find_terrain, leave_editing, select_only, show_world
from .transforms import restore_map_space


def catch_up(owner: Owner) -> None:
    """Store in the sidebar all that the user has done in the scene."""
    adopt_terrain(owner)
    follow_objects(layers := layers_of(owner))
    take_hand_edits(layers)


def current_recipe(owner: Owner) -> Recipe:
    catch_up(owner)
    return sidebar_recipe(owner)


def show_recipe(owner: Owner, recipe: Recipe) -> None:
    write_settings(owner, recipe, preset_of(recipe))
    layers_of(owner).replace(recipe["layers"])


def replace_world(world: World, scene: bpy.types.Scene, new: bool) -> bpy.types.Object:
    """Show a world and its recipe, in place of the current terrain or as a `new` one."""
    if terrain := None if new else find_terrain(scene):
        leave_editing(scene)
        restore_map_space(terrain)
    terrain = show_world(world, scene, terrain)
    if new:
        select_only(
            terrain, bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
        )
    if hasattr(scene, "orogen"):
        # The scene's layers are its first terrain's, so a duplicate must not replace them.
        if shares_settings(terrain, scene) and (scene.orogen.layers or world.recipe["layers"]):
            terrain[INDEPENDENT] = True
        claim(terrain, scene)
        show_recipe(owner := owner_for(terrain, scene), world.recipe)
        restore(layers_of(owner))
    return terrain
