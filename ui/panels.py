"""The panels: one to generate from, and one for each stage that has settings."""

from functools import partial

import bpy

from ..generators.biomes.settings import IN_TABLE
from ..generators.recipe import WorldSettings
from ..generators.settings import Settings
from ..generators.stages import SECTIONS
from ..scene.sidebar import Owner, current_owner, locate, read_setting, shares_settings
from ..scene.terrain import terrains
from .export import ExportPanel
from .fields import InSidebar, draw_setting, draw_status
from .layers import AddMenu, LayerRows, LayersPanel
from .living import BiomeTablePanel, PlantsPanel, ViewPanel
from .play import ElapsedPanel, PropsPanel


def _draw_settings(layout: bpy.types.UILayout, owner: Owner, settings: type[Settings]) -> None:
    for name, spec in settings.specs().items():
        if (
            name not in IN_TABLE
            and spec.kind != "raster"
            and spec.matters(partial(read_setting, owner))
        ):
            draw_setting(layout, *locate(owner, settings.key(name)), spec)


class PresetMenu(bpy.types.Menu):
    """Save, share and delete presets of your own"""

    bl_idname = "OROGEN_MT_presets"
    bl_label = "Your Presets"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        for job, icon in (
            ("save", "ADD"),
            ("remove", "REMOVE"),
            ("import", "IMPORT"),
            ("export", "EXPORT"),
        ):
            self.layout.operator(f"orogen.{job}_preset", icon=icon)


class WorldPanel(InSidebar, bpy.types.Panel):
    bl_idname = "OROGEN_PT_world"
    bl_label = "World"

    def draw(self, context: bpy.types.Context) -> None:
        owner, found = current_owner(context.scene), terrains(context.scene)
        if len(found) > 1:
            self.layout.label(text=found[0].name, icon="OUTLINER_OB_MESH")
        if found and shares_settings(found[0], context.scene):
            self.layout.operator("orogen.make_independent", icon="UNLINKED")
        row = self.layout.row(align=True)
        row.prop(owner.orogen, "preset", text="")
        row.menu(PresetMenu.bl_idname, text="", icon="PRESET")
        _draw_settings(self.layout, owner, WorldSettings)
        row = self.layout.row(align=True)
        row.scale_y = 1.6
        row.operator("orogen.generate", text="Generate", icon="WORLD")
        if found:
            row.operator("orogen.generate", text="", icon="ADD").new = True
        draw_status(self.layout, context, "world")


def _stage_panel(order: int, settings: type[Settings]) -> type:
    def draw(panel: bpy.types.Panel, context: bpy.types.Context) -> None:
        _draw_settings(panel.layout, current_owner(context.scene), settings)

    members = {
        "bl_label": settings.section.title(),
        "bl_options": {"DEFAULT_CLOSED"},
        "bl_order": order,
        "draw": draw,
    }
    return type(f"OROGEN_PT_{settings.section}", (InSidebar, bpy.types.Panel), members)


_SHAPE, *_LATER = (_stage_panel(*each) for each in enumerate(SECTIONS.values(), start=1))
PANELS = [PresetMenu, AddMenu, LayerRows, WorldPanel, ViewPanel, _SHAPE, LayersPanel, *_LATER]
PANELS += [BiomeTablePanel, PlantsPanel, PropsPanel, ElapsedPanel, ExportPanel]
