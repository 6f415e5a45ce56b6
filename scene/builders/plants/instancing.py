"""The node group that stands a species' models on its points."""

import bpy

from ....generators.assets.plants.models import DETAILS, VARIANTS
from ....generators.views.plant_models import PART
from ...data.instancers import CHOICE_INPUTS, own_models, users_models
from ...data.nodes import (
    Wire,
    add_node,
    choose,
    finish_geometry,
    geometry_tree,
    join,
    named,
    store,
    vector,
    wire,
)
from ...data.parts import shared_group, stored_as
from ..materials.plants import TINT
from .nearby import NEARBY_INPUTS, SOIL, nearby_plants_tree

# In multiples of the input `Detail Distance`: where each coarser model takes over.
_COARSER_FROM = (1, 4)


def _points(given: dict[str, Wire], camera: Wire, has_camera: Wire) -> Wire:
    """Return the placed points, thinned in the viewport, and those that fill in near the camera."""
    tree, share = camera.tree, given["Viewport Share"]
    viewport, points = wire(tree, "GeometryNodeIsViewport"), given["Geometry"]
    index = wire(tree, "GeometryNodeInputIndex")
    drawn = ((index + 1) * share).math("FLOOR") > (index * share).math("FLOOR")
    placed = {"Mesh": points, "Selection": (1 - viewport).math("MAXIMUM", drawn)}
    placed_points = wire(tree, "GeometryNodeMeshToPoints", placed)
    inputs = {name: given[name] for name in NEARBY_INPUTS} | {
        "Geometry": given["Terrain"],
        "Camera": camera,
    }
    nearby = wire(tree, "GeometryNodeGroup", inputs, node_tree=shared_group(nearby_plants_tree))
    wanted = (
        has_camera
        * (given["Density"] > 0)
        * (1 - viewport).math("MAXIMUM", given["Nearby In Viewport"])
    )
    return join(choose(wanted, None, nearby), placed_points)


@stored_as("instances")
def instances_tree(name: str) -> bpy.types.NodeTree:
    kinds = CHOICE_INPUTS | {"Terrain": "Geometry", "Viewport Share": "Float"}
    kinds |= {"Nearby In Viewport": "Bool", "Detail Distance": "Float", "Usual Soil": "Vector"}
    tree, given = geometry_tree(name, **kinds, Tint="Float", **NEARBY_INPUTS)
    lens = {"Object": wire(tree, "GeometryNodeInputActiveCamera")}
    seen = add_node(tree, "GeometryNodeObjectInfo", lens, transform_space="RELATIVE")
    camera = Wire(seen.outputs["Location"])
    # Without a camera, the node gives zeros.
    has_camera = camera.math("LENGTH") > 0
    tint = (named(tree, SOIL, "FLOAT_VECTOR") / given["Usual Soil"] - 1).math(
        "MINIMUM", 0.5
    ) * given["Tint"]
    points = store(_points(given, camera, has_camera), TINT, tint, "FLOAT_VECTOR")

    yaw, scale = named(tree, "yaw"), named(tree, "scale")
    chance = (yaw * 1000).math("FRACT")
    away = wire(tree, "GeometryNodeInputPosition").math("DISTANCE", camera) / (
        scale * given["Detail Distance"]
    )
    detail = has_camera.mix(DETAILS - 1, (away > _COARSER_FROM[0]) + (away > _COARSER_FROM[1]))
    parts = {"Geometry": given["Model"], "Attribute": named(tree, PART, "INT")}
    last_part = wire(tree, "GeometryNodeAttributeStatistic", parts, "Max", domain="FACE")
    theirs, count = users_models(given)
    is_own = (last_part > 0) * (count < 1)
    index = choose(
        is_own,
        (chance * count).math("FLOOR"),
        (chance * VARIANTS).math("FLOOR") * DETAILS + detail,
        "FLOAT",
    )
    inputs = {
        "Points": points,
        "Instance": choose(is_own, theirs, own_models(given["Model"])),
        "Pick Instance": True,
        "Instance Index": index,
        "Rotation": vector(0, 0, yaw),
        "Scale": scale,
    }
    return finish_geometry(wire(tree, "GeometryNodeInstanceOnPoints", inputs))
