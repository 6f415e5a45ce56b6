"""Differential weathering: undercuts soft beds in coarse voxels, and breaks walls in fine ones.

Undercutting moves a steep face horizontally into the hill by

    2.4 * pair * strength * smoothstep(0.8, 1.4, S) * recess(level) * alcove

`pair` is the thickness of two thin beds, and S the gradient of the smoothed terrain. `recess` is 1
in a soft bed under a harder one (beds.py), and `alcove` is noise from 0 to 1 along the bed.

Carved walls and ceilings then break into joint blocks (after Paris et al. 2020): a block stays if
its middle is in the rock, and else falls. Some joints open into clefts, and beds stand out by 1.15
m per unit of hardness. All of this respects the volume's limits on carving. All constants were set
by eye.
"""

import numpy as np

from ..core import portable
from ..core.filtering import bilinear, gaussian
from ..core.grid import smoothstep
from ..core.jit import kernel, leaf_kernel
from ..core.wrapping import NO_WRAP
from .beds import RECESS, THICK, bed_value, layer_at
from .frame import Frame, strata_coordinates
from .joints import cleft, nearest_blocks
from .stone import noise, thin_hardness
from .volume import (
    AIR,
    BAND,
    SIDE,
    UNTOUCHED,
    Volume,
    carve_voxel,
    get_voxel,
    indices_of,
    is_full,
    is_inside,
    min_fraction,
    run_resumable,
    smoothstep01,
    solid_fraction,
    uncarved,
    with_capacity,
)

# The deepest undercut, in pairs of thin beds.
_UNDERCUT = 2.4
# How far a hard bed stands out of a wall.
_RELIEF_M = 1.15
# In fine voxels: the farthest that blocks move a wall. The coarse voxels know it little farther.
_BLOCK_SHIFT = 2
# The half width of a cleft, in fine voxels.
_CLEFT = 1.7
# Only voxels with a lower solid fraction than this can crumble.
_CRUMBLE_BELOW = 0.8


@kernel
def _undercut(
    volume: Volume, start: int, frame: Frame, places: np.ndarray, shifts: np.ndarray
) -> int:
    """Move the face back, by giving each voxel the uncarved fraction of a point downhill."""
    stone = frame.stone
    for index in range(start, len(places)):
        if is_full(volume):
            return index
        y, x, east, north = places[index, 0], places[index, 1], shifts[index, 0], shifts[index, 1]
        foot = bilinear(volume.top, x + east, y + north) - 3 * BAND
        end = min(volume.top[y, x] + BAND / volume.cos_slope[y, x], SIDE * len(volume.rows) - 1)
        for z in range(max(int(foot), 0), int(end) + 1):
            a, b, level = strata_coordinates(frame, x, y, z)
            alcove = noise(stone, a / 48, b / 48, level / (3 * stone.beds.pair_m))
            share = smoothstep01(0.65 + 1.2 * stone.patches * alcove)
            share *= bed_value(stone.beds, RECESS, level)
            u, v = x + share * east, y + share * north
            depth = (bilinear(volume.top, u, v) - z) * bilinear(volume.cos_slope, u, v)
            carve_voxel(volume, x, y, z, solid_fraction(depth))
    return len(places)


def undercut(volume: Volume, frame: Frame, strength: np.ndarray) -> Volume:
    """Cut overhangs into steep ground. `strength` is a map [y, x] from 0 to 1."""
    reach = _UNDERCUT * frame.stone.beds.pair_m / frame.voxel
    north, east = np.gradient(gaussian(volume.top, min(0.4 * reach, 20), NO_WRAP))
    steep = portable.hypot(north, east)
    share = strength * smoothstep(0.8, 1.4, steep) * reach
    places = indices_of(chosen := share > 0.02)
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
def _gather_steepness(coarse: Volume, x: int, y: int, z: int, patch: np.ndarray) -> None:
    """Fill `patch[2]` with 0 on a floor, and 1 on a wall or under a roof."""
    levels, (rows, columns) = SIDE * len(coarse.rows), coarse.top.shape
    for at in range(125):
        i, j, k = at % 5, at // 5 % 5, at // 25
        a, b = min(max(x + i, 1), columns - 2), min(max(y + j, 1), rows - 2)
        c = min(max(z + k, 1), levels - 2)
        east = get_voxel(coarse, a + 1, b, c) - get_voxel(coarse, a - 1, b, c)
        north = get_voxel(coarse, a, b + 1, c) - get_voxel(coarse, a, b - 1, c)
        up = get_voxel(coarse, a, b, c + 1) - get_voxel(coarse, a, b, c - 1)
        size = np.sqrt(east * east + north * north + up * up + 1e-9)
        patch[2, k, j, i] = smoothstep01((0.78 + up / size) / 0.33)


@leaf_kernel
def _fill_layer(
    coarse: Volume, frame: Frame, x: int, y: int, layer: int, found: np.ndarray
) -> None:
    """Find the blocks of a layer around a fine column. Their last value turns to 1 if they stay."""
    levels, (rows, columns) = SIDE * len(coarse.rows), coarse.top.shape
    east, north, _ = strata_coordinates(frame, x, y, 0)
    nearest_blocks(frame.stone.joints, east, north, layer, found)
    partings, cell_m = frame.stone.beds.partings_m, 2 * frame.voxel
    level = (partings[layer] + partings[layer + 1]) / 2
    for at in range(4):
        i = min(max(int((found[at, 0] - frame.x) / cell_m + 0.5), 0), columns - 1)
        j = min(max(int((found[at, 1] - frame.y) / cell_m + 0.5), 0), rows - 1)
        z = (level - frame.strata_offset[2 * j, 2 * i] - frame.z) / cell_m
        # The land's own surface is no cut, so look for the block under it.
        z = min(z, coarse.top[y >> 1, x >> 1] - 2)
        depth_m = (
            (get_voxel(coarse, i, j, min(max(int(z + 0.5), 0), levels - 1)) - 0.5)
            * 2
            * BAND
            * cell_m
        )
        found[at, 3] = depth_m + min(max(found[at, 3], -1.5 * cell_m), 1.5 * cell_m) > 0


