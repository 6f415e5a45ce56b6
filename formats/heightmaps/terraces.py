"""Removes the terracing of heights that were quantised to 8 bits.

A terrace is a connected patch of one level. Where it meets the next level, the true surface crosses
the height halfway between them, so heights are interpolated between those contours. With d_below
and d_above the distances to them in samples, a sample's offset in levels is:

    slope:   d_below / (d_below + d_above) - 0.5
    summit:  -0.5 * max(0, 1 - d_below / reach)^2
    hollow:  +0.5 * max(0, 1 - d_above / reach)^2

`reach` is the lesser of the terrace's own breadth and its neighbours'. Broad floors are water, and
stay flat. Laplacian smoothing follows. A jump of several levels is a cliff, and nothing is smoothed
across it. Voids and the map's edge count as cliffs, and the map does not wrap. The constants are
set by eye.
"""

from functools import reduce

import numpy as np

from ...generators.core.jit import kernel

# The level of voids and of a border around the map, which is a cliff to every other.
_NOWHERE = -1000
_FAR = np.float32(1e9)
# Pairs of forward and backward passes. The second pair gets around a terrace's bends.
_SWEEPS = 2
_SMOOTHINGS = 6
# A floor this many times broader than the terraces above it is water. The floor of a smooth bowl is
# at most 2.4 times broader.
_WATER_BREADTH = 3
# The lowest level is the likeliest sea, and need only be broader than the foot of a ramp.
_LOWEST_WATER_BREADTH = 1.5
# Water may have this share of its shore toward lower ground, as a sea with stray low pixels does.
_WATER_OUTLETS = 0.1
_SEA_SHARE = 0.01
_HOLLOW, _WATER = 1, 2


@kernel
def _chamfer_row(
    levels: np.ndarray,
    distances: np.ndarray,
    from_levels: np.ndarray,
    known: np.ndarray,
    step: float,
) -> None:
    """Shorten a row's distances by way of neighbours one `step` away in the same terrace."""
    for x in range(levels.size):
        through = known[x] + np.float32(step) if from_levels[x] == levels[x] else _FAR
        distances[x] = min(distances[x], through)


@kernel
def _contour_distances(levels: np.ndarray, meets: np.ndarray) -> np.ndarray:
    """Return the distance in samples, within each terrace, to the contour beside `meets`.

    This is a chamfer distance transform, with steps of 1 and sqrt(2).
    """
    rows, columns = levels.shape
    distances = np.where(meets, np.float32(0.5), _FAR)
    for sweep in range(2 * _SWEEPS):
        way = -1 if sweep % 2 else 1
        for count in range(1, rows - 1):
            y = count if way > 0 else rows - 1 - count
            level, row = levels[y, 1:-1], distances[y, 1:-1]
            for shift in range(3):
                near = slice(shift, columns - 2 + shift)
                step = 1.0 if shift == 1 else 2**0.5
                _chamfer_row(level, row, levels[y - way, near], distances[y - way, near], step)
            level, row = level[::way], row[::way]
            for x in range(1, row.size):
                run = row[x - 1] + np.float32(1) if level[x - 1] == level[x] else _FAR
                row[x] = min(row[x], run)
    return distances


@kernel
def _flood_fill(
    levels: np.ndarray, width: int, at: int, seen: np.ndarray, members: np.ndarray
) -> int:
    """Flood-fill the terrace around `at`: list its samples in `members`, and return their count."""
    members[0], seen[at] = at, True
    done, count = 0, 1
    while done < count:
        for step in (1, -1, width, -width):
            near = members[done] + step
            if levels[near] == levels[at] and not seen[near]:
                members[count], seen[near] = near, True
                count += 1
        done += 1
    return count


@kernel
def _rim(
    levels: np.ndarray, width: int, terrace: np.ndarray, rise: int, toward: np.ndarray
) -> tuple[int, float, float]:
    """Describe a terrace's contour with the level `rise` above, which `toward` measures to.

    Return its length, the terrace's greatest distance from it, and the width of the next terraces.
    """
    length, breadth, measured, total = 0, 0.0, 0, 0.0
    for at in terrace:
        if toward[at] < _FAR:
            breadth = max(breadth, toward[at])
        if toward[at] > 1:
            continue
        for step in (1, -1, width, -width):
            if levels[at + step] == levels[at] + rise:
                length += 1
                if toward[at + step] < _FAR:
                    measured += 1
                    total += 1 / (toward[at + step] + 0.5)
    # The harmonic mean, so that a few wide beaches do not outweigh a steep coast.
    return length, breadth, measured / total if measured else 1.0


