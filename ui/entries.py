"""The lists of species and materials, and the rules of the chosen entry."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import bpy

from ..generators.ecology.materials.entries import ANYTHING, GROUNDS
from ..generators.ecology.scatter.entries import slug_of
from ..generators.pipeline.recipe import RULE_LISTS
from ..generators.schema.species import BOULDER, CATALOGUE, label
from ..scene.builders.terrain import find_terrain
from ..scene.data.parts import find_part
from ..scene.data.species_roles import species_role
from ..scene.edit.canvas import ENTRY_BRUSHES
from ..scene.edit.entries import EntryList
from ..scene.edit.sidebar import current_owner
from .fields import SubPanel, draw_mute, draw_setting, labelled, main_id
from .models import draw_models

# The list that each main panel shows.
SECTION_BY_PANEL = {"plants": "species", "surface": "materials"}
# The settings of the chosen entry that stand under the list. The others are in a subpanel.
_MAIN = {
    "species": ("height_m", "slope_degrees", "own_density", "per_ha", "like"),
    "materials": ("textures", "colour", "size_m", "replaces", "height_m", "slope_degrees"),
}


class EntryRows(bpy.types.UIList):
    bl_idname = "OROGEN_UL_entries"

    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: Any,
        item: Any,
        icon: int,
        active_data: Any,
        active_property: str,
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
        for each in (e for e in CATALOGUE if e != BOULDER):
            self.layout.operator("orogen.add_species", text=label(each)).name = label(each)
        self.layout.separator()
        self.layout.operator("orogen.add_species", text="Your Own Model").name = "Plant"


class AddMaterialMenu(bpy.types.Menu):
    """Add a material to the ground"""

    bl_idname = "OROGEN_MT_add_materials"
    bl_label = "Add Material"

    def draw(self, context: bpy.types.Context) -> None:
        for each in (*GROUNDS, ANYTHING):
            text = "Wherever Its Rules Hold" if each == ANYTHING else each.title()
            self.layout.operator("orogen.add_material", text=text).replaces = each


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


def _draw_models(layout: bpy.types.UILayout, context: bpy.types.Context, item: Any) -> None:
    terrain, role = find_terrain(context.scene), species_role(slug_of(item.name))
    if points := terrain and find_part(context.scene, terrain, role):
        draw_models(layout, context, points)
        return
    for name in ("object", "collection"):
        labelled(layout, name.title()).prop(item, name, text="")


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
    _draw_fields(column, entries, _MAIN[section])
    if section == "species":
        _draw_models(column, context, entries.active)


def rules_panel(panel: str) -> type:
    """Return the class of the subpanel with the further rules of a main panel's list."""
    section = SECTION_BY_PANEL[panel]

    def entries_of(context: bpy.types.Context) -> EntryList:
        return EntryList(current_owner(context.scene).orogen, section)

    def draw(self: bpy.types.Panel, context: bpy.types.Context) -> None:
        names = RULE_LISTS[section].entry_class.specs()
        entries, shown = entries_of(context), ("name", "mute", *_MAIN[section])
        row = self.layout.row(align=True)
        for name, brush in ENTRY_BRUSHES.items():
            button = row.operator("orogen.paint_entry", text=brush.label)
            button.section, button.brush = section, name
        row.operator("orogen.clear_paint", text="", icon="TRASH").section = section
        _draw_fields(self.layout, entries, (e for e in names if e not in shown))

    members = {
        "bl_idname": f"OROGEN_PT_{section}_rules",
        "bl_label": "More Rules",
        "bl_parent_id": main_id(panel),
        "poll": classmethod(lambda _, context: entries_of(context).active is not None),
        "draw": draw,
    }
    return type(f"OROGEN_PT_{section}_rules", (SubPanel, bpy.types.Panel), members)
