"""Adds the land around portals to a world's caves' mesh, which is set into holes in the terrain.

So a portal is open at any cell size, and the terrain's own mesh stays a whole heightfield. The
result is for showing and exporting. A world that is stored has only its real caves.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ...algorithms.mesh.geometry import Geometry
from ...algorithms.mesh.render_mesh import compact_indices, normalised, vertex_normals
from ...algorithms.mesh.splitting import SplitMesh
from ...algorithms.planar.distances import kd_tree
from ...algorithms.planar.polylines import wrap_onto_map
from ...caves.rim import inside_rim, rim_of
from ...core.grid import Grid, smoothstep
from ...core.lazy_maps import LazyMap, Map, Samples
from ...core.srgb import parse, to_bytes, to_linear
from ...pipeline.world import World
from ...schema import caves
from ...schema.species import Storey
from ...schema.structure_sizes import DECK_HALF_M
from ...schema.structures import built_of_stone
from ..caves import facet_colours, replaced_faces, seam_of
from ..land import terrain_geometry
from ..waters import palette_of
from .cuttings import Excavation
from .layout import Viaduct, land_of, lay_out
from .tunnels import Tunnel

# The columns of a patch's vertices, after x, y and z.
_NORMAL, _COLOUR, _INTACT, _ROCK, _SAND, _DAYLIGHT = np.s_[3:6], np.s_[6:9], 9, 10, 11, 12
# A patch reaches this far beyond the land that changes: metres, plus a share of its faces' sides.
_MARGIN_M, _MARGIN_SIDES = 1, 0.25
# How far a plant or a rock may reach out from its foot, and up, at scale 1.
_PLANT_SIZES_M = {Storey.CANOPY: (5, 30), Storey.UNDERGROWTH: (1.2, 4), Storey.HERBS: (0.3, 2)}


class _Discs(NamedTuple):
    places: np.ndarray
    radii_m: np.ndarray

    def reach(self, points: np.ndarray, margin_m: np.ndarray | float) -> np.ndarray:
        """Tell which rows of x and y lie within a margin of a disc."""
        if not len(self.places) or not len(points):
            return np.zeros(len(points), bool)
        tree = KDTree(np.c_[self.places.real, self.places.imag])
        most_m = self.radii_m.max() + np.max(margin_m)
        away_m, nearest = tree.query(points[:, :2], distance_upper_bound=most_m)
        return away_m < np.r_[self.radii_m, 0][nearest] + margin_m

    def cells(self, grid: Grid, margin_m: float) -> np.ndarray:
        """Return the row and column of each cell that comes within a margin of a disc."""
        found, half_m = [np.empty((0, 2), int)], grid.cell_m / 2
        for start in range(0, len(self.places), 24):
            own = self.places[start : start + 24]
            # The discs of two tunnels may be far apart.
            for places in [own] if abs(own - own[0]).max() < 20 else own[:, None]:
                yx = np.c_[places.imag, places.real]
                reach_m = self.radii_m[start : start + 24].max() + margin_m
                low = ((yx.min(axis=0) - reach_m) // grid.cell_m).clip(0).astype(int)
                high = np.minimum(
                    (yx.max(axis=0) + reach_m) // grid.cell_m + 1, np.subtract(grid.shape, 1)
                )
                cells = low + np.argwhere(np.ones((high.astype(int) - low).clip(0), bool))
                gaps = (abs((cells * grid.cell_m + half_m)[:, None] - yx) - half_m).clip(0)
                found.append(cells[(np.linalg.norm(gaps, axis=2) < reach_m).any(axis=1)])
        return np.unique(np.vstack(found), axis=0)


def _values(
    vertices: np.ndarray, normals: np.ndarray | int, colours: np.ndarray | int
) -> np.ndarray:
    values = np.zeros((len(vertices), _DAYLIGHT + 1))
    values[:, :3], values[:, _NORMAL], values[:, _COLOUR] = vertices, normals, colours
    values[:, [_INTACT, _DAYLIGHT]] = 1
    return values


def _smooth_land(world: World, discs: _Discs) -> tuple[np.ndarray, np.ndarray]:
    """Return the values [face, corner, column] of the land that changes, and its cells."""
    grid, arrays = world.grid, world.arrays
    cells = discs.cells(grid, _MARGIN_M + _MARGIN_SIDES * grid.cell_m)
    if caves.HOLES in arrays:
        cells = cells[arrays[caves.HOLES][tuple(cells.T)] == 0]
    steps = np.array([(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)])
    at = row, column = tuple((cells[:, None] + steps).reshape(-1, 2).T)
    vertices = np.c_[column * grid.cell_m, row * grid.cell_m, arrays["height"][at]]
    values = _values(vertices, arrays["normal"][at], to_linear(arrays["colour"][at])[:, :3])
    return values.reshape(-1, 3, values.shape[1]), cells


def _faceted_land(world: World, facets: Geometry, discs: _Discs) -> tuple[np.ndarray, np.ndarray]:
    """Like `_smooth_land`, with the cells that lie wholly within the facets."""
    grid = world.grid
    corners = (facets.vertices + grid.centre_m)[facets.faces].astype(float)
    sides_m = np.linalg.norm((corners - np.roll(corners, 1, axis=1))[..., :2], axis=2).max(axis=1)
    margins_m = _MARGIN_M + _MARGIN_SIDES * sides_m + 1.5 * grid.cell_m
    own = np.flatnonzero(discs.reach(corners.mean(axis=1), margins_m + sides_m))
    weights = np.array([(u, v, 8 - u - v) for u in range(9) for v in range(9 - u)]) / 8
    probes = (weights @ corners[own]).reshape(-1, 3)
    own = own[
        discs.reach(probes, margins_m[own].repeat(len(weights))).reshape(-1, len(weights)).any(1)
    ]
    cells = discs.cells(grid, 0)
    if caves.VERTICES in world.arrays:
        own = own[~replaced_faces(world, facets)[own]]
    if len(own):
        rim = rim_of(facets.vertices + grid.centre_m, facets.faces[own])
        around = discs.cells(grid, 2 * float(margins_m[own].max() + sides_m[own].max()))
        steps = 0.01 + 0.98 * np.array([*np.ndindex(2, 2)])
        within = [inside_rim(rim, (around + e)[:, ::-1] * grid.cell_m) for e in steps]
        cells = np.r_[cells, around[np.all(within, axis=0)]]
    values = _values(corners[own].reshape(-1, 3), 0, facets.colours[own, :3].repeat(3, axis=0))
    return values.reshape(-1, 3, values.shape[1]), cells


def _cave_values(world: World) -> np.ndarray:
    arrays = world.arrays
    colours = to_linear(arrays[caves.COLOURS])[:, :3]
    values = _values(arrays[caves.VERTICES], arrays[caves.NORMALS], colours)
    values[:, _INTACT] = 1 - arrays[caves.CHANGE]
    values[:, _ROCK:] = np.c_[arrays[caves.ROCK], arrays[caves.SAND], arrays[caves.DAYLIGHT]]
    return values


def _caves_in_the_way(world: World, digging: Excavation, discs: _Discs) -> np.ndarray:
    """Tell which triangles of the real caves a cutting or a bore may touch."""
    vertices, triangles = world.arrays[caves.VERTICES], world.arrays[caves.TRIANGLES]
    corners = vertices[triangles]
    margins_m = 2 * _MARGIN_M + np.linalg.norm(np.ptp(corners, axis=1), axis=1)
    found = discs.reach(corners[:, 0], margins_m)
    deep = np.flatnonzero(_Discs(*digging.discs(with_deep=True)).reach(corners[:, 0], margins_m))
    found[deep] |= digging.touches_bore(corners[deep, 0], margins_m[deep])
    return found


def _welded(corners: np.ndarray) -> SplitMesh:
    values = corners.reshape(-1, corners.shape[2])
    places = np.rint(values[:, :3] * 50).astype(np.int64)
    _, first, numbers = np.unique(places, axis=0, return_index=True, return_inverse=True)
    return SplitMesh(values[first], numbers.reshape(-1, 3), np.arange(len(corners)))


def _paint(world: World, mesh: SplitMesh, over_m: np.ndarray) -> None:
    """Give dug ground its normals, and the colours of the path and of bare rock, in place."""
    values, drop_m = mesh.values, mesh.values[:, -1]
    change, is_wall = smoothstep(0.02, 0.4, abs(drop_m)), smoothstep(0.05, 0.5, abs(over_m))
    rock = to_linear(parse(palette_of(world).rock))[:3]
    path = to_linear(parse(palette_of(world).path))[:3]
    colour = path + (rock - path) * is_wall[:, None]
    normals = vertex_normals(values[:, :3], mesh.faces)
    for columns, own in ((_COLOUR, colour), (_NORMAL, normals)):
        values[:, columns] += (own - values[:, columns]) * change[:, None]
    values[:, _ROCK] = np.where(change > 0, is_wall, values[:, _ROCK])
    values[:, _INTACT] *= 1 - change


def _with_cells(world: World, cells: np.ndarray) -> Map:
    """Return the caves' holes, with some more cells."""
    former = world.arrays.get(caves.HOLES)

    def read(window: Samples) -> np.ndarray:
        first, end = (np.array([getattr(e, side) for e in window]) for side in ("start", "stop"))
        holes = np.zeros(end - first, np.uint8) if former is None else np.array(former[window])
        holes[tuple((cells[((cells >= first) & (cells < end)).all(axis=1)] - first).T)] = 1
        return holes

    rows, columns = np.subtract(world.grid.shape, 1).tolist()
    if isinstance(world.arrays["height"], LazyMap):
        return LazyMap((rows, columns), read)
    return read(np.s_[0:rows, 0:columns])


