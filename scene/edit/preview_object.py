"""The coarse preview, which takes a terrain's place in the viewport and leaves it untouched.

It is never rendered or saved. An undo step may hold one, so it is known by marks in the file.
"""

import json

import bpy

from ...generators.views.display import Display
from ..builders.apply_display import dress
from ..builders.models import models_of
from ..data.parts import ROLE, new_object, remove_object
from .handles import HANDLE

_ROLE = "preview"
# On the scene: the view layer, and the objects that were hidden in it with their selection.
_HIDDEN = "orogen_hidden_for_preview"

# What the stand-in shows, by its session_uid.
_shown: dict[int, Display] = {}


def find_stand_in(scene: bpy.types.Scene) -> bpy.types.Object | None:
    return next((each for each in scene.collection.objects if each.get(ROLE) == _ROLE), None)


def _hide(terrain: bpy.types.Object, view_layer: bpy.types.ViewLayer) -> None:
    parts = (each for each in terrain.children if each.get(ROLE, HANDLE) != HANDLE)
    seen = [each for each in (terrain, *parts) if each.visible_get(view_layer=view_layer)]
    # A name outlasts the session, and a uid outlasts renaming.
    record = [(e.name, e.session_uid, e.select_get(view_layer=view_layer)) for e in seen]
    view_layer.id_data[_HIDDEN] = json.dumps([view_layer.name, record])
    for each in seen:
        each.hide_set(True, view_layer=view_layer)


def _reveal(scene: bpy.types.Scene) -> None:
    layer_name, record = json.loads(scene.pop(_HIDDEN))
    view_layer = scene.view_layers.get(layer_name, scene.view_layers[0])
    own = {each.name: each for each in view_layer.objects if each and ROLE in each}
    by_uid = {each.session_uid: each for each in own.values()}
    for name, uid, selected in record:
        if hidden := own.get(name) or by_uid.get(uid):
            hidden.hide_set(False, view_layer=view_layer)
            hidden.select_set(selected, view_layer=view_layer)


def show_stand_in(
    display: Display, view_layer: bpy.types.ViewLayer, terrain: bpy.types.Object | None
) -> bpy.types.Object:
    scene = view_layer.id_data
    if (root := find_stand_in(scene)) is None:
        drop_stand_ins()
        root = new_object("Orogen Preview", _ROLE, scene.collection)
        if terrain:
            root.matrix_world = terrain.matrix_world
            _hide(terrain, view_layer)
    dress(root, display, scene, _shown.get(root.session_uid))
    _shown[root.session_uid] = display
    for each in (root, *root.children):
        if not each.hide_select:
            each.hide_select = each.hide_render = True
    return root


def drop_stand_ins() -> bool:
    """Remove the preview from the file, and tell whether there was one."""
    _shown.clear()
    roots = [each for each in bpy.data.objects if each.get(ROLE) == _ROLE and not each.library]
    owned = (each for root in roots for each in (*root.children, *models_of(root).values(), root))
    doomed = [each for each in owned if ROLE in each]
    trees = {each.node_group for part in doomed for each in part.modifiers if each.type == "NODES"}
    for each in doomed:
        remove_object(each)
    for tree in filter(None, trees):
        if not tree.users and ROLE not in tree:
            bpy.data.node_groups.remove(tree)
    for scene in bpy.data.scenes:
        if _HIDDEN in scene and not scene.library:
            _reveal(scene)
    return bool(roots)
