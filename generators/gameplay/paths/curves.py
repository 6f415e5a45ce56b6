"""Turns the corners of a pegged-out way into the curves of a road."""

import numpy as np

from ...algorithms.planar.polylines import arc_lengths, clamp_to_map, wrap_onto_map
from ...core import portable
from ...core.grid import Grid
from .grading import heights_at, lattice_weights
from .moves import HAIRPIN_COSINE, Limits

# Easing moves a peg only as far as changes the ground under it by this much in each round.
_EASING_M, _EASING_ROUNDS = 0.4, 3
# Where the points of a hairpin's bulb lie on its circle, in radians from its apex.
_BULB = np.radians([-90, -45, 0, 45, 90])
_POINTS_PER_SPAN = 8


def _units(steps: np.ndarray) -> np.ndarray:
    return steps * (1 / portable.absolute(steps).clip(1e-9))


def _turns(pegs: np.ndarray) -> np.ndarray:
    """Return the cosine and the sine of the turn at each inner peg, as a complex number."""
    headings = _units(np.diff(pegs))
    return portable.multiply(headings[1:], headings[:-1].conj())


def values_at(values: np.ndarray, grid: Grid, places: np.ndarray) -> np.ndarray:
    """Interpolate a map bilinearly at places, which may lie off it."""
    places = wrap_onto_map(clamp_to_map(places, grid), grid)
    return heights_at(values, lattice_weights(grid, places)[1])


def _divided(pegs: np.ndarray, step_m: float) -> np.ndarray:
    """Return the pegs without any that crowd another, and with more along the long moves."""
    is_apart = np.r_[True, portable.absolute(np.diff(pegs))[:-1] > step_m / 5, True]
    along = arc_lengths(pegs := pegs[is_apart])
    counts = np.rint(np.diff(along) / step_m).clip(1).astype(int)
    marks = np.r_[0, counts.cumsum()]
    return np.interp(np.arange(marks[-1] + 1), marks, pegs)


def _eased(pegs: np.ndarray, grid: Grid, height: np.ndarray, toll: np.ndarray) -> np.ndarray:
    """Return the pegs with their kinks eased, where that costs no earthwork and no toll."""
    pegs, is_bend = pegs.copy(), _turns(pegs).real >= HAIRPIN_COSINE
    for _ in range(_EASING_ROUNDS):
        inner = pegs[1:-1]
        shift = (pegs[:-2] + pegs[2:] - 2 * inner) * 0.25
        both = np.r_[inner, inner + shift]
        (before, after), (old, new) = (
            values_at(e, grid, both).reshape(2, -1) for e in (height, toll)
        )
        is_free = is_bend & (new < old + 2)
        inner += shift * (is_free * _EASING_M / np.maximum(abs(after - before), _EASING_M))
    return pegs


def _with_bulbs(pegs: np.ndarray, limits: Limits) -> np.ndarray:
    """Replace each hairpin's peg with a half circle round it."""
    turns, headings, parts = _turns(pegs), _units(np.diff(pegs)), list(pegs[:, None])
    for peg in np.flatnonzero(turns.real < HAIRPIN_COSINE) + 1:
        outward = _units(headings[peg - 1 : peg] - headings[peg : peg + 1])
        arc = portable.cis(_BULB if turns[peg - 1].imag > 0 else -_BULB)
        # The wider the legs open, the less of the circle is needed, and the further in it lies.
        opening = np.sqrt((1 + turns[peg - 1].real) / 2)
        arc = (arc[1:-1] if opening > 0.45 else arc) - opening
        parts[peg] = pegs[peg] + limits.hairpin_radius_m * portable.multiply(outward, arc)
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


def curve_through(
    pegs: np.ndarray, limits: Limits, grid: Grid, height: np.ndarray, toll: np.ndarray
) -> np.ndarray:
    """Return a smooth line along pegs, which are x + iy in metres. Its points are uneven."""
    pegs = _eased(_divided(pegs, limits.step_m), grid, height, toll)
    return clamp_to_map(_spline(_with_bulbs(pegs, limits)), grid)
