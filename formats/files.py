"""Checks on the files that users name, and output that appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..generators.errors import OrogenError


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
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir():
            raise OrogenError(f"Cannot write to {folder}: {nearest} is a file, not a folder.")
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise OrogenError(f"Cannot write to {folder}: {error.strerror}.") from None
    return nearest


def check_file(path: Path, suffix: str) -> None:
    """Refuse a file that cannot be written, or is named as another type."""
    if path.suffix.lower() != suffix:
        raise OrogenError(f"The name {path} must end in {suffix}.")
    check_folder(path.parent)
    if os.path.isdir(path):  # noqa: PTH112  (pathlib raises on a name that is too long)
        raise OrogenError(f"Cannot write {path}: it is a folder.")


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, whose files move into `folder` once all of them are written.

    They replace files of the same names. Nothing else in `folder` is touched.
    """
    nearest = check_folder(folder)
    try:
        stage = Path(tempfile.mkdtemp(prefix=".orogen-", dir=nearest)).absolute()
        try:
            yield stage
            moves = {f: folder / f.relative_to(stage) for f in stage.rglob("*") if f.is_file()}
            for target in moves.values():
                check_file(target, target.suffix.lower())
            for source, target in moves.items():
                target.parent.mkdir(parents=True, exist_ok=True)
                source.replace(target)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
    except OSError as error:
        raise OrogenError(f"Cannot write to {folder}: {error.strerror or error}.") from None
