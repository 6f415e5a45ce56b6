"""Finds what was sculpted on a terrain, by comparing its mesh with the surface as it was made.

That surface is a hidden attribute, which Blender interpolates when the mesh is subdivided.
"""

import bpy
import numpy as np

from ..generators.grid import Grid
from ..generators.mesh.top_view import top_view
from .meshes import add_point_values, read_points, read_triangles, read_values

_AS_MADE, _GRID = ".orogen_made", "orogen_grid"
_SMALLEST_CHANGE_M = 2e-3


def remember_surface(mesh: bpy.types.Mesh, vertices: np.ndarray, grid: Grid) -> None:
    if attribute := mesh.attributes.get(_AS_MADE):
        mesh.attributes.remove(attribute)
    add_point_values(mesh, _AS_MADE, vertices)
    mesh[_GRID] = [float(grid.rows), float(grid.columns), grid.cell_m]


def grid_of(mesh: bpy.types.Mesh) -> Grid:
    """Return the grid that a terrain was made on, or else one that fits its mesh."""
    if _GRID in mesh:
        rows, columns, cell_m = mesh[_GRID]
        return Grid(int(rows), int(columns), cell_m)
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


def _without_applied_transform(points: np.ndarray, made: np.ndarray, grid: Grid) -> np.ndarray:
    """Undo Apply Transform and Set Origin, which move every vertex and sculpt nothing."""
    some = np.random.default_rng(0).integers(len(made), size=4000)
    if (points[some, :2] == made[some, :2]).all(axis=1).mean() > 0.05:
        return points
    source, target = np.c_[points[some], np.ones(len(some))].astype(float), made[some]
    kept = np.ones(len(some), bool)
    for _ in range(12):
        back = np.linalg.lstsq(source[kept], target[kept], rcond=None)[0]
        misses = np.linalg.norm(source @ back - target, axis=1)
        kept = misses <= np.median(misses)
    if (noise_m := np.median(misses)) > 1e-5 * grid.size_m:
        return points
    points = (points @ back[:3] + back[3]).astype(np.float32)
    rounding_m = max(20 * noise_m, 1e-6 * grid.size_m)
    return np.where(np.linalg.norm(points - made, axis=1)[:, None] < rounding_m, made, points)


def take_sculpting(terrain: bpy.types.Object) -> np.ndarray | None:
    """Return the change of height on the terrain's grid since it was made, or last taken."""
    mesh = terrain.data
    if _AS_MADE not in mesh.attributes or not mesh.polygons:
        return None
    points, made = _shown_points(terrain), read_values(mesh.attributes[_AS_MADE], "vector", 3)
    if np.array_equal(points, made):
        return None
    grid, (corners, vertex_at) = grid_of(mesh), read_triangles(mesh)
    points = _without_applied_transform(np.where(np.isfinite(points), points, made), made, grid)
    now, before = (top_view(each, vertex_at[corners], grid) for each in (points, made))
    change = np.where(abs(now - before) > _SMALLEST_CHANGE_M, now - before, np.float32(0))
    remember_surface(mesh, points, grid)
    return change if change.any() else None
