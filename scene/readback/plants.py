"""Where a species stands in a scene, and the models that its modifier draws there."""

import re
from dataclasses import replace

import bpy
import numpy as np

from ...generators.algorithms.mesh.render_mesh import compact_indices
from ...generators.assets.plants.models import DETAILS
from ...generators.level.prototypes import Model, plant_piece
from ...generators.views.plant_models import ORIGIN, PART
from ..builders.detail.showing import DETAIL
from ..builders.points.ground import Ground
from ..builders.points.hand_work import meant_lifts
from ..data.instancers import INSTANCER
from ..data.spaces import in_map_space, transform_points
from .objects import models_of_objects
from .surfaces import is_flat, read_geometry, read_per_triangle


def read_rows(points: bpy.types.Object, ground: Ground) -> np.ndarray:
    """Return the x, y, z, yaw and scale of each plant, and its lift above the ground."""
    if not points.data.vertices:
        return np.empty((0, 6), np.float32)
    terrain, lifts = ground.terrain, meant_lifts(points, ground)
    found, matrix = read_geometry(points.data, False, "yaw", "scale"), in_map_space(points, terrain)
    yaw, scale = (found.attributes.get(n, np.zeros(len(found.vertices))) for n in ("yaw", "scale"))
    yaw, scale = yaw + np.float32(matrix.to_euler().z), scale * np.float32(matrix.median_scale)
    return np.c_[transform_points(found.vertices, matrix), yaw, scale, lifts].astype(np.float32)[
        scale > 0
    ]


def _models_on_sheet(mesh: bpy.types.Mesh) -> list[Model]:
    """Split a sheet of Orogen's models into variants, each with all its levels of detail."""
    sheet, parts = read_geometry(mesh, True, ORIGIN), read_per_triangle(mesh, PART)
    vertices, pieces = sheet.vertices - sheet.attributes[ORIGIN], []
    for part in np.unique(parts):
        used, faces = compact_indices(sheet.faces[parts == part])
        colours = np.nan_to_num(sheet.colours[parts == part], nan=0.5)
        one = replace(sheet, vertices=vertices[used], faces=faces, colours=colours)
        pieces.append((part // DETAILS, [plant_piece(one, is_flat(mesh))]))
    # The user may have deleted variants or levels. The coarsest level left fills the gaps.
    variants = sorted({variant for variant, _ in pieces})
    found = [[each for variant, each in pieces if variant == wanted] for wanted in variants]
    return [(lods + lods[-1:] * DETAILS)[:DETAILS] for lods in found]


def _natural_sort_key(member: bpy.types.Object) -> bytes:
    """Sort as the node Collection Info does: Tree, Tree.001, Tree 2, Tree 10."""
    name = member.name.encode().lower().replace(b".", b"\1")
    return re.sub(rb"\d+", lambda number: number[0].zfill(20), name)


def read_models(points: bpy.types.Object) -> list[Model]:
    """Return a species' variants, or none if its modifier does not name any."""
    model, members, group = (
        INSTANCER.sockets(points, n) for n in ("Model", "Collection", "Instances")
    )
    if members and (collection := members["Collection"].default_value) and collection.all_objects:
        return models_of_objects(sorted(collection.all_objects, key=_natural_sort_key), posed=True)
    if not model or not (chosen := model["Object"].default_value):
        return []
    if chosen.type == "MESH" and {PART, ORIGIN} <= set(chosen.data.attributes.keys()):
        return _models_on_sheet(chosen.data)
    return models_of_objects([chosen], posed=bool(group and group["Posed"].default_value))


def is_instancing(points: bpy.types.Object) -> bool:
    """Tell whether points still have a Geometry Nodes modifier, which converting them removes."""
    others = (each for each in points.modifiers if each != DETAIL.find(points))
    return points.type == "MESH" and any(each.type == "NODES" for each in others)


def adds_nearby_plants(points: bpy.types.Object) -> bool:
    """Tell whether the modifier adds plants of its own near the camera."""
    group = INSTANCER.sockets(points, "Instances")
    return bool(group and group["Density"].default_value > 0)
