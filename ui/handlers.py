"""Application handlers that update the sidebar and the preview on load, save, undo and edits."""

import bpy
from bpy.app import handlers

from ..generators.core.errors import OrogenError
from ..operators.detailing import BOXES
from ..operators.previewing import PREVIEW
from ..operators.running import cancel_run
from ..operators.seeds import SHEET
from ..operators.status import STATUS
from ..scene.builders.hand_work.edited_parts import watch_older_parts
from ..scene.builders.terrain import terrains
from ..scene.data.parts import ROLE
from ..scene.edit.handles import HANDLE
from ..scene.edit.sidebar import adopt_terrain, owner_for

_was_previewing = False


@handlers.persistent
def _stop_for_new_file(*_: object) -> None:
    cancel_run()
    BOXES.stop()


@handlers.persistent
def _adopt_terrains(*_: object) -> None:
    STATUS.say("")
    # An autosave or a crash may have left a preview in the file.
    PREVIEW.start_afresh()
    SHEET.clear()
    for scene in bpy.data.scenes:
        try:
            if not scene.library:
                for terrain in terrains(scene):
                    watch_older_parts(scene, terrain)
                for owner in {owner_for(each, scene) for each in terrains(scene)}:
                    adopt_terrain(owner)
        except OrogenError as error:
            STATUS.say(str(error), failed=True)
    PREVIEW.schedule_check(quietly=True)


@handlers.persistent
def _withdraw_preview(*_: object) -> None:
    # Undo reuses data that is unchanged between two steps. It must not point at preview objects,
    # which neither step contains.
    global _was_previewing
    _was_previewing = PREVIEW.start_afresh()


@handlers.persistent
def _resume_preview(*_: object) -> None:
    PREVIEW.schedule_check(quietly=not (PREVIEW.start_afresh() or _was_previewing))


def _may_shape_land(block: bpy.types.ID) -> bool:
    if isinstance(block, bpy.types.Object):
        return block.type == "CURVE" or block.get(ROLE) == HANDLE
    # Curve widgets are node trees, and a collection is updated when objects are added or deleted.
    return isinstance(block, bpy.types.NodeTree | bpy.types.Collection)


@handlers.persistent
def _follow_scene(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if any(_may_shape_land(each.id.original) for each in depsgraph.updates):
        PREVIEW.schedule_check()


@handlers.persistent
def _follow_boxes(*_: object) -> None:
    BOXES.follow(bpy.context.scene)


_HOOKS = {
    _follow_boxes: ("depsgraph_update_post", "load_post", "undo_post", "redo_post"),
    _stop_for_new_file: ("load_pre",),
    _adopt_terrains: ("load_post",),
    _follow_scene: ("depsgraph_update_post",),
    _withdraw_preview: ("undo_pre", "redo_pre", "save_pre"),
    _resume_preview: ("undo_post", "redo_post", "save_post", "save_post_fail"),
}


def register() -> None:
    for handler, hooks in _HOOKS.items():
        for hook in hooks:
            getattr(handlers, hook).append(handler)
    # An add-on cannot read the open file while it registers, so wait for a timer.
    bpy.app.timers.register(_adopt_terrains, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(_adopt_terrains):
        bpy.app.timers.unregister(_adopt_terrains)
    for handler, hooks in _HOOKS.items():
        for hook in hooks:
            getattr(handlers, hook).remove(handler)
