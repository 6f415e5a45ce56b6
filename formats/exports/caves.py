"""A level's caves, a file for each chunk that has any."""

from ...generators.core.lazy_maps import Map
from ...generators.level.baking import bake_palette
from ...generators.level.cave_meshes import CaveMeshes
from ...generators.level.chunks import Chunk, ChunkGrid
from ...generators.level.level import Level
from .items import MATTE, Item, Material
from .output import Entry, Output
from .plants import Plants


def write_caves(
    output: Output,
    level: Level,
    chunks: ChunkGrid,
    plants: Plants,
    terrain: Map | None = None,
    bakes: bool = False,
) -> list[Entry | None]:
    """Write each chunk's caves, and return its manifest entry, or None if it has none.

    `terrain` has the Unity Terrain's heights, or is None if the land is meshes. `bakes` applies
    only to low-poly caves, since a palette needs no UV unwrapping.
    """
    if not level.caves:
        return [None] * len(chunks)
    caves = CaveMeshes(level.caves, level, chunks, terrain)

    def write_chunk(chunk: Chunk) -> Entry | None:
        name, meshes, material = f"caves_{chunk.name}", caves.meshes(chunk), MATTE
        if not meshes:
            return None
        if bakes and level.facets and terrain is None:
            meshes, image = bake_palette(meshes)
            material = Material(name, texture=output.image(f"caves/{name}.png", image))
        items = [Item(f"{name}_LOD{detail}", mesh, material) for detail, mesh in enumerate(meshes)]
        lods = list(output.meshes(f"caves/{name}", items).values())
        heights = meshes[0].vertices[:, 2]
        entry = {"lods": lods, "collider": lods[0]}
        entry |= {} if terrain is None else plants.write_on_caves(chunk)
        return {"low_m": float(heights.min()), "high_m": float(heights.max()), "caves": entry}

    return output.each("caves", write_chunk, chunks)


def with_caves(chunk: Entry, caves: Entry | None) -> Entry:
    """Add what `write_caves` returned to a chunk's entry, and widen its range of heights."""
    if not caves:
        return chunk
    span = {key: pick(chunk[key], caves[key]) for key, pick in (("low_m", min), ("high_m", max))}
    return chunk | caves | span
