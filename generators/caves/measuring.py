"""Measures the carved mesh: its change and daylight, the ground that is gone, and its passages."""

import numpy as np
from scipy.spatial import KDTree

from ..algorithms.mesh.edge_collapse import open_vertices
from ..algorithms.mesh.raycast import heights_on
from ..algorithms.mesh.render_mesh import normalised, vertex_normals
from ..algorithms.mesh.surface import surface_of
from ..algorithms.mesh.top_view import top_view
from ..core.grid import Grid, smoothstep
from ..core.stage import Arrays
from ..schema.caves import CHANGE, DAYLIGHT, HOLES, NORMALS, PASSAGES, TRIANGLES, VERTICES, Passage
from .land import CaveCourse
from .surface import blended

# How far daylight reaches into a cave, and the height of rock that counts as a roof.
_DUSK_M, _HEADROOM_M = 22, 2.5
# Ground that has sunk further than this is gone.
_STEP_M = 1


def vertex_measures(
    mesh: Arrays, voxel_m: float, grid: Grid, arrays: Arrays
) -> dict[str, np.ndarray]:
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


def carved_samples(mesh: Arrays, grid: Grid, arrays: Arrays) -> np.ndarray:
    """Mark the samples whose ground is gone, and those nearest to any smaller cut."""
    vertices, closed = mesh[VERTICES], grid.closed()
    top = grid.wrap.open(top_view(vertices - closed.centre_m, mesh[TRIANGLES], closed))
    around = np.pad(mesh[HOLES] > 0, 1)
    within = grid.wrap.open(around[1:, 1:] & around[:-1, 1:] & around[1:, :-1] & around[:-1, :-1])
    carved = within & ((arrays["height"] - top) * arrays["normal"][..., 2] > _STEP_M)
    gone = vertices[(mesh[DAYLIGHT] == 1) & (mesh[CHANGE] == 1)]
    carved[tuple(np.rint(gone[:, 1::-1] / grid.cell_m).astype(int).T)] = True
    return carved.view(np.uint8)


def passage_table(courses: list[CaveCourse], vertices: np.ndarray, triangles: np.ndarray) -> Arrays:
    """List the slots, and those of the others whose roofs have held."""
    lines = [np.c_[each.line.real, each.line.imag, each.floor] for each in courses]
    tops = heights_on(vertices, triangles, np.vstack([np.empty((0, 3)), *lines]))
    ends, kept, rows = np.cumsum([*map(len, lines)]), [], []
    for each, line, top in zip(courses, lines, np.split(tops, ends), strict=False):
        roofed = np.flatnonzero(top > each.floor + np.maximum(_HEADROOM_M, 0.5 * each.height))
        if each.kind == Passage.SLOT:
            roofed = np.arange(len(line))
        if len(roofed):
            kept.append(line)
            sizes = 2 * np.median(each.half), np.median(each.height[roofed]), each.water_m
            rows.append((each.kind, *sizes, roofed[0], roofed[-1]))
    names = ("kind", "width_m", "height_m", "water_m", "first", "last")
    columns = np.reshape(rows, (-1, len(names))).T
    return PASSAGES.written(kept, **dict(zip(names, columns, strict=True)))
