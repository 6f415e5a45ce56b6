"""The user's models for a species, which may be chosen before it has any points.

They live in the modifier of the species' points. Until there are points, the choice waits in a
custom property of the terrain, or of the scene if there is no terrain yet.
"""

from collections.abc import Container
from typing import NamedTuple

import bpy

from ....generators.core.errors import OrogenError
from ....generators.schema.species import SPECIES
from ...data.instancers import INSTANCER
from ...data.notes import add_note
from ...data.parts import ROLE, find_part
from ...data.species_roles import species_role
from ..replacing import replace_models, why_unusable

_WAITING = "orogen_species_models"


class Models(NamedTuple):
    """With neither an object nor a collection, a species has Orogen's models."""

    object: bpy.types.Object | None = None
    collection: bpy.types.Collection | None = None


def _waiting(holder: bpy.types.ID, species: str) -> Models:
    stored = holder.get(_WAITING, {}).get(species, {})
    return Models(*map(stored.get, Models._fields))


def set_aside(holder: bpy.types.ID, species: str, models: Models) -> None:
    """Keep a choice in a terrain or a scene until the species has points, or drop an empty one."""
    if chosen := {name: each for name, each in models._asdict().items() if each}:
        if _WAITING not in holder:
            holder[_WAITING] = {}
        holder[_WAITING][species] = chosen
    elif _WAITING in holder:
        holder[_WAITING].pop(species, None)
        if not holder[_WAITING]:
            del holder[_WAITING]


def chosen_models(scene: bpy.types.Scene, terrain: bpy.types.Object | None, species: str) -> Models:
    """Return the user's models for a species, which is named by its slug."""
    if not (points := terrain and find_part(scene, terrain, species_role(species))):
        found = (_waiting(each, species) for each in (terrain, scene) if each)
        return next(filter(any, found), Models())
    model, members = (
        sockets[name].default_value if (sockets := INSTANCER.sockets(points, node)) else None
        for node, name in (("Model", "Object"), ("Collection", "Collection"))
    )
    is_usual = model and model.get(ROLE) == f"{points[ROLE]} model" and not model.users_collection
    return Models(None if is_usual else model, members)


def choose_models(
    scene: bpy.types.Scene, terrain: bpy.types.Object | None, species: str, models: Models
) -> None:
    """Draw a species with the user's models, now or as soon as it is generated."""
    role = species_role(species)
    if terrain and (species in SPECIES or find_part(scene, terrain, role)):
        return replace_models(scene, terrain, role, *models)
    if cause := why_unusable(*models):
        raise OrogenError(cause)
    set_aside(scene, species, Models())
    set_aside(terrain or scene, species, models)


def move_waiting_models(holder: bpy.types.ID, old: str, new: str) -> None:
    if any(models := _waiting(holder, old)):
        set_aside(holder, old, Models())
        set_aside(holder, new, models)


def drop_waiting_models(holder: bpy.types.ID, but: Container[str]) -> None:
    for species in [each for each in holder.get(_WAITING, ()) if each not in but]:
        set_aside(holder, species, Models())


def take_waiting_models(scene: bpy.types.Scene, terrain: bpy.types.Object, species: str) -> None:
    """Give a species' points the models that were chosen before it had any."""
    for holder in (scene, terrain):
        if any(models := _waiting(holder, species)):
            set_aside(holder, species, Models())
            try:
                replace_models(scene, terrain, species_role(species), *models)
            except OrogenError as error:
                add_note(str(error).rstrip("."))
