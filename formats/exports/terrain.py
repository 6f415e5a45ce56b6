"""A level's land as tiles of Unity's Terrain."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...generators.algorithms.mesh.surface import Lattice
from ...generators.core.lazy_maps import Map, elementwise
from ...generators.ecology.scatter.stage import ABUNDANCE_PEAK, HECTARE_M2
from ...generators.level.baking import pad_to_square, texel_rows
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
# A tile's splat maps are worked out this many texels at a time.
_STRIP_TEXELS = 2**19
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


def _splat_maps(splats: Splats, chunk: Chunk, side: int) -> np.ndarray:
    """Return a tile's weights as bytes. Past the map's edge, its last samples are repeated."""
    rows, columns = chunk.samples

    def read(own: slice) -> np.ndarray:
        first, end = (
            min(rows.start + own.start, rows.stop - 1),
            min(rows.start + own.stop, rows.stop),
        )
        weights = splats.weights((slice(first, end), columns))
        beyond = own.stop - own.start - len(weights), side + 1 - weights.shape[1], 0
        return np.pad(weights, [(0, each) for each in beyond], mode="edge")

    step = max(_STRIP_TEXELS // side, 1)
    strips = (slice(first, first + step) for first in range(0, side, step))
    return np.vstack([_as_weights(texel_rows(read, side + 1, side, each)) for each in strips])


def _write_layer(output: Output, layer: GroundLayer) -> Entry:
    stem = f"textures/{layer.name}"
    return {
        "name": layer.name,
        "albedo": output.image(f"{stem}.png", albedo(layer.kind, layer.colour)),
        "normal": output.image(f"{stem}_normal.png", normal_map(layer.kind)),
        "tile_m": pattern(layer.kind).tile_m,
    }


def _steepness(normals: np.ndarray) -> np.ndarray:
    return (np.arccos(normals[..., 2].clip(0, 1)) * (510 / np.pi) + 0.5).astype(np.uint8)


def _write_maps(output: Output, level: Level) -> Entry:
    normals = level.world.arrays["normal"]
    images: dict[str, Callable[[], Map]] = {
        "colour": lambda: level.colour,
        "normal": lambda: elementwise(lambda each: in_unity(normal_bytes(each)), normals),
        "steepness": lambda: elementwise(_steepness, normals),
    }
    files = output.each("maps", lambda n: output.image(f"maps/{n}.png", images[n]()), images)
    return dict(zip(images, files, strict=True))


def _write_density(output: Output, level: Level, species: str) -> Entry:
    greys = (np.arange(256) * (255 / ABUNDANCE_PEAK) + 0.5).clip(max=255).astype(np.uint8)
    density = elementwise(greys.take, level.world.arrays[f"abundance.{species}"])
    return {
        "species": species,
        "file": output.image(f"maps/density_{species}.png", density),
        "peak_per_m2": level.world.abundance(species)[0] / HECTARE_M2,
        "detail_share": level.detail_share(species),
    }


def _as_steps(height: np.ndarray, base_m: float, height_m: float) -> np.ndarray:
    return np.rint((height.astype(float) - base_m) * (_HEIGHT_STEPS / height_m))


def _rounded(base_m: float, height_m: float, height: np.ndarray) -> np.ndarray:
    steps = _as_steps(height, base_m, height_m)
    return (base_m + steps * (height_m / _HEIGHT_STEPS)).astype(np.float32)


def tile_heights(level: Level, terrain: Entry) -> Map:
    """Return the heights in metres after rounding to the tiles' 16 bits."""
    job = partial(_rounded, terrain["base_m"], terrain["height_m"])
    return elementwise(job, level.world.arrays["height"])


def write_terrain(
    output: Output, level: Level, chunks: ChunkGrid, plants: Plants, materials: dict[str, Entry]
) -> tuple[Entry, list[Entry]]:
    """Write the tiles. Return the manifest's `terrain` entry, and the entry of each tile.

    `materials` are as `write_materials` returns them.
    """
    world, side, splats = level.world, chunks.side, Splats(level)
    height, (low_m, high_m) = world.arrays["height"], level.height_range
    margin_m = max(_HEADROOM * float(high_m - low_m), 1)
    base_m = float(np.floor(low_m - margin_m))
    height_m = float(np.ceil(high_m + margin_m)) - base_m
    surface = Lattice(height, world.cell_m)

    def write_tile(chunk: Chunk) -> Entry:
        stem = f"terrain/{chunk.name}"
        steps = _as_steps(height[chunk.samples], base_m, height_m)
        weights = _splat_maps(splats, chunk, side)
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

    def write_layer(layer: GroundLayer) -> Entry:
        # Low-poly land has flat colours.
        if layer.material and not level.facets and (own := materials[layer.material]["textures"]):
            return {"name": layer.name, **own}
        return _write_layer(output, layer)

    growing = [species for species in world.scatter if world.abundance(species)[0]]
    shared = {
        "resolution": side + 1,
        "base_m": base_m,
        "height_m": height_m,
        "splat_resolution": side,
        "layers": output.each("layers", write_layer, splats.layers),
        "maps": _write_maps(output, level),
        "densities": output.each("densities", lambda s: _write_density(output, level, s), growing),
    }
    if level.caves:
        shared["cave_rock"] = _write_layer(output, _CAVE_ROCK)
    return shared, output.each("tiles", write_tile, chunks, side**2)
