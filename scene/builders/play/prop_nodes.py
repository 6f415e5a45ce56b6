"""The node trees that instance a kind of prop's models on its points."""

import bpy

from ....generators.assets.plants.models import DETAILS
from ....generators.views.plant_models import PART
from ...data.instancers import MODEL_INPUTS, instancer_tree, split_sheet, users_models
from ...data.nodes import finish_geometry, geometry_tree, named_attribute, switch, vector, wire
from ...data.parts import shared_group, stored_as


@stored_as("props")
def props_tree(name: str) -> bpy.types.NodeTree:
    tree, given = geometry_tree(name, **MODEL_INPUTS, Year="Int")
    part = named_attribute(tree, PART, "INT")
    parts = {"Geometry": given["Model"], "Attribute": part}
    last_part = wire(tree, "GeometryNodeAttributeStatistic", parts, "Max", domain="FACE")
    # The user may have picked a species' sheet, so drop all but the finest level of detail.
    coarser = {"Geometry": given["Model"], "Selection": part.math("MODULO", DETAILS) > 0}
    sheet = wire(tree, "GeometryNodeDeleteGeometry", coarser, domain="FACE")
    custom, count = users_models(given)
    inputs = {
        "Points": given["Geometry"],
        "Selection": named_attribute(tree, "year") < given["Year"] + 0.5,
        "Instance": switch((last_part > 0) * (count < 1), custom, split_sheet(sheet)),
        "Pick Instance": True,
        # Blender takes it modulo the number of models.
        "Instance Index": named_attribute(tree, "variant"),
        "Rotation": vector(named_attribute(tree, "pitch"), 0, named_attribute(tree, "yaw")),
        "Scale": named_attribute(tree, "scale", "FLOAT_VECTOR"),
    }
    return finish_geometry(wire(tree, "GeometryNodeInstanceOnPoints", inputs))


def prop_kind_tree(name: str) -> bpy.types.NodeTree:
    """Build one kind of prop's own tree, which holds its values and calls the shared group."""
    tree, inputs = instancer_tree(name)
    group = shared_group(props_tree)
    return finish_geometry(
        wire(tree, "GeometryNodeGroup", inputs, node_tree=group, name="Instances")
    )
