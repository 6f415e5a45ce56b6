"""A level for Unity: its land, plants and water, and the manifest that names them."""

from typing import Any

import numpy as np

from ...generators.level.cave_herbs import with_cave_herbs
from ...generators.level.chunks import Chunk, ChunkGrid, plan_chunks
from ...generators.level.ground_textures import grain
from ...generators.level.level import Level
from ...generators.level.start import find_start
from ...generators.level.waters import FreshWater, sea_chunks
from ...generators.pipeline.world import World
from ...generators.schema.features import Feature
from ...generators.schema.play_tables import PEOPLES
from ...generators.views.lines import shown_year
from ..worlds.world_folder import describe, without_navigation, write_json
from .axes import in_unity, yaw_in_unity
from .caves import with_caves, write_caves
from .chunks import write_chunks
from .items import WATER, Item
from .materials import listed, write_materials
from .navigation import write_navigation
from .objects import write_objects
from .output import Entry, Output
from .package import copy_package
from .plants import Plants
from .target import FileSet, WriteRequest
from .terrain import tile_heights, write_terrain

FORMAT = 1
MANIFEST = "level.json"
# All of a level's other files are in subfolders.
LEVEL_FILES = FileSet(MANIFEST, owns_unclaimed=lambda name: "/" in name)
# The keys of a feature that hold coordinates.
_COORDINATE_KEYS = ("points", "position", "outlet", "mouths")


def _feature_in_unity(feature: Feature) -> Feature:
    places = {key: in_unity(feature[key]).tolist() for key in _COORDINATE_KEYS if feature.get(key)}
    return feature | places


def _features(world: World) -> dict[str, list[Feature]]:
    """Return the features in Unity's axes, less the navigation mesh, which has its own file."""
    features = without_navigation(world).features
    return {name: list(map(_feature_in_unity, listed)) for name, listed in features.items()}


def _write_water(
    output: Output, level: Level, chunks: ChunkGrid
) -> tuple[Entry | None, list[Entry]]:
    """Write the water. Return the manifest entries of the sea beyond the map and of each chunk."""
    output.progress("water", 0)
    sea, horizon = sea_chunks(level, chunks)
    fresh_water = FreshWater(level, chunks)

    def write_chunk(chunk: Chunk) -> Entry:
        waters = {"sea": sea.get(chunk), "fresh_water": fresh_water.mesh(chunk)}
        names = {kind: f"{kind}_{chunk.name}" for kind in waters}
        items = [Item(names[kind], mesh, WATER) for kind, mesh in waters.items() if mesh]
        meshes = output.meshes(f"water/water_{chunk.name}", items)
        return {kind: meshes.get(name) for kind, name in names.items()}

    beyond = output.meshes("water/horizon", [Item("horizon", horizon, WATER)] if horizon else [])
    return beyond.get("horizon"), output.each("water", write_chunk, chunks, chunks.side**2)


def _chunk_entry(level: Level, chunk: Chunk) -> Entry:
    height = level.world.arrays["height"][chunk.samples]
    place = {"name": chunk.name, "column": chunk.column, "row": chunk.row}
    return place | {"low_m": float(height.min()), "high_m": float(height.max())}


def write_level(request: WriteRequest, on_terrain: bool) -> None:
    """Write a level and the Unity package. The land is Terrain tiles if `on_terrain`, or meshes."""
    output, level, options = request.output, request.level, request.options
    world, grid, sizes = level.world, level.grid, request.target.chunk_sizes
    assert sizes, "A target that writes a level must have chunk sizes."
    chunks = plan_chunks(grid, world.recipe, sizes, options.chunk_m)
    with_herbs = with_cave_herbs(level) if on_terrain and level.caves else level
    plants = Plants(output, with_herbs, chunks, on_terrain)
    start, yaw = find_start(level)
    materials = write_materials(output, level, "materials/")
    if on_terrain:
        terrain, lands = write_terrain(output, level, chunks, plants, materials)
    else:
        terrain, lands = None, write_chunks(output, level, chunks, plants, options, start)
    heights = tile_heights(level, terrain) if terrain and level.caves else None
    caves = write_caves(output, level, chunks, plants, heights, options.colours == "texture")
    horizon, waters = _write_water(output, level, chunks)
    name = options.name.strip() or request.destination.resolve().name or "Level"
    manifest: dict[str, Any] = {
        "format": FORMAT,
        # A folder's name may hold bytes that are not valid Unicode.
        "name": name.encode(errors="replace").decode(),
        "land": "terrain" if terrain else "meshes",
        "low_poly": world.low_poly,
        "size_m": [grid.width_m, grid.length_m],
        "wind": np.asarray(world.recipe.section("climate").downwind(), float).tolist(),
        "start": {
            "position": in_unity(start).tolist(),
            "yaw_degrees": 360 * float(yaw_in_unity(np.array(yaw))),
        },
        "chunk_m": chunks.side_m,
        "columns": chunks.columns,
        "rows": chunks.rows,
        "terrain": terrain,
        **listed(materials),
        "grain": None if terrain or level.facets else output.image("textures/grain.png", grain()),
        "horizon": horizon,
        "chunks": [
            with_caves(_chunk_entry(level, chunk) | land | water, own)
            for chunk, land, water, own in zip(chunks, lands, waters, caves, strict=True)
        ],
        "prototypes": plants.prototypes,
        **write_objects(output, level),
        **write_navigation(output, world),
        **({"year": shown_year(world)} if PEOPLES.name in world.arrays else {}),
        "features": _features(world),
        **describe(world),
    }
    write_json(output.path(MANIFEST), manifest, indent=None)
    copy_package(output.folder, request.destination)
