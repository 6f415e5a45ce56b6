"""Sets up a shot. The user's own cameras, lights and worlds are never changed."""

import math
from collections.abc import Callable

import bpy
from mathutils import Matrix

from ...generators.framing.scenery import Scenery, View
from ...generators.framing.vistas import aerial_view, ground_view
from ...generators.framing.whole import FLAT_FROM_M, whole_view
from ..parts import ROLE
from .camera import aim, scenery_of, turned
from .daylight import new_sky, new_sun
from .surroundings import is_island, surround

# As Blender's factory settings have them.
_STARTUP_CAMERA, _STARTUP_GREY = (7.359, -6.926, 4.958), 0.051


def _is_as_blender_made_it(block: bpy.types.Object | bpy.types.World) -> bool:
    if block.animation_data:
        return False
    if isinstance(block, bpy.types.Object):
        return math.dist(block.matrix_world.translation, _STARTUP_CAMERA) < 0.01
    nodes = block.node_tree.nodes if block.node_tree else ()
    colours = [each.inputs[0].default_value[:3] for each in nodes if each.type == "BACKGROUND"]
    return len(nodes) == 2 and bool(colours) and math.dist(colours[0], [_STARTUP_GREY] * 3) < 0.01


def _is_users(block: bpy.types.Object | bpy.types.World | None) -> bool:
    return block is not None and ROLE not in block and not _is_as_blender_made_it(block)


def _own_object(
    scene: bpy.types.Scene, role: str, make: Callable[[str], bpy.types.ID]
) -> bpy.types.Object:
    for each in scene.objects:
        if each.get(ROLE) == role and not each.library:
            return each
    created = bpy.data.objects.new(name := f"Orogen {role.title()}", make(name))
    created[ROLE] = role
    scene.collection.objects.link(created)
    return created


def _frame(scenery: Scenery, scene: bpy.types.Scene, view: str, take: int) -> tuple[View, bool]:
    """Return a view, and whether it shows the world as a model."""
    render, island = scene.render, is_island(scenery, scene)
    aspect = (
        render.resolution_y * render.pixel_aspect_y / (render.resolution_x * render.pixel_aspect_x)
    )
    if view == "auto":
        as_model = scenery.grid.size_m > FLAT_FROM_M or (scenery.low_poly and not island)
        view = "model" if as_model else "aerial"
    if view == "ground":
        return ground_view(scenery, aspect, take), False
    if view == "aerial" and not island:
        return aerial_view(scenery, aspect, take), False
    return whole_view(scenery, aspect, island, take), view == "model"


def _light(scene: bpy.types.Scene, terrain: bpy.types.Object, view: View) -> None:
    sun = _own_object(scene, "sun", new_sun)
    turn = terrain.matrix_world.to_quaternion().to_matrix().to_4x4()
    place = Matrix.Translation(terrain.matrix_world @ Matrix.Translation(view.position).translation)
    sun.matrix_world = place @ turn @ turned(view.sun_bearing + math.pi, -view.sun_height)


def _hang_sky(scene: bpy.types.Scene) -> None:
    if _is_users(scene.world):
        scene.world.use_fake_user = True
    if not (scene.world and ROLE in scene.world):
        own = (each for each in bpy.data.worlds if ROLE in each and not each.library)
        scene.world = next(own, None) or new_sky("Orogen Sky")
        scene.world[ROLE] = "sky"


def set_up_shot(
    scene: bpy.types.Scene, terrain: bpy.types.Object, view: str, take: int, take_over: bool
) -> list[str]:
    """Return which of the user's own stay in use, which none do if Orogen's are to `take_over`."""
    scene.view_layers[0].update()
    scenery = scenery_of(terrain, scene)
    chosen, as_model = _frame(scenery, scene, view, take)
    suns = [each for each in scene.objects if each.type == "LIGHT" and each.data.type == "SUN"]
    has_sun = any(ROLE not in each and not each.hide_render for each in suns)
    own = {"camera": _is_users(scene.camera), "sun": has_sun, "world": _is_users(scene.world)}
    kept = [name for name, found in own.items() if found and not take_over]
    surround(scene, terrain, scenery, as_model)
    aim(camera := _own_object(scene, "camera", bpy.data.cameras.new), chosen, terrain, scenery)
    if "camera" not in kept:
        scene.camera = camera
    if "sun" not in kept:
        _light(scene, terrain, chosen)
    if "world" not in kept:
        # Colours were chosen for this transform. AgX, Blender's default, would wash them out.
        if scene.view_settings.view_transform == "AgX" and not (
            scene.world and ROLE in scene.world
        ):
            scene.view_settings.view_transform = "Standard"
        _hang_sky(scene)
    return kept
