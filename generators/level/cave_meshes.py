"""The caves' mesh, joined to the land: whole, or in chunks at three levels of detail."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ..algorithms.mesh.edge_collapse import simplified
from ..algorithms.mesh.geometry import Geometry
from ..algorithms.mesh.render_mesh import (
    UP,
    RenderMesh,
    compacted,
    face_areas,
    normalised,
    render_mesh,
)
from ..algorithms.mesh.surface import Lattice
from ..caves.rim import rim_edges
from .chunks import Chunk, ChunkGrid
from .level import Level

# For each coarser level, in the finest's usual side: how far it strays, and its longest side.
_COARSER = ((0.15, 3), (0.4, 6))
# Facets stray from the rock already, so none would go at those limits.
_COARSER_FACETS = ((0.3, 3), (0.6, 6))
# The share of its colour that a wall keeps where no daylight reaches. A torch needs some to light.
_DARKEST = 0.2
# In cells: how far an apron reaches out under the land, and how far below it.
_APRON = 0.5


def _joined(caves: Geometry, level: Level, height: np.ndarray, centred: bool) -> Geometry:
    """Give the rim the very numbers of the land's vertices, since any rounding leaves a crack."""
    grid, rim = level.grid, caves.attributes["rim"]
    vertices = caves.vertices.astype(np.float32)
    if facets := level.facets:
        vertices[rim] = facets.vertices[KDTree(facets.vertices).query(vertices[rim])[1]]
        return replace(caves, vertices=vertices if centred else vertices + grid.centre_m)
    cells = np.rint((vertices[rim] + grid.centre_m)[:, 1::-1] / grid.cell_m).astype(int)
    row, column = cells.clip(0, np.subtract(grid.shape, 1)).T
    x, y = grid.axes_m()
    if not centred:
        x, y = (np.arange(len(each)) * grid.cell_m for each in (x, y))
        vertices += grid.centre_m
    vertices[rim] = np.c_[x[column], y[row], height[row, column]]
    return replace(caves, vertices=vertices)


def _part(caves: Geometry, faces: np.ndarray, origins: np.ndarray) -> Geometry:
    """Return other faces between the same vertices. `origins` has the one that each came from."""
    used, faces = compacted(faces)
    colours = caves.colours[origins if caves.flat else used]
    attributes = {name: each[used] for name, each in caves.attributes.items()}
    return Geometry(caves.vertices[used], faces, colours, caves.flat, attributes=attributes)


def _shaded(caves: Geometry, *uvs: np.ndarray) -> RenderMesh:
    normals = None if caves.flat else normalised(caves.attributes["normal"])
    return render_mesh(caves, normals, tuple(each.astype(np.float32) for each in uvs))


def _darkened(caves: Geometry) -> Geometry:
    """A game's ambient light passes through rock. Intact ground stays as light as the land."""
    shadow = caves.attributes["change"] * (1 - caves.attributes["daylight"])
    colours = caves.colours.copy()
    shadow = shadow[caves.faces].mean(axis=1) if caves.flat else shadow
    colours[:, :3] *= 1 - (1 - _DARKEST) * shadow[:, None]
    return replace(caves, colours=colours)


def _with_apron(caves: Geometry, land: Lattice, reach_m: float) -> tuple[Geometry, np.ndarray]:
    """Slope a strip from the rim away under the land, to hide a gap whichever way that strays.

    Its faces come last. The array has the face that each hangs from.
    """
    ends, owners = rim_edges(caves.faces, caves.attributes["rim"])
    owners = np.tile(owners, 2)
    used, own = compacted(ends)
    outward = np.zeros((len(used), 3), np.float32)
    away = normalised(np.cross(caves.vertices[ends[:, 1]] - caves.vertices[ends[:, 0]], UP))
    np.add.at(outward, own, away[:, None])
    hem = caves.vertices[used] + reach_m * normalised(outward)
    hem[:, 2] = land.heights(hem[:, 0], hem[:, 1]) - reach_m
    (a, b), (below_a, below_b) = ends.T, own.T + len(caves.vertices)
    hung = Geometry(
        np.r_[caves.vertices, hem],
        np.r_[caves.faces, np.c_[b, a, below_a], np.c_[b, below_a, below_b]].astype(np.int32),
        np.r_[caves.colours, caves.colours[owners if caves.flat else used]],
        caves.flat,
        attributes={name: np.r_[each, each[used]] for name, each in caves.attributes.items()},
    )
    return hung, owners


def whole_caves(level: Level) -> RenderMesh | None:
    """Return them as one mesh, with the middle of the map at the origin."""
    if not level.caves:
        return None
    caves = _joined(level.caves, level, level.world.arrays["height"], centred=True)
    return _shaded(_part(caves, caves.faces, np.arange(len(caves.faces))))


class CaveMeshes:
    def __init__(
        self, caves: Geometry, level: Level, chunks: ChunkGrid, terrain: np.ndarray | None
    ) -> None:
        """`terrain` has the heights of the Terrain that they are to meet, if the land is one."""
        height = level.world.arrays["height"] if terrain is None else terrain
        caves = _darkened(_joined(caves, level, height, centred=False))
        middles, self._count = caves.vertices[caves.faces].mean(axis=1), len(caves.faces)
        areas = np.linalg.norm(face_areas(caves.vertices, caves.faces), axis=1)
        self._spacing_m = float(areas.mean()) ** 0.5
        if terrain is not None:
            cell_m = level.grid.cell_m
            caves, owners = _with_apron(caves, Lattice(terrain, cell_m), _APRON * cell_m)
            middles = np.r_[middles, middles[owners]]
        self._caves, self._own = caves, chunks.share_out(middles)
        self._side_m = None if terrain is None else chunks.side_m

    def meshes(self, chunk: Chunk) -> list[RenderMesh]:
        caves, own = self._caves, self._own[chunk]
        own, apron = own[own < self._count], own[own >= self._count]
        if not len(own):
            return []
        used, faces = compacted(caves.faces[own])
        levels = [_part(caves, caves.faces[own], own)]
        for limits_m in np.multiply(_COARSER_FACETS if caves.flat else _COARSER, self._spacing_m):
            fewer, origins = simplified(caves.vertices[used], faces, *limits_m)
            fewer = np.r_[used[fewer], caves.faces[apron]]
            levels.append(_part(caves, fewer, np.r_[own[origins], apron]))
        return [_shaded(each, *self._uvs(each, chunk)) for each in levels]

    def _uvs(self, part: Geometry, chunk: Chunk) -> list[np.ndarray]:
        """Return what a shader needs to draw a Terrain's layers on intact ground."""
        if self._side_m is None:
            return []
        in_tile = part.vertices[:, :2] / self._side_m - [chunk.column, chunk.row]
        return [in_tile, np.c_[part.attributes["change"], part.attributes["rock"]]]
