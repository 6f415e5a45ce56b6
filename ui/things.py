"""The buttons that place lakes, villages, roads and the like, with a list of those placed."""

from typing import Any

import bpy

from ..operators.placing import Place
from ..scene.edit.sidebar import current_owner
from .layers import LayerRow, draw_layer

# The kinds of layer that each main panel places.
KINDS_BY_PANEL = {
    "land": ("pad", "mountain"),
    "water": ("lake", "waterfall", "river"),
    "game": ("village", "road", "pin"),
}


class ThingRows(LayerRow, bpy.types.UIList):
    """The layers that belong to the panel whose name is the list's id."""

    bl_idname = "OROGEN_UL_things"

    def draw_filter(self, context: bpy.types.Context, layout: bpy.types.UILayout) -> None:
        """Offer no search, since the list is filtered already."""

    def filter_items(
        self, context: bpy.types.Context, data: Any, name: str
    ) -> tuple[list[int], list[int]]:
        kinds = KINDS_BY_PANEL[self.list_id]
        return [self.bitflag_filter_item * (e.kind in kinds) for e in getattr(data, name)], []


def draw_things(layout: bpy.types.UILayout, context: bpy.types.Context, panel: str) -> None:
    if not (kinds := KINDS_BY_PANEL.get(panel)):
        return
    row = layout.row(align=True)
    row.scale_y = 1.3
    for kind in kinds:
        row.operator(Place.bl_idname, text=kind.title()).kind = kind
    sidebar = current_owner(context.scene).orogen
    if not (count := sum(item.kind in kinds for item in sidebar.layers)):
        return
    row, lists = layout.row(), (sidebar, "layers", sidebar, "active_layer")
    row.template_list(ThingRows.bl_idname, panel, *lists, rows=min(count, 5))
    item = sidebar.layers[min(sidebar.active_layer, len(sidebar.layers) - 1)]
    button = row.column()
    button.enabled = item.kind in kinds
    button.operator("orogen.remove_layer", text="", icon="REMOVE")
    if item.kind in kinds:
        draw_layer(layout.box().column(), context, sidebar, item)
