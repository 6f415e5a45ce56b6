"""What plants and props share: points whose modifier draws Orogen's models or the user's."""

import bpy

from ...generators.views.plant_models import ORIGIN, PART
from .modifiers import OwnModifier
from .nodes import Wire, add_node, choose, geometry_tree, named, wire

INSTANCER = OwnModifier("Orogen Instances", "Model")
# What a shared group is told of the models, by name and type.
CHOICE_INPUTS = {"Model": "Geometry", "Model Rotation": "Rotation", "Model Scale": "Vector"}
CHOICE_INPUTS |= {"Posed": "Bool", "Collection": "Geometry"}


def has_custom_tree(points: bpy.types.Object) -> bool:
    """Tell whether the user has replaced the modifier's tree, or removed its Instances node."""
    modifier = INSTANCER.find(points)
    return bool(modifier and modifier.node_group and not INSTANCER.sockets(points, "Instances"))


def choice_tree(name: str) -> tuple[bpy.types.NodeTree, dict[str, Wire]]:
    """Start the tree that names one object's models. Return the inputs for its shared group."""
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


def own_models(sheet: Wire) -> Wire:
    """Cut the sheet into one instance for each variant and level of detail."""
    tree = sheet.tree
    back = {"Geometry": sheet, "Offset": 0 - named(tree, ORIGIN, "FLOAT_VECTOR")}
    parts = {
        "Geometry": wire(tree, "GeometryNodeSetPosition", back),
        "Group ID": named(tree, PART, "INT"),
    }
    split = add_node(tree, "GeometryNodeSplitToInstances", parts, domain="FACE").outputs
    # They come in the order of a hash table.
    ordered = {"Geometry": Wire(split["Instances"]), "Sort Weight": Wire(split["Group ID"])}
    return wire(tree, "GeometryNodeSortElements", ordered, domain="INSTANCE")


def users_models(given: dict[str, Wire]) -> tuple[Wire, Wire]:
    """Return the collection's members at the origin, or else the object, and the members' count."""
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
    single = choose(given["Posed"], single, wire(tree, "GeometryNodeTransform", posed))
    return choose(count > 0, single, wire(tree, "GeometryNodeSetPosition", moved)), count