@leaf_kernel
def _depth_in_blocks(
    coarse: Volume, frame: Frame, x: int, y: int, level: float, found: np.ndarray, known: np.ndarray
) -> float:
    """Return the signed distance in fine voxels into the blocks that stay.

    `found` [2, 4, 4] keeps the blocks of two layers for this column, and `known` [2] their indices.
    """
    own, partings = layer_at(frame.stone.beds, level), frame.stone.beds.partings_m
    below, above = level - partings[own], partings[own + 1] - level
    nearest, stays = 2.0 * BAND * frame.voxel, 0.0
    for side in range(2):
        layer = own + side * (1 if above < below else -1)
        blocks, apart = found[layer & 1], side * min(above, below)
        if known[layer & 1] != layer:
            _fill_layer(coarse, frame, x, y, layer, blocks)
            known[layer & 1] = layer
        stays = stays if side else blocks[0, 3]
        for at in range(4):
            if blocks[at, 3] != stays:
                nearest = min(nearest, max(blocks[at, 2], apart))
    return (2 * stays - 1) * nearest / frame.voxel


@kernel
def _refine_blocks(
    fine: Volume, start: int, coarse: Volume, frame: Frame, blocks: np.ndarray, breaking: np.ndarray
) -> int:
    patch, relief = np.empty((3, 5, 5, 5)), min(_RELIEF_M / frame.voxel, 1.1)
    found, known, stone = np.empty((2, 4, 4)), np.empty(2, np.int64), frame.stone
    # Blocks of under three voxels would show only as noise.
    blocky = stone.blocks * smoothstep01((stone.joints.spacing_m / frame.voxel - 2.5) / 1.5)
    for index in range(start, len(blocks)):
        if is_full(fine):
            return index
        c, b, a = blocks[index, 0], blocks[index, 1], blocks[index, 2]
        most, loss = _gather(coarse, 4 * a, 4 * b, 4 * c, patch)
        if loss <= 0:
            continue
        if most:
            _gather_steepness(coarse, 4 * a, 4 * b, 4 * c, patch)
        row, left, opened = fine.used[0], 0.0, 0.0
        for column_at in range(SIDE**3):
            # Go up each column in turn, since its voxels share their joint blocks.
            i, j, k = column_at >> 3 & 7, column_at >> 6, column_at & 7
            x, y, z, at = SIDE * a + i, SIDE * b + j, SIDE * c + k, k << 6 | j << 3 | i
            if k == 0:
                known[0], known[1], opened = -1, -1, -1.0
            value, share = uncarved(fine, x, y, z), smoothstep01(7 * _upsample(patch, 1, i, j, k))
            if value > 0 and share > 0:
                depth = (_upsample(patch, 0, i, j, k) - 0.5) * 4 * BAND if most else -2.0 * BAND
                steep = _upsample(patch, 2, i, j, k) if abs(depth) < 2 * BAND - 0.1 else 0.0
                # A mere scratch in the land's surface loosens no block.
                steep *= smoothstep01(1.6 * value - 0.6)
                if steep > 0:
                    east, north, level = strata_coordinates(frame, x, y, z)
                    broken = bilinear(breaking, x / 2, y / 2)
                    if blocky:
                        shift = _depth_in_blocks(coarse, frame, x, y, level, found, known) - depth
                        shift *= blocky * broken
                        depth += steep * min(max(shift, -_BLOCK_SHIFT), _BLOCK_SHIFT / 2)
                        if opened < 0:
                            opened = blocky * cleft(stone.joints, east, north, _CLEFT * frame.voxel)
                        if opened:
                            deep = 1 + noise(stone, east / 11, north / 11, level / 17)
                            depth -= steep * opened * deep
                    bedded = thin_hardness(stone, east, north, level)
                    bedded += 1.1 * bed_value(stone.beds, THICK, level)
                    depth += steep * relief * min(2 * broken, 1.0) * min(max(bedded, -1.4), 1.4)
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
    blocks = indices_of(volume.rows > AIR)
    for _ in range(2):
        _crumble(volume, blocks)


def refine(coarse: Volume, fine: Volume, frame: Frame, breaking: np.ndarray) -> Volume:
    """Upsample the carving of `coarse` into the uncarved `fine`, and break and etch its walls.

    `fine` has voxels of half the size, and `frame` is its frame. `breaking` [y, x] says how fully
    the walls in each coarse column break into blocks, from 0 to 1.
    """
    touched = coarse.rows != UNTOUCHED
    for axis in range(3):
        touched = touched.repeat(2, axis)
        touched |= np.roll(touched, -1, axis)
    blocks = indices_of(touched)
    fine = with_capacity(fine, len(blocks) // 3)
    return run_resumable(fine, _refine_blocks, len(blocks), coarse, frame, blocks, breaking)
