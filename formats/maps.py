"""A world as images with north up, for any engine."""

from pathlib import Path

import numpy as np
from PIL import Image

from ..generators.colour.stage import Band
from ..generators.world import World
from .heightmaps.png import write_png
from .instances import write_instance_tables
from .world_folder import describe, write_json

FORMAT = 1


def _save(path: Path, values: np.ndarray) -> None:
    Image.fromarray(np.ascontiguousarray(values[::-1])).save(path, compress_level=3)


def _normals(world: World) -> np.ndarray:
    north, east = np.gradient(world.arrays["height"], np.float32(world.cell_m))
    normal = np.stack([-east, -north, np.ones_like(east)], axis=-1)
    normal /= np.sqrt(1 + east * east + north * north)[..., None]
    return (normal * 127.5 + 128).astype(np.uint8)


def write_maps(world: World, folder: Path) -> None:
    height = world.arrays["height"]
    black_m = float(height.min())
    white_m = max(float(height.max()), black_m + 1)
    write_png(folder / "height.png", height, world.cell_m, black_m, white_m)
    _save(folder / "colour.png", world.arrays["colour"])
    _save(folder / "normal.png", _normals(world))
    _save(folder / "forest.png", (world.arrays["forest"] * 255 + 0.5).astype(np.uint8))
    for band in Band:
        _save(folder / f"{band.name.lower()}.png", (world.arrays["band"] == band) * np.uint8(255))
    write_instance_tables(world, folder)
    scale = {
        "width_m": world.grid.width_m,
        "length_m": world.grid.length_m,
        "black_m": black_m,
        "white_m": white_m,
    }
    write_json(folder / "maps.json", {"format": FORMAT, **scale, **describe(world)})
