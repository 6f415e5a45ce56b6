"""OpenEXR with one channel of floats, written a block at a time.

The library's `File` takes only a whole image in memory.
"""

import struct
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ...generators.core.lazy_maps import Map

_MAGIC, _VERSION, _FLOAT, _ZIP = 20000630, 2, 2, 3
# The rows in a block of ZIP compression.
_BLOCK_ROWS = 16


def _header(rows: int, columns: int, numbers: Mapping[str, float]) -> bytes:
    window = struct.pack("<4i", 0, 0, columns - 1, rows - 1)
    attributes = (
        ("channels", "chlist", b"Y\0" + struct.pack("<i4xii", _FLOAT, 1, 1) + b"\0"),
        ("compression", "compression", bytes([_ZIP])),
        ("dataWindow", "box2i", window),
        ("displayWindow", "box2i", window),
        ("lineOrder", "lineOrder", b"\0"),
        ("pixelAspectRatio", "float", struct.pack("<f", 1)),
        ("screenWindowCenter", "v2f", struct.pack("<2f", 0, 0)),
        ("screenWindowWidth", "float", struct.pack("<f", 1)),
        *((name, "float", struct.pack("<f", value)) for name, value in numbers.items()),
    )
    listed = (
        f"{n}\0{kind}\0".encode() + struct.pack("<i", len(e)) + e for n, kind, e in attributes
    )
    return struct.pack("<ii", _MAGIC, _VERSION) + b"".join(listed) + b"\0"


def _packed(block: np.ndarray) -> bytes:
    """Deflate the differences of the even and then the odd bytes, unless that saves nothing."""
    raw = np.ascontiguousarray(block, "<f4").view(np.uint8).ravel()
    split = np.r_[raw[::2], raw[1::2]]
    split[1:] = np.diff(split) + np.uint8(128)
    packed = zlib.compress(split.data, 1)
    return packed if len(packed) < len(raw) else raw.tobytes()


def write_exr(path: Path, values: Map, numbers: Mapping[str, float]) -> None:
    """Write a map whose rows run from south to north as the channel Y. `numbers` are attributes."""
    rows, columns = values.shape
    header, tops, offsets = _header(rows, columns, numbers), range(0, rows, _BLOCK_ROWS), []
    with path.open("wb") as file:
        file.write(header + bytes(8 * len(tops)))
        for top in tops:
            block = _packed(values[max(rows - top - _BLOCK_ROWS, 0) : rows - top, :][::-1])
            offsets.append(file.tell())
            file.writelines([struct.pack("<ii", top, len(block)), block])
        file.seek(len(header))
        file.write(struct.pack(f"<{len(offsets)}Q", *offsets))
