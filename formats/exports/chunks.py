"""A level's land as meshes, a file for each chunk."""

from functools import partial

import numpy as np

from ...generators.algorithms.mesh.raycast import heights_on
from ...generators.level.baking import bake_map, bake_palette, pad_to_square
from ...generators.level.chunks import Chunk, ChunkGrid
from ...generators.level.land import FacetedLand, SmoothLand
from ...generators.level.level import Level
from .items import MATTE, Item, Material
from .options import ExportOptions
from .output import Entry, Output
from .plants import Plants


def write_chunks(
    output: Output,
    level: Level,
    chunks: ChunkGrid,
    plants: Plants,
    options: ExportOptions,
    start: np.ndarray,
) -> list[Entry]:
    """Write each chunk's land and plants, and return its manifest entry.

    With a height error, this also moves `start` in place onto the simplified mesh.
    """
    facets, error_m = level.land_facets, 0 if level.facets else options.error_m
    land = FacetedLand(facets, chunks) if facets else SmoothLand(level, chunks, error_m)
    bakes = options.colours == "texture" or (options.colours == "auto" and error_m > 0)

    def write_chunk(chunk: Chunk) -> Entry:
        name, meshes, material, ground = f"land_{chunk.name}", land.meshes(chunk), MATTE, None
        if not meshes:
            return {"lods": [], "collider": None} | plants.write(chunk, None)
        vertices, faces = meshes[0].vertices, meshes[0].faces
        span = {"low_m": float(vertices[:, 2].min()), "high_m": float(vertices[:, 2].max())}
        if error_m:
            ground = partial(heights_on, vertices, faces)
            if np.isfinite(height := ground(start[None])[0]):
                start[2] = height
        if bakes:
            if facets:
                meshes, image = bake_palette(meshes)
            else:
                colour = pad_to_square(level.colour[chunk.samples], chunks.side + 1)
                corner_m = np.array([chunk.column, chunk.row]) * chunks.side_m
                meshes, image = bake_map(meshes, colour, corner_m, chunks.side_m)
            material = Material(name, texture=output.image(f"chunks/{name}.png", image))
        items = [Item(f"{name}_LOD{detail}", mesh, material) for detail, mesh in enumerate(meshes)]
        lods = list(output.meshes(f"chunks/{name}", items).values())
        return span | {"lods": lods, "collider": lods[0]} | plants.write(chunk, ground)

    return output.each("chunks", write_chunk, chunks, chunks.side**2)
