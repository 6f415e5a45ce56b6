"""The node trees that stand a kind's models on its points."""

import bpy

from ....generators.assets.plants.models import DETAILS
from ....generators.views.plant_models import PART
from ...data.instancers import CHOICE_INPUTS, choice_tree, own_models, users_models
from ...data.nodes import choose, finish_geometry, geometry_tree, named, vector, wire
from ...data.parts import shared_group, stored_as


@stored_as("props")
def props_tree(name: str) -> bpy.types.NodeTree:
    tree, given = geometry_tree(name, **CHOICE_INPUTS, Year="Int")
    part = named(tree, PART, "INT")
    parts = {"Geometry": given["Model"], "Attribute": part}
    last_part = wire(tree, "GeometryNodeAttributeStatistic", parts, "Max", domain="FACE")
    # The sheet may be a species', which has coarser models too.
    coarser = {"Geometry": given["Model"], "Selection": part.math("MODULO", DETAILS) > 0}
    sheet = wire(tree, "GeometryNodeDeleteGeometry", coarser, domain="FACE")
    theirs, count = users_models(given)
    inputs = {
        "Points": given["Geometry"],
        "Selection": named(tree, "year") < given["Year"] + 0.5,
        "Instance": choose((last_part > 0) * (count < 1), theirs, own_models(sheet)),
        "Pick Instance": True,
        # Blender takes it modulo the number of models.
        "Instance Index": named(tree, "variant"),
        "Rotation": vector(named(tree, "pitch"), 0, named(tree, "yaw")),
        "Scale": named(tree, "scale", "FLOAT_VECTOR"),
    }
    return finish_geometry(wire(tree, "GeometryNodeInstanceOnPoints", inputs))


def kind_tree(name: str) -> bpy.types.NodeTree:
    tree, inputs = choice_tree(name)
    group = shared_group(props_tree)
    return finish_geometry(
        wire(tree, "GeometryNodeGroup", inputs, node_tree=group, name="Instances")
    )
