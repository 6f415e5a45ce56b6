"""Lets the user's own objects take a species' place."""

import bpy

from ...generators.errors import OrogenError
from ..parts import ROLE, find_part
from .stands import own_tree, role_of, sockets_of


def replace_species(
    scene: bpy.types.Scene,
    terrain: bpy.types.Object,
    species: str,
    model: bpy.types.Object | None,
    members: bpy.types.Collection | None,
) -> None:
    """Use a collection's members, or else an object, or else Orogen's own models."""
    if (points := find_part(scene, terrain, role_of(species))) is None:
        raise OrogenError(f"This terrain has no {role_of(species)}. Generate it again.")
    for each in filter(None, (model, *(members.all_objects if members else ()))):
        if ROLE in each and not each[ROLE].endswith(" model"):
            raise OrogenError(f"{each.name} is part of a terrain, so it cannot stand on one.")
    if members and not members.all_objects:
        raise OrogenError(f"The collection {members.name} is empty.")
    own_tree(points)
    sockets = sockets_of(points, "Model"), sockets_of(points, "Collection")
    if not all(sockets):
        raise OrogenError(f"The modifier of {points.name} lacks its node Model or Collection.")
    sockets[0]["Object"].default_value = model or find_part(
        scene, terrain, f"{role_of(species)} model"
    )
    sockets[1]["Collection"].default_value = members
