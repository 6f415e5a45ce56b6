"""The caves' mesh, joined to the land: whole, or in chunks at three levels of detail."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ..algorithms.mesh.edge_collapse import decimate_mesh
from ..algorithms.mesh.geometry import Geometry
from ..algorithms.mesh.render_mesh import (
    UP,
    RenderMesh,
    area_normals,
    compact_indices,
    normalised,
    render_mesh,
)
from ..algorithms.mesh.surface import Lattice
from ..caves.rim import rim_edges
from ..core.lazy_maps import Map
from .chunks import Chunk, ChunkGrid
from .level import Level

# The largest error and the longest edge of each coarser level of detail, in typical edge lengths of
# the finest. Set by eye, like the other constants here.
_LOD_LIMITS = ((0.15, 3), (0.4, 6))
# Low-poly caves are coarse already, so the limits above would collapse no edge.
_LOW_POLY_LOD_LIMITS = ((0.3, 3), (0.6, 6))
# The share of its colour that a wall keeps without daylight. A torch cannot light up black.
_DARKEST = 0.2
# How far the apron (a terrain skirt) reaches outward and down, in cells.
_APRON = 0.5


def _snap_rim_to_land(caves: Geometry, level: Level, height: Map, centred: bool) -> Geometry:
    """Snap the rim to the land's vertices bit for bit, since any rounding leaves a crack.

    The result's origin is the centre of the map if `centred`, or else its south-west corner.
    """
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


def _submesh(caves: Geometry, faces: np.ndarray, origins: np.ndarray) -> Geometry:
    """Return a mesh of `faces` and the vertices they use. `origins` has each one's source face."""
    used, faces = compact_indices(faces)
    colours = caves.colours[origins if caves.flat else used]
    attributes = {name: each[used] for name, each in caves.attributes.items()}
    return Geometry(caves.vertices[used], faces, colours, caves.flat, attributes=attributes)


def _to_render_mesh(caves: Geometry, *uvs: np.ndarray) -> RenderMesh:
    normals = None if caves.flat else normalised(caves.attributes["normal"])
    return render_mesh(caves, normals, tuple(each.astype(np.float32) for each in uvs))


def _bake_darkness(caves: Geometry) -> Geometry:
    """Bake darkness into the colours, since a game's ambient light passes through rock.

        colour *= 1 - (1 - _DARKEST) * change * (1 - daylight)

    Intact ground has a `change` of 0, so it stays as light as the land.
    """
    shadow = caves.attributes["change"] * (1 - caves.attributes["daylight"])
    colours = caves.colours.copy()
    shadow = shadow[caves.faces].mean(axis=1) if caves.flat else shadow
    colours[:, :3] *= 1 - (1 - _DARKEST) * shadow[:, None]
    return replace(caves, colours=colours)


def _with_apron(caves: Geometry, land: Lattice, reach_m: float) -> tuple[Geometry, np.ndarray]:
    """Add a strip that slopes from the rim outward under the land.

    It hides the gap that opens when a Terrain is drawn at a coarser level of detail. Its faces come
    last. Also return the rim face that each of them is attached to.
    """
    ends, owners = rim_edges(caves.faces, caves.attributes["rim"])
    owners = np.tile(owners, 2)
    used, own = compact_indices(ends)
    outward = np.zeros((len(used), 3), np.float32)
    away = normalised(np.cross(caves.vertices[ends[:, 1]] - caves.vertices[ends[:, 0]], UP))
    np.add.at(outward, own, away[:, None])
    outer_edge = caves.vertices[used] + reach_m * normalised(outward)
    outer_edge[:, 2] = land.heights(outer_edge[:, 0], outer_edge[:, 1]) - reach_m
    (a, b), (below_a, below_b) = ends.T, own.T + len(caves.vertices)
    extended = Geometry(
        np.r_[caves.vertices, outer_edge],
        np.r_[caves.faces, np.c_[b, a, below_a], np.c_[b, below_a, below_b]].astype(np.int32),
        np.r_[caves.colours, caves.colours[owners if caves.flat else used]],
        caves.flat,
        attributes={name: np.r_[each, each[used]] for name, each in caves.attributes.items()},
    )
    return extended, owners


def whole_caves(level: Level) -> RenderMesh | None:
    """Return the caves as one mesh, with the centre of the map at the origin."""
    if not level.caves:
        return None
    caves = _snap_rim_to_land(level.caves, level, level.world.arrays["height"], centred=True)
    return _to_render_mesh(_submesh(caves, caves.faces, np.arange(len(caves.faces))))


class CaveMeshes:
    """The cave mesh split into chunks. Each face goes to the chunk that holds its centroid."""

    def __init__(
        self, caves: Geometry, level: Level, chunks: ChunkGrid, terrain: Map | None
    ) -> None:
        """`terrain` has the Unity Terrain's heights, or is None if the land is meshes."""
        height = level.world.arrays["height"] if terrain is None else terrain
        caves = _bake_darkness(_snap_rim_to_land(caves, level, height, centred=False))
        middles, self._count = caves.vertices[caves.faces].mean(axis=1), len(caves.faces)
        areas = np.linalg.norm(area_normals(caves.vertices, caves.faces), axis=1)
        self._spacing_m = float(areas.mean()) ** 0.5
        if terrain is not None:
            cell_m = level.grid.cell_m
            caves, owners = _with_apron(caves, Lattice(terrain, cell_m), _APRON * cell_m)
            middles = np.r_[middles, middles[owners]]
        self._caves, self._own = caves, chunks.partition(middles)
        self._side_m = None if terrain is None else chunks.side_m

    def meshes(self, chunk: Chunk) -> list[RenderMesh]:
        """Return a chunk's levels of detail, finest first. Only the coarser ones have the apron."""
        caves, own = self._caves, self._own[chunk]
        own, apron = own[own < self._count], own[own >= self._count]
        if not len(own):
            return []
        used, faces = compact_indices(caves.faces[own])
        levels = [_submesh(caves, caves.faces[own], own)]
        for limits_m in np.multiply(
            _LOW_POLY_LOD_LIMITS if caves.flat else _LOD_LIMITS, self._spacing_m
        ):
            fewer, origins = decimate_mesh(caves.vertices[used], faces, *limits_m)
            fewer = np.r_[used[fewer], caves.faces[apron]]
            levels.append(_submesh(caves, fewer, np.r_[own[origins], apron]))
        return [_to_render_mesh(each, *self._uvs(each, chunk)) for each in levels]

    def _uvs(self, part: Geometry, chunk: Chunk) -> list[np.ndarray]:
        """Return what a shader needs to draw a Terrain's layers on intact ground."""
        if self._side_m is None:
            return []
        in_tile = part.vertices[:, :2] / self._side_m - [chunk.column, chunk.row]
        return [in_tile, np.c_[part.attributes["change"], part.attributes["rock"]]]
