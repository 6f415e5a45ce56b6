"""Chooses a line's heights under a grade limit, and where they need a tunnel or a viaduct.

Dynamic programming over stations and heights minimises the sum over the stations of:

    on the ground    (e / 2.5)^2 + |e| / 2
    in a tunnel      _TUNNEL_COST
    on a viaduct     _VIADUCT_COST + e / 4

where e is the height above the ground in metres. Since a structure costs the same at any depth,
the profile passes a hill in one tunnel and keeps to the ground elsewhere, where balancing cut and
fill would spread the work along the line. The best profile lies between the ground's two Lipschitz
envelopes (profile.py), so only those heights are tried. All constants are set by eye.
"""

import numpy as np
from scipy import ndimage

from ...algorithms.planar.polylines import arc_lengths
from ...core.jit import kernel
from .moves import OPEN_M

# The deepest cut and the highest fill that is built.
DEEPEST_M = 9.0
# The least depth of a tunnel's floor, and the least height of a viaduct's deck.
COVER_M, _CLEARANCE_M = 6.5, 4.5
_TUNNEL_COST, _VIADUCT_COST, _DROWNED_COST, _END_WEIGHT = 30.0, 24.0, 300.0, 30.0
# The least distance between stations, and the most pairs of station and height.
_STATION_M, _MOST_STATES = 6, 2_000_000
# The levels by which a profile can climb from one station to the next.
_LEVELS = 3
# How far a structure reaches beyond the points that need it.
_APPROACH_M = 30


@kernel
def _cheapest_levels(
    ground: np.ndarray, low: np.ndarray, is_open: np.ndarray, level_m: float
) -> np.ndarray:
    """Return the best heights at even stations. `low` and `is_open` are as in `best_profile`."""
    count = len(ground)
    bottom = np.floor(np.maximum(ground, low) / level_m).astype(np.int64)
    top = bottom + 1
    for index in range(1, count):
        for here, beside in ((index, index - 1), (count - 1 - index, count - index)):
            bottom[here] = min(bottom[here], bottom[beside] + _LEVELS)
            top[here] = max(top[here], top[beside] - _LEVELS)
    first = np.zeros(count + 1, np.int64)
    first[1:] = np.cumsum(top - bottom + 1)
    cost, came = np.empty(first[-1]), np.zeros(first[-1], np.int8)
    for index in range(count):
        is_end = index == 0 or index == count - 1
        for level in range(bottom[index], top[index] + 1):
            state, z = first[index] + level - bottom[index], level * level_m
            above = z - ground[index]
            if abs(above) <= OPEN_M or is_open[index] or is_end:
                own = ((above / 2.5) ** 2 + abs(above) / 2) * (_END_WEIGHT if is_end else 1.0)
                own += _DROWNED_COST * (z < low[index] - level_m)
            else:
                own = _TUNNEL_COST if above < 0 else _VIADUCT_COST + above / 4
            best = 1e30 if index else 0.0
            for rise in range(-_LEVELS, _LEVELS + 1):
                if index and bottom[index - 1] <= level - rise <= top[index - 1]:
                    before = cost[first[index - 1] + level - rise - bottom[index - 1]]
                    if before + 0.01 * rise * rise < best:
                        best, came[state] = before + 0.01 * rise * rise, rise
            cost[state] = best + own
    level, found = bottom[-1] + np.argmin(cost[first[-2] :]), np.empty(count)
    for index in range(count - 1, -1, -1):
        found[index] = level * level_m
        level -= came[first[index] + level - bottom[index]]
    return found


def best_profile(
    line: np.ndarray, ground: np.ndarray, low: np.ndarray, is_open: np.ndarray, grade: float
) -> np.ndarray:
    """Return a height for each point of a line, within `grade`.

    `low` is the lowest that each may lie outside a tunnel, and `is_open` forbids structures.
    """
    along = arc_lengths(line)
    if (length_m := float(along[-1])) < 1e-3:
        return ground
    crowded_m = float(np.sqrt(length_m * np.ptp(ground) * _LEVELS / grade / _MOST_STATES))
    count = min(int(length_m / max(_STATION_M, crowded_m)) + 2, len(line))
    stations = np.linspace(0, length_m, count)
    ground, low, is_open = (
        np.interp(stations, along, e) for e in (ground, low.clip(-1e6), is_open)
    )
    level_m = grade * float(stations[1]) / _LEVELS
    return np.interp(along, stations, _cheapest_levels(ground, low, is_open > 0, level_m))


def _stretches(needed: np.ndarray, possible: np.ndarray, along: np.ndarray) -> np.ndarray:
    """Return the `needed` points, and the `possible` ones that lead up to them."""
    if not needed.any():
        return needed
    reach = max(int(_APPROACH_M * (len(along) - 1) / along[-1]), 2)
    return ndimage.binary_dilation(needed, iterations=reach, mask=possible)


def find_structures(
    line: np.ndarray, above_m: np.ndarray, is_open: np.ndarray, is_forced: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Tell which points of a line lie in a tunnel, and which on a viaduct.

    `above_m` is the path's height above the ground. Points that are `is_forced` need one.
    """
    along, allowed = arc_lengths(line), ~is_open
    allowed[[0, -1]] = False
    tunnel, viaduct = (
        _stretches(needed & allowed, possible & allowed, along)
        for needed, possible in (
            ((above_m < -DEEPEST_M) | is_forced & (above_m < 0), above_m < -COVER_M),
            ((above_m > DEEPEST_M) | is_forced & (above_m > 0), above_m > _CLEARANCE_M),
        )
    )
    # A tunnel that opens onto a viaduct shares a point on the ground with it.
    viaduct[1:-1] &= ~(tunnel[2:] | tunnel[1:-1] | tunnel[:-2])
    return tunnel, viaduct
