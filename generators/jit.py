"""Compiles hot loops with Numba, into a disk cache that cannot go stale.

Numba checks only the file that defines a kernel, not the kernels that it calls, and crashes on
a cache written under another module name. So the folder is named after the module name and the
text of every file that holds a kernel.
"""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.extending import intrinsic

FIRST_RUN_NOTICE = "Compiling for this machine, which only the first run needs"
# Reordered or fused arithmetic rounds differently in freshly compiled and in cached code, and
# erosion turns that last bit into another valley.
_EXACT_SHORTCUTS = {"nnan", "ninf", "nsz"}


def _cache_root() -> Path:
    if chosen := os.environ.get("OROGEN_CACHE_DIR"):
        return Path(chosen)
    variable = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"
    return Path(os.environ.get(variable) or Path.home() / ".cache") / "orogen"


@cache
def cache_folder() -> Path | None:
    """Return the folder for compiled kernels, or None where it cannot be written."""
    digest = hashlib.sha256(f"{__name__} {numba.__version__}".encode())
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        if b"jit import" in (text := source.read_bytes()):
            digest.update(text)
    try:
        folder = _cache_root() / digest.hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):
        return None
    return folder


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
    # Numba reads its folder while decorating. Other users of Numba get theirs back.
    folder, theirs = cache_folder(), numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    try:
        return numba.njit(
            function,
            cache=folder is not None,
            parallel=parallel,
            fastmath=_EXACT_SHORTCUTS,
            error_model="numpy",
        )
    finally:
        numba.config.CACHE_DIR = theirs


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
