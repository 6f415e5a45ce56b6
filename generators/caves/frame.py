"""Places a volume in the world, and looks up the rock's hardness by voxel."""

from typing import NamedTuple

import numpy as np

from ..core.jit import leaf_kernel
from .stone import Stone, detail_hardness, hardness
from .volume import Volume

# The width of the smallest blocks between joints.
_BLOCK_VOXELS = 3.5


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
    """Return the small-scale hardness at a voxel (see `stone.detail_hardness`), within +-1.4."""
    east, north, level = strata_coordinates(frame, x, y, z)
    return min(
        max(detail_hardness(frame.stone, east, north, level, _BLOCK_VOXELS * frame.voxel), -1.4),
        1.4,
    )
