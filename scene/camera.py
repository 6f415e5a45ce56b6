"""A camera south of the land that just takes it all in."""

import math

import bpy
import numpy as np
from mathutils import Euler, Vector

from ..generators.world import World

_SENSOR_MM = 36


def _outline(world: World, land_only: bool) -> np.ndarray:
    grid = world.grid
    rows, columns = (np.linspace(0, side - 1, 96).astype(int) for side in grid.shape)
    chosen = np.ix_(rows, columns)
    depth = world.arrays["water_depth"][chosen]
    x, y = np.meshgrid(columns * grid.cell_m, rows * grid.cell_m)
    points = np.dstack([x, y, world.arrays["height"][chosen] + depth]) - grid.centre_m
    return points[depth == 0] if land_only and np.mean(depth == 0) > 0.02 else points.reshape(-1, 3)


def _fit(across: np.ndarray, back: np.ndarray, tangent: float) -> tuple[float, float]:
    """Return where, across and back, a view of this half-angle touches the points on both sides."""
    high, low = (across + tangent * back).max(), (across - tangent * back).min()
    return (high + low) / 2, (high - low) / (2 * tangent)


def add_camera(scene: bpy.types.Scene, world: World, open_sea: bool) -> None:
    """Look low over open sea, to show the horizon, or else down on the map as on a model."""
    pitch, lens_mm, fill = (14, 32, 0.96) if open_sea else (32, 50, 0.94)
    camera = bpy.data.cameras.new("Orogen Camera")
    camera.lens, camera.sensor_width, camera.sensor_fit = lens_mm, _SENSOR_MM, "HORIZONTAL"
    camera.clip_start, camera.clip_end = world.grid.size_m / 1000, world.grid.size_m * 200
    turn = Euler((math.radians(90 - pitch), 0, math.radians(0 if open_sea else 14)))
    points = _outline(world, land_only=open_sea)
    right, up, back = (points @ np.array(turn.to_matrix())).T
    tangent = fill * _SENSOR_MM / 2 / lens_mm
    x, behind_x = _fit(right, back, tangent)
    aspect = scene.render.resolution_y / scene.render.resolution_x
    y, behind_y = _fit(up, back, tangent * aspect)
    scene.camera = bpy.data.objects.new(camera.name, camera)
    scene.camera.rotation_euler = turn
    scene.camera.location = turn.to_matrix() @ Vector((x, y, max(behind_x, behind_y)))
    scene.collection.objects.link(scene.camera)
