"""The Layers panel: the list, its menu, and the settings of the chosen layer."""

from functools import partial
from typing import Any

import bpy

from ..generators.terrain.layers.curves import CurveLayer
from ..generators.terrain.layers.layer import Layer
from ..generators.terrain.layers.stack import GROUPS, KINDS
from ..generators.terrain.layers.stamps import Placed
from ..scene.builders.terrain import find_terrain
from ..scene.edit.sidebar import current_owner
from .fields import AmongStages, draw_message, draw_setting, labelled

_ICONS = dict(zip(GROUPS, ("TEXTURE", "MODIFIER", "BRUSH_DATA", "CURVE_DATA", "HOME"), strict=True))
_ICON_BY_KIND = {kind.kind: _ICONS[group] for group, kinds in GROUPS.items() for kind in kinds}
_ICON_BY_KIND |= {"mesh": "MESH_DATA", "sculpt": "SCULPTMODE_HLT", "image": "IMAGE_DATA"}
_ICON_BY_KIND |= {"caves": "CUBE"}
_UNSEEDED_KINDS = ("image", "smooth", "stretch", "curve", "clamp", "brush", "mesh", "sculpt")
_SHARED = tuple(Layer.specs())


class LayerRows(bpy.types.UIList):
    bl_idname = "OROGEN_UL_layers"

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
        if item.kind not in KINDS:
            layout.label(text=item.kind, icon="ERROR")
            return
        settings, row = item.settings, layout.row(align=True)
        row.active = not settings.mute
        look = {"emboss": False, "icon": _ICON_BY_KIND[item.kind], "placeholder": item.kind.title()}
        row.prop(settings, "name", text="", **look)
        eye = "HIDE_ON" if settings.mute else "HIDE_OFF"
        layout.prop(settings, "mute", text="", emboss=False, icon=eye)


class AddMenu(bpy.types.Menu):
    bl_idname = "OROGEN_MT_add_layer"
    bl_label = "Add Layer"

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row()
        for group, kinds in GROUPS.items():
            column = row.column()
            column.label(text=group, icon=_ICONS[group])
            column.separator()
            for name in (each.kind for each in kinds):
                if name == "sculpt":
                    column.operator("orogen.capture_sculpt")
                else:
                    column.operator("orogen.add_layer", text=name.title()).kind = name


def _draw_list(layout: bpy.types.UILayout, sidebar: Any) -> None:
    row = layout.row()
    row.template_list(LayerRows.bl_idname, "", sidebar, "layers", sidebar, "active_layer", rows=5)
    buttons = row.column(align=True)
    buttons.operator("wm.call_menu", text="", icon="ADD").name = AddMenu.bl_idname
    buttons.operator("orogen.remove_layer", text="", icon="REMOVE")
    buttons.operator("orogen.duplicate_layer", text="", icon="DUPLICATE")
    buttons.separator()
    for direction in ("UP", "DOWN"):
        buttons.operator(
            "orogen.move_layer", text="", icon=f"TRIA_{direction}"
        ).direction = direction


def _draw_target(layout: bpy.types.UILayout, item: Any) -> None:
    kind, target = KINDS[item.kind], item.target
    if item.kind == "mesh" or issubclass(kind, CurveLayer):
        labelled(layout, "Object").prop(item, "target", text="")
    elif issubclass(kind, Placed) and target:
        column = layout.column(align=True)
        rows = [("location", 0, "East"), ("location", 1, "North"), ("rotation_euler", 2, "Turn")]
        rows += [("scale", 0, "Radius X (m)"), ("scale", 1, "Radius Y (m)")]
        levels = item.kind == "brush" and item.settings.blend == "set"
        height = f"{kind.specs()['height_m'].label} (m)"
        rows += [("location", 2, "Level") if levels else ("scale", 2, height)]
        for name, index, text in rows:
            column.prop(target, name, index=index, text=text)


def _draw_fields(layout: bpy.types.UILayout, item: Any, names: Any) -> None:
    specs = KINDS[item.kind].specs()
    for name in names:
        spec = specs[name]
        if (
            not spec.captured
            and spec.kind != "raster"
            and spec.matters(partial(getattr, item.settings))
        ):
            if name != "mask_attribute":
                draw_setting(layout, item.settings, name, spec)
                continue
            if terrain := find_terrain(bpy.context.scene):
                layout.prop_search(item.settings, name, terrain.data, "attributes", text="")
            layout.operator("orogen.paint_mask", icon="VPAINT_HLT")


def _reach_of(item: Any, is_pinned: bool) -> str:
    """Say how much of the map a layer changes."""
    kind = KINDS[item.kind]
    names = {"erosion", "mask", "mask_invert", "placement"} & kind.specs().keys()
    layer = kind(**{name: getattr(item.settings, name) for name in names})
    if layer.is_edit:
        return "Changes only the land around it"
    if is_pinned:
        return "Waits while Keep This Land is on"
    if item.kind == "caves":
        return "Carves all of the caves anew"
    cause = "Full erosion" if layer.erosion == "full" else "It covers the map, so it"
    return f"{cause} reshapes all of the land"


class LayersPanel(AmongStages, bpy.types.Panel):
    bl_idname = "OROGEN_PT_layers"
    bl_label = "Layers"

    def draw(self, context: bpy.types.Context) -> None:
        sidebar = current_owner(context.scene).orogen
        _draw_list(self.layout, sidebar)
        if sidebar.active_layer >= len(sidebar.layers):
            return
        if (item := sidebar.layers[sidebar.active_layer]).kind not in KINDS:
            return
        has_heights = item.kind != "caves"
        _draw_fields(
            self.layout, item, ("blend", "weight", "erosion") if has_heights else ("weight",)
        )
        draw_message(self.layout, context, _reach_of(item, sidebar.keep_land), alert=False)
        self.layout.separator()
        _draw_target(self.layout, item)
        own = [name for name in KINDS[item.kind].specs() if name not in _SHARED]
        seeded = item.kind not in _UNSEEDED_KINDS or item.settings.mask == "noise"
        _draw_fields(self.layout, item, [*own, "seed"] if seeded else own)
        self.layout.separator()
        masking = [name for name in _SHARED if name.startswith("mask")]
        _draw_fields(self.layout, item, masking if item.settings.mask != "none" else ["mask"])
