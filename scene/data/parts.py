"""The objects, materials and node groups that Orogen makes.

A "part" is a child object of a terrain, such as its sea or one species of plant. Each data-block is
identified by its "role", a custom property, so the user may rename and move it.
"""

from collections.abc import Callable, Container
from functools import partial
from typing import Any, NamedTuple

import bpy

from ...generators.algorithms.mesh.geometry import Geometry
from ...generators.views.lines import LINES
from .exporters import add_export_shader
from .meshes import set_geometry

ROLE = "orogen_role"
# The names of a part and of its data when it was last generated. A duplicate has other names.
_NAMES = "orogen_names"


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
    """Return the object type for a role. Once converted to another, an object is the user's."""
    return "CURVE" if role in _CURVE_ROLES else "MESH"


def has_role(candidate: bpy.types.Object, role: str, scene: bpy.types.Scene) -> bool:
    """Tell whether an object has a role, is in the scene, and is not linked from a library."""
    # Test the role first: panels call this for every object on every redraw.
    if candidate.get(ROLE) != role or candidate.type != type_for(role):
        return False
    return not candidate.library and not candidate.data.library and candidate.name in scene.objects


def new_object(name: str, role: str, collection: bpy.types.Collection) -> bpy.types.Object:
    """Create an empty mesh or curve object with a role."""
    is_mesh = type_for(role) == "MESH"
    data = bpy.data.meshes.new(name) if is_mesh else bpy.data.curves.new(name, "CURVE")
    created = bpy.data.objects.new(name, data)
    created[ROLE] = role
    collection.objects.link(created)
    return created


def mark_original(part: bpy.types.Object) -> None:
    """Record what lets `find_part` tell a part from duplicates that are made later."""
    part[_NAMES] = [part.name, part.data.name]


def _unlikeness(part: bpy.types.Object) -> tuple[int, ...]:
    """Return a key that is lowest for the original, even if the user has renamed it."""
    name, data_name = part.get(_NAMES) or [f"Orogen {part[ROLE].title()}"] * 2
    is_moved = not part.matrix_basis.is_identity
    return part.name != name, part.data.name != data_name, is_moved, part.session_uid


def find_part(
    scene: bpy.types.Scene, terrain: bpy.types.Object, role: str
) -> bpy.types.Object | None:
    """Return the terrain's child with a role, and not a duplicate of that child, or None."""
    found = (child for child in terrain.children if has_role(child, role, scene))
    return min(found, key=_unlikeness, default=None)


def find_parts(
    scene: bpy.types.Scene, terrain: bpy.types.Object, roles: Container[str]
) -> list[bpy.types.Object]:
    """Return all of the terrain's children with any of the roles, including duplicates."""
    found = (each for each in terrain.children if str(each.get(ROLE)) in roles)
    return [each for each in found if has_role(each, each[ROLE], scene)]


def ensure_part(scene: bpy.types.Scene, terrain: bpy.types.Object, role: str) -> bpy.types.Object:
    """Return the terrain's child with a role, and create it if it is missing."""
    if (found := find_part(scene, terrain, role)) is None:
        found = new_object(f"Orogen {role.title()}", role, terrain.users_collection[0])
        found.parent = terrain
    return found


def unshare_data(target: bpy.types.Object) -> None:
    """Give an object its own mesh or curve, if a linked duplicate also uses that."""
    if (data := target.data) and data.users > 1 + data.use_fake_user:
        target.data = data.copy()


def remove_object(target: bpy.types.Object) -> None:
    """Remove an object, and its mesh or curve unless something else uses that."""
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
    """Return the modifier called `name`, or else the first whose tree satisfies `is_own`."""
    with_trees = (each for each in target.modifiers if each.type == "NODES" and each.node_group)
    renamed = (each for each in with_trees if is_own(each.node_group))
    return target.modifiers.get(name) or next(renamed, None)


def _find_or_build(blocks: Any, shared: SharedBlock) -> Any:
    role = shared.role
    for block in blocks:
        if block.get(ROLE) == role and not block.library:
            return block
    block = shared.build(f"Orogen {role.title()}")
    block[ROLE] = role
    # A fake user keeps an edited material in the file while no terrain uses it.
    block.use_fake_user = isinstance(block, bpy.types.Material)
    return block


def shared_material(shared: SharedBlock) -> bpy.types.Material:
    """Return the file's material with this role, edits included, or else build it."""
    return _find_or_build(bpy.data.materials, shared)


def shared_group(shared: SharedBlock) -> bpy.types.NodeTree:
    """Return the file's node group with this role, edits included, or else build it."""
    return _find_or_build(bpy.data.node_groups, shared)


def set_mesh_and_material(
    target: bpy.types.Object, geometry: Geometry, material: SharedBlock
) -> None:
    """Replace an object's geometry, and assign the shared material."""
    # A shape key would go on showing the old vertices.
    target.shape_key_clear()
    set_geometry(target.data, geometry)
    assign_material(target, material)


def assign_material(target: bpy.types.Object, material: SharedBlock) -> None:
    """Put the shared material into the first slot.

    A material of the user's stays assigned. One of Orogen's with another role is swapped out, and
    stays in the file.
    """
    materials = target.data.materials
    if not materials:
        materials.append(shared_material(material))
    elif materials[0] is None or materials[0].get(ROLE) not in (None, material.role):
        if materials[0]:
            materials[0].use_fake_user = True
        materials[0] = shared_material(material)
    if ROLE in materials[0]:
        add_export_shader(materials[0])
