"""Writes binary glTF 2.0, without any extension that a reader must know."""

import json
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ...generators.algorithms.mesh.render_mesh import RenderMesh, triangles_of
from ...generators.level.own_objects import Placement
from .axes import y_up
from .items import Item, Material, MeshFormat, PlacedModel, check_file_size, instance_transforms

# glTF's codes for component types, buffer view targets and CLAMP_TO_EDGE.
_COMPONENTS = {"uint16": 5123, "uint32": 5125, "float32": 5126}
_VERTICES, _INDICES = 34962, 34963
_CLAMP = 33071
_COPY = (
    '{"name":"%s_%d","mesh":%d,"translation":[%.3f,%.3f,%.3f],"rotation":[0,%.7f,0,%.7f],'
    '"scale":[%.3f,%.3f,%.3f]}'
)
_TILTED_COPY = _COPY.replace("[0,%.7f,0,", "[%.7f,%.7f,%.7f,")


class _Document:
    """Collects a file's top-level JSON lists and its binary buffer."""

    def __init__(self) -> None:
        self.lists: dict[str, list[Any]] = {}
        self.binary: list[bytes] = []
        self.size = 0

    def add(self, kind: str, entry: Any) -> int:
        self.lists.setdefault(kind, []).append(entry)
        return len(self.lists[kind]) - 1

    def view(self, data: bytes, **details: Any) -> int:
        view = {"buffer": 0, "byteOffset": self.size, "byteLength": len(data)}
        self.binary += [data, bytes(-len(data) % 4)]
        self.size += len(data) + len(self.binary[-1])
        return self.add("bufferViews", view | details)

    def accessor(self, values: np.ndarray, **details: Any) -> int:
        scalar = values.ndim == 1
        layout = {
            "bufferView": self.view(values.tobytes(), target=_INDICES if scalar else _VERTICES),
            "componentType": _COMPONENTS[values.dtype.name],
            "count": len(values),
            "type": "SCALAR" if scalar else f"VEC{values.shape[1]}",
        }
        return self.add("accessors", layout | details)


def _primitive(document: _Document, mesh: RenderMesh) -> dict[str, Any]:
    places = y_up(mesh.vertices.astype(np.float32, copy=False))
    bounds = {"min": [float(c.min()) for c in places.T], "max": [float(c.max()) for c in places.T]}
    colours = (mesh.colours.clip(0, 1) * 65535 + 0.5).astype(np.uint16)
    attributes = {
        "POSITION": document.accessor(places, **bounds),
        "NORMAL": document.accessor(y_up(mesh.normals.astype(np.float32, copy=False))),
        "COLOR_0": document.accessor(colours, normalized=True),
    }
    for number, uv in enumerate(mesh.uvs):
        attributes[f"TEXCOORD_{number}"] = document.accessor((uv * [1, -1] + [0, 1]).astype("f4"))
    # The highest 16-bit index is reserved.
    indices = triangles_of(mesh.faces).astype(np.uint16 if len(places) < 2**16 else np.uint32)
    return {"attributes": attributes, "indices": document.accessor(indices.ravel())}


def _material(document: _Document, material: Material, repeats: bool) -> int:
    surface: dict[str, Any] = {"metallicFactor": 0, "roughnessFactor": material.roughness}
    if material.texture:
        sampler = {} if repeats else {"wrapS": _CLAMP, "wrapT": _CLAMP}
        image: dict[str, Any] = {"uri": material.texture}
        if material.png:
            image = {"bufferView": document.view(material.png), "mimeType": "image/png"}
        texture = {
            "source": document.add("images", image),
            "sampler": document.add("samplers", sampler),
        }
        surface["baseColorTexture"] = {"index": document.add("textures", texture)}
    entry = {
        "name": material.name,
        "doubleSided": True,
        "alphaMode": "BLEND" if material.clear else "MASK" if material.cutout else "OPAQUE",
        "pbrMetallicRoughness": surface,
        "extensions": {} if material.clear else {"KHR_materials_specular": {"specularFactor": 0.2}},
    }
    return document.add("materials", entry)


def _copies(name: str, mesh: int, rows: np.ndarray) -> list[str]:
    """Return the JSON of a node for each instance of a mesh."""
    yaw, pitch, across, along, upward = instance_transforms(rows)
    form, sin, cos = _COPY, np.sin(yaw / 2), np.cos(yaw / 2)
    quaternion = np.c_[sin, cos]
    if pitch.any():
        sin_pitch, cos_pitch = np.sin(pitch / 2), np.cos(pitch / 2)
        form = _TILTED_COPY
        quaternion = np.c_[cos * sin_pitch, sin * cos_pitch, -sin * sin_pitch, cos * cos_pitch]
    table = np.c_[y_up(rows[:, :3]), quaternion, across, upward, along]
    return [form % (name, number, mesh, *row) for number, row in enumerate(table.tolist())]


def _placed_node(placement: Placement, mesh: int) -> dict[str, Any]:
    *axis, real = Rotation.from_matrix(placement.rotation).as_quat()
    return {
        "name": placement.name,
        "mesh": mesh,
        "translation": y_up(placement.position).tolist(),
        "rotation": [*y_up(np.array(axis)).tolist(), float(real)],
        "scale": abs(y_up(placement.scale)).tolist(),
    }


def write_glb(path: Path, items: Sequence[Item], placed: Sequence[PlacedModel] = ()) -> None:
    """Write a GLB file with Y up. A texture is referenced, unless its material holds the PNG."""
    document, materials = _Document(), dict[Material, int]()
    everything = (*items, *(part for each in placed for part in each.parts))
    repeating = {
        e.material for e in everything for uv in e.mesh.uvs[:1] if abs(uv - 0.5).max() > 0.5
    }

    def add_mesh(parts: Sequence[Item]) -> int:
        for material in (part.material for part in parts):
            if material not in materials:
                materials[material] = _material(document, material, material in repeating)
        primitives = [
            _primitive(document, part.mesh) | {"material": materials[part.material]}
            for part in parts
        ]
        return document.add("meshes", {"name": parts[0].name, "primitives": primitives})

    roots: list[dict[str, Any]] = []
    copies: list[str] = []
    root_count = len(items) + sum(len(each.placements) for each in placed)
    for item in items:
        node: dict[str, Any] = {"mesh": (mesh := add_mesh([item]))}
        if item.copies is not None:
            first = root_count + len(copies)
            copies += _copies(item.name, mesh, item.copies)
            node = {"children": list(range(first, first + len(item.copies)))}
        roots.append({"name": item.name, **node})
    for model in placed:
        mesh = add_mesh(model.parts)
        roots += [_placed_node(each, mesh) for each in model.placements]
    nodes = [json.dumps(each, separators=(",", ":")) for each in roots]
    head = {
        "asset": {"version": "2.0", "generator": "Orogen"},
        "extensionsUsed": ["KHR_materials_specular"],
        "scene": 0,
        "scenes": [{"name": "Orogen", "nodes": list(range(root_count))}],
        "buffers": [{"byteLength": document.size}],
        **document.lists,
    }
    # For many nodes, string formatting is several times faster than `json.dumps`.
    text = f'{json.dumps(head)[:-1]},"nodes":[{",".join(nodes + copies)}]}}'.encode()
    text += b" " * (-len(text) % 4)
    check_file_size(path, size := 28 + len(text) + document.size)
    with path.open("wb") as stream:
        stream.writelines([struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON"), text])
        stream.writelines([struct.pack("<I4s", document.size, b"BIN\0"), *document.binary])


GLB = MeshFormat("glb", write_glb, write_glb)
