"""Puts a world together from the remains of its terrain."""

import io
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from ....generators.core.grid import Grid
from ....generators.core.stage import Arrays
from ....generators.core.wrapping import WRAPS
from ....generators.level.walkability import recompute_walkability
from ....generators.pipeline.recipe import Recipe
from ....generators.pipeline.surface import resurface
from ....generators.pipeline.world import World
from ....generators.schema.play_tables import NAVIGATION_TRIANGLES, NAVIGATION_VERTICES
from ....generators.schema.species import SOWN, SPECIES
from ....generators.schema.water import Water
from ....generators.views.land import attribute_name
from .caves import recover_caves
from .lines import (
    recover_crossings,
    recover_migrations,
    recover_paths,
    recover_structures,
    recover_walls,
)
from .maps import recover_maps
from .remains import LAND, NAVIGATION, PLANTS, TEXTURE
from .rivers import recover_rivers
from .sites import recover_regions, recover_sites, with_owners
from .strategy import recover_cells, recover_factions, recover_provinces

# How far the navigation mesh is drawn above the land, in cells.
_NAVIGATION_LIFT = 0.25


def _navigation(remains: Arrays, grid: Grid, resolution: int) -> Arrays:
    if f"{NAVIGATION}.points" not in remains:
        return {}
    lift = np.array([0, 0, _NAVIGATION_LIFT * grid.size_m / (resolution - 1)], np.float32)
    return {
        NAVIGATION_VERTICES: remains[f"{NAVIGATION}.points"] + grid.centre_m - lift,
        NAVIGATION_TRIANGLES: remains[f"{NAVIGATION}.triangles"],
    }


def _colour_map(remains: Arrays, grid: Grid) -> Arrays:
    if TEXTURE not in remains:
        return {}
    with (
        suppress(OSError),
        Image.open(io.BytesIO(remains[TEXTURE].tobytes()), formats=["PNG"]) as png,
    ):
        if png.size == (grid.columns, grid.rows):
            return {"colour": np.asarray(png.convert("RGB"))[::-1].copy()}
    return {}


def _with_surface(world: World, remains: Arrays) -> World:
    """Add the colours and plants. What the terrain does not hold of them is made anew."""
    grid, known = world.grid, dict(world.arrays)
    for name in SPECIES:
        rows = remains.get(f"{PLANTS}.{name}", np.empty((0, 5), np.float32))
        rows = rows[(abs(rows[:, :2]) <= grid.centre_m[:2]).all(axis=1)]
        known[f"scatter.{name}"] = rows + np.pad(grid.centre_m, (0, 2))
    # Where the terrain does not say that nothing grows, anything may.
    growth = {name: known.pop(name) for name in list(known) if name.startswith("abundance.")}
    everywhere = np.full(grid.shape, not growth, np.uint8)
    growth = {f"abundance.{name}": everywhere for name in SOWN} | growth
    made = resurface(replace(world, arrays=known | growth), world.recipe, {}, anew=True)
    arrays = {**made.arrays, **known, **_colour_map(remains, grid)}
    # Where nothing covers the soil, the colour map shows it.
    covered = (arrays["rock"] + arrays["snow"] + arrays["water_depth"])[..., None] > 0
    arrays["surface.soil"] = np.where(covered, arrays["surface.soil"], arrays["colour"])
    return replace(world, arrays=arrays)


def recover_world(about: dict[str, Any], remains: Arrays, recipe: Recipe, resolution: int) -> World:
    """Return the world of a terrain that was made from `recipe` at `resolution`.

    The recipe's own resolution is that of the remains, which is lower for a terrain in chunks.
    """
    rows, columns, cell_m = about["grid"]
    kinds = remains.get(f"{LAND}.{attribute_name('water_kind')}", ())
    sea_m = recipe["shape.sea_level_m"] if about["has_sea"] or Water.SEA in kinds else None
    grid, labels = Grid(rows, columns, cell_m, sea_m), about["labels"]
    period = grid.opened(WRAPS[recipe["shape.wrap"]])
    arrays = recover_maps(remains, about["strokes"], recipe, period)
    low_poly = bool(len(arrays["mesh.vertices"]))
    arrays |= recover_rivers(arrays, recipe, period)
    arrays |= recover_caves(remains, about["passages"], grid, low_poly)
    arrays |= recover_sites(remains, arrays, recipe, period)
    arrays |= recover_paths(remains, arrays, recipe, period)
    arrays |= recover_crossings(remains, arrays, period)
    arrays |= recover_structures(remains, arrays, period)
    arrays |= recover_regions(labels, arrays, recipe, period)
    arrays |= recover_walls(remains, arrays, period)
    arrays |= recover_migrations(remains, arrays, period)
    arrays |= recover_cells(arrays, recipe, period)
    arrays |= recover_provinces(labels, arrays, recipe)
    arrays |= recover_factions(arrays, recipe, period)
    arrays |= with_owners(arrays, period)
    arrays |= _navigation(remains, grid, resolution)
    # A heightmap must not be read again for the samples that chunks left out.
    of_files = 0 if resolution > recipe["resolution"] else None
    world = _with_surface(World(recipe, grid, arrays, {}, file_resolution=of_files), remains)
    # Facets are too sparse to hold the walkable map as an attribute.
    return recompute_walkability(world) if low_poly else world
