"""The buttons beside the list of layers."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import bpy
from bpy.props import EnumProperty
from mathutils import Vector

from ..generators.core.errors import OrogenError
from ..generators.terrain.layers.curves import CurveLayer
from ..generators.terrain.layers.fitting import defaults_for_map
from ..generators.terrain.layers.layer import Layer
from ..generators.terrain.layers.stack import KINDS
from ..generators.terrain.layers.things import Thing
from ..scene.builders.terrain import (
    ROLE,
    enter_object_mode,
    mark_current,
    select_only,
)
from ..scene.data.meshes import read_points
from ..scene.data.parts import unshare_data
from ..scene.data.sculpting import grid_of
from ..scene.edit.capture import adopt_copies, capture_hand_edits, sync_mesh_layer, update_item
from ..scene.edit.handles import ground_heights
from ..scene.edit.layers import ON_EMPTY, LayerList, read_item
from ..scene.edit.painting import check_name, fingerprint, write_paint
from ..scene.edit.sidebar import (
    Owner,
    adopt_terrain,
    current_owner,
    layers_of,
    read_setting,
)
from ..scene.single_user import own_settings
from .error_reporting import SidebarOperator


def _extent(owner: Owner, terrain: bpy.types.Object | None) -> tuple[float, float, float, float]:
    """Return the map's width and length, and its lowest and highest land."""
    if terrain and terrain.data.vertices:
        grid, heights = grid_of(terrain.data), read_points(terrain.data)[:, 2]
        return grid.width_m, grid.length_m, float(heights.min()), float(heights.max())
    width_m, length_m, low_m, high_m = (
        read_setting(owner, f"shape.{name}_m") for name in ("size", "length", "floor", "height")
    )
    return width_m, length_m or width_m, low_m, high_m


def show_handle(item: Any, layers: LayerList, context: bpy.types.Context) -> None:
    if layers.terrain:
        mark_current(layers.terrain, context.scene)
    if item.target:
        enter_object_mode(context.scene)
        select_only(item.target, context.view_layer)


def _at_cursor(
    kind: type[Layer], layers: LayerList, width_m: float, length_m: float
) -> list[Vector]:
    """Return a new layer's place, or the points of its curve, at the 3D cursor."""
    place = layers.scene.cursor.location
    place = layers.terrain.matrix_world.inverted_safe() @ place if layers.terrain else place
    if abs(place.x) > width_m / 2 or abs(place.y) > length_m / 2:
        place = Vector()
    if not issubclass(kind, CurveLayer):
        return [Vector((*place.xy, ground_heights(layers.terrain, [place.xy])[0]))]
    bends = ((-0.3, -0.05), (-0.1, 0.05), (0.1, -0.05), (0.3, 0.05))
    # A road is costly and must stay on land, so it starts short.
    share = 0.25 if issubclass(kind, Thing) else 1
    return [place + share * Vector((x * width_m, y * length_m, 0)) for x, y in bends]


def add_layer(
    context: bpy.types.Context, owner: Owner, word: str, points: Sequence[Vector] = ()
) -> None:
    """Add a layer at `points` in map space, or else at the 3D cursor or on the selected object."""
    owner = own_settings(owner, context.scene)
    layers, kind, active = layers_of(owner), KINDS[word], None if points else context.active_object
    width_m, length_m, low_m, high_m = _extent(owner, layers.terrain)
    sea_m = read_setting(owner, "shape.sea_level_m")
    data = defaults_for_map(kind, min(width_m, length_m), low_m, high_m, sea_m)
    data["seed"] = 1 + max((item.settings.seed for item in layers.items), default=-1)
    taken = sum(item.kind == word for item in layers.items)
    data["name"] = word.title() + (f" {taken + 1}" if taken else "")
    wanted = "MESH" if word == "mesh" else "CURVE" if issubclass(kind, CurveLayer) else ""
    usable = active and active.type == wanted and ROLE not in active and active.select_get()
    points = points or _at_cursor(kind, layers, width_m, length_m)
    if issubclass(kind, ON_EMPTY):
        place = dict(zip(("x_m", "y_m", "level_m"), points[0], strict=True))
        data |= {name: value for name, value in place.items() if name in kind.specs()}
    elif issubclass(kind, CurveLayer):
        data["lines"] = [(round(each.x, 2), round(each.y, 2)) for each in points]
    # A mesh is the land that the other layers start from.
    item = layers.insert(
        0 if word == "mesh" else len(layers.items), data, active if usable else None
    )
    if usable and word == "mesh":
        # Generate reports an unusable mesh, unless the user has fixed it by then.
        with suppress(OrogenError):
            sync_mesh_layer(item, layers)
    show_handle(item, layers, context)


