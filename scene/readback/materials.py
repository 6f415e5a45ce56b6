"""Reduces a Blender material to what a game can use: a colour or an image, and an alpha cut-out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...generators.core.grid import resample_nearest
from ...generators.core.srgb import to_bytes

_GREY = (0.8, 0.8, 0.8, 1.0)
_COLOUR_INPUTS = {"BSDF_PRINCIPLED": "Base Color", "BSDF_DIFFUSE": "Color", "EMISSION": "Color"}


@dataclass(frozen=True, eq=False)
class GameMaterial:
    """A base colour in linear RGBA, which multiplies `texture` (RGBA bytes) if there is one."""

    colour: tuple[float, ...] = _GREY
    # The colour attribute to use instead of `colour`. "" means the mesh's default one.
    attribute: str | None = None
    texture: np.ndarray | None = None
    cutout: bool = False


def _links_into(*sockets: bpy.types.NodeSocket) -> Iterator[bpy.types.NodeLink]:
    """Yield every upstream link, breadth first, including those inside node groups."""
    waiting, seen = list(sockets), set()
    for socket in waiting:
        for link in socket.links:
            yield link
            if link.from_node not in seen:
                seen.add(link.from_node)
                waiting.extend(link.from_node.inputs)
                inner = getattr(getattr(link.from_node, "node_tree", None), "nodes", ())
                waiting.extend(s for e in inner if e.type == "GROUP_OUTPUT" for s in e.inputs)


def _outermost(socket: Any, links: list[bpy.types.NodeLink]) -> Any:
    """Follow a socket in a node group out to the group's own input, if that feeds it."""
    while socket.links and (link := socket.links[0]).from_node.type == "GROUP_INPUT":
        nodes = (each.from_node for each in links)
        group = next(each for each in nodes if getattr(each, "node_tree", None) == socket.id_data)
        socket = next(e for e in group.inputs if e.identifier == link.from_socket.identifier)
    return socket


def _tint(socket: Any) -> tuple[float, ...]:
    """Return the product of the constant colours that multiply an image, as in imported glTF."""
    tint = np.ones(4)
    for node in {link.from_node for link in _links_into(socket)}:
        if getattr(node, "blend_type", None) == "MULTIPLY":
            factor, *colours = (each for each in node.inputs if each.enabled)
            for each in colours:
                if each.type == "RGBA" and not each.links and not factor.links:
                    tint *= 1 + factor.default_value * (np.array(each.default_value) - 1)
    return tuple(tint)


def _image_link(*sockets: bpy.types.NodeSocket) -> Any:
    links = (link for link in _links_into(*sockets) if link.from_node.type == "TEX_IMAGE")
    # An image whose file is missing has no size.
    return next((each for each in links if (i := each.from_node.image) and all(i.size)), None)


def _read_image(image: bpy.types.Image) -> np.ndarray:
    pixels = np.empty((*image.size[:][::-1], image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    found = np.full((*pixels.shape[:2], 4), 255, np.uint8)
    found[..., : image.channels] = pixels.clip(0, 1) * 255 + 0.5
    if image.is_float:
        found[..., :3] = to_bytes(pixels[..., :3])
    return found


def _opacity(shader: Any, links: list[bpy.types.NodeLink]) -> np.ndarray | None:
    """Return the image that drives a shader's alpha, or that mixes it with a transparent one."""
    mixes = [e.to_node.inputs[0] for e in links if e.from_node.type == "BSDF_TRANSPARENT"]
    factors = [
        each for each in (shader.inputs.get("Alpha"), *mixes) if each and each.type == "VALUE"
    ]
    if (link := _image_link(*factors)) is None:
        return None
    return _read_image(link.from_node.image)[..., 3 if link.from_socket.name == "Alpha" else 0]


def read_material(material: bpy.types.Material | None) -> GameMaterial:
    """Read the first Principled, Diffuse or Emission shader, or else the viewport colour."""
    if material is None:
        return GameMaterial(attribute="")
    tree = material.node_tree
    output = tree and next(
        filter(None, map(tree.get_output_node, ("ALL", "CYCLES", "EEVEE"))), None
    )
    links = list(_links_into(output.inputs["Surface"])) if output else []
    shader = next((e.from_node for e in links if e.from_node.type in _COLOUR_INPUTS), None)
    # In Blender 5, every material has nodes and `use_nodes` is deprecated.
    if shader is None or (bpy.app.version < (5, 0) and not material.use_nodes):
        return GameMaterial(material.diffuse_color[:])
    socket = _outermost(shader.inputs[_COLOUR_INPUTS[shader.type]], links)
    link, opacity = _image_link(socket), _opacity(shader, links)
    texture = link and _read_image(link.from_node.image)
    if cutout := opacity is not None and bool((opacity < 128).any()):
        assert opacity is not None
        texture = np.full((*opacity.shape, 4), 255, np.uint8) if link is None else texture
        texture[..., 3] = resample_nearest(opacity, texture.shape[:2])
    if link:
        return GameMaterial(_tint(socket), None, texture, cutout)
    sources = [each.from_node for each in _links_into(socket)]
    names = (getattr(e, "layer_name", getattr(e, "attribute_name", None)) for e in sources)
    colour = next((e.outputs[0] for e in sources if e.type == "RGB"), socket).default_value[:]
    return GameMaterial(
        colour, next((name for name in names if name is not None), None), texture, cutout
    )
