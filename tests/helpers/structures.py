"""A small world whose one path bends through a ridge and then over a valley."""

from dataclasses import replace
from functools import cache

import numpy as np

import orogen
from orogen.generators.algorithms.mesh.surface import Lattice
from orogen.generators.algorithms.planar.earthworks import cut_and_fill
from orogen.generators.algorithms.planar.polylines import resample
from orogen.generators.level.walkability import recompute_walkability
from orogen.generators.schema.play_kinds import Site, Way
from orogen.generators.schema.play_tables import NONE, PATHS, SITES, STRUCTURES
from orogen.generators.terrain.derivatives import terrain_derivatives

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
    arrays |= PATHS.to_arrays([points], kind=Way.PATH, width_m=WIDTH_M, max_grade=0.1, year=NONE)
    first, last = np.transpose(spans)
    arrays[STRUCTURES.name] = STRUCTURES.rows(first=first, last=last, is_tunnel=[1, 0])
    x, y, z = points[[0, -1]].T
    kinds, sizes = [Site.START, Site.DUNGEON], {"scale": 1, "radius_m": 3}
    arrays[SITES.name] = SITES.rows(kind=kinds, x=x, y=y + 12, z=z, year=NONE, owner=NONE, **sizes)
    return recompute_walkability(replace(made, arrays=arrays))
