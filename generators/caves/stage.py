"""Carves every zone, and makes one mesh of them that fits into holes in the heightfield."""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ..erosion.settings import PROTECT_MASK
from ..erosion.stage import SAG, STRATA
from ..grid import Grid, smoothstep
from ..mesh.geometry import renumbered
from ..mesh.seating import heights_on
from ..mesh.shaded import compacted, normalised, vertex_normals
from ..mesh.simplifying import open_vertices, simplified
from ..mesh.surface import surface_of
from ..mesh.top_view import top_view
from ..play.distances import gaps_m
from ..play.footprints import path_gaps_m
from ..play.survey import protected
from ..play.tables import PATHS, SITES, WALLS
from ..stage import NOTHING, Arrays, Stage
from ..water.kinds import Water
from .carving import carve, voxel_of
from .joining import Piece, hole_in_facets, hole_in_lattice, sewn
from .land import Course
from .rivers import RIVER_ARRAYS, RIVERS, rivers_in_slots
from .settings import CaveSettings
from .surface import blended
from .tables import (
    CARVED,
    CHANGE,
    DAYLIGHT,
    HOLES,
    NORMALS,
    PASSAGES,
    TRIANGLES,
    VERTICES,
    ZONES,
    Passage,
)
from .zones import BOXES, COVER, clusters, plan_zones

_OWN = (VERTICES, TRIANGLES, NORMALS, CHANGE, DAYLIGHT, HOLES, CARVED, ZONES.name, *PASSAGES.names)
# In voxels: how far a smooth mesh and a low-poly one may stray from the carved surface.
_SMOOTH_ERROR, _LOW_POLY_ERROR = 0.05, 0.3
# How far daylight reaches into a cave, and the height of rock that counts as a roof.
_DUSK_M, _HEADROOM_M = 22, 2.5
# Ground that has sunk further than this is gone.
_STEP_M = 1


def _facet_m(grid: Grid, arrays: Arrays) -> float:
    """Return the usual side of a facet, or 0 in a smooth world."""
    count = len(arrays["mesh.vertices"])
    return (
        float(np.sqrt(np.ptp(arrays["mesh.vertices"], axis=0)[:2].prod() / count)) if count else 0
    )


def _masks(grid: Grid, arrays: Arrays) -> dict[str, np.ndarray]:
    """Return the samples whose ground must stay, for what is built there and for fresh water."""
    built, wet = protected(grid, arrays), arrays["water_kind"] > Water.SEA
    if len(sites := SITES.read(arrays)) or arrays[PATHS.name].size:
        places, (starts, ends, _) = sites.x + 1j * sites.y, WALLS.steps(arrays)
        built = built | (path_gaps_m(grid, arrays, grid.cell_m) <= 0)
        built |= gaps_m(grid, places, places, sites.radius_m, 2 * grid.cell_m) < grid.cell_m
        built |= gaps_m(grid, starts, ends, 0, 2 * grid.cell_m) < grid.cell_m
    return {"built": built, "wet": ndimage.maximum_filter(wet, 3)}


