"""The Orogen tab in the 3D viewport's sidebar."""

import atexit

import bpy

from ..generators.errors import OrogenError
from ..generators.runner import forget
from ..operators.curves import EditCurves
from ..operators.generate import Cancel, Generate
from ..operators.jobs import stop_worker
from ..operators.status import STATUS
from ..scene.sidebar import adopt_terrain
from .panels import PANELS
from .properties import GROUPS

_CLASSES = (*GROUPS, Generate, Cancel, EditCurves, *PANELS)


@bpy.app.handlers.persistent
def _adopt_terrains(*_: object) -> None:
    STATUS.say("")
    for scene in bpy.data.scenes:
        try:
            if not scene.library:
                adopt_terrain(scene)
        except OrogenError as error:
            STATUS.say(str(error), failed=True)


def register() -> None:
    for each in _CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Scene.orogen = bpy.props.PointerProperty(type=GROUPS[-1])
    bpy.app.handlers.load_post.append(_adopt_terrains)
    # Blender hides the open file from an add-on until it has registered.
    bpy.app.timers.register(_adopt_terrains)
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
    del bpy.types.Scene.orogen
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
