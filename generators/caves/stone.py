"""A procedural 3D model of the rock's hardness. Positive is hard, and negative is soft.

The large-scale hardness has no unit, and shapes the landforms:

    H = 1.3 * patches * (n1 + 0.9 * |n2| - 0.3) + 0.5 * strata(level) + k * min(depth / 80, 1)

n1 and n2 are value noise, and `patches` and k are the settings `hardness` and `depth_hardness`.
depth is in metres below the terrain. level is the stratigraphic level in metres: the height plus
the offset that tilts the strata. Thin beds and joints add small-scale detail to carved walls. All
constants were set by eye.
"""

from typing import NamedTuple

import numpy as np

from ..core.jit import kernel, leaf_kernel
from ..core.seeds import derive_seed
from .settings import CaveSettings
from .volume import smoothstep01

# The side of the noise lattice. It is a power of 2, so that a bit mask wraps an index.
_CELLS = 32
# The pairs of a soft and a hard bed in one cycle, and the lookup table's entries for each pair.
PAIRS, _STEPS_PER_PAIR = 32, 32
# Hardness increases with depth down to here.
_DEEP_M = 80


class Stone(NamedTuple):
    """The lookup tables and weights of the hardness model, in a form that kernels accept."""

    # Random values from -1 to 1 on a periodic lattice [z, y, x].
    noise: np.ndarray
    # One cycle of hardness from the bottom up, for the terrain's strata and for the thin beds.
    strata: np.ndarray
    beds: np.ndarray
    # The thickness of each of those cycles.
    strata_m: float
    beds_m: float
    # The weights of the noise and of the depth.
    patches: float
    depth: float


def new_stone(settings: CaveSettings, seed: int, strata: np.ndarray) -> Stone:
    """Build the model. `strata` is a cycle's thickness in metres, then its hardness profile."""
    random = np.random.default_rng(derive_seed(seed, "stone"))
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
def _periodic_lookup(table: np.ndarray, periods: float) -> float:
    """Look up a periodic table at a position counted in periods."""
    return table[int((periods - np.floor(periods)) * len(table)) % len(table)]


@leaf_kernel
def _lattice_value(stone: Stone, i: int, j: int, k: int) -> float:
    return stone.noise[k & _CELLS - 1, j & _CELLS - 1, i & _CELLS - 1]


@leaf_kernel
def noise(stone: Stone, x: float, y: float, z: float) -> float:
    """Return value noise from -1 to 1. Its lattice is skewed, to hide the voxels' axes."""
    x, y, z = 0.8 * x + 0.6 * y + 0.2 * z, 0.8 * y - 0.6 * x - 0.15 * z, z + 0.17 * x - 0.11 * y
    i, j, k = int(np.floor(x)), int(np.floor(y)), int(np.floor(z))
    u, v, w, total = smoothstep01(x - i), smoothstep01(y - j), smoothstep01(z - k), 0.0
    for corner in range(4):
        b, c = corner & 1, corner >> 1
        west, east = (
            _lattice_value(stone, i, j + b, k + c),
            _lattice_value(stone, i + 1, j + b, k + c),
        )
        total += (west + (east - west) * u) * abs(1 - b - v) * abs(1 - c - w)
    return total


@leaf_kernel
def hardness(stone: Stone, x: float, y: float, level: float, depth: float) -> float:
    """Return the large-scale hardness H, from about -1 to 1. All arguments are in metres."""
    patches = noise(stone, x / 23, y / 23, level / 34)
    patches += 0.9 * abs(noise(stone, y / 10, x / 10, level / 26)) - 0.3
    layered = 0.5 * _periodic_lookup(stone.strata, level / stone.strata_m)
    return 1.3 * stone.patches * patches + layered + stone.depth * min(depth / _DEEP_M, 1.0)


@leaf_kernel
def bed(stone: Stone, x: float, y: float, level: float) -> tuple[float, float]:
    """Return the hardness of the thin bed at a point, and the level after warping by noise."""
    level += 0.012 * stone.beds_m * noise(stone, x / 45, y / 45, level / 30)
    return _periodic_lookup(stone.beds, level / stone.beds_m), level


@leaf_kernel
def detail_hardness(stone: Stone, x: float, y: float, level: float, size: float) -> float:
    """Return the small-scale hardness: thin beds, plus random blocks bounded by joints.

    The blocks come in two widths, `size` and 2.6 times `size`. All arguments are in metres.
    """
    layered, level = bed(stone, x, y, level)
    warp = noise(stone, x / (3 * size), y / (3 * size), level / (5 * size))
    blocks, weight = 0.0, 1.0
    for scale in (2.6 * size, size):
        u, v = (0.9 * x + 0.44 * y) / scale + 0.5 * warp, (0.9 * y - 0.44 * x) / scale - 0.4 * warp
        i, j = int(np.floor(u)), int(np.floor(v))
        # Offset each stack of blocks vertically, so that horizontal joints do not line up.
        k = int(np.floor(level / (2.2 * scale) + _lattice_value(stone, j, i, 7)))
        blocks, weight = blocks + weight * _lattice_value(stone, i, j, k), 0.6 * weight
    return layered * (0.9 + 0.6 * warp) + stone.patches * (0.75 * blocks + 0.4 * warp)


@kernel
def layering(stone: Stone, places: np.ndarray) -> np.ndarray:
    """Return an array [3, n] for n rows of x, y and stratigraphic level in metres.

    It holds the hardness of the strata, the hardness of the thin beds, and noise for vertical
    streaks.
    """
    found = np.empty((3, len(places)), np.float32)
    for index in range(len(places)):
        x, y, level = places[index, 0], places[index, 1], places[index, 2]
        found[0, index] = _periodic_lookup(stone.strata, level / stone.strata_m)
        found[1, index] = bed(stone, x, y, level)[0]
        found[2, index] = noise(stone, x / 3, y / 3, level / 30) + noise(
            stone, y / 14, x / 14, level / 22
        )
    return found
