"""Temporary folders that are cleaned up even if the run that made them is killed.

The system releases a file lock when its process ends. So a scratch folder whose lock is free is
abandoned, and the next run deletes it.
"""

import os
import secrets
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

# A marker file, made once the lock is held, so that a new folder is not mistaken for abandoned.
_MARK = "orogen-scratch"
_LOCK = "lock"
_UNMARKED_SECONDS = 24 * 3600


def unused_name(parent: Path, prefix: str) -> Path:
    """Return a path in `parent` with a random name that starts with `prefix`."""
    # Not `tempfile`: on Windows it retries for ever in a read-only folder, and other users cannot
    # read what it makes.
    return parent / f"{prefix}{secrets.token_hex(4)}"


@contextmanager
def locked(path: Path, patience_seconds: float) -> Iterator[None]:
    """Hold a file lock, or raise `TimeoutError`. The lock file is deleted afterwards."""
    with FileLock(path, timeout=patience_seconds):
        try:
            yield
        finally:
            # Windows cannot delete an open file, and there `FileLock` deletes it afterwards.
            with suppress(OSError):
                path.unlink()


def _remove_read_only(failed: object, path: str, error: object) -> None:
    """Windows refuses to delete read-only files, which version control may have made."""
    with suppress(OSError):
        if failed is os.unlink and not (file := Path(path)).is_symlink():
            os.chmod(file, stat.S_IWRITE)  # noqa: PTH101  (pathlib would open it to write)
            file.unlink()


def _remove(folder: Path, lock: FileLock) -> None:
    """Delete a scratch folder. The marker goes last, so that the next run can finish the job."""
    try:
        with suppress(OSError):
            for child in filter(Path.is_dir, list(folder.iterdir())):
                shutil.rmtree(child, onerror=_remove_read_only)
    finally:
        lock.release()
    with suppress(OSError):
        for child in sorted(folder.iterdir(), key=lambda path: path.name == _MARK):
            child.unlink(missing_ok=True)
        folder.rmdir()


def _is_forgotten_staging(folder: Path) -> bool:
    """Tell whether a staging folder with no marker is a day old, and holds no replaced files."""
    return (
        folder.name.startswith(".")
        and time.time() - folder.stat().st_mtime > _UNMARKED_SECONDS
        and {child.name for child in folder.iterdir()} <= {"new", _LOCK}
    )


def clear_abandoned(parent: Path, prefix: str) -> None:
    """Delete the scratch folders in `parent` whose runs have ended."""
    with suppress(OSError):
        for folder in list(parent.glob(prefix + "[0-9a-z_]" * 8)):
            # A live run's lock times out, which is an OSError too.
            with suppress(OSError):
                if folder.is_dir() and not folder.is_symlink():
                    _clear_if_abandoned(folder)


def _clear_if_abandoned(folder: Path) -> None:
    if os.path.lexists(folder / _MARK) or _is_forgotten_staging(folder):
        (lock := FileLock(folder / _LOCK)).acquire(timeout=0)
        _remove(folder, lock)


class Scratch:
    """A temporary folder at `path`. Making one deletes the abandoned ones beside it."""

    def __init__(self, parent: Path, prefix: str, private: bool = False) -> None:
        clear_abandoned(parent, prefix)
        self.path = unused_name(parent.absolute(), prefix)
        self._lock = FileLock(self.path / _LOCK, thread_local=False)
        self.path.mkdir(0o700 if private else 0o777)
        try:
            self._lock.acquire()
            (self.path / _MARK).touch()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        _remove(self.path, self._lock)
