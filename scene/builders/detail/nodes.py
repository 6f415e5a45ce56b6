"""The shared node groups that fit a terrain, its water and its plants to the patch of fine land.

They change no stored mesh. With an empty patch, each passes its geometry on untouched.
"""

import bpy

from ....generators.views.detail_boxes.patch import ANCHORS, BARREN, PART, RISE, SEAM, TINT, WEIGHTS
from ....generators.views.land import attribute_name
from ...data.meshes import COLOUR_ATTRIBUTE
from ...data.nodes import (
    Value,
    Wire,
    add_node,
    finish_geometry,
    geometry_tree,
    join,
    named_attribute,
    store_attribute,
    switch,
    vector,
    wire,
)
from ...data.parts import stored_as
from ..points.record import BY_HAND

# The patch's loose vertices list the terrain's faces that it replaces. Such a vertex has a face's
# index for its x, and this attribute says what becomes of the faces whose indices are nearest.
MARK, KEPT, REPLACED = "orogen_detail_mark", 1, 2
_HOLE = "orogen_detail_hole"
# The colours of overlays and of the canvas for painting, which the patch takes from the terrain.
_VIEWPORT_COLOURS = ("orogen_overlay", "orogen_canvas")
_ABOVE_ALL_M = 1e5


def _count(geometry: Wire, what: str) -> Wire:
    return wire(geometry.tree, "GeometryNodeAttributeDomainSize", {0: geometry}, f"{what} Count")


def _at_index(geometry: Wire, value: Wire, index: Wire, kind: str) -> Wire:
    inputs = {"Geometry": geometry, "Value": value, "Index": index}
    return wire(geometry.tree, "GeometryNodeSampleIndex", inputs, data_type=kind)


def _delete(geometry: Wire, selection: Wire, domain: str) -> Wire:
    inputs = {"Geometry": geometry, "Selection": selection}
    return wire(geometry.tree, "GeometryNodeDeleteGeometry", inputs, domain=domain)


def _without(geometry: Wire, *names: str) -> Wire:
    for name in names:
        inputs = {"Geometry": geometry, "Name": name}
        geometry = wire(geometry.tree, "GeometryNodeRemoveAttribute", inputs)
    return geometry


def _with_first_material(geometry: Wire) -> Wire:
    """Give the patch's faces the object's first material, even if the user has replaced it."""
    inputs = {"Geometry": geometry, "Selection": named_attribute(geometry.tree, PART) > 0}
    return wire(geometry.tree, "GeometryNodeSetMaterialIndex", inputs | {"Material Index": 0})


def _anchored(patch: Wire, land: Wire) -> Wire:
    """Lay the patch on the terrain as it is now, with any sculpting and vertex paint."""
    tree = patch.tree
    anchors, weights = (named_attribute(tree, n, "FLOAT_VECTOR").xyz() for n in (ANCHORS, WEIGHTS))

    def from_land(value: Wire) -> Wire:
        a, b, c = (
            _at_index(land, value, index, "FLOAT_VECTOR") * weight
            for index, weight in zip(anchors, weights, strict=True)
        )
        return a + b + c

    place = from_land(wire(tree, "GeometryNodeInputPosition"))
    moved = {"Geometry": patch, "Position": place + vector(0, 0, named_attribute(tree, RISE))}
    patch = wire(tree, "GeometryNodeSetPosition", moved)
    colour = from_land(named_attribute(tree, COLOUR_ATTRIBUTE, "FLOAT_VECTOR"))
    colour = (colour + named_attribute(tree, TINT, "FLOAT_VECTOR")).math("MAXIMUM", 0)
    patch = store_attribute(patch, COLOUR_ATTRIBUTE, colour, "FLOAT_COLOR")
    for name in _VIEWPORT_COLOURS:
        colour = named_attribute(tree, name, "FLOAT_VECTOR")
        first = {"Geometry": land, "Value": Wire(colour.socket.node.outputs["Exists"])}
        exists = wire(tree, "GeometryNodeSampleIndex", first, data_type="BOOLEAN")
        patch = switch(
            exists, patch, store_attribute(patch, name, from_land(colour), "FLOAT_COLOR")
        )
    return _without(patch, ANCHORS, WEIGHTS, RISE, TINT, BARREN, MARK)


