"""The rock of a zone: the land's beds and joints, and its hardness in three dimensions.

The large-scale hardness has no unit, is positive where the rock is hard, and shapes the landforms:

    H = 0.9 * thick(level) + 0.8 * patches * (n1 + 0.9 * |n2| - 0.3) + k * min(depth / 80, 1)

`thick` is the hardness of the land's thick beds (beds.py). n1 and n2 are value noise, and `patches`
and k are the settings `hardness` and `depth_hardness`. depth is in metres below the terrain. Thin
beds and joint blocks add small-scale detail to carved walls. All constants were set by eye.
"""

from typing import NamedTuple

import numpy as np

from ..core.jit import kernel, leaf_kernel
from ..core.seeds import derive_seed
from ..terrain.geology.rock import Geology
from .beds import THICK, THIN, Beds, bed_value, layer_at, new_beds
from .joints import Joints, firmness, new_joints
from .settings import CaveSettings
from .volume import smoothstep01

# The side of the noise lattice. It is a power of 2, so that a bit mask wraps an index.
_CELLS = 32
# Hardness increases with depth down to here.
_DEEP_M = 80


class Stone(NamedTuple):
    """The tables and weights of the rock, in a form that kernels accept."""

    # Random values from -1 to 1 on a periodic lattice [z, y, x].
    noise: np.ndarray
    beds: Beds
    joints: Joints
    # The settings `hardness`, `depth_hardness` and `blocks`.
    patches: float
    depth: float
    blocks: float


def new_stone(
    settings: CaveSettings, geology: Geology, low_m: float, high_m: float, voxel_m: float
) -> Stone:
    """Return the rock between two levels in the beds, for voxels of one size."""
    seed = derive_seed(geology.seed, "stone")
    return Stone(
        np.random.default_rng(seed).uniform(-1, 1, (_CELLS,) * 3).astype(np.float32),
        new_beds(settings, geology, low_m, high_m, voxel_m),
        new_joints(geology.strike, settings.joint_m, seed),
        float(settings.hardness),
        float(settings.depth_hardness),
        float(settings.blocks),
    )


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
    layered = 0.9 * bed_value(stone.beds, THICK, level)
    return 0.8 * stone.patches * patches + layered + stone.depth * min(depth / _DEEP_M, 1.0)


@leaf_kernel
def thin_hardness(stone: Stone, x: float, y: float, level: float) -> float:
    """Return the hardness of the thin beds. Each stands out more in some places than in others."""
    shown = 1 + 0.8 * noise(stone, x / 19, y / 19, level / stone.beds.pair_m)
    return shown * bed_value(stone.beds, THIN, level)


@leaf_kernel
def block_hardness(stone: Stone, x: float, y: float, level: float) -> float:
    """Return a random hardness from -1 to 1, which is the same throughout a joint block."""
    return stone.blocks * firmness(stone.joints, x, y, layer_at(stone.beds, level))


@kernel
def layering(stone: Stone, places: np.ndarray) -> np.ndarray:
    """Return an array [3, n] for n rows of x, y and stratigraphic level in metres.

    It holds the hardness of the strata, the hardness of the thin beds, and noise for vertical
    streaks.
    """
    found = np.empty((3, len(places)), np.float32)
    for index in range(len(places)):
        x, y, level = places[index, 0], places[index, 1], places[index, 2]
        found[0, index] = bed_value(stone.beds, THICK, level)
        found[1, index] = thin_hardness(stone, x, y, level)
        found[2, index] = noise(stone, x / 3, y / 3, level / 30) + noise(
            stone, y / 14, x / 14, level / 22
        )
    return found
