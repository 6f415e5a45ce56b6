"""Builds node trees tersely, and lays them out so that an artist can read them."""

from typing import Any

import bpy


def add_node(tree: bpy.types.NodeTree, kind: str, inputs: Any = None, **properties: Any) -> Any:
    """Add a node. `inputs` maps sockets, by name or index, to values or to other sockets."""
    node = tree.nodes.new(kind)
    for name, value in properties.items():
        setattr(node, name, value)
    for name, value in (inputs or {}).items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, node.inputs[name])
        else:
            node.inputs[name].default_value = value
    return node


def add_math(tree: bpy.types.NodeTree, operation: str, *operands: Any) -> bpy.types.NodeSocket:
    node = add_node(tree, "ShaderNodeMath", dict(enumerate(operands)), operation=operation)
    return node.outputs[0]


def arrange(tree: bpy.types.NodeTree) -> None:
    """Put each node one column left of those that it feeds. Nodes must be in order of flow."""
    columns: dict[str, int] = {}
    for node in reversed(tree.nodes[:]):
        fed = [columns[link.to_node.name] for link in tree.links if link.from_node == node]
        column = max(fed, default=-1) + 1
        node.location = -300 * column, -280 * list(columns.values()).count(column)
        columns[node.name] = column


def empty_shader_tree(owner: bpy.types.Material | bpy.types.World) -> bpy.types.NodeTree:
    # From Blender 5, the tree is always there and the switch warns.
    if owner.node_tree is None:
        owner.use_nodes = True
    owner.node_tree.nodes.clear()
    return owner.node_tree
