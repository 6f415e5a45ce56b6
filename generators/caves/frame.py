"""Places a volume in the world, and looks up the rock's hardness by voxel."""

from typing import NamedTuple

import numpy as np

from ..core.jit import leaf_kernel
from .stone import Stone, block_hardness, hardness, thin_hardness
from .volume import Volume


class Frame(NamedTuple):
    """The position of voxel (0, 0, 0) and a voxel's side, in metres, and the model of the rock."""

    x: float
    y: float
    z: float
    voxel: float
    # Metres [y, x] to add to a height to get its stratigraphic level, since the strata are tilted.
    strata_offset: np.ndarray
    stone: Stone


@leaf_kernel
def strata_coordinates(frame: Frame, x: int, y: int, z: int) -> tuple[float, float, float]:
    """Return a voxel's x, y and stratigraphic level in metres."""
    level = frame.z + z * frame.voxel + frame.strata_offset[y, x]
    return frame.x + x * frame.voxel, frame.y + y * frame.voxel, level


@leaf_kernel
def hardness_at(volume: Volume, frame: Frame, x: int, y: int, z: int) -> float:
    """Return the large-scale hardness at a voxel (see `stone.hardness`)."""
    east, north, level = strata_coordinates(frame, x, y, z)
    return hardness(frame.stone, east, north, level, max(volume.top[y, x] - z, 0) * frame.voxel)


@leaf_kernel
def detail_hardness_at(frame: Frame, x: int, y: int, z: int) -> float:
    """Return the hardness of the thin bed and the joint block at a voxel, within +-1.4."""
    east, north, level = strata_coordinates(frame, x, y, z)
    total = thin_hardness(frame.stone, east, north, level)
    return min(max(total + 0.7 * block_hardness(frame.stone, east, north, level), -1.4), 1.4)
