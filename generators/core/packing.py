"""Encodes rasters as text, so that a recipe can hold what was sculpted or painted.

The text is `COLUMNSxROWS:` and then, in base64, a zlib stream of little-endian float32 with row 0
in the south. The bytes are shuffled (all first bytes, then all second bytes, and so on), which
compresses far better.
"""

import base64
import re
import zlib
from functools import lru_cache

import numpy as np

from .errors import OrogenError
from .memory import require_memory

# The memory that is reckoned for decoding one sample.
_BYTES_PER_SAMPLE = 16
# The largest magnitude that is stored, far above any real terrain height in metres.
_MAX_MAGNITUDE = 1e6


def pack(values: np.ndarray) -> str:
    """Encode a raster [y, x] as text, rounded to the nearest 1/1024. NaN means no data."""
    rounded = (np.round(values.clip(-_MAX_MAGNITUDE, _MAX_MAGNITUDE) * 1024) / 1024 + 0).astype(
        "<f4", "C"
    )
    stream = zlib.compress(rounded.view(np.uint8).reshape(-1, 4).T.tobytes(), 3)
    return f"{values.shape[1]}x{values.shape[0]}:{base64.b64encode(stream).decode()}"


@lru_cache(maxsize=8)
def unpack(text: str) -> np.ndarray:
    """Decode the text of `pack` to a cached, read-only float32 raster.

    Raise `OrogenError` if the text is damaged, or if the raster would not fit in memory.
    """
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
    if (abs(values) > _MAX_MAGNITUDE).any():
        raise damaged
    values.flags.writeable = False
    return values
