"""The lists of species and materials, and the rules of the chosen entry."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import bpy

from ..generators.ecology.rules import Rules
from ..generators.pipeline.recipe import RULE_LISTS
from ..generators.schema.species import SOWN, label
from ..scene.builders.terrain import find_terrain
from ..scene.data.parts import find_part, role_of
from ..scene.edit.canvas import ENTRY_BRUSHES
from ..scene.edit.entries import EntryList
from ..scene.edit.sidebar import current_owner
from .fields import SubPanel, draw_mute, draw_setting, main_id
from .models import draw_models

# The list that each main panel shows.
SECTION_BY_PANEL = {"plants": "species", "surface": "materials"}
_MAIN_RULES = "height_m", "slope_degrees"


class EntryRows(bpy.types.UIList):
    bl_idname = "OROGEN_UL_entries"

    def draw_item(
        self, context: bpy.types.Context, layout: bpy.types.UILayout, data: Any, item: Any
    ) -> None:
        row = layout.row(align=True)
        row.active = not item.mute
        row.prop(item, "name", text="", emboss=False)
        draw_mute(layout, item)


class AddSpeciesMenu(bpy.types.Menu):
    """Add a species of your own, or set where one of Orogen's grows"""

    bl_idname = "OROGEN_MT_add_species"
    bl_label = "Add Species"

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row()
        for heading, name in (("Direct Orogen's", "{}"), ("Add your own, like", "my_{}")):
            column = row.column()
            column.label(text=heading)
            column.separator()
            for each in SOWN:
                button = column.operator("orogen.add_species", text=label(each))
                button.name, button.like = name.format(each), each


class AddMaterialMenu(bpy.types.Menu):
    """Add a material to the ground"""

    bl_idname = "OROGEN_MT_add_materials"
    bl_label = "Add Material"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator("orogen.add_material")


def _draw_fields(layout: bpy.types.UILayout, entries: EntryList, names: Iterable[str]) -> None:
    specs = RULE_LISTS[entries.section].entry_class.specs()
    for name in names:
        if specs[name].kind != "raster" and specs[name].matters(partial(getattr, entries.active)):
            draw_setting(layout, entries.active, name, specs[name])


def _draw_list(layout: bpy.types.UILayout, entries: EntryList) -> None:
    section, sidebar, row = entries.section, entries.sidebar, layout.row()
    lists = sidebar, section, sidebar, f"active_{section}"
    is_ordered = section == "materials" and len(entries.items) > 1
    row.template_list(EntryRows.bl_idname, section, *lists, rows=3 if is_ordered else 2)
    buttons = row.column(align=True)
    buttons.operator("wm.call_menu", text="", icon="ADD").name = f"OROGEN_MT_add_{section}"
    buttons.operator("orogen.remove_entry", text="", icon="REMOVE").section = section
    for direction in ("UP", "DOWN") * is_ordered:
        button = buttons.operator("orogen.move_entry", text="", icon=f"TRIA_{direction}")
        button.section, button.direction = section, direction


def draw_entries(layout: bpy.types.UILayout, context: bpy.types.Context, panel: str) -> None:
    if not (section := SECTION_BY_PANEL.get(panel)):
        return
    entries, listed = EntryList(current_owner(context.scene).orogen, section), RULE_LISTS[section]
    if not entries.items:
        button = layout.operator("wm.call_menu", text=f"Add {listed.noun.title()}", icon="ADD")
        button.name = f"OROGEN_MT_add_{section}"
        return
    _draw_list(layout, entries)
    if entries.active is None:
        return
    column = layout.box().column()
    own = (name for name in listed.entry_class.specs() if name not in Rules.specs())
    _draw_fields(column, entries, (*own, *_MAIN_RULES))
    if section == "species" and (terrain := find_terrain(context.scene)):
        draw_models(
            column, context, find_part(context.scene, terrain, role_of(entries.active.name))
        )


def rules_panel(panel: str) -> type:
    """Return the class of the subpanel with the further rules of a main panel's list."""
    section = SECTION_BY_PANEL[panel]

    def entries_of(context: bpy.types.Context) -> EntryList:
        return EntryList(current_owner(context.scene).orogen, section)

    def draw(self: bpy.types.Panel, context: bpy.types.Context) -> None:
        entries, shown = entries_of(context), ("name", "mute", *_MAIN_RULES)
        _draw_fields(self.layout, entries, (e for e in Rules.specs() if e not in shown))
        row = self.layout.row(align=True)
        for name, brush in ENTRY_BRUSHES.items():
            button = row.operator("orogen.paint_entry", text=brush.label)
            button.section, button.brush = section, name
        row.operator("orogen.clear_paint", text="", icon="TRASH").section = section

    members = {
        "bl_label": "More Rules",
        "bl_parent_id": main_id(panel),
        "poll": classmethod(lambda _, context: entries_of(context).active is not None),
        "draw": draw,
    }
    return type(f"OROGEN_PT_{section}_rules", (SubPanel, bpy.types.Panel), members)
