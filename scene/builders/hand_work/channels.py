"""Reads and writes the user's data on a mesh: attributes of every type, and vertex groups."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....generators.algorithms.mesh.geometry import Geometry
from ....generators.views.land import PREFIX, SURFACE_MAPS
from ...data.meshes import COLOUR_ATTRIBUTE, add_generated, read_values, set_positions
from ...data.nodes import finish_geometry, geometry_tree, named_attribute, store_attribute
from ...data.scratch import evaluated_mesh, unmodified_copy

GROUP = "VERTEX_GROUP"
# Goes before a group's name among the channels, since an attribute may have the same name.
_GROUP_KEY = f"{PREFIX}group "
# For each of Blender's types: the property of an element, its width, and its NumPy type.
_TYPES: dict[str, tuple[str, int, type]] = {
    "FLOAT": ("value", 1, np.float32),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT4": ("vector", 4, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color_srgb", 4, np.float32),
    "QUATERNION": ("value", 4, np.float32),
    "FLOAT4X4": ("value", 16, np.float32),
    "BOOLEAN": ("value", 1, bool),
    "INT8": ("value", 1, np.int8),
    "INT": ("value", 1, np.int32),
    "INT16_2D": ("value", 2, np.int16),
    "INT32_2D": ("value", 2, np.int32),
}
# Blender's own attributes, for topology and for what is selected or hidden in Edit Mode.
_INTERNAL = (".corner_", ".edge_verts", ".select_", ".hide_", ".vs.", ".es.", ".uv_select_")


class Channel(NamedTuple):
    """An attribute or a vertex group, with a row of `values` for each element of its domain."""

    # Blender's type of attribute, or `GROUP`.
    kind: str
    domain: str
    values: np.ndarray

    @property
    def is_interpolated(self) -> bool:
        """Tell whether a weighted mean of two values is a valid one."""
        return self.values.dtype.kind == "f" and self.kind not in ("QUATERNION", "FLOAT4X4")


Channels = dict[str, Channel]


def is_generated(name: str) -> bool:
    """Tell whether an attribute's name is one of those that Generate rewrites."""
    return name in (COLOUR_ATTRIBUTE, *SURFACE_MAPS) or name.removeprefix(".").startswith(PREFIX)


def read_channel(attribute: bpy.types.Attribute) -> Channel:
    if attribute.data_type == "STRING":
        # Blender has no bulk access to strings. They are bytes from 4.3, and text before.
        values = np.array([each.value for each in attribute.data]).reshape(-1, 1)
    else:
        values = read_values(attribute, *_TYPES[attribute.data_type])
    return Channel(attribute.data_type, attribute.domain, values)


def data_attributes(mesh: bpy.types.Mesh) -> list[bpy.types.Attribute]:
    """Return the attributes that hold data, as opposed to topology or a selection."""
    readable = (each for each in mesh.attributes if each.data_type in (*_TYPES, "STRING"))
    return [each for each in readable if not each.name.startswith(_INTERNAL)]


@contextmanager
def _numbered_groups(target: bpy.types.Object) -> Iterator[None]:
    """Rename the vertex groups for a while. Blender confuses one with an attribute of its name."""
    names = target.vertex_groups.keys()
    for number, group in enumerate(target.vertex_groups):
        group.name = f"{_GROUP_KEY}{number}"
    try:
        yield
    finally:
        for group, name in zip(target.vertex_groups, names, strict=True):
            group.name = name


def replace_generated(target: bpy.types.Object, geometry: Geometry) -> None:
    """Give a mesh new positions, colours and fields, and leave the user's data as it is."""
    mesh = target.data
    with _numbered_groups(target):
        for name in filter(is_generated, mesh.attributes.keys()):
            mesh.attributes.remove(mesh.attributes[name])
        set_positions(mesh, geometry.vertices)
        add_generated(mesh, geometry)


def _read_groups(target: bpy.types.Object) -> Channels:
    """Read the vertex groups through Geometry Nodes, which is the only way to do so in bulk."""
    if not (names := target.vertex_groups.keys()):
        return {}
    with _numbered_groups(target), unmodified_copy(target) as copy:
        tree, given = geometry_tree("")
        geometry = given["Geometry"]
        for number, group in enumerate(copy.vertex_groups):
            weights = named_attribute(tree, group.name)
            geometry = store_attribute(geometry, f"{PREFIX}{number}", weights)
        copy.modifiers.new("", "NODES").node_group = finish_geometry(geometry)
        stored = evaluated_mesh(copy).attributes
        return {
            _GROUP_KEY + name: read_channel(stored[f"{PREFIX}{number}"])._replace(kind=GROUP)
            for number, name in enumerate(names)
        }


def read_channels(target: bpy.types.Object) -> Channels:
    """Return the user's attributes and vertex groups. The UV map and sharp faces are among them."""
    found = (each for each in data_attributes(target.data) if each.name != "position")
    attributes = {each.name: read_channel(each) for each in found if not is_generated(each.name)}
    return attributes | _read_groups(target)


def _write_group(target: bpy.types.Object, name: str, weights: np.ndarray) -> None:
    write_channel(target, _GROUP_KEY, Channel("FLOAT", "POINT", weights))
    attributes = target.data.attributes
    attributes.active = attributes[_GROUP_KEY]
    with bpy.context.temp_override(object=target):
        bpy.ops.geometry.attribute_convert(mode=GROUP)
    target.vertex_groups[-1].name = name.removeprefix(_GROUP_KEY)


def write_channel(target: bpy.types.Object, name: str, channel: Channel) -> None:
    """Add an attribute or a vertex group, or overwrite the attribute of that name."""
    attributes = target.data.attributes
    if channel.kind == GROUP:
        return _write_group(target, name, channel.values)
    if (found := attributes.get(name)) and (found.data_type, found.domain) != channel[:2]:
        attributes.remove(found)
    data = (attributes.get(name) or attributes.new(name, channel.kind, channel.domain)).data
    if channel.kind == "STRING":
        for index in np.flatnonzero(np.char.str_len(channel.values)).tolist():
            data[index].value = channel.values[index, 0].item()
    else:
        part, _, dtype = _TYPES[channel.kind]
        data.foreach_set(part, np.ascontiguousarray(channel.values, dtype).ravel())


class Choices(NamedTuple):
    """Which colour attribute, UV map and vertex group are active, and which groups are locked."""

    colours: tuple[str, str]
    uv_maps: tuple[str, str]
    group: int
    locks: dict[str, bool]

    @classmethod
    def of(cls, target: bpy.types.Object) -> "Choices":
        colours, maps, groups = (
            target.data.color_attributes,
            target.data.uv_layers,
            target.vertex_groups,
        )
        rendered = next((each.name for each in maps if each.active_render), "")
        return cls(
            (colours.active_color_name, colours.default_color_name),
            (maps.active.name if maps.active else "", rendered),
            groups.active_index,
            {each.name: each.lock_weight for each in groups},
        )

    def restore(self, target: bpy.types.Object) -> None:
        colours, maps = target.data.color_attributes, target.data.uv_layers
        shown, rendered = (each if each in colours else COLOUR_ATTRIBUTE for each in self.colours)
        colours.active_color_name, colours.default_color_name = shown, rendered
        if self.uv_maps[0] in maps:
            maps.active = maps[self.uv_maps[0]]
        if self.uv_maps[1] in maps:
            maps[self.uv_maps[1]].active_render = True
        groups: Any = target.vertex_groups
        for each in groups:
            each.lock_weight = self.locks.get(each.name, False)
        if 0 <= self.group < len(groups):
            groups.active_index = self.group
