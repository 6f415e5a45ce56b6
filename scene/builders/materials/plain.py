"""A material of vertex colours alone."""

import bpy

from ...data.parts import stored_as
from .parts import Shading


@stored_as("plain")
def plain_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    inputs = {"Base Color": shading.colour, "Roughness": 0.85, "Specular IOR Level": 0.1}
    return shading.finish(shading.principled(inputs))
