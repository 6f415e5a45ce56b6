"""The parts of a terrain that a render would show."""

from collections.abc import Callable

import bpy

from ..data.parts import ROLE, has_role


def _rendered(layer: bpy.types.LayerCollection) -> set[bpy.types.Object]:
    if layer.exclude or layer.collection.hide_render:
        return set()
    return set(layer.collection.objects).union(*map(_rendered, layer.children))


def is_rendered_with(terrain: bpy.types.Object) -> Callable[[bpy.types.Object], bool]:
    """Return a test of whether neither an object nor its collections hide it from renders."""
    rendered = _rendered(bpy.context.view_layer.layer_collection)
    if terrain not in rendered:
        # The terrain is exported even if its collection is disabled, and so is the rest of that.
        rendered.update(terrain.children, *(each.objects for each in terrain.users_collection))
    return lambda target: target in rendered and not target.hide_render


def drawn_parts(scene: bpy.types.Scene, terrain: bpy.types.Object) -> list[bpy.types.Object]:
    """Return the terrain's parts that a render would show."""
    parts = (e for e in terrain.children if ROLE in e and has_role(e, e[ROLE], scene))
    return list(filter(is_rendered_with(terrain), parts))
