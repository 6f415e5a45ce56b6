"""Finds what was sculpted on a terrain, by comparing its vertices with their recorded positions.

The record is in hidden point attributes, so Blender interpolates it when the mesh is subdivided.
"""

from collections.abc import Callable

import bpy
import numpy as np

from ...generators.algorithms.mesh.top_view import SMALLEST_CHANGE_M, top_view
from ...generators.core.grid import Grid, resample
from .meshes import add_point_values, read_points, read_triangles, read_values

_SURFACE, _GRID = ".orogen_made", "orogen_grid"
# Apart from z, x and y compress to almost nothing. Earlier releases saved one vector.
_AXES = f"{_SURFACE}_x", f"{_SURFACE}_y", _SURFACE
# The record as Generate left it, once sculpting that moved vertices sideways has been captured.
_FIRST_SURFACE = ".orogen_made_first"


def record_surface(mesh: bpy.types.Mesh, vertices: np.ndarray, grid: Grid) -> None:
    """Record the vertex positions and the grid that later sculpting is measured against."""
    for name, values in zip(_AXES, vertices.T, strict=True):
        if attribute := mesh.attributes.get(name):
            mesh.attributes.remove(attribute)
        add_point_values(mesh, name, values)
    mesh[_GRID] = [float(grid.rows), float(grid.columns), grid.cell_m]


def recorded_grid(mesh: bpy.types.Mesh) -> Grid | None:
    """Return None for a mesh that the user has assigned to the terrain."""
    if _GRID not in mesh:
        return None
    rows, columns, cell_m = mesh[_GRID]
    return Grid(int(rows), int(columns), cell_m)


def grid_of(mesh: bpy.types.Mesh) -> Grid:
    """Return the grid that a terrain was made on, or estimate one for a mesh of the user's."""
    if recorded := recorded_grid(mesh):
        return recorded
    width_m, length_m, _ = 2 * abs(read_points(mesh)).max(axis=0, initial=1)
    return Grid.covering(width_m, length_m, max(round(len(mesh.vertices) ** 0.5), 129), None)


def _points_with_shape_keys(terrain: bpy.types.Object) -> np.ndarray:
    if not terrain.data.shape_keys:
        return read_points(terrain.data)
    active, mix = terrain.active_shape_key_index, terrain.shape_key_add(from_mix=True)
    points = read_values(mix, "co", 3)
    terrain.shape_key_remove(mix)
    terrain.active_shape_key_index = active
    return points


def recorded_surface(mesh: bpy.types.Mesh) -> np.ndarray | None:
    """Return the recorded position of each vertex, or None if the mesh has no record."""
    if not mesh.vertices:
        return None
    *_, last = axes = [mesh.attributes.get(name) for name in _AXES]
    if last and last.data_type == "FLOAT_VECTOR":
        return read_values(last, "vector", 3)
    return np.hstack([read_values(each, "value", 1) for each in axes]) if all(axes) else None


def made_points(mesh: bpy.types.Mesh) -> np.ndarray:
    """Return the vertices with the x and y that Generate gave them, as far as those are known."""
    if first := mesh.attributes.get(_FIRST_SURFACE):
        return read_values(first, "vector", 3)
    return read_points(mesh) if (made := recorded_surface(mesh)) is None else made


def is_sculpted(terrain: bpy.types.Object) -> bool:
    """Tell whether any vertex has moved, or remeshing has removed the record."""
    if _GRID not in terrain.data or not terrain.data.polygons:
        return False
    made = recorded_surface(terrain.data)
    return made is None or not np.array_equal(_points_with_shape_keys(terrain), made)


def sculpted_change(
    terrain: bpy.types.Object, regenerate: Callable[[], np.ndarray] | None = None
) -> np.ndarray | None:
    """Return the height change in metres on the terrain's grid since it was recorded, or None.

    `regenerate` returns the unsculpted heights. It is called if remeshing has removed the record.
    """
    if not is_sculpted(terrain):
        return None
    mesh, points = terrain.data, np.nan_to_num(_points_with_shape_keys(terrain))
    grid, made, (corners, vertex_at) = grid_of(mesh), recorded_surface(mesh), read_triangles(mesh)
    if made is not None:
        before = top_view(made, vertex_at[corners], grid)
    elif regenerate:
        before = regenerate()
    else:
        return None
    change = top_view(points, vertex_at[corners], grid) - resample(before, grid.shape)
    change[~(abs(change) > SMALLEST_CHANGE_M)] = 0
    return change


def capture_sculpting(
    terrain: bpy.types.Object, regenerate: Callable[[], np.ndarray]
) -> np.ndarray | None:
    """Return `sculpted_change`, and record the current surface so that it counts only once."""
    if (change := sculpted_change(terrain, regenerate)) is None:
        return None
    mesh, points = terrain.data, np.nan_to_num(_points_with_shape_keys(terrain))
    made = made_points(mesh)
    if _FIRST_SURFACE not in mesh.attributes and not np.array_equal(made[:, :2], points[:, :2]):
        add_point_values(mesh, _FIRST_SURFACE, made)
    record_surface(mesh, points, grid_of(mesh))
    return change if change.any() else None
