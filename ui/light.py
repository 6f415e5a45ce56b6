"""The Light panel: the shot, and what the viewport shows."""

import bpy

from ..generators.views.display import LEVEL
from ..scene.builders.play.toggles import TOGGLES
from ..scene.builders.terrain import find_terrain
from ..scene.data.parts import find_part
from ..scene.shot.staging import own_sun
from .fields import SubPanel, labelled, main_id


def draw_shot(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    view, row = context.scene.orogen_view, layout.row(align=True)
    row.prop(view, "shot", text="")
    row.prop(view, "take")
    layout.prop(view, "take_over")
    button = layout.operator("orogen.set_up_shot", icon="CAMERA_DATA")
    button.view, button.take, button.take_over = view.shot, view.take, view.take_over
    if sun := own_sun(context.scene):
        # Blender's own button, which needs the viewport's main region.
        layout.operator_context = "INVOKE_REGION_WIN"
        layout.operator("view3d.camera_to_view", text="Camera to View", icon="VIEW_CAMERA")
        column = layout.column(align=True)
        column.prop(sun, "rotation_euler", index=2, text="Sun Turn")
        column.prop(sun, "rotation_euler", index=0, text="Sun Tilt")
        column.prop(sun.data, "energy", text="Sun Strength")
    labelled(layout, "Overlay").prop(view, "overlay", text="")


class ViewportPanel(SubPanel, bpy.types.Panel):
    bl_idname = "OROGEN_PT_view"
    bl_parent_id = main_id("light")
    bl_label = "Viewport"

    def draw(self, context: bpy.types.Context) -> None:
        layout, view, terrain = self.layout, context.scene.orogen_view, find_terrain(context.scene)
        layout.prop(view, "live_preview")
        layout.prop(view, "plant_limit")
        layout.prop(view, "nearby_plants")
        for key, toggle in TOGGLES.items():
            if terrain and any(find_part(context.scene, terrain, e) for e in toggle.roles):
                layout.prop(view, key)
        if terrain and LEVEL in terrain.data.attributes:
            column = layout.column(align=True)
            column.prop(view, "vertices")
            column.operator("orogen.generate", text="Move Detail to Cursor", icon="PIVOT_CURSOR")
