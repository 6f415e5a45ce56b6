"""Makes curve widgets on request, so that a file that never uses Orogen gains no data."""

import bpy

from ..generators.pipeline.recipe import SPECS
from ..scene.edit.sidebar import current_owner, read_setting, write_settings


class EditCurves(bpy.types.Operator):
    """Show the curve, to move its points"""

    bl_idname = "orogen.edit_curves"
    bl_label = "Edit Curve"
    bl_options = {"INTERNAL", "UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        keys = [key for key, spec in SPECS.items() if spec.kind == "curve"]
        owner = current_owner(context.scene)
        write_settings(owner, {key: read_setting(owner, key) for key in keys})
        return {"FINISHED"}