class AddLayer(SidebarOperator, bpy.types.Operator):
    """Add a layer to the stack"""

    bl_idname = "orogen.add_layer"
    bl_label = "Add Layer"
    __annotations__ = {
        "kind": EnumProperty(
            name="Kind", items=[(name, name.title(), kind.__doc__) for name, kind in KINDS.items()]
        )
    }

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        return KINDS[properties.kind].__doc__ or ""

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        add_layer(context, owner, self.kind)


class _OnActiveLayer(SidebarOperator):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        sidebar = current_owner(context.scene).orogen
        return super().poll(context) and sidebar.active_layer < len(sidebar.layers)


class RemoveLayer(_OnActiveLayer, bpy.types.Operator):
    """Remove the chosen layer, with the object that was made for it"""

    bl_idname = "orogen.remove_layer"
    bl_label = "Remove Layer"

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        enter_object_mode(context.scene)
        adopt_copies(layers := layers_of(owner))
        layers.remove(owner.orogen.active_layer)


class MoveLayer(_OnActiveLayer, bpy.types.Operator):
    """Move the chosen layer. The list is laid from its top down"""

    bl_idname = "orogen.move_layer"
    bl_label = "Move Layer"
    __annotations__ = {
        "direction": EnumProperty(items=[("UP", "Up", "Sooner"), ("DOWN", "Down", "Later")])
    }

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        layers, index = layers_of(owner), owner.orogen.active_layer
        layers.activate(index + (1 if self.direction == "DOWN" else -1))
        layers.items.move(index, owner.orogen.active_layer)


class DuplicateLayer(_OnActiveLayer, bpy.types.Operator):
    """Add a copy of the chosen layer"""

    bl_idname = "orogen.duplicate_layer"
    bl_label = "Duplicate Layer"

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        layers = layers_of(owner)
        item = layers.items[index := owner.orogen.active_layer]
        update_item(item, layers)
        shared = item.target if item.kind == "mesh" else None
        show_handle(layers.insert(index + 1, read_item(item), shared), layers, context)


class PaintMask(_OnActiveLayer, bpy.types.Operator):
    """Paint on the terrain where the chosen layer acts, in white. Then generate"""

    bl_idname = "orogen.paint_mask"
    bl_label = "Paint Mask"
    needs_terrain = True

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        layers = layers_of(owner)
        if (terrain := layers.terrain) is None or not terrain.visible_get():
            raise OrogenError("Generate or unhide a terrain to paint on.")
        item = layers.items[owner.orogen.active_layer]
        check_name((settings := item.settings).mask_attribute)
        enter_object_mode(context.scene)
        unshare_data(terrain)
        mesh = terrain.data
        if settings.mask_attribute not in mesh.attributes:
            name = settings.mask_attribute or "Mask"
            settings.mask_attribute = write_paint(mesh, name, settings.mask_paint)
            item.painted = fingerprint(mesh, settings.mask_attribute) if settings.mask_paint else ""
        if settings.mask_attribute not in mesh.color_attributes:
            raise OrogenError(f"{settings.mask_attribute!r} is no colour, so it cannot be painted.")
        settings.mask, mesh.color_attributes.active_color_name = (
            "attribute",
            settings.mask_attribute,
        )
        select_only(terrain, context.view_layer)
        bpy.ops.object.mode_set(mode="VERTEX_PAINT")


class CaptureSculpt(SidebarOperator, bpy.types.Operator):
    """Keep what was sculpted on the terrain as a layer now. Generate does so too"""

    bl_idname = "orogen.capture_sculpt"
    bl_label = "Capture Sculpting"
    needs_terrain = True

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        adopt_terrain(owner)
        if not capture_hand_edits(layers_of(owner)):
            self.report({"INFO"}, "Nothing new was sculpted or painted")
