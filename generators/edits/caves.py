"""Carves the caves again where the artist has put a box of them on an edit."""

from dataclasses import replace

import numpy as np

from ..algorithms.mesh.surface import surface_of
from ..caves.stage import CAVES
from ..caves.surface import ground_for_scatter
from ..caves.zones import BOXES, CAVE_BOXES
from ..core import portable
from ..core.stage import Arrays
from ..ecology.colour.caves import CAVE_CLASSES, CAVE_COLOUR, CAVE_LAYERING
from ..pipeline.fields import FIELDS
from ..pipeline.surface import is_map, run_stage, stored_arrays
from ..pipeline.world import World
from ..schema.caves import CARVED, HOLES, PASSAGES, VERTICES
from ..schema.play_kinds import Site
from ..schema.play_tables import NONE, SITES
from ..schema.protection import PROTECT_MASK


def _lies_on_edit(boxes: Arrays, world: World) -> bool:
    moved = world.arrays["height"] != world.land.arrays["height"]
    y, x = np.argwhere(moved).T * world.cell_m
    return any(
        (portable.hypot(x - e.x, y - e.y) < portable.hypot(e.half_x, e.half_y)).any()
        for e in BOXES.read(boxes)
    )


def _stood(world: World, arrays: Arrays) -> dict[str, np.ndarray]:
    """Return the plants, with those on the former or the new caves stood on the new ground."""
    holes = np.zeros(np.subtract(world.grid.shape, 1), bool)
    for each in (world.arrays, arrays):
        holes |= each.get(HOLES, 0) > 0
    land, found = surface_of(world.period, arrays), {}
    for species, rows in world.scatter.items():
        cells = (rows[:, 1::-1] // world.cell_m).astype(int).clip(0, np.subtract(holes.shape, 1))
        own, rows = np.flatnonzero(holes[tuple(cells.T)]), rows.copy()
        z, slope = land.ground(*rows[own, :2].T)
        if VERTICES in arrays:
            z, slope = ground_for_scatter(arrays, rows[own, :2], z, slope)
        rows[own, 2] = z
        is_lost = (slope > world.recipe["scatter.slope_degrees"]) | (
            z < world.grid.base_m(arrays["height"])
        )
        found[f"scatter.{species}"] = np.delete(rows, own[is_lost], axis=0)
    return found


def with_caves_in_edits(world: World, files: Arrays) -> World:
    """Return an edited base, whose caves are carved anew if one of their boxes lies on an edit."""
    recipe, grid = world.recipe, world.period
    if not CAVE_BOXES.switch(recipe):
        return world
    stored = stored_arrays(world, {})
    if not _lies_on_edit(boxes := run_stage(CAVE_BOXES, recipe, grid, {**stored, **files}), world):
        return world
    arrays = {n: e for n, e in stored.items() if not n.startswith("caves.") and n != CARVED}
    arrays |= {**files, **boxes}
    if "base.protected" in arrays:
        arrays[PROTECT_MASK] = world.arrays["base.protected"].astype(np.float32)
    for stage in (CAVES, CAVE_LAYERING, CAVE_COLOUR, CAVE_CLASSES):
        arrays |= run_stage(stage, recipe, grid, arrays)
    arrays |= _stood(world, arrays)
    if SITES.name in arrays and len(PASSAGES.read(arrays)) != len(PASSAGES.read(stored)):
        # A dungeon knows its cave by a number, which no longer holds.
        sites = SITES.read(arrays)
        sites.owner[sites.kind == Site.DUNGEON] = NONE
        arrays[SITES.name] = SITES.from_records(sites)
    kept = {n: e for n, e in arrays.items() if n not in FIELDS or FIELDS[n].is_kept}
    return replace(
        world, arrays={n: grid.wrap.close(e) if is_map(n) else e for n, e in kept.items()}
    )
