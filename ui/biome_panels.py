"""The panels for editing a biome, for painting and replacing plants, and for the view and shot."""

import bpy

from ..generators.ecology.biomes.settings import CELLS, BiomeSettings
from ..generators.schema.biomes import Biome
from ..generators.views.display import LEVEL
from ..scene.builders.restoring import customised_parts
from ..scene.builders.terrain import find_terrain
from ..scene.data.parts import find_part, role_of
from ..scene.edit.canvas import BRUSHES
from ..scene.edit.sidebar import current_owner
from .fields import InSidebar, draw_message, draw_setting, labelled
from .models import draw_models


def _draw_brushes(layout: bpy.types.UILayout, section: str, *names: str) -> None:
    column = layout.column(align=True)
    for name in names:
        brush = BRUSHES[name]
        text = f"Paint {brush.label}" if brush.value and section == "biomes" else brush.label
        column.operator("orogen.paint", text=text, icon="BRUSH_DATA").brush = name
    column.operator("orogen.clear_paint", icon="TRASH").section = section


class BiomeTablePanel(InSidebar, bpy.types.Panel):
    bl_idname = "OROGEN_PT_biome_table"
    bl_parent_id = "OROGEN_PT_biomes"
    bl_label = "Paint and Edit a Biome"

    def draw(self, context: bpy.types.Context) -> None:
        view, group = context.scene.orogen_view, current_owner(context.scene).orogen.biomes
        self.layout.prop(view, "biome", text="")
        _draw_brushes(self.layout, "biomes", view.biome, "climate")
        if group.shaping:
            text = "With Shape the Land, paint reshapes all of it"
            draw_message(self.layout, context, text, alert=False)
        column = self.layout.column(align=True)
        for name in CELLS[Biome[view.biome.upper()]].values():
            draw_setting(column, group, name, BiomeSettings.specs()[name])


class PlantsPanel(InSidebar, bpy.types.Panel):
    bl_idname = "OROGEN_PT_plants"
    bl_parent_id = "OROGEN_PT_scatter"
    bl_label = "Paint and Replace Plants"

    def draw(self, context: bpy.types.Context) -> None:
        layout, view, terrain = self.layout, context.scene.orogen_view, find_terrain(context.scene)
        _draw_brushes(layout, "scatter", "more_plants", "no_plants", "usual_plants")
        layout.prop(view, "species", text="")
        draw_models(
            layout, context, terrain and find_part(context.scene, terrain, role_of(view.species))
        )
        layout.operator("orogen.replace_species", icon="LOOP_BACK").species = view.species
        layout.operator("orogen.revert_points", icon="TRASH")


class ViewPanel(InSidebar, bpy.types.Panel):
    bl_idname = "OROGEN_PT_view"
    bl_label = "View and Shot"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, view, terrain = self.layout, context.scene.orogen_view, find_terrain(context.scene)
        labelled(layout, "Overlay").prop(view, "overlay", text="")
        layout.prop(view, "plant_limit")
        layout.prop(view, "nearby_plants")
        layout.prop(view, "guides")
        layout.prop(view, "navigation")
        if terrain and LEVEL in terrain.data.attributes:
            column = layout.column(align=True)
            column.prop(view, "vertices")
            column.operator("orogen.generate", text="Move Detail to Cursor", icon="PIVOT_CURSOR")
        if terrain and customised_parts(context.scene, terrain):
            button = layout.operator("orogen.generate", text="Restore Modifiers", icon="MODIFIER")
            button.renew = True
        if terrain:
            column = layout.column(align=True)
            column.operator("orogen.generate", text="Remove Vertex Paint").drop = {"paint"}
            column.operator("orogen.generate", text="Restore Deleted Faces").drop = {"holes"}
        row = layout.row(align=True)
        row.prop(view, "shot", text="")
        row.prop(view, "take")
        layout.prop(view, "take_over")
        button = layout.operator("orogen.set_up_shot", icon="CAMERA_DATA")
        button.view, button.take, button.take_over = view.shot, view.take, view.take_over
