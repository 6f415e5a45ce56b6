"""The buttons that paint biomes, plants and materials on the terrain."""

import bpy
from bpy.props import EnumProperty

from ..generators.core.errors import OrogenError
from ..generators.core.srgb import parse, to_linear
from ..generators.pipeline.recipe import RULE_LISTS
from ..scene.builders.terrain import enter_object_mode, find_terrain, select_only
from ..scene.data.parts import unshare_data
from ..scene.data.values import colour_to_floats
from ..scene.data.viewport import show_vertex_colours
from ..scene.edit.canvas import (
    BRUSHES,
    ENTRY_BRUSHES,
    Brush,
    capture_strokes,
    create_canvas,
    remove_canvas,
)
from ..scene.edit.sidebar import Owner, adopt_terrain, layers_of
from ..scene.edit.transforms import restore_map_space
from ..scene.single_user import own_settings
from .entries import SECTION, chosen_list
from .error_reporting import SidebarOperator


def _set_brush_colour(tools: bpy.types.ToolSettings, colour: str) -> None:
    # In Blender 5, brush colours are linear, and each paint mode has its own unified settings.
    paint, linear = tools.vertex_paint, bpy.app.version >= (5, 0)
    unified = getattr(paint if linear else tools, "unified_paint_settings", None)
    for holder in filter(None, (unified, paint and paint.brush)):
        holder.color = to_linear(parse(colour))[:3] if linear else colour_to_floats(colour)


def _start_painting(context: bpy.types.Context, owner: Owner, name: str, section: str = "") -> None:
    """Enter Vertex Paint with a brush. `section` is the list whose chosen entry it paints."""
    terrain = find_terrain(context.scene)
    if terrain is None or not terrain.visible_get() or not terrain.data.polygons:
        raise OrogenError("Generate or unhide a terrain to paint on.")
    enter_object_mode(context.scene)
    index = chosen_list(owner, section).active_index if section else 0
    owner = own_settings(owner, context.scene)
    unshare_data(terrain)
    restore_map_space(terrain)
    capture_strokes(owner.orogen, terrain.data)
    entry = getattr(owner.orogen, section)[index] if section else None
    create_canvas(owner.orogen, terrain.data, name, entry)
    select_only(terrain, context.view_layer)
    show_vertex_colours(context.screen)
    bpy.ops.object.mode_set(mode="VERTEX_PAINT")
    _set_brush_colour(context.tool_settings, (BRUSHES | ENTRY_BRUSHES)[name].colour)


def _brushes(brushes: dict[str, Brush]) -> object:
    return EnumProperty(name="Brush", items=[(k, each.label, "") for k, each in brushes.items()])


class Paint(SidebarOperator, bpy.types.Operator):
    """Paint this on the terrain. Then generate"""

    bl_idname = "orogen.paint"
    bl_label = "Paint"
    needs_terrain = True
    __annotations__ = {"brush": _brushes(BRUSHES)}

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        _start_painting(context, owner, self.brush)


class PaintEntry(SidebarOperator, bpy.types.Operator):
    """Paint where the chosen species or material may be, or may not. Then generate"""

    bl_idname = "orogen.paint_entry"
    bl_label = "Paint Mask"
    needs_terrain = True
    __annotations__ = {"section": SECTION, "brush": _brushes(ENTRY_BRUSHES)}

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        _start_painting(context, owner, self.brush, self.section)


class ClearPaint(SidebarOperator, bpy.types.Operator):
    """Remove all of this paint. Then generate"""

    bl_idname = "orogen.clear_paint"
    bl_label = "Clear Paint"
    __annotations__ = {
        "section": EnumProperty(
            items=[
                ("biomes", "Biomes", ""),
                ("scatter", "Plants", ""),
                *((e, e.title(), "") for e in RULE_LISTS),
            ]
        )
    }

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        enter_object_mode(context.scene)
        adopt_terrain(owner)
        if terrain := layers_of(owner).terrain:
            unshare_data(terrain)
            restore_map_space(terrain)
            capture_strokes(owner.orogen, terrain.data)
            remove_canvas(terrain.data)
        if self.section in RULE_LISTS:
            chosen_list(owner, self.section).active.paint = ""
        else:
            getattr(owner.orogen, self.section).paint = ""
