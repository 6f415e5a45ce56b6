"""Builds node trees from arithmetic, and lays them out so that an artist can read them."""

from collections import defaultdict
from typing import Any, TypeAlias

import bpy

Value: TypeAlias = "Wire | float | tuple[float, ...]"
_VECTOR_TYPES = ("VECTOR", "RGBA")
# The height of a row of a node, and the room between nodes, in the editor's units.
_ROW, _GAP = 23, 30
# The rows of a node's header and buttons, where they are not about four.
_OWN_ROWS = {"MATH": 3.5, "VECT_MATH": 2.5, "TEX_IMAGE": 10, "TEX_WAVE": 5, "TEX_VORONOI": 6}


class Wire:
    """An output socket. Arithmetic on it adds math nodes, for vectors if either side is one."""

    def __init__(self, socket: bpy.types.NodeSocket) -> None:
        self.socket, self.tree = socket, socket.id_data

    def math(self, operation: str, *others: Value) -> "Wire":
        """Add a Math or Vector Math node with this as its first operand."""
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

    def smoothstep(self, low: Value, high: Value, start: Value = 0, end: Value = 1) -> "Wire":
        """Interpolate from `start` at `low` to `end` at `high`, and clamp outside that range."""
        inputs = dict(enumerate((self, low, high, start, end)))
        return wire(self.tree, "ShaderNodeMapRange", inputs, interpolation_type="SMOOTHSTEP")

    def mix(self, at_zero: Value, at_one: Value) -> "Wire":
        """Use this as the factor of a linear interpolation from `at_zero` to `at_one`."""
        if _is_vector(at_zero) or _is_vector(at_one):
            inputs = {0: self, 4: at_zero, 5: at_one}
            return wire(self.tree, "ShaderNodeMix", inputs, 1, data_type="VECTOR")
        return wire(self.tree, "ShaderNodeMix", {0: self, 2: at_zero, 3: at_one})

    def xyz(self) -> list["Wire"]:
        """Separate a vector into its three components."""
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
    """Combine three components, of which at least one is a wire."""
    tree = next(each.tree for each in (x, y, z) if isinstance(each, Wire))
    return wire(tree, "ShaderNodeCombineXYZ", dict(enumerate((x, y, z))))


def noise(position: Wire, width_m: float, detail: float, roughness: float = 0.55) -> Wire:
    """Return fractal 3D noise from about -0.5 to 0.5, with features `width_m` across.

    It needs no UV projection, so steep slopes do not stretch it.
    """
    pattern = {"Vector": position, "Scale": 1 / width_m, "Detail": detail, "Roughness": roughness}
    return wire(position.tree, "ShaderNodeTexNoise", pattern) - 0.5


def node_size(node: bpy.types.Node) -> tuple[float, float]:
    """Return a node's width and at least its height, which Blender knows only once it is drawn."""
    inputs = [each for each in node.inputs if each.enabled and not each.hide]
    spelt_out = sum(e.type == "VECTOR" and not (e.is_linked or e.hide_value) for e in inputs)
    rows = len(inputs) + 3 * spelt_out + sum(each.enabled for each in node.outputs)
    return node.width, _ROW * (rows + _OWN_ROWS.get(node.type, 4))


def arrange(tree: bpy.types.NodeTree) -> None:
    """Put each node one column left of those that it feeds, and level with them if there is room.

    Nodes must be in topological order.
    """
    fed: dict[str, list[str]] = defaultdict(list)
    for link in tree.links:
        fed[link.from_node.name].append(link.to_node.name)
    numbers: dict[str, int] = {}
    columns: dict[int, list[bpy.types.Node]] = defaultdict(list)
    for node in reversed(tree.nodes[:]):
        numbers[node.name] = max((numbers[name] for name in fed[node.name]), default=-1) + 1
        columns[numbers[node.name]].insert(0, node)
    places: dict[str, tuple[float, float]] = {}
    x = 0.0
    for number in sorted(columns):
        column, free = columns[number], 0.0
        x -= max(node.width for node in column) + 2 * _GAP
        wanted = {e.name: max((places[n][1] for n in fed[e.name]), default=0) for e in column}
        for node in sorted(column, key=lambda each: -wanted[each.name]):
            places[node.name] = x, min(wanted[node.name], free)
            free = places[node.name][1] - node_size(node)[1] - _GAP
    # Set all locations at once, since each single move makes Blender validate the tree.
    tree.nodes.foreach_set("location", [each for node in tree.nodes for each in places[node.name]])


def empty_shader_tree(owner: bpy.types.Material | bpy.types.World) -> bpy.types.NodeTree:
    """Return the node tree of a material or world, with all nodes removed."""
    # From Blender 5, the tree always exists and `use_nodes` is deprecated.
    if owner.node_tree is None:
        owner.use_nodes = True
    owner.node_tree.nodes.clear()
    return owner.node_tree


def geometry_tree(name: str, **inputs: str) -> tuple[bpy.types.NodeTree, dict[str, Wire]]:
    """Start a Geometry Nodes group, and return it with a wire for each of its inputs.

    It has a Geometry input and output. `inputs` adds more inputs, as name=socket type.
    """
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kinds = {"Geometry": "Geometry", **inputs}
    for label, kind in kinds.items():
        tree.interface.new_socket(label, in_out="INPUT", socket_type=f"NodeSocket{kind}")
    sockets = add_node(tree, "NodeGroupInput").outputs
    return tree, {label: Wire(sockets[label]) for label in kinds}


def finish_geometry(result: Wire) -> bpy.types.NodeTree:
    """Connect the group's output, lay out its nodes and return it."""
    add_node(result.tree, "NodeGroupOutput", {0: result})
    arrange(result.tree)
    return result.tree


def named_attribute(tree: bpy.types.NodeTree, name: str | Wire, kind: str = "FLOAT") -> Wire:
    """Add a Named Attribute node to a Geometry Nodes tree."""
    return wire(tree, "GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)


def store_attribute(geometry: Wire, name: str, value: Wire, kind: str = "FLOAT") -> Wire:
    """Add a Store Named Attribute node on the point domain."""
    inputs = {"Geometry": geometry, "Name": name, "Value": value}
    return wire(geometry.tree, "GeometryNodeStoreNamedAttribute", inputs, data_type=kind)


def join(*geometries: Wire) -> Wire:
    """Add a Join Geometry node."""
    tree = geometries[0].tree
    node = add_node(tree, "GeometryNodeJoinGeometry")
    for each in geometries:
        tree.links.new(each.socket, node.inputs[0])
    return Wire(node.outputs[0])


def switch(condition: Wire, if_false: Any, if_true: Any, kind: str = "GEOMETRY") -> Wire:
    """Add a Switch node. Blender evaluates only the input that is selected; None stays empty."""
    inputs = {0: condition, 1: if_false, 2: if_true}
    given = {key: value for key, value in inputs.items() if value is not None}
    return wire(condition.tree, "GeometryNodeSwitch", given, input_type=kind)
