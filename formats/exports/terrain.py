"""A level's land as tiles of Unity's Terrain."""

from collections.abc import Callable

import numpy as np

from ...generators.algorithms.mesh.surface import Lattice
from ...generators.ecology.scatter.stage import ABUNDANCE_PEAK, HECTARE_M2
from ...generators.level.baking import pad_to_square, to_texels
from ...generators.level.chunks import Chunk, ChunkGrid
from ...generators.level.ground_textures import albedo, normal_bytes, normal_map, pattern
from ...generators.level.level import Level
from ...generators.level.splats import GroundLayer, Splats
from .axes import in_unity
from .output import Entry, Output
from .plants import Plants

# A Terrain's heights are 16-bit.
_HEIGHT_STEPS = 2**16
# Room to sculpt on in Unity, above and below, as a share of the relief.
_HEADROOM = 0.05
# The caves' vertex colours multiply this texture. A mean of 0.5 keeps its highlights unclipped.
_CAVE_ROCK = GroundLayer("cave_rock", "rock", np.full(3, 0.5))


def _as_weights(shares: np.ndarray) -> np.ndarray:
    """Quantise layer weights to bytes that sum to 255, padded to whole RGBA splat maps."""
    steps = np.zeros((*shares.shape[:2], -(-shares.shape[2] // 4) * 4), np.uint8)
    running, scale, before = 0, 255 / shares.sum(axis=2), np.uint8(0)
    for layer in range(shares.shape[2]):
        running = running + shares[..., layer]
        reached = (running * scale + 0.5).astype(np.uint8)
        steps[..., layer], before = reached - before, reached
    return steps


def _write_layer(output: Output, layer: GroundLayer) -> Entry:
    stem = f"textures/{layer.name}"
    return {
        "name": layer.name,
        "albedo": output.image(f"{stem}.png", albedo(layer.kind, layer.colour)),
        "normal": output.image(f"{stem}_normal.png", normal_map(layer.kind)),
        "tile_m": pattern(layer.kind).tile_m,
    }


def _write_maps(output: Output, level: Level) -> Entry:
    normals = level.world.arrays["normal"]
    images: dict[str, Callable[[], np.ndarray]] = {
        "colour": lambda: level.colour,
        "normal": lambda: in_unity(normal_bytes(normals)),
        "steepness": lambda: np.arccos(normals[..., 2].clip(0, 1)) * (510 / np.pi) + 0.5,
    }
    files = output.each(
        "maps",
        lambda name: output.image(f"maps/{name}.png", images[name]().astype(np.uint8)),
        images,
    )
    return dict(zip(images, files, strict=True))


def _write_density(output: Output, level: Level, species: str) -> Entry:
    greys = (np.arange(256) * (255 / ABUNDANCE_PEAK) + 0.5).clip(max=255).astype(np.uint8)
    density = greys[level.world.arrays[f"abundance.{species}"]]
    return {
        "species": species,
        "file": output.image(f"maps/density_{species}.png", density),
        "peak_per_m2": level.world.abundance(species)[0] / HECTARE_M2,
        "detail_share": level.detail_share(species),
    }


def _as_steps(height: np.ndarray, base_m: float, height_m: float) -> np.ndarray:
    return np.rint((height.astype(float) - base_m) * (_HEIGHT_STEPS / height_m))


def tile_heights(level: Level, terrain: Entry) -> np.ndarray:
    """Return the heights in metres after rounding to the tiles' 16 bits."""
    base_m, height_m = terrain["base_m"], terrain["height_m"]
    steps = _as_steps(level.world.arrays["height"], base_m, height_m)
    return (base_m + steps * (height_m / _HEIGHT_STEPS)).astype(np.float32)


def write_terrain(
    output: Output, level: Level, chunks: ChunkGrid, plants: Plants
) -> tuple[Entry, list[Entry]]:
    """Write the tiles. Return the manifest's `terrain` entry, and the entry of each tile."""
    world, side, splats = level.world, chunks.side, Splats(level)
    height = world.arrays["height"]
    margin_m = max(_HEADROOM * float(np.ptp(height)), 1)
    base_m = float(np.floor(height.min() - margin_m))
    height_m = float(np.ceil(height.max() + margin_m)) - base_m
    surface = Lattice(height, world.cell_m)

    def write_tile(chunk: Chunk) -> Entry:
        stem = f"terrain/{chunk.name}"
        steps = _as_steps(height[chunk.samples], base_m, height_m)
        weights = _as_weights(
            to_texels(pad_to_square(splats.weights(chunk.samples), side + 1), side)
        )
        ground, solid = np.zeros((side, side), np.uint8), level.land_cells[chunk.cells]
        ground[: solid.shape[0], : solid.shape[1]][solid] = 255
        return {
            "heights": output.data(
                f"{stem}.raw", pad_to_square(steps, side + 1).astype("<u2").tobytes()
            ),
            "splats": [
                output.image(f"{stem}_splat{first // 4}.png", weights[..., first : first + 4])
                for first in range(0, weights.shape[2], 4)
            ],
            "holes": output.image(f"{stem}_holes.png", ground),
            **plants.write(chunk, lambda rows: surface.heights(rows[:, 0], rows[:, 1])),
        }

    growing = [species for species in world.scatter if world.abundance(species)[0]]
    shared = {
        "resolution": side + 1,
        "base_m": base_m,
        "height_m": height_m,
        "splat_resolution": side,
        "layers": output.each("layers", lambda each: _write_layer(output, each), splats.layers),
        "maps": _write_maps(output, level),
        "densities": output.each("densities", lambda s: _write_density(output, level, s), growing),
    }
    if level.caves:
        shared["cave_rock"] = _write_layer(output, _CAVE_ROCK)
    return shared, output.each("tiles", write_tile, chunks)
