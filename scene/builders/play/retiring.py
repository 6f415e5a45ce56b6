"""What becomes of a part when the next world has nothing of its kind."""

import bpy

from ...data.modifiers import OwnModifier
from ...data.parts import remove_object


def retire(target: bpy.types.Object, own: OwnModifier, is_customised: bool) -> None:
    """Remove a part. One that holds the user's work is emptied, and waits for a later world."""
    modifier = own.find(target)
    if is_customised or target.children or any(each != modifier for each in target.modifiers):
        # A linked duplicate of the terrain still shows it.
        if target.data.users > 1:
            target.data = target.data.copy()
        if target.type == "MESH":
            target.data.clear_geometry()
        else:
            target.data.splines.clear()
        return
    tree = modifier and modifier.node_group
    remove_object(target)
    if tree and not tree.users:
        bpy.data.node_groups.remove(tree)
