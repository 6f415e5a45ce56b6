"""What the materials share."""

from typing import Any

import bpy

from ...data.meshes import COLOUR_ATTRIBUTE
from ...data.nodes import Value, Wire, add_node, arrange, empty_shader_tree, wire


class Shading:
    """A material in the making."""

    def __init__(self, name: str) -> None:
        self.material = bpy.data.materials.new(name)
        self.tree = empty_shader_tree(self.material)
        painted = add_node(self.tree, "ShaderNodeVertexColor", layer_name=COLOUR_ATTRIBUTE)
        self.colour, self.alpha = map(Wire, painted.outputs)

    def number(self, attribute: str) -> Wire:
        return wire(self.tree, "ShaderNodeAttribute", None, 2, attribute_name=attribute)

    def vector(self, attribute: str, owner: str = "GEOMETRY") -> Wire:
        return wire(
            self.tree,
            "ShaderNodeAttribute",
            None,
            1,
            attribute_name=attribute,
            attribute_type=owner,
        )

    def place(self) -> Wire:
        return wire(self.tree, "ShaderNodeTexCoord", output="Object")

    def distance(self) -> Wire:
        return wire(self.tree, "ShaderNodeCameraData", output="View Distance")

    def seconds(self) -> Wire:
        """Return the timeline's time. Blender works out so simple a driver without Python."""
        clock = wire(self.tree, "ShaderNodeValue", name="Seconds", label="Seconds")
        driver = clock.socket.driver_add("default_value").driver
        for name in ("fps", "fps_base"):
            variable = driver.variables.new()
            variable.name, variable.type = name, "CONTEXT_PROP"
            variable.targets[0].context_property = "ACTIVE_SCENE"
            variable.targets[0].data_path = f"render.{name}"
        driver.expression = "frame * fps_base / fps"
        return clock

    def bumps(self, height_m: Wire, strength: Value = 1, normal: Wire | None = None) -> Wire:
        inputs = {"Height": height_m, "Distance": 1, "Strength": strength}
        inputs |= {"Normal": normal} if normal else {}
        return wire(self.tree, "ShaderNodeBump", inputs)

    def matte(self, colour: Value, normal: Wire | None = None) -> Wire:
        inputs = {"Color": colour} | ({"Normal": normal} if normal else {})
        return wire(self.tree, "ShaderNodeBsdfDiffuse", inputs)

    def principled(self, inputs: dict[str, Any]) -> Wire:
        return wire(self.tree, "ShaderNodeBsdfPrincipled", inputs)

    def blend(self, share: Value, without: Wire, within: Wire) -> Wire:
        """Mix two shaders. Cycles skips the one whose share is 0, with all its noise."""
        return wire(self.tree, "ShaderNodeMixShader", dict(enumerate((share, without, within))))

    def finish(self, surface: Wire) -> bpy.types.Material:
        add_node(self.tree, "ShaderNodeOutputMaterial", {"Surface": surface})
        arrange(self.tree)
        return self.material
