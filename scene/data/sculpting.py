"""Finds what was sculpted on a terrain, by comparing its mesh with the surface as it was made.

That surface is a hidden attribute, which Blender interpolates when the mesh is subdivided.
"""

from collections.abc import Callable

import bpy
import numpy as np

from ...generators.algorithms.mesh.top_view import SMALLEST_CHANGE_M, top_view
from ...generators.core.grid import Grid, resample
from .meshes import add_point_values, read_points, read_triangles, read_values

_AS_MADE, _GRID = ".orogen_made", "orogen_grid"


def remember_surface(mesh: bpy.types.Mesh, vertices: np.ndarray, grid: Grid) -> None:
    if attribute := mesh.attributes.get(_AS_MADE):
        mesh.attributes.remove(attribute)
    add_point_values(mesh, _AS_MADE, vertices)
    mesh[_GRID] = [float(grid.rows), float(grid.columns), grid.cell_m]


def recorded_grid(mesh: bpy.types.Mesh) -> Grid | None:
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


def _shown_points(terrain: bpy.types.Object) -> np.ndarray:
    if not terrain.data.shape_keys:
        return read_points(terrain.data)
    active, mix = terrain.active_shape_key_index, terrain.shape_key_add(from_mix=True)
    points = read_values(mix, "co", 3)
    terrain.shape_key_remove(mix)
    terrain.active_shape_key_index = active
    return points


def surface_as_made(mesh: bpy.types.Mesh) -> np.ndarray | None:
    attribute = mesh.attributes.get(_AS_MADE)
    return read_values(attribute, "vector", 3) if attribute and mesh.vertices else None


def is_sculpted(terrain: bpy.types.Object) -> bool:
    if _GRID not in terrain.data or not terrain.data.polygons:
        return False
    made = surface_as_made(terrain.data)
    return made is None or not np.array_equal(_shown_points(terrain), made)


def sculpted_change(
    terrain: bpy.types.Object, remade: Callable[[], np.ndarray] | None = None
) -> np.ndarray | None:
    """Return the change of height on the terrain's grid since it was made, or last taken.

    `remade` gives the heights as they were made, if remeshing has removed the record of them.
    """
    if not is_sculpted(terrain):
        return None
    mesh, points = terrain.data, np.nan_to_num(_shown_points(terrain))
    grid, made, (corners, vertex_at) = grid_of(mesh), surface_as_made(mesh), read_triangles(mesh)
    if made is not None:
        before = top_view(made, vertex_at[corners], grid)
    elif remade:
        before = remade()
    else:
        return None
    change = top_view(points, vertex_at[corners], grid) - resample(before, grid.shape)
    change[~(abs(change) > SMALLEST_CHANGE_M)] = 0
    return change


def take_sculpting(
    terrain: bpy.types.Object, remade: Callable[[], np.ndarray]
) -> np.ndarray | None:
    if (change := sculpted_change(terrain, remade)) is None:
        return None
    remember_surface(terrain.data, np.nan_to_num(_shown_points(terrain)), grid_of(terrain.data))
    return change if change.any() else None
