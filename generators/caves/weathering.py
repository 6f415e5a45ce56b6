"""Differential weathering: undercuts cliffs in coarse voxels, and etches beds in fine ones.

Undercutting moves a steep face horizontally into the hill by

    1.1 * L * strength * smoothstep(0.55, 1, S) * s(t / 0.2) * s((0.85 - t) / 0.4) * s(softness)

L is the height of one ledge (2.6 pairs of beds), t the position within it from 0 to 1, S the
gradient of the smoothed terrain, and s is `smoothstep01`. softness is 0.5 - 0.55 * hardness.
Etching displaces carved walls and ceilings by up to 1.15 m per unit of small-scale hardness. Both
respect the volume's limits on carving. All constants were set by eye.
"""

import numpy as np

from ..core import portable
from ..core.filtering import bilinear, gaussian
from ..core.grid import smoothstep
from ..core.jit import kernel, leaf_kernel
from ..core.wrapping import NO_WRAP
from .frame import Frame, detail_hardness_at, hardness_at, strata_coordinates
from .stone import PAIRS, noise
from .volume import (
    AIR,
    BAND,
    SIDE,
    UNTOUCHED,
    Volume,
    carve_voxel,
    get_voxel,
    is_full,
    is_inside,
    min_fraction,
    run_resumable,
    smoothstep01,
    solid_fraction,
    uncarved,
    with_capacity,
)

# A ledge's height as a share of the cycle of beds, and the deepest undercut in ledge heights.
_LEDGE, _UNDERCUT = 2.6 / PAIRS, 1.1
# How far a hard block stands out of a wall.
_RELIEF_M = 1.15
# Only voxels with a lower solid fraction than this can crumble.
_CRUMBLE_BELOW = 0.8


@kernel
def _undercut(
    volume: Volume, start: int, frame: Frame, places: np.ndarray, shifts: np.ndarray
) -> int:
    """Move the face back, by giving each voxel the uncarved fraction of a point downhill."""
    ledge_m = _LEDGE * frame.stone.beds_m
    for index in range(start, len(places)):
        if is_full(volume):
            return index
        y, x, east, north = places[index, 0], places[index, 1], shifts[index, 0], shifts[index, 1]
        foot = bilinear(volume.top, x + east, y + north) - 3 * BAND
        end = min(volume.top[y, x] + BAND / volume.cos_slope[y, x], SIDE * len(volume.rows) - 1)
        for z in range(max(int(foot), 0), int(end) + 1):
            a, b, level = strata_coordinates(frame, x, y, z)
            ledges = level / ledge_m + 0.5 * noise(frame.stone, a / 110, b / 110, level / ledge_m)
            phase = ledges - np.floor(ledges)
            share = smoothstep01(phase / 0.2) * smoothstep01((0.85 - phase) / 0.4)
            share *= smoothstep01(0.5 - 0.55 * hardness_at(volume, frame, x, y, z))
            u, v = x + share * east, y + share * north
            depth = (bilinear(volume.top, u, v) - z) * bilinear(volume.cos_slope, u, v)
            carve_voxel(volume, x, y, z, solid_fraction(depth))
    return len(places)


def undercut(volume: Volume, frame: Frame, strength: np.ndarray) -> Volume:
    """Cut overhangs into steep ground. `strength` is a map [y, x] from 0 to 1."""
    reach = _UNDERCUT * _LEDGE * frame.stone.beds_m / frame.voxel
    north, east = np.gradient(gaussian(volume.top, min(0.4 * reach, 20), NO_WRAP))
    steep = portable.hypot(north, east)
    share = strength * smoothstep(0.55, 1, steep) * reach
    places = np.argwhere(chosen := share > 0.02)
    shifts = np.c_[east[chosen], north[chosen]] * (-share[chosen] / steep[chosen])[:, None]
    return run_resumable(volume, _undercut, len(places), frame, places, shifts.astype(float))


@leaf_kernel
def _gather(coarse: Volume, x: int, y: int, z: int, patch: np.ndarray) -> tuple[float, float]:
    """Copy the 5 x 5 x 5 coarse voxels that span a fine block into `patch`.

    `patch[0]` gets their fractions and `patch[1]` what they lost to carving. Return the maximum of
    each.
    """
    levels, (rows, columns) = SIDE * len(coarse.rows), coarse.top.shape
    rock = loss = 0.0
    for k in range(5):
        for j in range(5):
            for i in range(5):
                a, b, c = min(x + i, columns - 1), min(y + j, rows - 1), min(z + k, levels - 1)
                patch[0, k, j, i] = get_voxel(coarse, a, b, c)
                patch[1, k, j, i] = uncarved(coarse, a, b, c) - patch[0, k, j, i]
                rock, loss = max(rock, patch[0, k, j, i]), max(loss, patch[1, k, j, i])
    return rock, loss


