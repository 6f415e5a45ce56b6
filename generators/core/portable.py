"""Elementary functions that give the same bits on every processor, system and version of NumPy.

IEEE 754 fixes the results of + - * / and sqrt, but not those of exp, sin and their kin, whose last
bit depends on the vector instructions and the C library. These are built from the former alone: the
argument is reduced to a short interval, on which a Taylor series is summed.

Each takes arrays or scalars like its namesake in NumPy, and scalars inside a kernel (`elementwise`
gives the types). Errors are a few units in the last place, except as noted. The sign of a zero is
ignored, since the compiler and NumPy's `maximum` do not keep it.
"""

from collections.abc import Callable
from math import factorial, inf, nan, pi, sqrt
from typing import Any

import numpy as np

from .emitting import Real, elementwise, in_float32

_LN2 = 0.6931471805599453
# ln 2 and pi / 2 as sums. The leading terms have so few bits that their multiples are exact.
_LN2_TERMS = 355 / 512, -2.1219444005469057e-4
_HALF_PI_TERMS = 201 / 128, 2029 / 2**22, 7.549789954891882e-8


def _series(x: Real, coefficient: Callable[[int], float], single: int, double: int) -> Real:
    """Sum coefficient(n) x^n by Horner's rule, over `single` terms in float32 or else `double`."""
    last = (single if x.single else double) - 1
    total = x.like(coefficient(last))
    for n in reversed(range(last)):
        total = total * x + coefficient(n)
    return total


def _expm1_near_zero(x: Real) -> Real:
    return x * _series(x, lambda n: 1 / factorial(n + 1), 7, 13)


def _exp_parts(x: Real) -> tuple[Real, Real]:
    """Return a power of two s and a small f for which exp(x) = s (1 + f)."""
    twos = x * (1 / _LN2)
    whole = twos.rounded()
    return twos.two_to_the(), _expm1_near_zero(x - whole * _LN2_TERMS[0] - whole * _LN2_TERMS[1])


def _log_parts(x: Real) -> tuple[Real, Real]:
    """Return a whole e and a small f for which log(x) = e ln 2 + f. Both are finite at 0."""
    subnormal = x < (1.2e-38 if x.single else 2.3e-308)
    mantissa, twos = (x * x.like(1).unless(subnormal, 1 << 54)).split(sqrt(0.5))
    ratio = (mantissa - 1) / (mantissa + 1)
    rest = ratio * _series(ratio * ratio, lambda n: 2 / (2 * n + 1), 5, 11)
    return twos.unless(subnormal, twos - 54), rest


def _log_limits(x: Real, result: Real) -> Real:
    return x.unless(x < inf, result).unless(x.equals(0), -inf).unless(x < 0, nan)


def _log2_of_positive(x: Real) -> Real:
    twos, rest = _log_parts(x)
    return twos + rest * (1 / _LN2)


@elementwise
def exp(x: Real) -> Real:
    """Return e^x, which is 0 below -87 and infinite above 88 (float64: -708 and 709)."""
    limit = 87 if x.single else 708
    scale, rest = _exp_parts(x.clip(-limit, limit + 1))
    return (scale * (1 + rest)).unless(x < -limit, 0).unless(x > limit + 1, inf)


@elementwise
def exp2(x: Real) -> Real:
    """Return 2^x, exactly for whole x. It is 0 below -125 (float64: -1021)."""
    limit = 125 if x.single else 1021
    held = x.clip(-limit, limit + 2)
    result = held.two_to_the() * (1 + _expm1_near_zero((held - held.rounded()) * _LN2))
    return result.unless(x < -limit, 0).unless(x > limit + 2, inf)


@elementwise
def log(x: Real) -> Real:
    twos, rest = _log_parts(x)
    return _log_limits(x, twos * _LN2 + rest)


@elementwise
def log2(x: Real) -> Real:
    """Return the binary logarithm, exactly for powers of two."""
    return _log_limits(x, _log2_of_positive(x))


@elementwise
def power(x: Real, y: Real) -> Real:
    """Return x^y. The error grows by about a unit in the last place with each doubling or halving
    between 1 and the result. Whole powers of two are exact.
    """
    size = abs(x)
    result = exp2(y * size.unless(size < inf, _log2_of_positive(size)))
    result = result.unless(x.equals(0), x.like(0).unless(y < 0, inf))
    of_negative = x.like(nan).unless(y.equals(y.rounded()), result.unless(y.has_bit(0), -result))
    return result.unless(x < 0, of_negative).unless(y.equals(1), x).unless(y.equals(0), 1)


