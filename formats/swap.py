"""Swaps some of a folder's files for others: all of them, or none, even if the process is killed.

While it lasts, a hidden folder holds the former files and a list of those that arrive. If that
outlasts its run, the next one undoes the swap. The caller holds the folder's lock.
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
# For the user's files that were in the way. Unity passes over a folder whose name ends so.
SET_ASIDE = "replaced~"
_FORMER, _ARRIVING = "former", "arriving.json"
_RETRY_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)

T = TypeVar("T")


def patiently(action: Callable[[], T], file: Path) -> T:
    """Try for a while. On Windows, virus scanners and editors lock each file that they read."""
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
    files = (path for path in folder.rglob("*") if path.is_file() or path.is_symlink())
    return sorted(file.relative_to(folder).as_posix() for file in files)


def lies_in(folder: Path, path: Path) -> bool:
    """Tell whether a path stays in a folder, whatever links and dots it has."""
    try:
        return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
    except ValueError:
        return False


def free_place(path: Path) -> Path:
    numbered = (path.with_stem(f"{path.stem} {number}") for number in count(2))
    return next(e for e in numbered if not os.path.lexists(e)) if os.path.lexists(path) else path


def _move(source: Path, target: Path, known_as: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    patiently(lambda: source.replace(target), known_as)


def _stamp(path: Path) -> list[int]:
    found = path.lstat()
    return [found.st_size, found.st_mtime_ns]


def remove_empty(folder: Path, within: Path) -> None:
    with suppress(OSError):
        while folder != within and folder.is_relative_to(within):
            folder.rmdir()
            folder = folder.parent


def _in_order(names: Iterable[str]) -> list[str]:
    """The JSON that lists other files comes last, so it never stands beside only some of them."""
    return sorted(names, key=lambda name: (name.endswith(".json"), "/" not in name, name))


def _undo(folder: Path, arriving: dict[str, list[int]], may_reach: Callable[[Path], bool]) -> None:
    """Take out what has arrived, unless it was changed since, and put the former files back."""
    undo = folder / UNDO
    for name in reversed(_in_order(arriving)):
        if may_reach(path := folder / name):
            if os.path.lexists(path) and _stamp(path) == arriving[name]:
                patiently(path.unlink, path)
            remove_empty(path.parent, folder)
    (undo / _ARRIVING).unlink(missing_ok=True)
    for name in _in_order(names_in(undo / _FORMER)):
        if os.path.lexists(place := folder / name) or not may_reach(place):
            place = free_place(folder / SET_ASIDE / name)
        if not (may_reach(place) and may_reach((undo / _FORMER / name).parent)):
            raise OrogenError(f"Cannot put back the files in {undo}. Move it out of {folder}.")
        _move(undo / _FORMER / name, place, folder / name)
    shutil.rmtree(undo)


def undo_unfinished(folder: Path) -> None:
    """Undo the swap of a run that was killed. The folder may be anyone's, so nothing is trusted."""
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
    """Move the files of `source` in. Those of the same names, and `leaving`, end up in `trash`."""
    arriving, undo = {name: _stamp(source / name) for name in names_in(source)}, folder / UNDO
    former = {*leaving, *(name for name in arriving if os.path.lexists(folder / name))}
    begun: dict[str, list[int]] = {}
    try:
        undo.mkdir()
        for name in reversed(_in_order(former)):
            _move(folder / name, undo / _FORMER / name, folder / name)
        # Not before now, when no former file can be taken for one of these.
        begun = arriving
        (undo / _ARRIVING).write_text(json.dumps(arriving), encoding="utf-8")
        for name in _in_order(arriving):
            _move(source / name, folder / name, folder / name)
        # This one step completes the swap.
        _move(undo, trash, folder)
    except BaseException:
        # Should the way back fail as well, the former files wait for the next run.
        with suppress(OSError, OrogenError):
            if undo.is_dir():
                _undo(folder, begun, lambda path: True)
        raise
    for name in leaving:
        remove_empty((folder / name).parent, folder)
