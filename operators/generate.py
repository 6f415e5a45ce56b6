"""The Generate button. A click runs in the worker; a script gets its world before it returns."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ..generators.pipeline.recipe import SPECS
from .arguments import SKIP_SAVE
from .generation import Generation
from .running import WorkerOperator

_NEW_HELP = "Add another terrain beside the others, with settings of its own"
_RENEW_HELP = (
    "Generate, and give plants and props Orogen's node trees again. Yours stay in the file"
)
_AFRESH_HELP = "Make the land anew from the settings, in place of the land that is stored"
_DROPS = {
    "paint": ("Remove Vertex Paint", "Generate, without what you painted on the terrain's Colour"),
    "holes": ("Restore Deleted Faces", "Generate, without the holes that you cut in the terrain"),
}


def _described(key: str) -> dict[str, Any]:
    return {"name": SPECS[key].label, "description": SPECS[key].help, **SKIP_SAVE}


class Generate(WorkerOperator, bpy.types.Operator):
    """Make the world that these settings describe, in place of the current terrain"""

    bl_idname = "orogen.generate"
    bl_label = "Generate Terrain"
    bl_options = {"UNDO"}
    # Plain strings and unbounded integers: Blender would silently clamp a bad value, whereas Orogen
    # reports it.
    __annotations__ = {
        "preset": StringProperty(name="Preset", description="Start from this preset", **SKIP_SAVE),
        "seed": IntProperty(**_described("seed")),
        "resolution": IntProperty(**_described("resolution")),
        "heightmap": StringProperty(**_described("heightmap")),
        "new": BoolProperty(name="New Terrain", description=_NEW_HELP, **SKIP_SAVE),
        "renew": BoolProperty(name="Restore Modifiers", description=_RENEW_HELP, **SKIP_SAVE),
        "afresh": BoolProperty(name="Afresh", description=_AFRESH_HELP, **SKIP_SAVE),
        "drop": EnumProperty(
            name="Drop",
            items=[(key, *texts) for key, texts in _DROPS.items()],
            options={"ENUM_FLAG", "SKIP_SAVE"},
        ),
    }

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        if properties.drop:
            return _DROPS[min(properties.drop)][1]
        if properties.afresh:
            return _AFRESH_HELP
        return _NEW_HELP if properties.new else _RENEW_HELP if properties.renew else ""

    def new_run(self) -> Generation:
        given = filter(self.properties.is_property_set, ("seed", "resolution"))
        numbers = {key: getattr(self, key) for key in given}
        return Generation(
            self.preset,
            self.heightmap,
            numbers,
            self.new,
            self.renew,
            self.afresh,
            frozenset(self.drop),
        )
