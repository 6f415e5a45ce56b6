"""Turns the corners of a pegged-out way into the curves of a road.

More pegs are set between the search's, and all slide sideways at their heights, round the spurs and
into the gullies that a step passed over. Hairpins get a bulb, and a spline runs through it all.
"""

import numpy as np

from ...core import portable
from ...core.jit import kernel, leaf_kernel
from ...schema.play_tables import places_of
from .moves import BARRED, HAIRPIN_COSINE, OPEN_M, Land, Limits, move_cost, probe

Point = tuple[float, float, float]

# How far a peg looks to each side in each round of easing, as a share of the pegs' spacing.
_REACHES = 0.5, 0.5, 0.4, 0.3, 0.3, 0.2, 0.2, 0.1, 0.1
# The cost in steps of a turn, for each unit of 1 - its cosine.
_BEND_COST = 12.0
# Where the points of a hairpin's bulb lie on its circle, in radians from its apex.
_BULB = np.radians([-90, -45, 0, 45, 90])
# The gap between a hairpin's legs in its radii, and for how many pegs that is seen to.
_NECK_RADII, _NECK_PEGS = 0.9, 6
# The fill under the lower side of a hairpin that turns inside the hill.
_SHELF_M = 3
_POINTS_PER_SPAN = 8


def _units(steps: np.ndarray) -> np.ndarray:
    return steps * (1 / portable.absolute(steps).clip(1e-9))


def _turns(pegs: np.ndarray) -> np.ndarray:
    """Return the cosine and the sine of the turn at each inner peg, as a complex number."""
    headings = _units(np.diff(pegs))
    return portable.multiply(headings[1:], headings[:-1].conj())


def _divided(pegs: np.ndarray, spacing_m: float) -> np.ndarray:
    """Return the pegs without any that crowd another, and with more between the others."""
    is_apart = np.r_[True, portable.absolute(np.diff(places_of(pegs)))[:-1] > spacing_m / 4, True]
    runs_m = portable.absolute(np.diff(places_of(pegs := pegs[is_apart])))
    marks = np.r_[0, np.rint(runs_m / spacing_m).clip(1).astype(int).cumsum()]
    return np.column_stack([np.interp(np.arange(marks[-1] + 1), marks, each) for each in pegs.T])


@leaf_kernel
def _cosine(before: Point, at: Point, after: Point) -> float:
    """Return the cosine of the turn at a point."""
    ax, ay, bx, by = at[0] - before[0], at[1] - before[1], after[0] - at[0], after[1] - at[1]
    return (ax * bx + ay * by) / np.sqrt((ax * ax + ay * ay) * (bx * bx + by * by) + 1e-12)


@leaf_kernel
def _peg(pegs: np.ndarray, index: int) -> Point:
    index = min(max(index, 0), len(pegs) - 1)
    return pegs[index, 0], pegs[index, 1], pegs[index, 2]


@kernel
def _ease(
    land: Land, limits: Limits, pegs: np.ndarray, is_held: np.ndarray, reach_m: float
) -> None:
    """Slide each peg sideways, halfway to where its two moves and three turns cost least."""
    old = pegs.copy()
    for index in range(1, len(pegs) - 1):
        if is_held[index]:
            continue
        before, (x, y, z), after = _peg(old, index - 1), _peg(old, index), _peg(old, index + 1)
        east, north = before[1] - after[1], after[0] - before[0]
        scale, least = reach_m / np.sqrt(east * east + north * north + 1e-12), BARRED / 2
        for share in (0.0, -0.35, 0.35, -1.0, 1.0):
            at = x + east * scale * share, y + north * scale * share, z
            bends = 1 - _cosine(before, at, after)
            if not is_held[index - 1]:
                bends += 1 - _cosine(_peg(old, index - 2), before, at)
            if not is_held[index + 1]:
                bends += 1 - _cosine(at, after, _peg(old, index + 2))
            cost = _BEND_COST * limits.step_m * bends
            for end in (before, after):
                cost += move_cost(land, limits, end, at, least - cost)
            if cost < least:
                least, pegs[index, 0], pegs[index, 1] = cost, (x + at[0]) / 2, (y + at[1]) / 2