@kernel
def _slopes(
    levels: np.ndarray, width: int, below: np.ndarray, above: np.ndarray, seen: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the offset of each sample that is not `seen`, and `_HOLLOW`, `_WATER` or 0."""
    offsets, floors = np.zeros(levels.size, np.float32), np.zeros(levels.size, np.uint8)
    members = np.empty(levels.size, np.int32)
    for start in range(levels.size):
        if seen[start]:
            continue
        terrace = members[: _flood_fill(levels, width, start, seen, members)]
        foot, foot_breadth, width_below = _rim(levels, width, terrace, -1, below)
        head, head_breadth, width_above = _rim(levels, width, terrace, 1, above)
        needed = _WATER_BREADTH if levels[start] else _LOWEST_WATER_BREADTH
        is_water = head_breadth > needed * width_above and foot <= _WATER_OUTLETS * head
        for at in terrace:
            if is_water:
                floors[at] = _WATER
            elif foot and head:
                offsets[at] = below[at] / (below[at] + above[at]) - 0.5
            # A summit or a hollow has one contour, from which it eases to its own level.
            elif foot:
                reach = min(foot_breadth + 0.5, width_below)
                offsets[at] = -0.5 * max(0.0, 1 - below[at] / reach) ** 2
            elif head:
                reach = min(head_breadth + 0.5, width_above)
                offsets[at] = 0.5 * max(0.0, 1 - above[at] / reach) ** 2
                floors[at] = _HOLLOW
    return offsets, floors


@kernel
def _relax(offsets: np.ndarray, bends: np.ndarray, free: np.ndarray, out: np.ndarray) -> None:
    """Do one Jacobi step where `free`: offset += 0.15 * laplacian(level + offset), within +-0.5.

    `bends` is the Laplacian of the levels.
    """
    for y in range(1, len(offsets) - 1):
        south, north = offsets[y - 1, 1:], offsets[y + 1, 1:]
        west, here, east = offsets[y], offsets[y, 1:], offsets[y, 2:]
        bend, is_free, moved = bends[y, 1:], free[y, 1:], out[y, 1:]
        for x in range(east.size):
            pull = south[x] + north[x] + west[x] + east[x] - np.float32(4) * here[x]
            pull = (pull + np.float32(bend[x])) * np.float32(0.15 if is_free[x] else 0)
            moved[x] = min(max(here[x] + pull, np.float32(-0.5)), np.float32(0.5))


def _neighbours(values: np.ndarray) -> list[np.ndarray]:
    """Return the values to the south, north, west and east. Only the border wraps round."""
    return [np.roll(values, shift, axis) for axis in (0, 1) for shift in (1, -1)]


def _interpolate(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return how far each sample lies above its level, and which samples are water."""
    lower, same, higher = (
        reduce(np.logical_or, (near == levels + rise for near in _neighbours(levels)))
        for rise in (-1, 0, 1)
    )
    below, above = (_contour_distances(levels, meets).ravel() for meets in (lower, higher))
    skipped = (~same | (levels == _NOWHERE)).ravel()
    found = _slopes(levels.ravel(), levels.shape[1], below, above, skipped)
    offsets, floors = (each.reshape(levels.shape) for each in found)
    water = floors == _WATER
    # A cove that the pixels cut off from the sea is still part of it.
    for level in np.flatnonzero(np.bincount(levels[water]) > _SEA_SHARE * levels.size):
        water |= (levels == level) & ((floors == _HOLLOW) | ~lower & ~same)
    offsets[water] = 0
    return offsets, water


def _smooth(levels: np.ndarray, offsets: np.ndarray, water: np.ndarray) -> np.ndarray:
    """Smooth the creases that jagged contours leave, and the rounding noise on steep slopes."""
    south, north, west, east = _neighbours(levels)
    along, across = south + north - 2 * levels, west + east - 2 * levels
    # Rounding gives an even slope a second difference of 1 at most. More is real detail.
    rough = (abs(along) > 1) | (abs(across) > 1)
    free = ~reduce(np.logical_or, _neighbours(rough), rough | water)
    bends, other = along + across, offsets.copy()
    for _ in range(_SMOOTHINGS):
        _relax(offsets, bends, free, other)
        offsets, other = other, offsets
    return offsets


def deterrace(values: np.ndarray, step: float) -> np.ndarray:
    """Return values that were quantised to `step` as slopes, each moved by half a step at most."""
    levels = np.rint((values - np.nanmin(values)) / np.float32(step))
    levels[np.isnan(levels)] = _NOWHERE
    levels = np.pad(levels.astype(np.int16, order="C"), 1, constant_values=_NOWHERE)
    offsets = _smooth(levels, *_interpolate(levels))
    return values + offsets[1:-1, 1:-1] * np.float32(step)
