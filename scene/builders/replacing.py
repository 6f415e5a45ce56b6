"""Lets the user's own objects take the place of a species or a kind of prop."""

import bpy

from ...generators.core.errors import OrogenError
from ..data.instancers import INSTANCER
from ..data.parts import ROLE, find_part
from .models import find_models

_DRAWABLE_TYPES = ("MESH", "CURVE", "CURVES", "SURFACE", "META", "FONT", "POINTCLOUD", "VOLUME")


def why_unusable(model: bpy.types.Object | None, members: bpy.types.Collection | None) -> str:
    """Return why an object or a collection cannot be instanced as models, or else ""."""
    for each in filter(None, (model, *(members.objects if members else ()))):
        if ROLE in each and not str(each[ROLE]).endswith(" model"):
            return f"{each.name} is part of a terrain, so it cannot stand on one."
        if each.type not in _DRAWABLE_TYPES and not each.instance_collection:
            return f"{each.name} has nothing to draw."
        if members and each.parent and each.parent.name in members.objects:
            return f"{each.name} would stand apart from {each.parent.name}. Join the two."
    if members and members.children:
        return f"{members.name} holds other collections. Choose one that holds only objects."
    return f"The collection {members.name} is empty." if members and not members.objects else ""


def replace_models(
    scene: bpy.types.Scene,
    terrain: bpy.types.Object,
    role: str,
    model: bpy.types.Object | None,
    members: bpy.types.Collection | None,
) -> None:
    """Use a collection's members, or else an object, or else Orogen's own models."""
    points, own = find_part(scene, terrain, role), find_models(scene, terrain, role)
    if not points or not (model or members or own):
        raise OrogenError(f"This terrain lacks its {role} or their models. Generate it again.")
    if cause := why_unusable(model, members):
        raise OrogenError(cause)
    if not all(INSTANCER.sockets(points, node) for node in ("Model", "Collection", "Instances")):
        raise OrogenError(
            f"The modifier of {points.name} lacks Orogen's nodes. Remove it and generate again."
        )
    INSTANCER.unshare(points)
    INSTANCER.sockets(points, "Model")["Object"].default_value = model or own
    INSTANCER.sockets(points, "Collection")["Collection"].default_value = members
    INSTANCER.sockets(points, "Instances")["Posed"].default_value = bool(model)
