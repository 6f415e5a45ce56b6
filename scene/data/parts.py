"""The objects, materials and node groups that Orogen makes.

They are known by a custom property, so the user may rename and move them.
"""

from collections.abc import Callable, Container
from functools import partial
from typing import Any, NamedTuple

import bpy

from ...generators.algorithms.mesh.geometry import Geometry
from ...generators.views.lines import LINES
from .exporters import offer_to_exporters
from .meshes import set_geometry

ROLE = "orogen_role"


class SharedBlock(NamedTuple):
    """A material or node group that exists once per .blend and is used by every terrain."""

    # Stored in users' files. Changing it would orphan the blocks that they have edited.
    role: str
    # Creates the block, given its name.
    build: Callable[[str], Any]


def stored_as(role: str) -> Callable[[Callable[[str], Any]], SharedBlock]:
    """Turn a function that builds a material or node group into a `SharedBlock`."""
    return partial(SharedBlock, role)


def role_of(kind: str) -> str:
    """Return the role of the part for a species, or for a kind of prop or line."""
    return kind.replace("_", " ")


_CURVE_ROLES = set(map(role_of, LINES))


def type_for(role: str) -> str:
    """Return a part's type of object. One that the user has converted is theirs from then on."""
    return "CURVE" if role in _CURVE_ROLES else "MESH"


def plays(candidate: bpy.types.Object, role: str, scene: bpy.types.Scene) -> bool:
    # Each panel asks this of every object at each redraw, and few have a role.
    if candidate.get(ROLE) != role or candidate.type != type_for(role):
        return False
    return not candidate.library and not candidate.data.library and candidate.name in scene.objects


def new_object(name: str, role: str, collection: bpy.types.Collection) -> bpy.types.Object:
    is_mesh = type_for(role) == "MESH"
    data = bpy.data.meshes.new(name) if is_mesh else bpy.data.curves.new(name, "CURVE")
    created = bpy.data.objects.new(name, data)
    created[ROLE] = role
    collection.objects.link(created)
    return created


def find_part(
    scene: bpy.types.Scene, terrain: bpy.types.Object, role: str
) -> bpy.types.Object | None:
    return next((child for child in terrain.children if plays(child, role, scene)), None)


def parts_among(
    scene: bpy.types.Scene, terrain: bpy.types.Object, roles: Container[str]
) -> list[bpy.types.Object]:
    """Return the parts that have one of some roles, with any duplicates of them."""
    found = (each for each in terrain.children if str(each.get(ROLE)) in roles)
    return [each for each in found if plays(each, each[ROLE], scene)]


def part(scene: bpy.types.Scene, terrain: bpy.types.Object, role: str) -> bpy.types.Object:
    if (found := find_part(scene, terrain, role)) is None:
        found = new_object(f"Orogen {role.title()}", role, terrain.users_collection[0])
        found.parent = terrain
    return found


def remove_object(target: bpy.types.Object) -> None:
    data, blocks = target.data, bpy.data.meshes if target.type == "MESH" else bpy.data.curves
    bpy.data.objects.remove(target)
    if not data.users:
        blocks.remove(data)


def remove_part(scene: bpy.types.Scene, terrain: bpy.types.Object, role: str) -> None:
    if found := find_part(scene, terrain, role):
        remove_object(found)


def find_modifier(
    target: bpy.types.Object, name: str, is_own: Callable[[bpy.types.NodeTree], bool]
) -> bpy.types.NodesModifier | None:
    """Return Orogen's modifier, which is known by its tree once the user has renamed it."""
    with_trees = (each for each in target.modifiers if each.type == "NODES" and each.node_group)
    renamed = (each for each in with_trees if is_own(each.node_group))
    return target.modifiers.get(name) or next(renamed, None)


def _shared(blocks: Any, maker: SharedBlock) -> Any:
    role = maker.role
    for block in blocks:
        if block.get(ROLE) == role and not block.library:
            return block
    block = maker.build(f"Orogen {role.title()}")
    block[ROLE] = role
    # The user's edits must outlast a world that has no use for it.
    block.use_fake_user = isinstance(block, bpy.types.Material)
    return block


def shared_material(maker: SharedBlock) -> bpy.types.Material:
    """Return the file's material of one kind, with any edits of the user's."""
    return _shared(bpy.data.materials, maker)


def shared_group(maker: SharedBlock) -> bpy.types.NodeTree:
    return _shared(bpy.data.node_groups, maker)


def set_look(target: bpy.types.Object, geometry: Geometry, maker: SharedBlock) -> None:
    """Give an object its mesh and material. One that may be the user's work stays."""
    # A shape key would go on showing the old vertices.
    target.shape_key_clear()
    set_geometry(target.data, geometry)
    materials = target.data.materials
    if not materials:
        materials.append(shared_material(maker))
    elif materials[0] is None or materials[0].get(ROLE) not in (None, maker.role):
        if materials[0]:
            materials[0].use_fake_user = True
        materials[0] = shared_material(maker)
    if ROLE in materials[0]:
        offer_to_exporters(materials[0])
