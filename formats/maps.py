"""A world as images with north up, for any engine."""

from pathlib import Path

import numpy as np
from PIL import Image

from ..generators.biomes.kinds import MAP_PALETTE
from ..generators.colour.bands import Band
from ..generators.grid import normals
from ..generators.world import World
from .heightmaps.png import write_png
from .instances import write_instance_tables
from .world_folder import describe, write_features, write_json

FORMAT = 1
_MEASURES = (
    *("flow", "wear", "deposit", "slope", "curvature", "water_depth"),
    *("rain", "temperature", "moisture", "snow"),
)


def _save(path: Path, values: np.ndarray) -> None:
    Image.fromarray(np.ascontiguousarray(values[::-1])).save(path, compress_level=3)


def _write_measures(world: World, folder: Path) -> dict[str, list[float]]:
    """Write 16-bit maps, and return the values of black and white in each."""
    spans = {}
    for name in _MEASURES:
        if (values := world.arrays.get(name)) is None:
            continue
        white = max(float(abs(values).max()), 1e-9)
        black = -white if name in ("curvature", "temperature") else 0.0
        _save(
            folder / f"{name}.png",
            np.rint((values - black) * (65535 / (white - black))).astype(np.uint16),
        )
        spans[name] = [black, white]
    return spans


def write_maps(world: World, folder: Path) -> None:
    height = world.arrays["height"]
    black_m = float(height.min())
    white_m = max(float(height.max()), black_m + 1)
    write_png(folder / "height.png", height, world.cell_m, black_m, white_m)
    _save(folder / "colour.png", world.arrays["colour"])
    normal = world.arrays["normal"] if "normal" in world.arrays else normals(height, world.grid)
    _save(folder / "normal.png", (normal * 127.5 + 128).astype(np.uint8))
    _save(folder / "forest.png", (world.arrays["forest"] * 255 + 0.5).astype(np.uint8))
    _save(folder / "biome.png", MAP_PALETTE[world.arrays["biome"]])
    for band in Band:
        _save(folder / f"{band.name.lower()}.png", (world.arrays["band"] == band) * np.uint8(255))
    write_instance_tables(world, folder)
    write_features(world, folder)
    scale = {
        "width_m": world.grid.width_m,
        "length_m": world.grid.length_m,
        "black_m": black_m,
        "white_m": white_m,
        "spans": _write_measures(world, folder),
    }
    write_json(folder / "maps.json", {"format": FORMAT, **scale, **describe(world)})
