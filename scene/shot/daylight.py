"""Sun, sky and haze. All colours and strengths were set by eye."""

import math

import bpy
import numpy as np

from ...generators.algorithms.mesh.geometry import Geometry
from ...generators.views.framing.scenery import Scenery
from ...generators.views.waters import HORIZON
from ..data.nodes import Wire, add_node, arrange, empty_shader_tree, noise, vector, wire

_HAZE = (0.48, 0.64, 0.79)
# The sine of the angle above the horizon, and the linear colour there.
_SKY = (
    (-1, (0.04, 0.06, 0.09)),
    (-0.45, (0.17, 0.23, 0.31)),
    (-0.03, _HAZE),
    (0.005, _HAZE),
    (0.09, (0.28, 0.51, 0.79)),
    (0.35, (0.12, 0.3, 0.63)),
    (1, (0.13, 0.25, 0.55)),
)


def new_sun(name: str) -> bpy.types.Light:
    light = bpy.data.lights.new(name, "SUN")
    light.energy, light.color, light.angle = 5.6, (1, 0.9, 0.76), math.radians(1)
    return light


def new_lantern(name: str) -> bpy.types.Light:
    light = bpy.data.lights.new(name, "POINT")
    light.energy, light.color, light.shadow_soft_size = 330, (1, 0.82, 0.62), 0.4
    return light


def _clouds(direction: Wire, clear: Wire) -> Wire:
    """Draw cumulus over a clear sky, as a flat layer of noise seen in perspective."""
    x, y, sine = direction.xyz()
    overhead = vector(x, y, 0.35 * sine) / (sine.math("MAXIMUM", 0) + 0.13)
    fronts = 0.35 * noise(overhead.math("ADD", (7, 3, 0)), 3, 1)
    density = noise(overhead, 1.1, 6, 0.58) + fronts
    # Sample the noise again at a small offset, to shade the underside of thick cloud.
    base = (noise(overhead * 1.05, 1.1, 2) + fronts).smoothstep(0.03, 0.24)
    cloud = base.mix((1.08, 1.04, 1.0), (0.56, 0.62, 0.73))
    return (density.smoothstep(0.03, 0.15) * sine.smoothstep(0.005, 0.11, 0, 0.95)).mix(
        clear, cloud
    )


def new_sky(name: str) -> bpy.types.World:
    """Create a world with a vertical gradient and clouds."""
    world = bpy.data.worlds.new(name)
    # A nearly uniform sky gains nothing from importance sampling.
    world.cycles.sampling_method = "NONE"
    tree = empty_shader_tree(world)
    direction = wire(tree, "ShaderNodeTexCoord", output="Generated")
    ramp = add_node(tree, "ShaderNodeValToRGB", {0: direction.xyz()[2] * 0.5 + 0.5})
    stops = ramp.color_ramp.elements
    stops[0].color, stops[1].color = (*_SKY[0][1], 1), (*_SKY[-1][1], 1)
    for height, colour in _SKY[1:-1]:
        stops.new(height / 2 + 0.5).color = (*colour, 1)
    clear = Wire(ramp.outputs["Color"])
    # Diffuse bounces skip the clouds, whose noise is slow.
    soft = wire(tree, "ShaderNodeBackground", {"Color": clear.math("ADD", (0.07, 0.06, 0.03))})
    cloudy = wire(tree, "ShaderNodeBackground", {"Color": _clouds(direction, clear)})
    bounced = wire(tree, "ShaderNodeLightPath", output="Is Diffuse Ray")
    sky = wire(tree, "ShaderNodeMixShader", dict(enumerate((bounced, cloudy, soft))))
    add_node(tree, "ShaderNodeOutputWorld", {"Surface": sky})
    arrange(tree)
    return world


def haze_material(name: str) -> bpy.types.Material:
    """Create a uniform volume for aerial perspective, by the Beer-Lambert law.

        L = L0 * exp(-k * s) + haze * (1 - exp(-k * s)),   k = Density * (0.7, 0.82, 1)

    L0 is the colour of a surface s metres away, and k the extinction per metre in red, green and
    blue. Absorption plus emission gives this without the extra rays that scattering needs.
    """
    material = bpy.data.materials.new(name)
    tree = empty_shader_tree(material)
    density = wire(tree, "ShaderNodeValue", name="Density", label="Density")
    # Blender 4.2 never lets a shadow ray out of a volume that casts no shadow, which hides the sun.
    density = density * (1 - wire(tree, "ShaderNodeLightPath", output="Is Shadow Ray"))
    # Blue is scattered most, so distant land turns blue before it turns pale.
    dim = wire(tree, "ShaderNodeVolumeAbsorption", {"Color": (0.3, 0.18, 0, 1), "Density": density})
    light = (*np.multiply(_HAZE, (0.7, 0.82, 1)), 1)
    glow = wire(tree, "ShaderNodeEmission", {"Color": light, "Strength": density})
    add_node(
        tree,
        "ShaderNodeOutputMaterial",
        {"Volume": wire(tree, "ShaderNodeAddShader", {0: dim, 1: glow})},
    )
    arrange(tree)
    return material


def haze_density(size_m: float) -> float:
    """Return the extinction of blue light per metre. A small world gets thicker haze."""
    return (5000 / size_m) ** 0.6 / 33_000


def haze_geometry(scenery: Scenery) -> Geometry:
    """Return the box that holds the haze, which reaches the horizon."""
    size_m = scenery.world_size_m
    reach = -HORIZON * size_m, HORIZON * size_m
    around = () if scenery.environs is None else scenery.environs[:, 2]
    levels = np.min(around, initial=scenery.floor_m), np.max(around, initial=scenery.surface.max())
    levels = float(levels[0]), float(levels[1]) + 0.12 * size_m
    corners = np.array([(x, y, z) for z in levels for y in reach for x in reach])
    faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [1, 3, 7, 5], [3, 2, 6, 7], [2, 0, 4, 6]]
    return Geometry(corners, np.array(faces), np.ones((8, 4)))
