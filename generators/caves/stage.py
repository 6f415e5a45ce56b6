"""Carves every zone, and makes one mesh of them that fits into holes in the heightfield."""

import numpy as np
from scipy import ndimage

from ..algorithms.mesh.edge_collapse import simplified
from ..algorithms.mesh.geometry import renumbered
from ..algorithms.mesh.render_mesh import compacted
from ..algorithms.planar.distances import distance_to_segments
from ..core.fields import CELL_MAP, Field
from ..core.grid import Grid
from ..core.stage import Arrays, Stage
from ..schema.caves import (
    BY_VERTEX,
    CARVED,
    CHANGE,
    DAYLIGHT,
    HOLES,
    NORMALS,
    PASSAGES,
    TRIANGLES,
    VERTICES,
    ZONES,
)
from ..schema.paths import distance_to_paths
from ..schema.play_tables import PATHS, SITES, WALLS
from ..schema.protection import PROTECT_MASK, protected
from ..schema.water import Water
from ..terrain.erosion.stage import STRATA, STRATA_OFFSET
from .carving import carve, voxel_of
from .joining import ZoneMesh, hole_in_facets, hole_in_lattice, sewn
from .measuring import carved_samples, passage_table, vertex_measures
from .rivers import RIVER_ARRAYS, RIVERS, rivers_in_slots
from .settings import CaveSettings
from .zones import BOXES, COVER, clusters, has_caves, plan_zones

# In voxels: how far a smooth mesh and a low-poly one may stray from the carved surface.
_SMOOTH_ERROR, _LOW_POLY_ERROR = 0.05, 0.3


def _facet_m(grid: Grid, arrays: Arrays) -> float:
    """Return the usual side of a facet, or 0 in a smooth world."""
    count = len(arrays["mesh.vertices"])
    return (
        float(np.sqrt(np.ptp(arrays["mesh.vertices"], axis=0)[:2].prod() / count)) if count else 0
    )


def _masks(grid: Grid, arrays: Arrays) -> dict[str, np.ndarray]:
    """Return the samples whose ground must stay, for what is built there and for fresh water."""
    built, wet = protected(grid, arrays), arrays["water_kind"] > Water.SEA
    if len(sites := SITES.read(arrays)) or len(PATHS.read(arrays)):
        places, (starts, ends, _) = sites.x + 1j * sites.y, WALLS.steps(arrays)
        built = built | (distance_to_paths(grid, arrays, grid.cell_m) <= 0)
        built |= (
            distance_to_segments(grid, places, places, sites.radius_m, 2 * grid.cell_m)
            < grid.cell_m
        )
        built |= distance_to_segments(grid, starts, ends, 0, 2 * grid.cell_m) < grid.cell_m
    return {"built": built, "wet": ndimage.maximum_filter(wet, 3)}


def _meshed(
    pieces: list[ZoneMesh], grid: Grid, arrays: Arrays, holes: np.ndarray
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


def _run(settings: CaveSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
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
        return {}
    zones, holes = np.array(rows), np.zeros(np.subtract(grid.closed().shape, 1), bool)
    groups = clusters(zones[:, :4], 2 * seam_m)
    meshes = (_meshed([pieces[n] for n in own], grid, arrays, holes) for own, _ in groups)
    corners, faces = zip(*meshes, strict=True)
    vertices, triangles = np.vstack(corners), renumbered(corners, faces)
    mesh = {VERTICES: vertices, TRIANGLES: triangles, HOLES: holes.view(np.uint8)}
    mesh |= vertex_measures(mesh, float(zones[:, 4].min()), grid, arrays)
    return {
        **mesh,
        CARVED: carved_samples(mesh, grid, arrays),
        ZONES.name: zones.astype(np.float32),
        **passage_table(courses, vertices, triangles),
        **rivers_in_slots(courses, grid, arrays),
    }


CAVES = Stage(
    id="caves",
    label="Caves",
    seed_key="caves",
    run=_run,
    settings=(CaveSettings,),
    reads=(
        *(
            "height",
            "normal",
            "drainage",
            "reachable",
            "mesh.vertices",
            PROTECT_MASK,
            STRATA,
            STRATA_OFFSET,
        ),
        *(BOXES.name, COVER, SITES.name, *PATHS.names, *WALLS.names, RIVERS),
    ),
    updates=RIVER_ARRAYS,
    creates=(
        Field(
            VERTICES,
            "The carved mesh. Its open edges run between vertices of the land",
            "m",
            shape=(BY_VERTEX, 3),
        ),
        Field(
            TRIANGLES,
            "Indices of vertices, anticlockwise from the air",
            dtype=np.int32,
            shape=(None, 3),
        ),
        Field(NORMALS, "Unit vectors", shape=(BY_VERTEX, 3)),
        Field(CHANGE, "From 0 on intact ground to 1 on carved rock", shape=(BY_VERTEX,)),
        Field(DAYLIGHT, "From 0 in the dark to 1 under the sky", shape=(BY_VERTEX,)),
        Field(
            HOLES,
            "1 for each cell that the mesh replaces. In a low-poly world it replaces the facets "
            "within its open edges, and these are the cells that lie wholly in those",
            dtype=np.uint8,
            shape=CELL_MAP,
        ),
        Field(
            CARVED,
            "1 where a cave has taken the ground from under `height`",
            dtype=np.uint8,
            image="none",
            classes=(("Intact", "#50545c"), ("Carved", "#f09858")),
        ),
        *ZONES.fields,
        *PASSAGES.fields,
    ),
    cost=150,
    switch=has_caves,
)
