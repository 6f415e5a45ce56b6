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
from ..schema.play_tables import PATHS, SITES, WALLS, places_of
from ..schema.protection import PROTECT_MASK, protected
from ..schema.water import Water
from ..terrain.geology.rock import Geology
from ..terrain.geology.settings import ErosionSettings
from .carving import FEWEST_VOXELS, carve, voxel_size_m
from .columns import columns_of
from .joining import ZoneMesh, hole_in_facets, hole_in_lattice, stitch
from .measuring import carved_samples, passage_table, vertex_measures
from .notes import IDLE, Cause, diagnose, idle_row
from .rivers import RIVER_ARRAYS, RIVERS, rivers_in_slots
from .settings import CaveSettings
from .zone_map import CaveCourse
from .zones import (
    BOXES,
    COVER,
    MASK,
    Origin,
    has_caves,
    merge_bounds,
    plan_boxes,
    plan_zones,
    within_m,
)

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


def _masked_cover(grid: Grid, arrays: Arrays) -> Arrays:
    """Return `COVER` with 0 where the user's mask is under half white, if there is a mask."""
    if MASK not in arrays:
        return {}
    return {COVER: (grid.drape(arrays[MASK]) > 0.5) * arrays.get(COVER, np.float32(1))}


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


def _carve_zones(
    settings: CaveSettings, grid: Grid, geology: Geology, arrays: Arrays, seam_m: float
) -> tuple[list[ZoneMesh], list[CaveCourse], list[tuple[float, ...]], list[np.ndarray]]:
    """Return the zones' meshes, their passages, and the rows of `ZONES` and of `IDLE`."""
    inputs = {**arrays, **_protection_masks(grid, arrays), **_masked_cover(grid, arrays)}
    zones, off_map = plan_zones(boxes := plan_boxes(settings, grid, arrays), grid, seam_m)
    pieces, courses, rows = [], [], []
    idle = [idle_row(box, grid, Cause.OFF_MAP) for box in off_map]
    if settings.zones and (boxes.origin == Origin.LAYER).all():
        idle.append(IDLE.rows(cause=Cause.NO_CLIFFS, origin=Origin.CLIFF))
    for zone in zones:
        voxel_m = voxel_size_m(settings, grid, zone, arrays["height"])
        if zone.sides_m.min() < (least_m := FEWEST_VOXELS * voxel_m):
            idle += [idle_row(box, grid, Cause.NARROW, least_m) for box in zone.boxes]
            continue
        columns, carved = columns_of(zone, voxel_m, grid, inputs, geology), np.empty(0, complex)
        if found := carve(settings, grid, geology, inputs, zone, columns):
            pieces.append(found[0])
            courses += found[1]
            rows.append((*zone.bounds, voxel_m))
            carved = places_of(found[0].vertices)
        for box in (each for each in zone.boxes if not (within_m(each, carved) > 0).any()):
            idle.append(idle_row(box, grid, *diagnose(settings, grid, columns, box)))
    return pieces, courses, rows, idle


def _run(
    settings: CaveSettings, erosion: ErosionSettings, grid: Grid, seed: int, arrays: Arrays
) -> Arrays:
    # Leave space for the seam around each zone. Zones whose seams could overlap are stitched
    # together.
    seam_m = max(2.5 * _facet_m(grid, arrays), 2.5 * grid.cell_m)
    geology = Geology(erosion, grid, seed)
    pieces, courses, rows, idle = _carve_zones(settings, grid, geology, arrays, seam_m)
    notes = {IDLE.name: np.vstack(idle)} if idle else {}
    if not pieces:
        return notes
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
        **notes,
        **passage_table(courses, vertices, triangles),
        **rivers_in_slots(courses, grid, arrays),
    }


CAVES = Stage(
    id="caves",
    label="Caves",
    # With the seed of erosion, the caves lie in the same rock as the land.
    seed_key="erosion",
    run=_run,
    settings=(CaveSettings, ErosionSettings),
    reads=(
        *("height", "normal", "drainage", "reachable", "mesh.vertices", PROTECT_MASK),
        *("scree", "deposit"),
        *(BOXES.name, COVER, MASK, SITES.name, *PATHS.names, *WALLS.names, RIVERS),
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
        *IDLE.fields,
    ),
    cost=150,
    switch=has_caves,
)
