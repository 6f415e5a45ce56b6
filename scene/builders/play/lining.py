"""The material of a tunnel's lining, which glows a little so that a camera can see inside.

Real lamps would make a render slow and noisy. The glow is as if from the lanterns.
"""

import bpy

from ....generators.schema.structure_sizes import BORE_HALF_M, LINING_M, SPRING_M
from ...data.nodes import noise, wire
from ...data.parts import stored_as
from ..materials.parts import Shading

_WARM, _GLOW, _LANTERN_GLOW = (1, 0.8, 0.55), 0.16, 8
# Only a lantern's glass has more red than this.
_LANTERN_RED = 0.7


@stored_as("tunnel lining")
def lining_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    position = shading.position()
    colour = shading.colour * (
        1 + 0.7 * noise(position, 0.25, 3, 0.7) + 0.8 * noise(position, 1.1, 2)
    )
    x, _, z = position.xyz()
    above = (z - SPRING_M).math("MAXIMUM", 0)
    is_inside = (x * x + above * above < (BORE_HALF_M + LINING_M / 2) ** 2) * (z > 0.01)
    is_lantern = shading.colour.xyz()[0] > _LANTERN_RED
    strength = (
        is_inside * _GLOW * z.smoothstep(0, SPRING_M + BORE_HALF_M, 0.6, 1.3)
        + is_lantern * _LANTERN_GLOW
    )
    glow = wire(shading.tree, "ShaderNodeEmission", {"Color": colour * _WARM, "Strength": strength})
    both = wire(shading.tree, "ShaderNodeAddShader", {0: shading.diffuse(colour), 1: glow})
    # Cycles has its settings only while it is enabled.
    if cycles := getattr(shading.material, "cycles", None):
        cycles.emission_sampling = "NONE"
    return shading.finish(both)
