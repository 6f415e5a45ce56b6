"""Named node groups with labelled sockets, written as functions from wires to wires."""

from collections.abc import Callable
from typing import Any, NamedTuple

import bpy

from ...data.nodes import Value, Wire, add_node, arrange
from ...data.parts import SharedBlock, shared_group
from .parts import ShaderNodes

# An input's default gives its type: a float, a vector of three, a colour of four, or a shader.
GREY, ORIGIN, SHADER = (0.5, 0.5, 0.5, 1.0), (0.0, 0.0, 0.0), None
Inputs = dict[str, Any]
# Takes the group's `ShaderNodes` and a wire for each input. Returns its outputs by their labels.
Body = Callable[..., dict[str, Wire]]
_WIDTH = 200


def _add_input(tree: bpy.types.NodeTree, label: str, default: Any) -> None:
    kind = "Shader" if default is SHADER else "Float"
    if isinstance(default, tuple):
        kind = "Color" if len(default) == len(GREY) else "Vector"
    socket = tree.interface.new_socket(label, in_out="INPUT", socket_type=f"NodeSocket{kind}")
    if default is not SHADER:
        socket.default_value = default
        socket.hide_value = kind == "Vector"


def _add_output(tree: bpy.types.NodeTree, label: str, value: Wire) -> None:
    kind = {"SHADER": "Shader", "VALUE": "Float"}.get(value.socket.type, "Vector")
    kind = "Color" if "Colour" in label else kind
    tree.interface.new_socket(label, in_out="OUTPUT", socket_type=f"NodeSocket{kind}")


def build_group(name: str, inputs: Inputs, body: Body, about: str = "") -> bpy.types.NodeTree:
    """Make a shader group. Its tooltip is `about`, or else the summary of the body's docstring."""
    tree = bpy.data.node_groups.new(name, "ShaderNodeTree")
    tree.description = about or (body.__doc__ or "").partition("\n")[0].removesuffix(".")
    for label, default in inputs.items():
        _add_input(tree, label, default)
    given = add_node(tree, "NodeGroupInput").outputs[: len(inputs)] if inputs else ()
    results = body(ShaderNodes(tree), *map(Wire, given))
    for label, value in results.items():
        _add_output(tree, label, value)
    add_node(tree, "NodeGroupOutput", results)
    arrange(tree)
    return tree


def add_group(
    nodes: ShaderNodes, group: bpy.types.NodeTree, *values: Value, label: str = ""
) -> bpy.types.Node:
    """Add a node for a group, with values for its first inputs."""
    node = add_node(nodes.tree, "ShaderNodeGroup", node_tree=group, label=label, width=_WIDTH)
    # The user may have taken sockets out of a group.
    for socket, value in zip(node.inputs, values, strict=False):
        if isinstance(value, Wire):
            nodes.tree.links.new(value.socket, socket)
        else:
            socket.default_value = value
    return node


def use_group(
    nodes: ShaderNodes, group: bpy.types.NodeTree, *values: Value, label: str = ""
) -> list[Wire]:
    """Like `add_group`, but return the outputs."""
    return list(map(Wire, add_group(nodes, group, *values, label=label).outputs))


class Group(NamedTuple):
    """A group that exists once in a .blend. Calling it adds a node, and returns the outputs."""

    block: SharedBlock
    label: str

    def node(self, nodes: ShaderNodes, *values: Value) -> bpy.types.Node:
        return add_group(nodes, shared_group(self.block), *values, label=self.label)

    def __call__(self, nodes: ShaderNodes, *values: Value) -> list[Wire]:
        return list(map(Wire, self.node(nodes, *values).outputs))


def shader_group(label: str, inputs: Inputs) -> Callable[[Body], Group]:
    """Turn a `Body` into a `Group`. Its label makes its role, so it must never change."""

    def declare(body: Body) -> Group:
        def build(name: str) -> bpy.types.NodeTree:
            return build_group(f"Orogen {label}", inputs, body)

        return Group(SharedBlock(f"{label.lower()} shading", build), label)

    return declare
