"""The rows that put the user's own objects in the place of Orogen's models."""

import bpy

from ..scene.builders.replacing import why_unusable
from ..scene.data.instancers import INSTANCER
from .fields import draw_message, labelled


def draw_models(
    layout: bpy.types.UILayout, context: bpy.types.Context, points: bpy.types.Object | None
) -> None:
    """Draw the model inputs of the modifier on `points`, and any reason why they are unusable."""
    model, members, group = (
        INSTANCER.sockets(points, node) for node in ("Model", "Collection", "Instances")
    )
    if model:
        labelled(layout, "Object").prop(model["Object"], "default_value", text="")
    if model and members and group:
        layout.prop(group["Posed"], "default_value", text="Use Its Rotation and Scale")
        labelled(layout, "Collection").prop(members["Collection"], "default_value", text="")
        cause = why_unusable(model["Object"].default_value, members["Collection"].default_value)
        draw_message(layout, context, cause, alert=True)
