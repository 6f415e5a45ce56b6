"""Draws a model at each point of a mesh, with Geometry Nodes."""

import bpy
import numpy as np

from .meshes import add_point_values, set_points
from .nodes import add_node, arrange

_MODIFIER = "Orogen Instances"


def _instancing_tree(name: str) -> bpy.types.NodeTree:
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    yaw, scale = (
        add_node(tree, "GeometryNodeInputNamedAttribute", {"Name": name}, data_type="FLOAT")
        for name in ("yaw", "scale")
    )
    inputs = {
        "Points": add_node(tree, "NodeGroupInput").outputs[0],
        "Instance": add_node(tree, "GeometryNodeObjectInfo", name="Model").outputs["Geometry"],
        "Rotation": add_node(tree, "ShaderNodeCombineXYZ", {"Z": yaw.outputs[0]}).outputs[0],
        "Scale": scale.outputs[0],
    }
    instances = add_node(tree, "GeometryNodeInstanceOnPoints", inputs)
    add_node(tree, "NodeGroupOutput", {0: instances.outputs[0]})
    arrange(tree)
    return tree


def set_instances(points: bpy.types.Object, rows: np.ndarray, model: bpy.types.Object) -> None:
    """Put `model` at rows of x, y, z, yaw and scale. A model that the user chose instead stays."""
    set_points(points.data, rows[:, :3])
    add_point_values(points.data, "yaw", rows[:, 3])
    add_point_values(points.data, "scale", rows[:, 4])
    points.data.update()
    modifier = points.modifiers.get(_MODIFIER) or points.modifiers.new(_MODIFIER, "NODES")
    if modifier.node_group is None:
        modifier.node_group = _instancing_tree(points.name)
    node = modifier.node_group.nodes.get("Model")
    if node and node.inputs["Object"].default_value is None:
        node.inputs["Object"].default_value = model
