"""The caves' mesh, joined to the land: whole, or in chunks at three levels of detail."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ..mesh.geometry import Geometry
from ..mesh.shaded import UP, Shaded, compacted, face_areas, normalised, shaded
from ..mesh.simplifying import simplified
from ..mesh.surface import Lattice
from .chunks import Chunk, Chunks
from .level import Level

# For each coarser level, in the land's own spacing: how far it strays, and its longest side.
_COARSER = ((0.06, 2), (0.2, 4))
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


def _shaded(caves: Geometry, *uvs: np.ndarray) -> Shaded:
    normals = None if caves.flat else normalised(caves.attributes["normal"])
    return shaded(caves, normals, tuple(each.astype(np.float32) for each in uvs))


def _darkened(caves: Geometry) -> Geometry:
    """A game's ambient light passes through rock. Intact ground stays as light as the land."""
    shadow = caves.attributes["change"] * (1 - caves.attributes["daylight"])
    colours = caves.colours.copy()
    shadow = shadow[caves.faces].mean(axis=1) if caves.flat else shadow
    colours[:, :3] *= 1 - (1 - _DARKEST) * shadow[:, None]
    return replace(caves, colours=colours)


def _rim_sides(caves: Geometry) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of the sides that meet the land, and the face of each."""
    ends = np.c_[caves.faces.ravel(), np.roll(caves.faces, -1, axis=1).ravel()].astype(np.int64)
    sides = np.flatnonzero(caves.attributes["rim"][ends].all(axis=1))
    keys = np.array([len(caves.vertices), 1])
    sides = sides[~np.isin(ends[sides] @ keys, ends[sides] @ keys[::-1])]
    return ends[sides], sides // 3


def _with_apron(caves: Geometry, land: Lattice, reach_m: float) -> Geometry:
    """Slope a strip away under the land, which hides a gap whether the land strays up or down."""
    ends, owners = _rim_sides(caves)
    if not len(ends):
        return caves
    used, own = compacted(ends)
    outward = np.zeros((len(used), 3), np.float32)
    away = normalised(np.cross(caves.vertices[ends[:, 1]] - caves.vertices[ends[:, 0]], UP))
    np.add.at(outward, own, away[:, None])
    hem = caves.vertices[used] + reach_m * normalised(outward)
    hem[:, 2] = land.heights(hem[:, 0], hem[:, 1]) - reach_m
    (a, b), (below_a, below_b) = ends.T, own.T + len(caves.vertices)
    return Geometry(
        np.r_[caves.vertices, hem],
        np.r_[caves.faces, np.c_[b, a, below_a], np.c_[b, below_a, below_b]].astype(np.int32),
        np.r_[caves.colours, caves.colours[np.tile(owners, 2) if caves.flat else used]],
        caves.flat,
        attributes={name: np.r_[each, each[used]] for name, each in caves.attributes.items()},
    )


def whole_caves(level: Level) -> Shaded | None:
    """Return them as one mesh, with the middle of the map at the origin."""
    if not level.caves:
        return None
    caves = _joined(level.caves, level, level.world.arrays["height"], centred=True)
    return _shaded(_part(caves, caves.faces, np.arange(len(caves.faces))))


class CaveMeshes:
    def __init__(
        self, caves: Geometry, level: Level, chunks: Chunks, terrain: np.ndarray | None
    ) -> None:
        """`terrain` has the heights of the Terrain that they are to meet, if the land is one."""
        height = level.world.arrays["height"] if terrain is None else terrain
        self._caves = _darkened(_joined(caves, level, height, centred=False))
        self._own = chunks.share_out(self._caves.vertices[caves.faces].mean(axis=1))
        self._chunks, self._spacing_m = chunks, level.grid.cell_m
        self._terrain = None if terrain is None else Lattice(terrain, level.grid.cell_m)
        if facets := level.facets:
            self._spacing_m = face_areas(facets.vertices, facets.faces)[:, 2].mean() ** 0.5

    def meshes(self, chunk: Chunk) -> list[Shaded]:
        if not len(own := self._own[chunk]):
            return []
        finest = _part(self._caves, self._caves.faces[own], own)
        levels = [finest]
        for limits in np.multiply(_COARSER, self._spacing_m):
            levels.append(_part(finest, *simplified(finest.vertices, finest.faces, *limits)))
        if not self._terrain:
            return list(map(_shaded, levels))
        reach_m = _APRON * self._chunks.grid.cell_m
        levels[1:] = (_with_apron(each, self._terrain, reach_m) for each in levels[1:])
        return [
            _shaded(
                each,
                each.vertices[:, :2] / self._chunks.side_m - [chunk.column, chunk.row],
                np.c_[each.attributes["change"], each.attributes["rock"]],
            )
            for each in levels
        ]
