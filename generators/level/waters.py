"""Water meshes in chunks. Their UV sets carry the data that a shader animates them with."""

from dataclasses import replace

import numpy as np

from ..algorithms.mesh.geometry import Geometry
from ..algorithms.mesh.render_mesh import RenderMesh, join_meshes, render_mesh
from ..core.lazy_maps import grown
from ..core.strips import is_large
from ..pipeline.world import BASE_RESOLUTION
from ..views.streams import Streams
from ..views.waters import sea_geometry, surface_waters, water_geometry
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


def _fresh(water: Geometry, level: Level) -> RenderMesh:
    # A UV set has room for two axes, so the current is laid level, and a fall keeps its speed.
    current = water.attributes["current"]
    speed, across = (np.linalg.norm(e, axis=1, keepdims=True) for e in (current, current[:, :2]))
    attributes = water.attributes | {"current": current[:, :2] * (speed / across.clip(1e-6))}
    return _with_data(replace(water, attributes=attributes), level, "depth", "", "current")


class FreshWater:
    """The lakes, rivers and cave streams of each chunk."""

    def __init__(self, level: Level, chunks: ChunkGrid) -> None:
        self._level, self._chunks, water = level, chunks, level.fresh_water
        self._ready = _in_chunks(_fresh(water, level), chunks) if water else {}
        self._streams = Streams(level.world)

    def _from_maps(self, chunk: Chunk) -> RenderMesh | None:
        # With a margin, a vertex on the border gets the same normal and current in both chunks.
        world, (window, _) = self._level.world, grown(chunk.samples, 2, self._level.grid.shape)
        if not (
            water := water_geometry(world, [*surface_waters(world, self._streams, window=window)])
        ):
            return None
        mesh = _fresh(water, self._level)
        own = (mesh.middles()[:, :2] // self._chunks.side_m == (chunk.column, chunk.row)).all(
            axis=1
        )
        return mesh.only(own) if own.any() else None

    def mesh(self, chunk: Chunk) -> RenderMesh | None:
        ready = self._ready.get(chunk)
        own = self._from_maps(chunk) if self._level.water_by_chunk else None
        return join_meshes(own, ready) if own and ready else own or ready


def level_sea(level: Level, to_horizon: bool) -> Geometry | None:
    """Return the sea. It is flat, so that of a large level need not have the land's cells."""
    resolution = min(BASE_RESOLUTION, level.grid.resolution) if is_large(level.grid.shape) else None
    return sea_geometry(level.world, to_horizon, resolution)


def sea_chunks(
    level: Level, chunks: ChunkGrid
) -> tuple[dict[Chunk, RenderMesh], RenderMesh | None]:
    """Return the sea of each chunk that has any, and the sea from the map to the horizon."""
    world = level.world
    found = level_sea(level, level.has_horizon and not any(world.period.wrap))
    if not found:
        return {}, None
    sea = _with_data(found, level, "depth", "shore", "exposure", "wave_height")
    half = level.grid.centre_m[:2]
    beyond = (abs(sea.middles()[:, :2] - half) > half).any(axis=1)
    return _in_chunks(sea.only(~beyond), chunks), sea.only(beyond) if beyond.any() else None
