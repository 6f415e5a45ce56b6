"""The mesh of the roads that have a surface, with its material and the texture that all share."""

import bpy
import numpy as np

from ....generators.algorithms.mesh.geometry import Geometry
from ....generators.algorithms.mesh.render_mesh import RenderMesh
from ....generators.assets.paving import paving_texture
from ...data.instancers import INSTANCER
from ...data.nodes import (
    Wire,
    add_node,
    finish_geometry,
    geometry_tree,
    named_attribute,
    noise,
    wire,
)
from ...data.parts import ensure_part, remove_part, set_mesh_and_material, shared_group, stored_as
from ...data.texture import UV_MAP
from ..materials.parts import Shading
from ..plants.stands import stands
from ..points.record import BY_HAND

PAVEMENT = "pavement"
# The height of the relief between the texture's black and its white.
_RELIEF_M = 0.025
# A plant is left out if a road lies at most this far over its foot.
_OVERHEAD_M = 15
_ROADS = "Roads"


def _new_image() -> bpy.types.Image:
    pixels = paving_texture()
    image = bpy.data.images.new("Orogen Paving", pixels.shape[1], pixels.shape[0])
    image.pixels.foreach_set(pixels.ravel() / np.float32(255))
    image.pack()
    return image


@stored_as("paving")
def paving_material(name: str) -> bpy.types.Material:
    shading = Shading(name)
    texture = wire(shading.tree, "ShaderNodeTexImage", image=_new_image())
    stains = 1 + 0.35 * noise(shading.position(), 7, 3)
    inputs = {"Base Color": texture * shading.colour * stains, "Roughness": 0.9}
    inputs |= {"Specular IOR Level": 0.1, "Normal": shading.bump(texture.xyz()[1] * _RELIEF_M)}
    return shading.finish(shading.principled(inputs))


@stored_as("off roads")
def off_roads_tree(name: str) -> bpy.types.NodeTree:
    """Removes the plants on roads, which the terrain's cells may be too wide to keep clear."""
    tree, given = geometry_tree(name, Roads="Geometry")
    ray = {"Target Geometry": given["Roads"], "Ray Length": _OVERHEAD_M + 1}
    ray["Source Position"] = wire(tree, "GeometryNodeInputPosition") - (0, 0, -_OVERHEAD_M)
    is_under = wire(tree, "GeometryNodeRaycast", ray, "Is Hit") > named_attribute(tree, BY_HAND)
    inputs = {"Geometry": given["Geometry"], "Selection": is_under}
    return finish_geometry(wire(tree, "GeometryNodeDeleteGeometry", inputs, domain="INSTANCE"))


def _keep_off(points: bpy.types.Object, pavement: bpy.types.Object) -> None:
    """Pass a species' instances through `off_roads_tree`, in its own tree."""
    if not (sockets := INSTANCER.sockets(points, "Instances")):
        return
    if not INSTANCER.sockets(points, _ROADS):
        instances = Wire(sockets[0].node.outputs[0])
        tree, followers = instances.tree, [each.to_socket for each in instances.socket.links]
        roads = wire(tree, "GeometryNodeObjectInfo", None, "Geometry", name=_ROADS, label=_ROADS)
        inputs, group = {"Geometry": instances, "Roads": roads}, shared_group(off_roads_tree)
        kept = add_node(tree, "GeometryNodeGroup", inputs, node_tree=group)
        x, y = instances.socket.node.location
        roads.socket.node.location, kept.location = (x, y + 260), (x + 220, y + 260)
        for each in followers:
            tree.links.new(kept.outputs[0], each)
    INSTANCER.set(points, _ROADS, {"Object": pavement})


def show_pavement(
    scene: bpy.types.Scene, terrain: bpy.types.Object, roads: RenderMesh | None
) -> None:
    if roads is None:
        return remove_part(scene, terrain, PAVEMENT)
    target = ensure_part(scene, terrain, PAVEMENT)
    geometry = Geometry(roads.vertices, roads.faces, roads.colours)
    set_mesh_and_material(target, geometry, paving_material)
    uvs = target.data.uv_layers.new(name=UV_MAP, do_init=False)
    uvs.uv.foreach_set("vector", roads.uvs[0][geometry.corners].ravel())
    for _, points in stands(scene, terrain):
        _keep_off(points, target)