@kernel
def _gradient(land: Land, x: float, y: float, reach_m: float) -> complex:
    east = probe(land, x + reach_m, y)[0] - probe(land, x - reach_m, y)[0]
    north = probe(land, x, y + reach_m)[0] - probe(land, x, y - reach_m)[0]
    return complex(east / (2 * reach_m), north / (2 * reach_m))


def _part_legs(pegs: np.ndarray, hairpin: int, side: np.ndarray, gap_m: float) -> None:
    """Push the legs of a hairpin apart in place, along the unit `side`, until they are clear."""
    for count in range(1, min(hairpin, len(pegs) - 1 - hairpin, _NECK_PEGS + 1)):
        across = portable.multiply(pegs[[hairpin + count]] - pegs[hairpin - count], side.conj())
        if (lack_m := gap_m - across.real[0]) <= 0 or lack_m > 2 * gap_m:
            break
        pegs[hairpin + count] += side[0] * (lack_m / 2)
        pegs[hairpin - count] -= side[0] * (lack_m / 2)


def _with_bulbs(pegs: np.ndarray, land: Land, limits: Limits) -> np.ndarray:
    """Replace each hairpin's peg with a half circle round it."""
    turns, headings, pegs = _turns(pegs), _units(np.diff(pegs)), pegs.copy()
    # These are views, which follow the pegs.
    parts, radius_m = list(pegs[:, None]), limits.hairpin_radius_m
    for peg in np.flatnonzero(turns.real < HAIRPIN_COSINE) + 1:
        outward = _units(headings[peg - 1 : peg] - headings[peg : peg + 1])
        hand = 1 if turns[peg - 1].imag > 0 else -1
        _part_legs(pegs, peg, side := outward * (1j * hand), _NECK_RADII * radius_m)
        # The wider the legs open, the less of the circle is needed, and the further in it lies.
        opening = np.sqrt(max(1 + turns[peg - 1].real, 0) / 2)
        arc = portable.cis(hand * (_BULB[1:-1] if opening > 0.45 else _BULB)) - opening
        parts[peg] = pegs[peg] + radius_m * portable.multiply(outward, arc)
        # On a steep slope it would be half viaduct and half tunnel. Put it all inside the hill.
        gradient = _gradient(land, pegs[peg].real, pegs[peg].imag, radius_m)
        slope = gradient.real * side[0].real + gradient.imag * side[0].imag
        if limits.span_m and (abs(slope) - 1.5 * limits.grade) * radius_m > OPEN_M + 1:
            parts[peg] += side * (np.sign(slope) * (radius_m - _SHELF_M / abs(slope)))
    return np.concatenate(parts)


def _spline(pegs: np.ndarray) -> np.ndarray:
    """Return points on a cubic Hermite spline through pegs, with tangents as of circular arcs."""
    steps = np.diff(pegs)
    lengths = portable.absolute(steps).clip(1e-9)
    weighted = _units(steps) * (1 / lengths)
    tangents = _units(np.r_[weighted[0], weighted[:-1] + weighted[1:], weighted[-1]])
    t = np.arange(_POINTS_PER_SPAN)[:, None] / _POINTS_PER_SPAN
    points = pegs[:-1] + steps * (t * t * (3 - 2 * t))
    points += (tangents[:-1] * (1 - t) - tangents[1:] * t) * (lengths * t * (1 - t))
    return np.r_[points.T.ravel(), pegs[-1]]


def curve_through(pegs: np.ndarray, land: Land, limits: Limits) -> np.ndarray:
    """Return a smooth line along pegs, which are rows of x, y and z. Its points are uneven."""
    finest_m = max(1.5 / land.per_cell, 2.5 * limits.hairpin_radius_m)
    spacing_m = limits.step_m / min(max(round(limits.step_m / finest_m), 1), 3)
    pegs = _divided(pegs, spacing_m)
    is_held = np.r_[True, _turns(places_of(pegs)).real < HAIRPIN_COSINE, True]
    for reach in _REACHES:
        _ease(land, limits, pegs, is_held, reach * spacing_m)
    return _spline(_with_bulbs(places_of(pegs), land, limits))
