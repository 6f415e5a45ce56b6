"""The parts of a terrain that a render would show."""

import bpy

from ..data.parts import ROLE, plays


def _rendered(layer: bpy.types.LayerCollection) -> set[bpy.types.Object]:
    if layer.exclude or layer.collection.hide_render:
        return set()
    return set(layer.collection.objects).union(*map(_rendered, layer.children))


def drawn_parts(scene: bpy.types.Scene, terrain: bpy.types.Object) -> list[bpy.types.Object]:
    rendered = _rendered(bpy.context.view_layer.layer_collection)
    return [
        each
        for each in terrain.children
        if ROLE in each and plays(each, each[ROLE], scene) and not each.hide_render
        # Where the whole world is switched off, that says nothing of its parts.
        if each in rendered or terrain not in rendered
    ]
