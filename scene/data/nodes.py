"""Builds node trees from arithmetic, and lays them out so that an artist can read them."""

from collections import defaultdict
from typing import Any, TypeAlias

import bpy

Value: TypeAlias = "Wire | float | tuple[float, ...]"
_VECTOR_TYPES = ("VECTOR", "RGBA")


class Wire:
    """An output socket. Arithmetic on it adds math nodes, for vectors if either side is one."""

    def __init__(self, socket: bpy.types.NodeSocket) -> None:
        self.socket, self.tree = socket, socket.id_data

    def math(self, operation: str, *others: Value) -> "Wire":
        return _math(self.tree, operation, self, *others)

    def __add__(self, other: Value) -> "Wire":
        return self.math("ADD", other)

    def __sub__(self, other: Value) -> "Wire":
        return self.math("SUBTRACT", other)

    def __rsub__(self, other: Value) -> "Wire":
        return _math(self.tree, "SUBTRACT", other, self)

    def __mul__(self, other: Value) -> "Wire":
        return self.math("MULTIPLY", other)

    def __truediv__(self, other: Value) -> "Wire":
        return self.math("DIVIDE", other)

    def __rtruediv__(self, other: Value) -> "Wire":
        return _math(self.tree, "DIVIDE", other, self)

    def __lt__(self, other: Value) -> "Wire":
        return self.math("LESS_THAN", other)

    def __gt__(self, other: Value) -> "Wire":
        return self.math("GREATER_THAN", other)

    __radd__, __rmul__ = __add__, __mul__

    def step(self, low: Value, high: Value, start: Value = 0, end: Value = 1) -> "Wire":
        """Go smoothly from `start` at `low` to `end` at `high`."""
        inputs = dict(enumerate((self, low, high, start, end)))
        return wire(self.tree, "ShaderNodeMapRange", inputs, interpolation_type="SMOOTHSTEP")

    def mix(self, without: Value, within: Value) -> "Wire":
        """Use this as the share of `within`."""
        if _is_vector(without) or _is_vector(within):
            inputs = {0: self, 4: without, 5: within}
            return wire(self.tree, "ShaderNodeMix", inputs, 1, data_type="VECTOR")
        return wire(self.tree, "ShaderNodeMix", {0: self, 2: without, 3: within})

    def parts(self) -> list["Wire"]:
        return list(map(Wire, add_node(self.tree, "ShaderNodeSeparateXYZ", {0: self}).outputs))


def _is_vector(value: Value) -> bool:
    return (
        value.socket.type in _VECTOR_TYPES if isinstance(value, Wire) else isinstance(value, tuple)
    )


def _math(tree: bpy.types.NodeTree, operation: str, *operands: Value) -> Wire:
    if not any(map(_is_vector, operands)):
        return wire(tree, "ShaderNodeMath", dict(enumerate(operands)), operation=operation)
    vectors = [each if isinstance(each, Wire | tuple) else (each,) * 3 for each in operands]
    output = int(operation in ("LENGTH", "DISTANCE", "DOT_PRODUCT"))
    return wire(tree, "ShaderNodeVectorMath", dict(enumerate(vectors)), output, operation=operation)


def add_node(tree: bpy.types.NodeTree, kind: str, inputs: Any = None, **properties: Any) -> Any:
    """Add a node. `inputs` maps sockets, by name or index, to values or to wires."""
    node = tree.nodes.new(kind)
    for name, value in properties.items():
        setattr(node, name, value)
    for name, value in (inputs or {}).items():
        if isinstance(value, Wire):
            tree.links.new(value.socket, node.inputs[name])
        elif node.inputs[name].default_value != value:
            node.inputs[name].default_value = value
    return node


def wire(
    tree: bpy.types.NodeTree,
    kind: str,
    inputs: Any = None,
    output: int | str = 0,
    **properties: Any,
) -> Wire:
    """Add a node, and return one of its outputs."""
    return Wire(add_node(tree, kind, inputs, **properties).outputs[output])


def vector(x: Value, y: Value, z: Value) -> Wire:
    tree = next(each.tree for each in (x, y, z) if isinstance(each, Wire))
    return wire(tree, "ShaderNodeCombineXYZ", dict(enumerate((x, y, z))))


def noise(place: Wire, width_m: float, detail: float, roughness: float = 0.55) -> Wire:
    """Return solid noise around 0. It has no projection, so no slope can stretch it."""
    pattern = {"Vector": place, "Scale": 1 / width_m, "Detail": detail, "Roughness": roughness}
    return wire(place.tree, "ShaderNodeTexNoise", pattern) - 0.5


def arrange(tree: bpy.types.NodeTree) -> None:
    """Put each node one column left of those that it feeds. Nodes must be in order of flow."""
    fed: dict[str, list[str]] = defaultdict(list)
    for link in tree.links:
        fed[link.from_node.name].append(link.to_node.name)
    columns: dict[str, int] = {}
    places: list[int] = []
    for node in reversed(tree.nodes[:]):
        column = max((columns[name] for name in fed[node.name]), default=-1) + 1
        places[:0] = -220 * column, -300 * list(columns.values()).count(column)
        columns[node.name] = column
    # One by one, each move would make Blender check the whole tree.
    tree.nodes.foreach_set("location", places)


def empty_shader_tree(owner: bpy.types.Material | bpy.types.World) -> bpy.types.NodeTree:
    # From Blender 5, the tree is always there and the switch warns.
    if owner.node_tree is None:
        owner.use_nodes = True
    owner.node_tree.nodes.clear()
    return owner.node_tree


def geometry_tree(name: str, **inputs: str) -> tuple[bpy.types.NodeTree, dict[str, Wire]]:
    """Start a group from geometry to geometry. `inputs` are more sockets, by name and type."""
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kinds = {"Geometry": "Geometry", **inputs}
    for label, kind in kinds.items():
        tree.interface.new_socket(label, in_out="INPUT", socket_type=f"NodeSocket{kind}")
    sockets = add_node(tree, "NodeGroupInput").outputs
    return tree, {label: Wire(sockets[label]) for label in kinds}


def finish_geometry(result: Wire) -> bpy.types.NodeTree:
    add_node(result.tree, "NodeGroupOutput", {0: result})
    arrange(result.tree)
    return result.tree


def named(tree: bpy.types.NodeTree, name: str | Wire, kind: str = "FLOAT") -> Wire:
    """Return an attribute, in a tree of Geometry Nodes."""
    return wire(tree, "GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)


def store(geometry: Wire, name: str, value: Wire, kind: str = "FLOAT") -> Wire:
    inputs = {"Geometry": geometry, "Name": name, "Value": value}
    return wire(geometry.tree, "GeometryNodeStoreNamedAttribute", inputs, data_type=kind)


def join(*geometries: Wire) -> Wire:
    tree = geometries[0].tree
    node = add_node(tree, "GeometryNodeJoinGeometry")
    for each in geometries:
        tree.links.new(each.socket, node.inputs[0])
    return Wire(node.outputs[0])


def choose(condition: Wire, otherwise: Any, chosen: Any, kind: str = "GEOMETRY") -> Wire:
    """Return one of two inputs. Blender does not work the other out."""
    inputs = {0: condition, 1: otherwise, 2: chosen}
    given = {key: value for key, value in inputs.items() if value is not None}
    return wire(condition.tree, "GeometryNodeSwitch", given, input_type=kind)
