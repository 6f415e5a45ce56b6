"""Clears the meaningless low bits of float32 values, which no compression could shrink."""

from collections.abc import Callable

import numpy as np


def to_step(
    values: np.ndarray, step: float, rounding: Callable[..., np.ndarray] = np.rint
) -> np.ndarray:
    """Round to multiples of the largest power of two that is at most `step`."""
    power = np.ldexp(np.float32(0.5), np.frexp(step)[1])
    found = np.divide(values, power, dtype=np.float32)
    rounding(found, out=found)
    found *= power
    # Adding 0 turns -0 into 0.
    found += 0
    return found


def to_bits(values: np.ndarray, bits: int) -> np.ndarray:
    """Round to this many significant bits, of the 24 that a float32 has."""
    dropped = 24 - bits
    found = np.asarray(values, np.float32).view(np.uint32) + np.uint32(1 << dropped - 1)
    found &= np.uint32(2**32 - 2**dropped)
    return found.view(np.float32)
