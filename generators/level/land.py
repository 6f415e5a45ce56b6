"""The meshes of each chunk's land, at three levels of detail."""

from dataclasses import replace

import numpy as np

from ..algorithms.mesh.adaptive import adaptive_triangles, simplify_borders
from ..algorithms.mesh.geometry import Geometry
from ..algorithms.mesh.lattices import prefilter, stitched_lattice
from ..algorithms.mesh.render_mesh import RenderMesh, compact_indices, normalised, render_mesh
from ..algorithms.mesh.vertex_clustering import cluster_vertices
from ..algorithms.planar.distances import distance_to_segments
from ..core.lazy_maps import bands
from ..core.srgb import to_linear
from .chunks import Chunk, ChunkGrid
from .level import Level

# For each level of detail, the factor on the vertex spacing or on the allowed height error.
_LOD_STEPS = (1, 2, 4)


def _smooth_mesh(values: np.ndarray, faces: np.ndarray) -> RenderMesh:
    return RenderMesh(values[:, :3], faces, normalised(values[:, 3:6]), values[:, 6:])


def _under_paths_or_objects(level: Level) -> np.ndarray:
    """Tell which samples carry a path or an object, and so must keep their exact height."""
    period, (x, y, radius_m) = level.world.period, level.objects.footprints().T
    near, places = np.empty(level.grid.shape, bool), x + 1j * y
    for band in bands(near.shape):
        part = range(band[0].start, band[0].stop), range(band[1].stop)
        away_m = distance_to_segments(period, places, places, radius_m, 2 * period.cell_m, part)
        near[band] = away_m < 1.5 * period.cell_m
        if "path" in level.world.arrays:
            near[band] |= level.world.arrays["path"][band] > 0
    return near


def _mark_shallow_caves(level: Level, depth_m: float, near: np.ndarray) -> None:
    """Mark the samples with a cave within `depth_m` below, which coarse land could cut into."""
    if level.caves:
        places = level.caves.vertices + level.grid.centre_m
        row, column = level.cells_at(
            places[places[:, 2] > level.uncarved_heights(places) - depth_m]
        )
        for north, east in np.ndindex(2, 2):
            near[row + north, column + east] = True


def _exact_samples(level: Level, chunks: ChunkGrid, error_m: float) -> np.ndarray:
    """Tell which samples stay vertices, whatever the height error."""
    kept = _under_paths_or_objects(level)
    _mark_shallow_caves(level, 2 * error_m * _LOD_STEPS[-1], kept)
    # A chunk with holes keeps its grid, so its neighbours need every sample on its border.
    for chunk in chunks:
        kept[chunk.samples] |= not level.land_cells[chunk.cells].all()
    for lines, wraps in zip((kept, kept.T), level.world.period.wrap, strict=True):
        if wraps:
            lines[0] = lines[-1] = lines[0] | lines[-1]
    return kept


class SmoothLand:
    """Smooth-shaded chunks: a regular grid, or adaptive triangles if `error_m` is above 0."""

    def __init__(self, level: Level, chunks: ChunkGrid, error_m: float) -> None:
        self._level, self._error_m = level, error_m
        self._colour, self._normals = level.colour, level.world.arrays["normal"]
        self._kept = _exact_samples(level, chunks, error_m) if error_m else None

    def _values(self, chunk: Chunk) -> np.ndarray:
        """Return the position, normal and colour of each sample, side by side."""
        (y, x), at = np.mgrid[chunk.samples] * self._level.grid.cell_m, chunk.samples
        height = self._level.world.arrays["height"][at]
        parts = [np.stack([x, y, height], axis=-1), self._normals[at], to_linear(self._colour[at])]
        return np.concatenate(parts, axis=-1, dtype=np.float32)

    def meshes(self, chunk: Chunk) -> list[RenderMesh]:
        """Return a chunk's levels of detail, finest first, or none if it is all holes."""
        solid, values = self._level.land_cells[chunk.cells], self._values(chunk)
        rows, columns, width = values.shape
        listed = values.reshape(-1, width)
        if not solid.any():
            return []
        if not solid.all():
            used, faces = compact_indices(stitched_lattice(rows, columns, 1)[1][solid.repeat(2)])
            coarser = [cluster_vertices(listed[used], faces, step)[:2] for step in _LOD_STEPS[1:]]
            return [_smooth_mesh(*each) for each in ((listed[used], faces), *coarser)]
        if self._kept is not None:
            height, kept = values[..., 2], self._kept[chunk.samples].copy()
            simplify_borders(height, self._error_m, kept)
            found = adaptive_triangles(height, kept, [self._error_m * step for step in _LOD_STEPS])
            return [
                _smooth_mesh(listed[used], faces) for used, faces in map(compact_indices, found)
            ]
        lattices = {step: stitched_lattice(rows, columns, step) for step in _LOD_STEPS}
        return [
            _smooth_mesh(prefilter(values, step).reshape(-1, width)[used], faces)
            for step, (used, faces) in lattices.items()
        ]


class FacetedLand:
    """Low-poly chunks. Each facet goes to the chunk that holds its centroid."""

    def __init__(self, facets: Geometry, chunks: ChunkGrid) -> None:
        self._facets = replace(facets, vertices=facets.vertices + chunks.grid.centre_m)
        self._own = chunks.partition(self._facets.vertices[facets.faces].mean(axis=1))

    def meshes(self, chunk: Chunk) -> list[RenderMesh]:
        """Return a chunk's levels of detail, finest first, or none if it has no facets."""
        if not len(own := self._own[chunk]):
            return []
        used, faces = compact_indices(self._facets.faces[own])
        vertices, colours = self._facets.vertices[used], self._facets.colours[own]
        coarser = [cluster_vertices(vertices, faces, step) for step in _LOD_STEPS[1:]]
        return [
            render_mesh(Geometry(places, triangles, colours[origins], flat=True))
            for places, triangles, origins in ((vertices, faces, np.arange(len(own))), *coarser)
        ]
