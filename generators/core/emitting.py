"""Turns a formula, written as Python arithmetic on a `Real`, into machine instructions.

One formula serves float32 and float64, since constants take the type of the other operand. It is
inlined without a branch, so loops around it vectorise, and Numba has no types to infer in it.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, type_callable

from .jit import strict_kernel


def _arithmetic(instruction: str, swapped: bool = False) -> Callable[..., "Real"]:
    def emit(self: "Real", other: Any) -> "Real":
        pair = self.value, self.like(other).value
        return self.like(getattr(self.builder, instruction)(*pair[:: -1 if swapped else 1]))

    return emit


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda self, other: self.builder.fcmp_ordered(sign, self.value, self.like(other).value)


class Real:
    """A float32 or float64 in the kernel being compiled. Each operation emits an instruction."""

    def __init__(self, builder: ir.IRBuilder, value: ir.Value) -> None:
        self.builder, self.value = builder, value
        self.single = value.type == ir.FloatType()
        self.fraction_bits = 23 if self.single else 52
        self.integer = ir.IntType(32 if self.single else 64)

    __add__, __radd__ = _arithmetic("fadd"), _arithmetic("fadd", True)
    __sub__, __rsub__ = _arithmetic("fsub"), _arithmetic("fsub", True)
    __mul__, __rmul__ = _arithmetic("fmul"), _arithmetic("fmul", True)
    __truediv__, __rtruediv__ = _arithmetic("fdiv"), _arithmetic("fdiv", True)
    __lt__, __gt__, equals = _comparison("<"), _comparison(">"), _comparison("==")

    def __neg__(self) -> "Real":
        return self.like(self.builder.fneg(self.value))

    def __abs__(self) -> "Real":
        return self._call("llvm.fabs")

    def sqrt(self) -> "Real":
        return self._call("llvm.sqrt")

    def _call(self, name: str) -> "Real":
        function = self.builder.module.declare_intrinsic(name, [self.value.type])
        return self.like(self.builder.call(function, [self.value]))

    def like(self, other: Any) -> "Real":
        """Return a `Real`, an LLVM value or a Python number as a `Real` of this type."""
        if isinstance(other, Real):
            return other
        is_emitted = isinstance(other, ir.Value)
        return Real(self.builder, other if is_emitted else self.value.type(float(other)))

    def unless(self, condition: ir.Value, other: Any) -> "Real":
        """Return `other` where the condition holds, and otherwise this number."""
        return self.like(self.builder.select(condition, self.like(other).value, self.value))

    def clip(self, low: float, high: float) -> "Real":
        raised = self.unless(self < low, low)
        return raised.unless(raised > high, high)

    def widened(self) -> "Real":
        """Return a float32 as a float64."""
        return self.like(self.builder.fpext(self.value, ir.DoubleType()))

    def narrowed(self) -> "Real":
        """Return a float64 as a float32."""
        return self.like(self.builder.fptrunc(self.value, ir.FloatType()))

    def _bits(self) -> ir.Value:
        return self.builder.bitcast(self.value, self.integer)

    def _from_bits(self, bits: ir.Value) -> "Real":
        return self.like(self.builder.bitcast(bits, self.value.type))

    def _shifted(self) -> "Real":
        """Add a constant so large that the sum's last bits hold this number, rounded."""
        return self + (3 << (self.fraction_bits - 1))

    def rounded(self) -> "Real":
        """Return the nearest whole number, for magnitudes below 2^22 (float32) or 2^51."""
        return self._shifted() - (3 << (self.fraction_bits - 1))

    def has_bit(self, bit: int) -> ir.Value:
        """Return whether the nearest whole number has this bit set, in two's complement."""
        masked = self.builder.and_(self._shifted()._bits(), self.integer(1 << bit))
        return self.builder.icmp_unsigned("!=", masked, self.integer(0))

    def two_to_the(self) -> "Real":
        """Return 2 to the power of the nearest whole number, which must be a normal exponent."""
        exponent = self.builder.shl(self._shifted()._bits(), self.integer(self.fraction_bits))
        return self._from_bits(self.builder.add(exponent, self.like(1)._bits()))

    def split(self, least: float) -> tuple["Real", "Real"]:
        """Return m in [least, 2 * least) and the whole e for which this normal number is m 2^e."""
        builder, shift = self.builder, self.integer(self.fraction_bits)
        exponent = builder.ashr(builder.sub(self._bits(), self.like(least)._bits()), shift)
        mantissa = self._from_bits(builder.sub(self._bits(), builder.shl(exponent, shift)))
        # AVX2 converts only 32-bit integers.
        short = builder.trunc(exponent, ir.IntType(32))
        return mantissa, self.like(builder.sitofp(short, self.value.type))


