"""The coarse preview object, which is shown while the terrain itself is hidden and unchanged.

It is never rendered or saved. An undo step may still contain one, so it is found by custom
properties rather than by a Python reference.
"""

import json

import bpy

from ...generators.views.display import Display
from ..builders.apply_display import apply_display
from ..builders.models import models_of
from ..builders.terrain import HIDDEN_FOR_PREVIEW
from ..data.parts import ROLE, new_object, remove_object
from .handles import HANDLE

_ROLE = "preview"

# The display that each preview object holds, by its session_uid.
_shown: dict[int, Display] = {}


def find_preview_object(scene: bpy.types.Scene) -> bpy.types.Object | None:
    return next((each for each in scene.collection.objects if each.get(ROLE) == _ROLE), None)


def _hide(terrain: bpy.types.Object, view_layer: bpy.types.ViewLayer) -> None:
    parts = (each for each in terrain.children if each.get(ROLE, HANDLE) != HANDLE)
    seen = [each for each in (terrain, *parts) if each.visible_get(view_layer=view_layer)]
    # Store both: a name survives reloading the file, and a uid survives renaming.
    record = [(e.name, e.session_uid, e.select_get(view_layer=view_layer)) for e in seen]
    view_layer.id_data[HIDDEN_FOR_PREVIEW] = json.dumps([view_layer.name, record])
    for each in seen:
        each.hide_set(True, view_layer=view_layer)


def _reveal(scene: bpy.types.Scene) -> None:
    layer_name, record = json.loads(scene.pop(HIDDEN_FOR_PREVIEW))
    view_layer = scene.view_layers.get(layer_name, scene.view_layers[0])
    own = {each.name: each for each in view_layer.objects if each and ROLE in each}
    by_uid = {each.session_uid: each for each in own.values()}
    for name, uid, selected in record:
        if hidden := own.get(name) or by_uid.get(uid):
            hidden.hide_set(False, view_layer=view_layer)
            hidden.select_set(selected, view_layer=view_layer)


def show_preview_object(
    display: Display, view_layer: bpy.types.ViewLayer, terrain: bpy.types.Object | None
) -> bpy.types.Object:
    """Create or update the preview object, hiding `terrain`. Return the object."""
    scene = view_layer.id_data
    if (root := find_preview_object(scene)) is None:
        remove_preview_objects()
        root = new_object("Orogen Preview", _ROLE, scene.collection)
        if terrain:
            root.matrix_world = terrain.matrix_world
            _hide(terrain, view_layer)
    apply_display(root, display, scene, _shown.get(root.session_uid))
    _shown[root.session_uid] = display
    for each in (root, *root.children):
        if not each.hide_select:
            each.hide_select = each.hide_render = True
    return root


def remove_preview_objects() -> bool:
    """Remove all previews and unhide their terrains. Return whether there was a preview."""
    _shown.clear()
    roots = [each for each in bpy.data.objects if each.get(ROLE) == _ROLE and not each.library]
    owned = (each for root in roots for each in (*root.children, *models_of(root).values(), root))
    to_remove = [each for each in owned if ROLE in each]
    trees = {
        each.node_group for part in to_remove for each in part.modifiers if each.type == "NODES"
    }
    for each in to_remove:
        remove_object(each)
    for tree in filter(None, trees):
        if not tree.users and ROLE not in tree:
            bpy.data.node_groups.remove(tree)
    for scene in bpy.data.scenes:
        if HIDDEN_FOR_PREVIEW in scene and not scene.library:
            _reveal(scene)
    return bool(roots)
