"""Checks on the files that users name, and output that appears whole or not at all."""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from ..generators.core.errors import OrogenError
from .scratch import Scratch, clear_abandoned, locked, unused_name
from .swap import UNDO, names_in, remove_empty, swap, undo_unfinished

# What Orogen keeps for itself in a user's folder has a name that starts so.
HIDDEN = ".orogen-"
_LOCK = f"{HIDDEN}lock"
# How long a run waits for another that is moving its files into the same folder.
_PATIENCE_SECONDS = 30


def user_path(name: str | os.PathLike[str]) -> Path:
    if not os.fspath(name) or "\0" in os.fspath(name):
        raise OrogenError(f"{os.fspath(name)!r} is not a path.")
    return Path(os.path.expanduser(name))  # noqa: PTH111  (pathlib raises on a name like ~x.png)


def existing_file(name: str | Path, kind: str) -> Path:
    """Return the path of a file that can be read and is not empty."""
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
    """Refuse a folder that cannot be made or written to. Return its nearest part that exists."""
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
    """Refuse a file that cannot be written, or is named as another type."""
    if path.suffix.lower() != suffix:
        raise OrogenError(f"The name {path} must end in {suffix}.")
    check_folder(path.parent)
    _refuse_folder(path)


def _refuse_folder(path: Path) -> None:
    if os.path.isdir(path):  # noqa: PTH112  (pathlib raises on a name that is too long)
        raise OrogenError(f"Cannot write {path}: it is a folder.")


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # A staged file's path would mean nothing to the user.
        named = str(error.filename or folder)
        place = folder if HIDDEN in named else named
        raise OrogenError(f"Cannot write to {place}: {error.strerror or error}.") from None


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Keep other runs from changing a folder, which is first made whole if one was killed in it."""
    with ExitStack() as held:
        try:
            held.enter_context(locked(folder / _LOCK, _PATIENCE_SECONDS))
        except TimeoutError:
            raise OrogenError(f"Another run is writing to {folder}. Try again after it.") from None
        undo_unfinished(folder)
        yield


def settle(folder: Path) -> None:
    """Before a folder is read, wait for a run that is moving files in, or undo a killed one's."""
    if os.path.lexists(folder / UNDO):
        with writing_to(folder), _alone_in(folder):
            pass


class Staging:
    """An empty folder at `path`, whose files move into `folder` all together or not at all."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with writing_to(folder):
            nearest = check_folder(folder).absolute()
            settle(folder)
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
        """Lock the folder, and yield a set for the names of files that are to go. Then commit."""
        leaving: set[str] = set()
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with _alone_in(self.folder):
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
