"""Frames, shades and redraws the 3D viewports."""

import math
from contextlib import AbstractContextManager

import bpy
from mathutils import Euler, Vector

from .meshes import read_points
from .sculpting import grid_of


def frame_world(screen: bpy.types.Screen, terrain: bpy.types.Object) -> None:
    """Show the whole terrain in every viewport, with a clipping range that suits its size."""
    size_m = grid_of(terrain.data).size_m
    middle = Vector((0, 0, float(read_points(terrain.data)[:, 2].mean())))
    for area in screen.areas:
        if area.type != "VIEW_3D":
            continue
        space = area.spaces.active
        space.clip_start, space.clip_end = size_m / 2000, size_m * 100
        if space.shading.color_type == "MATERIAL":
            # An outline would draw every river as two black lines.
            space.shading.color_type, space.shading.show_object_outline = "VERTEX", False
            # The default light is for grey models, and leaves forests black.
            if (space.shading.light, space.shading.studio_light) == ("STUDIO", "Default"):
                space.shading.studio_light = "paint.sl"
        view = space.region_3d
        view.view_location = terrain.matrix_world @ middle
        view.view_distance = 1.4 * size_m
        view.view_rotation = Euler((math.radians(58), 0, 0)).to_quaternion()


def show_vertex_colours(screen: bpy.types.Screen | None) -> None:
    for area in screen.areas if screen else ():
        if area.type == "VIEW_3D":
            shading = area.spaces.active.shading
            shading.type, shading.color_type = "SOLID", "VERTEX"


def look_through_camera(space: bpy.types.Space | None) -> None:
    if space and space.type == "VIEW_3D":
        space.region_3d.view_perspective = "CAMERA"


def in_first_window() -> AbstractContextManager[object]:
    """Override the context with a window, which timers lack, and so a screen and a view layer."""
    return bpy.context.temp_override(window=bpy.context.window_manager.windows[0])


def _viewports() -> list[bpy.types.Area]:
    windows = bpy.context.window_manager.windows
    return [area for each in windows for area in each.screen.areas if area.type == "VIEW_3D"]


def redraw_sidebars() -> None:
    for area in _viewports():
        for region in area.regions:
            if region.type == "UI":
                region.tag_redraw()


def redraw_viewports() -> None:
    for area in _viewports():
        area.tag_redraw()