@intrinsic
def _element(context: Any, operand: Any, index: Any) -> Any:
    """Return an element of a contiguous array, or a scalar as it is."""
    if not isinstance(operand, types.Array):
        return operand(operand, index), lambda _, __, ___, terms: terms[0]

    def load(context: Any, builder: ir.IRBuilder, _: Any, terms: Any) -> ir.Value:
        data = context.make_array(operand)(context, builder, terms[0]).data
        return builder.load(builder.gep(data, [terms[1]]))

    return operand.dtype(operand, index), load


def _flat(operand: np.ndarray, shape: tuple[int, ...], dtype: Any) -> Any:
    if not operand.ndim:
        return dtype(operand)
    if operand.shape != shape:
        operand = np.broadcast_to(operand, shape)
    # Always pass a read-only view, since Numba compiles separately for writeable arrays.
    flat = np.ascontiguousarray(operand, dtype).reshape(-1)
    flat.flags.writeable = False
    return flat


def _teach_numba(function: Any, formula: Callable[..., Real], always_single: bool = False) -> None:
    """Let kernels call `function` on scalars."""

    def result_type(x: Any, y: Any = None) -> Any:
        floats = {each for each in (x, y) if isinstance(each, types.Float)}
        if all(isinstance(each, types.Float | types.Integer | None) for each in (x, y)):
            return types.float32 if always_single or floats == {types.float32} else types.float64
        return None

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, terms: Any) -> ir.Value:
        pairs = zip(terms, signature.args, strict=True)
        cast = (context.cast(builder, *pair, signature.return_type) for pair in pairs)
        return formula(*(Real(builder, each) for each in cast)).value

    count = formula.__code__.co_argcount
    typer = result_type if count == 2 else lambda x: result_type(x)
    type_callable(function)(lambda _: typer)
    lower_builtin(function, *[types.Number] * count)(emit)


def elementwise(formula: Callable[..., Real]) -> Callable[..., Any]:
    """Decorator: make a formula of one or two `Real`s a function of arrays and of scalars.

    Arrays broadcast. The result is float32 if all arrays are, and otherwise float64. Scalars alone
    give a Python float, which every version of NumPy promotes alike. In a kernel the function takes
    scalars, and gives float32 if all floats among them are.
    """

    @wraps(formula)
    def function(*operands: Any, out: np.ndarray | None = None) -> Any:
        if isinstance(operands[0], Real):
            return formula(*map(operands[0].like, operands))
        arrays = [np.asarray(each) for each in operands]
        dtypes = {each.dtype.type for each in arrays if each.ndim}
        dtype = np.float32 if dtypes == {np.float32} else np.float64
        result = np.empty(np.broadcast(*arrays).shape, dtype)
        loop(*(_flat(each, result.shape, dtype) for each in arrays), result.reshape(-1))
        if out is not None:
            out[...] = result
            return out
        return result if result.ndim else result.item()

    def unary(x: Any, out: np.ndarray) -> None:
        for index in range(out.size):
            out[index] = function(_element(x, index))

    def binary(x: Any, y: Any, out: np.ndarray) -> None:
        for index in range(out.size):
            out[index] = function(_element(x, index), _element(y, index))

    source: Any = binary if formula.__code__.co_argcount == 2 else unary
    # The name tells the loops apart, in the cache and among the linker's symbols.
    source.__qualname__ = f"{formula.__name__}_loop"
    loop = strict_kernel(source)
    _teach_numba(function, formula)
    return function


def in_float32(function: Any) -> Callable[..., Any]:
    """Return a form of an `elementwise` function that rounds its scalars to float32 first."""

    def single(*operands: float) -> np.float32:
        return function(*np.array(operands, np.float32)[:, None])[0]

    _teach_numba(single, function.__wrapped__, always_single=True)
    return single
