"""Writes small elevation files, and reads them as Orogen does. Arrays have row 0 in the south."""

import gzip
import io
import struct
import zipfile
import zlib

import numpy as np
import OpenEXR
import tifffile
from PIL import Image
from rasterio.crs import CRS
from support import hills

from orogen.formats.heightmaps import read_heightmap
from orogen.generators.terrain.shape.settings import ShapeSettings

METRES = hills(5)
LEVELS = (METRES - METRES.min()) / np.ptp(METRES)
WORDS = (LEVELS * 65535).round().astype(np.uint16)
BYTES = (LEVELS * 255).round().astype(np.uint8)
UTM = CRS.from_epsg(32611)
PLACED = [(33550, "d", 3, (25, 25, 0)), (33922, "d", 6, (0, 0, 0, 5e5, 5e6, 0))]
_INTERLACING = ((0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2))


def saved(folder, name, content):
    (folder / name).write_bytes(content)
    return str(folder / name)


def read(folder, name, content, **settings):
    """Read bytes as a heightmap. Settings are named without their `file_`."""
    settings = ShapeSettings(**{f"file_{key}": value for key, value in settings.items()})
    return read_heightmap(saved(folder, name, content), settings)


def _written(write):
    write(stream := io.BytesIO())
    return stream.getvalue()


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(pixels, depth, *, chunks=b"", interlaced=False, palette=False, size=None):
    """Encode by hand, since Pillow writes neither interlacing nor 16-bit colour."""
    pixels = np.atleast_3d(pixels)[::-1]
    rows, columns = size or pixels.shape[:2]
    passes = (*_INTERLACING, (1, 0, 2, 1)) if interlaced else ((0, 0, 1, 1),)
    lines = [line for y, x, down, across in passes for line in pixels[y::down, x::across]]
    bits = [line.reshape(-1, 1) >> np.arange(depth)[::-1] & 1 for line in lines]
    data = b"".join(b"\0" + np.packbits(line).tobytes() for line in bits)
    colour = 3 if palette else {1: 0, 2: 4, 3: 2, 4: 6}[pixels.shape[2]]
    header = struct.pack(">IIBBBBB", columns, rows, depth, colour, 0, 0, interlaced)
    ending = png_chunk(b"IDAT", zlib.compress(data)) + png_chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + png_chunk(b"IHDR", header) + chunks + ending


def picture(pixels, kind, **options):
    return _written(lambda stream: Image.fromarray(pixels[::-1]).save(stream, kind, **options))


def tiff(pixels, **options):
    pixels = pixels[::-1]
    if options.get("planarconfig") == "separate":
        pixels = np.moveaxis(pixels, 2, 0)
    return _written(lambda stream: tifffile.imwrite(stream, pixels, **options))


def exr(channels, tiled=False, compression=OpenEXR.ZIP_COMPRESSION):
    header = {"compression": compression, "type": OpenEXR.scanlineimage}
    if tiled:
        header |= {"type": OpenEXR.tiledimage, "tiles": OpenEXR.TileDescription()}
    channels = {name: np.ascontiguousarray(values[::-1]) for name, values in channels.items()}
    return _written(OpenEXR.File(header, channels).write)


def raw(values, kind):
    return values[::-1].astype(kind).tobytes()


def npy(values):
    return _written(lambda stream: np.save(stream, values))


def esri(values, place="xllcorner 500000\nyllcorner 4100000\ncellsize 25\nNODATA_value -1"):
    lines = (" ".join(f"{value:.2f}" for value in row) for row in values[::-1])
    text = "\n".join([f"ncols {values.shape[1]}", f"nrows {len(values)}", place, *lines, ""])
    return text.encode()


def zipped(files):
    def write(stream):
        with zipfile.ZipFile(stream, "w") as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

    return _written(write)


def one_of_each(side=24):
    """Return the content of a file of each type, by name."""
    metres, words, levels = (values[:side, :side] for values in (METRES, WORDS, BYTES))
    nodata = [*PLACED, (42113, "s", 0, "-1")]
    return {
        "grey.png": png(levels, 8),
        "colour.png": png(np.dstack([words] * 4), 16, interlaced=True),
        "strips.tif": tiff(metres, compression="lzw", extratags=nodata),
        "tiles.tif": tiff(words, compression="zlib", predictor=True, tile=(16, 16), bigtiff=True),
        "lines.exr": exr({"Y": metres}),
        "tiles.exr": exr(dict.fromkeys("RGB", metres.astype(np.float16)), tiled=True),
        "a.raw": raw(words, ">u2"),
        "a.r16": raw(words, "<u2"),
        "a.r32": raw(metres, "<f4"),
        "N60E007.hgt": raw(metres, ">i2"),
        "a.asc": esri(metres),
        "a.npy": npy(metres),
        "a.jpg": picture(levels, "JPEG", quality=98),
        "a.bmp": picture(levels, "BMP"),
        "a.webp": picture(levels, "WEBP", lossless=True),
        "a.tga": picture(levels, "TGA"),
        "a.zip": zipped({"a.asc": esri(metres), "a.prj": UTM.to_wkt(), "a.txt": "."}),
        "a.tif.gz": gzip.compress(tiff(metres), mtime=0),
        "a.r32.gz": gzip.compress(raw(metres, "<f4"), mtime=0),
    }
