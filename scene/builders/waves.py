"""Faceted waves, which move the sea's own vertices."""

import bpy

from ..data.nodes import finish_geometry, geometry_tree, named, noise, vector, wire
from ..data.parts import ROLE, find_modifier, shared_group, stored_as

_MODIFIER = "Orogen Waves"


@stored_as("waves")
def _waves_tree(name: str) -> bpy.types.NodeTree:
    tree, given = geometry_tree(name)
    seconds = wire(tree, "GeometryNodeInputSceneTime", output="Seconds")
    place, height_m = wire(tree, "GeometryNodeInputPosition"), named(tree, "wave_height")
    downwind = place.math("DOT_PRODUCT", named(tree, "swell", "FLOAT_VECTOR"))
    own = wire(tree, "ShaderNodeTexWhiteNoise", {"Vector": place})
    rise = (downwind * 0.11 - seconds * 1.4 + 4 * own + 8 * noise(place, 120, 0)).math("SINE")
    moved = {"Geometry": given["Geometry"], "Offset": vector(0, 0, rise * height_m)}
    return finish_geometry(wire(tree, "GeometryNodeSetPosition", moved))


def set_waves(sea: bpy.types.Object, faceted: bool) -> None:
    modifier = find_modifier(sea, _MODIFIER, lambda tree: tree.get(ROLE) == _waves_tree.role)
    if faceted and not modifier:
        sea.modifiers.new(_MODIFIER, "NODES").node_group = shared_group(_waves_tree)
    elif modifier and not faceted:
        sea.modifiers.remove(modifier)
