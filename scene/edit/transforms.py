"""Takes back Apply Transform and Set Origin, which move every vertex and sculpt nothing."""

import bpy
import numpy as np
from mathutils import Matrix

from ..builders.terrain import ROLE
from ..data.meshes import read_points
from ..data.sculpting import grid_of, surface_as_made
from .handles import HANDLE, in_map_space, moved


def _is_part(child: bpy.types.Object) -> bool:
    return child.get(ROLE, HANDLE) != HANDLE


def restore_map_space(terrain: bpy.types.Object) -> None:
    """Move an applied transform from the mesh back to the object. Nothing changes on screen."""
    # Blender made up for the transform in each child. The user moves few parts, if any.
    places = [in_map_space(each, terrain).copy() for each in terrain.children if _is_part(each)]
    if not places or (applied := max(places, key=places.count)) == Matrix():
        return
    if (made := surface_as_made(mesh := terrain.data)) is None or not applied.determinant():
        return
    back = applied.inverted()
    misses = np.linalg.norm(moved(points := read_points(mesh), back) - made, axis=1)
    # Edits may have moved every vertex, but the way back must bring them much closer.
    rounding_m, gaps = 1e-5 * grid_of(mesh).size_m, np.linalg.norm(points - made, axis=1)
    if np.median(misses) > max(np.median(gaps) / 2, rounding_m):
        return
    noise_m = min(np.median(misses), rounding_m)
    mesh.transform(back, shape_keys=True)
    untouched = misses[:, None] < 20 * noise_m + 1e-3
    mesh.vertices.foreach_set("co", np.where(untouched, made, read_points(mesh)).ravel())
    terrain.matrix_basis = terrain.matrix_basis @ applied
    for child in terrain.children:
        local = child.matrix_parent_inverse @ child.matrix_basis
        child.matrix_parent_inverse = Matrix()
        child.matrix_basis = Matrix() if local == applied else back @ local
