"""Derives vertex attributes, the `carved` map and the table of passages from the carved mesh."""

import numpy as np
from scipy.spatial import KDTree

from ..algorithms.mesh.edge_collapse import boundary_vertices
from ..algorithms.mesh.raycast import heights_on
from ..algorithms.mesh.render_mesh import dot, normalised, vertex_normals
from ..algorithms.mesh.surface import surface_of
from ..algorithms.mesh.top_view import top_view
from ..core import portable
from ..core.grid import Grid, smoothstep
from ..core.stage import Arrays
from ..schema.caves import CHANGE, DAYLIGHT, HOLES, NORMALS, PASSAGES, TRIANGLES, VERTICES, Passage
from .surface import sample_bilinear
from .zone_map import CaveCourse

# Daylight falls by a factor of e over this distance from the open air.
_DAYLIGHT_DECAY_M = 22
# A passage counts as roofed only where the mesh's top is more than this above its floor.
_HEADROOM_M = 2.5
# A sample counts as carved if its surface has receded by more than this.
_MIN_CARVED_M = 1


def vertex_measures(
    mesh: Arrays, voxel_m: float, grid: Grid, arrays: Arrays
) -> dict[str, np.ndarray]:
    """Return the normal, `change` and `daylight` of each vertex.

    `change` rises from 0 to 1 as a vertex lies deeper under the terrain or faces another way. Where
    it is 0 the normal is the terrain's, which hides the seam. Under a roof, daylight = 0.99 *
    exp(-d / 22), where d is the straight distance in metres to a vertex in the open. The constants
    were set by eye.
    """
    vertices, triangles, (x, y, z) = mesh[VERTICES], mesh[TRIANGLES], mesh[VERTICES].T
    ground, degrees = surface_of(grid, arrays).ground(x, y)
    terrain_normals = normalised(sample_bilinear(arrays["normal"], grid, vertices))
    normals = vertex_normals(vertices, triangles)
    sunk = smoothstep(0.15, 1, (ground - z) * portable.cos(np.radians(degrees)) / max(voxel_m, 1))
    # A thin roof's underside is close to the terrain, so only its normal shows that it is carved.
    turned = smoothstep(0.8, 0.3, dot(normals, terrain_normals))
    change = np.maximum(sunk, turned) * ~boundary_vertices(triangles, len(vertices))
    outdoors = (heights_on(vertices, triangles, vertices) < z + 0.5) & (normals[:, 2] > 0)
    # Intact terrain is not part of this mesh, so a vertex under it can wrongly seem to see the sky.
    outdoors &= mesh[HOLES][tuple((vertices[:, 1::-1] // grid.cell_m).astype(int).T)] > 0
    outdoors |= change == 0
    sky = KDTree(vertices[outdoors][::3], balanced_tree=False, compact_nodes=False)
    daylight = np.ones(len(vertices), np.float32)
    daylight[~outdoors] = 0.99 * portable.exp(
        -sky.query(vertices[~outdoors], eps=0.3)[0] / _DAYLIGHT_DECAY_M
    )
    normals = normalised(
        terrain_normals + (normals - terrain_normals) * smoothstep(0, 0.5, change)[:, None]
    )
    return {NORMALS: normals, CHANGE: change, DAYLIGHT: daylight}


def carved_samples(mesh: Arrays, grid: Grid, arrays: Arrays) -> np.ndarray:
    """Mark the samples whose surface was removed, and the nearest to any cut between samples."""
    vertices, closed = mesh[VERTICES], grid.closed()
    top = grid.wrap.open(top_view(vertices - closed.centre_m, mesh[TRIANGLES], closed))
    around = np.pad(mesh[HOLES] > 0, 1)
    within = grid.wrap.open(around[1:, 1:] & around[:-1, 1:] & around[1:, :-1] & around[:-1, :-1])
    carved = within & ((arrays["height"] - top) * arrays["normal"][..., 2] > _MIN_CARVED_M)
    gone = vertices[(mesh[DAYLIGHT] == 1) & (mesh[CHANGE] == 1)]
    carved[tuple(np.rint(gone[:, 1::-1] / grid.cell_m).astype(int).T)] = True
    return carved.view(np.uint8)


def passage_table(courses: list[CaveCourse], vertices: np.ndarray, triangles: np.ndarray) -> Arrays:
    """Return the `PASSAGES` arrays: all slots, and the other passages that still have a roof."""
    lines = [np.c_[each.line.real, each.line.imag, each.floor] for each in courses]
    tops = heights_on(vertices, triangles, np.vstack([np.empty((0, 3)), *lines]))
    ends, kept, rows = np.cumsum([*map(len, lines)]), [], []
    for each, line, top in zip(courses, lines, np.split(tops, ends), strict=False):
        roofed = np.flatnonzero(top > each.floor + np.maximum(_HEADROOM_M, 0.5 * each.height))
        if each.kind == Passage.SLOT:
            roofed = np.arange(len(line))
        if len(roofed):
            kept.append(line)
            sizes = 2 * np.median(each.half_width), np.median(each.height[roofed]), each.water_m
            rows.append((each.kind, *sizes, roofed[0], roofed[-1]))
    names = ("kind", "width_m", "height_m", "water_m", "first", "last")
    columns = np.reshape(rows, (-1, len(names))).T
    return PASSAGES.to_arrays(kept, **dict(zip(names, columns, strict=True)))