def _meshed(
    pieces: list[Piece], grid: Grid, arrays: Arrays, holes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    voxel_m, facet_m = min(each.voxel_m for each in pieces), _facet_m(grid, arrays)
    if facet_m:
        hole = hole_in_facets(pieces, arrays["mesh.vertices"], grid, holes)
        limits_m = _LOW_POLY_ERROR * voxel_m, max(facet_m, 4 * voxel_m)
    else:
        hole = hole_in_lattice(pieces, grid.wrap.close(arrays["height"]), grid, holes)
        limits_m = _SMOOTH_ERROR * voxel_m, float(np.clip(grid.cell_m, 2.2 * voxel_m, 4 * voxel_m))
    vertices, triangles = sewn(pieces, hole)
    used, triangles = compacted(simplified(vertices, triangles, *limits_m)[0])
    return vertices[used].astype(np.float32), triangles


def _measured(mesh: Arrays, voxel_m: float, grid: Grid, arrays: Arrays) -> dict[str, np.ndarray]:
    vertices, triangles, (x, y, z) = mesh[VERTICES], mesh[TRIANGLES], mesh[VERTICES].T
    ground, degrees = surface_of(grid, arrays).ground(x, y)
    usual = normalised(blended(arrays["normal"], grid, vertices))
    normals = vertex_normals(vertices, triangles)
    sunk = smoothstep(0.15, 1, (ground - z) * np.cos(np.radians(degrees)) / max(voxel_m, 1))
    # A thin roof lies near the surface, but does not face as that does.
    turned = smoothstep(0.8, 0.3, np.einsum("ij,ij->i", normals, usual))
    change = np.maximum(sunk, turned) * ~open_vertices(triangles, len(vertices))
    outdoors = (heights_on(vertices, triangles, vertices) < z + 0.5) & (normals[:, 2] > 0)
    # Under intact land, the foot of a wall may have none of the mesh over it.
    outdoors &= mesh[HOLES][tuple((vertices[:, 1::-1] // grid.cell_m).astype(int).T)] > 0
    outdoors |= change == 0
    sky = KDTree(vertices[outdoors][::3], balanced_tree=False, compact_nodes=False)
    daylight = np.ones(len(vertices), np.float32)
    daylight[~outdoors] = 0.99 * np.exp(-sky.query(vertices[~outdoors], eps=0.3)[0] / _DUSK_M)
    normals = normalised(usual + (normals - usual) * smoothstep(0, 0.5, change)[:, None])
    return {NORMALS: normals, CHANGE: change, DAYLIGHT: daylight}


def _carved(mesh: Arrays, grid: Grid, arrays: Arrays) -> np.ndarray:
    """Mark the samples whose ground is gone, and those nearest to any smaller cut."""
    vertices, closed = mesh[VERTICES], grid.closed()
    top = grid.wrap.open(top_view(vertices - closed.centre_m, mesh[TRIANGLES], closed))
    around = np.pad(mesh[HOLES] > 0, 1)
    within = grid.wrap.open(around[1:, 1:] & around[:-1, 1:] & around[1:, :-1] & around[:-1, :-1])
    carved = within & ((arrays["height"] - top) * arrays["normal"][..., 2] > _STEP_M)
    gone = vertices[(mesh[DAYLIGHT] == 1) & (mesh[CHANGE] == 1)]
    carved[tuple(np.rint(gone[:, 1::-1] / grid.cell_m).astype(int).T)] = True
    return carved.view(np.uint8)


def _passages(courses: list[Course], vertices: np.ndarray, triangles: np.ndarray) -> Arrays:
    """List the slots, and those of the others whose roofs have held."""
    lines = [np.c_[each.line.real, each.line.imag, each.floor] for each in courses]
    tops = heights_on(vertices, triangles, np.vstack([np.empty((0, 3)), *lines]))
    kept, rows = [], []
    for each, line, top in zip(
        courses, lines, np.split(tops, np.cumsum([*map(len, lines)])), strict=False
    ):
        roofed = np.flatnonzero(top > each.floor + np.maximum(_HEADROOM_M, 0.5 * each.height))
        if each.kind == Passage.SLOT:
            roofed = np.arange(len(line))
        if len(roofed):
            kept.append(line)
            sizes = 2 * np.median(each.half), np.median(each.height[roofed]), each.water_m
            rows.append((len(line), each.kind, *sizes, roofed[0], roofed[-1]))
    columns = dict(zip(PASSAGES.columns.split()[1:], np.reshape(rows, (-1, 7)).T[1:], strict=True))
    return PASSAGES.written(kept, **columns)


def _run(settings: CaveSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    uncarved = dict.fromkeys(_OWN, NOTHING) | {name: arrays[name] for name in RIVER_ARRAYS}
    if not (settings.whole or settings.zones or arrays[BOXES.name].size):
        return uncarved
    # The seam around a zone must fit on the map, and clear of the next zone's.
    seam_m = max(2.5 * _facet_m(grid, arrays), 2.5 * grid.cell_m)
    given, pieces, courses, rows = {**arrays, **_masks(grid, arrays)}, [], [], []
    for zone in plan_zones(settings, grid, arrays, seam_m):
        voxel_m = voxel_of(settings, grid, zone, arrays["height"])
        if found := carve(settings, grid, seed, given, zone, voxel_m):
            pieces.append(found[0])
            courses += found[1]
            rows.append((*zone.bounds, voxel_m))
    if not pieces:
        return uncarved
    zones, holes = np.array(rows), np.zeros(np.subtract(grid.closed().shape, 1), bool)
    groups = clusters(zones[:, :4], 2 * seam_m)
    meshes = (_meshed([pieces[n] for n in own], grid, arrays, holes) for own, _ in groups)
    corners, faces = zip(*meshes, strict=True)
    vertices, triangles = np.vstack(corners), renumbered(corners, faces)
    mesh = {VERTICES: vertices, TRIANGLES: triangles, HOLES: holes.view(np.uint8)}
    mesh |= _measured(mesh, zones[:, 4].min(), grid, arrays)
    return {
        **mesh,
        CARVED: _carved(mesh, grid, arrays),
        ZONES.name: zones.astype(np.float32),
        **_passages(courses, vertices, triangles),
        **rivers_in_slots(courses, grid, arrays),
    }


CAVES = Stage(
    "caves",
    CaveSettings,
    (
        *("height", "normal", "drainage", "reachable", "mesh.vertices", PROTECT_MASK, STRATA, SAG),
        *(BOXES.name, COVER, SITES.name, *PATHS.names, *WALLS.names, RIVERS, *RIVER_ARRAYS),
    ),
    (*_OWN, *RIVER_ARRAYS),
    _run,
)
