"""Materials that show the vertex colours."""

from typing import Any

import bpy

from .meshes import COLOUR_ATTRIBUTE
from .nodes import add_math, add_node, arrange, empty_shader_tree


def _start(name: str) -> tuple[bpy.types.Material, bpy.types.NodeTree, bpy.types.Node]:
    material = bpy.data.materials.new(name)
    tree = empty_shader_tree(material)
    return material, tree, add_node(tree, "ShaderNodeVertexColor", layer_name=COLOUR_ATTRIBUTE)


def _finish(tree: bpy.types.NodeTree, inputs: dict[str, Any]) -> None:
    shader = add_node(tree, "ShaderNodeBsdfPrincipled", inputs)
    add_node(tree, "ShaderNodeOutputMaterial", {"Surface": shader.outputs[0]})
    arrange(tree)


def _noise(tree: bpy.types.NodeTree, width_m: float, detail: int) -> bpy.types.NodeSocket:
    position = add_node(tree, "ShaderNodeTexCoord").outputs["Object"]
    pattern = {"Vector": position, "Scale": 1 / width_m, "Detail": detail, "Roughness": 0.6}
    return add_node(tree, "ShaderNodeTexNoise", pattern).outputs[0]


def _bumps(
    tree: bpy.types.NodeTree, noise: bpy.types.NodeSocket, height_m: float
) -> bpy.types.NodeSocket:
    return add_node(tree, "ShaderNodeBump", {"Height": noise, "Distance": height_m}).outputs[0]


def _matte(colour: bpy.types.NodeSocket) -> dict[str, Any]:
    return {"Base Color": colour, "Roughness": 0.85, "Specular IOR Level": 0.25}


def plain_material(name: str) -> bpy.types.Material:
    material, tree, colour = _start(name)
    _finish(tree, _matte(colour.outputs["Color"]))
    return material


def ground_material(name: str) -> bpy.types.Material:
    material, tree, colour = _start(name)
    # Deep sediment lies smoother than rock.
    deposit_m = add_node(tree, "ShaderNodeAttribute", attribute_name="deposit").outputs["Fac"]
    rough = add_math(tree, "MULTIPLY_ADD", add_math(tree, "POWER", 0.7, deposit_m), 0.85, 0.15)
    centred = add_math(tree, "SUBTRACT", _noise(tree, width_m=22, detail=4), 0.5)
    noise = add_math(tree, "MULTIPLY_ADD", centred, rough, 0.5)
    shade = add_math(tree, "MULTIPLY_ADD", noise, 1.1, 0.45)
    mottled = {"Color": colour.outputs["Color"], "Value": shade}
    surface = _matte(add_node(tree, "ShaderNodeHueSaturation", mottled).outputs[0])
    _finish(tree, surface | {"Normal": _bumps(tree, noise, height_m=6)})
    return material


def plant_material(name: str) -> bpy.types.Material:
    """Return a material that gives each instance a shade of its own."""
    material, tree, colour = _start(name)
    chance = add_node(tree, "ShaderNodeObjectInfo").outputs["Random"]
    other_chance = add_math(tree, "FRACT", add_math(tree, "MULTIPLY", chance, 97))
    shade = {
        "Color": colour.outputs["Color"],
        "Hue": add_math(tree, "MULTIPLY_ADD", other_chance, 0.06, 0.465),
        "Value": add_math(tree, "MULTIPLY_ADD", chance, 0.8, 0.65),
    }
    _finish(tree, _matte(add_node(tree, "ShaderNodeHueSaturation", shade).outputs[0]))
    return material


def _water(colour: bpy.types.Node) -> dict[str, Any]:
    tint, opacity = colour.outputs["Color"], colour.outputs["Alpha"]
    return {"Base Color": tint, "Alpha": opacity, "Roughness": 0.22, "IOR": 1.33}


def still_water_material(name: str) -> bpy.types.Material:
    """Return water without waves, which other programs could not read."""
    material, tree, colour = _start(name)
    _finish(tree, _water(colour))
    return material


def _rippled_water(name: str, width_m: float, height_m: float) -> bpy.types.Material:
    material, tree, colour = _start(name)
    waves = _bumps(tree, _noise(tree, width_m, detail=1), height_m)
    _finish(tree, _water(colour) | {"Normal": waves})
    return material


def water_material(name: str) -> bpy.types.Material:
    return _rippled_water(name, width_m=30, height_m=2.5)


def calm_water_material(name: str) -> bpy.types.Material:
    return _rippled_water(name, width_m=5, height_m=0.12)
