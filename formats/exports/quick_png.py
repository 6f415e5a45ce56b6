"""PNG for the many large maps of an export.

Pillow tries every filter on every row, and lets no other thread run meanwhile. That doubles the
time of an export.
"""

import struct
import zlib
from pathlib import Path

import numpy as np
from PIL.PngImagePlugin import putchunk

# By the number of channels: grey, grey with alpha, RGB and RGBA.
_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
# The filter that stores a row as its difference from the one above.
_UP = 2


def write_image(path: Path, pixels: np.ndarray) -> None:
    """Write 8- or 16-bit pixels whose rows run from south to north."""
    height, width, channels = np.atleast_3d(pixels).shape
    stored = np.ascontiguousarray(pixels[::-1], pixels.dtype.newbyteorder(">"))
    rows = stored.view(np.uint8).reshape(height, -1)
    lines = np.empty((height, 1 + rows.shape[1]), np.uint8)
    lines[:, 0], lines[0, 1:] = _UP, rows[0]
    np.subtract(rows[1:], rows[:-1], out=lines[1:, 1:])
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    header = struct.pack(">IIBB3x", width, height, 8 * pixels.itemsize, _COLOUR_TYPES[channels])
    with path.open("wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n")
        putchunk(file, b"IHDR", header)
        putchunk(file, b"IDAT", packer.compress(lines.data), packer.flush())
        putchunk(file, b"IEND")
