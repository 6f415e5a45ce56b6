"""Validates the paths that users give, and writes output atomically."""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from ..generators.core.errors import OrogenError
from .scratch import Scratch, clear_abandoned, locked, unused_name
from .swap import UNDO, names_in, remove_empty, swap, undo_unfinished

# The prefix of Orogen's bookkeeping files in a user's folder.
HIDDEN = ".orogen-"
_LOCK = f"{HIDDEN}lock"
# How long a run waits for another that is moving its files into the same folder.
_LOCK_TIMEOUT_SECONDS = 30


def user_path(name: str | os.PathLike[str]) -> Path:
    """Return a path as the user typed it, with `~` expanded."""
    if not os.fspath(name) or "\0" in os.fspath(name):
        raise OrogenError(f"{os.fspath(name)!r} is not a path.")
    return Path(os.path.expanduser(name))  # noqa: PTH111  (pathlib raises on a name like ~x.png)


def existing_file(name: str | Path, kind: str) -> Path:
    """Return the path of a readable, non-empty file. `kind` names it in errors."""
    path = user_path(name)
    try:
        if path.is_dir():
            raise OrogenError(f"The {kind} {path} is a folder, not a file.")
        with path.open("rb") as stream:
            if not stream.read(1):
                raise OrogenError(f"The {kind} {path} is empty.")
    except FileNotFoundError:
        raise OrogenError(f"The {kind} {path} does not exist.") from None
    except OSError as error:
        raise OrogenError(f"Cannot read the {kind} {path}: {error.strerror}.") from None
    return path


def check_folder(folder: Path) -> Path:
    """Refuse a folder that cannot be made or written to. Return it or its nearest real parent."""
    try:
        places = folder, *folder.absolute().parents
        if (nearest := next(filter(Path.exists, places), None)) is None:
            raise OrogenError(f"Cannot write to {folder}: the drive {places[-1]} is not there.")
        if not nearest.is_dir():
            raise OrogenError(f"Cannot write to {folder}: {nearest} is a file, not a folder.")
        (trial := unused_name(nearest, HIDDEN)).mkdir()
        trial.rmdir()
    except OSError as error:
        raise OrogenError(f"Cannot write to {folder}: {error.strerror}.") from None
    return nearest


def check_file(path: Path, suffix: str) -> None:
    """Refuse an output file that cannot be written, or does not end in `suffix`."""
    if path.suffix.lower() != suffix:
        raise OrogenError(f"The name {path} must end in {suffix}.")
    check_folder(path.parent)
    _refuse_folder(path)


def _refuse_folder(path: Path) -> None:
    if os.path.isdir(path):  # noqa: PTH112  (pathlib raises on a name that is too long)
        raise OrogenError(f"Cannot write {path}: it is a folder.")


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Turn an `OSError` in the block into an `OrogenError` that names the destination."""
    try:
        yield
    except OSError as error:
        # A staged file's path would mean nothing to the user.
        named = str(error.filename or folder)
        place = folder if HIDDEN in named else named
        raise OrogenError(f"Cannot write to {place}: {error.strerror or error}.") from None


@contextmanager
def _lock_folder(folder: Path) -> Iterator[None]:
    """Lock a folder against other runs, and roll back any commit that was interrupted in it."""
    with ExitStack() as held:
        try:
            held.enter_context(locked(folder / _LOCK, _LOCK_TIMEOUT_SECONDS))
        except TimeoutError:
            raise OrogenError(f"Another run is writing to {folder}. Try again after it.") from None
        undo_unfinished(folder)
        yield


def finish_pending_commit(folder: Path) -> None:
    """Call before reading a folder: wait for a running commit, or roll back an interrupted one."""
    if os.path.lexists(folder / UNDO):
        with writing_to(folder), _lock_folder(folder):
            pass


class Staging:
    """An empty folder at `path`, whose files move into `folder` all together or not at all."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with writing_to(folder):
            nearest = check_folder(folder).absolute()
            finish_pending_commit(folder)
            # A run that was killed before `folder` existed left its files further up.
            for above in nearest.parents:
                clear_abandoned(above, HIDDEN)
            self._scratch = Scratch(nearest, HIDDEN)
            self.path = self._scratch.path / "new"
            self.path.mkdir()

    def names(self) -> list[str]:
        return names_in(self.path)

    @contextmanager
    def committing(self) -> Iterator[set[str]]:
        """Lock the folder, and yield a set to fill with the names to delete. Commit on exit."""
        leaving: set[str] = set()
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with _lock_folder(self.folder):
                yield leaving
                self._check_places(leaving)
                swap(self.folder, self.path, leaving, self._scratch.path / "trash")
        except BaseException:
            remove_empty(self.folder.absolute(), self._scratch.path.parent)
            raise

    def _check_places(self, leaving: Collection[str]) -> None:
        places = [self.folder / name for name in (*self.names(), *leaving)]
        for parent in sorted({place.parent for place in places}):
            check_folder(parent)
        for place in places:
            _refuse_folder(place)

    def close(self) -> None:
        self._scratch.close()


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, whose files move into `folder` once all of them are written.

    They replace files of the same names. Nothing else in `folder` is touched.
    """
    with closing(Staging(folder)) as staging, writing_to(folder):
        yield staging.path
        with staging.committing():
            pass
