"""Holds a curve in a hidden node group, since only a node can show Blender's curve widget."""

import bpy

from ...generators.core.settings import Curve

_NODE = "Curve"


def curve_node(tree: bpy.types.NodeTree | None) -> bpy.types.Node | None:
    """Return the Float Curve node of a group that `write_curve` made, or None."""
    return tree.nodes.get(_NODE) if tree else None


def read_curve(node: bpy.types.Node) -> Curve:
    """Return the x and y of the node's control points."""
    return tuple((point.location.x, point.location.y) for point in node.mapping.curves[0].points)


def write_curve(tree: bpy.types.NodeTree | None, curve: Curve) -> bpy.types.NodeTree:
    """Return a group that holds `curve`: `tree` itself, unless it is missing, shared or linked."""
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
        # This handle type is the closest match to how the generator interpolates the curve.
        point.location, point.handle_type = location, "AUTO_CLAMPED"
    node.mapping.update()
    return tree
