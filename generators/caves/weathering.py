"""What frost and seepage do to a face of rock: overhangs in the large, and beds in the small."""

import numpy as np
from scipy import ndimage

from ..core.grid import smoothstep
from ..core.jit import kernel, leaf_kernel
from .frame import Frame, grain_at, hardness_at, in_strata
from .stone import PAIRS, noise
from .volume import (
    AIR,
    BAND,
    SIDE,
    UNTOUCHED,
    Volume,
    between,
    ease,
    fraction,
    is_full,
    is_inside,
    least,
    lower,
    solid,
    uncarved,
    with_room,
    worked,
)

# The height of a ledge in pairs of beds, and how deep it is undercut at most, in its own height.
_LEDGE, _UNDERCUT = 2.6 / PAIRS, 1.1
# How far a hard block stands out of a wall.
_RELIEF_M = 1.15
# A voxel with less rock than this lies near the surface.
_FRAIL = 0.8


@kernel
def _undercut(
    volume: Volume, start: int, frame: Frame, places: np.ndarray, shifts: np.ndarray
) -> int:
    """Give each voxel the fraction that lay further downhill, which moves the face back."""
    ledge_m = _LEDGE * frame.stone.beds_m
    for index in range(start, len(places)):
        if is_full(volume):
            return index
        y, x, east, north = places[index, 0], places[index, 1], shifts[index, 0], shifts[index, 1]
        foot = between(volume.top, x + east, y + north) - 3 * BAND
        end = min(volume.top[y, x] + BAND / volume.lean[y, x], SIDE * len(volume.rows) - 1)
        for z in range(max(int(foot), 0), int(end) + 1):
            a, b, level = in_strata(frame, x, y, z)
            rung = level / ledge_m + 0.5 * noise(frame.stone, a / 110, b / 110, level / ledge_m)
            up = rung - np.floor(rung)
            share = ease(up / 0.2) * ease((0.85 - up) / 0.4)
            share *= ease(0.5 - 0.55 * hardness_at(volume, frame, x, y, z))
            u, v = x + share * east, y + share * north
            depth = (between(volume.top, u, v) - z) * between(volume.lean, u, v)
            lower(volume, x, y, z, fraction(depth))
    return len(places)


def undercut(volume: Volume, frame: Frame, strength: np.ndarray) -> Volume:
    """Weather the soft beds of steep land back. `strength` has a share for each column."""
    reach = _UNDERCUT * _LEDGE * frame.stone.beds_m / frame.voxel
    north, east = np.gradient(ndimage.gaussian_filter(volume.top, min(0.4 * reach, 20)))
    steep = np.hypot(north, east)
    share = strength * smoothstep(0.55, 1, steep) * reach
    places = np.argwhere(chosen := share > 0.02)
    shifts = np.c_[east[chosen], north[chosen]] * (-share[chosen] / steep[chosen])[:, None]
    return worked(volume, _undercut, len(places), frame, places, shifts.astype(float))


@leaf_kernel
def _gather(coarse: Volume, x: int, y: int, z: int, patch: np.ndarray) -> tuple[float, float]:
    """Fill in the fractions and the losses under a fine block, and return the largest of each."""
    levels, (rows, columns) = SIDE * len(coarse.rows), coarse.top.shape
    rock = loss = 0.0
    for k in range(5):
        for j in range(5):
            for i in range(5):
                a, b, c = min(x + i, columns - 1), min(y + j, rows - 1), min(z + k, levels - 1)
                patch[0, k, j, i] = solid(coarse, a, b, c)
                patch[1, k, j, i] = uncarved(coarse, a, b, c) - patch[0, k, j, i]
                rock, loss = max(rock, patch[0, k, j, i]), max(loss, patch[1, k, j, i])
    return rock, loss


@leaf_kernel
def _halfway(patch: np.ndarray, part: int, i: int, j: int, k: int) -> float:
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
    return ease((0.9 + up / np.sqrt(east * east + north * north + up * up + 1e-9)) / 0.4)


@kernel
def _refine(fine: Volume, start: int, coarse: Volume, frame: Frame, blocks: np.ndarray) -> int:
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
            value, share = uncarved(fine, x, y, z), ease(7 * _halfway(patch, 1, i, j, k))
            if value > 0 and share > 0:
                depth = (_halfway(patch, 0, i, j, k) - 0.5) * 4 * BAND if most else -2.0 * BAND
                if abs(depth) < 2 * BAND - 0.5:
                    steep = _steepness(patch, i, j, k)
                    depth += relief * steep * grain_at(frame, x, y, z) if steep else 0
                value += share * min(fraction(depth) - value, 0)
                value = max(value, least(fine, x, y, z))
            fine.blocks[row, at], left = value, max(left, value)
        # Emptied rock takes no memory, however much of it there is.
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
            if 0.5 < volume.blocks[row, at] < _FRAIL and is_inside(volume, x, y, z, 0):
                thin = 0
                for a, b, c in ((1, 0, 0), (0, 1, 0), (0, 0, 1)):
                    sides = solid(volume, x - a, y - b, z - c), solid(volume, x + a, y + b, z + c)
                    thin += max(sides[0], sides[1]) < 0.5
                if thin and volume.blocks[row, at] < uncarved(volume, x, y, z):
                    lower(volume, x, y, z, 0.42)


def crumble(volume: Volume) -> None:
    """Break off the blades and threads, one voxel thin, that are left where two cuts meet."""
    blocks = np.argwhere(volume.rows > AIR)
    for _ in range(2):
        _crumble(volume, blocks)


def refined(coarse: Volume, fine: Volume, frame: Frame) -> Volume:
    """Carry what was carved over to voxels of half the size, and weather it there."""
    touched = coarse.rows != UNTOUCHED
    for axis in range(3):
        touched = touched.repeat(2, axis)
        touched |= np.roll(touched, -1, axis)
    blocks = np.argwhere(touched)
    return worked(with_room(fine, len(blocks) // 3), _refine, len(blocks), coarse, frame, blocks)
