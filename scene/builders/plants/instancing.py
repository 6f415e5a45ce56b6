"""The shared node group that instances a species' models on its points.

Each point gets a random variant, and a level of detail by its distance from the active camera
divided by its scale. Without a camera, all get the coarsest.
"""

import bpy

from ....generators.assets.plants.models import DETAILS, VARIANTS
from ....generators.views.plant_models import PART
from ...data.instancers import MODEL_INPUTS, split_sheet, users_models
from ...data.nodes import (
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
from ...data.parts import shared_group, stored_as
from ..materials.plants import TINT
from ..points.record import BY_HAND
from .nearby import NEARBY_INPUTS, SOIL, nearby_plants_tree

# The distances at which each coarser model takes over, in multiples of `Detail Distance`.
_LOD_THRESHOLDS = (1, 4)


def _points(given: dict[str, Wire], camera: Wire, has_camera: Wire) -> Wire:
    """Return the stored points, thinned in the viewport, plus those added near the camera."""
    tree, share = camera.tree, given["Viewport Share"]
    viewport, points = wire(tree, "GeometryNodeIsViewport"), given["Geometry"]
    index = wire(tree, "GeometryNodeInputIndex")
    drawn = ((index + 1) * share).math("FLOOR") > (index * share).math("FLOOR")
    drawn = drawn.math("MAXIMUM", named_attribute(tree, BY_HAND))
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
    return join(switch(wanted, None, nearby), placed_points)


@stored_as("instances")
def instances_tree(name: str) -> bpy.types.NodeTree:
    kinds = MODEL_INPUTS | {"Terrain": "Geometry", "Viewport Share": "Float"}
    kinds |= {"Nearby In Viewport": "Bool", "Detail Distance": "Float", "Usual Soil": "Vector"}
    tree, given = geometry_tree(name, **kinds, Tint="Float", **NEARBY_INPUTS)
    active_camera = {"Object": wire(tree, "GeometryNodeInputActiveCamera")}
    camera_info = add_node(
        tree, "GeometryNodeObjectInfo", active_camera, transform_space="RELATIVE"
    )
    camera = Wire(camera_info.outputs["Location"])
    # Without a camera, the node gives zeros.
    has_camera = camera.math("LENGTH") > 0
    tint = (named_attribute(tree, SOIL, "FLOAT_VECTOR") / given["Usual Soil"] - 1).math(
        "MINIMUM", 0.5
    ) * given["Tint"]
    points = store_attribute(_points(given, camera, has_camera), TINT, tint, "FLOAT_VECTOR")

    yaw, scale = named_attribute(tree, "yaw"), named_attribute(tree, "scale")
    random = (yaw * 1000).math("FRACT")
    relative_distance = wire(tree, "GeometryNodeInputPosition").math("DISTANCE", camera) / (
        scale * given["Detail Distance"]
    )
    detail = has_camera.mix(
        DETAILS - 1,
        (relative_distance > _LOD_THRESHOLDS[0]) + (relative_distance > _LOD_THRESHOLDS[1]),
    )
    parts = {"Geometry": given["Model"], "Attribute": named_attribute(tree, PART, "INT")}
    last_part = wire(tree, "GeometryNodeAttributeStatistic", parts, "Max", domain="FACE")
    custom, count = users_models(given)
    is_own = (last_part > 0) * (count < 1)
    index = switch(
        is_own,
        (random * count).math("FLOOR"),
        (random * VARIANTS).math("FLOOR") * DETAILS + detail,
        "FLOAT",
    )
    inputs = {
        "Points": points,
        "Instance": switch(is_own, custom, split_sheet(given["Model"])),
        "Pick Instance": True,
        "Instance Index": index,
        "Rotation": vector(0, 0, yaw),
        "Scale": scale,
    }
    return finish_geometry(wire(tree, "GeometryNodeInstanceOnPoints", inputs))
