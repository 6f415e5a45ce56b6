"""The panel for Detail Boxes, and each box's zoom."""

import bpy

from ..generators.core.jit import FIRST_RUN_NOTICE
from ..operators.detailing import BOXES
from ..scene.builders.detail.showing import boxes_of, notes_of
from ..scene.builders.terrain import find_terrain
from .fields import SubPanel, draw_message, main_id

ZOOM = bpy.props.IntProperty(
    name="Zoom",
    description="How many times the terrain's cell is halved in this box. 0 chooses by its size",
    min=0,
    max=16,
    soft_max=6,
    options=set(),
    update=lambda box, context: BOXES.follow(context.scene),
)


class DetailPanel(SubPanel, bpy.types.Panel):
    bl_idname = "OROGEN_PT_detail"
    bl_label = "Detail Boxes"
    bl_parent_id = main_id("land")

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout, context.scene
        layout.operator("orogen.add_detail_box", icon="CUBE")
        if not (terrain := find_terrain(scene)) or not (boxes := boxes_of(scene, terrain)):
            return
        notes = notes_of(scene, terrain)
        if BOXES.job or len(notes) != len(boxes):
            notes = [FIRST_RUN_NOTICE if BOXES.job and BOXES.job.compiling else "Refining"] * len(
                boxes
            )
        for box, note in zip(boxes, notes, strict=True):
            column = layout.box().column()
            column.label(text=box.name)
            column.prop(box, "orogen_zoom", text="Zoom" if box.orogen_zoom else "Zoom (Automatic)")
            draw_message(column, context, note, alert=False)
        layout.prop(scene.orogen_view, "detail_vertices")
