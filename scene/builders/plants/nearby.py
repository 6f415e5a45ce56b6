"""Near the camera, adds the plants that the limit left out, by the species' abundance map.

They stand in the squares of a lattice that is fixed to the land, so none moves with the camera.
"""

import bpy

from ....generators.ecology.scatter.stage import FULL, HECTARE_M2
from ....generators.views.land import BED, attribute_name
from ...data.meshes import COLOUR_ATTRIBUTE
from ...data.nodes import (
    Wire,
    add_node,
    choose,
    finish_geometry,
    geometry_tree,
    named,
    store,
    vector,
    wire,
)
from ...data.parts import stored_as

SOIL = "soil"
NEARBY_INPUTS = {
    "Abundance": "String",
    # Per hectare, where the abundance is full.
    "Density": "Float",
    **dict.fromkeys(("Reach", "Cell", "Size", "Unevenness", "Freeboard", "Steepest"), "Float"),
    # The camera is kept this clear of plants that would fill its view.
    "Clearance": "Float",
    "Seed": "Int",
}
_MOST_SQUARES = 1100


def _spots(given: dict[str, Wire], side: Wire) -> tuple[Wire, list[Wire]]:
    """Return a point in each square around the camera, and three random numbers for it."""
    tree = side.tree
    half = (given["Reach"] / side).math("CEIL")
    sizes = {
        "Size X": 2 * half,
        "Size Y": 2 * half,
        "Vertices X": 2 * half + 1,
        "Vertices Y": 2 * half + 1,
    }
    middle = (given["Camera"] / side).math("FLOOR") * (1, 1, 0)
    lattice = wire(
        tree, "GeometryNodeMeshToPoints", {"Mesh": wire(tree, "GeometryNodeMeshGrid", sizes)}
    )
    position = wire(tree, "GeometryNodeInputPosition")
    square = (position + middle + 0.5).math("FLOOR")
    luck = wire(
        tree, "ShaderNodeTexWhiteNoise", {"Vector": square + vector(0, 0, given["Seed"])}, "Color"
    )
    moved = {"Geometry": lattice, "Position": (square + 0.1 + 0.8 * luck) * vector(side, side, 0)}
    square = (position / side).math("FLOOR") + vector(0.5, 0, given["Seed"])
    return wire(tree, "GeometryNodeSetPosition", moved), wire(
        tree, "ShaderNodeTexWhiteNoise", {"Vector": square}, "Color"
    ).parts()


def _only(geometry: Wire, selection: Wire, domain: str = "POINT") -> Wire:
    inputs = {"Geometry": geometry, "Selection": selection}
    return wire(geometry.tree, "GeometryNodeSeparateGeometry", inputs, domain=domain)


@stored_as("nearby plants")
def nearby_plants_tree(name: str) -> bpy.types.NodeTree:
    tree, given = geometry_tree(name, Camera="Vector", **NEARBY_INPUTS)
    position, reach = wire(tree, "GeometryNodeInputPosition"), given["Reach"]
    away = position.math("DISTANCE", given["Camera"])
    land = _only(given["Geometry"], away < reach + 1.5 * given["Cell"])
    side = (HECTARE_M2 / given["Density"]).math("SQRT").math("MAXIMUM", reach * (2 / _MOST_SQUARES))
    points, (luck, turn, growth) = _spots(given, side)

    def under(attribute: Wire) -> Wire:
        ray = {"Target Geometry": land, "Attribute": attribute, "Ray Length": 2e5}
        ray["Source Position"] = position * (1, 1, 0) + vector(
            0, 0, given["Camera"].parts()[2] + 2 * reach + 9 * given["Cell"]
        )
        return wire(tree, "GeometryNodeRaycast", ray, "Attribute", data_type="FLOAT_VECTOR")

    freeboard = position.parts()[2] - named(tree, attribute_name("water_level"))
    ground = under(vector(named(tree, given["Abundance"]), freeboard, position.parts()[2]))
    hit = ground.socket.node.outputs
    abundance, dryness, z = ground.parts()
    level = Wire(hit["Hit Normal"]).parts()[2] > given["Steepest"].math("RADIANS").math("COSINE")
    x, y, _ = position.parts()
    distance = vector(x, y, z).math("DISTANCE", given["Camera"])
    share = (abundance / FULL).math("POWER", 2) * (distance / reach).step(0.3, 1, 1, 0)
    fits = (
        Wire(hit["Is Hit"])
        * level
        * (dryness > given["Freeboard"])
        * (distance > given["Clearance"])
    )
    points = store(points, "foot", vector(fits * (luck < share), 0, z), "FLOAT_VECTOR")
    kept, _, z = named(tree, "foot", "FLOAT_VECTOR").parts()
    points = wire(
        tree,
        "GeometryNodeSetPosition",
        {"Geometry": _only(points, kept), "Position": vector(x, y, z)},
    )
    points = store(
        points,
        SOIL,
        under(named(tree, COLOUR_ATTRIBUTE, "FLOAT_VECTOR") + named(tree, BED, "FLOAT_VECTOR")),
        "FLOAT_VECTOR",
    )
    points = store(points, "yaw", turn * 6.2831)
    points = store(
        points,
        "scale",
        given["Size"] * (given["Unevenness"] * (3.4 * growth - 1.7)).math("EXPONENT"),
    )
    faces = add_node(tree, "GeometryNodeAttributeDomainSize", {0: land}).outputs["Face Count"]
    return finish_geometry(choose(Wire(faces) > 0, None, points))
