"""Materials for buildings and other props, and for the lines that are drawn on the land."""

import bpy

from ...data.nodes import noise, wire
from ...data.parts import stored_as
from .parts import Shading

_FADE_M = (600, 1500)


@stored_as("prop")
def prop_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    position = shading.position()
    # Vertically stretched noise looks like rain streaks.
    grain, stains = noise(position, 0.25, 3, 0.7), noise(position * (1, 1, 0.3), 1.1, 2)
    colour = shading.colour * (1 + 0.7 * grain + 0.8 * stains)
    return shading.finish(shading.diffuse(colour, shading.bump(grain * 0.03)))


@stored_as("ribbon")
def ribbon_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    return shading.finish(
        shading.diffuse(shading.colour * (0.7 + noise(shading.position(), 4, 5, 0.7)))
    )


@stored_as("marking")
def marking_material(name: str) -> bpy.types.Material:
    """For map markings such as borders, which fade out as the camera comes close."""
    shading = Shading(name)
    clear, near = (
        wire(shading.tree, "ShaderNodeBsdfTransparent"),
        shading.distance().smoothstep(*_FADE_M),
    )
    return shading.finish(shading.blend(near, clear, shading.diffuse(0.7 * shading.colour)))
