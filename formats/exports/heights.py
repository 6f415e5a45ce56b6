"""A world's heights in the files that other engines read, with the scale to type in there."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL.TiffImagePlugin import ImageFileDirectory_v2
from PIL.TiffTags import DOUBLE, LONG, SHORT

from ...generators.core.grid import Grid
from ...generators.core.lazy_maps import Map, bands, elementwise
from ...generators.pipeline.world import World
from ..heightmaps.exr import CELL_KEY
from ..heightmaps.png import WHITE, as_levels, scale_text
from .quick_png import write_image
from .scanline_exr import write_exr

# GeoTIFF keys: a user-defined projected coordinate system in metres, with PixelIsPoint.
_GEO_KEYS = {1024: 1, 1025: 2, 3072: 32767, 3076: 9001, 4099: 9001}
# BitsPerSample, Compression, PhotometricInterpretation, PlanarConfiguration and SampleFormat.
_FLOATS = {258: 32, 259: 1, 262: 1, 284: 1, 339: 3}


def _north_first(values: Map, dtype: str) -> Iterator[memoryview]:
    """Yield a map's bytes, a band at a time."""
    for band in reversed(bands(values.shape)):
        yield np.ascontiguousarray(values[band][::-1], dtype).data


def _write_geotiff(path: Path, height: Map, grid: Grid, corner_m: np.ndarray) -> None:
    """`corner_m` is the first sample's x and y, from the south-west corner of the whole map."""
    west_m, south_m = corner_m.tolist()
    keys = [1, 1, 0, len(_GEO_KEYS), *(n for k, v in _GEO_KEYS.items() for n in (k, 0, 1, v))]
    tags = ImageFileDirectory_v2(prefix=b"II")
    for number, kind, values in (
        # ImageWidth and ImageLength.
        (256, LONG, grid.columns),
        (257, LONG, grid.rows),
        # One grey channel of 32-bit floats, without compression.
        *((number, SHORT, value) for number, value in _FLOATS.items()),
        # One strip: its offset, which Pillow counts from the end of the tags, its rows and bytes.
        (273, LONG, 0),
        (278, LONG, grid.rows),
        (279, LONG, 4 * grid.rows * grid.columns),
        # ModelPixelScale, ModelTiepoint and GeoKeyDirectory.
        (33550, DOUBLE, (grid.cell_m, grid.cell_m, 0)),
        (33922, DOUBLE, (0, 0, 0, west_m, south_m + grid.length_m, 0)),
        (34735, SHORT, tuple(keys)),
    ):
        tags.tagtype[number] = kind
        tags[number] = values
    with path.open("wb") as file:
        tags.save(file)
        file.writelines(_north_first(height, "<f4"))


def _scale(world: World, black_m: float, white_m: float) -> str:
    grid, step_m, (x, y) = world.grid, (white_m - black_m) / WHITE, world.origin_m
    place = f"Its south-west corner is at X {x:.3f}, Y {y:.3f} m from the whole map's middle.\n"
    return f"""\
The heights are {grid.columns} by {grid.rows} samples, {grid.cell_m:.8g} m apart, north first.
The map is {grid.width_m:.8g} m from west to east, and {grid.length_m:.8g} m from south to north.
{place * world.is_box}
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


def write_png(path: Path, height: Map, cell_m: float, black_m: float, white_m: float) -> Map:
    """Write a 16-bit heightmap that carries its scale. Return its grey levels."""
    levels = elementwise(lambda part: as_levels(part, black_m, white_m), height)
    write_image(path, levels, scale_text(cell_m, black_m, white_m))
    return levels


def write_heights(folder: Path, world: World) -> dict[str, float]:
    """Write the height files and scale.txt. Return the heights of 16-bit black and white."""
    height, grid = world.arrays["height"], world.grid
    black_m = float(height.min())
    white_m = max(float(height.max()), black_m + 1)
    levels = write_png(folder / "height.png", height, grid.cell_m, black_m, white_m)
    with (folder / "height.raw").open("wb") as file:
        file.writelines(_north_first(levels, "<u2"))
    write_exr(folder / "height.exr", height, {CELL_KEY: grid.cell_m})
    _write_geotiff(
        folder / "height.tif",
        height,
        grid,
        np.subtract(world.origin_m, world.base.origin_m) * world.is_box,
    )
    (folder / "scale.txt").write_text(_scale(world, black_m, white_m), encoding="utf-8")
    return {"black_m": black_m, "white_m": white_m}
