"""Blocks of bare rock, whose faces follow the two sets of joints.

One block stands in each cell of a lattice. It is a lopsided pyramid with a tilted top, of a random
height, and the surface is the highest block at each place. So it has plane faces and sharp edges,
and no step. All constants are set by eye.
"""

import numpy as np
from numba import float32, prange, uint32

from ...core import portable
from ...core.jit import parallel_kernel
from ..geology.rock import JOINT_ANGLES
from .patch import Patch, scramble, signed

# The mean of the highest block, measured, so that blocks leave the ground's mean height alone.
_MEAN = -0.1


@parallel_kernel
def _highest_block(
    out: np.ndarray,
    rows: np.ndarray,
    v: np.ndarray,
    columns: np.ndarray,
    u: np.ndarray,
    normals: np.ndarray,
) -> None:
    first_x, first_y, second_x, second_y = normals[0], normals[1], normals[2], normals[3]
    for row in prange(out.shape[0]):
        line = out[row]
        for j in range(3):
            for i in range(3):
                own, cells = rows[j, row], columns[i]
                north, east = v[row] - float32(j - 0.5), float32(i - 0.5)
                for x in range(line.size):
                    bits = scramble(uint32(own + cells[x]))
                    more = scramble(uint32(bits + uint32(1)))
                    dx = u[x] - east - float32(0.45) * signed(bits, 0)
                    dy = north - float32(0.45) * signed(bits, 8)
                    across, along = dx * first_x + dy * first_y, dx * second_x + dy * second_y
                    size = signed(bits, 16) * float32(0.5) + float32(0.5)
                    tilt = across * signed(more, 0) + along * signed(more, 8) * float32(0.6)
                    side = max(abs(across) * float32(1.5), abs(along))
                    top = float32(0.6) * size * size + float32(0.45) * tilt
                    block = top - max(side * float32(1.3) - float32(0.25), side * float32(0.3))
                    line[x] = max(line[x], block)


def blocks(patch: Patch, strike: float, size_m: float) -> np.ndarray:
    """Return the relief of blocks about `size_m` apart, as a fraction of their greatest height."""
    angles = np.array(JOINT_ANGLES) + strike
    normals = np.column_stack([-portable.sin(angles), portable.cos(angles)]).astype(np.float32)
    # No block reaches above this floor from beyond the neighbouring cells.
    out = np.full(patch.shape, -0.6, np.float32)
    _highest_block(out, *patch.lattice(f"blocks {size_m:.4g}", size_m), normals.ravel())
    return out - np.float32(_MEAN)
