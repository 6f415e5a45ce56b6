"""How hard each region is, and which lock closes it."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ...schema.biomes import Biome
from ...schema.play_kinds import Difficulty

_HARSHNESS = {
    0.0: (Biome.GRASSLAND, Biome.BEACH),
    0.15: (Biome.FOREST, Biome.SAVANNA, Biome.MONSOON_FOREST),
    0.4: (Biome.STEPPE, Biome.SHRUBLAND, Biome.CLOUD_FOREST, Biome.TAIGA),
    0.6: (Biome.MOOR, Biome.RAINFOREST, Biome.SWAMP),
    0.8: (Biome.DESERT, Biome.COLD_DESERT, Biome.TUNDRA),
    1.0: (Biome.ICE,),
}
_BY_BIOME = {biome: value for value, biomes in _HARSHNESS.items() for biome in biomes}
_BIOME, _ELEVATION, _DISTANCE = 0.35, 0.25, 0.4


def _stretched(values: np.ndarray) -> np.ndarray:
    return (values - values.min()) / max(np.ptp(values), 1e-6)


def hardship(regions: Any) -> np.ndarray:
    """Return the part of each region's score that comes from its biome and its elevation."""
    harshness = np.array([_BY_BIOME[Biome(int(each))] for each in regions.biome])
    return _BIOME * harshness + _ELEVATION * _stretched(regions.base_m)


def grade_regions(regions: Any, lengths_m: np.ndarray, start: int, locks: int) -> None:
    """Fill in the score, difficulty and lock. `lengths_m` holds the paths between regions, or 0."""
    count, away_m = len(regions), dijkstra(lengths_m, directed=False, indices=start)
    regions.score = hardship(regions) + _DISTANCE * _stretched(away_m)
    ranks = np.where(np.arange(count) == start, -1, regions.score).argsort().argsort()
    regions.difficulty = Difficulty.EASY + 3 * ranks // count
    # Regions open from the start outward, the easiest first. So those before a lock hang together.
    opened, joined = [start], (lengths_m + lengths_m.T) > 0
    while len(opened) < count:
        beside = np.setdiff1d(np.flatnonzero(joined[opened].any(axis=0)), opened)
        opened.append(int(beside[regions.score[beside].argmin()]))
    regions.lock[opened] = np.arange(count) * (min(locks, count - 1) + 1) // count
