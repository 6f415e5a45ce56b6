"""A disk cache for compiled kernels that never goes stale, and recompiles damaged entries.

Numba checks only the file that defines a kernel, not the kernels that it calls, and crashes on a
cache written under another module name. So the folder's name is a hash of the module name and the
text of every file that holds a kernel.
"""

import hashlib
import os
import pickle
import re
import sys
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching
from numba.core.serialize import dumps

# Another installed version may still want its folder, so only one that nobody uses is removed.
_UNUSED_SECONDS = 30 * 24 * 3600
_FOLDER_NAME = re.compile(r"[0-9a-f]{16}")
_KERNEL_SOURCE = re.compile(rb"(jit|emitting) import")
_FILE_NAME = re.compile(r"[\w.-]+\.nb[ic](\.tmp\..*)?")


def cache_root() -> Path:
    """Return Orogen's folder among the user's caches. It may not exist yet."""
    if chosen := os.environ.get("OROGEN_CACHE_DIR"):
        return Path(chosen)
    variable = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"
    return Path(os.environ.get(variable) or Path.home() / ".cache") / "orogen"


def _remove_kernels(folder: Path) -> None:
    """Remove Numba's files and then the folder, unless something else is in it."""
    for path in folder.iterdir():
        if path.is_dir() and not path.is_symlink():
            _remove_kernels(path)
        elif _FILE_NAME.fullmatch(path.name):
            path.unlink()
    folder.rmdir()


def _remove_unused(root: Path) -> None:
    for folder in root.iterdir():
        if _FOLDER_NAME.fullmatch(folder.name) and not folder.is_symlink():
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime > _UNUSED_SECONDS:
                    _remove_kernels(folder)


@cache
def cache_folder() -> Path | None:
    """Return the folder for compiled kernels, which may be read-only, or None if there is none."""
    identity = __name__, __file__, numba.__version__, sys.version
    digest = hashlib.sha256(ascii(identity).encode())
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        if _KERNEL_SOURCE.search(text := source.read_bytes()) or source.name == "jit.py":
            digest.update(text)
    try:
        folder = cache_root().absolute() / digest.hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    with suppress(OSError):
        # The modification time records the last use, for `_remove_unused`.
        os.utime(folder)
        _remove_unused(folder.parent)
    return folder


class _Locator:
    """Keeps all kernels in one flat folder, since Windows limits a path to 259 characters."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._function, self._py_file = function, file

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Locator":
        return cls(function, file)

    def get_source_stamp(self) -> int:
        return zlib.crc32(Path(self._py_file).read_bytes())

    def get_disambiguator(self) -> str:
        return str(self._function.__code__.co_firstlineno)

    def get_cache_path(self) -> str:
        return str(cache_folder())

    def ensure_cache_path(self) -> None:
        # Numba would probe with a temporary file, which hangs where Windows denies access.
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)


class _ShortNames(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]

    def __init__(self, function: Callable[..., Any]) -> None:
        self._module = function.__module__
        super().__init__(function)

    def get_filename_base(self, name: str, abi_flags: str) -> str:
        whole = f"{self._module} {super().get_filename_base(name, abi_flags)}"
        return f"{name.partition('.')[0][:12]}.{hashlib.sha256(whole.encode()).hexdigest()[:10]}"


class _CheckedFiles(caching.IndexDataCacheFile):
    """Stores machine code with a checksum, since running damaged code would crash the process.

    The key is stored too, since two processes that compile at once can pick the same file name.
    """

    def save(self, key: Any, data: Any) -> None:
        payload = dumps((key, data))
        super().save(key, (zlib.crc32(payload), payload))

    def load(self, key: Any) -> Any:
        # Unpickling damaged bytes fails with errors of every type.
        with suppress(Exception):
            if (entry := super().load(key)) and entry[0] == zlib.crc32(entry[1]):
                stored_key, data = pickle.loads(entry[1])
                return data if stored_key == key else None
        return None

    def _load_index(self) -> dict[Any, str]:
        with suppress(Exception):
            index = super()._load_index()
            if all(_FILE_NAME.fullmatch(name) for name in index.values()):
                return index
        return {}


class KernelCache(caching.FunctionCache):
    """The cache of one kernel. An unreadable entry is compiled again and overwritten."""

    _impl_class = _ShortNames

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # If the disk is full or read-only, the kernel still runs from memory.
        with suppress(OSError):
            super().save_overload(signature, compiled)
