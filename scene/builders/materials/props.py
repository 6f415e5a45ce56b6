"""Buildings and the other props, and the lines that are drawn on the land."""

import bpy

from ...data.nodes import noise, wire
from ...data.parts import stored_as
from .parts import Shading

_FADE_M = (600, 1500)


@stored_as("prop")
def prop_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    place = shading.place()
    # Rain leaves its stains in streaks.
    grain, stains = noise(place, 0.25, 3, 0.7), noise(place * (1, 1, 0.3), 1.1, 2)
    colour = shading.colour * (1 + 0.7 * grain + 0.8 * stains)
    return shading.finish(shading.matte(colour, shading.bumps(grain * 0.03)))


@stored_as("ribbon")
def ribbon_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    return shading.finish(shading.matte(shading.colour * (0.7 + noise(shading.place(), 4, 5, 0.7))))


@stored_as("marking")
def marking_material(name: str) -> bpy.types.Material:
    """A line that belongs to the map, and not to the land that a player sees."""
    shading = Shading(name)
    clear, near = wire(shading.tree, "ShaderNodeBsdfTransparent"), shading.distance().step(*_FADE_M)
    return shading.finish(shading.blend(near, clear, shading.matte(0.7 * shading.colour)))
