"""A small world whose one path bends through a ridge and then over a valley."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import bpy  # noqa: F401  It brings mathutils.
import numpy as np
from mathutils.bvhtree import BVHTree

import orogen
from orogen.generators.algorithms.mesh.render_mesh import triangles_of
from orogen.generators.algorithms.mesh.surface import Lattice
from orogen.generators.algorithms.planar.earthworks import cut_and_fill
from orogen.generators.algorithms.planar.polylines import arc_lengths, resample
from orogen.generators.assets.plants.vectors import fibonacci_sphere
from orogen.generators.assets.props.models import prop_model
from orogen.generators.level.objects import SPANNING_KINDS
from orogen.generators.level.obstacles import posed
from orogen.generators.level.walkability import recompute_walkability
from orogen.generators.schema.play_kinds import Site, Way
from orogen.generators.schema.play_tables import NONE, PATHS, SITES, STRUCTURES, places_of
from orogen.generators.terrain.derivatives import terrain_derivatives
from orogen.generators.views.land import terrain_geometry

SIZE_M, WIDTH_M = 640, 4


def _land(x, y):
    ridge, valley = np.exp(-(((x - 200) / 45) ** 2)), np.exp(-(((x - 430) / 45) ** 4))
    return 100 + 0.07 * x + (75 + 0.2 * (y - 320)) * ridge - 45 * valley


@cache
def crossed_world(resolution, style="smooth"):
    """Return the world. The ridge and the valley are too steep to walk across."""
    settings = {
        "shape.size_m": SIZE_M,
        "mesh.style": style,
        "mesh.detail": 24,
        "walking.always": True,
    }
    settings |= {"water.rivers": 0, "water.lakes": 0, "erosion.strength": 0, "scatter.limit": 3000}
    made = orogen.generate("downs", resolution=resolution, settings=settings, cache=None)
    grid, arrays = made.grid, dict(made.arrays)
    x = np.linspace(40, 600, 200)
    (line,) = resample(x + 1j * (320 + 40 * np.sin(x / 70)), grid.cell_m)
    z = 100 + 0.07 * line.real
    over_m = _land(line.real, line.imag) - z
    spans = [np.flatnonzero(each)[[0, -1]] + (-1, 1) for each in (over_m > 8, over_m < -5)]
    steps = np.delete(np.arange(len(z) - 1), np.r_[slice(*spans[0]), slice(*spans[1])])
    height = _land(*np.indices(grid.shape)[::-1] * grid.cell_m).astype(np.float32)
    if style == "smooth":
        ends, levels = (line[steps], line[steps + 1]), (z[steps], z[steps + 1])
        half_m = max(WIDTH_M / 2, 1.15 * grid.cell_m)
        height = cut_and_fill(height, grid, ends, levels, half_m, abs(over_m[steps]))[0]
    else:
        arrays["mesh.vertices"] = vertices = arrays["mesh.vertices"].copy()
        vertices[:, 2] = _land(*vertices.T[:2])
    arrays |= {"height": height, "water_depth": 0 * height} | terrain_derivatives(height, grid)
    arrays |= {"water_level": height - 5, "water_kind": 0 * arrays["water_kind"]}
    for name, rows in made.scatter.items():
        arrays[f"scatter.{name}"] = rows = rows.copy()
        rows[:, 2] = Lattice(height, grid.cell_m).heights(*rows.T[:2])
    points = np.c_[line.real, line.imag, z]
    arrays |= PATHS.to_arrays(
        [points], kind=Way.ROAD, width_m=WIDTH_M, max_grade=0.1, year=NONE, start=NONE, end=NONE
    )
    first, last = np.transpose(spans)
    arrays[STRUCTURES.name] = STRUCTURES.rows(first=first, last=last, is_tunnel=[1, 0])
    x, y, z = points[[0, -1]].T
    kinds, sizes = [Site.START, Site.DUNGEON], {"scale": 1, "radius_m": 3}
    arrays[SITES.name] = SITES.rows(kind=kinds, x=x, y=y + 12, z=z, year=NONE, owner=NONE, **sizes)
    return recompute_walkability(replace(made, arrays=arrays))


def tree_of(corners):
    """Return Blender's ray caster for arrays of corners [triangle, corner, axis]."""
    points = np.concatenate(corners).reshape(-1, 3)
    return BVHTree.FromPolygons(points.tolist(), np.arange(len(points)).reshape(-1, 3).tolist())


def solids_of(level):
    """Return the corners of the triangles that a player in a level collides with."""
    centre, land = level.grid.centre_m, level.land_facets or terrain_geometry(level.world)
    faces = land.faces if land.flat else triangles_of(land.faces[level.land_cells[:, :].ravel()])
    found = [land.vertices[faces] + centre]
    found += [level.caves.vertices[level.caves.faces] + centre] if level.caves else []
    for kind in level.objects.poses.keys() & SPANNING_KINDS:
        model = prop_model(kind, 0)
        found += [posed(model.vertices[model.faces], pose) for pose in level.objects.poses[kind]]
    return found


def faults_along(tree, points, step_m=0.5, floor_m=0.35):
    """Walk a line in three lanes. Return where there is no floor, and where the way is blocked."""
    along = arc_lengths(places_of(points))
    even = np.arange(0, along[-1], step_m)
    line, z = np.interp(even, along, places_of(points)), np.interp(even, along, points[:, 2])
    left, found = 1j * np.exp(1j * np.angle(np.gradient(line))), []
    for lane in (-0.8, 0, 0.8):
        feet = np.c_[(line + lane * left).real, (line + lane * left).imag, z]
        for here, there in pairwise(feet):
            down = tree.ray_cast(np.add(here, (0, 0, 1)), (0, 0, -1))[3]
            if down is None or abs(down - 1) > floor_m:
                found.append(("floor", *here.round(1), down))
            for up in (0.6, 1.7, 2.8):
                if tree.ray_cast(
                    np.add(here, (0, 0, up)), there - here, np.linalg.norm(there - here)
                )[0]:
                    found.append(("way", *here.round(1), up))
    return found


def leaks_from(tree, eyes, rays=400):
    """Return the rays from some eyes that see the back of a face, or fall out of the world."""
    found = []
    for eye in eyes:
        for ray in fibonacci_sphere(rays):
            place, normal, *_ = tree.ray_cast(eye, ray)
            if (ray[2] < -0.5) if place is None else np.dot(normal, ray) > 0.05:
                found.append((eye.round(1), place))
    return found
