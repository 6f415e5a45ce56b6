"""Tells the user what a recipe asked for and its world could not make."""

import numpy as np

from ..caves.notes import cave_notes
from ..core.wrapping import WRAPS
from ..gameplay.pins.table import WARNINGS
from ..terrain.water.inflow import inflow_notes
from .remarks import NOTES, refusals, remarks
from .world import World


def _barren_notes(base: World) -> list[str]:
    """Name each entry of the list `species` that has no plant."""
    found = []
    for slug, entry in base.recipe.section("species").acting.items():
        is_wanted = base.recipe["scatter.limit"] and (entry.per_ha or not entry.own_density)
        # The limit may have left out every plant of one that has ground to grow on.
        has_ground = np.any(base.arrays.get(f"abundance.{slug}", 0))
        if is_wanted and not (has_ground or len(base.arrays[f"scatter.{slug}"])):
            cure = "" if entry.own_density else ", or give it a density of its own"
            found.append(f'The species "{entry.name}" grows nowhere. Widen its rules{cure}.')
    return found


def world_notes(world: World) -> list[str]:
    base = world.base
    inflow_km2, wrap = base.recipe["water.inflow_km2"], WRAPS[base.recipe["shape.wrap"]]
    return [
        *refusals(world),
        *remarks(base.arrays, NOTES),
        *remarks(base.arrays, WARNINGS.name),
        *_barren_notes(base),
        *inflow_notes(inflow_km2, base.arrays["drainage"], wrap),
        *cave_notes(base.arrays),
    ]