def _mesh_arrays(values: np.ndarray, faces: np.ndarray) -> dict[str, np.ndarray]:
    floats = values.astype(np.float32)
    return {
        caves.VERTICES: floats[:, :3].copy(),
        caves.TRIANGLES: faces.astype(np.int32),
        caves.NORMALS: normalised(floats[:, _NORMAL]),
        caves.COLOURS: to_bytes(floats[:, _COLOUR]),
        caves.CHANGE: 1 - floats[:, _INTACT],
        caves.ROCK: floats[:, _ROCK].copy(),
        caves.SAND: floats[:, _SAND].copy(),
        caves.DAYLIGHT: floats[:, _DAYLIGHT].copy(),
    }


def _opened(world: World, digging: Excavation, facets: Geometry | None) -> dict[str, Map]:
    """Return the arrays of the caves' mesh, with the portals' land in it."""
    grid, discs = world.grid, _Discs(*digging.discs())
    if world.low_poly:
        corners, cells = _faceted_land(world, facets or terrain_geometry(world), discs)
    else:
        corners, cells = _smooth_land(world, discs)
    count, of_land = len(corners), _welded(corners)
    outline, seam = [rim_of(of_land.values, of_land.faces)], [of_land.values[:, :3]]
    # Each part has its values, its faces, and whether it is the portals' land.
    parts = []
    if caves.VERTICES in world.arrays:
        values, triangles = _cave_values(world), world.arrays[caves.TRIANGLES]
        touched = _caves_in_the_way(world, digging, discs)
        taken = values[triangles[touched]]
        if world.low_poly:
            colours = facet_colours(world, to_linear(world.arrays[caves.COLOURS]))
            taken[..., _COLOUR] = colours[touched, None, :3]
        corners = np.r_[corners, taken]
        parts.append((values, triangles[~touched], False))
        outline.append(rim_of(values, triangles))
        seam.append(values[seam_of(world), :3])
    if not len(corners):
        return {}
    mesh, over_m = digging.apply(_welded(corners), _INTACT)
    if world.low_poly:
        # Each facet has vertices of its own, for its colour.
        values, over_m = mesh.values[mesh.faces], over_m[mesh.faces].ravel()
        values[..., _COLOUR] = corners[mesh.origins, :1, _COLOUR]
        faces = np.arange(3 * len(values)).reshape(-1, 3)
        mesh = SplitMesh(values.reshape(-1, values.shape[2]), faces, mesh.origins)
    _paint(world, mesh, over_m)
    is_land = mesh.origins < count
    parts += [(mesh.values[:, :-1], mesh.faces[is_land == own], own) for own in (False, True)]
    rows, listed, flags = list[np.ndarray](), [], []
    for values, faces, own in parts:
        used, faces = compact_indices(faces)
        listed.append(faces + sum(len(each) for each in rows))
        rows.append(values[used])
        flags.append(np.full(len(used), own))
    values = np.vstack(rows)
    # Vertices of the land that stayed where they were are welded to it.
    is_seam = KDTree(np.vstack(seam)).query(values[:, :3], distance_upper_bound=0.03)[0] < 1
    on_rim = KDTree(np.concatenate(outline, axis=1).reshape(-1, 2))
    is_seam &= on_rim.query(values[:, :2], distance_upper_bound=0.03)[0] < 1
    inside_m = np.minimum(values[:, :2], [grid.width_m, grid.length_m] - values[:, :2])
    return _mesh_arrays(values, np.vstack(listed)) | {
        caves.HOLES: _with_cells(world, cells),
        caves.SEAM: is_seam & (inside_m > 1e-6 * grid.size_m).all(axis=1),
        caves.OUTLINE: np.concatenate(outline, axis=1),
        caves.PORTAL: np.concatenate(flags),
    }


