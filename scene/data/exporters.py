"""Lets Blender's glTF and FBX exporters see a material's colours.

They read only a Principled BSDF, and export any other material as plain white. So a Principled BSDF
that shows the colour attribute is mixed in with a factor of 0.
"""

import bpy

from .meshes import COLOUR_ATTRIBUTE
from .nodes import Wire, add_node

_HAS_EXPORT_SHADER, _LABEL = "orogen_for_exporters", "For Exporters"
# Node positions relative to the old output: colour attribute, BSDF, factor, mix and output.
_NODE_OFFSETS = (0, -300), (220, -300), (220, 250), (520, 0), (740, 0)


def own_surface(tree: bpy.types.NodeTree) -> bpy.types.NodeSocket | None:
    """Return the socket that takes a material's shader, ahead of any mix for the exporters."""
    if not (output := tree.get_output_node("ALL")):
        return None
    surface = output.inputs["Surface"]
    if surface.links and (mix := surface.links[0].from_node).type == "MIX_SHADER":
        is_for_exporters = any(link.from_node.label == _LABEL for link in mix.inputs[2].links)
        return mix.inputs[1] if is_for_exporters else surface
    return surface


def add_export_shader(material: bpy.types.Material) -> None:
    """Mix in the BSDF, once, unless the material has one. The rendered result is unchanged."""
    if _HAS_EXPORT_SHADER in material or material.library or not (tree := material.node_tree):
        return
    material[_HAS_EXPORT_SHADER], output = True, tree.get_output_node("ALL")
    if any(node.type == "BSDF_PRINCIPLED" for node in tree.nodes):
        return
    if not output or not (links := output.inputs["Surface"].links):
        return
    vertex_colour = add_node(tree, "ShaderNodeVertexColor", layer_name=COLOUR_ATTRIBUTE)
    colour, alpha = map(Wire, vertex_colour.outputs)
    is_water = material.surface_render_method == "BLENDED"
    inputs = {"Base Color": colour, "Roughness": 0.1 if is_water else 0.9}
    inputs |= {"Alpha": alpha} if is_water else {"Specular IOR Level": 0.1}
    principled = add_node(tree, "ShaderNodeBsdfPrincipled", inputs, label=_LABEL)
    # FBX takes this value, and an engine multiplies the vertex colours by it.
    principled.inputs["Base Color"].default_value = 1, 1, 1, 1
    # From Blender 5, the exporter would drop the shader if its factor were a constant.
    zero = alpha * 0
    shaders = {0: zero, 1: Wire(links[0].from_socket), 2: Wire(principled.outputs[0])}
    mix = add_node(tree, "ShaderNodeMixShader", shaders)
    tree.links.new(mix.outputs[0], output.inputs["Surface"])
    x, y = output.location
    placed = vertex_colour, principled, zero.socket.node, mix, output
    for node, (right, up) in zip(placed, _NODE_OFFSETS, strict=True):
        node.location = x + right, y + up
