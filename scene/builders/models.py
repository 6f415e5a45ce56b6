"""The hidden objects that hold Orogen's models of plants and props.

Blender's exporters take every object of a scene and all their children, hidden or not. So these
objects are in no collection and have no parent. Their terrain lists them in a custom property.
"""

import bpy

from ..data.instancers import INSTANCER
from ..data.parts import ROLE, find_part, remove_object

_MODELS = "orogen_models"


def models_of(terrain: bpy.types.Object) -> dict[str, bpy.types.Object]:
    """Return a terrain's hidden models, by the role of the points that draw them."""
    listed = terrain.get(_MODELS, {}).items()
    return {role: each for role, each in listed if each and not each.library}


def find_models(
    scene: bpy.types.Scene, terrain: bpy.types.Object, role: str
) -> bpy.types.Object | None:
    """Return the models for a role. A stored .blend may have them as children of the terrain."""
    return models_of(terrain).get(role) or find_part(scene, terrain, f"{role} model")


def _model_in_use(points: bpy.types.Object) -> bpy.types.Object | None:
    sockets = INSTANCER.sockets(points, "Model")
    return sockets and sockets["Object"].default_value


def _is_orogen_model(model: bpy.types.Object, role: str) -> bool:
    """Tell whether this is any terrain's hidden model for a role, and not a copy by the user."""
    is_hidden = bool(model.parent or not model.users_collection)
    return model.get(ROLE) == f"{role} model" and is_hidden


def _is_shared(models: bpy.types.Object, terrain: bpy.types.Object, role: str) -> bool:
    """Tell whether another terrain, such as a duplicate, lists the same models."""
    others = (each for each in bpy.data.objects if each != terrain and _MODELS in each)
    return any(each[_MODELS].get(role) == models for each in others)


def ensure_models(
    scene: bpy.types.Scene, terrain: bpy.types.Object, points: bpy.types.Object
) -> bpy.types.Object:
    """Return the model object for `points`, created or copied so that no other terrain has it."""
    models = find_models(scene, terrain, role := points[ROLE])
    # Points that were adopted from a deleted terrain still refer to its models: reuse them.
    orphaned = None if models else _model_in_use(points)
    if orphaned and _is_orogen_model(orphaned, role) and not (orphaned.parent or orphaned.library):
        models = orphaned
    if models is None:
        name = f"Orogen {role.title()} Model"
        models = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        models[ROLE] = f"{role} model"
    elif _is_shared(models, terrain, role):
        models = models.copy()
    if models.data.users > 1:
        models.data = models.data.copy()
    # Any assignment, even of the same value, makes Blender evaluate the whole scene again.
    if models_of(terrain).get(role) != models:
        terrain[_MODELS] = {**models_of(terrain), role: models}
        models.hide_viewport = models.hide_render = True
        models.parent = None
        models.matrix_basis.identity()
        for collection in models.users_collection:
            collection.objects.unlink(models)
    return models


def assign_models(points: bpy.types.Object, models: bpy.types.Object) -> None:
    """Point the modifier at Orogen's models, unless the user has chosen others."""
    sockets, chosen = INSTANCER.sockets(points, "Model"), _model_in_use(points)
    if sockets and chosen != models and (not chosen or _is_orogen_model(chosen, points[ROLE])):
        sockets["Object"].default_value = models


def release_models(terrain: bpy.types.Object, role: str) -> None:
    """Take a role's models off a terrain's list, and remove them unless anything else uses them."""
    if models := models_of(terrain).get(role):
        del terrain[_MODELS][role]
        if not bpy.data.user_map(subset=[models])[models]:
            remove_object(models)


def drop_models(scene: bpy.types.Scene, terrain: bpy.types.Object, role: str) -> None:
    """Remove a terrain's models, unless another kind or a copy of the terrain still uses them."""
    if not (models := find_models(scene, terrain, role)):
        return
    is_drawn = any(_model_in_use(each) == models for each in bpy.data.objects if ROLE in each)
    if not is_drawn and not _is_shared(models, terrain, role):
        terrain.get(_MODELS, {}).pop(role, None)
        remove_object(models)