def _under_decks(
    rows: np.ndarray, reach_m: np.ndarray, tall_m: np.ndarray, decks: list[Viaduct], grid: Grid
) -> np.ndarray:
    """Tell which plants could reach a viaduct's deck."""
    stations = [(each.line, each.line.between(each.start, each.end, 1)) for each in decks]
    places = wrap_onto_map(np.concatenate([line.place(at) for line, at in stations]), grid)
    z = np.concatenate([line.height(at) for line, at in stations])
    half_m = np.concatenate([np.full(len(at), DECK_HALF_M * line.across) for line, at in stations])
    away_m, nearest = kd_tree(places, grid).query(
        rows[:, :2], distance_upper_bound=half_m.max() + reach_m.max()
    )
    nearest = nearest.clip(max=len(z) - 1)
    return (away_m < half_m[nearest] + reach_m) & (z[nearest] - rows[:, 2] < tall_m)


def with_openings(world: World, facets: Geometry | None = None) -> World:
    """Return a world with its portals open, and without the plants in the way of its structures.

    `facets` is its low-poly land, if that was edited.
    """
    if not built_of_stone(world.arrays) or caves.PORTAL in world.arrays:
        return world
    land = land_of(world)
    built = [each for _, each in lay_out(world, land)]
    tunnels = [each for each in built if isinstance(each, Tunnel)]
    decks = [each for each in built if isinstance(each, Viaduct)]
    digging = Excavation(tunnels, decks, land)
    discs = _Discs(*digging.discs())
    changed = _opened(world, digging, facets) if tunnels or len(discs.places) else {}
    for species, rows in world.scatter.items():
        is_lost = discs.reach(rows, 0)
        if decks and len(rows):
            reach_m, tall_m = np.outer(
                _PLANT_SIZES_M[world.species[species].traits.storey], rows[:, 4]
            )
            is_lost |= _under_decks(rows, reach_m, tall_m, decks, world.period)
        changed[f"scatter.{species}"] = rows[~is_lost]
    return replace(world, arrays={**world.arrays, **changed})
