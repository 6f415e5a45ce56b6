"""Extends a map to the horizon: with open sea beyond an edge in the sea, or else mirrored."""

import bpy
import numpy as np

from ...generators.algorithms.mesh.geometry import Geometry, lattice_quads
from ...generators.core.srgb import parse, to_linear
from ...generators.ecology.colour.settings import ColourSettings
from ...generators.views.framing.scenery import Scenery
from ...generators.views.waters import HORIZON, open_sides
from ..data.nodes import finish_geometry, geometry_tree, join, named_attribute, wire
from ..data.parts import ROLE, find_modifier

_MODIFIER = "Orogen Backdrop"
_RINGS = 5


def backdrop_geometry(scenery: Scenery, palette: ColourSettings, downwind: np.ndarray) -> Geometry:
    """Return quads of open sea, and a loose vertex for each copy of the map.

    A vertex's attribute `mirror` is its copy's scale: -1 on each axis that is mirrored.
    """
    grid = scenery.grid
    sides = open_sides(scenery.height, grid.sea_level_m)[::-1]
    steps, lines = [], []
    for (low, high), side_m in zip(sides, (grid.width_m, grid.length_m), strict=True):
        # If one end of this axis is open sea, a single mirrored copy ends in sea again.
        rings = 1 if low or high else _RINGS
        steps.append(np.arange(0 if low else -rings, 1 if high else rings + 1))
        ends = (steps[-1][[0, -1]] + [-0.5, 0.5]) * side_m
        lines.append(np.r_[-HORIZON * grid.size_m, ends, HORIZON * grid.size_m])
    tiles = np.array([(x, y, 0) for x in steps[0] for y in steps[1] if x or y]).reshape(-1, 3)
    corners = np.array([(x, y, grid.sea_level_m or 0) for y in lines[1] for x in lines[0]])
    quads = np.delete(lattice_quads(4, 4), 4, 0)[: 8 * sides.any()]
    vertices = np.r_[corners, tiles * [grid.width_m, grid.length_m, 0]]
    everywhere = np.ones((len(vertices), 1))
    attributes = {
        "mirror": np.r_[0 * corners, 1.0 - 2 * (tiles % 2)],
        "swell": everywhere * np.r_[downwind, 0],
        "exposure": everywhere[:, 0],
    }
    attributes |= dict.fromkeys(("depth", "shore"), 1000 * everywhere[:, 0])
    return Geometry(
        vertices, quads, everywhere * to_linear(parse(palette.deep_water)), attributes=attributes
    )


def instance_mirrored(backdrop: bpy.types.Object, originals: list[bpy.types.Object]) -> None:
    """Instance objects at the backdrop's loose vertices."""
    tree, given = geometry_tree(backdrop.name)
    sources = [
        wire(tree, "GeometryNodeObjectInfo", {"Object": each, "As Instance": True}, "Geometry")
        for each in originals
    ]
    mirror = named_attribute(tree, "mirror", "FLOAT_VECTOR")
    inputs = {"Points": given["Geometry"], "Selection": mirror.xyz()[2], "Scale": mirror}
    copies = wire(tree, "GeometryNodeInstanceOnPoints", {**inputs, "Instance": join(*sources)})
    result = join(given["Geometry"], copies)
    tree[ROLE] = "backdrop"
    modifier = find_modifier(backdrop, _MODIFIER, lambda each: each.get(ROLE) == "backdrop")
    modifier = modifier or backdrop.modifiers.new(_MODIFIER, "NODES")
    former, modifier.node_group = modifier.node_group, finish_geometry(result)
    if former and not former.users:
        bpy.data.node_groups.remove(former)
        tree.name = backdrop.name
