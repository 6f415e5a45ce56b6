"""Adds plants to an FBX file, as models that share a mesh, with Blender's own FBX codec."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from io_scene_fbx import encode_bin, parse_fbx

# FBX's letter for each type of value, and the method that writes it.
_WRITERS = {
    "B": "bool",
    "C": "char",
    "Z": "int8",
    "Y": "int16",
    "I": "int32",
    "L": "int64",
    "F": "float32",
    "D": "float64",
    "R": "bytes",
    "S": "string",
    "i": "int32_array",
    "l": "int64_array",
    "f": "float32_array",
    "d": "float64_array",
    "b": "bool_array",
    "c": "byte_array",
}
_MODEL = b"\0\1Model"


def _add(parent: Any, name: bytes, types: str = "", *values: Any) -> Any:
    element = encode_bin.FBXElem(name)
    for letter, value in zip(types, values, strict=True):
        getattr(element, f"add_{_WRITERS[letter]}")(value)
    parent.elems.append(element)
    return element


def _copy(parent: Any, parsed: Any) -> Any:
    element = _add(parent, parsed.id, parsed.props_type.decode(), *parsed.props)
    for child in parsed.elems:
        _copy(element, child)
    return element


def _child(element: Any, name: bytes) -> Any:
    return next(child for child in element.elems if child.id == name)


def _add_model(objects: Any, key: int, name: bytes, row: list[float]) -> None:
    x, y, z, degrees, scale = row
    model = _add(objects, b"Model", "LSS", key, name + _MODEL, b"Mesh")
    _add(model, b"Version", "I", 232)
    properties = _add(model, b"Properties70")
    for label, vector in (
        (b"Lcl Translation", (x, y, z)),
        (b"Lcl Rotation", (0.0, 0.0, degrees)),
        (b"Lcl Scaling", (scale, scale, scale)),
    ):
        _add(properties, b"P", "SSSSDDD", label, label, b"", b"A", *vector)
    _add(properties, b"P", "SSSSI", b"DefaultAttributeIndex", b"int", b"Integer", b"", 0)


def _count_models(parsed: Any, added: int) -> None:
    definitions = _child(parsed, b"Definitions")
    models = next(each for each in definitions.elems if each.props == [b"Model"])
    for holder in (definitions, models):
        _child(holder, b"Count").props[0] += added


def repeat_models(path: Path, placements: Mapping[str, np.ndarray]) -> None:
    """Turn each named model into a group of its copies, at rows of x, y, z, yaw and scale."""
    parsed, version = parse_fbx.parse(str(path))
    objects, links = _child(parsed, b"Objects").elems, _child(parsed, b"Connections").elems
    keys = count(max(each.props[0] for each in objects) + 1)
    groups = []
    for name, rows in placements.items():
        model = next(each for each in objects if each.props[1] == name.encode() + _MODEL)
        model.props[2] = b"Null"
        # The mesh and the material pass from the group to its members.
        parts = [link.props[1] for link in links if link.props[2] == model.props[0]]
        links[:] = [link for link in links if link.props[2] != model.props[0]]
        groups.append((name, model.props[0], parts, rows * np.array([1, 1, 1, 180 / np.pi, 1])))
    _count_models(parsed, sum(map(len, placements.values())))
    root = _copy(encode_bin.FBXElem(b""), parsed)
    objects, links = _child(root, b"Objects"), _child(root, b"Connections")
    for name, group, parts, rows in groups:
        for number, row in enumerate(rows.tolist()):
            _add_model(objects, key := next(keys), f"{name}_{number}".encode(), row)
            for child, parent in [(key, group), *((part, key) for part in parts)]:
                _add(links, b"C", "SLL", b"OO", child, parent)
    encode_bin.write(str(path), root, version)
