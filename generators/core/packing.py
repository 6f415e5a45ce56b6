"""Rasters as text, so that a recipe can hold what was sculpted or painted.

The text is `COLUMNSxROWS:` and then, in base64, a zlib stream of little-endian float32 with row 0
in the south. Its bytes are grouped by their place in a number, which compresses far better.
"""

import base64
import re
import zlib
from functools import lru_cache

import numpy as np

from .errors import OrogenError
from .memory import require_memory

_BYTES_PER_SAMPLE = 16
# No planet's land lies beyond this.
_FARTHEST = 1e6


def pack(values: np.ndarray) -> str:
    """Return a raster as text, to the nearest 1/1024. NaN marks where it has no value."""
    rounded = (np.round(values.clip(-_FARTHEST, _FARTHEST) * 1024) / 1024 + 0).astype("<f4", "C")
    stream = zlib.compress(rounded.view(np.uint8).reshape(-1, 4).T.tobytes(), 3)
    return f"{values.shape[1]}x{values.shape[0]}:{base64.b64encode(stream).decode()}"


@lru_cache(maxsize=8)
def unpack(text: str) -> np.ndarray:
    damaged = OrogenError("Its text is damaged or cut short.")
    if not (size := re.match(r"([0-9]{1,7})x([0-9]{1,7}):", text)):
        raise damaged
    columns, rows = int(size[1]), int(size[2])
    require_memory(rows * columns, _BYTES_PER_SAMPLE, f"Reading {columns} by {rows} samples")
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(base64.b64decode(text[size.end() :]), 4 * rows * columns + 1)
    except (ValueError, zlib.error):
        raise damaged from None
    if min(rows, columns) < 2 or not inflater.eof or len(data) != 4 * rows * columns:
        raise damaged
    values = np.frombuffer(data, np.uint8).reshape(4, -1).T.copy().view("<f4").reshape(rows, -1)
    if (abs(values) > _FARTHEST).any():
        raise damaged
    values.flags.writeable = False
    return values
