"""Turns the steps of 8-bit heights back into slopes.

A terrace is a connected patch of one level. Where it meets the next level, the land crossed the
height halfway between them, so heights are interpolated between those contours by distance. A jump
of more levels is a cliff, and nothing is smoothed across it.
"""

import numpy as np

from ...generators.jit import kernel

# The level of voids and of a border around the map, which is a cliff to every other.
_NOWHERE = -1000
_FAR = np.float32(1e9)
_DIAGONAL = np.float32(2**0.5)
# Each is a sweep there and back. The second one gets around a terrace's bends.
_SWEEPS = 2
_SMOOTHINGS = 6
# A floor this many times broader than the terraces above it is water. That of a smooth bowl is at
# most 2.4 times broader.
_WATER_BREADTH = 3
# Water may have this share of its shore toward lower ground, as a sea with stray low pixels does.
_WATER_OUTLETS = 0.1


@kernel
def _contour_distances(levels: np.ndarray, width: int, rise: int) -> np.ndarray:
    """Return the distance, within each terrace, to where it meets the level `rise` above."""
    distances = np.full(levels.size, _FAR)
    first, last = width + 1, levels.size - width - 2
    for at in range(first, last + 1):
        for step in (1, -1, width, -width):
            if levels[at + step] == levels[at] + rise:
                distances[at] = 0.5
    for sweep in range(2 * _SWEEPS):
        way = -1 if sweep % 2 else 1
        for count in range(last - first + 1):
            at = last - count if sweep % 2 else first + count
            level, nearest = levels[at], distances[at]
            if nearest < 1:
                continue
            for step in (1, width):
                if levels[at - way * step] == level:
                    nearest = min(nearest, distances[at - way * step] + np.float32(1))
            for step in (width - 1, width + 1):
                if levels[at - way * step] == level:
                    nearest = min(nearest, distances[at - way * step] + _DIAGONAL)
            distances[at] = nearest
    return distances


@kernel
def _gather(levels: np.ndarray, width: int, at: int, seen: np.ndarray, members: np.ndarray) -> int:
    """List the samples of the terrace around `at` in `members`, and return their number."""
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
    return length, breadth, measured / total if measured else 0.0


@kernel
def _slopes(levels: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Return how far each sample lies above its level, and which samples are water."""
    below, above = _contour_distances(levels, width, -1), _contour_distances(levels, width, 1)
    offsets = np.zeros(levels.size, np.float32)
    water, seen = np.zeros(levels.size, np.bool_), levels == _NOWHERE
    members = np.empty(levels.size, np.int32)
    for start in range(levels.size):
        if seen[start]:
            continue
        terrace = members[: _gather(levels, width, start, seen, members)]
        if terrace.size == 1:
            continue
        foot, foot_breadth, width_below = _rim(levels, width, terrace, -1, below)
        head, head_breadth, width_above = _rim(levels, width, terrace, 1, above)
        is_broad = head_breadth > _WATER_BREADTH * max(width_above, 1.0)
        is_water = is_broad and foot <= _WATER_OUTLETS * head
        for at in terrace:
            if is_water:
                water[at] = True
            elif foot and head:
                offsets[at] = below[at] / (below[at] + above[at]) - 0.5
            # A summit or a hollow has one contour, from which it eases to its own level.
            elif foot:
                reach = min(foot_breadth + 0.5, max(width_below, 1.0))
                offsets[at] = -0.5 * max(0.0, 1 - below[at] / reach) ** 2
            elif head:
                reach = min(head_breadth + 0.5, max(width_above, 1.0))
                offsets[at] = 0.5 * max(0.0, 1 - above[at] / reach) ** 2
    return offsets, water


@kernel
def _smooth(levels: np.ndarray, width: int, offsets: np.ndarray, water: np.ndarray) -> np.ndarray:
    """Iron out the creases that jagged contours leave, and the rounding on steep slopes."""
    other = offsets.copy()
    for _ in range(_SMOOTHINGS):
        for at in range(width + 1, levels.size - width - 1):
            pull = np.float32(0)
            for step in (1, width):
                bend = levels[at - step] + levels[at + step] - 2 * levels[at]
                # Rounding bends an even slope by one level at most. More is the land's own.
                if abs(bend) <= 1:
                    pull += np.float32(bend) + offsets[at - step] + offsets[at + step]
                    pull -= offsets[at] + offsets[at]
            moved = offsets[at] + pull * np.float32(0 if water[at] else 0.15)
            other[at] = min(max(moved, np.float32(-0.5)), np.float32(0.5))
        offsets, other = other, offsets
    return offsets


def deterrace(values: np.ndarray, step: float) -> np.ndarray:
    """Return values that come in steps of `step` as slopes, each moved by half a step at most."""
    levels = np.rint((values - np.nanmin(values)) / np.float32(step))
    levels = np.nan_to_num(levels, copy=False, nan=_NOWHERE).astype(np.int16)
    levels = np.pad(levels, 1, constant_values=_NOWHERE)
    flat, width = levels.ravel(), levels.shape[1]
    offsets = _smooth(flat, width, *_slopes(flat, width)).reshape(levels.shape)
    return values + offsets[1:-1, 1:-1] * np.float32(step)
