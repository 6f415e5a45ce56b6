"""Tells the user what a recipe asked for and its world could not make."""

from ..caves.notes import cave_notes
from ..core.wrapping import WRAPS
from ..terrain.water.inflow import inflow_notes
from .remarks import NOTES, REFUSALS, remarks
from .world import World


def world_notes(world: World) -> list[str]:
    base = world.base
    inflow_km2, wrap = base.recipe["water.inflow_km2"], WRAPS[base.recipe["shape.wrap"]]
    return [
        *remarks(base.arrays, REFUSALS),
        *remarks(base.arrays, NOTES),
        *inflow_notes(inflow_km2, base.arrays["drainage"], wrap),
        *cave_notes(base.arrays),
    ]
