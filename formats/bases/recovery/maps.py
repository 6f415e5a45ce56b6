"""Recovers a world's maps from the attributes of its terrain."""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from ....generators.algorithms.mesh.top_view import top_view
from ....generators.core.errors import OrogenError
from ....generators.core.grid import Grid
from ....generators.core.stage import Arrays
from ....generators.pipeline.fields import FIELDS, MAP_FIELDS
from ....generators.pipeline.recipe import Recipe
from ....generators.schema.species import SOWN
from ....generators.schema.water import Water
from ....generators.terrain.water.surveyed import exclude_inland
from ....generators.views.land import attribute_name
from ..sculpting import DRY_M, derivatives_of, facet_heights, raised, stroke_heights
from .remains import LAND, WATER

# The rows of low-poly vertices that are repeated beyond a wrapping edge.
_OVERHANG = 3
_SAME_M = 0.005
_DERIVED = ("slope", "curvature", "normal")
_NEEDED = (
    *("deposit", "hardness", "sand", "rain", "temperature", "water_kind", "water_level"),
    *("water_depth", "wetland", "drainage", "flow", "wear", "biome", "forest", "moisture"),
)


def _on_grid(remains: Arrays, grid: Grid) -> dict[str, np.ndarray]:
    """Return the height and each attribute as a map. Any holes take the nearest vertex's values."""
    points, triangles = remains[f"{LAND}.points"], remains.get(f"{LAND}.triangles")
    names = {name: attribute_name(name) for name in MAP_FIELDS if name not in _DERIVED}
    names |= {f"abundance.{name}": attribute_name(name, "abundance") for name in SOWN}
    found: dict[str, np.ndarray] = {"height": points[:, 2]} | {
        name: remains[key].astype(FIELDS[name].dtype)
        for name, attribute in names.items()
        if (key := f"{LAND}.{attribute}") in remains
    }
    if lost := [names[name] for name in _NEEDED if name not in found]:
        raise OrogenError(f"Its mesh has lost the attribute {lost[0]}.")
    if triangles is None:
        return {name: values.reshape(grid.shape).copy() for name, values in found.items()}
    nearest = KDTree(points[:, :2]).query(np.dstack(np.meshgrid(*grid.axes_m())))[1]
    for name, values in found.items():
        found[name] = values[nearest]
        if values.dtype == np.float32 and name != "settled":
            smooth = top_view(points, triangles, grid, values)
            found[name] = np.where(np.isnan(smooth), found[name], smooth)
    return found


def _captured_strokes(maps: Arrays, change: np.ndarray) -> np.ndarray:
    """Return `change` if the heights include it, or else zeros.

    Capturing strokes moves the record of the surface before the recipe has them. The water's maps
    still tell which heights the world was made with.
    """
    level, depth = maps["water_level"], maps["water_depth"]
    error = maps["height"] - np.where(depth > 0, level - depth, level + DRY_M)
    return change * (
        np.count_nonzero(abs(error - change) < abs(error)) > np.count_nonzero(change) / 2
    )


def _facet_vertices(points: np.ndarray, period: Grid, detail: int) -> np.ndarray:
    """Undo the clipping of low-poly facets at the edges that wrap."""
    vertices, margin_m = points + period.centre_m, _OVERHANG * period.size_m / detail
    for axis, wraps, side_m in (
        (0, period.wrap.x, period.width_m),
        (1, period.wrap.y, period.length_m),
    ):
        if wraps:
            inner = vertices[abs(vertices[:, axis] - side_m / 2) < side_m / 2 - _SAME_M]
            shift = np.float32(side_m) * np.eye(3, dtype=np.float32)[axis]
            vertices = np.vstack([inner - shift, inner, inner + shift])
            vertices = vertices[abs(vertices[:, axis] - side_m / 2) < side_m / 2 + margin_m]
    return vertices


def _water_from_mesh(remains: Arrays, maps: Arrays, grid: Grid) -> dict[str, np.ndarray]:
    """Return the kind and level of water, which facets are too sparse to hold as attributes."""
    height = maps["height"]
    kind, level = np.zeros(grid.shape, np.uint8), height - np.float32(DRY_M)
    if f"{WATER}.current" in remains:
        points = remains[f"{WATER}.points"]
        places = ((points + grid.centre_m) / grid.cell_m)[:, 1::-1]
        # The streams of caves lie between the samples.
        own = (abs(places - np.rint(places).clip(0, np.subtract(grid.shape, 1))) < 0.01).all(axis=1)
        at = tuple(np.rint(places[own]).astype(int).T)
        standing = np.where(maps["wetland"][at] > 0.5, Water.WETLAND, Water.LAKE)
        level[at] = points[own, 2]
        kind[at] = np.where(remains[f"{WATER}.current"][own].any(axis=1), Water.RIVER, standing)
    if grid.sea_level_m is not None:
        sea = exclude_inland(height < grid.sea_level_m, maps)
        kind[sea], level[sea] = Water.SEA, grid.sea_level_m
    return {"water_kind": kind, "water_level": level}


def recover_maps(
    remains: Arrays, strokes: list[Any], recipe: Recipe, period: Grid
) -> dict[str, np.ndarray]:
    """Return the maps and `mesh.vertices`. `strokes` are the sculpt layers in the sidebar."""
    grid, vertices = period.closed(), np.empty((0, 3), np.float32)
    maps = _on_grid(remains, grid)
    change = stroke_heights(strokes, period) - stroke_heights(recipe["layers"], period)
    maps["height"] -= (captured := _captured_strokes(maps, change))
    if recipe["mesh.style"] == "low-poly":
        vertices = _facet_vertices(remains[f"{LAND}.points"], period, recipe["mesh.detail"])
        vertices = raised(vertices, -captured, period)
        maps["height"] = facet_heights(vertices, period)
        maps |= _water_from_mesh(remains, maps, grid)
    if f"{LAND}.triangles" in remains:
        depth = (maps["water_level"] - maps["height"]).clip(0) * (maps["water_kind"] != Water.NONE)
        maps |= {"water_depth": depth, "water_kind": maps["water_kind"] * (depth > 0)}
    maps = {name: period.wrap.close(period.wrap.open(each)) for name, each in maps.items()}
    return maps | derivatives_of(maps["height"], period) | {"mesh.vertices": vertices}
