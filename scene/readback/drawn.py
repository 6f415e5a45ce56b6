"""The parts of a terrain that a render would show."""

import bpy

from ..data.parts import ROLE, has_role


def _rendered(layer: bpy.types.LayerCollection) -> set[bpy.types.Object]:
    if layer.exclude or layer.collection.hide_render:
        return set()
    return set(layer.collection.objects).union(*map(_rendered, layer.children))


def drawn_parts(scene: bpy.types.Scene, terrain: bpy.types.Object) -> list[bpy.types.Object]:
    """Return the terrain's parts that neither they nor their collections hide from renders."""
    rendered = _rendered(bpy.context.view_layer.layer_collection)
    return [
        each
        for each in terrain.children
        if ROLE in each and has_role(each, each[ROLE], scene) and not each.hide_render
        # If the terrain's own collection is disabled too, ignore the collections.
        if each in rendered or terrain not in rendered
    ]
