"""The Layers panel: the list, its menu, and the settings of the chosen layer."""

from functools import partial
from typing import Any

import bpy

from ..generators.terrain.layers.curves import CurveLayer
from ..generators.terrain.layers.layer import Layer
from ..generators.terrain.layers.stack import GROUPS, KINDS
from ..generators.terrain.layers.stamps import Placed
from ..generators.terrain.layers.things import PlacedThing, Thing
from ..operators.placing import Place
from ..scene.builders.terrain import find_terrain
from ..scene.data.parts import ROLE
from ..scene.edit.handles import HANDLE
from ..scene.edit.sidebar import current_owner
from .fields import SubPanel, draw_message, draw_mute, draw_setting, labelled, main_id

_ICONS = dict(zip(GROUPS, ("TEXTURE", "MODIFIER", "BRUSH_DATA", "CURVE_DATA", "HOME"), strict=True))
_ICON_BY_KIND = {kind.kind: _ICONS[group] for group, kinds in GROUPS.items() for kind in kinds}
_ICON_BY_KIND |= {"mesh": "MESH_DATA", "sculpt": "SCULPTMODE_HLT", "image": "IMAGE_DATA"}
_ICON_BY_KIND |= {"caves": "CUBE", "pad": "MESH_CIRCLE", "lake": "MOD_OCEAN", "pin": "PINNED"}
_ICON_BY_KIND |= {"waterfall": "MOD_FLUIDSIM", "road": "CURVE_PATH"}
_UNSEEDED_KINDS = ("image", "smooth", "stretch", "curve", "clamp", "brush", "mesh", "sculpt")
_SHARED = tuple(Layer.specs())


class LayerRow:
    """Mixin for a list of layers."""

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
        draw_mute(layout, settings)


class LayerRows(LayerRow, bpy.types.UIList):
    bl_idname = "OROGEN_UL_layers"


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


def _sizes(item: Any) -> list[tuple[str, int, str]]:
    """Return the property, the index and the label of each further number on a layer's empty."""
    specs, level = KINDS[item.kind].specs(), ("location", 2, "Level")
    if issubclass(KINDS[item.kind], PlacedThing):
        rows = {"radius_m": ("scale", 0, "Radius (m)"), "level_m": level}
        value_of = partial(getattr, item.settings)
        return [
            row for name, row in rows.items() if name in specs and specs[name].matters(value_of)
        ]
    levels = item.kind == "brush" and item.settings.blend == "set"
    return [
        *(
            ("rotation_euler", 2, "Turn"),
            ("scale", 0, "Radius X (m)"),
            ("scale", 1, "Radius Y (m)"),
        ),
        level if levels else ("scale", 2, f"{specs['height_m'].label} (m)"),
    ]


def _draw_target(layout: bpy.types.UILayout, item: Any) -> None:
    kind, target = KINDS[item.kind], item.target
    if item.kind == "mesh" or issubclass(kind, CurveLayer):
        labelled(layout, "Object").prop(item, "target", text="")
    elif issubclass(kind, Placed | PlacedThing) and target:
        column = layout.column(align=True)
        for name, index, text in (("location", 0, "East"), ("location", 1, "North"), *_sizes(item)):
            column.prop(target, name, index=index, text=text)
    if target and target.get(ROLE) == HANDLE:
        text = "Draw Again" if issubclass(kind, CurveLayer) else "Place Again"
        button = layout.operator(Place.bl_idname, text=text, icon="RESTRICT_SELECT_OFF")
        button.kind, button.again = item.kind, True


def _draw_fields(layout: bpy.types.UILayout, item: Any, names: Any) -> None:
    specs, used = KINDS[item.kind].specs(), KINDS[item.kind].uses
    for name in (e for e in names if used is None or e in used or e not in _SHARED):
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
    if issubclass(kind, Thing):
        return "Lays out the paths and sites anew"
    if is_pinned:
        return "Waits while Keep This Land is on"
    if item.kind == "caves":
        return "Carves all of the caves anew"
    cause = "Full erosion" if layer.erosion == "full" else "It covers the map, so it"
    return f"{cause} reshapes all of the land"


def draw_layer(
    layout: bpy.types.UILayout, context: bpy.types.Context, sidebar: Any, item: Any
) -> None:
    """Draw the settings that have an effect on one layer."""
    own = [name for name in KINDS[item.kind].specs() if name not in _SHARED]
    if item.kind not in _UNSEEDED_KINDS or item.settings.mask == "noise":
        own.append("seed")
    _draw_fields(layout, item, own)
    _draw_target(layout, item)
    _draw_fields(
        layout, item, ("weight",) if item.kind == "caves" else ("blend", "weight", "erosion")
    )
    masking = [name for name in _SHARED if name.startswith("mask")]
    _draw_fields(layout, item, masking if item.settings.mask != "none" else ["mask"])
    draw_message(layout, context, _reach_of(item, sidebar.keep_land), alert=False)


class LayersPanel(SubPanel, bpy.types.Panel):
    bl_idname = "OROGEN_PT_layers"
    bl_parent_id = main_id("land")
    bl_label = "Layers"

    def draw(self, context: bpy.types.Context) -> None:
        sidebar = current_owner(context.scene).orogen
        _draw_list(self.layout, sidebar)
        index = sidebar.active_layer
        if index < len(sidebar.layers) and (item := sidebar.layers[index]).kind in KINDS:
            draw_layer(self.layout, context, sidebar, item)
