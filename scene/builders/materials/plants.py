"""Materials for plants and boulders. Each plant instance gets a slightly different colour."""

import bpy

from ...data.nodes import Wire, add_node, noise, wire
from ...data.parts import stored_as
from .groups import GREY, shader_group
from .parts import ShaderNodes, Shading

# Instance attribute: the soil colour's relative difference from the palette's grass colour.
TINT = "tint"


@shader_group("Plant Colour", {"Colour": GREY, "Foliage": 1.0, "Variation": 0.6})
def _instance_colour(
    nodes: ShaderNodes, colour: Wire, foliage: Wire, spread: Wire
) -> dict[str, Wire]:
    """Varies the foliage's brightness and hue by instance and by patch of forest."""
    info = add_node(nodes.tree, "ShaderNodeObjectInfo")
    random, patch = Wire(info.outputs["Random"]), noise(Wire(info.outputs["Location"]), 160, 1)
    warmth = (random * 97).math("FRACT") - 0.5 + 1.6 * patch
    shade = (1 + (random - 0.5) * spread) * (1 + warmth * spread * (0.8, 0.35, -0.1))
    return {
        "Colour": colour * foliage.mix((1, 1, 1), shade * (1 + nodes.vector(TINT, "INSTANCER")))
    }


@stored_as("plant")
def plant_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    # A model's alpha marks its foliage.
    colour = _instance_colour(shading, shading.colour, shading.alpha, 0.6)[0] * shading.alpha.mix(
        1, 1.25
    )
    colour.socket.node.label = "Brighten Foliage"
    through = {"Color": colour * shading.alpha * (0.6, 0.6, 0.25)}
    translucency = wire(
        shading.tree, "ShaderNodeBsdfTranslucent", through, label="Light Through Leaves"
    )
    return shading.finish(
        wire(shading.tree, "ShaderNodeAddShader", {0: shading.diffuse(colour), 1: translucency})
    )


@stored_as("faceted plant")
def faceted_plant_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    return shading.finish(
        shading.diffuse(*_instance_colour(shading, shading.colour, shading.alpha, 0.45))
    )


@stored_as("boulder")
def boulder_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    grain = noise(shading.position(), 0.7, 5, 0.7)
    return shading.finish(
        shading.diffuse(shading.colour * (1 + 1.2 * grain), shading.bump(grain * 0.2))
    )
