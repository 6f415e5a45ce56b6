"""Materials for plants and boulders. Each plant instance gets a slightly different colour."""

import bpy

from ...data.nodes import Wire, add_node, noise, wire
from ...data.parts import stored_as
from .parts import Shading

# Instance attribute: the soil colour's relative difference from the palette's grass colour.
TINT = "tint"


def _instance_colour(shading: Shading, spread: float) -> Wire:
    """Vary the foliage's brightness and hue per instance and per patch of forest, and tint it."""
    info = add_node(shading.tree, "ShaderNodeObjectInfo")
    random, patch = Wire(info.outputs["Random"]), noise(Wire(info.outputs["Location"]), 160, 1)
    warmth = (random * 97).math("FRACT") - 0.5 + 1.6 * patch
    shade = (1 + (random - 0.5) * spread) * (
        1 + warmth * (0.8 * spread, 0.35 * spread, -0.1 * spread)
    )
    # A model's alpha marks its foliage.
    return shading.colour * shading.alpha.mix(
        (1, 1, 1), shade * (1 + shading.vector(TINT, "INSTANCER"))
    )


@stored_as("plant")
def plant_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    colour = _instance_colour(shading, 0.6) * shading.alpha.mix(1, 1.25)
    translucency = wire(
        shading.tree,
        "ShaderNodeBsdfTranslucent",
        {"Color": colour * shading.alpha * (0.6, 0.6, 0.25)},
    )
    return shading.finish(
        wire(shading.tree, "ShaderNodeAddShader", {0: shading.diffuse(colour), 1: translucency})
    )


@stored_as("faceted plant")
def faceted_plant_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    return shading.finish(shading.diffuse(_instance_colour(shading, 0.45)))


@stored_as("boulder")
def boulder_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    grain = noise(shading.position(), 0.7, 5, 0.7)
    return shading.finish(
        shading.diffuse(shading.colour * (1 + 1.2 * grain), shading.bump(grain * 0.2))
    )
