"""Lets Blender's glTF and FBX exporters see a material's colours.

They read a Principled BSDF and nothing else, and export any other material as plain white. So one
that shows the colour attribute is mixed in, with a share of 0.
"""

import bpy

from .meshes import COLOUR_ATTRIBUTE
from .nodes import Wire, add_node

_OFFERED = "orogen_for_exporters"
# From where the output stood: the colours, the shader, its share, the mix and the output.
_PLACES = (0, -300), (220, -300), (220, 200), (520, 0), (740, 0)


def offer_to_exporters(material: bpy.types.Material) -> None:
    """Only once, and not where there is a Principled BSDF. The material renders as before."""
    if _OFFERED in material or material.library or not (tree := material.node_tree):
        return
    material[_OFFERED], output = True, tree.get_output_node("ALL")
    if any(node.type == "BSDF_PRINCIPLED" for node in tree.nodes):
        return
    if not output or not (links := output.inputs["Surface"].links):
        return
    painted = add_node(tree, "ShaderNodeVertexColor", layer_name=COLOUR_ATTRIBUTE)
    colour, alpha = map(Wire, painted.outputs)
    is_water = material.surface_render_method == "BLENDED"
    inputs = {"Base Color": colour, "Roughness": 0.1 if is_water else 0.9}
    inputs |= {"Alpha": alpha} if is_water else {"Specular IOR Level": 0.1}
    plain = add_node(tree, "ShaderNodeBsdfPrincipled", inputs, label="For Exporters")
    # FBX takes this value, and an engine multiplies the vertex colours by it.
    plain.inputs["Base Color"].default_value = 1, 1, 1, 1
    # From Blender 5, the exporter would drop the shader if its share were a constant.
    nothing = alpha * 0
    shaders = {0: nothing, 1: Wire(links[0].from_socket), 2: Wire(plain.outputs[0])}
    mix = add_node(tree, "ShaderNodeMixShader", shaders)
    tree.links.new(mix.outputs[0], output.inputs["Surface"])
    x, y = output.location
    placed = painted, plain, nothing.socket.node, mix, output
    for node, (right, up) in zip(placed, _PLACES, strict=True):
        node.location = x + right, y + up
