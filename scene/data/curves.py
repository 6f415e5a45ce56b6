"""Holds a curve in a hidden node group, since only a node can show Blender's curve widget."""

import bpy

from ...generators.core.settings import Curve

_NODE = "Curve"


def curve_node(tree: bpy.types.NodeTree | None) -> bpy.types.Node | None:
    return tree.nodes.get(_NODE) if tree else None


def read_curve(node: bpy.types.Node) -> Curve:
    return tuple((point.location.x, point.location.y) for point in node.mapping.curves[0].points)


def write_curve(tree: bpy.types.NodeTree | None, curve: Curve) -> bpy.types.NodeTree:
    """Return a group that holds `curve`. That is `tree`, unless another scene shares it."""
    if tree is None or tree.users > 1 or tree.library:
        tree = bpy.data.node_groups.new(".Orogen Curve", "ShaderNodeTree")
    if (node := curve_node(tree)) is None:
        node = tree.nodes.new("ShaderNodeFloatCurve")
        node.name = _NODE
    points = node.mapping.curves[0].points
    while len(points) > len(curve):
        points.remove(points[1])
    while len(points) < len(curve):
        points.new(0.5, 0.5)
    for point, location in zip(points, curve, strict=True):
        # Of Blender's handles, this is nearest to the line that the heights follow.
        point.location, point.handle_type = location, "AUTO_CLAMPED"
    node.mapping.update()
    return tree
