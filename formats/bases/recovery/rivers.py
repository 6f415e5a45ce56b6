"""Traces a world's rivers from its maps, since a scene holds no centre lines."""

from dataclasses import replace

import numpy as np

from ....generators.algorithms.flow.depressions import fill_depressions
from ....generators.algorithms.flow.routing import Flow, route
from ....generators.algorithms.flow.tracing import trace_rivers
from ....generators.algorithms.planar.polylines import (
    cells_to_polyline,
    clamp_to_map,
    resample,
    smooth,
)
from ....generators.core.grid import Grid
from ....generators.core.stage import Arrays
from ....generators.pipeline.recipe import Recipe
from ....generators.schema.water import Water
from ....generators.terrain.water.rivers import RiverCourse, as_arrays

_YEAR_S = 365.25 * 86_400
# A shorter thread, as a fraction of the map's size, only runs across a wide river's bed.
_MIN_LENGTH = 1 / 45


def _lake_outlets(flow: Flow, kind: np.ndarray, period: Grid) -> np.ndarray:
    """Return the flat index of the sample by which each lake drains into a river."""
    lakes, _ = period.wrap.label(kind == Water.LAKE)
    cells = np.flatnonzero(lakes)
    cells = cells[np.argsort(-flow.discharge.flat[cells], kind="stable")]
    cells = cells[np.unique(lakes.flat[cells], return_index=True)[1]]
    return cells[kind.flat[cells + flow.steps[flow.direction.flat[cells]]] == Water.RIVER]


def recover_rivers(maps: Arrays, recipe: Recipe, period: Grid) -> dict[str, np.ndarray]:
    """Return `rivers.points` and `rivers.table`, and for facets `drainage` and `flow` too."""
    height, kind, level, rain = (
        np.ascontiguousarray(period.wrap.open(maps[name]))
        for name in ("height", "water_kind", "water_level", "rain")
    )
    base_m, areas_m2 = period.base_m(height), np.full_like(height, period.cell_m**2)
    flow = route(fill_depressions(height, base_m, period.wrap), base_m, areas_m2, wrap=period.wrap)
    yearly = flow.accumulate(rain * areas_m2 / 1000)
    widths_m = np.minimum(recipe["water.width_m"] * np.sqrt(yearly / 1e6), period.size_m / 25)
    standing, owner = np.isin(kind, (Water.SEA, Water.LAKE)), np.full(kind.size, -1)
    rivers: list[RiverCourse] = []
    for path, own in trace_rivers(
        replace(flow, discharge=flow.accumulate(kind == Water.RIVER) * (kind == Water.RIVER)),
        standing,
        _lake_outlets(flow, kind, period),
        1,
        max(int(_MIN_LENGTH * period.resolution), 3),
    ):
        path = path[: max(own + 1, 2)]
        joins = -1 if standing.flat[path[-1]] else int(owner[path[-1]])
        mouth = Water.RIVER if joins >= 0 else Water(kind.flat[path[-1]] * standing.flat[path[-1]])
        owner[path[1:own]] = len(rivers)
        # A centre line may cut a corner of the bank, where the level lies below the ground.
        wet = np.flatnonzero(kind.flat[path])
        level_m = np.interp(np.arange(len(path)), wet, level.flat[path[wet]])
        width_m = widths_m.flat[np.r_[path[:-1], path[-2]]] + 1e-3
        line = clamp_to_map(smooth(cells_to_polyline(path, period), 1), period)
        line, level_m, width_m = resample(line, period.cell_m, level_m, width_m)
        rivers.append(RiverCourse(line, np.minimum.accumulate(level_m), width_m, mouth, joins))
    found = as_arrays(rivers, period)
    if len(maps["mesh.vertices"]):
        sums = {"drainage": flow.discharge, "flow": yearly * np.float32(1 / _YEAR_S)}
        found |= {name: period.wrap.close(values) for name, values in sums.items()}
    return found
