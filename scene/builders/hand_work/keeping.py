"""Gives the user an object of their own, when Generate cannot carry its edits over."""

import bpy

from ....generators.views.land import PREFIX
from ...data.notes import add_note
from ...data.parts import ROLE
from .copies import object_sockets


def _disown(block: bpy.types.ID) -> None:
    for key in [each for each in block.keys() if each.startswith(PREFIX)]:  # noqa: SIM118
        del block[key]


def spare_copy(target: bpy.types.Object) -> bpy.types.Object:
    """Return a copy of an object and its data, in the same collection, without Orogen's role."""
    copy = target.copy()
    copy.data = target.data.copy()
    _disown(copy)
    if hasattr(copy, "orogen"):
        copy.property_unset("orogen")
    # Orogen's modifiers would draw parts that are about to change.
    for modifier in copy.modifiers[:]:
        if any(ROLE in each.default_value for each in object_sockets(modifier)):
            copy.modifiers.remove(modifier)
    target.users_collection[0].objects.link(copy)
    return copy


def keep_aside(copy: bpy.types.Object, name: str, reason: str) -> None:
    """Hide a spare copy of the object `name`, and say what Generate cannot carry over."""
    _disown(copy.data)
    copy.name, copy.hide_render, copy.hide_viewport = f"{name} (Kept)", True, False
    for layer in (each for scene in copy.users_scene for each in scene.view_layers):
        layer.update()
        if copy.name in layer.objects:
            copy.hide_set(True, view_layer=layer)
    add_note(f"Generate cannot carry over {reason}, so the hidden object {copy.name} keeps that")
