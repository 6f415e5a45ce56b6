"""All of a world's tunnels and viaducts, and the props that they are built of."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ...algorithms.mesh.surface import surface_of
from ...algorithms.planar.distances import kd_tree
from ...algorithms.planar.polylines import resample, unwrapped, wrap_onto_map
from ...pipeline.world import World
from ...schema.play_tables import PATHS, places_of
from ...schema.structures import Structure, built_of_stone, structures_of
from .alignment import Alignment, Land, Modules
from .tunnels import Tunnel, plan_tunnel, tunnel_modules
from .viaducts import viaduct_modules

# Each kind of prop's number of models.
STRUCTURE_PROPS = {"portal": 1, "tunnel": 2, "viaduct": 1, "parapet": 1, "arch": 1, "pier": 1}


class Viaduct(NamedTuple):
    line: Alignment
    # The stations of its ends.
    start: float
    end: float


def land_of(world: World) -> Land:
    grain_m = max(world.cell_m, world.base.cell_m)
    if world.low_poly:
        grain_m = world.base.grid.size_m / world.recipe["mesh.detail"]
    return Land(surface_of(world.grid, world.arrays), world.period, grain_m)


def lay_out(world: World, land: Land) -> Iterator[tuple[Structure, Tunnel | Viaduct]]:
    """Yield each structure of the world's tables, as it is built on this land."""
    paths, lines, every = (
        PATHS.read(world.arrays),
        PATHS.lines(world.arrays),
        structures_of(world.arrays),
    )
    aligned = cache(lambda path: Alignment.of(lines[path], paths.width_m[path], world.period))
    for each in built_of_stone(world.arrays):
        line = aligned(each.path)
        start, end = line.of_points[[each.first, each.last]].tolist()
        if end - start < 0.5:
            continue
        if not each.is_tunnel:
            yield each, Viaduct(line, start, end)
            continue
        others = [e for e in every if e.is_tunnel and e.path == each.path]
        before = max((e.last for e in others if e.last <= each.first), default=0)
        after = min((e.first for e in others if e.first >= each.last), default=-1)
        limits = line.of_points[before], line.of_points[after]
        yield each, plan_tunnel(line, land, (start, end), limits)


class _Ways:
    """Points a metre apart along all paths, to find those that a viaduct must leave free."""

    def __init__(self, world: World) -> None:
        self._grid, rows = world.period, []
        for number, points in enumerate(PATHS.lines(world.arrays)):
            places, z = resample(unwrapped(places_of(points), self._grid), 1.5, points[:, 2])
            rows.append((wrap_onto_map(places, self._grid), z, np.full(len(z), number)))
        self._places, self._z, self._path = map(np.concatenate, zip(*rows, strict=True))
        self._half_m = PATHS.read(world.arrays).width_m[self._path] / 2
        self._tree = kd_tree(self._places, self._grid)

    def in_the_way(
        self, path: int, places: np.ndarray, radius_m: float, low: np.ndarray, high: np.ndarray
    ) -> np.ndarray:
        asked = kd_tree(wrap_onto_map(places, self._grid), self._grid)
        reach_m = radius_m + self._half_m.max()
        pairs = asked.sparse_distance_matrix(self._tree, reach_m, output_type="ndarray")
        own, way = pairs["i"], pairs["j"]
        meets = (pairs["v"] < radius_m + self._half_m[way]) & (self._z[way] > low[own])
        meets &= self._z[way] < high[own]
        # A path may loop under its own viaduct, but its parapets are always beside it.
        meets &= (self._path[way] != path) | (radius_m > 0)
        return np.bincount(own[meets], minlength=len(places)) > 0


def structure_modules(world: World) -> Iterator[tuple[str, Modules]]:
    """Yield the modules of every tunnel and viaduct, with their kind of prop."""
    if not built_of_stone(world.arrays):
        return
    land, years, ways = land_of(world), PATHS.read(world.arrays).year, cache(lambda: _Ways(world))
    for row, built in lay_out(world, land):
        if isinstance(built, Tunnel):
            found = tunnel_modules(built, land)
        else:
            found = viaduct_modules(
                built.line, land, built[1:], partial(ways().in_the_way, row.path)
            )
        yield from ((kind, each | {"year": years[row.path]}) for kind, each in found)
