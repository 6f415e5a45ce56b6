"""Water meshes in chunks. Their UV sets carry the data that a shader animates them with."""

from dataclasses import replace

import numpy as np

from ..algorithms.mesh.geometry import Geometry
from ..algorithms.mesh.render_mesh import RenderMesh, render_mesh
from ..views.waters import sea_geometry
from .chunks import Chunk, ChunkGrid
from .level import Level


def _with_data(water: Geometry, level: Level, *names: str) -> RenderMesh:
    """Pack vertex attributes into two UV sets. A name that the mesh lacks gives zeros."""
    found = [water.attributes.get(name, np.zeros(len(water.vertices))) for name in names]
    data = np.column_stack([*found, np.zeros(len(water.vertices))]).astype(np.float32)
    placed = replace(water, vertices=water.vertices + level.grid.centre_m)
    return render_mesh(placed, uvs=(data[:, :2], data[:, 2:4]))


def _in_chunks(water: RenderMesh, chunks: ChunkGrid) -> dict[Chunk, RenderMesh]:
    shares = chunks.partition(water.middles())
    return {chunk: water.only(faces) for chunk, faces in shares.items() if len(faces)}


def fresh_water_chunks(level: Level, chunks: ChunkGrid) -> dict[Chunk, RenderMesh]:
    """Return the lakes and rivers of each chunk that has any."""
    if not level.fresh_water:
        return {}
    return _in_chunks(_with_data(level.fresh_water, level, "depth", "", "current"), chunks)


def sea_chunks(
    level: Level, chunks: ChunkGrid
) -> tuple[dict[Chunk, RenderMesh], RenderMesh | None]:
    """Return the sea of each chunk that has any, and the sea from the map to the horizon."""
    world = level.world
    found = sea_geometry(world, level.has_horizon and not any(world.period.wrap))
    if not found:
        return {}, None
    sea = _with_data(found, level, "depth", "shore", "exposure", "wave_height")
    half = level.grid.centre_m[:2]
    beyond = (abs(sea.middles()[:, :2] - half) > half).any(axis=1)
    return _in_chunks(sea.only(~beyond), chunks), sea.only(beyond) if beyond.any() else None
