"""A camera south of the land that just takes it all in."""

import math

import bpy
import numpy as np
from mathutils import Euler, Vector

from ..generators.world import World
from .plinth import plinth_floor_m

_SENSOR_MM = 36


def _subject(world: World, open_sea: bool) -> np.ndarray:
    """Return points on what to show: the land alone, if the map is largely sea and no tile."""
    grid = world.grid
    rows, columns = (np.linspace(0, side - 1, 96).astype(int) for side in grid.shape)
    depth = world.arrays["water_depth"][np.ix_(rows, columns)].ravel()
    height = world.arrays["height"][np.ix_(rows, columns)].ravel()
    x, y = np.meshgrid(columns * grid.cell_m, rows * grid.cell_m)
    points = np.column_stack([x.ravel(), y.ravel(), height + depth]) - grid.centre_m
    if 0.02 < np.mean(depth == 0) < 0.6 and (open_sea or not any(world.period.wrap)):
        return points[depth == 0]
    floor = points.copy()
    floor[:, 2] = plinth_floor_m(world)
    return np.vstack([points, floor])


def _fit(across: np.ndarray, back: np.ndarray, tangent: float) -> tuple[float, float]:
    """Return where, across and back, a view of this half-angle touches the points on both sides."""
    high, low = (across + tangent * back).max(), (across - tangent * back).min()
    return (high + low) / 2, (high - low) / (2 * tangent)


def add_camera(scene: bpy.types.Scene, world: World, open_sea: bool) -> None:
    """Look low over open sea, to show the horizon, or else down on the map as on a model."""
    pitch, lens_mm = (22, 24) if open_sea else (30, 50)
    camera = bpy.data.cameras.new("Orogen Camera")
    camera.lens, camera.sensor_width, camera.sensor_fit = lens_mm, _SENSOR_MM, "HORIZONTAL"
    camera.clip_start, camera.clip_end = world.grid.size_m / 1000, world.grid.size_m * 200
    turn = Euler((math.radians(90 - pitch), 0, math.radians(0 if open_sea else 8)))
    points = _subject(world, open_sea)
    right, up, back = (points @ np.array(turn.to_matrix())).T
    tangent = 0.97 * _SENSOR_MM / 2 / lens_mm
    x, behind_x = _fit(right, back, tangent)
    aspect = scene.render.resolution_y / scene.render.resolution_x
    y, behind_y = _fit(up, back, 0.9 * tangent * aspect)
    behind = max(behind_x, behind_y)
    # Perspective pushes the land up the frame, and shifting the lens brings it back.
    heights = (up - y) / (behind - back) * lens_mm / _SENSOR_MM
    camera.shift_y = (heights.max() + heights.min()) / 2
    scene.camera = bpy.data.objects.new(camera.name, camera)
    scene.camera.rotation_euler = turn
    scene.camera.location = turn.to_matrix() @ Vector((x, y, behind))
    scene.collection.objects.link(scene.camera)
