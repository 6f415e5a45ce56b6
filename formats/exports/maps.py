"""A world as images with north up, for any engine."""

import numpy as np

from ...generators.level.cave_meshes import whole_caves
from ...generators.level.ground_textures import normal_bytes
from ...generators.level.level import Level
from ...generators.pipeline.world import World
from ...generators.schema.biomes import MAP_PALETTE
from ...generators.schema.ground import GroundClass
from ...generators.views.land import land_normals
from ...generators.views.lines import shown_year
from ..world_folder import describe, write_features, write_json
from .glb import write_glb
from .heights import write_heights
from .items import Item
from .output import Output
from .tables import write_instance_tables

FORMAT = 1
_CAVES = "caves.glb"
_MEASURES = (
    *("flow", "wear", "deposit", "slope", "curvature", "water_depth"),
    *("rain", "temperature", "moisture", "snow"),
)
_SHARES = ("walkable", "reachable", "path", "object_density")
_LABELS = ("region", "difficulty", "cell", "people", "home")


def _play_images(world: World) -> dict[str, np.ndarray]:
    """Return shares from black to white, and labels whose grey is their number."""
    fields = world.fields
    images = {n: np.rint(fields[n] * 255.0).astype(np.uint8) for n in _SHARES if n in fields}
    for name in (n for n in fields if n in _LABELS or n.startswith("province_")):
        images[name] = fields[name].astype(np.uint8 if fields[name].itemsize == 1 else np.uint16)
    if "people" in images:
        images["people"] *= fields["settled"] <= shown_year(world)
    return images


def _write_measure(output: Output, name: str, values: np.ndarray) -> list[float]:
    """Write a 16-bit map, and return the values of black and white in it."""
    white = max(float(abs(values).max()), 1e-9)
    black = -white if name in ("curvature", "temperature") else 0.0
    levels = np.rint((values - black) * (65535 / (white - black)))
    output.image(f"{name}.png", levels.astype(np.uint16))
    return [black, white]


def write_maps(output: Output, level: Level) -> None:
    world, arrays = level.world, level.world.arrays
    images = {
        "colour": arrays["colour"],
        "normal": normal_bytes(land_normals(world)),
        "forest": (arrays["forest"] * 255 + 0.5).astype(np.uint8),
        "biome": MAP_PALETTE[arrays["biome"]],
        "holes": level.land_cells * np.uint8(255),
        **{band.name.lower(): (arrays["band"] == band) * np.uint8(255) for band in GroundClass},
        **_play_images(world),
    }
    output.each("maps", lambda name: output.image(f"{name}.png", images[name]), images)
    measured = [name for name in _MEASURES if name in arrays]
    spans = output.each("measures", lambda n: _write_measure(output, n, arrays[n]), measured)
    write_instance_tables(world, output.folder)
    write_features(world, output.folder)
    scale = {
        "width_m": world.grid.width_m,
        "length_m": world.grid.length_m,
        **write_heights(output.folder, arrays["height"], world.grid),
        "spans": dict(zip(measured, spans, strict=True)),
    }
    if caves := whole_caves(level):
        write_glb(output.path(_CAVES), [Item("caves", caves)])
        scale["caves"] = _CAVES
    write_json(output.path("maps.json"), {"format": FORMAT, **scale, **describe(world)})
