"""The buttons that paint biomes and plants on the terrain."""

import bpy
from bpy.props import EnumProperty

from ..generators.core.errors import OrogenError
from ..generators.core.srgb import parse, to_linear
from ..scene.builders.terrain import enter_object_mode, find_terrain, select_only
from ..scene.data.parts import unshare_data
from ..scene.data.values import colour_to_floats
from ..scene.data.viewport import show_vertex_colours
from ..scene.edit.canvas import BRUSHES, capture_strokes, create_canvas, remove_canvas
from ..scene.edit.sidebar import Owner, adopt_terrain, layers_of, shares_settings
from ..scene.edit.transforms import restore_map_space
from ..scene.single_user import make_independent
from .error_reporting import SidebarOperator


def _set_brush_colour(tools: bpy.types.ToolSettings, colour: str) -> None:
    # In Blender 5, brush colours are linear, and each paint mode has its own unified settings.
    paint, linear = tools.vertex_paint, bpy.app.version >= (5, 0)
    unified = getattr(paint if linear else tools, "unified_paint_settings", None)
    for holder in filter(None, (unified, paint and paint.brush)):
        holder.color = to_linear(parse(colour))[:3] if linear else colour_to_floats(colour)


class Paint(SidebarOperator, bpy.types.Operator):
    """Paint this on the terrain. Then generate"""

    bl_idname = "orogen.paint"
    bl_label = "Paint"
    needs_terrain = True
    __annotations__ = {
        "brush": EnumProperty(
            name="Brush", items=[(name, each.label, "") for name, each in BRUSHES.items()]
        )
    }

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        terrain = find_terrain(context.scene)
        if terrain is None or not terrain.visible_get() or not terrain.data.polygons:
            raise OrogenError("Generate or unhide a terrain to paint on.")
        enter_object_mode(context.scene)
        if shares_settings(terrain, context.scene):
            make_independent(owner := terrain, context.scene)
        adopt_terrain(owner)
        unshare_data(terrain)
        restore_map_space(terrain)
        capture_strokes(owner.orogen, terrain.data)
        create_canvas(owner.orogen, terrain.data, self.brush)
        select_only(terrain, context.view_layer)
        show_vertex_colours(context.screen)
        bpy.ops.object.mode_set(mode="VERTEX_PAINT")
        _set_brush_colour(context.tool_settings, BRUSHES[self.brush].colour)


class ClearPaint(SidebarOperator, bpy.types.Operator):
    """Remove all of this paint. Then generate"""

    bl_idname = "orogen.clear_paint"
    bl_label = "Clear Paint"
    __annotations__ = {
        "section": EnumProperty(items=[("biomes", "Biomes", ""), ("scatter", "Plants", "")])
    }

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        enter_object_mode(context.scene)
        adopt_terrain(owner)
        if terrain := layers_of(owner).terrain:
            unshare_data(terrain)
            restore_map_space(terrain)
            capture_strokes(owner.orogen, terrain.data)
            remove_canvas(terrain.data)
        getattr(owner.orogen, self.section).paint = ""
