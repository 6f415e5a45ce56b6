"""The Orogen tab in the 3D viewport's sidebar."""

import atexit

import bpy

from ..generators.errors import OrogenError
from ..generators.runner import forget
from ..operators.curves import EditCurves
from ..operators.export import Export
from ..operators.generate import Generate
from ..operators.jobs import stop_worker
from ..operators.layers import (
    AddLayer,
    CaptureSculpt,
    DuplicateLayer,
    MoveLayer,
    PaintMask,
    RemoveLayer,
)
from ..operators.looks import ReplaceProp, ReplaceSpecies, SetUpShot
from ..operators.painting import ClearPaint, Paint
from ..operators.presets import ExportPreset, ImportPreset, RemovePreset, SavePreset
from ..operators.running import Cancel
from ..operators.status import STATUS
from ..operators.terrains import MakeIndependent
from ..scene.sidebar import adopt_terrain, owner_for
from ..scene.terrain import terrains
from . import legend
from .export import OrogenExport
from .panels import PANELS
from .properties import GROUPS
from .view import OrogenView

_CLASSES = (
    *GROUPS,
    *(Generate, Cancel, EditCurves, MakeIndependent),
    *(AddLayer, RemoveLayer, MoveLayer, DuplicateLayer, PaintMask, CaptureSculpt),
    *(SavePreset, RemovePreset, ImportPreset, ExportPreset),
    *(OrogenView, Paint, ClearPaint, SetUpShot, ReplaceSpecies, ReplaceProp),
    *(OrogenExport, Export),
    *PANELS,
)


@bpy.app.handlers.persistent
def _adopt_terrains(*_: object) -> None:
    STATUS.say("")
    for scene in bpy.data.scenes:
        try:
            if not scene.library:
                for owner in {owner_for(each, scene) for each in terrains(scene)}:
                    adopt_terrain(owner)
        except OrogenError as error:
            STATUS.say(str(error), failed=True)


def register() -> None:
    for each in _CLASSES:
        bpy.utils.register_class(each)
    for owner in (bpy.types.Scene, bpy.types.Object):
        owner.orogen = bpy.props.PointerProperty(type=GROUPS[-1])
    bpy.types.Scene.orogen_view = bpy.props.PointerProperty(type=OrogenView)
    bpy.types.Scene.orogen_export = bpy.props.PointerProperty(type=OrogenExport)
    legend.register()
    bpy.app.handlers.load_post.append(_adopt_terrains)
    # Blender hides the open file from an add-on until it has registered.
    bpy.app.timers.register(_adopt_terrains, persistent=True)
    # As a Python module, Blender has no program file, and hangs at exit over registered classes.
    if not bpy.app.binary_path:
        atexit.register(unregister)


def unregister() -> None:
    if not Generate.is_registered:
        return
    stop_worker()
    forget()
    STATUS.running = False
    if bpy.app.timers.is_registered(_adopt_terrains):
        bpy.app.timers.unregister(_adopt_terrains)
    bpy.app.handlers.load_post.remove(_adopt_terrains)
    legend.unregister()
    del bpy.types.Scene.orogen_view, bpy.types.Scene.orogen_export
    del bpy.types.Scene.orogen, bpy.types.Object.orogen
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
