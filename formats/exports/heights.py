"""A world's heights in the files that other engines read, with the scale to type in there."""

import io
from pathlib import Path

import numpy as np
import OpenEXR
from PIL import Image
from PIL.TiffImagePlugin import ImageFileDirectory_v2
from PIL.TiffTags import DOUBLE, SHORT

from ...generators.core.grid import Grid
from ..heightmaps.exr import CELL_KEY
from ..heightmaps.png import WHITE, as_levels, write_png

# GeoTIFF keys: a user-defined projected coordinate system in metres, with PixelIsPoint.
_GEO_KEYS = {1024: 1, 1025: 2, 3072: 32767, 3076: 9001, 4099: 9001}


def _write_exr(path: Path, north_up: np.ndarray, cell_m: float) -> None:
    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
    # The library cannot open every path on Windows.
    OpenEXR.File(header | {CELL_KEY: cell_m}, {"Y": north_up}).write(stream := io.BytesIO())
    path.write_bytes(stream.getvalue())


def _write_geotiff(path: Path, north_up: np.ndarray, grid: Grid) -> None:
    keys = [1, 1, 0, len(_GEO_KEYS), *(n for k, v in _GEO_KEYS.items() for n in (k, 0, 1, v))]
    tags = ImageFileDirectory_v2()
    # ModelPixelScale, ModelTiepoint and GeoKeyDirectory.
    for number, kind, values in (
        (33550, DOUBLE, (grid.cell_m, grid.cell_m, 0)),
        (33922, DOUBLE, (0, 0, 0, 0, grid.length_m, 0)),
        (34735, SHORT, tuple(keys)),
    ):
        tags.tagtype[number] = kind
        tags[number] = values
    Image.fromarray(north_up).save(path, tiffinfo=tags)


def _scale(grid: Grid, black_m: float, white_m: float) -> str:
    step_m = (white_m - black_m) / WHITE
    return f"""\
The heights are {grid.columns} by {grid.rows} samples, {grid.cell_m:.8g} m apart, north first.
The map is {grid.width_m:.8g} m from west to east, and {grid.length_m:.8g} m from south to north.

height.exr, height.tif: 32-bit floats, in metres.
height.png, height.raw: 16-bit, from {black_m:.3f} m at 0 to {white_m:.3f} m at {WHITE}.
height.raw is little-endian, and has no header.

Unreal landscape (height.png)
  Scale X and Y: {100 * grid.cell_m:.8g}
  Scale Z: {100 * 128 * step_m:.4f}
  Location Z: {100 * (black_m + 32768 * step_m):.1f}

Unity's Import Raw (height.raw, if it is a square of 2^n+1 up to 4097)
  Depth: Bit 16. Byte Order: Windows. Flip Vertically: on
  Terrain Size: X {grid.width_m:.8g}, Y {65536 * step_m:.3f}, Z {grid.length_m:.8g}
  Position Y: {black_m:.3f}

Godot, and others that read floats (height.exr)
  Vertex spacing: {grid.cell_m:.8g}. Height scale: 1. Height offset: 0
"""


def write_heights(folder: Path, height: np.ndarray, grid: Grid) -> dict[str, float]:
    """Write the height files and scale.txt. Return the heights of 16-bit black and white."""
    black_m = float(height.min())
    white_m = max(float(height.max()), black_m + 1)
    write_png(folder / "height.png", height, grid.cell_m, black_m, white_m)
    (folder / "height.raw").write_bytes(as_levels(height, black_m, white_m).astype("<u2").tobytes())
    north_up = np.ascontiguousarray(height[::-1], np.float32)
    _write_exr(folder / "height.exr", north_up, grid.cell_m)
    _write_geotiff(folder / "height.tif", north_up, grid)
    (folder / "scale.txt").write_text(_scale(grid, black_m, white_m), encoding="utf-8")
    return {"black_m": black_m, "white_m": white_m}
