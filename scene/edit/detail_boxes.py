"""Adds Detail Boxes, and reads where they stand."""

import json
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...generators.core.errors import OrogenError
from ...generators.pipeline.box import Box
from ...generators.views.detail_boxes.plan import DEFAULT_VERTICES, LOW_POLY, DetailBox
from ..builders.base import base_facts
from ..builders.detail.showing import BOX, LAND, boxes_of, reset_detail, shown_key
from ..builders.hand_work.subsets import whole_counts
from ..builders.terrain import select_only, stored_recipe
from ..data.meshes import read_points
from ..data.parts import ROLE, find_part
from ..data.sculpting import grid_of
from ..data.spaces import as_array, in_map_space
from .layers import LayerList
from .remains import ensure_base

# The side of a new box, as a share of the map's.
_SIDE = 1 / 8


class Wanted(NamedTuple):
    """All that decides a terrain's patch of fine land."""

    base_id: str
    boxes: list[DetailBox]
    budget: int
    # The numbers of the terrain's vertices and faces.
    counts: tuple[int, int]

    @property
    def key(self) -> str:
        return json.dumps(self) if self.boxes else "no boxes"


def add_box(layers: LayerList, view_layer: bpy.types.ViewLayer) -> bpy.types.Object:
    """Add a box to the layers' terrain, on the land under the 3D cursor, and select it."""
    scene, terrain = layers.scene, layers.terrain
    assert terrain
    if stored_recipe(terrain)["mesh.style"] == "low-poly":
        raise OrogenError(LOW_POLY)
    ensure_base(layers)
    if not base_facts(terrain) or not terrain.data.vertices:
        raise OrogenError(f"The mesh of {terrain.name} is not Orogen's. Press Generate first.")
    grid, points = grid_of(terrain.data), read_points(terrain.data)
    cursor = np.array((terrain.matrix_world.inverted_safe() @ scene.cursor.location).xy)
    place = cursor * (abs(cursor) < grid.centre_m[:2]).all()
    box = bpy.data.objects.new("Orogen Detail Box", None)
    box[ROLE], box.parent, box.empty_display_type = BOX, terrain, "CUBE"
    box.location = *place, points[abs(points[:, :2] - place).sum(axis=1).argmin(), 2]
    box.scale = Vector((1, 1, 0.5)) * (_SIDE * grid.size_m / 2)
    box.lock_rotation, box.show_in_front = (True, True, True), True
    terrain.users_collection[0].objects.link(box)
    if not shown_key(scene, terrain):
        reset_detail(scene, terrain)
    select_only(box, view_layer)
    return box


def _read_box(box: bpy.types.Object, matrix: Matrix) -> DetailBox:
    rows = np.nan_to_num(as_array(matrix)[:2]).clip(-1e9, 1e9)
    middle, reach = rows[:, 3], abs(rows[:, :3]).sum(axis=1) * box.empty_display_size
    bounds = np.r_[middle - reach, middle + reach].round(2).tolist()
    return DetailBox(Box(*bounds), getattr(box, "orogen_zoom", 0))


def wanted_patch(scene: bpy.types.Scene, terrain: bpy.types.Object) -> Wanted | None:
    """Return what the terrain's patch should be made for, or None if it has no use for one."""
    facts, part, boxes = (
        base_facts(terrain),
        find_part(scene, terrain, LAND),
        boxes_of(scene, terrain),
    )
    if not facts or not (part or boxes):
        return None
    view, mesh = getattr(scene, "orogen_view", None), terrain.data
    # Apply Transform moves the terrain's space, whereas its parts stay in the map's.
    to_map = in_map_space(part, terrain).inverted_safe() if part else Matrix()
    return Wanted(
        facts.id,
        [_read_box(each, to_map @ in_map_space(each, terrain)) for each in boxes],
        view.detail_vertices if view else DEFAULT_VERTICES,
        whole_counts(mesh),
    )
