"""Reverts Apply Transform and Set Origin, which move every vertex and would pass for sculpting."""

import bpy
import numpy as np
from mathutils import Matrix

from ..builders.terrain import ROLE
from ..data.meshes import read_points
from ..data.sculpting import grid_of, recorded_surface
from ..data.spaces import in_map_space, transform_points
from .handles import HANDLE


def _is_part(child: bpy.types.Object) -> bool:
    return child.get(ROLE, HANDLE) != HANDLE


def restore_map_space(terrain: bpy.types.Object) -> None:
    """Move an applied transform from the mesh back to the object. Nothing changes on screen."""
    # Blender compensated for the transform in every child. Users seldom move parts, so the most
    # common child matrix is the applied transform.
    matrices = [in_map_space(each, terrain).copy() for each in terrain.children if _is_part(each)]
    if not matrices or (applied := max(matrices, key=matrices.count)) == Matrix():
        return
    if (recorded := recorded_surface(mesh := terrain.data)) is None or not applied.determinant():
        return
    inverse = applied.inverted()
    errors = np.linalg.norm(
        transform_points(points := read_points(mesh), inverse) - recorded, axis=1
    )
    # Sculpting may have moved every vertex too. Accept the transform only if inverting it at least
    # halves the median distance to the recorded surface, or leaves only rounding.
    rounding_m, gaps = 1e-5 * grid_of(mesh).size_m, np.linalg.norm(points - recorded, axis=1)
    if np.median(errors) > max(np.median(gaps) / 2, rounding_m):
        return
    noise_m = min(np.median(errors), rounding_m)
    mesh.transform(inverse, shape_keys=True)
    # Snap the vertices that differ only by rounding back to their recorded positions.
    untouched = errors[:, None] < 20 * noise_m + 1e-3
    mesh.vertices.foreach_set("co", np.where(untouched, recorded, read_points(mesh)).ravel())
    terrain.matrix_basis = terrain.matrix_basis @ applied
    for child in terrain.children:
        local = child.matrix_parent_inverse @ child.matrix_basis
        child.matrix_parent_inverse = Matrix()
        child.matrix_basis = Matrix() if local == applied else inverse @ local
