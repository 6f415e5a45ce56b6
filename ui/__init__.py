"""The Orogen tab in the 3D viewport's sidebar."""

import atexit

import bpy

from ..operators.curves import EditCurves
from ..operators.detailing import BOXES, AddDetailBox
from ..operators.entries import AddMaterial, AddSpecies, MoveEntry, RemoveEntry
from ..operators.export import Export
from ..operators.generate import Generate
from ..operators.layers import (
    AddLayer,
    CaptureSculpt,
    DuplicateLayer,
    MoveLayer,
    PaintMask,
    RemoveLayer,
)
from ..operators.looks import ReplaceProp, ReplaceSpecies, RevertPoints, SetUpShot
from ..operators.painting import ClearPaint, Paint, PaintEntry
from ..operators.placing import Place
from ..operators.presets import ExportPreset, ImportPreset, RemovePreset, SavePreset
from ..operators.previewing import PREVIEW, DismissPreview
from ..operators.processes import stop_workers
from ..operators.running import Cancel, cancel_run
from ..operators.seeds import SHEET, CloseSheet, ContactSheet, PickSeed
from ..operators.terrains import MakeIndependent, PickResolution
from . import handlers, icons
from .detail_boxes import ZOOM
from .export import OrogenExport
from .legend import draw_legend
from .notice import draw_notice
from .panels import PANELS
from .properties import GROUPS
from .view import OrogenView

_CLASSES = (
    *GROUPS,
    *(Generate, Cancel, DismissPreview, EditCurves, MakeIndependent),
    *(PickResolution, PickSeed, ContactSheet, CloseSheet),
    *(AddLayer, RemoveLayer, MoveLayer, DuplicateLayer, PaintMask, CaptureSculpt),
    *(Place, AddSpecies, AddMaterial, RemoveEntry, MoveEntry, PaintEntry),
    *(SavePreset, RemovePreset, ImportPreset, ExportPreset),
    *(OrogenView, Paint, ClearPaint, SetUpShot, ReplaceSpecies, ReplaceProp, RevertPoints),
    *(AddDetailBox, OrogenExport, Export),
    *PANELS,
)

_drawers: list[object] = []
_keys: list[tuple[bpy.types.KeyMap, bpy.types.KeyMapItem]] = []


def register() -> None:
    for each in _CLASSES:
        bpy.utils.register_class(each)
    for owner in (bpy.types.Scene, bpy.types.Object):
        owner.orogen = bpy.props.PointerProperty(type=GROUPS[-1])
    bpy.types.Scene.orogen_view = bpy.props.PointerProperty(type=OrogenView)
    bpy.types.Scene.orogen_export = bpy.props.PointerProperty(type=OrogenExport)
    bpy.types.Object.orogen_zoom = ZOOM
    for draw in (draw_legend, draw_notice):
        _drawers.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", "POST_PIXEL"))
    handlers.register()
    if keys := bpy.context.window_manager.keyconfigs.addon:
        keymap = keys.keymaps.new("Window")
        _keys.append((keymap, keymap.keymap_items.new(Cancel.bl_idname, "ESC", "PRESS")))
    # When Blender runs as a Python module (no binary), it hangs at exit if classes are still
    # registered.
    if not bpy.app.binary_path:
        atexit.unregister(unregister)
        atexit.register(unregister)


def _stop_work() -> None:
    cancel_run()
    PREVIEW.stop()
    BOXES.stop()
    stop_workers()


def unregister() -> None:
    if not Generate.is_registered:
        return
    handlers.unregister()
    _stop_work()
    SHEET.clear()
    icons.unregister()
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)
    while _drawers:
        bpy.types.SpaceView3D.draw_handler_remove(_drawers.pop(), "WINDOW")
    del bpy.types.Scene.orogen_view, bpy.types.Scene.orogen_export
    del bpy.types.Scene.orogen, bpy.types.Object.orogen, bpy.types.Object.orogen_zoom
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
