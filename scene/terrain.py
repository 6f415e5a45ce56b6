"""The objects that stand for a world: a terrain, with its water, plants and sites as children."""

import json

import bmesh
import bpy
import numpy as np
from mathutils import Vector

from ..formats.recipes import from_json, to_document
from ..generators.errors import OrogenError
from ..generators.mesh.views import terrain_attributes, terrain_geometry
from ..generators.mesh.waters import fresh_water_geometry, is_surrounded_by_sea, sea_geometry
from ..generators.play.labels import labels_of
from ..generators.recipe import Recipe
from ..generators.world import World
from .caves import show_caves
from .materials.land import faceted_ground_material, ground_material
from .materials.water import calm_water_material, faceted_water_material, water_material
from .meshes import add_point_values
from .overlays import remember_labels
from .parts import ROLE as ROLE
from .parts import new_object, part, plays, remove_part, set_look, type_for
from .plants.stands import show_plants
from .play.showing import show_play
from .sculpting import remember_surface
from .texture import set_texture
from .waves import set_waves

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


def stored_recipe(terrain: bpy.types.Object) -> Recipe:
    try:
        return from_json(str(terrain.get(_RECIPE, "{}")))
    except OrogenError as error:
        raise OrogenError(f"Cannot use the property {_RECIPE} of {terrain.name}. {error}") from None


def store_recipe(terrain: bpy.types.Object, recipe: Recipe) -> None:
    terrain[_RECIPE] = json.dumps(to_document(recipe))


def _make_room(terrain: bpy.types.Object, others: list[bpy.types.Object], width_m: float) -> None:
    """Stand a terrain east of the others, and take their seas back from the horizon."""
    corners = [each.matrix_world @ Vector(corner) for each in others for corner in each.bound_box]
    terrain.location.x = max(corner.x for corner in corners) + (0.5 + _GAP) * width_m
    for other in others:
        east, north, _ = 1.001 * np.abs(other.bound_box).max(axis=0)
        for sea in (child for child in other.children if child.get(ROLE) == "sea"):
            mesh = bmesh.new()
            mesh.from_mesh(sea.data)
            beyond = [
                each for each in mesh.verts if abs(each.co.x) > east or abs(each.co.y) > north
            ]
            bmesh.ops.delete(mesh, geom=beyond)
            mesh.to_mesh(sea.data)
            mesh.free()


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


def _show_water(scene: bpy.types.Scene, terrain: bpy.types.Object, world: World) -> None:
    if sea := sea_geometry(world, is_alone(scene) and is_surrounded_by_sea(world)):
        surface = part(scene, terrain, "sea")
        set_look(surface, sea, faceted_water_material if sea.flat else water_material)
        set_waves(surface, sea.flat)
    else:
        remove_part(scene, terrain, "sea")
    if fresh := fresh_water_geometry(world):
        set_look(part(scene, terrain, "fresh water"), fresh, calm_water_material)
    else:
        remove_part(scene, terrain, "fresh water")


def show_world(
    world: World, scene: bpy.types.Scene, terrain: bpy.types.Object | None = None
) -> bpy.types.Object:
    """Update a terrain in place, or else add one to the scene. Return the terrain."""
    geometry = terrain_geometry(world)
    leave_editing(scene)
    terrain = terrain or new_terrain(scene, world.grid.width_m)
    work_on(terrain, scene)
    set_look(terrain, geometry, faceted_ground_material if geometry.flat else ground_material)
    for name, values in terrain_attributes(world, geometry).items():
        add_point_values(terrain.data, name, values)
    remember_labels(terrain.data, labels_of(world))
    set_texture(terrain.data, geometry, world)
    remember_surface(terrain.data, geometry.vertices, world.grid)
    store_recipe(terrain, world.recipe)
    show_caves(scene, terrain, world, geometry)
    _show_water(scene, terrain, world)
    show_plants(scene, terrain, world)
    show_play(scene, terrain, world)
    return terrain
