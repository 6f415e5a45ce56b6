"""Builds a world and a shot in an empty scene, and renders it with Cycles."""

from contextlib import ExitStack
from pathlib import Path

import bpy

from ...formats.files import staged
from ...formats.sources import with_copies
from ...generators.pipeline.recipe import Recipe
from ...generators.pipeline.world import World
from ..builders.terrain import show_world, store_recipe
from ..data.viewport import frame_world
from .environs import show_environs
from .staging import set_up_shot


def set_up_cycles(scene: bpy.types.Scene, size: tuple[int, int], samples: int) -> None:
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.resolution_percentage = 100
    scene.render.image_settings.color_mode = "RGB"
    # The picture's metadata would hold the path of the open .blend.
    scene.render.use_stamp_filename = False
    scene.view_settings.view_transform = "Standard"
    cycles = scene.cycles
    cycles.samples, cycles.filter_width = samples, 1.2
    cycles.max_bounces, cycles.diffuse_bounces, cycles.glossy_bounces = 3, 2, 1
    cycles.adaptive_threshold, cycles.adaptive_min_samples = 0.04, min(samples, 8)
    cycles.transmission_bounces = 2
    cycles.use_light_tree = False
    cycles.caustics_reflective = cycles.caustics_refractive = False


def _save_copy(terrain: bpy.types.Object, recipe: Recipe, stage: Path, blend: Path) -> None:
    """Save the open file, with copies of the recipe's files beside it in place of their paths."""
    portable = with_copies(recipe, stage, blend.stem, blend.parent)
    store_recipe(terrain, portable.changed({k: f"//{v}" for k, v in portable.files().items()}))
    # Remapping would make paths relative to the staging folder, exposing the user's folder names.
    bpy.ops.wm.save_as_mainfile(filepath=str(stage / "w.blend"), copy=True, relative_remap=False)
    (stage / "w.blend").rename(stage / blend.name)


def render_world(
    world: World,
    scene: bpy.types.Scene,
    image: Path,
    blend: Path | None,
    size: tuple[int, int],
    samples: int,
    view: str,
) -> None:
    """Write a PNG of `size` pixels to `image`, and the scene to `blend` if that is given."""
    # Facets would not match the smooth mesh of the environs, so low-poly land keeps its backdrop.
    in_its_world = world.is_box and view != "model" and not world.low_poly
    terrain = show_world(world, scene, keep=blend is not None, to_horizon=not in_its_world)
    if in_its_world:
        show_environs(scene, terrain, world)
    set_up_cycles(scene, size, samples)
    set_up_shot(scene, terrain, view, take=0, take_over=True)
    with ExitStack() as outputs:
        bpy.ops.render.render(scene=scene.name)
        stage = outputs.enter_context(staged(image.parent))
        # Blender expands # and // in file names, so save under a fixed name and rename.
        bpy.data.images["Render Result"].save_render(str(stage / "render.png"), scene=scene)
        (stage / "render.png").rename(stage / image.name)
        if blend:
            if bpy.app.background:
                for screen in bpy.data.screens:
                    frame_world(screen, terrain)
            _save_copy(terrain, world.recipe, outputs.enter_context(staged(blend.parent)), blend)
