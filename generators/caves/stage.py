"""The caves stage: carves each zone, and stitches the meshes into holes in the heightfield."""

import numpy as np
from scipy import ndimage

from ..algorithms.mesh.edge_collapse import decimate_mesh
from ..algorithms.mesh.geometry import concatenate_faces
from ..algorithms.mesh.render_mesh import compact_indices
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
from .carving import carve, voxel_size_m
from .joining import ZoneMesh, hole_in_facets, hole_in_lattice, stitch
from .measuring import carved_samples, passage_table, vertex_measures
from .rivers import RIVER_ARRAYS, RIVERS, rivers_in_slots
from .settings import CaveSettings
from .zones import BOXES, COVER, has_caves, merge_bounds, plan_zones

# The largest error of mesh decimation in voxels, for a smooth world and a low-poly one.
_SMOOTH_ERROR, _LOW_POLY_ERROR = 0.05, 0.3


def _facet_m(grid: Grid, arrays: Arrays) -> float:
    """Return the mean spacing of a low-poly world's vertices, or 0 in a smooth world."""
    count = len(arrays["mesh.vertices"])
    if not count:
        return 0
    width_m, length_m, _ = np.ptp(arrays["mesh.vertices"], axis=0).tolist()
    return float(np.sqrt(width_m * length_m / count))


def _protection_masks(grid: Grid, arrays: Arrays) -> dict[str, np.ndarray]:
    """Return the masks of ground to protect: `built` (by the user or gameplay) and `wet`."""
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


def _stitch_group(
    pieces: list[ZoneMesh], grid: Grid, arrays: Arrays, holes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Stitch neighbouring zones into one decimated mesh, and mark its cells in `holes`."""
    voxel_m, facet_m = min(each.voxel_m for each in pieces), _facet_m(grid, arrays)
    if facet_m:
        hole = hole_in_facets(pieces, arrays["mesh.vertices"], grid, holes)
        limits_m = _LOW_POLY_ERROR * voxel_m, max(facet_m, 4 * voxel_m)
    else:
        hole = hole_in_lattice(pieces, grid.wrap.close(arrays["height"]), grid, holes)
        limits_m = _SMOOTH_ERROR * voxel_m, float(np.clip(grid.cell_m, 2.2 * voxel_m, 4 * voxel_m))
    vertices, triangles = stitch(pieces, hole)
    used, triangles = compact_indices(decimate_mesh(vertices, triangles, *limits_m)[0])
    return vertices[used].astype(np.float32), triangles


def _run(settings: CaveSettings, grid: Grid, seed: int, arrays: Arrays) -> Arrays:
    # Leave space for the seam around each zone. Zones whose seams could overlap are stitched
    # together.
    seam_m = max(2.5 * _facet_m(grid, arrays), 2.5 * grid.cell_m)
    inputs, pieces, courses, rows = {**arrays, **_protection_masks(grid, arrays)}, [], [], []
    for zone in plan_zones(settings, grid, arrays, seam_m):
        voxel_m = voxel_size_m(settings, grid, zone, arrays["height"])
        if found := carve(settings, grid, seed, inputs, zone, voxel_m):
            pieces.append(found[0])
            courses += found[1]
            rows.append((*zone.bounds, voxel_m))
    if not pieces:
        return {}
    zones, holes = np.array(rows), np.zeros(np.subtract(grid.closed().shape, 1), bool)
    groups = merge_bounds(zones[:, :4], 2 * seam_m)
    meshes = (_stitch_group([pieces[n] for n in own], grid, arrays, holes) for own, _ in groups)
    corners, faces = zip(*meshes, strict=True)
    vertices, triangles = np.vstack(corners), concatenate_faces(corners, faces)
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
            "The x, y and z of the carved mesh. Its boundary vertices are shared with the terrain",
            "m",
            shape=(BY_VERTEX, 3),
        ),
        Field(
            TRIANGLES,
            "Vertex indices, anticlockwise when seen from outside the rock",
            dtype=np.int32,
            shape=(None, 3),
        ),
        Field(NORMALS, "Unit vertex normals", shape=(BY_VERTEX, 3)),
        Field(CHANGE, "From 0 on intact ground to 1 on carved rock", shape=(BY_VERTEX,)),
        Field(
            DAYLIGHT,
            "1 under open sky, falling toward 0 with the distance from it",
            shape=(BY_VERTEX,),
        ),
        Field(
            HOLES,
            "1 for each cell that the mesh replaces. In a low-poly world the mesh replaces "
            "whole facets, and this marks the cells that lie entirely within them",
            dtype=np.uint8,
            shape=CELL_MAP,
        ),
        Field(
            CARVED,
            "1 where carving has removed the surface, so that the ground is lower than `height`",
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
