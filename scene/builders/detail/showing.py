"""Keeps the patch of fine land in two hidden meshes, which modifiers weld into the terrain.

A box is followed without an undo step, so following one only rewrites those two meshes. Each holds
the key of what it was made for, by which a mesh that undo has left behind is found and made again.
"""

import json
from dataclasses import replace
from functools import partial

import bpy
import numpy as np

from ....generators.algorithms.mesh.geometry import Geometry
from ....generators.views.detail_boxes.patch import PART, Patch
from ...data.instancers import INSTANCER
from ...data.meshes import set_geometry
from ...data.modifiers import OwnModifier
from ...data.nodes import finish_geometry, geometry_tree, wire
from ...data.parts import (
    ROLE,
    SharedBlock,
    ensure_part,
    find_part,
    remove_part,
    shared_group,
)
from ...data.sculpting import grid_of
from ...data.species_roles import stands
from ...data.texture import add_uv_map
from ..hand_work.subsets import around_holes
from .nodes import KEPT, MARK, REPLACED, land_tree, plants_tree, water_tree

BOX, LAND, _WATER = "detail box", "detail", "detail water"
DETAIL = OwnModifier("Orogen Detail", "Detail")
_KEY, _NOTES = "orogen_made_for", "orogen_notes"
_TREES = {"terrain": land_tree, "fresh water": water_tree}


def boxes_of(scene: bpy.types.Scene, terrain: bpy.types.Object) -> list[bpy.types.Object]:
    return [e for e in terrain.children if e.get(ROLE) == BOX and e.name in scene.objects]


def _own_tree(shared: SharedBlock, name: str) -> bpy.types.NodeTree:
    tree, inputs = geometry_tree(f"{name} Detail")
    for each in ("Patch", "Water")[: 1 + (shared is water_tree)]:
        inputs[each] = wire(tree, "GeometryNodeObjectInfo", None, "Geometry", name=each, label=each)
    group = shared_group(shared)
    return finish_geometry(wire(tree, "GeometryNodeGroup", inputs, node_tree=group, name="Detail"))


def _fitted(scene: bpy.types.Scene, terrain: bpy.types.Object) -> list[bpy.types.Object]:
    """Return the terrain and its own water and plants, but not the user's duplicates of those."""
    parts = (find_part(scene, terrain, role) for role in _TREES if role != "terrain")
    return [terrain, *filter(None, parts), *(points for _, points in stands(scene, terrain))]


def _connect(scene: bpy.types.Scene, terrain: bpy.types.Object) -> list[bpy.types.Mesh]:
    """Add any hidden mesh or modifier that is missing, and return the meshes of land and water."""
    land, water = parts = [ensure_part(scene, terrain, role) for role in (LAND, _WATER)]
    for each in parts:
        if not each.hide_viewport:
            each.hide_viewport = each.hide_render = True
        if each.data.users > 1:
            each.data = each.data.copy()
    for target in _fitted(scene, terrain):
        is_new = DETAIL.find(target) is None
        DETAIL.ensure(target, partial(_own_tree, _TREES.get(target[ROLE], plants_tree)))
        if is_new:
            DETAIL.find(target).show_in_editmode = False
            DETAIL.move_to_top(target)
        DETAIL.set(target, "Patch", {"Object": land})
        DETAIL.set(target, "Water", {"Object": water})
        if (own := INSTANCER.sockets(target, "Instances")) and "Steepest" in own:
            DETAIL.set(target, "Detail", {"Steepest": own["Steepest"].default_value})
    return [each.data for each in parts]


def _with_marks(land: Geometry, replaced: np.ndarray, face_count: int) -> Geometry:
    """Append a loose vertex for the first and last face of each run of kept or replaced faces."""
    marks = np.full(face_count, KEPT, np.uint8)
    marks[replaced] = REPLACED
    steps = np.flatnonzero(marks[1:] != marks[:-1])
    faces = np.unique(np.r_[0, steps, steps + 1])

    def padded(values: np.ndarray) -> np.ndarray:
        return np.concatenate([values, np.zeros((len(faces), *values.shape[1:]), values.dtype)])

    attributes = {name: padded(each) for name, each in land.attributes.items()}
    attributes[MARK] = np.r_[np.zeros(len(land.vertices), np.uint8), marks[faces]]
    (vertices := padded(land.vertices))[len(land.vertices) :, 0] = faces
    return replace(land, vertices=vertices, colours=padded(land.colours), attributes=attributes)


def show_patch(scene: bpy.types.Scene, terrain: bpy.types.Object, patch: Patch, key: str) -> None:
    """Put a patch in place of the terrain's former one. `key` says what it was made for."""
    (land, water), patch = _connect(scene, terrain), around_holes(patch, terrain.data)
    for mesh in (land, water):
        mesh.clear_geometry()
        mesh[_KEY] = key
    land[_NOTES] = json.dumps(patch.notes)
    if patch.land:
        set_geometry(land, geometry := _with_marks(patch.land, patch.replaced, patch.counts[1]))
        add_uv_map(land, geometry, grid := grid_of(terrain.data))
        # Merge by Distance misses even equal positions if its distance is lost in their rounding.
        values = {"Vertices": patch.counts[0], "Faces": patch.counts[1], "Weld": 2e-6 * grid.size_m}
        DETAIL.set(terrain, "Detail", values)
    if fresh := patch.water:
        set_geometry(water, replace(fresh, face_numbers={PART: np.ones(len(fresh.faces))}))


def reset_detail(scene: bpy.types.Scene, terrain: bpy.types.Object) -> None:
    """Empty the patch of a terrain that was just made. Without boxes, remove all trace of it."""
    if boxes_of(scene, terrain):
        show_patch(scene, terrain, Patch.empty([]), "")
        # New caves put their own modifier first.
        DETAIL.move_to_top(terrain)
        return
    for target in _fitted(scene, terrain):
        DETAIL.remove(target)
    for role in (LAND, _WATER):
        remove_part(scene, terrain, role)


def shown_key(scene: bpy.types.Scene, terrain: bpy.types.Object) -> str:
    """Return the key of the patch that is shown, or "" if there is none or it is out of order."""
    land, water = (find_part(scene, terrain, role) for role in (LAND, _WATER))
    sockets = DETAIL.sockets(terrain, "Patch")
    if not (land and water and sockets) or sockets["Object"].default_value != land:
        return ""
    return key if (key := land.data.get(_KEY, "")) == water.data.get(_KEY) else ""


def notes_of(scene: bpy.types.Scene, terrain: bpy.types.Object) -> list[str]:
    """Return what became of each box when the patch was made."""
    land = find_part(scene, terrain, LAND)
    return json.loads(land.data.get(_NOTES, "[]")) if land else []
