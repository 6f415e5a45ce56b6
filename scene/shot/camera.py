"""Positions a camera and sets its lens for a `View`."""

import math

import bpy
import numpy as np
from mathutils import Euler, Matrix

from ...generators.views.framing.scenery import SENSOR_MM, Scenery, View


def look_rotation(bearing: float, pitch: float) -> Matrix:
    """Return the rotation of a camera or light. Radians: clockwise from north, and upward."""
    return Euler((math.pi / 2 + pitch, 0, -bearing)).to_matrix().to_4x4()


def aim_camera(
    camera: bpy.types.Object, view: View, terrain: bpy.types.Object, scenery: Scenery
) -> None:
    """Apply a view, which is in the terrain's space, with a clipping range to suit it."""
    lens, scale = camera.data, max(map(abs, terrain.matrix_world.to_scale()))
    lens.type, lens.sensor_fit, lens.sensor_width = "PERSP", "HORIZONTAL", SENSOR_MM
    lens.lens, lens.shift_x, lens.shift_y = view.lens_mm, 0, view.shift
    x, y, z = view.position
    above_m = z - scenery.surface.ravel()[scenery.cells(np.array(x), np.array(y))]
    lens.clip_start = scale * max(above_m / 100, 0.3)
    lens.clip_end = scale * scenery.world_size_m * 200
    place = (
        terrain.matrix_world
        @ Matrix.Translation(view.position)
        @ look_rotation(view.bearing, view.pitch)
    )
    camera.matrix_world = Matrix.LocRotScale(*place.decompose()[:2], None)
