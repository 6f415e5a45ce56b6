"""Finds a set's maps in a folder, in a zip, or beside one of its files."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ...generators.core.errors import OrogenError
from ..companions import visible_files
from ..files import user_path
from .names import SUFFIXES, choose_maps

# Files that come with a set, and that a user may pick in its place.
_COMPANIONS = (".blend", ".gltf", ".mtlx", ".usd", ".usda", ".usdc", ".tres", ".json", ".bin")
_LARGEST_BYTES = 2**30


class MapFile(NamedTuple):
    """An image on disk, or a `member` of the zip at `path`."""

    path: Path
    member: str = ""

    @property
    def name(self) -> str:
        return PurePosixPath(self.member.replace("\\", "/")).name or self.path.name

    def read(self) -> bytes:
        if not self.member:
            return self.path.read_bytes()
        with zipfile.ZipFile(self.path) as archive:
            if (entry := archive.getinfo(self.member)).flag_bits & 1:
                raise OrogenError("It is locked with a password. Unpack it first.")
            if entry.file_size > _LARGEST_BYTES:
                raise OrogenError(f"{self.name} unpacks to over 1 GB. Choose a smaller set.")
            return archive.read(entry)


class FoundSet(NamedTuple):
    name: str
    # By the kinds of names.py.
    maps: dict[str, MapFile]


@contextmanager
def explaining(name: str) -> Iterator[None]:
    """Turn a failure in the block into an error that names the textures."""
    try:
        yield
    except OrogenError as error:
        raise OrogenError(f"Cannot use the textures {name}. {error}") from None
    except OSError as error:
        raise OrogenError(f"Cannot read the textures {name}: {error.strerror or error}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise OrogenError(
            f"Cannot use the textures {name}. The zip is truncated, damaged or of an unusual kind."
        ) from None


def _members(path: Path) -> dict[str, MapFile]:
    with zipfile.ZipFile(path) as archive:
        names = {each.replace("\\", "/"): each for each in archive.namelist()}
    return {
        name: MapFile(path, member)
        for name, member in names.items()
        if not any(part[0] == "." or part == "__MACOSX" for part in PurePosixPath(name).parts)
    }


def _within(folder: Path) -> dict[str, MapFile]:
    """Return a folder's images, or if it has none, the contents of its zips."""
    files = {each.relative_to(folder).as_posix(): each for each in visible_files(folder)}
    if any(each.suffix.lower() in SUFFIXES for each in files.values()):
        return {name: MapFile(each) for name, each in files.items()}
    zips = {name: each for name, each in files.items() if each.suffix.lower() == ".zip"}
    return {f"{z}/{name}": e for z, path in zips.items() for name, e in _members(path).items()}


def find_set(name: str, pixels: int) -> FoundSet:
    """Return the set that a user's path leads to, at the resolution nearest to `pixels`."""
    path, picked = user_path(name), ""
    with explaining(name):
        suffix = path.suffix.lower()
        if not path.exists():
            raise OrogenError("There is no such folder or file.")
        if path.is_dir() or suffix in _COMPANIONS:
            files = _within(path if path.is_dir() else path.parent)
        elif suffix in SUFFIXES:
            beside = (e for e in path.parent.iterdir() if e.name[0] != "." and e.is_file())
            files, picked = {each.name: MapFile(each) for each in (*beside, path)}, path.name
        elif suffix == ".zip":
            files = _members(path)
        else:
            raise OrogenError(
                "It is not a folder, a zip or an image. Unpack any other archive, and export a"
                " Substance material as images."
            )
        title, chosen = choose_maps(files, pixels, picked)
    return FoundSet(title or path.stem, {kind: files[each] for kind, each in chosen.items()})


def files_of_set(source: Path, pixels: int) -> dict[str, Path]:
    """Return the files that are read of a set, by their paths in a copy under the same name."""
    paths = [each.path for each in find_set(str(source), pixels).maps.values()]
    found = {each.relative_to(source.parent).as_posix(): each for each in paths}
    return found if source.is_dir() else found | {source.name: source}
