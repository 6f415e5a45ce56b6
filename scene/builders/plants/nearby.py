"""The shared node group that adds, near the camera, the plants that the scatter limit left out.

Candidates lie on a jittered grid that is fixed to the land, so they stay put as the camera moves:

    spacing = max(sqrt(10000 / Density), 2 * Reach / 1100)   [m]
    P(keep) = (abundance / FULL)^2 * fade
    scale   = Size * exp(Unevenness * u),   u uniform from -1.7 to 1.7

`fade` falls smoothly from 1 at 0.3 * Reach from the camera to 0 at Reach. A candidate is dropped if
it is off the terrain, on a slope above Steepest (degrees), less than Freeboard (m) above the water,
or within Clearance (m) of the camera. The fade and the range of u were set by eye.
"""

import bpy

from ....generators.ecology.scatter.stage import ABUNDANCE_PEAK, HECTARE_M2
from ....generators.views.land import BED, attribute_name
from ...data.meshes import COLOUR_ATTRIBUTE
from ...data.nodes import (
    Wire,
    add_node,
    finish_geometry,
    geometry_tree,
    named_attribute,
    store_attribute,
    switch,
    vector,
    wire,
)
from ...data.parts import stored_as

SOIL = "soil"
NEARBY_INPUTS = {
    "Abundance": "String",
    # Plants per hectare where the abundance is full.
    "Density": "Float",
    **dict.fromkeys(("Reach", "Cell", "Size", "Unevenness", "Freeboard", "Steepest"), "Float"),
    # The radius around the camera that stays free of plants, which would block its view.
    "Clearance": "Float",
    "Seed": "Int",
}
_MAX_CELLS_ACROSS = 1100


def _jittered_grid(given: dict[str, Wire], spacing: Wire) -> tuple[Wire, list[Wire]]:
    """Return one point in each grid cell around the camera, and three random numbers for it."""
    tree = spacing.tree
    half = (given["Reach"] / spacing).math("CEIL")
    sizes = {
        "Size X": 2 * half,
        "Size Y": 2 * half,
        "Vertices X": 2 * half + 1,
        "Vertices Y": 2 * half + 1,
    }
    middle = (given["Camera"] / spacing).math("FLOOR") * (1, 1, 0)
    lattice = wire(
        tree, "GeometryNodeMeshToPoints", {"Mesh": wire(tree, "GeometryNodeMeshGrid", sizes)}
    )
    position = wire(tree, "GeometryNodeInputPosition")
    cell = (position + middle + 0.5).math("FLOOR")
    jitter = wire(
        tree, "ShaderNodeTexWhiteNoise", {"Vector": cell + vector(0, 0, given["Seed"])}, "Color"
    )
    moved = {
        "Geometry": lattice,
        "Position": (cell + 0.1 + 0.8 * jitter) * vector(spacing, spacing, 0),
    }
    cell = (position / spacing).math("FLOOR") + vector(0.5, 0, given["Seed"])
    return wire(tree, "GeometryNodeSetPosition", moved), wire(
        tree, "ShaderNodeTexWhiteNoise", {"Vector": cell}, "Color"
    ).xyz()


def _select(geometry: Wire, selection: Wire, domain: str = "POINT") -> Wire:
    inputs = {"Geometry": geometry, "Selection": selection}
    return wire(geometry.tree, "GeometryNodeSeparateGeometry", inputs, domain=domain)


@stored_as("nearby plants")
def nearby_plants_tree(name: str) -> bpy.types.NodeTree:
    tree, given = geometry_tree(name, Camera="Vector", **NEARBY_INPUTS)
    position, reach = wire(tree, "GeometryNodeInputPosition"), given["Reach"]
    away = position.math("DISTANCE", given["Camera"])
    land = _select(given["Geometry"], away < reach + 1.5 * given["Cell"])
    spacing = (
        (HECTARE_M2 / given["Density"])
        .math("SQRT")
        .math("MAXIMUM", reach * (2 / _MAX_CELLS_ACROSS))
    )
    points, (random, turn, growth) = _jittered_grid(given, spacing)

    def raycast_down(attribute: Wire) -> Wire:
        ray = {"Target Geometry": land, "Attribute": attribute, "Ray Length": 2e5}
        ray["Source Position"] = position * (1, 1, 0) + vector(
            0, 0, given["Camera"].xyz()[2] + 2 * reach + 9 * given["Cell"]
        )
        return wire(tree, "GeometryNodeRaycast", ray, "Attribute", data_type="FLOAT_VECTOR")

    freeboard = position.xyz()[2] - named_attribute(tree, attribute_name("water_level"))
    ground = raycast_down(
        vector(named_attribute(tree, given["Abundance"]), freeboard, position.xyz()[2])
    )
    hit = ground.socket.node.outputs
    abundance, above_water, z = ground.xyz()
    is_gentle = Wire(hit["Hit Normal"]).xyz()[2] > given["Steepest"].math("RADIANS").math("COSINE")
    x, y, _ = position.xyz()
    distance = vector(x, y, z).math("DISTANCE", given["Camera"])
    probability = (abundance / ABUNDANCE_PEAK).math("POWER", 2) * (distance / reach).smoothstep(
        0.3, 1, 1, 0
    )
    fits = (
        Wire(hit["Is Hit"])
        * is_gentle
        * (above_water > given["Freeboard"])
        * (distance > given["Clearance"])
    )
    points = store_attribute(
        points, "foot", vector(fits * (random < probability), 0, z), "FLOAT_VECTOR"
    )
    kept, _, z = named_attribute(tree, "foot", "FLOAT_VECTOR").xyz()
    points = wire(
        tree,
        "GeometryNodeSetPosition",
        {"Geometry": _select(points, kept), "Position": vector(x, y, z)},
    )
    points = store_attribute(
        points,
        SOIL,
        raycast_down(
            named_attribute(tree, COLOUR_ATTRIBUTE, "FLOAT_VECTOR")
            + named_attribute(tree, BED, "FLOAT_VECTOR")
        ),
        "FLOAT_VECTOR",
    )
    points = store_attribute(points, "yaw", turn * 6.2831)
    points = store_attribute(
        points,
        "scale",
        given["Size"] * (given["Unevenness"] * (3.4 * growth - 1.7)).math("EXPONENT"),
    )
    faces = add_node(tree, "GeometryNodeAttributeDomainSize", {0: land}).outputs["Face Count"]
    return finish_geometry(switch(Wire(faces) > 0, None, points))
