"""Compiles hot loops with Numba."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import numba
from numba.core import event
from numba.extending import intrinsic

from .kernel_cache import KernelCache, cache_folder

FIRST_RUN_NOTICE = "Compiling for this machine, which only the first run needs"
# Reordered or fused arithmetic rounds differently in freshly compiled and in cached code, and
# erosion turns that last bit into another valley.
_EXACT_SHORTCUTS = {"nnan", "ninf", "nsz"}


class _CompilationListener(event.Listener):
    def __init__(self, notice: Callable[[], None]) -> None:
        self._notices = [notice]

    def on_start(self, event: event.Event) -> None:
        while self._notices:
            self._notices.pop()()

    def on_end(self, event: event.Event) -> None:
        pass


def noticing_compilation(notice: Callable[[], None]) -> AbstractContextManager[object]:
    """Call `notice` the first time that a kernel is not in the cache."""
    return event.install_listener("numba:compile", _CompilationListener(notice))


def _compile(function: Callable[..., Any], parallel: bool) -> Any:
    compiled = numba.njit(
        function, parallel=parallel, fastmath=_EXACT_SHORTCUTS, error_model="numpy"
    )
    if cache_folder():
        # `cache=True` would put Numba's own cache here.
        compiled._cache = KernelCache(function)
    return compiled


@intrinsic
def multiply_add(context: Any, a: Any, b: Any, c: Any) -> Any:
    """In a kernel, return a * b + c in float32 as one instruction, which always rounds alike."""
    single = numba.float32
    return single(single, single, single), lambda _, builder, __, terms: builder.fma(*terms)


def kernel(function: Callable[..., Any]) -> Any:
    return _compile(function, parallel=False)


def leaf_kernel(function: Callable[..., Any]) -> Any:
    """Compile a part of other kernels, which Python cannot call and which may make no array.

    It is faster to compile, and faster to run, since it counts no references.
    """
    bare = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(function, fastmath=_EXACT_SHORTCUTS, error_model="numpy", **bare)


def parallel_kernel(function: Callable[..., Any]) -> Any:
    """Compile a kernel whose `prange` loops run on every core."""
    return _compile(function, parallel=True)
