"""Removes a part when the new world has nothing of its kind."""

import bpy

from ...data.modifiers import OwnModifier
from ...data.parts import remove_object, unshare_data


def remove_or_empty(target: bpy.types.Object, own: OwnModifier, is_customised: bool) -> None:
    """Remove a part, or only empty it if the user has customised it or added to it."""
    modifier = own.find(target)
    if is_customised or target.children or any(each != modifier for each in target.modifiers):
        unshare_data(target)
        if target.type == "MESH":
            target.data.clear_geometry()
        else:
            target.data.splines.clear()
        return
    tree = modifier and modifier.node_group
    remove_object(target)
    if tree and not tree.users:
        bpy.data.node_groups.remove(tree)