@elementwise
def cbrt(x: Real) -> Real:
    size = abs(x)
    root = exp2(_log2_of_positive(size) * (1 / 3))
    # One step of Newton's method.
    root = root + (size / (root * root) - root) * (1 / 3)
    return x.unless(size < inf, root.unless(x < 0, -root)).unless(x.equals(0), 0)


@elementwise
def tanh(x: Real) -> Real:
    scale, rest = _exp_parts(2 * abs(x).clip(0, 20))
    grown = scale * rest + (scale - 1)
    result = grown / (grown + 2)
    return result.unless(x < 0, -result)


def _sine(x: Real, quarter_turns: int) -> Real:
    """Return sin(x + quarter_turns * pi / 2)."""
    quadrant = (x * (2 / pi)).rounded()
    for term in _HALF_PI_TERMS:
        x = x - quadrant * term
    # The clip keeps the result within 1 for an angle too large to be reduced.
    x = x.clip(-1, 1)
    square, quadrant = -(x * x), quadrant + quarter_turns
    odd = x * _series(square, lambda n: 1 / factorial(2 * n + 1), 5, 9)
    even = _series(square, lambda n: 1 / factorial(2 * n), 6, 9)
    result = odd.unless(quadrant.has_bit(0), even)
    return result.unless(quadrant.has_bit(1), -result)


@elementwise
def sin(x: Real) -> Real:
    """Return the sine. Near its zeros, and in float32 past 10,000, the error is that of x."""
    return _sine(x, 0)


@elementwise
def cos(x: Real) -> Real:
    """Return the cosine, as accurately as `sin`."""
    return _sine(x, 1)


@elementwise
def tan(x: Real) -> Real:
    return _sine(x, 0) / _sine(x, 1)


@elementwise
def arctan2(y: Real, x: Real) -> Real:
    """Return the angle of (x, y), in (-pi, pi]. That of (0, 0) is 0."""
    steep = abs(y) > abs(x)
    low, high = abs(y).unless(steep, abs(x)), abs(x).unless(steep, abs(y))
    # Past an eighth of pi, the angle is measured from the diagonal.
    diagonal = low > high * (sqrt(2) - 1)
    run = high.unless(diagonal, low + high)
    ratio = low.unless(diagonal, low - high) / run.unless(run.equals(0), 1)
    angle = ratio * _series(-(ratio * ratio), lambda n: 1 / (2 * n + 1), 9, 20)
    angle = angle.unless(diagonal, angle + pi / 4)
    angle = angle.unless(steep, pi / 2 - angle)
    angle = angle.unless(x < 0, pi - angle)
    return angle.unless(y < 0, -angle)


@elementwise
def arctan(x: Real) -> Real:
    return arctan2(x, 1)


@elementwise
def hypot(x: Real, y: Real) -> Real:
    """Return sqrt(x^2 + y^2), with the squares taken in float64."""
    return hypot(x.widened(), y.widened()).narrowed() if x.single else (x * x + y * y).sqrt()


# Forms for kernels that work in float32 whatever they are given. Numba widens float32 to float64
# at any Python constant, which halves the SIMD lanes.
exp32, log32, tanh32, power32 = map(in_float32, (exp, log, tanh, power))
sin32, cos32 = map(in_float32, (sin, cos))


def cis(angle: Any) -> Any:
    """Return the unit complex number at an angle, exp(i angle)."""
    return cos(angle) + 1j * sin(angle)


def angle(z: Any) -> Any:
    return arctan2(z.imag, z.real)


def absolute(z: Any) -> Any:
    """Return the modulus of complex numbers. `abs` uses a fused multiply-add if there is one."""
    return np.sqrt(z.real * z.real + z.imag * z.imag)


def multiply(a: Any, b: Any) -> Any:
    """Return the product of complex numbers. `*` uses a fused multiply-add if there is one.

    That changes nothing if either factor is real or imaginary, so `*` serves for those.
    """
    return a * b.real + 1j * a * b.imag


def total(values: np.ndarray) -> float:
    """Return a sum, in float64 and in order. `np.sum` groups long arrays by NumPy's version."""
    return float(values.cumsum(dtype=float)[-1]) if values.size else 0.0


def mean(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    if weights is None:
        return total(values) / values.size
    return total(values * weights) / total(weights)


def std(values: np.ndarray) -> float:
    return sqrt(mean(np.square(values - mean(values))))


def quantile(values: np.ndarray, shares: Any) -> Any:
    """Return quantiles in float64. On float32, their precision depends on NumPy's version."""
    found = np.quantile(values.astype(float), shares)  # noqa: TID251
    return found if np.ndim(found) else float(found)
