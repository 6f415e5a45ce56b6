"""Breaks a river's even fall into drops and pools, at a spacing that its slope and width set.

    slope       reach               spacing in widths
    under 2%    riffles and pools   5 to 6
    2 to 4%     rapids              3.5 to 5, among boulders
    4 to 10%    steps and pools     2 to 3.5
    over 10%    cascades            1.3 to 2

A crest is a point of the line whose random number is the greatest within half a spacing, so it
depends on the river near it alone. Between two crests lie one or more units, each a drop and then a
level pool. The water keeps the line's level at each crest, so it never rises downstream. The
classes are the usual ones for mountain streams, and all constants are set by eye.
"""

from typing import NamedTuple

import numpy as np

from ....algorithms.noise.simplex import simplex
from ....core.grid import smoothstep
from ....core.jit import kernel, leaf_kernel
from ....core.seeds import derive_seed
from .profile import Profile

_SLOPES = 0.01, 0.02, 0.04, 0.1, 0.3
_SPACING_WIDTHS = 6, 5, 3.5, 2, 1.3
# The share of a unit's length over which it drops.
_DROP_SHARES = 0.35, 0.45, 0.35, 0.14, 0.2
# Water that is steeper than this falls free, and has no steps.
_SHEER = 2
# Noise of this scale gives each point of a line a number of its own.
_GRAIN_M = 0.37


class Units(NamedTuple):
    """For the segment that starts at each point of a `Profile`, the units that it lies in."""

    # How many units lie between the last crest and each end of the segment.
    start: np.ndarray
    end: np.ndarray
    # The units up to the next crest, the last crest's level, and a random number from 0 to 1.
    total: np.ndarray
    top_m: np.ndarray
    draw: np.ndarray
    # One unit's drop and length, the share of that length that drops, and how rocky it is.
    drop_m: np.ndarray
    length_m: np.ndarray
    ramp: np.ndarray
    rockiness: np.ndarray
    # From 0 for an even fall to 1 for level pools.
    strength: np.ndarray


@kernel
def _mark_peaks(values: np.ndarray, first: np.ndarray, last: np.ndarray, out: np.ndarray) -> None:
    """Mark each value that is the greatest from its `first` to its `last`."""
    for index in range(len(values)):
        out[index] |= values[index] >= values[first[index] : last[index] + 1].max()


def _draws(profile: Profile, seed: int, name: str) -> np.ndarray:
    x, y = (each.astype(np.float32)[None] for each in (profile.places.real, profile.places.imag))
    return simplex(x, y, derive_seed(seed, name), _GRAIN_M, 1)[0].astype(float)


def units_of(profile: Profile, strength: np.ndarray, seed: int) -> Units:
    """Divide the rivers into units. `strength` is that of each point, from 0 to 1."""
    index, along_m, width_m = np.arange(len(strength)), profile.along_m, profile.width_m
    local = profile.slope(profile.further(index, -width_m), profile.further(index, width_m))
    half_m = np.interp(local, _SLOPES, _SPACING_WIDTHS) * width_m / 2
    first = np.minimum(profile.further(index, -half_m) + 1, np.maximum(index - 1, profile.first))
    last = np.maximum(profile.further(index, half_m) - 1, profile.following)
    # No unit runs across the end of a river, of a free fall, or of land that may not change.
    strength = np.minimum(strength, strength[profile.following])
    strength = strength * (profile.drop_m < _SHEER * profile.run_m)
    is_crest = (index == profile.first) | (index == profile.last) | (strength == 0)
    is_crest[1:] |= strength[:-1] == 0
    is_crest[np.concatenate(profile.waterfalls)] = True
    _mark_peaks(_draws(profile, seed, "crests"), first, last, is_crest)

    crests = np.flatnonzero(is_crest)
    top = crests[is_crest.cumsum() - 1]
    bottom = np.minimum(np.r_[crests[1:], crests[-1]][is_crest.cumsum() - 1], profile.last)
    draw = (7 * _draws(profile, seed, "units") % 1)[top]
    run_m, slope = np.maximum(along_m[bottom] - along_m[top], 1e-3), profile.slope(top, bottom)
    spacing_m = np.interp(slope, _SLOPES, _SPACING_WIDTHS) * width_m[top] * (0.7 + 0.9 * draw)
    count = np.maximum(np.rint(run_m / spacing_m), 1)
    return Units(
        count * (along_m - along_m[top]) / run_m,
        count * (along_m[profile.following] - along_m[top]) / run_m,
        count,
        profile.level_m[top],
        draw,
        slope * run_m / count,
        run_m / count,
        np.interp(slope, _SLOPES, _DROP_SHARES),
        smoothstep(0.01, 0.035, slope),
        # Pools find little room on a steep wall.
        strength[top] * (1 - 0.6 * smoothstep(0.4, 1, slope)),
    )


@leaf_kernel
def _drops_before(unit: float, count: float, draw: float) -> float:
    """Return the fall from a crest to the head of a unit, in mean drops. No two are alike."""
    own = (draw * 37 + unit * unit * 0.618) % 1
    return unit + 0.75 * own if 0 < unit < count else unit


@leaf_kernel
def step_and_pool(
    phase: float, count: float, across: float, draw: float, ramp: float
) -> tuple[float, float]:
    """Return how many mean drops lie behind a place, and how far it is in a pool, from 0 to 1.

    `phase` counts units from the last crest, and `across` runs from -1 to 1 between the banks.
    """
    whole = np.floor(phase)
    own = (draw * 61 + whole * whole * 0.382) % 1
    # A step is skewed, and bows upstream in mid-channel.
    start = 0.1 + 0.3 * own + across * (0.14 * across + 0.44 * ((own * 17) % 1 - 0.5))
    start = (1 - ramp) * max(start, 0.0)
    dropped = min(max((phase - whole - start) / ramp, 0.0), 1.0)
    above, below = _drops_before(whole, count, draw), _drops_before(whole + 1, count, draw)
    pool = max((phase - whole - start - ramp / 2) / (1 - start - ramp / 2), 0.0)
    # The water is deepest near the head of a pool, and shoals toward the next crest.
    return above + (below - above) * dropped * (2 - dropped), 6.75 * pool * (1 - pool) * (1 - pool)
