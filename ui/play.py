"""The panels that replace props and scrub through history."""

import bpy

from ..generators.views.props import PROPS
from ..scene.builders.terrain import find_terrain
from ..scene.data.parts import ROLE, find_part, role_of
from ..scene.edit.sidebar import current_owner
from .fields import InSidebar, SubPanel, draw_message, main_id
from .models import draw_models

_ROLES = set(map(role_of, PROPS))


class PropsPanel(SubPanel, bpy.types.Panel):
    bl_idname = "OROGEN_PT_props"
    bl_parent_id = main_id("game")
    bl_label = "Replace Props"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        terrain = find_terrain(context.scene)
        return any(each.get(ROLE) in _ROLES for each in (terrain.children if terrain else ()))

    def draw(self, context: bpy.types.Context) -> None:
        layout, view, terrain = self.layout, context.scene.orogen_view, find_terrain(context.scene)
        layout.prop(view, "prop", text="")
        if points := terrain and find_part(context.scene, terrain, role_of(view.prop)):
            draw_models(layout, context, points)
            layout.operator("orogen.replace_prop", icon="LOOP_BACK").kind = view.prop
        else:
            draw_message(layout, context, "This world has none.", alert=False)
        layout.operator("orogen.revert_points", icon="TRASH")


class ElapsedPanel(InSidebar, bpy.types.Panel):
    bl_idname = "OROGEN_PT_elapsed"
    bl_parent_id = "OROGEN_PT_history"
    bl_label = "Elapsed"
    bl_options = {"HIDE_HEADER"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return current_owner(context.scene).orogen.history.peoples > 0

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(context.scene.orogen_view, "elapsed", slider=True)
