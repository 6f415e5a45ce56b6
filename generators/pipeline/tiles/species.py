"""The list `species` on a tile: each entry's abundance, and which plants keep to its rules."""

import numpy as np

from ...core.stage import Arrays
from ...ecology.rules import DISTANCES, weight, within_ranges
from ...ecology.scatter.listed import abundance_within, mask_name, room
from ..world import World
from .tile import Tile


def listed_abundances(base: World, tile: Tile, maps: Arrays) -> dict[str, np.ndarray]:
    """Return the entries' maps of abundance. Those in `maps` are as they are without the list."""
    found = {}
    for slug, entry in base.recipe.section("species").acting.items():
        if f"abundance.{slug}" in base.arrays:
            window = base.surroundings.window(tile.grid, *tile.spans, maps)
            share = room(entry, tile.grid.cell_m, maps)
            share *= weight(entry, window, base.arrays.get(mask_name(slug)), slug)
            share *= maps["slope"] <= base.species[slug].steepest_degrees
            found[f"abundance.{slug}"] = abundance_within(entry, window, share)
    return found


def keep_their_ranges(base: World, species: str, rows: np.ndarray, known: Arrays) -> np.ndarray:
    """Tell which plants are within their entry's ranges, given the finer ground's values."""
    entry = base.recipe.section("species").acting[species]
    return within_ranges(
        entry, base.surroundings.points(rows[:, 0], rows[:, 1], known), but=DISTANCES
    )
