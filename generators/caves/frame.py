"""Where a volume lies in the world."""

from typing import NamedTuple

import numpy as np

from ..core.jit import leaf_kernel
from .stone import Stone, grain, hardness
from .volume import Volume

# The width of the smallest blocks between joints.
_BLOCK_VOXELS = 3.5


class Frame(NamedTuple):
    """The place of the first voxel and a voxel's side, in metres, and the rock around it."""

    x: float
    y: float
    z: float
    voxel: float
    # For each column, what is added to a height to find its level within the tilted strata.
    sag: np.ndarray
    stone: Stone


@leaf_kernel
def in_strata(frame: Frame, x: int, y: int, z: int) -> tuple[float, float, float]:
    """Return a voxel's x, y and level in metres."""
    level = frame.z + z * frame.voxel + frame.sag[y, x]
    return frame.x + x * frame.voxel, frame.y + y * frame.voxel, level


@leaf_kernel
def hardness_at(volume: Volume, frame: Frame, x: int, y: int, z: int) -> float:
    east, north, level = in_strata(frame, x, y, z)
    return hardness(frame.stone, east, north, level, max(volume.top[y, x] - z, 0) * frame.voxel)


@leaf_kernel
def grain_at(frame: Frame, x: int, y: int, z: int) -> float:
    east, north, level = in_strata(frame, x, y, z)
    return min(max(grain(frame.stone, east, north, level, _BLOCK_VOXELS * frame.voxel), -1.4), 1.4)
