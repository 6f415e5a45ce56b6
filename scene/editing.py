"""Keeps a terrain and its sidebar settings in sync."""

from contextlib import suppress

import bpy

from ..generators.core.errors import OrogenError
from ..generators.pipeline.recipe import Recipe
from ..generators.views.display import Display
from .builders.hand_work.channels import is_generated
from .builders.overlays import show_overlay
from .builders.terrain import (
    INDEPENDENT,
    enter_object_mode,
    find_terrain,
    select_only,
    show_display,
)
from .data.meshes import remove_colours
from .edit.capture import capture_hand_edits, restore_layers, sync_from_objects
from .edit.preview_object import remove_preview_objects
from .edit.sidebar import (
    Owner,
    adopt_terrain,
    layers_of,
    mark_made_from,
    owner_for,
    preset_of,
    shares_settings,
    sidebar_recipe,
    write_settings,
)
from .edit.transforms import restore_map_space
from .shot.surroundings import refit_surroundings


def capture_scene_edits(owner: Owner) -> None:
    """Store moved handles, paint and sculpting in the sidebar's settings and layers."""
    adopt_terrain(owner)
    sync_from_objects(layers := layers_of(owner))
    capture_hand_edits(layers)


def current_recipe(owner: Owner) -> Recipe:
    """Capture the user's edits in the scene, and return the recipe that includes them."""
    capture_scene_edits(owner)
    return sidebar_recipe(owner)


def show_recipe(owner: Owner, recipe: Recipe) -> None:
    """Replace the sidebar's settings and layers with a recipe's."""
    write_settings(owner, recipe, preset_of(recipe))
    layers_of(owner).replace(recipe["layers"])


def refresh_shot_and_overlay(terrain: bpy.types.Object, scene: bpy.types.Scene) -> None:
    """Bring the shot's surroundings and the overlay up to date with a new terrain."""
    refit_surroundings(scene)
    if hasattr(scene, "orogen_view"):
        # The new world lacks the overlay's field if the stage that writes it is off.
        with suppress(OrogenError):
            show_overlay(terrain, scene.orogen_view.overlay)


def replace_world(display: Display, scene: bpy.types.Scene, new: bool) -> bpy.types.Object:
    """Show a world and its recipe, in place of the current terrain or as a `new` one."""
    remove_preview_objects()
    recipe = display.world.recipe
    if terrain := None if new else find_terrain(scene):
        enter_object_mode(scene)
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
        mark_made_from(terrain, scene)
        show_recipe(owner := owner_for(terrain, scene), recipe)
        # A layer's painted mask is part of the layer, and is replaced with it.
        for each in recipe["layers"]:
            if each.get("mask_paint") and not is_generated(name := each.get("mask_attribute", "")):
                remove_colours(terrain.data, name)
        restore_layers(layers_of(owner))
    refresh_shot_and_overlay(terrain, scene)
    return terrain
