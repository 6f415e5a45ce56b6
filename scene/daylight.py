"""Sun, sky and haze."""

import math

import bpy
import numpy as np

from ..generators.mesh.geometry import Geometry
from ..generators.world import World
from .meshes import set_geometry
from .nodes import add_math, add_node, arrange, empty_shader_tree

_HAZE = (0.56, 0.68, 0.82, 1)
# The sine of the angle above the horizon, and the linear colour there.
_SKY = (
    (-1, (0.04, 0.06, 0.09, 1)),
    (-0.45, (0.17, 0.23, 0.31, 1)),
    (0, _HAZE),
    (0.1, (0.3, 0.48, 0.8, 1)),
    (0.4, (0.19, 0.32, 0.62, 1)),
    (1, (0.16, 0.26, 0.5, 1)),
)


def add_sun(scene: bpy.types.Scene) -> None:
    """Light the land from low in the west-south-west, across the camera's view."""
    light = bpy.data.lights.new("Orogen Sun", "SUN")
    light.energy, light.color, light.angle = 5.5, (1, 0.9, 0.76), math.radians(1)
    sun = bpy.data.objects.new(light.name, light)
    sun.rotation_euler = math.radians(62), 0, math.radians(-68)
    scene.collection.objects.link(sun)


def add_sky(scene: bpy.types.Scene) -> None:
    scene.world = bpy.data.worlds.new("Orogen Sky")
    # An even sky gains nothing from being sampled as a lamp.
    scene.world.cycles.sampling_method = "NONE"
    tree = empty_shader_tree(scene.world)
    direction = add_node(tree, "ShaderNodeTexCoord").outputs["Generated"]
    sine = add_node(tree, "ShaderNodeSeparateXYZ", {0: direction}).outputs["Z"]
    ramp = add_node(tree, "ShaderNodeValToRGB", {0: add_math(tree, "MULTIPLY_ADD", sine, 0.5, 0.5)})
    stops = ramp.color_ramp.elements
    stops[0].color, stops[1].color = _SKY[0][1], _SKY[-1][1]
    for height, colour in _SKY[1:-1]:
        stops.new(height / 2 + 0.5).color = colour
    light = add_node(tree, "ShaderNodeBackground", {"Color": ramp.outputs["Color"]})
    add_node(tree, "ShaderNodeOutputWorld", {"Surface": light.outputs[0]})
    arrange(tree)


def _haze_material(density: float) -> bpy.types.Material:
    # Absorbing and glowing by equal amounts looks like scattering, and needs no extra rays.
    material = bpy.data.materials.new("Orogen Haze")
    tree = empty_shader_tree(material)
    dim = add_node(tree, "ShaderNodeVolumeAbsorption", {"Color": (0, 0, 0, 1), "Density": density})
    glow = add_node(tree, "ShaderNodeEmission", {"Color": _HAZE, "Strength": density})
    both = add_node(tree, "ShaderNodeAddShader", {0: dim.outputs[0], 1: glow.outputs[0]})
    add_node(tree, "ShaderNodeOutputMaterial", {"Volume": both.outputs[0]})
    arrange(tree)
    return material


def add_haze(scene: bpy.types.Scene, world: World) -> None:
    """Fade the sea into the sky, with a layer of air that reaches the horizon."""
    size_m, bottom = world.grid.size_m, float(world.arrays["height"].min()) - 1
    reach, levels = (-60 * size_m, 60 * size_m), (bottom, bottom + 0.4 * size_m)
    corners = np.array([(x, y, z) for z in levels for y in reach for x in reach])
    faces = np.array(
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [1, 3, 7, 5], [3, 2, 6, 7], [2, 0, 4, 6]]
    )
    mesh = bpy.data.meshes.new("Orogen Haze")
    set_geometry(mesh, Geometry(corners, faces, np.ones((8, 4))))
    mesh.materials.append(_haze_material(0.085 / size_m))
    haze = bpy.data.objects.new(mesh.name, mesh)
    haze.display_type, haze.hide_select = "BOUNDS", True
    haze.visible_shadow = haze.visible_diffuse = haze.visible_glossy = False
    scene.collection.objects.link(haze)
