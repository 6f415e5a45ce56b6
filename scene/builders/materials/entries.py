"""Keeps two nodes for each of the recipe's materials in a terrain's material.

They are spliced in before its output, so any edit to the rest of it stays, and so does a material
from an earlier release. A value on those nodes is rewritten only when its setting changes.
"""

import json
import zlib
from itertools import pairwise
from typing import Any

import bpy
import numpy as np

from ....formats.materials import images_from_disk
from ....generators.core.srgb import parse, to_linear
from ....generators.core.stage import Arrays
from ....generators.ecology.materials.entries import ANYTHING, MaterialEntry
from ....generators.ecology.materials.files import TextureSet
from ....generators.pipeline.world import World
from ....generators.views.materials import WEIGHTS
from ....generators.views.road_materials import road_entries
from ....generators.views.waters import palette_of
from ...data.exporters import own_surface
from ...data.meshes import set_point_values
from ...data.nodes import node_size
from ...data.notes import add_note
from ...data.parts import ROLE, shared_group
from .groups import add_group
from .land import ROCK_FRAY, SNOW_FRAY
from .layering import PAINTED, material_layer, material_weights, weight_label
from .parts import ShaderNodes
from .projection import plain_colour
from .texture_sets import add_set, find_group, remove_unused_sets

# On a material: the `Look` of each entry that it shows, by key, and whether it is a copy.
_SHOWN, _IS_COPY = "orogen_materials", "orogen_copy"
_WEIGHTS = "Material Weights"
# A ground that lies beside rock frays the other way, so that their borders are one.
_FRAYS = dict.fromkeys(("scree", "grass", "soil"), -ROCK_FRAY)
_FRAYS |= {
    "rock": ROCK_FRAY,
    ANYTHING: 3.0,
    "snow": SNOW_FRAY,
    "sand": 3.0,
    "ice": 2.0,
    "road": 0.6,
}
# How much darker than its settings Orogen's rock usually is.
_DAMP = 0.85
# Rock looks alike at any scale, and grass, gravel and cobbles do not.
_FLAT_DETAIL = {"rock": 0.9, "ice": 0.7, "road": 0.0}
_STEP = 260

# The label, the digest of the textures, and the values on both nodes by their sockets' names.
Look = dict[str, Any]


def _look(world: World, key: str, entry: MaterialEntry) -> Look:
    textures, palette = world.material_files.sets.get(key), palette_of(world)
    rocks = to_linear(np.array([parse(palette.rock), parse(palette.soft_rock)]))
    colour = textures.mean if textures else to_linear(parse(entry.colour))[:3].tolist()
    return {
        "label": entry.name or key.replace("_", " ").title(),
        "digest": textures.digest if textures else "",
        "Textures": {
            "Colour": [*colour, 1],
            "Size": entry.size_m if textures else MaterialEntry.size_m,
            # Giant cobbles would show.
            "Far Detail": float(entry.replaces != "road"),
            "Far Detail on Flats": _FLAT_DETAIL.get(entry.replaces, 0.35),
            # Cycles would share the work of like entries, and run out of stack to keep it on.
            "Seed": zlib.crc32(key.encode()) % 4096 / 256,
        },
        "Material": {
            "Blend": entry.blend,
            "Fray": _FRAYS[entry.replaces],
            "Under Snow": float(entry.replaces not in (ANYTHING, "snow")),
            "Own Rock": float(_DAMP * rocks[:, 1].mean()) * (entry.replaces == "rock"),
        },
    }


def _group_for(entry: MaterialEntry, textures: TextureSet | None) -> bpy.types.NodeTree:
    if textures:
        if found := find_group(textures):
            return found
        if images := textures.images or images_from_disk(entry):
            return add_set(textures, images)
        add_note(f"The textures {textures.name} are gone from this file, so they show as a colour")
    return shared_group(plain_colour.block)


def _link(tree: bpy.types.NodeTree, source: Any, target: Any) -> None:
    """Link two sockets, unless the user has taken one out of its group."""
    if source and target:
        tree.links.new(source, target)


def _bypass(tree: bpy.types.NodeTree, layer: bpy.types.Node) -> None:
    """Take a layer's node out of the chain of shaders, and close the gap."""
    under = layer.inputs["Under"].links[:] if "Under" in layer.inputs else []
    for target in [link.to_socket for output in layer.outputs[:1] for link in output.links]:
        _link(tree, under and under[0].from_socket, target)
    for link in under:
        tree.links.remove(link)


def _update(
    nodes: ShaderNodes, key: str, look: Look, former: Look, group: bpy.types.NodeTree
) -> list[bpy.types.Node]:
    """Add or update an entry's nodes. Return that of its textures, and that of its layer."""
    groups, pair = {"Textures": group, "Material": shared_group(material_layer.block)}, []
    is_whole = all(f"{kind} {key}" in nodes.tree.nodes for kind in groups)
    for kind, own in groups.items():
        node, values = nodes.tree.nodes.get(f"{kind} {key}"), former.get(kind, {})
        if node is None:
            node, values = add_group(nodes, own), {}
            node.name = f"{kind} {key}"
        elif kind == "Textures" and (look["digest"] != former.get("digest") or not node.node_tree):
            is_whole, values = is_whole and bool(node.node_tree), {}
            node.node_tree = own
        if not values or look["label"] != former["label"]:
            node.label = look["label"] + " Textures" * (kind == "Textures")
        for name, value in look[kind].items():
            if value != values.get(name) and name in node.inputs:
                node.inputs[name].default_value = value
        pair.append(node)
    for output in () if is_whole else pair[0].outputs:
        _link(nodes.tree, output, pair[1].inputs.get(output.name))
    return pair


