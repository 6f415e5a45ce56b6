"""How hard the rock is at any place: by 3D noise, by strata and beds, and by depth."""

from typing import NamedTuple

import numpy as np

from ..core.jit import kernel, leaf_kernel
from ..core.seeds import derive
from .settings import CaveSettings
from .volume import ease

_CELLS = 32
# The beds repeat after this many pairs.
PAIRS, _STEPS_PER_PAIR = 32, 32
# The rock has all of its hardness at depth this far down.
_DEEP_M = 80


class Stone(NamedTuple):
    noise: np.ndarray
    # Hardness from the bottom up, of the land's own strata and of the thin beds within them.
    strata: np.ndarray
    beds: np.ndarray
    strata_m: float
    beds_m: float
    patches: float
    depth: float


def new_stone(settings: CaveSettings, seed: int, strata: np.ndarray) -> Stone:
    """`strata` has the thickness of the land's whole stack, and then its hardness."""
    random = np.random.default_rng(derive(seed, "stone"))
    thickness = random.uniform(0.35, 1.65, 2 * PAIRS)
    hardness = random.uniform(0.2, 1, 2 * PAIRS) * np.resize([-1, 1], 2 * PAIRS)
    levels = np.arange(PAIRS * _STEPS_PER_PAIR) / (PAIRS * _STEPS_PER_PAIR)
    beds = settings.strata * hardness[np.searchsorted(thickness.cumsum() / thickness.sum(), levels)]
    return Stone(
        random.uniform(-1, 1, (_CELLS,) * 3).astype(np.float32),
        np.array(strata[1:], np.float32),
        beds.astype(np.float32),
        float(strata[0]),
        float(PAIRS * settings.strata_m),
        float(settings.hardness),
        float(settings.depth_hardness),
    )


@leaf_kernel
def _layer(table: np.ndarray, periods: float) -> float:
    return table[int((periods - np.floor(periods)) * len(table)) % len(table)]


@leaf_kernel
def _lot(stone: Stone, i: int, j: int, k: int) -> float:
    return stone.noise[k & _CELLS - 1, j & _CELLS - 1, i & _CELLS - 1]


@leaf_kernel
def noise(stone: Stone, x: float, y: float, z: float) -> float:
    """Return value noise from -1 to 1, on a lattice that leans away from the voxels' axes."""
    x, y, z = 0.8 * x + 0.6 * y + 0.2 * z, 0.8 * y - 0.6 * x - 0.15 * z, z + 0.17 * x - 0.11 * y
    i, j, k = int(np.floor(x)), int(np.floor(y)), int(np.floor(z))
    u, v, w, total = ease(x - i), ease(y - j), ease(z - k), 0.0
    for corner in range(4):
        b, c = corner & 1, corner >> 1
        west, east = _lot(stone, i, j + b, k + c), _lot(stone, i + 1, j + b, k + c)
        total += (west + (east - west) * u) * abs(1 - b - v) * abs(1 - c - w)
    return total


@leaf_kernel
def hardness(stone: Stone, x: float, y: float, level: float, depth: float) -> float:
    """Return about -1 to 1. All is in metres, and `level` is the height within the strata."""
    patches = noise(stone, x / 23, y / 23, level / 34)
    patches += 0.9 * abs(noise(stone, y / 10, x / 10, level / 26)) - 0.3
    layered = 0.5 * _layer(stone.strata, level / stone.strata_m)
    return 1.3 * stone.patches * patches + layered + stone.depth * min(depth / _DEEP_M, 1.0)


@leaf_kernel
def bed(stone: Stone, x: float, y: float, level: float) -> tuple[float, float]:
    """Return the hardness of the thin bed at a place, and the level within the beds."""
    level += 0.012 * stone.beds_m * noise(stone, x / 45, y / 45, level / 30)
    return _layer(stone.beds, level / stone.beds_m), level


@leaf_kernel
def grain(stone: Stone, x: float, y: float, level: float, size: float) -> float:
    """Return the hardness in detail: of beds, and of the blocks between their joints."""
    layered, level = bed(stone, x, y, level)
    bend = noise(stone, x / (3 * size), y / (3 * size), level / (5 * size))
    blocks, weight = 0.0, 1.0
    for scale in (2.6 * size, size):
        u, v = (0.9 * x + 0.44 * y) / scale + 0.5 * bend, (0.9 * y - 0.44 * x) / scale - 0.4 * bend
        i, j = int(np.floor(u)), int(np.floor(v))
        # Each column of blocks breaks at heights of its own.
        k = int(np.floor(level / (2.2 * scale) + _lot(stone, j, i, 7)))
        blocks, weight = blocks + weight * _lot(stone, i, j, k), 0.6 * weight
    return layered * (0.9 + 0.6 * bend) + stone.patches * (0.75 * blocks + 0.4 * bend)


@kernel
def layering(stone: Stone, places: np.ndarray) -> np.ndarray:
    """Return the hardness of the strata, the beds and a streak at rows of x, y and level."""
    found = np.empty((3, len(places)), np.float32)
    for index in range(len(places)):
        x, y, level = places[index, 0], places[index, 1], places[index, 2]
        found[0, index] = _layer(stone.strata, level / stone.strata_m)
        found[1, index] = bed(stone, x, y, level)[0]
        found[2, index] = noise(stone, x / 3, y / 3, level / 30) + noise(
            stone, y / 14, x / 14, level / 22
        )
    return found
