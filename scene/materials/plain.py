"""Materials of vertex colours alone, which other programs can read."""

import bpy

from .parts import Shading


def plain_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    inputs = {"Base Color": shading.colour, "Roughness": 0.85, "Specular IOR Level": 0.1}
    return shading.finish(shading.principled(inputs))


def still_water_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    inputs = {"Base Color": shading.colour, "Alpha": shading.alpha, "Roughness": 0.22, "IOR": 1.33}
    return shading.finish(shading.principled(inputs))
