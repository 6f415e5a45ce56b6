"""Generate, which stays above the panels, and the preset, seed and size that open the first."""

from functools import partial

import bpy

from ..generators.core.jit import FIRST_RUN_NOTICE
from ..generators.pipeline.world import BASE_RESOLUTION
from ..generators.views.costs import Cost, memory_shortfall, scene_cost
from ..operators.previewing import PREVIEW
from ..operators.processes import FULL
from ..operators.seeds import SHEET, SHEET_SEEDS
from ..operators.status import STATUS
from ..scene.builders.base import base_facts, has_legacy_land
from ..scene.builders.terrain import detail_for, terrains
from ..scene.edit.preview_object import find_preview_object
from ..scene.edit.sidebar import Owner, current_owner, read_setting, shares_settings
from . import icons
from .fields import InSidebar, draw_message, draw_status, region_units

_RESOLUTIONS = {
    257: "Draft",
    513: "Quick",
    1025: "Usual",
    2049: "Fine",
    4097: "Large",
    8193: "Vast",
}
_SHEET_COLUMNS = 3
_LEGACY = "An earlier Orogen made this land. A setting that shapes it gives other land"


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


class ResolutionMenu(bpy.types.Menu):
    """Resolutions that suit game engines"""

    bl_idname = "OROGEN_MT_resolutions"
    bl_label = "Resolution"

    def draw(self, context: bpy.types.Context) -> None:
        for resolution, word in _RESOLUTIONS.items():
            button = self.layout.operator("orogen.pick_resolution", text=f"{resolution}  {word}")
            button.resolution = resolution


def _draw_presets(layout: bpy.types.UILayout, owner: Owner) -> None:
    column = layout.column(align=True)
    column.template_icon_view(owner.orogen, "preset", show_labels=True, scale=5, scale_popup=6.4)
    row = column.row(align=True)
    row.prop(owner.orogen, "preset", text="")
    row.menu(PresetMenu.bl_idname, text="", icon="PRESET")


def _draw_sheet(layout: bpy.types.UILayout, context: bpy.types.Context, seed: int) -> None:
    box, pictures = layout.box(), SHEET.icons
    grid = box.grid_flow(row_major=True, columns=_SHEET_COLUMNS, even_columns=True, align=True)
    for each, icon in pictures.items():
        cell = grid.column(align=True)
        cell.template_icon(icon, scale=region_units(context) / _SHEET_COLUMNS)
        cell.operator("orogen.pick_seed", text=str(each), depress=each == seed).seed = each
    for _ in range(SHEET_SEEDS - len(pictures)):
        grid.label(text="")
    row = box.row(align=True)
    row.operator("orogen.contact_sheet", text="More", icon="FORWARD")
    row.operator("orogen.close_contact_sheet", text="", icon="X")


def _draw_basics(layout: bpy.types.UILayout, context: bpy.types.Context, owner: Owner) -> None:
    row = layout.row(align=True)
    row.prop(owner.orogen, "seed")
    row.operator("orogen.pick_seed", text="", icon_value=icons.die())
    row.operator("orogen.contact_sheet", text="", icon="IMGDISPLAY")
    if SHEET.icons:
        _draw_sheet(layout, context, owner.orogen.seed)
    column = layout.column(align=True)
    if not owner.orogen.heightmap:
        column.prop(owner.orogen.shape, "size_m")
    row = column.row(align=True)
    row.prop(owner.orogen, "resolution")
    row.menu(ResolutionMenu.bl_idname, text="", icon="DOWNARROW_HLT")


def draw_starting_point(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    _draw_presets(layout, owner := current_owner(context.scene))
    _draw_basics(layout, context, owner)


def _estimate(cost: Cost) -> str:
    seconds, gigabytes = max(cost.seconds, 1), cost.bytes / 2**30
    time = f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
    return f"About {time} and {gigabytes:,.1f} GB" + ", in chunks" * cost.in_chunks


def _draw_preview(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    if PREVIEW.job and PREVIEW.job.compiling:
        draw_message(layout, context, FIRST_RUN_NOTICE, alert=False)
    if find_preview_object(context.scene):
        row = layout.box().row()
        row.label(text="Coarse preview", icon="HIDE_OFF")
        row.operator("orogen.dismiss_preview", text="", icon="X", emboss=False)


def _is_unlike_recipe(terrain: bpy.types.Object, resolution: int) -> bool:
    """Tell whether the settings alone would give other land than the terrain has stored."""
    if (facts := base_facts(terrain)) is None or facts.is_legacy:
        return True
    return min(facts.resolution, BASE_RESOLUTION) != min(resolution, BASE_RESOLUTION)


def _draw_keeping(
    layout: bpy.types.UILayout, context: bpy.types.Context, owner: Owner, terrain: bpy.types.Object
) -> None:
    is_pinned = owner.orogen.keep_land
    layout.prop(owner.orogen, "keep_land", icon="PINNED" if is_pinned else "UNPINNED")
    if is_pinned:
        return
    if has_legacy_land(terrain):
        draw_message(layout, context, _LEGACY, alert=False)
    if _is_unlike_recipe(terrain, owner.orogen.resolution):
        layout.operator("orogen.generate", text="Generate Afresh").afresh = True


class WorldPanel(InSidebar, bpy.types.Panel):
    bl_idname = "OROGEN_PT_world"
    bl_label = "World"
    bl_options = {"HIDE_HEADER"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout, context.scene
        owner, found = current_owner(scene), terrains(scene)
        if len(found) > 1:
            layout.label(text=found[0].name, icon="OUTLINER_OB_MESH")
        if found and shares_settings(found[0], scene):
            layout.operator("orogen.make_independent", icon="UNLINKED")
        cost = scene_cost(partial(read_setting, owner), detail_for(scene, None))
        refusal = "" if STATUS.running else memory_shortfall(cost, FULL.held_bytes())
        draw_message(layout, context, refusal or _estimate(cost), alert=bool(refusal))
        row = layout.row(align=True)
        row.scale_y, row.enabled = 1.6, not refusal
        row.operator("orogen.generate", text="Generate", icon="WORLD")
        if found:
            row.operator("orogen.generate", text="", icon="ADD").new = True
        if found:
            _draw_keeping(layout, context, owner, found[0])
        draw_status(layout, context, "world")
        if not STATUS.running:
            _draw_preview(layout, context)
