"""The node trees that select the lines that exist in one year, and draw them as ribbons.

A curve object cannot have attributes. So each point's tilt has whole turns added to it, which are
invisible. Their number indexes a vertex of a hidden "styles" mesh that holds the colour and years.
"""

import math

import bpy

from ....generators.schema.play_tables import NONE
from ...data.meshes import COLOUR_ATTRIBUTE
from ...data.nodes import (
    Wire,
    add_node,
    finish_geometry,
    geometry_tree,
    join,
    named_attribute,
    store_attribute,
    wire,
)
from ...data.parts import shared_group, shared_material, stored_as
from ..materials.props import marking_material, ribbon_material


def _style(styles: Wire, name: str, kind: str = "FLOAT") -> Wire:
    """Look an attribute up on the styles mesh, at the index that is encoded in the tilt."""
    tree = styles.tree
    turns = (wire(tree, "GeometryNodeInputCurveTilt") / math.tau).math("ROUND")
    inputs = {"Geometry": styles, "Value": named_attribute(tree, name, kind), "Index": turns}
    return wire(tree, "GeometryNodeSampleIndex", inputs, data_type=kind, clamp=True)


def _ribbons(curves: Wire, given: dict[str, Wire]) -> Wire:
    tree, styles = curves.tree, given["Styles"]
    curves = store_attribute(
        curves, COLOUR_ATTRIBUTE, _style(styles, COLOUR_ATTRIBUTE, "FLOAT_COLOR"), "FLOAT_COLOR"
    )
    across = wire(tree, "GeometryNodeCurvePrimitiveLine", {"Start": (-1, 0, 0), "End": (1, 0, 0)})
    radius = wire(tree, "GeometryNodeInputRadius")
    mesh = wire(tree, "GeometryNodeCurveToMesh", {"Curve": curves, "Profile Curve": across})
    # Older versions of Blender apply the radius by themselves.
    if scale := mesh.socket.node.inputs.get("Scale"):
        tree.links.new(radius.socket, scale)
    # Solid shading shows the active colour attribute, which a generated mesh can only inherit by a
    # join. So join the styles mesh, and then delete its loose vertices.
    both = join(mesh, styles)
    loose = wire(tree, "GeometryNodeInputMeshVertexNeighbors", output="Face Count") < 1
    mesh = wire(tree, "GeometryNodeDeleteGeometry", {"Geometry": both, "Selection": loose})
    return wire(tree, "GeometryNodeSetMaterial", {"Geometry": mesh, "Material": given["Material"]})


@stored_as("lines")
def lines_tree(name: str) -> bpy.types.NodeTree:
    tree, given = geometry_tree(
        name, Styles="Geometry", Year="Int", Painted="Bool", Material="Material"
    )
    # A curve with a bevel reaches the modifier as a mesh, which is passed through.
    parts = add_node(tree, "GeometryNodeSeparateComponents", {0: given["Geometry"]}).outputs
    year, until = (_style(given["Styles"], each) for each in ("year", "until"))
    now = given["Year"] + 0.5
    absent = {
        "Geometry": Wire(parts["Curve"]),
        "Selection": (year > now) + (until > NONE) * (until < now),
    }
    curves = wire(tree, "GeometryNodeDeleteGeometry", absent)
    # Lines that are painted into the land's colours need no ribbon. Those with a year never are.
    painted = {"Geometry": curves, "Selection": given["Painted"] * (year < 0)}
    wires, others = map(Wire, add_node(tree, "GeometryNodeSeparateGeometry", painted).outputs)
    return finish_geometry(join(_ribbons(others, given), wires, Wire(parts["Mesh"])))


def line_kind_tree(name: str, is_way: bool) -> bpy.types.NodeTree:
    """Build one kind of line's own tree, which holds its values and calls the shared group."""
    tree, given = geometry_tree(name)
    inputs = {
        "Geometry": given["Geometry"],
        "Styles": wire(
            tree, "GeometryNodeObjectInfo", None, "Geometry", name="Styles", label="Styles"
        ),
        "Material": shared_material(ribbon_material if is_way else marking_material),
    }
    group = shared_group(lines_tree)
    return finish_geometry(wire(tree, "GeometryNodeGroup", inputs, node_tree=group, name="Lines"))
