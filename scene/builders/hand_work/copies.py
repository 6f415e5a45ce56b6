"""Cuts the ties between a terrain and the user's duplicates, so that Generate cannot reach them."""

from typing import Any

import bpy

from ...data.parts import ROLE, find_part, find_parts, unshare_data

# The hidden parts that modifiers draw, which Shift+D leaves behind because it cannot select them.
_HIDDEN = ("caves", "detail", "detail water", "line styles")


def object_sockets(modifier: bpy.types.Modifier) -> list[Any]:
    """Return the inputs by which a modifier's Object Info nodes refer to objects."""
    tree = modifier.type == "NODES" and modifier.node_group
    nodes = (each for each in (tree.nodes if tree else ()) if each.type == "OBJECT_INFO")
    return [each.inputs["Object"] for each in nodes if each.inputs["Object"].default_value]


def _own_part(scene: bpy.types.Scene, owner: bpy.types.Object, part: bpy.types.Object) -> Any:
    """Return the owner's own copy of a hidden part, and make one if it has none."""
    if found := find_part(scene, owner, part[ROLE]):
        return found
    copy = part.copy()
    copy.parent = owner
    owner.users_collection[0].objects.link(copy)
    return copy


def _redirect(scene: bpy.types.Scene, target: bpy.types.Object, terrain: bpy.types.Object) -> None:
    """Make the modifiers of a duplicate draw its own hidden parts, in place of the terrain's."""

    def borrowed(modifier: bpy.types.Modifier) -> list[Any]:
        drawn = ((each, each.default_value) for each in object_sockets(modifier))
        return [
            each for each, part in drawn if part.parent == terrain and part.get(ROLE) in _HIDDEN
        ]

    parent = target.parent
    owner = parent if parent and parent != terrain and parent.get(ROLE) == "terrain" else target
    for modifier in filter(borrowed, target.modifiers):
        if modifier.node_group.users > 1:
            modifier.node_group = modifier.node_group.copy()
        for socket in borrowed(modifier):
            socket.default_value = _own_part(scene, owner, socket.default_value)


def release_copies(scene: bpy.types.Scene, terrain: bpy.types.Object, roles: set[str]) -> None:
    """Stop sharing anything that Generate rewrites. Of the parts with `roles`, one each stays."""
    spare = [
        e for e in find_parts(scene, terrain, roles) if e != find_part(scene, terrain, e[ROLE])
    ]
    others = (e for e in scene.objects if ROLE in e and terrain not in (e, e.parent))
    for each in [*spare, *others]:
        if not each.library:
            _redirect(scene, each, terrain)
    for each in spare:
        del each[ROLE]
    for each in (terrain, *terrain.children):
        if ROLE in each:
            unshare_data(each)
