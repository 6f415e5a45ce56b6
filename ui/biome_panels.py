"""The panels for editing a biome, and for painting and replacing plants."""

import bpy

from ..generators.ecology.biomes.settings import CELLS, BiomeSettings
from ..generators.schema.biomes import Biome
from ..scene.builders.terrain import find_terrain
from ..scene.data.parts import find_part, role_of
from ..scene.edit.canvas import BRUSHES
from ..scene.edit.sidebar import current_owner
from .fields import SubPanel, draw_message, draw_setting, main_id
from .models import draw_models


def _draw_brushes(layout: bpy.types.UILayout, section: str, *names: str) -> None:
    column = layout.column(align=True)
    for name in names:
        brush = BRUSHES[name]
        text = f"Paint {brush.label}" if brush.value and section == "biomes" else brush.label
        column.operator("orogen.paint", text=text, icon="BRUSH_DATA").brush = name
    column.operator("orogen.clear_paint", icon="TRASH").section = section


class BiomeTablePanel(SubPanel, bpy.types.Panel):
    bl_idname = "OROGEN_PT_biome_table"
    bl_parent_id = main_id("surface")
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


class PlantsPanel(SubPanel, bpy.types.Panel):
    bl_idname = "OROGEN_PT_plants"
    bl_parent_id = main_id("plants")
    bl_label = "Paint and Replace"

    def draw(self, context: bpy.types.Context) -> None:
        layout, view, terrain = self.layout, context.scene.orogen_view, find_terrain(context.scene)
        _draw_brushes(layout, "scatter", "more_plants", "no_plants", "usual_plants")
        layout.prop(view, "species", text="")
        draw_models(
            layout, context, terrain and find_part(context.scene, terrain, role_of(view.species))
        )
        layout.operator("orogen.replace_species", icon="LOOP_BACK").species = view.species
        layout.operator("orogen.revert_points", icon="TRASH")
