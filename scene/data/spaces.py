"""Converts between an object's space and map space, which is its terrain's."""

import bpy
import numpy as np
from mathutils import Matrix


def in_map_space(target: bpy.types.Object, terrain: bpy.types.Object | None) -> Matrix:
    """Return the matrix from an object's local space to the terrain's."""
    if target.parent == terrain and not target.constraints:
        # Avoid the world matrices, whose rounding depends on where the terrain stands.
        return (
            target.matrix_parent_inverse @ target.matrix_basis if terrain else target.matrix_basis
        )
    return (terrain.matrix_world.inverted_safe() if terrain else Matrix()) @ target.matrix_world


def as_array(matrix: Matrix) -> np.ndarray:
    # Convert explicitly, since the dtype that NumPy gets from a Matrix varies by Blender version.
    return np.array([list(row) for row in matrix], float)


def transform_points(points: np.ndarray, matrix: Matrix) -> np.ndarray:
    """Apply a 4x4 matrix to points of shape (n, 3)."""
    rows = as_array(matrix)
    return points @ rows[:3, :3].T + rows[:3, 3]
