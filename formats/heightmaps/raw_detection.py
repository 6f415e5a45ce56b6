"""Guesses the sample size, byte order and width of headerless data.

Terrain is smooth, and a wrong reading of its bytes is not. Each guess is None unless the evidence
is clear. The thresholds are set by eye.
"""

import math

import numpy as np

from .samples import DEEPEST_TRENCH_M, HIGHEST_SUMMIT_M, LARGEST_FLOAT, USUAL_VOIDS, with_voids

_PROBES = 2**15
# Below this many samples, chance can make noise look smooth.
_FEWEST_SAMPLES = 25
_NARROWEST_MAP = 4
_LONGEST_ASPECT = 64


def _probes(count: int) -> np.ndarray:
    """Return up to `_PROBES` indices below `count`: random, so they cannot alias with the rows."""
    if count <= _PROBES:
        return np.arange(count)
    return np.random.default_rng(0).integers(count, size=_PROBES)


def _difference(one: np.ndarray, other: np.ndarray) -> float:
    differences = abs(with_voids(one) - with_voids(other))
    return float(np.nan_to_num(np.nanmean(differences, dtype=float)))


def _change(samples: np.ndarray, lag: int = 1) -> float:
    """Return the mean difference between samples that lie `lag` places apart."""
    places = _probes(samples.size - lag)
    return _difference(samples[places], samples[places + lag])


def _is_smooth(samples: np.ndarray) -> bool:
    """Tell whether neighbours are much more alike than samples picked at random."""
    some = samples[_probes(samples.size)]
    return _change(samples) <= 0.7 * _difference(some, np.random.default_rng(0).permutation(some))


def sample_bytes(data: np.ndarray) -> int | None:
    """Return the bytes per sample: a byte is most like the same byte of the next sample."""
    if data.size < 4 * _FEWEST_SAMPLES:
        return None
    one, two, four = (_change(data, lag) for lag in (1, 2, 4))
    if four < 0.8 * min(one, two):
        return 4
    if two < 0.8 * one:
        return 2
    if one < 0.8 * four:
        # 8-bit levels that were widened to 16 bits repeat each byte.
        return 2 if np.array_equal(data[::2], data[1::2]) else 1
    return None


def _share_of_heights(floats: np.ndarray) -> float:
    """Return the fraction of floats with a plausible magnitude, which byte-swapped ones lack."""
    sizes = abs(floats[_probes(floats.size)])
    sizes = sizes[(sizes > 0) & (sizes < LARGEST_FLOAT)]
    return float(np.mean((sizes > 1e-9) & (sizes < 1e6))) if sizes.size else 1


def _float_order(data: np.ndarray, little_is_usual: bool) -> str | None:
    little, big = (_share_of_heights(data.view(f"{order}f4")) for order in "<>")
    if abs(little - big) > 0.3 and max(little, big) > 0.5:
        return "<" if little > big else ">"
    return "<" if little_is_usual and little > 0.9 else None


def are_signed(samples: np.ndarray) -> bool:
    """Tell whether unsigned 16-bit samples are really metres, some of them below zero."""
    signed = samples.view(samples.dtype.str.replace("u", "i"))
    known = signed[~np.isin(signed, USUAL_VOIDS)]
    if signed.min() >= 0 or not known.size or known.max() < 0:
        return False
    if known.min() < DEEPEST_TRENCH_M or known.max() > HIGHEST_SUMMIT_M:
        return False
    # A mask of black and white alone is not land at 0 and -1.
    return known.max() > 0 or np.unique(known).size > 2


def _spans_all_levels(high_bytes: np.ndarray) -> bool:
    """Tell whether samples run from black to white, as those of a terrain program do."""
    return np.unique(high_bytes[_probes(high_bytes.size)] >> 4).size == 16


def _integer_order(data: np.ndarray, little_is_usual: bool) -> str | None:
    readings = {order: data.view(f"{order}u2") for order in "<>"}
    readings = {o: data.view(f"{o}i2") if are_signed(r) else r for o, r in readings.items()}
    smooth = [order for order, samples in readings.items() if _is_smooth(samples)]
    little, big = (_change(samples) for samples in readings.values())
    # Where one byte is constant or a mere sign, the two readings differ only in scale.
    both_vary = all(np.ptp(b) and ((b > 0) & (b < 255)).any() for b in (data[::2], data[1::2]))
    if both_vary and data.size >= 2 * _FEWEST_SAMPLES:
        if "<" in smooth and 2 * little < big:
            return "<"
        if ">" in smooth and 2 * big < little:
            return ">"
    fits = "<" in smooth and (little <= 2 * big or _spans_all_levels(data[1::2]))
    return "<" if little_is_usual and fits else None


def byte_order(data: np.ndarray, sample_bytes: int, little_is_usual: bool) -> str | None:
    """Return "<" or ">" for 16-bit integers or 32-bit floats, or None if that is unclear."""
    samples = data.reshape(-1, sample_bytes)
    if np.array_equal(samples, samples[:, ::-1]):
        return "<"
    return (_float_order if sample_bytes == 4 else _integer_order)(data, little_is_usual)


def _changes_by_width(samples: np.ndarray) -> dict[int, float]:
    """Return how much rows differ from the next, for each width that makes a whole map."""
    count = samples.size
    shortest = max(_NARROWEST_MAP, math.isqrt(count // _LONGEST_ASPECT))
    sides = [side for side in range(shortest, math.isqrt(count) + 1) if count % side == 0]
    return {width: _change(samples, width) for side in sides for width in (side, count // side)}


def likely_columns(data: np.ndarray, sample_bytes: int) -> int | None:
    """Return the width at which each row is most like the next, whatever the byte order."""
    if data.size % sample_bytes:
        return None
    found = []
    for first in {0, sample_bytes - 1, sample_bytes // 2, (sample_bytes - 1) // 2}:
        changes = _changes_by_width(data[first::sample_bytes])
        best = sorted(changes, key=changes.__getitem__)
        if len(best) > 1 and changes[best[0]] < 0.75 * changes[best[1]]:
            found.append((changes[best[0]] / changes[best[1]], best[0]))
    return min(found)[1] if found else None


def columns_unlike_a_square(samples: np.ndarray) -> int | None:
    """Return the true width of a map whose samples only happen to fill a square."""
    if samples.size < 4 * _FEWEST_SAMPLES:
        return None
    side, changes = math.isqrt(samples.size), _changes_by_width(samples)
    for width in sorted(changes, key=changes.__getitem__):
        if changes[width] >= 0.7 * changes[side]:
            break
        # Land that varies only northward is smooth at any narrower width, and smoother along rows.
        if width > side or _change(samples) > 0.4 * changes[width]:
            return width
    return None
