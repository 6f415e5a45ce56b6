"""Makes a model with levels of detail from any object of the user's."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import product

import bpy
import numpy as np

from ...generators.algorithms.mesh.render_mesh import RenderMesh, normalised, weld_vertices
from ...generators.core.errors import OrogenError
from ...generators.level.prototypes import Model, ModelPart
from ..data.meshes import read_points, read_triangles, read_values
from ..data.nodes import finish_geometry, geometry_tree, switch, wire
from ..data.scratch import temporary_data
from ..data.spaces import as_array
from .materials import GameMaterial, read_material
from .surfaces import read_colours, read_per_triangle

# The fraction of triangles that each level of detail keeps, down to a minimum count.
_LOD_RATIOS = (1, 0.35, 0.1)
_MIN_TRIANGLES = 100
# Reading a model takes about 1 kB a face. Its instances' faces are estimated from the first few.
_MOST_INSTANCED_FACES, _SAMPLE = 2_000_000, 16
_DOMAIN_SIZE, _REALISE = "GeometryNodeAttributeDomainSize", "GeometryNodeRealizeInstances"


def _realised_copy(source: bpy.types.Object, scene: bpy.types.Scene) -> bpy.types.Object:
    """Return a new object whose mesh is all that `source` draws, with its instances realised.

    It is empty if the instances would not fit in memory, judging by a sample of them.
    """
    tree, _ = geometry_tree("")
    drawn = wire(tree, "GeometryNodeObjectInfo", {"Object": source}, "Geometry")
    count = wire(tree, _DOMAIN_SIZE, {0: drawn}, "Instance Count", component="INSTANCES")
    sample = {
        "Geometry": wire(tree, "GeometryNodeSeparateComponents", {0: drawn}, "Instances"),
        "Selection": wire(tree, "GeometryNodeInputIndex") > _SAMPLE - 0.5,
    }
    first = wire(tree, "GeometryNodeDeleteGeometry", sample, domain="INSTANCE")
    faces = wire(tree, _DOMAIN_SIZE, {0: wire(tree, _REALISE, {0: first})}, "Face Count")
    is_huge = (count > _SAMPLE) * (faces * count > _MOST_INSTANCED_FACES * _SAMPLE)
    copy = bpy.data.objects.new("", bpy.data.meshes.new(""))
    copy.modifiers.new("", "NODES").node_group = finish_geometry(
        switch(is_huge, wire(tree, _REALISE, {0: drawn}), None)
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


@contextmanager
def _scratch_graph() -> Iterator[bpy.types.Scene]:
    """Yield a temporary scene, whose dependency graph is that of the context."""
    with temporary_data():
        scene = bpy.data.scenes.new("Orogen")
        scene.frame_current = bpy.context.scene.frame_current
        # Metaballs merge only with those in the same scene.
        for ball in (each for each in bpy.context.scene.objects if each.type == "META"):
            scene.collection.objects.link(ball)
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            yield scene


def _box_corners(mesh: bpy.types.Mesh) -> np.ndarray:
    if not mesh.polygons:
        return np.full((8, 3), np.nan)
    points = read_points(mesh)
    return np.array(list(product(*np.c_[points.min(axis=0), points.max(axis=0)])))


def measure_objects(
    sources: list[bpy.types.Object], keys: list[Hashable]
) -> tuple[np.ndarray, np.ndarray]:
    """Return each object's world matrix, and the corners of the local box around all that it draws.

    Those are NaN if it has no faces. Objects with the same key must draw the same.
    """
    with _scratch_graph() as scene:
        distinct = dict(zip(keys, sources, strict=True))
        copies = {key: _realised_copy(each, scene) for key, each in distinct.items()}
        # An object that is disabled in the viewport has a stale matrix, unless a child needs it.
        children = [bpy.data.objects.new("", None) for _ in sources]
        for child, source in zip(children, sources, strict=True):
            child.parent = source
            scene.collection.objects.link(child)
        graph = bpy.context.evaluated_depsgraph_get()
        boxes = {key: _box_corners(each.evaluated_get(graph).data) for key, each in copies.items()}
        matrices = [as_array(each.evaluated_get(graph).matrix_world) for each in children]
        return np.array(matrices), np.array([boxes[key] for key in keys])


def models_of_objects(sources: list[bpy.types.Object], posed: bool) -> list[Model]:
    """Return a model for each object. `posed` applies the object's rotation and scale."""
    material_reader = cache(read_material)
    models: list[Model] = [[] for _ in sources]
    with _scratch_graph() as scene:
        copies = [_realised_copy(each, scene) for each in sources]
        graph = bpy.context.evaluated_depsgraph_get()
        counts = [len(each.evaluated_get(graph).data.loop_triangles) for each in copies]
        if 0 in counts:
            name = sources[counts.index(0)].name
            raise OrogenError(
                f"{name} has no faces, or too many in its instances, for a game to draw."
            )
        decimators = [each.modifiers.new("", "DECIMATE") for each in copies]
        for ratio in _LOD_RATIOS:
            for decimator, triangles in zip(decimators, counts, strict=True):
                decimator.ratio = max(ratio, min(_MIN_TRIANGLES / triangles, 1))
            graph.update()
            for source, copy, model in zip(sources, copies, models, strict=True):
                turn = as_array(source.evaluated_get(graph).matrix_world)[:3, :3]
                pose = (turn if posed else np.eye(3)).astype(np.float32)
                mesh = copy.evaluated_get(graph).data
                materials = list(map(material_reader, _materials(mesh, source)))
                model.append(_pieces(mesh, pose, materials) if mesh.polygons else model[-1])
    return models
