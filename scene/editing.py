"""Keeps a terrain and its sidebar in step."""

from contextlib import suppress

import bpy

from ..generators.core.errors import OrogenError
from ..generators.pipeline.recipe import Recipe
from ..generators.views.display import Display
from .builders.overlays import show_overlay
from .builders.terrain import INDEPENDENT, find_terrain, leave_editing, select_only, show_display
from .edit.capture import follow_objects, restore, take_hand_edits
from .edit.preview_object import drop_stand_ins
from .edit.sidebar import (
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
from .edit.transforms import restore_map_space
from .shot.surroundings import refit_surroundings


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


def follow_new_land(terrain: bpy.types.Object, scene: bpy.types.Scene) -> None:
    """Bring the shot's surroundings and the overlay up to date with a new terrain."""
    refit_surroundings(scene)
    if hasattr(scene, "orogen_view"):
        # The new world lacks the overlay's field if the stage that writes it is off.
        with suppress(OrogenError):
            show_overlay(terrain, scene.orogen_view.overlay)


def replace_world(display: Display, scene: bpy.types.Scene, new: bool) -> bpy.types.Object:
    """Show a world and its recipe, in place of the current terrain or as a `new` one."""
    drop_stand_ins()
    recipe = display.world.recipe
    if terrain := None if new else find_terrain(scene):
        leave_editing(scene)
        restore_map_space(terrain)
    terrain = show_display(display, scene, terrain)
    if new:
        select_only(
            terrain, bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
        )
    if hasattr(scene, "orogen"):
        # The scene's layers are its first terrain's, so a duplicate must not replace them.
        if shares_settings(terrain, scene) and (scene.orogen.layers or recipe["layers"]):
            terrain[INDEPENDENT] = True
        claim(terrain, scene)
        show_recipe(owner := owner_for(terrain, scene), recipe)
        restore(layers_of(owner))
    follow_new_land(terrain, scene)
    return terrain
