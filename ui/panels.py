"""The panels: one to generate from, and one for each stage that has settings."""

import textwrap

import bpy

from ..generators.recipe import SPECS, WorldSettings
from ..generators.settings import Settings
from ..generators.stages import SECTIONS
from ..operators.status import STATUS
from ..scene.curves import curve_node
from ..scene.sidebar import locate, read_setting

_LETTER_PIXELS = 6.2
_MARGIN_PIXELS = 75


def _matters(scene: bpy.types.Scene, key: str) -> bool:
    found = ((read_setting(scene, other), wanted) for other, wanted in SPECS[key].only_if)
    return all(wanted in (value, bool(value)) for value, wanted in found)


def _draw_settings(
    layout: bpy.types.UILayout, scene: bpy.types.Scene, settings: type[Settings]
) -> None:
    for name, spec in settings.specs().items():
        if not _matters(scene, settings.key(name)):
            continue
        group, _ = locate(scene, settings.key(name))
        if spec.kind == "curve":
            if node := curve_node(getattr(group, name)):
                layout.label(text=spec.label)
                layout.template_curve_mapping(node, "mapping")
            else:
                layout.operator("orogen.edit_curves", text=f"Edit {spec.label}", icon="FCURVE")
        elif spec.kind == "choice":
            layout.row().prop(group, name, expand=True)
        elif spec.kind == "colour":
            row = layout.split(factor=0.55)
            row.label(text=spec.label)
            row.prop(group, name, text="")
        elif spec.kind == "file":
            layout.prop(group, name, text="", placeholder=f"{spec.label} (optional)")
        else:
            layout.prop(group, name)


def _draw_message(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    # A label is cut off at the panel's edge, not wrapped.
    pixels = context.region.width / context.preferences.system.ui_scale - _MARGIN_PIXELS
    column = layout.column(align=True)
    column.alert, column.scale_y = STATUS.failed, 0.8
    for line in textwrap.wrap(STATUS.message, max(12, int(pixels / _LETTER_PIXELS))):
        column.label(text=line)


class _InSidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Orogen"


class WorldPanel(_InSidebar, bpy.types.Panel):
    bl_idname = "OROGEN_PT_world"
    bl_label = "World"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(context.scene.orogen, "preset")
        _draw_settings(self.layout, context.scene, WorldSettings)
        row = self.layout.row()
        row.scale_y = 1.6
        row.operator("orogen.generate", text="Generate", icon="WORLD")
        if STATUS.running:
            row = self.layout.row(align=True)
            row.progress(factor=STATUS.done, text=f"{STATUS.done:.0%}")
            row.operator("orogen.cancel", text="", icon="X")
        _draw_message(self.layout, context)


def _stage_panel(order: int, settings: type[Settings]) -> type:
    def draw(panel: bpy.types.Panel, context: bpy.types.Context) -> None:
        _draw_settings(panel.layout, context.scene, settings)

    members = {
        "bl_label": settings.section.title(),
        "bl_options": {"DEFAULT_CLOSED"},
        "bl_order": order,
        "draw": draw,
    }
    return type(f"OROGEN_PT_{settings.section}", (_InSidebar, bpy.types.Panel), members)


PANELS = [WorldPanel, *(_stage_panel(*each) for each in enumerate(SECTIONS.values(), start=1))]
