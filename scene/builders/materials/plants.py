"""Plants and boulders, each instance in a shade of its own."""

import bpy

from ...data.nodes import Wire, add_node, noise, wire
from ...data.parts import stored_as
from .parts import Shading

# The instance attribute that says how the ground under a plant differs from the usual.
TINT = "tint"


def _own_shade(shading: Shading, spread: float) -> Wire:
    info = add_node(shading.tree, "ShaderNodeObjectInfo")
    chance, stand = Wire(info.outputs["Random"]), noise(Wire(info.outputs["Location"]), 160, 1)
    warmth = (chance * 97).math("FRACT") - 0.5 + 1.6 * stand
    shade = (1 + (chance - 0.5) * spread) * (
        1 + warmth * (0.8 * spread, 0.35 * spread, -0.1 * spread)
    )
    # A model's alpha marks its foliage.
    return shading.colour * shading.alpha.mix(
        (1, 1, 1), shade * (1 + shading.vector(TINT, "INSTANCER"))
    )


@stored_as("plant")
def plant_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    colour = _own_shade(shading, 0.6) * shading.alpha.mix(1, 1.25)
    glow = wire(
        shading.tree,
        "ShaderNodeBsdfTranslucent",
        {"Color": colour * shading.alpha * (0.6, 0.6, 0.25)},
    )
    return shading.finish(
        wire(shading.tree, "ShaderNodeAddShader", {0: shading.matte(colour), 1: glow})
    )


@stored_as("faceted plant")
def faceted_plant_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    return shading.finish(shading.matte(_own_shade(shading, 0.45)))


@stored_as("boulder")
def boulder_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    grain = noise(shading.place(), 0.7, 5, 0.7)
    return shading.finish(
        shading.matte(shading.colour * (1 + 1.2 * grain), shading.bumps(grain * 0.2))
    )
