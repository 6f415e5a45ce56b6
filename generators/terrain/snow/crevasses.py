"""Crevasses: lens-shaped slots that open across the flow, where ice is stretched.

Each cell of a lattice holds a few, at hashed places. One is open if the `strain` (0 to 1) exceeds
its own threshold, so they come singly at first, and in an icefall crowd into seracs. A slot runs at
right angles to the slope of the ice, and so curves with it. Sizes are set by eye, from those of
alpine glaciers: up to 180 m long, 12 m wide and 16 m deep.
"""

import numpy as np
from numba import float32, prange, uint32

from ...core.jit import parallel_kernel
from ..detail.patch import Patch, scramble, signed

# For each size: half the greatest length, half the width and the depth, in metres, and how much
# sooner it opens.
_SIZES = ((90, 6, 16, 0), (34, 1.7, 7, 0.05), (11, 0.4, 1.5, 0.1))
_PER_CELL = 4


@parallel_kernel
def _open_slots(
    rows: np.ndarray,
    v: np.ndarray,
    columns: np.ndarray,
    u: np.ndarray,
    strain: np.ndarray,
    slopes: np.ndarray,
    rough: np.ndarray,
    width: float,
    blur: float,
    out: np.ndarray,
) -> None:
    """Write how far each sample lies in a slot. Lengths are in the lattice's cells."""
    for y in prange(out.shape[0]):
        for x in range(out.shape[1]):
            if strain[y, x] <= 0:
                continue
            north, east = slopes[0, y, x], slopes[1, y, x]
            scale = float32(1) / (np.sqrt(north * north + east * east) + float32(1e-9))
            north, east, most = north * scale, east * scale, float32(0)
            for cell in range(9):
                bits = uint32(rows[cell // 3, y] + columns[cell % 3, x])
                up, right = v[y] - float32(cell // 3 - 0.5), u[x] - float32(cell % 3 - 0.5)
                if abs(up * north + right * east) > 0.71 + 3 * width + blur:
                    continue
                for _ in range(_PER_CELL):
                    bits = scramble(uint32(bits + uint32(0x9E3779B9)))
                    dy, dx = up - signed(bits, 0) / float32(2), right - signed(bits, 8) / float32(2)
                    down = abs(dy * north + dx * east + rough[y, x] * width)
                    if down > width + blur:
                        continue
                    opened = float32(3) * strain[y, x] - float32(1.2) * (signed(bits, 16) + 1)
                    along = (dx * north - dy * east) / (float32(0.72) + signed(bits, 24) / 4)
                    half = width * min(opened, float32(1)) * max(1 - along * along, 0)
                    if half > 0:
                        # One that is narrower than a sample is drawn wider and fainter.
                        share = half / max(half, blur) * (1 - (down / (half + blur)) ** 2)
                        most = max(most, float32(share * np.sqrt(half / width)))
            out[y, x] = most


def crevasses(
    patch: Patch, strain: np.ndarray, slopes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the share of each sample that lies in a crevasse, and its depth in metres.

    `slopes` [2, y, x] is the rise of the smooth ice northward and eastward.
    """
    cover, depth = np.zeros((2, *patch.shape), np.float32)
    for length_m, width_m, depth_m, ease in _SIZES:
        if patch.cell_m > 5 * width_m or not strain.any():
            break
        name, slots = f"crevasses {length_m}", np.zeros(patch.shape, np.float32)
        # The lips are ragged, if the samples are fine enough to show that.
        is_fine = patch.cell_m < width_m
        rough = patch.noise(name, 5 * width_m, 0.3, 0.15) if is_fine else np.zeros_like(slots)
        sizes = (np.float32(each / length_m) for each in (width_m, 0.6 * patch.cell_m))
        opened = np.where(strain > 0, strain + np.float32(ease), strain)
        _open_slots(*patch.lattice(name, length_m), opened, slopes, rough, *sizes, slots)
        cover, depth = np.maximum(cover, slots), np.maximum(depth, np.float32(depth_m) * slots)
    return cover, depth
