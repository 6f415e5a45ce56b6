"""The buttons that put a lake, a village, a road or the like where the user then clicks."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty
from bpy_extras import view3d_utils
from mathutils import Vector

from ..generators.core.errors import OrogenError
from ..generators.terrain.layers.curves import CurveLayer
from ..generators.terrain.layers.stack import KINDS
from ..scene.builders.terrain import enter_object_mode, find_terrain
from ..scene.data.spaces import in_map_space
from ..scene.data.viewport import redraw_viewports
from ..scene.edit.handles import set_course
from ..scene.edit.layers import LayerList
from ..scene.edit.preview_object import find_preview_object
from ..scene.edit.sidebar import Owner, current_owner, layers_of
from .arguments import SKIP_SAVE
from .error_reporting import SidebarOperator, cancel_with_error
from .layers import add_layer, show_handle
from .status import STATUS

# The points that have been clicked so far, in the scene's space, for the viewport to draw.
CLICKED: list[Vector] = []
_BUILT_LAST = {"village": 1, "road": 2}
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NUMPAD", "NDOF", "MOUSEROTATE", "MOUSEMOVE")


def _shown_land(scene: bpy.types.Scene) -> bpy.types.Object | None:
    return find_preview_object(scene) or find_terrain(scene)


def _view_under(area: bpy.types.Area, event: bpy.types.Event) -> bpy.types.Region | None:
    """Return the viewport's main region, if the pointer is on it and not on a bar above it."""
    under = [
        each
        for each in area.regions
        if 0 <= event.mouse_x - each.x < each.width and 0 <= event.mouse_y - each.y < each.height
    ]
    if any(each.type in ("UI", "HEADER") for each in under):
        return None
    return next((each for each in under if each.type == "WINDOW"), None)


def _point_on(
    land: bpy.types.Object, view: bpy.types.Region, event: bpy.types.Event
) -> Vector | None:
    """Return the point of the land under the pointer, in map space."""
    pixel, to_map = (
        (event.mouse_x - view.x, event.mouse_y - view.y),
        land.matrix_world.inverted_safe(),
    )
    origin = view3d_utils.region_2d_to_origin_3d(view, view.data, pixel)
    direction = view3d_utils.region_2d_to_vector_3d(view, view.data, pixel)
    is_hit, point, *_ = land.ray_cast(to_map @ origin, (to_map.to_3x3() @ direction).normalized())
    return point if is_hit else None


def _move_under_what_is_built(layers: LayerList) -> None:
    """Move the last layer before the villages and roads at the list's end, which then suit it."""
    index = last = len(layers.items) - 1
    rank = _BUILT_LAST.get(layers.items[last].kind, 0)
    while index and _BUILT_LAST.get(layers.items[index - 1].kind, 0) > rank:
        index -= 1
    layers.items.move(last, index)
    layers.activate(index)


class Place(SidebarOperator, bpy.types.Operator):
    """Click on the land, where this layer is to be"""

    bl_idname = "orogen.place"
    bl_label = "Place"
    bl_options = {"UNDO", "INTERNAL"}
    __annotations__ = {
        "kind": EnumProperty(name="Kind", items=[(each, each.title(), "") for each in KINDS]),
        "again": BoolProperty(name="Again", description="Move the chosen layer", **SKIP_SAVE),
    }

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        if properties.again:
            return ""
        return f"{KINDS[properties.kind].__doc__}. Press, and then click on the land"

    @property
    def _is_line(self) -> bool:
        return issubclass(KINDS[self.kind], CurveLayer)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if not (land := _shown_land(context.scene)) or not land.visible_get():
            return cancel_with_error(self, OrogenError("Generate or unhide a terrain first."))
        self._points: list[Vector] = []
        enter_object_mode(context.scene)
        ask = f"Click along the {self.kind}, and press Enter" if self._is_line else ""
        STATUS.prompt = f"{ask or f'Click where the {self.kind} goes'}. Esc cancels"
        context.window.cursor_modal_set("CROSSHAIR")
        context.window_manager.modal_handler_add(self)
        redraw_viewports()
        return {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        STATUS.prompt = ""
        CLICKED.clear()
        if context.window:
            context.window.cursor_modal_restore()
        redraw_viewports()

    def _finish(self, context: bpy.types.Context) -> set[str]:
        self.cancel(context)
        return self.execute(context) if len(self._points) > self._is_line else {"CANCELLED"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        land = _shown_land(context.scene)
        if event.type == "ESC" or not land or not context.area:
            self.cancel(context)
            return {"CANCELLED"}
        if event.type in ("RET", "NUMPAD_ENTER", "SPACE", "RIGHTMOUSE") and event.value == "PRESS":
            return self._finish(context)
        # With Alt, the left button turns the view of a user who has no middle one.
        if event.type.startswith(_NAVIGATION) or (event.type == "LEFTMOUSE" and event.alt):
            return {"PASS_THROUGH"}
        if event.type == "BACK_SPACE" and event.value == "PRESS":
            del self._points[-1:], CLICKED[-1:]
        elif event.type == "LEFTMOUSE" and event.value == "PRESS":
            if (view := _view_under(context.area, event)) is None:
                return self._finish(context)
            point = _point_on(land, view, event)
            # A double click gives the same point twice.
            if point is not None and point not in self._points[-1:]:
                self._points.append(point)
                CLICKED.append(land.matrix_world @ point)
                if not self._is_line:
                    return self._finish(context)
        context.area.tag_redraw()
        return {"RUNNING_MODAL"}

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        if not (points := getattr(self, "_points", None)):
            raise OrogenError("Place needs a click in the viewport. In a script, use add_layer.")
        if not self.again:
            add_layer(context, owner, self.kind, points)
            _move_under_what_is_built(layers_of(current_owner(context.scene)))
            return
        item = (layers := layers_of(owner)).items[owner.orogen.active_layer]
        to_own = in_map_space(item.target, layers.terrain).inverted_safe()
        if self._is_line:
            set_course(item.target.data, [to_own @ each for each in points], KINDS[self.kind])
        else:
            item.target.matrix_basis.translation = item.target.matrix_basis @ to_own @ points[0]
        show_handle(item, layers, context)
