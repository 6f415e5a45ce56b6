"""Low-poly waves: a Geometry Nodes modifier that moves the sea's vertices up and down.

    dz = wave_height * sin(0.11 * dot(p, swell) - 1.4 * t + 4 * r + 8 * n)

p is the vertex in metres, swell the wind's direction and t the time in seconds. r is white noise
from 0 to 1, and n smooth noise 120 m across. All constants were set by eye.
"""

import bpy

from ..data.nodes import finish_geometry, geometry_tree, named_attribute, noise, vector, wire
from ..data.parts import ROLE, find_modifier, shared_group, stored_as

_MODIFIER = "Orogen Waves"


@stored_as("waves")
def _waves_tree(name: str) -> bpy.types.NodeTree:
    tree, given = geometry_tree(name)
    seconds = wire(tree, "GeometryNodeInputSceneTime", output="Seconds")
    position, height_m = (
        wire(tree, "GeometryNodeInputPosition"),
        named_attribute(tree, "wave_height"),
    )
    downwind = position.math("DOT_PRODUCT", named_attribute(tree, "swell", "FLOAT_VECTOR"))
    jitter = wire(tree, "ShaderNodeTexWhiteNoise", {"Vector": position})
    rise = (downwind * 0.11 - seconds * 1.4 + 4 * jitter + 8 * noise(position, 120, 0)).math("SINE")
    moved = {"Geometry": given["Geometry"], "Offset": vector(0, 0, rise * height_m)}
    return finish_geometry(wire(tree, "GeometryNodeSetPosition", moved))


def set_waves(sea: bpy.types.Object, faceted: bool) -> None:
    """Add the modifier to a low-poly sea, or remove it from a smooth one."""
    modifier = find_modifier(sea, _MODIFIER, lambda tree: tree.get(ROLE) == _waves_tree.role)
    if faceted and not modifier:
        sea.modifiers.new(_MODIFIER, "NODES").node_group = shared_group(_waves_tree)
    elif modifier and not faceted:
        sea.modifiers.remove(modifier)
