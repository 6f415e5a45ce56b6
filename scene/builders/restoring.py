"""Gives plants and props Orogen's own node tree again, after the user has replaced it."""

import bpy

from ..data.instancers import INSTANCER, has_custom_tree
from ..data.parts import ROLE, find_part
from ..data.species_roles import species_of
from .plants.stands import species_tree
from .play.prop_nodes import prop_kind_tree
from .play.props import PROP_ROLES


def customised_parts(scene: bpy.types.Scene, terrain: bpy.types.Object) -> list[bpy.types.Object]:
    """Return the plants and props that have a custom tree. The user's duplicates do not count."""
    own = (e for e in terrain.children if species_of(e.get(ROLE)) or e.get(ROLE) in PROP_ROLES)
    custom = filter(has_custom_tree, own)
    return [each for each in custom if each == find_part(scene, terrain, each[ROLE])]


def restore_trees(scene: bpy.types.Scene, terrain: bpy.types.Object) -> None:
    """Swap each custom tree for a new one of Orogen's, whose inputs the next world fills in.

    The custom tree stays in the file, and the object or collection that it drew carries over.
    """
    for points in customised_parts(scene, terrain):
        model, members = (INSTANCER.sockets(points, node) for node in ("Model", "Collection"))
        modifier = INSTANCER.find(points)
        modifier.node_group.use_fake_user = True
        build = species_tree if species_of(points[ROLE]) else prop_kind_tree
        modifier.node_group = build(points.name)
        for node, name, old in (("Model", "Object", model), ("Collection", "Collection", members)):
            if old and name in old:
                INSTANCER.set(points, node, {name: old[name].default_value})
