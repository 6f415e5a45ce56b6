"""Finds the user's own objects that belong to a terrain, and reads them for an export.

An object belongs to it if it is parented to it at any depth, or if it stands on it.
"""

from collections.abc import Hashable, Iterator
from typing import Any

import bpy
import numpy as np

from ...generators.level.edits import Edits
from ...generators.level.own_objects import OwnObject
from ...generators.level.prototypes import Model
from ...generators.level.standing import stands_on_terrain
from ..data.instancers import INSTANCER
from ..data.parts import ROLE, type_for
from ..data.spaces import as_array
from .drawn import is_rendered_with
from .objects import measure_objects, models_of_objects

# The objects that are left out, by the reason for the user.
LeftOut = dict[str, list[bpy.types.Object]]

_WITH_FACES = ("MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD", "EMPTY")
_NEVER_DRAWN = ("CAMERA", "ARMATURE", "LATTICE", "SPEAKER", "LIGHT_PROBE")


def _ancestors(target: bpy.types.Object) -> Iterator[bpy.types.Object]:
    while target := target.parent:
        yield target


def _terrain_of(target: bpy.types.Object) -> bpy.types.Object | None:
    return next((each for each in _ancestors(target) if each.get(ROLE) == "terrain"), None)


def _is_orogens(target: bpy.types.Object) -> bool:
    """Tell whether Orogen made an object, and the user has not converted it to another type."""
    role = target.get(ROLE)
    is_converted = role and type_for(str(role)) == "CURVE" and target.type != "CURVE"
    return bool(role and not is_converted)


def _layers_objects(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    owners = (scene, *(each for each in scene.objects if each.get(ROLE) == "terrain"))
    return {layer.target for each in owners for layer in each.orogen.layers}


def _replacements(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """Return the objects that serve as the models of plants and props."""
    found = set()
    for points in (each for each in scene.objects if ROLE in each):
        if model := INSTANCER.sockets(points, "Model"):
            found.add(model["Object"].default_value)
        members = INSTANCER.sockets(points, "Collection")
        if members and (collection := members["Collection"].default_value):
            found.update(collection.all_objects)
    return found


def _is_fog(target: bpy.types.Object) -> bool:
    """Tell whether all of an object's materials have a volume and no surface."""
    trees = [slot.material and slot.material.node_tree for slot in target.material_slots]
    outputs = [tree and tree.get_output_node("ALL") for tree in trees]
    return bool(outputs) and all(
        each and each.inputs["Volume"].links and not each.inputs["Surface"].links
        for each in outputs
    )


def _candidates(
    scene: bpy.types.Scene, terrain: bpy.types.Object, left_out: LeftOut
) -> list[bpy.types.Object]:
    """Return the user's objects that may go along, wherever they stand."""
    is_rendered, found = is_rendered_with(terrain), []
    of_layers, replacements = _layers_objects(scene), _replacements(scene)
    for each in sorted(scene.objects, key=lambda each: each.name):
        owner, reason = _terrain_of(each), ""
        is_bare = each.type == "EMPTY" and each.instance_type != "COLLECTION"
        if is_bare or each.type in _NEVER_DRAWN or _is_orogens(each):
            continue
        if owner not in (None, terrain) or (each.type == "LIGHT" and not owner):
            continue
        if not (is_rendered(each) and (each.visible_camera or each.type == "LIGHT")):
            reason = "hidden from renders"
        elif each in of_layers:
            reason = "it shapes a layer"
        elif not owner and not replacements.isdisjoint((each, *_ancestors(each))):
            reason = "it is the model of a plant or prop"
        elif each.type not in _WITH_FACES or _is_fog(each):
            reason = "a game needs a surface to draw"
        else:
            found.append(each)
        # Nobody misses what neither a render nor the viewport shows.
        if reason and (is_rendered(each) or (owner and each.visible_get())):
            left_out.setdefault(reason, []).append(each)
    return found


def _shape_key(target: bpy.types.Object) -> Hashable:
    """Return a value that objects share only if they are sure to draw the same."""
    if target.modifiers or target.type == "META":
        return target
    materials = (slot.material for slot in target.material_slots)
    return target.data or target.instance_collection, *materials


def _content_key(model: Model) -> Hashable:
    """Return a value that equal models share, as those of duplicates with the same modifiers do."""
    meshes = (part.mesh for part in model[0])
    arrays = (a for m in meshes for a in (m.vertices, m.faces, m.normals, m.colours, *m.uvs))
    return *(each.tobytes() for each in arrays), *(id(part.texture) for part in model[0])


def _read_models(objects: list[bpy.types.Object]) -> list[Model]:
    sources = {_shape_key(each): each for each in objects}
    distinct: dict[Hashable, Model] = {}
    models = models_of_objects(list(sources.values()), posed=False)
    shared = (distinct.setdefault(_content_key(each), each) for each in models)
    by_key = dict(zip(sources, shared, strict=True))
    return [by_key[_shape_key(each)] for each in objects]


def _has_other_copies(target: Any) -> bool:
    """Tell whether an object draws copies by a means that Geometry Nodes cannot see."""
    return bool(target.particle_systems) or target.instance_type in ("VERTS", "FACES")


def read_own_objects(
    scene: bpy.types.Scene, terrain: bpy.types.Object, edits: Edits
) -> tuple[tuple[OwnObject, ...], LeftOut]:
    """Return the objects that go along with the terrain that `edits` describes, and the others."""
    left_out: LeftOut = {}
    if not (objects := _candidates(scene, terrain, left_out)):
        return (), left_out
    matrices, corners = measure_objects(objects, list(map(_shape_key, objects)))
    matrices = np.linalg.inv(as_array(terrain.matrix_world)) @ matrices
    corners = corners @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
    has_faces = np.isfinite(corners).all(axis=(1, 2))
    is_child = np.array([_terrain_of(each) is not None for each in objects])
    stands = stands_on_terrain(corners.min(axis=1), corners.max(axis=1), is_child, edits)
    parents = {each for each, chosen in zip(objects, stands, strict=True) if chosen}
    goes = has_faces & (stands | [not parents.isdisjoint(_ancestors(each)) for each in objects])
    # One metaball draws its whole family, and a loose curve or wire without faces is only a guide.
    is_missed = np.array(
        [e.type != "META" and bool(e.modifiers or _terrain_of(e)) for e in objects]
    )
    has_copies = goes & np.array(list(map(_has_other_copies, objects)))
    for reason, chosen in (
        ("no faces, or over two million in its instances", ~has_faces & is_missed),
        ("neither on the terrain nor a child of it", has_faces & ~goes),
        ("only its particles and its copies on vertices or faces", has_copies),
    ):
        left_out.setdefault(reason, []).extend(objects[n] for n in np.flatnonzero(chosen))
    going = [objects[number] for number in np.flatnonzero(goes)]
    names = (each.name for each in going)
    return tuple(map(OwnObject, names, _read_models(going), matrices[goes])), left_out
