"""Replaces a set of files in a folder atomically, even if the process is killed.

During the swap, a hidden undo folder holds the old files and a journal of the new ones. If a run
leaves that folder behind, the next one rolls the swap back. The caller holds the folder's lock.
"""

import json
import os
import shutil
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TypeVar

from ..generators.core.errors import OrogenError

UNDO = ".orogen-undo"
# The folder for the user's files that were in the way. Unity ignores folders that end in `~`.
SET_ASIDE = "replaced~"
_FORMER, _ARRIVING = "former", "arriving.json"
_RETRY_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)

T = TypeVar("T")


def retry_if_locked(action: Callable[[], T], file: Path) -> T:
    """Retry on `PermissionError`. On Windows, virus scanners and editors lock files briefly."""
    for seconds in _RETRY_SECONDS:
        with suppress(PermissionError):
            return action()
        time.sleep(seconds)
    try:
        return action()
    except PermissionError as error:
        raise OrogenError(
            f"Cannot replace {file}: {error.strerror}. Close any program that has it open."
        ) from None


def names_in(folder: Path) -> list[str]:
    """Return the sorted relative paths of all files and links below a folder."""
    files = (path for path in folder.rglob("*") if path.is_file() or path.is_symlink())
    return sorted(file.relative_to(folder).as_posix() for file in files)


def lies_in(folder: Path, path: Path) -> bool:
    """Tell whether a path is inside a folder, once links and `..` are resolved."""
    try:
        return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
    except ValueError:
        return False


def numbered_path(path: Path) -> Path:
    """Return `path`, or if that exists, the first unused of "name 2", "name 3" and so on."""
    numbered = (path.with_stem(f"{path.stem} {number}") for number in count(2))
    return next(e for e in numbered if not os.path.lexists(e)) if os.path.lexists(path) else path


def _move(source: Path, target: Path, known_as: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    retry_if_locked(lambda: source.replace(target), known_as)


def _stamp(path: Path) -> list[int]:
    found = path.lstat()
    return [found.st_size, found.st_mtime_ns]


def remove_empty(folder: Path, within: Path) -> None:
    """Delete `folder` and its parents while they are empty, stopping below `within`."""
    with suppress(OSError):
        while folder != within and folder.is_relative_to(within):
            folder.rmdir()
            folder = folder.parent


def _in_order(names: Iterable[str]) -> list[str]:
    """Sort manifests (JSON) last, so that one never exists without the files that it lists."""
    return sorted(names, key=lambda name: (name.endswith(".json"), "/" not in name, name))


def _undo(folder: Path, arriving: dict[str, list[int]], may_reach: Callable[[Path], bool]) -> None:
    """Delete the new files, unless they have been edited since, and restore the old ones."""
    undo = folder / UNDO
    for name in reversed(_in_order(arriving)):
        if may_reach(path := folder / name):
            if os.path.lexists(path) and _stamp(path) == arriving[name]:
                retry_if_locked(path.unlink, path)
            remove_empty(path.parent, folder)
    (undo / _ARRIVING).unlink(missing_ok=True)
    for name in _in_order(names_in(undo / _FORMER)):
        if os.path.lexists(place := folder / name) or not may_reach(place):
            place = numbered_path(folder / SET_ASIDE / name)
        if not (may_reach(place) and may_reach((undo / _FORMER / name).parent)):
            raise OrogenError(f"Cannot put back the files in {undo}. Move it out of {folder}.")
        _move(undo / _FORMER / name, place, folder / name)
    shutil.rmtree(undo)


def undo_unfinished(folder: Path) -> None:
    """Roll back an interrupted swap. The journal is untrusted: stay inside `folder`."""
    if not (undo := folder / UNDO).is_dir():
        return
    if undo.is_symlink():
        raise OrogenError(f"Cannot write to {folder}: {undo} is a link. Remove it.")
    try:
        arriving = {str(k): v for k, v in json.loads((undo / _ARRIVING).read_bytes()).items()}
    except (FileNotFoundError, ValueError, AttributeError, RecursionError):
        arriving = {}
    _undo(folder, arriving, lambda path: lies_in(folder, path))


def swap(folder: Path, source: Path, leaving: Collection[str], trash: Path) -> None:
    """Move the files of `source` into `folder`. Replaced files and `leaving` go to `trash`."""
    arriving, undo = {name: _stamp(source / name) for name in names_in(source)}, folder / UNDO
    former = {*leaving, *(name for name in arriving if os.path.lexists(folder / name))}
    begun: dict[str, list[int]] = {}
    try:
        undo.mkdir()
        for name in reversed(_in_order(former)):
            _move(folder / name, undo / _FORMER / name, folder / name)
        # Write the journal only now, so that a rollback cannot mistake an old file for a new one.
        begun = arriving
        (undo / _ARRIVING).write_text(json.dumps(arriving), encoding="utf-8")
        for name in _in_order(arriving):
            _move(source / name, folder / name, folder / name)
        # This rename is the commit point.
        _move(undo, trash, folder)
    except BaseException:
        # If the rollback fails too, the old files stay in the undo folder for the next run.
        with suppress(OSError, OrogenError):
            if undo.is_dir():
                _undo(folder, begun, lambda path: True)
        raise
    for name in leaving:
        remove_empty((folder / name).parent, folder)
