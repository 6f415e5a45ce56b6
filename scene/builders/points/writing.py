"""Writes a new world's points into a mesh, and keeps what the user has done to the former ones."""

from collections.abc import Mapping
from itertools import compress

import bpy
import bmesh
import numpy as np
from mathutils import Matrix

from ...data.meshes import read_points, set_point_values, set_points
from ...data.parts import ROLE, mark_original, unshare_data
from ...data.spaces import transform_points
from .adopting import adopted
from .ground import Ground
from .hand_work import HandWork, matrix_of, read_hand_work
from .kinds import kind_of
from .matching import SAME_PLACE_M, nearest
from .merging import Merge, merge
from .own_data import has_own_data, keep_if_lost
from .record import State, new_rows, write_record
from .world_points import DEFAULTS, Points, former_values


def keep_vertices(mesh: bpy.types.Mesh, stays: np.ndarray) -> None:
    """Delete the other vertices. The rest keep their order, attributes and vertex groups."""
    if stays.all():
        return
    edited = bmesh.new()
    edited.from_mesh(mesh)
    bmesh.ops.delete(edited, geom=list(compress(edited.verts, (~stays).tolist())))
    edited.to_mesh(mesh)
    edited.free()


def _stood(
    points: bpy.types.Object, places: np.ndarray, rows: np.ndarray, ground: Ground
) -> np.ndarray:
    """Stand the placed points on the ground, or all of them if their object was moved.

    The others only rise and sink with any Multires sculpting.
    """
    if not kind_of(points[ROLE]).stands:
        return places
    matrix = matrix_of(points, ground.terrain)
    is_chosen = (rows["state"] == State.PLACED) | (matrix != Matrix())
    places[~is_chosen, 2] += ground.relief(places[~is_chosen])
    chosen = np.flatnonzero(is_chosen)
    stood = transform_points(places[chosen], matrix)
    z = ground.heights(stood) + rows["lift_m"][chosen] + matrix.translation.z
    # Rounding must not make a point creep, and one without land under it stays as it is.
    moves = abs(z - stood[:, 2]) > SAME_PLACE_M / 40
    stood[:, 2] = z
    places[chosen[moves]] = transform_points(stood[moves], matrix.inverted())
    return places


def _merged_values(
    mesh: bpy.types.Mesh, work: HandWork, made: Points, plan: Merge
) -> dict[str, np.ndarray]:
    """Return the positions and attributes of the vertices that stay, followed by the fresh ones."""
    found = former_values(mesh, made) | {"position": read_points(mesh)}
    is_placed, has_successor = work.is_placed, plan.successors >= 0
    # Blender gives a new vertex zeros, so nothing was drawn there.
    sizes = found["scale"] if found["scale"].ndim > 1 else found["scale"][:, None]
    is_blank = ~sizes.any(axis=1) & np.isnan(work.rows["home"][:, 0])
    for name, values in {**made.values, "position": made.places}.items():
        own = found[name]
        if name in DEFAULTS:
            own[is_placed if name == "site" else is_blank] = DEFAULTS[name]
        follows = has_successor & (~is_placed | (name == "site"))
        own[follows] = values[plan.successors[follows]]
        if name == "soil" and len(values):
            beside = nearest(read_points(mesh)[is_placed, :2], made.places[:, :2], np.inf)
            own[is_placed] = values[beside]
        found[name] = np.concatenate([own[plan.stays], values[plan.fresh]])
    return found


def _merged_rows(work: HandWork, made: Points, plan: Merge) -> np.ndarray:
    rows, new = work.rows.copy(), new_rows(made.places, made.seed)
    follows = (plan.successors >= 0) & ~work.is_placed
    # A copy's home goes along with its original.
    copies = np.flatnonzero(work.is_placed & np.isin(plan.successors, plan.successors[follows]))
    rows["home"][copies] = new["home"][plan.successors[copies]]
    rows[follows] = new[plan.successors[follows]]
    return np.concatenate([rows[plan.stays], new[plan.fresh]])


def _set_values(mesh: bpy.types.Mesh, values: Mapping[str, np.ndarray]) -> None:
    for name, each in values.items():
        set_point_values(mesh, name, each)
    mesh.update()


def write_points(points: bpy.types.Object, made: Points, ground: Ground) -> None:
    """Replace the generated points. `record_hand_work` must have seen the former ground."""
    if ground.terrain.get(ROLE) != "terrain":
        # A preview cannot be edited, and needs no record.
        set_points(points.data, made.places)
        return _set_values(points.data, made.values)
    unshare_data(points)
    mesh, work = points.data, read_hand_work(points, ground)
    work = adopted(points, work, made, ground)
    if work.is_empty and not has_own_data(points, made.values):
        set_points(mesh, made.places)
        rows = new_rows(made.places, made.seed)
        values = {**made.values, "position": made.places.astype(np.float32)}
    else:
        places, kind = read_points(mesh)[:, :2], kind_of(points[ROLE])
        plan = merge(work, places, made.places[:, :2], made.seed, kind)
        keep_if_lost(points, made.values, plan.stays)
        rows, values = _merged_rows(work, made, plan), _merged_values(mesh, work, made, plan)
        keep_vertices(mesh, plan.stays)
        mesh.vertices.add(len(plan.fresh))
    values["position"] = _stood(points, values["position"], rows, ground)
    _set_values(mesh, values)
    write_record(mesh, rows, work.removed)
    mark_original(points)
