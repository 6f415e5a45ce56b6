"""Makes curve widgets on request, so that a file that never uses Orogen gains no data."""

import bpy

from ..generators.recipe import SPECS
from ..scene.sidebar import read_setting, write_settings


class EditCurves(bpy.types.Operator):
    """Show the curve, to move its points"""

    bl_idname = "orogen.edit_curves"
    bl_label = "Edit Curve"
    bl_options = {"INTERNAL", "UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        keys = [key for key, spec in SPECS.items() if spec.kind == "curve"]
        write_settings(context.scene, {key: read_setting(context.scene, key) for key in keys})
        return {"FINISHED"}
