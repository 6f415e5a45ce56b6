"""The meshes of each chunk's land, at three levels of detail."""

from dataclasses import replace

import numpy as np

from ..colour.srgb import to_linear
from ..mesh.geometry import Geometry
from ..mesh.shaded import Shaded, compacted, normalised, shaded
from ..mesh.views import land_normals
from ..play.distances import gaps_m
from .adaptive import adaptive_triangles, keep_bends
from .chunks import Chunk, Chunks
from .lattices import averaged, stitched_lattice
from .level import Level
from .thinning import thinned

# How much wider than the finest each level's triangles are, or how much larger its error is.
_STEPS = (1, 2, 4)


def _smooth(values: np.ndarray, faces: np.ndarray) -> Shaded:
    return Shaded(values[:, :3], faces, normalised(values[:, 3:6]), values[:, 6:])


def _built_on(level: Level) -> np.ndarray:
    """Tell which samples carry a path or an object, whose ground must not stray."""
    period, (x, y, radius_m) = level.world.period, level.objects.footprints().T
    near = gaps_m(period, x + 1j * y, x + 1j * y, radius_m, 2 * period.cell_m) < 1.5 * period.cell_m
    return period.wrap.close(near) | (level.world.arrays.get("path", 0) > 0)


def _roofs(level: Level, depth_m: float) -> np.ndarray:
    """Tell which samples have a cave so close below that the land could stray into it."""
    near = np.zeros(level.grid.shape, bool)
    if level.caves:
        places = level.caves.vertices + level.grid.centre_m
        row, column = level.cells_at(places[places[:, 2] > level.uncarved(places) - depth_m])
        for north, east in np.ndindex(2, 2):
            near[row + north, column + east] = True
    return near


class SmoothLand:
    def __init__(self, level: Level, chunks: Chunks, error_m: float) -> None:
        self._level, self._error_m = level, error_m
        self._colour, self._normals = level.colour, land_normals(level.world)
        self._kept = np.zeros(level.grid.shape, bool)
        if error_m:
            self._kept = _built_on(level) | _roofs(level, 2 * error_m * _STEPS[-1])
        # A chunk with holes keeps its grid, so its neighbours need every sample on its border.
        for chunk in chunks:
            self._kept[chunk.samples] |= not level.land_cells[chunk.cells].all()
        for lines, wraps in zip((self._kept, self._kept.T), level.world.period.wrap, strict=True):
            if wraps:
                lines[0] = lines[-1] = lines[0] | lines[-1]

    def _values(self, chunk: Chunk) -> np.ndarray:
        """Return the position, normal and colour of each sample, side by side."""
        (y, x), at = np.mgrid[chunk.samples] * self._level.grid.cell_m, chunk.samples
        height = self._level.world.arrays["height"][at]
        parts = [np.stack([x, y, height], axis=-1), self._normals[at], to_linear(self._colour[at])]
        return np.concatenate(parts, axis=-1, dtype=np.float32)

    def meshes(self, chunk: Chunk) -> list[Shaded]:
        solid, values = self._level.land_cells[chunk.cells], self._values(chunk)
        rows, columns, width = values.shape
        listed = values.reshape(-1, width)
        if not solid.any():
            return []
        if not solid.all():
            used, faces = compacted(stitched_lattice(rows, columns, 1)[1][solid.repeat(2)])
            coarser = [thinned(listed[used], faces, step)[:2] for step in _STEPS[1:]]
            return [_smooth(*each) for each in ((listed[used], faces), *coarser)]
        if self._error_m:
            height, kept = values[..., 2], self._kept[chunk.samples].copy()
            keep_bends(height, self._error_m, kept)
            found = adaptive_triangles(height, kept, [self._error_m * step for step in _STEPS])
            return [_smooth(listed[used], faces) for used, faces in map(compacted, found)]
        lattices = {step: stitched_lattice(rows, columns, step) for step in _STEPS}
        return [
            _smooth(averaged(values, step).reshape(-1, width)[used], faces)
            for step, (used, faces) in lattices.items()
        ]


class FacetedLand:
    def __init__(self, facets: Geometry, chunks: Chunks) -> None:
        self._facets = replace(facets, vertices=facets.vertices + chunks.grid.centre_m)
        self._own = chunks.share_out(self._facets.vertices[facets.faces].mean(axis=1))

    def meshes(self, chunk: Chunk) -> list[Shaded]:
        if not len(own := self._own[chunk]):
            return []
        used, faces = compacted(self._facets.faces[own])
        vertices, colours = self._facets.vertices[used], self._facets.colours[own]
        coarser = [thinned(vertices, faces, step) for step in _STEPS[1:]]
        return [
            shaded(Geometry(places, triangles, colours[origins], flat=True))
            for places, triangles, origins in ((vertices, faces, np.arange(len(own))), *coarser)
        ]
