"""What plants and props share: points whose modifier instances Orogen's models or the user's.

Orogen's models of one kind come as a "sheet": a single mesh with all variants and levels of detail
side by side.
"""

import bpy

from ...generators.views.plant_models import ORIGIN, PART
from .modifiers import OwnModifier
from .nodes import Wire, add_node, geometry_tree, named_attribute, switch, wire

INSTANCER = OwnModifier("Orogen Instances", "Model")
# The inputs through which a shared group receives the models: socket name and type.
MODEL_INPUTS = {"Model": "Geometry", "Model Rotation": "Rotation", "Model Scale": "Vector"}
MODEL_INPUTS |= {"Posed": "Bool", "Collection": "Geometry"}


def has_custom_tree(points: bpy.types.Object) -> bool:
    """Tell whether the user has replaced the modifier's tree, or removed its Instances node."""
    modifier = INSTANCER.find(points)
    return bool(modifier and modifier.node_group and not INSTANCER.sockets(points, "Instances"))


def instancer_tree(name: str) -> tuple[bpy.types.NodeTree, dict[str, Wire]]:
    """Start one object's tree, with the nodes Model and Collection that select its models.

    Return the tree, and the wires to connect to the shared group.
    """
    tree, given = geometry_tree(name)
    model = add_node(tree, "GeometryNodeObjectInfo", name="Model", label="Model").outputs
    members = {"Separate Children": True}
    return tree, {
        "Geometry": given["Geometry"],
        "Model": Wire(model["Geometry"]),
        "Model Rotation": Wire(model["Rotation"]),
        "Model Scale": Wire(model["Scale"]),
        "Collection": wire(
            tree, "GeometryNodeCollectionInfo", members, name="Collection", label="Collection"
        ),
    }


def split_sheet(sheet: Wire) -> Wire:
    """Split a sheet into one instance at the origin for each variant and level of detail."""
    tree = sheet.tree
    back = {"Geometry": sheet, "Offset": 0 - named_attribute(tree, ORIGIN, "FLOAT_VECTOR")}
    parts = {
        "Geometry": wire(tree, "GeometryNodeSetPosition", back),
        "Group ID": named_attribute(tree, PART, "INT"),
    }
    split = add_node(tree, "GeometryNodeSplitToInstances", parts, domain="FACE").outputs
    # Split to Instances returns them in hash order, so sort them by part number.
    ordered = {"Geometry": Wire(split["Instances"]), "Sort Weight": Wire(split["Group ID"])}
    return wire(tree, "GeometryNodeSortElements", ordered, domain="INSTANCE")


def users_models(given: dict[str, Wire]) -> tuple[Wire, Wire]:
    """Return the user's models as instances at the origin, and the collection's member count.

    The models are the collection's members, or the single object if there are none.
    """
    members, tree = given["Collection"], given["Collection"].tree
    count = wire(
        tree,
        "GeometryNodeAttributeDomainSize",
        {0: members},
        "Instance Count",
        component="INSTANCES",
    )
    moved = {"Geometry": members, "Offset": 0 - wire(tree, "GeometryNodeInputPosition")}
    single = wire(tree, "GeometryNodeGeometryToInstance", {0: given["Model"]})
    posed = {"Geometry": single, "Rotation": given["Model Rotation"], "Scale": given["Model Scale"]}
    single = switch(given["Posed"], single, wire(tree, "GeometryNodeTransform", posed))
    return switch(count > 0, single, wire(tree, "GeometryNodeSetPosition", moved)), count
