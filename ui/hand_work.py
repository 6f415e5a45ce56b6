"""The subpanel that takes back hand work on the terrain."""

import bpy

from ..scene.builders.restoring import customised_parts
from ..scene.builders.terrain import find_terrain
from .fields import SubPanel, main_id


class HandWorkPanel(SubPanel, bpy.types.Panel):
    bl_idname = "OROGEN_PT_hand_work"
    bl_parent_id = main_id("land")
    bl_label = "Hand Work"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return find_terrain(context.scene) is not None

    def draw(self, context: bpy.types.Context) -> None:
        column, terrain = self.layout.column(align=True), find_terrain(context.scene)
        column.operator("orogen.generate", text="Remove Vertex Paint").drop = {"paint"}
        column.operator("orogen.generate", text="Restore Deleted Faces").drop = {"holes"}
        if terrain and customised_parts(context.scene, terrain):
            column.operator("orogen.generate", text="Restore Modifiers").renew = True
