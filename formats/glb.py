"""Adds plants to a binary glTF file, as plain nodes that share a mesh."""

import json
import struct
from collections.abc import Mapping
from pathlib import Path

import numpy as np

_HEADER = struct.Struct("<4sIII4s")


def _nodes(name: str, mesh: int, rows: np.ndarray) -> list[dict[str, object]]:
    x, y, z, yaw, scale = rows.astype(float).T
    # glTF has Y up and north along -Z.
    table = np.column_stack(
        [*np.round([x, z, -y, scale], 3), *np.round([np.sin(yaw / 2), np.cos(yaw / 2)], 7)]
    )
    return [
        {
            "name": f"{name}_{number}",
            "mesh": mesh,
            "translation": (east, up, south),
            "rotation": (0, sine, 0, cosine),
            "scale": (size, size, size),
        }
        for number, (east, up, south, size, sine, cosine) in enumerate(table.tolist())
    ]


def repeat_nodes(path: Path, placements: Mapping[str, np.ndarray]) -> None:
    """Turn each named node into a group of its copies, at rows of x, y, z, yaw and scale."""
    content = memoryview(path.read_bytes())
    end = _HEADER.size + _HEADER.unpack_from(content)[3]
    document, binary = json.loads(bytes(content[_HEADER.size : end])), content[end:]
    nodes = document["nodes"]
    for group in [node for node in nodes if node["name"] in placements]:
        first = len(nodes)
        nodes += _nodes(group["name"], group.pop("mesh"), placements[group["name"]])
        group["children"] = list(range(first, len(nodes)))
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    with path.open("wb") as stream:
        size = _HEADER.size + len(text) + len(binary)
        stream.writelines([_HEADER.pack(b"glTF", 2, size, len(text), b"JSON"), text, binary])