@leaf_kernel
def _upsample(patch: np.ndarray, part: int, i: int, j: int, k: int) -> float:
    """Interpolate `patch[part]` trilinearly at the fine voxel (i, j, k) of its block."""
    total = 0.0
    for corner in range(8):
        total += patch[
            part, k + (corner >> 2) >> 1, j + (corner >> 1 & 1) >> 1, i + (corner & 1) >> 1
        ]
    return total / 8


@leaf_kernel
def _steepness(patch: np.ndarray, i: int, j: int, k: int) -> float:
    """Return 0 on a floor, and 1 on a wall or under a roof."""
    i, j, k, east, north, up = i >> 1, j >> 1, k >> 1, 0.0, 0.0, 0.0
    for corner in range(8):
        a, b, c = corner & 1, corner >> 1 & 1, corner >> 2
        value = patch[0, k + c, j + b, i + a] * 2
        east = east + value * (a - 0.5)
        north = north + value * (b - 0.5)
        up = up + value * (c - 0.5)
    return smoothstep01((0.9 + up / np.sqrt(east * east + north * north + up * up + 1e-9)) / 0.4)


@kernel
def _refine_blocks(
    fine: Volume, start: int, coarse: Volume, frame: Frame, blocks: np.ndarray
) -> int:
    patch, relief = np.empty((2, 5, 5, 5)), min(_RELIEF_M / frame.voxel, 1.1)
    for index in range(start, len(blocks)):
        if is_full(fine):
            return index
        c, b, a = blocks[index, 0], blocks[index, 1], blocks[index, 2]
        most, loss = _gather(coarse, 4 * a, 4 * b, 4 * c, patch)
        if loss <= 0:
            continue
        row, left = fine.used[0], 0.0
        for at in range(SIDE**3):
            i, j, k = at & 7, at >> 3 & 7, at >> 6
            x, y, z = SIDE * a + i, SIDE * b + j, SIDE * c + k
            value, share = uncarved(fine, x, y, z), smoothstep01(7 * _upsample(patch, 1, i, j, k))
            if value > 0 and share > 0:
                depth = (_upsample(patch, 0, i, j, k) - 0.5) * 4 * BAND if most else -2.0 * BAND
                if abs(depth) < 2 * BAND - 0.5:
                    steep = _steepness(patch, i, j, k)
                    depth += relief * steep * detail_hardness_at(frame, x, y, z) if steep else 0
                value += share * min(solid_fraction(depth) - value, 0)
                value = max(value, min_fraction(fine, x, y, z))
            fine.blocks[row, at], left = value, max(left, value)
        # A block that is all air is not stored, so large cuts take no memory.
        fine.rows[c, b, a] = row if most or left else AIR
        fine.used[0] += fine.rows[c, b, a] != AIR
    return len(blocks)


@kernel
def _crumble(volume: Volume, blocks: np.ndarray) -> None:
    for index in range(len(blocks)):
        row = volume.rows[blocks[index, 0], blocks[index, 1], blocks[index, 2]]
        for at in range(SIDE**3):
            x, y = SIDE * blocks[index, 2] + (at & 7), SIDE * blocks[index, 1] + (at >> 3 & 7)
            z = SIDE * blocks[index, 0] + (at >> 6)
            if 0.5 < volume.blocks[row, at] < _CRUMBLE_BELOW and is_inside(volume, x, y, z, 0):
                thin = 0
                for a, b, c in ((1, 0, 0), (0, 1, 0), (0, 0, 1)):
                    sides = (
                        get_voxel(volume, x - a, y - b, z - c),
                        get_voxel(volume, x + a, y + b, z + c),
                    )
                    thin += max(sides[0], sides[1]) < 0.5
                if thin and volume.blocks[row, at] < uncarved(volume, x, y, z):
                    carve_voxel(volume, x, y, z, 0.42)


def crumble(volume: Volume) -> None:
    """Break off the blades and threads, one voxel thin, that are left where two cuts meet."""
    blocks = np.argwhere(volume.rows > AIR)
    for _ in range(2):
        _crumble(volume, blocks)


def refine(coarse: Volume, fine: Volume, frame: Frame) -> Volume:
    """Upsample the carving of `coarse` into the uncarved `fine`, and etch its walls.

    `fine` has voxels of half the size, and `frame` is its frame.
    """
    touched = coarse.rows != UNTOUCHED
    for axis in range(3):
        touched = touched.repeat(2, axis)
        touched |= np.roll(touched, -1, axis)
    blocks = np.argwhere(touched)
    return run_resumable(
        with_capacity(fine, len(blocks) // 3), _refine_blocks, len(blocks), coarse, frame, blocks
    )
