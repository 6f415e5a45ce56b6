"""Rates each region's difficulty, and assigns the lock that closes it.

    score = 0.35 * harshness + 0.25 * elevation + 0.4 * distance

Harshness comes from the biome. Elevation, and the distance along the paths from the start, are
rescaled to run from 0 to 1 over the regions. By score, a third of the regions are easy, a third
medium and a third hard. The start is always easy. All weights are set by eye.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ...schema.biomes import Biome
from ...schema.play_kinds import Difficulty
from .lock_order import Parting, assign_locks

_HARSHNESS = {
    0.0: (Biome.GRASSLAND, Biome.BEACH),
    0.15: (Biome.FOREST, Biome.SAVANNA, Biome.MONSOON_FOREST),
    0.4: (Biome.STEPPE, Biome.SHRUBLAND, Biome.CLOUD_FOREST, Biome.TAIGA),
    0.6: (Biome.MOOR, Biome.RAINFOREST, Biome.SWAMP),
    0.8: (Biome.DESERT, Biome.COLD_DESERT, Biome.TUNDRA),
    1.0: (Biome.ICE,),
}
_BY_BIOME = {biome: value for value, biomes in _HARSHNESS.items() for biome in biomes}
_BIOME_WEIGHT, _ELEVATION_WEIGHT, _DISTANCE_WEIGHT = 0.35, 0.25, 0.4


def _normalise(values: np.ndarray) -> np.ndarray:
    return (values - values.min()) / max(np.ptp(values), 1e-6)


def terrain_difficulty(regions: Any) -> np.ndarray:
    """Return the part of each region's score that comes from its biome and its elevation."""
    harshness = np.array([_BY_BIOME[Biome(int(each))] for each in regions.biome])
    return _BIOME_WEIGHT * harshness + _ELEVATION_WEIGHT * _normalise(regions.base_m)


def grade_regions(
    regions: Any, lengths_m: np.ndarray, start: int, locks: int, gates: Sequence[Parting] = ()
) -> None:
    """Fill in the columns `score`, `difficulty` and `lock` of `regions`.

    `lengths_m[a, b]` is the length of the path between two regions, or 0 if there is none. `start`
    is the starting region's row, `locks` the number of locks, and `gates` the pinned ones.
    """
    count, away_m = len(regions), dijkstra(lengths_m, directed=False, indices=start)
    regions.score = terrain_difficulty(regions) + _DISTANCE_WEIGHT * _normalise(away_m)
    order = np.where(np.arange(count) == start, -1, regions.score).argsort(kind="stable")
    ranks = order.argsort(kind="stable")
    regions.difficulty = Difficulty.EASY + 3 * ranks // count
    regions.lock = assign_locks(lengths_m + lengths_m.T > 0, regions.score, start, locks, [*gates])
