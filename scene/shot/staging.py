"""Sets up a shot. The user's own cameras, lights and worlds are never changed."""

import math
from collections.abc import Callable

import bpy
from mathutils import Matrix, Vector

from ...generators.views.framing.boxes import box_view, sunlit
from ...generators.views.framing.passages import passage_view
from ...generators.views.framing.scenery import Scenery, View
from ...generators.views.framing.vistas import aerial_view, ground_view
from ...generators.views.framing.whole import FLAT_FROM_M, whole_view
from ..builders.caves import passages_of, shown_caves
from ..builders.terrain import terrains
from ..data.parts import remove_part
from .camera import aim_camera, look_rotation
from .daylight import new_lantern, new_sky, new_sun
from .environs import remove_environs
from .scenery import scenery_of
from .surroundings import is_island, set_surroundings

# The camera's position, and the world's colour and strength, in Blender's factory startup file.
_STARTUP_CAMERA, _STARTUP_LIGHT = (7.359, -6.926, 4.958), (0.051, 0.051, 0.051, 1)
_CAMERA, _SUN, _SKY, _LANTERN = "Orogen Camera", "Orogen Sun", "Orogen Sky", "Orogen Lantern"
# Custom property: the name at creation, which has a suffix like .001 if the plain one was taken.
_NAMED = "orogen_name"


def _is_factory_default(block: bpy.types.Object | bpy.types.World) -> bool:
    if block.animation_data:
        return False
    if isinstance(block, bpy.types.Object):
        return math.dist(block.matrix_world.translation, _STARTUP_CAMERA) < 0.01
    nodes = block.node_tree.nodes if block.node_tree else ()
    lights = [each.inputs for each in nodes if each.type == "BACKGROUND"]
    light = [*lights[0][0].default_value[:3], lights[0][1].default_value] if lights else [0] * 4
    return len(nodes) == 2 and math.dist(light, _STARTUP_LIGHT) < 0.01


def _is_own(block: bpy.types.ID, name: str) -> bool:
    """Tell whether a block is Orogen's. A copy or a renamed one counts as the user's."""
    return not block.library and block.name == block.get(_NAMED) and block.name.startswith(name)


def _is_users(block: bpy.types.Object | bpy.types.World | None, name: str) -> bool:
    return block is not None and not _is_own(block, name) and not _is_factory_default(block)


def own_sun(scene: bpy.types.Scene) -> bpy.types.Object | None:
    """Return the sun that a shot has added, if there is one."""
    return found if (found := scene.objects.get(_SUN)) and _is_own(found, _SUN) else None


def _own_object(
    scene: bpy.types.Scene, name: str, make: Callable[[str], bpy.types.ID]
) -> bpy.types.Object:
    if (found := next((each for each in scene.objects if _is_own(each, name)), None)) is None:
        found = bpy.data.objects.new(name, make(name))
        found[_NAMED] = found.name
        scene.collection.objects.link(found)
    return found


def _choose_view(
    scenery: Scenery, scene: bpy.types.Scene, terrain: bpy.types.Object, view: str, take: int
) -> tuple[View, bool]:
    """Return a view, and whether it shows the whole map as a tabletop model."""
    render, island = scene.render, is_island(scenery, scene)
    aspect = (
        render.resolution_y * render.pixel_aspect_y / (render.resolution_x * render.pixel_aspect_x)
    )
    if scenery.environs is not None and view in ("auto", "aerial"):
        return box_view(scenery, aspect, take), False
    if view == "auto":
        # The mirror image of a coast would put another sea behind it.
        as_model = scenery.grid.size_m > FLAT_FROM_M or (
            not island and (scenery.low_poly or scenery.faces_south)
        )
        view = "model" if as_model else "aerial"
    if view in ("arch", "cave"):
        caves = shown_caves(terrain)
        return passage_view(scenery, passages_of(caves) if caves else [], view, aspect, take), False
    if view == "ground":
        found = ground_view(scenery, aspect, take)
        return found if scenery.environs is None else sunlit(scenery, found), False
    if view == "aerial" and not island:
        return aerial_view(scenery, aspect, take), False
    return whole_view(scenery, aspect, island, take), view == "model"


def _aim_sun(scene: bpy.types.Scene, terrain: bpy.types.Object, view: View) -> None:
    sun = _own_object(scene, _SUN, new_sun)
    turn = terrain.matrix_world.to_quaternion().to_matrix().to_4x4()
    place = Matrix.Translation(terrain.matrix_world @ Vector(view.position))
    sun.matrix_world = place @ turn @ look_rotation(view.sun_bearing + math.pi, -view.sun_height)


def _place_lantern(scene: bpy.types.Scene, camera: bpy.types.Object, lit: bool) -> None:
    if lit:
        lantern = _own_object(scene, _LANTERN, new_lantern)
        # Offset from the camera, so that its shadows are visible.
        lantern.matrix_world = camera.matrix_world @ Matrix.Translation((1.2, -0.4, -0.5))
    for each in scene.objects:
        if _is_own(each, _LANTERN):
            each.hide_viewport = each.hide_render = not lit


def _use_sky(scene: bpy.types.Scene) -> None:
    if scene.world and _is_own(scene.world, _SKY):
        return
    if _is_users(scene.world, _SKY):
        scene.world.use_fake_user = True
    skies = (each for each in bpy.data.worlds if _is_own(each, _SKY))
    scene.world = next(skies, None) or new_sky(_SKY)
    scene.world[_NAMED] = scene.world.name
    # Colours were chosen for this transform. AgX, Blender's default, would wash them out.
    if scene.view_settings.view_transform == "AgX":
        scene.view_settings.view_transform = "Standard"


def _remove_other_haze(scene: bpy.types.Scene, terrain: bpy.types.Object) -> None:
    """Remove the haze of earlier shots of other terrains, which would add to this one's."""
    for other in terrains(scene):
        if other != terrain:
            remove_part(scene, other, "haze")


def set_up_shot(
    scene: bpy.types.Scene, terrain: bpy.types.Object, view: str, take: int, take_over: bool
) -> list[str]:
    """Add or update the camera, sun, sky and surroundings.

    Return which of the user's "camera", "sun" and "world" stay in use. With `take_over`, only a sun
    does. Each `take` gives another viewpoint.
    """
    if view == "model":
        remove_environs(scene, terrain)
    scene.view_layers[0].update()
    scenery = scenery_of(terrain, scene)
    chosen, as_model = _choose_view(scenery, scene, terrain, view, take)
    suns = [each for each in scene.objects if each.type == "LIGHT" and each.data.type == "SUN"]
    users = {
        "camera": _is_users(scene.camera, _CAMERA) and not take_over,
        "sun": any(not _is_own(each, _SUN) and not each.hide_render for each in suns),
        "world": _is_users(scene.world, _SKY) and not take_over,
    }
    _remove_other_haze(scene, terrain)
    set_surroundings(scene, terrain, scenery, as_model)
    aim_camera(
        camera := _own_object(scene, _CAMERA, bpy.data.cameras.new), chosen, terrain, scenery
    )
    _place_lantern(scene, camera, view == "cave" and not users["camera"])
    if not users["camera"]:
        scene.camera = camera
    if not users["sun"]:
        _aim_sun(scene, terrain, chosen)
    if not users["world"]:
        _use_sky(scene)
    return [name for name, kept in users.items() if kept]