def _with_hole(land: Wire, marks: Wire) -> Wire:
    """Delete the faces that are replaced, and flag the vertices around them."""
    tree = land.tree
    place = vector(wire(tree, "GeometryNodeInputIndex"), 0, 0)
    nearest = wire(tree, "GeometryNodeSampleNearest", {"Geometry": marks, "Sample Position": place})
    is_replaced = _at_index(marks, named_attribute(tree, MARK), nearest, "FLOAT") > KEPT + 0.5
    inputs = {"Geometry": land, "Name": _HOLE, "Value": is_replaced}
    land = wire(tree, "GeometryNodeStoreNamedAttribute", inputs, data_type="BOOLEAN", domain="FACE")
    hole = named_attribute(tree, _HOLE, "BOOLEAN")
    return _without(_delete(store_attribute(land, SEAM, hole, "BOOLEAN"), hole, "FACE"), _HOLE)


@stored_as("detail land")
def land_tree(name: str) -> bpy.types.NodeTree:
    tree, given = geometry_tree(name, Patch="Geometry", Vertices="Int", Faces="Int", Weld="Float")
    land = given["Geometry"]
    inputs = {"Geometry": given["Patch"], "Selection": named_attribute(tree, MARK) > 0}
    marks, patch = map(Wire, add_node(tree, "GeometryNodeSeparateGeometry", inputs).outputs)
    seam = {
        "Geometry": join(_anchored(patch, land), _with_hole(land, marks)),
        "Selection": named_attribute(tree, SEAM, "BOOLEAN"),
        "Distance": given["Weld"],
    }
    welded = _with_first_material(wire(tree, "GeometryNodeMergeByDistance", seam))
    # The patch knows the terrain's vertices and faces by their indices.
    misfit = (_count(land, "Point") - given["Vertices"]).math("ABSOLUTE")
    misfit += (_count(land, "Face") - given["Faces"]).math("ABSOLUTE")
    applies = (misfit < 0.5) * (_count(given["Patch"], "Face") > 0)
    return finish_geometry(switch(applies, land, _without(welded, SEAM, PART)))


def _on_patch(patch: Wire, value: Wire) -> Wire:
    """Return the patch's value straight above or below, or zeros where it is not."""
    # The shift keeps a ray off the patch's own edges, between whose faces it could slip.
    start = wire(patch.tree, "GeometryNodeInputPosition") * (1, 1, 0) + (3e-3, 7e-3, _ABOVE_ALL_M)
    ray: dict[str, Value] = {"Target Geometry": patch, "Attribute": value, "Source Position": start}
    ray["Ray Length"] = 2 * _ABOVE_ALL_M
    return wire(patch.tree, "GeometryNodeRaycast", ray, "Attribute", data_type="FLOAT_VECTOR")


@stored_as("detail water")
def water_tree(name: str) -> bpy.types.NodeTree:
    tree, given = geometry_tree(name, Patch="Geometry", Water="Geometry")
    water, patch = given["Geometry"], given["Patch"]
    is_within = _on_patch(patch, vector(named_attribute(tree, PART), 0, 0)).xyz()[0] > 1.5
    both = _with_first_material(join(given["Water"], _delete(water, is_within, "FACE")))
    return finish_geometry(switch(_count(patch, "Face") > 0, water, _without(both, PART)))


@stored_as("detail plants")
def plants_tree(name: str) -> bpy.types.NodeTree:
    tree, given = geometry_tree(name, Patch="Geometry", Steepest="Float")
    points, patch = given["Geometry"], given["Patch"]
    # A species may stand on steeper ground than most.
    slope, depth = (named_attribute(tree, attribute_name(n)) for n in ("slope", "water_depth"))
    is_unfit = (slope > given["Steepest"]).math("MAXIMUM", depth > 0)
    wanted = vector(named_attribute(tree, BARREN) * is_unfit, 0, named_attribute(tree, RISE))
    barren, _, rise = _on_patch(patch, wanted).xyz()
    barren *= 1 - named_attribute(tree, BY_HAND)
    moved = {"Geometry": _delete(points, barren > 0.5, "POINT"), "Offset": vector(0, 0, rise)}
    stood = wire(tree, "GeometryNodeSetPosition", moved)
    return finish_geometry(switch(_count(patch, "Face") > 0, points, stood))
