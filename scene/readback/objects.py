"""Makes a model with levels of detail from any object of the user's."""

from collections.abc import Callable
from functools import cache

import bpy
import numpy as np

from ...generators.algorithms.mesh.render_mesh import RenderMesh, normalised, weld_vertices
from ...generators.core.errors import OrogenError
from ...generators.level.prototypes import Model, ModelPart
from ..data.meshes import read_points, read_triangles, read_values
from ..data.nodes import finish_geometry, geometry_tree, wire
from ..data.scratch import temporary_data
from .materials import GameMaterial, read_material
from .surfaces import read_colours, read_per_triangle

# The fraction of triangles that each level of detail keeps, down to a minimum count.
_LOD_RATIOS = (1, 0.35, 0.1)
_MIN_TRIANGLES = 100

MaterialReader = Callable[[bpy.types.Material | None], GameMaterial]


def _realised_copy(source: bpy.types.Object, scene: bpy.types.Scene) -> bpy.types.Object:
    """Return a new object whose mesh is all that `source` draws, with its instances realised."""
    tree, _ = geometry_tree("")
    drawn = wire(tree, "GeometryNodeObjectInfo", {"Object": source}, "Geometry")
    copy = bpy.data.objects.new("", bpy.data.meshes.new(""))
    copy.modifiers.new("", "NODES").node_group = finish_geometry(
        wire(tree, "GeometryNodeRealizeInstances", {0: drawn})
    )
    scene.collection.objects.link(copy)
    return copy


def _uvs(mesh: bpy.types.Mesh) -> np.ndarray:
    layers = sorted(mesh.uv_layers, key=lambda layer: not layer.active_render)
    if not layers:
        return np.zeros((len(mesh.loops), 2), np.float32)
    return read_values(mesh.attributes[layers[0].name], "vector", 2)


def _colours(mesh: bpy.types.Mesh, material: GameMaterial, vertex_at: np.ndarray) -> np.ndarray:
    colours, painted = np.tile(np.array(material.colour, np.float32), (len(vertex_at), 1)), None
    if material.attribute is not None and (found := mesh.color_attributes):
        name = material.attribute or found.default_color_name or found[0].name
        painted = read_colours(mesh, name, vertex_at)
    return np.maximum(colours if painted is None else painted, np.array([0, 0, 0, 1], np.float32))


def _materials(mesh: bpy.types.Mesh, source: bpy.types.Object) -> list[bpy.types.Material | None]:
    """Return the realised mesh's materials, with those that are linked to the source object."""
    own = {n: s.material for n, s in enumerate(source.material_slots) if s.link == "OBJECT"}
    return [own.get(n, each and each.original) for n, each in enumerate(mesh.materials or [None])]


def _pieces(
    mesh: bpy.types.Mesh, pose: np.ndarray, materials: list[GameMaterial]
) -> list[ModelPart]:
    """Split a mesh into one part for each material, transformed by the 3x3 matrix `pose`."""
    corners, vertex_at = read_triangles(mesh)
    normals = np.empty((len(vertex_at), 3), np.float32)
    mesh.corner_normals.foreach_get("vector", normals.ravel())
    normals = normalised(normals @ np.linalg.pinv(pose))
    places, uvs = (read_points(mesh) @ pose.T)[vertex_at], _uvs(mesh)
    corners = corners[:, ::-1] if np.linalg.det(pose) < 0 else corners
    slots = read_per_triangle(mesh, "material_index").clip(0, len(materials) - 1)
    pieces = []
    for slot in np.unique(slots):
        material = materials[slot]
        colours, own_uvs = (
            _colours(mesh, material, vertex_at),
            () if material.texture is None else (uvs,),
        )
        loose = RenderMesh(places, corners, normals, colours, own_uvs).only(slots == slot)
        pieces.append(ModelPart(weld_vertices(loose), material.texture, material.cutout))
    return pieces


def _model(source: bpy.types.Object, posed: bool, material_reader: MaterialReader) -> Model:
    copy = _realised_copy(source, bpy.context.scene)
    graph = bpy.context.evaluated_depsgraph_get()
    if not (triangles := len(copy.evaluated_get(graph).data.loop_triangles)):
        raise OrogenError(f"{source.name} has no faces, so a game cannot draw it.")
    turn = source.evaluated_get(graph).matrix_world.to_3x3()
    pose = np.array([list(row) for row in turn] if posed else np.eye(3), np.float32)
    decimate = copy.modifiers.new("", "DECIMATE")
    model: Model = []
    for ratio in _LOD_RATIOS:
        decimate.ratio = max(ratio, min(_MIN_TRIANGLES / triangles, 1))
        graph.update()
        mesh = copy.evaluated_get(graph).data
        materials = list(map(material_reader, _materials(mesh, source)))
        model.append(_pieces(mesh, pose, materials) if mesh.polygons else model[-1])
    return model


def models_of_objects(sources: list[bpy.types.Object], posed: bool) -> list[Model]:
    """Return a model for each object. `posed` applies the object's rotation and scale."""
    material_reader = cache(read_material)
    with temporary_data():
        scene = bpy.data.scenes.new("Orogen")
        scene.frame_current = bpy.context.scene.frame_current
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            return [_model(source, posed, material_reader) for source in sources]
