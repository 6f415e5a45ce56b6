"""The user's own attributes, vertex groups and shape keys on points, and converted points."""

from collections.abc import Container

import bpy
import numpy as np

from ...data.notes import add_note
from ...data.parts import ROLE, find_part
from .hand_work import is_converted
from .record import BY_HAND


def has_own_data(points: bpy.types.Object, generated: Container[str]) -> bool:
    """Tell whether the vertices hold more than the attributes that are `generated`."""
    mesh = points.data
    names = set(mesh.attributes.keys()) - {"position", BY_HAND}
    has_attributes = any(name[0] != "." and name not in generated for name in names)
    return bool(has_attributes or points.vertex_groups or mesh.shape_keys or mesh.edges)


def keep_if_lost(points: bpy.types.Object, generated: Container[str], stays: np.ndarray) -> None:
    """Keep a hidden copy of points that have shape keys, or own data and mostly no successors."""
    is_lost = has_own_data(points, generated) and 2 * stays.sum() < len(stays)
    if not (is_lost or points.data.shape_keys):
        return
    kept = points.copy()
    kept.name, kept.data = f"{points.name} (Kept)", points.data.copy()
    del kept[ROLE]
    kept.hide_viewport = kept.hide_render = True
    points.users_collection[0].objects.link(kept)
    what = f"{'own attributes' if is_lost else 'shape keys'} of {points.name}"
    add_note(f"Generate cannot carry over {what}, so the hidden object {kept.name} keeps that")
    points.shape_key_clear()


def release_converted(scene: bpy.types.Scene, terrain: bpy.types.Object, role: str) -> None:
    """Leave points that were converted to a plain mesh to the user."""
    if (points := find_part(scene, terrain, role)) and is_converted(points):
        del points[ROLE]
        points.name += " (Converted)"
        add_note(f"{points.name} is a mesh of your own now, so new points were made beside it")
