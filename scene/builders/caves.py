"""A terrain's caves: a hidden mesh, which a modifier welds into holes that it cuts in the land.

The terrain's own mesh stays a complete heightfield, so sculpting and painting work as usual. The
welded result has one material and no shading seam, and nearby plants are scattered across it.
"""

import json

import bpy
import numpy as np

from ...generators.schema.caves import cave_features
from ...generators.schema.features import Feature
from ...generators.views.display import Display
from ..data.meshes import add_flags, set_geometry
from ..data.modifiers import OwnModifier
from ..data.nodes import (
    Wire,
    add_node,
    finish_geometry,
    geometry_tree,
    join,
    named_attribute,
    switch,
    wire,
)
from ..data.parts import ensure_part, remove_part
from ..data.texture import add_uv_map

WELD = OwnModifier("Orogen Caves", "Caves")
_HOLE, _SEAM, _CARVED, _FEATURES = "orogen_hole", "orogen_seam", "orogen_cave", "orogen_caves"


def _weld_tree(name: str) -> bpy.types.NodeTree:
    tree, given = geometry_tree(f"{name} Caves")
    caves = wire(
        tree,
        "GeometryNodeObjectInfo",
        None,
        "Geometry",
        name="Caves",
        label="Caves",
        transform_space="RELATIVE",
    )
    holed = {"Geometry": given["Geometry"], "Selection": named_attribute(tree, _HOLE, "BOOLEAN")}
    both = join(caves, wire(tree, "GeometryNodeDeleteGeometry", holed, domain="FACE"))
    seam = {
        "Geometry": both,
        "Selection": named_attribute(tree, _SEAM, "BOOLEAN"),
        "Distance": 0.01,
    }
    welded = wire(tree, "GeometryNodeMergeByDistance", seam, name="Weld")
    # The caves use the terrain's first material, even if the user has replaced it.
    own = {
        "Geometry": welded,
        "Selection": named_attribute(tree, _CARVED, "BOOLEAN"),
        "Material Index": 0,
    }
    welded = wire(tree, "GeometryNodeSetMaterialIndex", own)
    faces = add_node(tree, "GeometryNodeAttributeDomainSize", {0: caves}).outputs["Face Count"]
    # If the cave object is deleted or empty, cut no holes.
    return finish_geometry(switch(Wire(faces) > 0, given["Geometry"], welded))


def show_caves(
    scene: bpy.types.Scene,
    terrain: bpy.types.Object,
    display: Display,
    subset: dict[str, np.ndarray],
) -> None:
    """Create, update or remove a terrain's cave object and its weld modifier.

    `subset` has the indices of the land's elements that the terrain has, or is empty for all.
    """
    if display.caves is None:
        remove_part(scene, terrain, "caves")
        return WELD.remove(terrain)
    (geometry, seam, holes), world, land = display.caves, display.world, display.land
    caves = ensure_part(scene, terrain, "caves")
    caves.hide_viewport = caves.hide_render = True
    caves.shape_key_clear()
    set_geometry(caves.data, geometry)
    add_uv_map(caves.data, geometry, display.grid)
    add_flags(caves.data, _SEAM, "POINT", seam)
    add_flags(caves.data, _CARVED, "FACE", np.ones(len(geometry.faces), bool))
    caves.data[_FEATURES] = json.dumps(cave_features(world.arrays).get("caves", []))
    around = np.bincount(land.faces[holes].ravel(), None, len(land.vertices)) > 0
    holes = np.pad(holes, (0, len(land.triangles)))
    for name, domain, flags in ((_HOLE, "FACE", holes), (_SEAM, "POINT", around)):
        add_flags(terrain.data, name, domain, flags[subset[domain]] if subset else flags)
    is_new = WELD.find(terrain) is None
    WELD.ensure(terrain, _weld_tree)
    if is_new:
        WELD.move_to_top(terrain)
    WELD.set(terrain, "Caves", {"Object": caves})
    WELD.set(terrain, "Weld", {"Distance": max(5e-3, 2e-6 * world.grid.size_m)})


def shown_caves(terrain: bpy.types.Object) -> bpy.types.Object | None:
    """Return the object that the modifier welds in, unless a render would not show it."""
    sockets = WELD.sockets(terrain, "Caves")
    caves = sockets and WELD.find(terrain).show_render and sockets["Object"].default_value
    return caves if caves and caves.type == "MESH" and caves.data.polygons else None


def passages_of(caves: bpy.types.Object) -> list[Feature]:
    """Return the cave features that were stored on the cave mesh."""
    return json.loads(caves.data.get(_FEATURES, "[]"))
