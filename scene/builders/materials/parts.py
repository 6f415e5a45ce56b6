"""Shader nodes that all the materials are built from."""

from typing import Any

import bpy

from ...data.meshes import COLOUR_ATTRIBUTE
from ...data.nodes import Value, Wire, add_node, arrange, empty_shader_tree, wire


class ShaderNodes:
    """Adds nodes to the tree of a material or of a group."""

    def __init__(self, tree: bpy.types.NodeTree) -> None:
        self.tree = tree

    def painted(self) -> list[Wire]:
        """Read the colour and the alpha of the mesh's colour attribute."""
        node = add_node(self.tree, "ShaderNodeVertexColor", layer_name=COLOUR_ATTRIBUTE)
        return list(map(Wire, node.outputs))

    def number(self, attribute: str, owner: str = "GEOMETRY") -> Wire:
        """Read a scalar attribute of the mesh, or with "OBJECT", a custom property."""
        names = {"attribute_name": attribute, "attribute_type": owner}
        return wire(self.tree, "ShaderNodeAttribute", None, 2, **names)

    def vector(self, attribute: str, owner: str = "GEOMETRY") -> Wire:
        """Read a vector attribute of the mesh, or with "INSTANCER", of the instance."""
        return wire(
            self.tree,
            "ShaderNodeAttribute",
            None,
            1,
            attribute_name=attribute,
            attribute_type=owner,
        )

    def _in_object_space(self, output: str, kind: str) -> Wire:
        # A Texture Coordinate node would take up one of EEVEE's 14 attributes, for the UV map.
        found = wire(self.tree, "ShaderNodeNewGeometry", output=output)
        spaces = {"vector_type": kind, "convert_from": "WORLD", "convert_to": "OBJECT"}
        label = f"Object {output}"
        return wire(self.tree, "ShaderNodeVectorTransform", {0: found}, label=label, **spaces)

    def position(self) -> Wire:
        """Return the shaded point in object space."""
        return self._in_object_space("Position", "POINT")

    def normal(self) -> Wire:
        """Return the shading normal in object space."""
        return self._in_object_space("Normal", "NORMAL")

    def distance(self) -> Wire:
        """Return the distance from the camera."""
        return wire(self.tree, "ShaderNodeCameraData", output="View Distance")

    def seconds(self) -> Wire:
        """Return the scene's time. The driver is a simple expression, which needs no Python."""
        clock = wire(self.tree, "ShaderNodeValue", name="Seconds", label="Seconds")
        driver = clock.socket.driver_add("default_value").driver
        for name in ("fps", "fps_base"):
            variable = driver.variables.new()
            variable.name, variable.type = name, "CONTEXT_PROP"
            variable.targets[0].context_property = "ACTIVE_SCENE"
            variable.targets[0].data_path = f"render.{name}"
        driver.expression = "frame * fps_base / fps"
        return clock

    def bump(self, height_m: Wire, strength: Value = 1, normal: Wire | None = None) -> Wire:
        """Return the normal of a bump map, optionally applied on top of another normal."""
        inputs = {"Height": height_m, "Distance": 1, "Strength": strength}
        inputs |= {"Normal": normal} if normal else {}
        return wire(self.tree, "ShaderNodeBump", inputs)

    def diffuse(self, colour: Value, normal: Wire | None = None) -> Wire:
        inputs = {"Color": colour} | ({"Normal": normal} if normal else {})
        return wire(self.tree, "ShaderNodeBsdfDiffuse", inputs)

    def principled(self, inputs: dict[str, Any]) -> Wire:
        return wire(self.tree, "ShaderNodeBsdfPrincipled", inputs)

    def blend(self, factor: Value, at_zero: Wire, at_one: Wire) -> Wire:
        """Mix two shaders. Cycles skips one whose weight is 0, including its noise textures."""
        return wire(self.tree, "ShaderNodeMixShader", dict(enumerate((factor, at_zero, at_one))))

    def mirror(self, roughness: Value, normal: Wire) -> Wire:
        inputs = {"Color": (1, 1, 1, 1), "Roughness": roughness, "Normal": normal}
        return wire(self.tree, "ShaderNodeBsdfAnisotropic", inputs)

    def grazing(self, normal: Wire) -> Wire:
        """Return 1 - abs(cos(a)), for the view's angle a from the normal."""
        return wire(self.tree, "ShaderNodeLayerWeight", {"Blend": 0.5, "Normal": normal}, "Facing")

    def clear(self) -> Wire:
        return wire(self.tree, "ShaderNodeBsdfTransparent")


class Shading(ShaderNodes):
    """Builds one material. `colour` and `alpha` are the mesh's colour attribute."""

    def __init__(self, name: str) -> None:
        self.material = bpy.data.materials.new(name)
        super().__init__(empty_shader_tree(self.material))
        self.colour, self.alpha = self.painted()

    def finish(self, surface: Wire) -> bpy.types.Material:
        """Connect the output, lay out the nodes and return the material."""
        add_node(self.tree, "ShaderNodeOutputMaterial", {"Surface": surface})
        arrange(self.tree)
        return self.material
