"""Measures a world's caves anew, from their triangles or their voxels alone."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from orogen.generators.algorithms.mesh.surface import Facets
from orogen.generators.caves.volume import BAND, SIDE, UNTOUCHED
from orogen.generators.views.caves import replaced_faces
from orogen.generators.views.land import terrain_geometry


def filled_out(volume):
    """Return every voxel's fraction, indexed [z, y, x]."""
    stored = volume.blocks[volume.rows].reshape(*volume.rows.shape, SIDE, SIDE, SIDE)
    stored = stored.transpose(0, 3, 1, 4, 2, 5).reshape(-1, *volume.top.shape)
    depth = (volume.top - np.arange(len(stored))[:, None, None]) * volume.cos_slope
    untouched = np.kron(volume.rows == UNTOUCHED, np.ones((SIDE,) * 3, bool))
    return np.where(untouched, (0.5 + depth / (2 * BAND)).clip(0, 1).astype(np.float32), stored)


def mesh_of(world):
    return world.arrays["caves.vertices"], world.arrays["caves.triangles"]


def passages(world, kind):
    return [each for each in world.features.get("caves", []) if each["kind"] == kind]


def open_edges(faces):
    """Return the edges that one face has alone. No two faces may run along one the same way."""
    edges = np.c_[faces.ravel(), np.roll(faces, -1, axis=1).ravel()].astype(np.int64)
    forth, back = edges @ [2**32, 1], edges @ [1, 2**32]
    assert len(np.unique(forth)) == len(forth)
    return edges[~np.isin(forth, back)]


def as_set(vertices, edges):
    return {frozenset(map(tuple, each)) for each in vertices[edges].astype(np.float32).tolist()}


def hole_borders(world):
    """Return the edges of the heightfield that lie between a face that stays and one that goes."""
    if world.low_poly:
        land = terrain_geometry(world)
        gone = land.vertices[land.faces[replaced_faces(world, land)]].mean(axis=1)
        facets = Facets(vertices := world.arrays["mesh.vertices"])
        faces = facets.triangles[facets.under(*(gone + world.grid.centre_m).T[:2])]
    else:
        y, x = np.indices(world.grid.shape) * world.cell_m
        vertices = np.stack([x, y, world.fields["height"]], axis=-1).reshape(-1, 3)
        row, column = np.nonzero(world.arrays["caves.holes"])
        width = world.grid.columns
        faces = (row * width + column)[:, None] + [0, 1, width + 1, width]
    return as_set(vertices, open_edges(faces))


def is_sealed(world):
    """Tell whether the only open edges are the very edges of the heightfield's holes."""
    vertices, triangles = mesh_of(world)
    return as_set(vertices, open_edges(triangles)) == hole_borders(world)


def pieces_of(vertices, triangles):
    ends = triangles[:, :2].ravel(), triangles[:, 1:].ravel()
    links = sparse.coo_matrix((np.ones(len(ends[0])), ends), (len(vertices),) * 2)
    return connected_components(links, directed=False)[1]


def floating_pieces(vertices, triangles):
    pieces = pieces_of(vertices, triangles)
    return pieces.max() + 1 - len(np.unique(pieces[open_edges(triangles)]))


class Rays:
    """Casts rays at the triangles around some places."""

    def __init__(self, world, places, reach_m):
        vertices, triangles = mesh_of(world)
        low, high = np.min(places, axis=0)[:2] - reach_m, np.max(places, axis=0)[:2] + reach_m
        near = ((vertices[:, :2] > low) & (vertices[:, :2] < high)).all(axis=1)
        a, b, c = vertices[triangles[near[triangles].any(axis=1)]].astype(float).transpose(1, 0, 2)
        self.a, self.b, self.c, self.normals = a, b - a, c - a, np.cross(b - a, c - a)

    def __call__(self, start, way):
        """Return the distance to rock, which is negative from within it, and infinite if none."""
        way = np.divide(way, np.linalg.norm(way))
        facing, offset = -(self.normals @ way), start - self.a
        turned = np.cross(offset, way)
        with np.errstate(all="ignore"):
            u, v = (self.c * turned).sum(1) / facing, -(self.b * turned).sum(1) / facing
            far = (offset * self.normals).sum(1) / facing
            far[~((u >= 0) & (v >= 0) & (u + v <= 1) & (far > 0))] = np.inf
        return far.min() if np.isinf(far.min()) else far.min() * np.sign(facing[far.argmin()])


UP = np.array([0, 0, 1.0])


def is_a_hole(world, arch):
    """Tell whether one sees through it above the water, with rock overhead and to both sides."""
    points, height_m = np.array(arch["points"]), arch["height_m"]
    eye = points[len(points) // 2] * [1, 1, 0]
    eye[2] = max(points[:, 2].max(), world.sea_level_m or -1e9) + 0.25 * height_m
    axis, rays = (points[-1] - points[0]) * [1, 1, 0], Rays(world, points, 2 * height_m)
    side, length_m = np.cross(axis, UP), np.linalg.norm(axis)
    is_open = all(rays(eye, way) > 0.6 * length_m for way in (axis, -axis))
    return is_open and all(2 < rays(eye, way) < 1.2 * height_m for way in (UP, side, -side))


def walk_through(world, cave):
    """Return the least headroom and elbow room, and the steepest step, between a cave's mouths."""
    points = np.array(cave["points"])
    first, last = (abs(points - mouth).sum(axis=1).argmin() for mouth in cave["mouths"])
    points, floors, heads, elbows = points[first : last + 1], [], [], []
    rays = Rays(world, points, 25)
    for point, ahead in zip(points, np.gradient(points, axis=0), strict=True):
        chest = point + 1.3 * UP
        floors.append(chest[2] - (below := rays(chest, -UP)))
        heads.append(min(below, 0) or below + rays(chest, UP))
        elbows.append(min(rays(chest, side * np.cross(ahead, UP)) for side in (1, -1)))
    for start, end in zip(points[:-1] + 1.3 * UP, points[1:] + 1.3 * UP, strict=True):
        if rays(start, end - start) < np.linalg.norm(end - start):
            elbows.append(0)
    runs = np.linalg.norm(np.diff(points[:, :2], axis=0), axis=1)
    return min(heads), min(elbows), np.degrees(np.arctan(abs(np.diff(floors)) / runs)).max()
