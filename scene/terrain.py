"""The objects that stand for a world: a terrain, with its water and plants as children.

They are known by a custom property, so the user may rename and move them.
"""

import json
from collections.abc import Callable

import bpy

from ..formats.recipes import from_json, to_document
from ..generators.errors import OrogenError
from ..generators.mesh.geometry import Geometry
from ..generators.mesh.views import (
    centred_scatter,
    fresh_water_geometry,
    is_surrounded_by_sea,
    sea_geometry,
    terrain_attributes,
    terrain_geometry,
)
from ..generators.recipe import Recipe
from ..generators.scatter.models import model
from ..generators.world import World
from .instances import set_instances
from .materials import (
    calm_water_material,
    ground_material,
    plain_material,
    plant_material,
    water_material,
)
from .meshes import add_point_values, set_geometry

ROLE = "orogen_role"
_RECIPE = "orogen_recipe"

MaterialMaker = Callable[[str], bpy.types.Material]


def find_terrain(scene: bpy.types.Scene) -> bpy.types.Object | None:
    """Return the scene's terrain. Of several copies, the active one is preferred."""
    active = [layer.objects.active for layer in scene.view_layers if layer.objects.active]
    candidates = [*active, *(each.parent for each in active if each.parent), *scene.objects]
    return next((each for each in candidates if _plays(each, "terrain", scene)), None)


def stored_recipe(terrain: bpy.types.Object) -> Recipe:
    try:
        return from_json(str(terrain.get(_RECIPE, "{}")))
    except OrogenError as error:
        raise OrogenError(f"Cannot use the property {_RECIPE} of {terrain.name}. {error}") from None


def _plays(candidate: bpy.types.Object, role: str, scene: bpy.types.Scene) -> bool:
    editable = candidate.type == "MESH" and not candidate.library and not candidate.data.library
    return candidate.get(ROLE) == role and editable and candidate.name in scene.objects


def _new_object(name: str, role: str, collection: bpy.types.Collection) -> bpy.types.Object:
    created = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    created[ROLE] = role
    collection.objects.link(created)
    return created


def _new_terrain(scene: bpy.types.Scene) -> bpy.types.Object:
    collection = next((each for each in scene.collection.children if ROLE in each), None)
    if collection is None or collection.library:
        collection = bpy.data.collections.new("Orogen")
        collection[ROLE] = "world"
        scene.collection.children.link(collection)
    # Deleting a terrain leaves its sea and plants behind, which would hang over the new land.
    orphans = [e for e in collection.objects if ROLE in e and not e.parent and not e.library]
    terrain = _new_object("Orogen Terrain", "terrain", collection)
    for orphan in orphans:
        orphan.parent = terrain
        orphan.matrix_basis.identity()
    return terrain


def _find_part(
    scene: bpy.types.Scene, terrain: bpy.types.Object, role: str
) -> bpy.types.Object | None:
    return next((child for child in terrain.children if _plays(child, role, scene)), None)


def _part(scene: bpy.types.Scene, terrain: bpy.types.Object, role: str) -> bpy.types.Object:
    if (part := _find_part(scene, terrain, role)) is None:
        part = _new_object(f"Orogen {role.title()}", role, terrain.users_collection[0])
        part.parent = terrain
    return part


def shared_material(maker: MaterialMaker) -> bpy.types.Material:
    """Return the file's material of one kind, with any edits of the user's."""
    role = maker.__name__.removesuffix("_material").replace("_", " ")
    for material in bpy.data.materials:
        if material.get(ROLE) == role and not material.library:
            return material
    material = maker(f"Orogen {role.title()}")
    material[ROLE] = role
    return material


def set_look(target: bpy.types.Object, geometry: Geometry, maker: MaterialMaker) -> None:
    """Give an object its mesh and material. A material that the user assigned stays."""
    # A shape key would go on showing the old vertices.
    target.shape_key_clear()
    set_geometry(target.data, geometry)
    materials = target.data.materials
    if not materials:
        materials.append(shared_material(maker))
    elif materials[0] is None or ROLE in materials[0]:
        materials[0] = shared_material(maker)


def _show_water(scene: bpy.types.Scene, terrain: bpy.types.Object, world: World) -> None:
    for role, geometry, maker in (
        ("sea", sea_geometry(world, to_horizon=is_surrounded_by_sea(world)), water_material),
        ("fresh water", fresh_water_geometry(world), calm_water_material),
    ):
        if geometry:
            set_look(_part(scene, terrain, role), geometry, maker)
        elif water := _find_part(scene, terrain, role):
            mesh = water.data
            bpy.data.objects.remove(water)
            if not mesh.users:
                bpy.data.meshes.remove(mesh)


def _show_scatter(scene: bpy.types.Scene, terrain: bpy.types.Object, world: World) -> None:
    for species, rows in centred_scatter(world).items():
        prototype = _part(scene, terrain, f"{species} model")
        prototype.hide_viewport = prototype.hide_render = True
        maker = plain_material if species == "rock" else plant_material
        set_look(prototype, model(species, world.recipe), maker)
        set_instances(_part(scene, terrain, species), rows, prototype)


def show_world(world: World, scene: bpy.types.Scene) -> bpy.types.Object:
    """Add a world to a scene, or update the scene's terrain in place. Return the terrain."""
    geometry = terrain_geometry(world)
    # Edit and sculpt modes keep a mesh of their own, which would overwrite the new one.
    if scene == bpy.context.scene and bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    if (terrain := find_terrain(scene)) is None:
        terrain = _new_terrain(scene)
    set_look(terrain, geometry, plain_material if geometry.flat else ground_material)
    for name, values in terrain_attributes(world).items():
        add_point_values(terrain.data, name, values)
    terrain[_RECIPE] = json.dumps(to_document(world.recipe))
    _show_water(scene, terrain, world)
    _show_scatter(scene, terrain, world)
    return terrain
