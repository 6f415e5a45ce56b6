"""PNG for the many large maps of an export.

Pillow tries every filter on every row, and lets no other thread run meanwhile. That doubles the
time of an export. It also needs the whole image in memory.
"""

import struct
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL.PngImagePlugin import putchunk

from ...generators.core.lazy_maps import Map, bands

# By the number of channels: grey, grey with alpha, RGB and RGBA.
_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
# The filter that stores a row as its difference from the one above.
_UP = 2


def as_white(mask: np.ndarray) -> np.ndarray:
    """Return the pixels of a mask: white where it is true, and otherwise black."""
    return mask * np.uint8(255)


def write_image(path: Path, pixels: Map, texts: Mapping[str, str] | None = None) -> None:
    """Write 8- or 16-bit pixels whose rows run from south to north, and any ASCII text chunks."""
    height, width, channels = (*pixels.shape, 1)[:3]
    bits, packer = 8 * pixels.dtype.itemsize, zlib.compressobj(1, strategy=zlib.Z_RLE)
    with path.open("wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n")
        putchunk(
            file, b"IHDR", struct.pack(">IIBB3x", width, height, bits, _COLOUR_TYPES[channels])
        )
        for keyword, text in (texts or {}).items():
            putchunk(file, b"tEXt", f"{keyword}\0{text}".encode("ascii"))
        above = np.zeros(width * channels * bits // 8, np.uint8)
        for band in reversed(bands(pixels.shape)):
            stored = np.ascontiguousarray(pixels[band][::-1], pixels.dtype.newbyteorder(">"))
            rows = stored.view(np.uint8).reshape(len(stored), -1)
            lines = np.empty((len(rows), 1 + rows.shape[1]), np.uint8)
            lines[:, 0], lines[0, 1:], above = _UP, rows[0] - above, rows[-1]
            np.subtract(rows[1:], rows[:-1], out=lines[1:, 1:])
            packed = packer.compress(lines.data) + (b"" if band[0].start else packer.flush())
            if packed:
                putchunk(file, b"IDAT", packed)
        putchunk(file, b"IEND")
