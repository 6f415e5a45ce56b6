"""The objects that stand for a world: a terrain, with its water, plants and sites as children."""

import json
from functools import lru_cache

import bpy
import bmesh
import numpy as np
from mathutils import Vector

from ...formats.recipes import from_json, to_document
from ...generators.core.errors import OrogenError
from ...generators.pipeline.recipe import Recipe
from ...generators.pipeline.world import World
from ...generators.views.chunks import Detail
from ...generators.views.display import Display, display_of
from ..data.meshes import read_points
from ..data.parts import ROLE as ROLE
from ..data.parts import new_object, plays, type_for
from ..data.sculpting import remember_surface
from ..data.texture import set_texture
from .apply_display import dress
from .overlays import remember_labels

_RECIPE = "orogen_recipe"
# Set on a terrain that has settings of its own. The others go by their scene's.
INDEPENDENT = "orogen_independent"
# Rises with each terrain that is worked on, so that the sidebar stays with the last one.
_TURN = "orogen_turn"
# Terrains stand this share of their width apart.
_GAP = 0.05


def terrains(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Return a scene's terrains: the active one first, and then those last worked on."""
    active = [layer.objects.active for layer in scene.view_layers if layer.objects.active]
    found = [each for each in scene.objects if plays(each, "terrain", scene)]
    parents = [each.parent for each in active]
    return sorted(found, key=lambda e: (e not in active, e not in parents, -e.get(_TURN, 0)))


def find_terrain(scene: bpy.types.Scene) -> bpy.types.Object | None:
    return next(iter(terrains(scene)), None)


def required_terrain(scene: bpy.types.Scene) -> bpy.types.Object:
    if (terrain := find_terrain(scene)) is None:
        raise OrogenError("Generate a terrain first.")
    return terrain


def work_on(terrain: bpy.types.Object, scene: bpy.types.Scene) -> None:
    terrain[_TURN] = 1 + max((e.get(_TURN, 0) for e in terrains(scene) if e != terrain), default=0)


def select_only(chosen: bpy.types.Object, view_layer: bpy.types.ViewLayer) -> None:
    view_layer.update()
    if chosen.name in view_layer.objects:
        for each in view_layer.objects.selected[:]:
            each.select_set(False, view_layer=view_layer)
        chosen.select_set(True, view_layer=view_layer)
        view_layer.objects.active = chosen


def leave_editing(scene: bpy.types.Scene) -> None:
    # Edit and sculpt modes keep a mesh of their own, which would overwrite the object's.
    if scene == bpy.context.scene and bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
        # Without a step between, undo would replay the strokes on the mesh that replaces this one.
        if not bpy.app.background:
            bpy.ops.ed.undo_push(message="Object Mode")


_parsed = lru_cache(maxsize=2)(from_json)


def stored_recipe(terrain: bpy.types.Object) -> Recipe:
    try:
        recipe = _parsed(str(terrain.get(_RECIPE, "{}")))
    except OrogenError as error:
        raise OrogenError(f"Cannot use the property {_RECIPE} of {terrain.name}. {error}") from None
    # A rendered .blend names its files from its own folder.
    beside = {key: path for key, path in recipe.files().items() if path.startswith("//")}
    absolute = {key: bpy.path.abspath(path) for key, path in beside.items()}
    return recipe.changed(absolute) if absolute else recipe


def store_recipe(terrain: bpy.types.Object, recipe: Recipe) -> None:
    terrain[_RECIPE] = json.dumps(to_document(recipe))


def _trim_sea(terrain: bpy.types.Object, reach_m: np.ndarray) -> None:
    """Take a sea back from the horizon, to this far east and north of the middle."""
    east, north, _ = 1.001 * reach_m
    for sea in (child for child in terrain.children if child.get(ROLE) == "sea"):
        if (abs(read_points(sea.data)[:, :2]) <= (east, north)).all():
            continue
        mesh = bmesh.new()
        mesh.from_mesh(sea.data)
        beyond = [each for each in mesh.verts if abs(each.co.x) > east or abs(each.co.y) > north]
        bmesh.ops.delete(mesh, geom=beyond)
        mesh.to_mesh(sea.data)
        mesh.free()


def _make_room(terrain: bpy.types.Object, others: list[bpy.types.Object], width_m: float) -> None:
    """Stand a terrain east of the others, whose seas must end short of it."""
    corners = [each.matrix_world @ Vector(corner) for each in others for corner in each.bound_box]
    terrain.location.x = max(corner.x for corner in corners) + (0.5 + _GAP) * width_m
    for other in others:
        _trim_sea(other, np.abs(other.bound_box).max(axis=0))


def bury_deleted(scene: bpy.types.Scene) -> None:
    """Remove deleted terrains from the file. The modifiers of their plants keep them in it."""
    for parent in {each.parent for each in scene.objects if ROLE in each and each.parent}:
        if ROLE in parent and not (
            parent.users_collection or parent.library or parent.use_fake_user
        ):
            bpy.data.objects.remove(parent)


def new_terrain(scene: bpy.types.Scene, width_m: float) -> bpy.types.Object:
    bury_deleted(scene)
    others = terrains(scene)
    taken = {each for other in others for each in other.users_collection}
    free = (each for each in scene.collection.children if ROLE in each and each not in taken)
    if (collection := next(free, None)) is None or collection.library:
        collection = bpy.data.collections.new("Orogen")
        collection[ROLE] = "world"
        scene.collection.children.link(collection)
    # Deleting a terrain leaves its sea and plants behind, which would hang over the new land.
    loose = (each for each in collection.objects if not each.parent and not each.library)
    orphans = [each for each in loose if ROLE in each and each.type == type_for(str(each[ROLE]))]
    terrain = new_object("Orogen Terrain", "terrain", collection)
    for orphan in orphans:
        orphan.parent = terrain
        orphan.matrix_basis.identity()
    if others:
        terrain[INDEPENDENT] = True
        scene.view_layers[0].update()
        _make_room(terrain, others, width_m)
    return terrain


def is_alone(scene: bpy.types.Scene) -> bool:
    """Tell whether a terrain may reach the horizon. Two seas in one plane render black."""
    return len(found := terrains(scene)) < 2 or not any(INDEPENDENT in each for each in found)


def stays_alone(scene: bpy.types.Scene, terrain: bpy.types.Object | None) -> bool:
    """Tell the same of a terrain that is to be remade, or else added."""
    return is_alone(scene) if terrain else not terrains(scene)


def show_display(
    display: Display, scene: bpy.types.Scene, terrain: bpy.types.Object | None = None
) -> bpy.types.Object:
    """Update a terrain in place, or else add one to the scene. Return the terrain."""
    leave_editing(scene)
    terrain = terrain or new_terrain(scene, display.grid.width_m)
    work_on(terrain, scene)
    dress(terrain, display, scene)
    remember_labels(terrain.data, display.labels)
    set_texture(terrain.data, display.texture)
    remember_surface(terrain.data, display.land.vertices, display.grid)
    store_recipe(terrain, display.world.recipe)
    # Another terrain may have come while this one was being made.
    if not is_alone(scene):
        _trim_sea(terrain, display.grid.centre_m)
    return terrain


def show_world(
    world: World, scene: bpy.types.Scene, terrain: bpy.types.Object | None = None
) -> bpy.types.Object:
    """Show every sample, however large the map."""
    return show_display(display_of(world, stays_alone(scene, terrain)), scene, terrain)


def detail_for(scene: bpy.types.Scene, terrain: bpy.types.Object | None) -> Detail:
    """Return how to show a large map: in full around the 3D cursor, if that is on a terrain."""
    view, focus = getattr(scene, "orogen_view", None), Vector()
    if terrain:
        focus = terrain.matrix_world.inverted_safe() @ scene.cursor.location
    return Detail(view.vertices if view else Detail().vertices, (focus.x, focus.y))