def _lay_out(tree: bpy.types.NodeTree, own: list[bpy.types.Node], end: bpy.types.Node) -> None:
    """Put the weights' node and each pair after it under all others, and move `end` past them."""
    weights, *pairs = own
    later = [end, *(link.to_node for output in end.outputs for link in output.links)]
    others = [each for each in tree.nodes if each not in own]
    top = min(each.location.y - node_size(each)[1] for each in others) - 60
    x = max((each.location.x for each in others if each not in later), default=0) + _STEP
    weights.location = x - _STEP, top
    for number, node in enumerate(pairs):
        node.location = x + _STEP * (number - number // 2), top - 520 * (number % 2 == 0)
    for number, node in enumerate(later):
        node.location.x = x + _STEP * (len(pairs) // 2 + 1 + number)


def _chain(nodes: ShaderNodes, pairs: list[list[bpy.types.Node]], end: Any) -> None:
    """Link the entries' nodes in their order, between the socket `end` and whatever feeds it."""
    tree = nodes.tree
    weights = tree.nodes.get(_WEIGHTS) or material_weights.node(nodes)
    weights.name, layers = _WEIGHTS, [layer for _, layer in pairs]
    for index, layer in enumerate(layers):
        _link(tree, weights.outputs.get(weight_label(index)), layer.inputs.get("Weight"))
        _link(tree, weights.outputs.get(PAINTED), layer.inputs.get(PAINTED))
    _link(tree, end.links and end.links[0].from_socket, layers[0].inputs.get("Under"))
    for under, over in pairwise(layers):
        _link(tree, under.outputs.get("Shader"), over.inputs.get("Under"))
    _link(tree, layers[-1].outputs.get("Shader"), end)
    _lay_out(tree, [weights, *(each for pair in pairs for each in pair)], end.node)


def _spare_an_attribute(nodes: ShaderNodes) -> None:
    """Swap a stored material's Texture Coordinate nodes for `position`, which gives the same."""
    for node in [each for each in nodes.tree.nodes if each.type == "TEX_COORD" and not each.object]:
        if [each.name for each in node.outputs if each.is_linked] == ["Object"]:
            position = nodes.position().socket
            position.node.location = node.location
            position.node.inputs[0].links[0].from_node.location = (
                node.location.x - 200,
                node.location.y,
            )
            for target in [link.to_socket for link in node.outputs["Object"].links]:
                nodes.tree.links.new(position, target)
            nodes.tree.nodes.remove(node)


def _splice(material: bpy.types.Material, world: World, looks: dict[str, Look]) -> None:
    tree, former = material.node_tree, json.loads(material.get(_SHOWN, "{}"))
    nodes, entries = ShaderNodes(tree), world.recipe.section("materials").active()
    present = [key for key in former if f"Material {key}" in tree.nodes]
    if is_reordered := present != list(looks):
        for key in present:
            _bypass(tree, tree.nodes[f"Material {key}"])
    gone = [f"{kind} {key}" for key in former.keys() - looks for kind in ("Textures", "Material")]
    for node in filter(None, map(tree.nodes.get, gone + [_WEIGHTS] * (not looks))):
        tree.nodes.remove(node)
    if len(looks) >= 3 * (len(WEIGHTS) - 1):
        _spare_an_attribute(nodes)
    pairs = []
    for key, look in looks.items():
        group = _group_for(entries[key], world.material_files.sets.get(key))
        pairs.append(_update(nodes, key, look, former.get(key, {}), group))
    if pairs and is_reordered and (end := own_surface(tree)):
        _chain(nodes, pairs, end)
    material[_SHOWN] = json.dumps(looks)


def _shows(material: bpy.types.Material, looks: dict[str, Look]) -> bool:
    nodes = (material.node_tree.nodes.get(f"Textures {key}") for key in looks)
    is_intact = all(each and each.node_tree for each in nodes)
    return is_intact and material.get(_SHOWN, "{}") == json.dumps(looks)


def _belongs_to_a_terrain(target: bpy.types.Object) -> bool:
    """Tell a terrain and its own parts from a preview, which the terrain's list may overwrite."""
    owners = filter(None, (target, target.parent))
    return target.type == "MESH" and any(each.get(ROLE) == "terrain" for each in owners)


def _show(root: bpy.types.Object, world: World, entries: dict[str, MaterialEntry]) -> None:
    """Make an object's material show the entries. One that others use too is copied first."""
    material = root.data.materials[0]
    if ROLE not in material or material.library:
        if entries:
            add_note(f"{root.name} has your material {material.name}, so it shows no other")
        return
    looks = {key: _look(world, key, entry) for key, entry in entries.items()}
    if _shows(material, looks):
        return
    meshes = (each.data for each in bpy.data.objects if _belongs_to_a_terrain(each))
    if any(each != root.data and material in each.materials[:] for each in meshes):
        root.data.materials[0] = material = material.copy()
        material.use_fake_user, material[_IS_COPY] = False, True
    _splice(material, world, looks)
    for unused in [each for each in bpy.data.materials if _IS_COPY in each and not each.users]:
        bpy.data.materials.remove(unused)
    remove_unused_sets()


def show_materials(land: bpy.types.Object, world: World) -> None:
    """Lay a world's materials on its land. Low-poly land has only their colours."""
    if not world.low_poly:
        _show(land, world, world.recipe.section("materials").active())


def show_road_materials(pavement: bpy.types.Object, world: World, attributes: Arrays) -> None:
    """Lay the materials that replace the road on the mesh of the roads."""
    for name, values in attributes.items():
        set_point_values(pavement.data, name, values)
    _show(pavement, world, road_entries(world))
