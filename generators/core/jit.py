"""Compiles hot loops with Numba."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import numba
from numba.core import event
from numba.extending import intrinsic

from .kernel_cache import KernelCache, cache_folder

FIRST_RUN_NOTICE = "Compiling for this machine, which only the first run needs"
# Only the fast-math flags that leave rounding alone. Reordered or fused arithmetic rounds
# differently in freshly compiled and in cached code, and erosion amplifies a difference in the last
# bit into a different valley.
_FASTMATH_FLAGS = {"nnan", "ninf", "nsz"}


class _CompilationListener(event.Listener):
    def __init__(self, notice: Callable[[], None]) -> None:
        self._notices = [notice]

    def on_start(self, event: event.Event) -> None:
        while self._notices:
            self._notices.pop()()

    def on_end(self, event: event.Event) -> None:
        pass


def on_first_compile(notice: Callable[[], None]) -> AbstractContextManager[object]:
    """Return a context that calls `notice` once, when Numba first has to compile a kernel."""
    return event.install_listener("numba:compile", _CompilationListener(notice))


def _compile(function: Callable[..., Any], parallel: bool, fastmath: Any = _FASTMATH_FLAGS) -> Any:
    options = {"parallel": parallel, "fastmath": fastmath, "error_model": "numpy"}
    # Without the GIL, so that threads can make tiles side by side.
    compiled = numba.njit(function, nogil=True, **options)
    if cache_folder():
        # Replaces `cache=True`: Numba's own cache can go stale (see kernel_cache.py).
        compiled._cache = KernelCache(function)
    return compiled


@intrinsic
def multiply_add(context: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a * b + c as a float32 fused multiply-add, which rounds once. For kernels only."""
    single = numba.float32
    return single(single, single, single), lambda _, builder, __, terms: builder.fma(*terms)


def kernel(function: Callable[..., Any]) -> Any:
    """Decorator: compile a function with Numba on its first call, and cache it on disk.

    The compiler assumes that no value is NaN or infinite. Indices are not checked, and division by
    zero raises no exception.
    """
    return _compile(function, parallel=False)


def strict_kernel(function: Callable[..., Any]) -> Any:
    """Compile a kernel in which NaN and infinity follow IEEE 754."""
    return _compile(function, parallel=False, fastmath=False)


def leaf_kernel(function: Callable[..., Any]) -> Any:
    """Decorator: compile a helper that only other kernels call, and that allocates no array.

    Without a Python wrapper or reference counting, it compiles and runs faster than a `kernel`.
    """
    bare = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(function, fastmath=_FASTMATH_FLAGS, error_model="numpy", **bare)


def inline_kernel(function: Callable[..., Any]) -> Any:
    """Decorator: like `leaf_kernel`, but always inlined. That pays where it takes many arrays."""
    bare = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(
        function, fastmath=_FASTMATH_FLAGS, error_model="numpy", forceinline=True, **bare
    )


def parallel_kernel(function: Callable[..., Any]) -> Any:
    """Compile a kernel whose `prange` loops run on every core."""
    return _compile(function, parallel=True)


def kernels_are_thread_safe() -> bool:
    """Tell whether several threads may run parallel kernels at once.

    Where there is neither OpenMP nor TBB, Numba uses a pool that aborts the process if they do.
    """
    # This starts the pool.
    numba.get_num_threads()
    return numba.threading_layer() != "workqueue"
