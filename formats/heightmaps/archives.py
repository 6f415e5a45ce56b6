"""Lists the files of a download, and unpacks those in zip, tar and gzip archives."""

import gzip
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from shutil import copyfile

from ...generators.core.errors import OrogenError
from ..companions import sidecars, visible_files
from ..scratch import Scratch

LARGEST_UNPACKED_BYTES = 2 * 2**30
# How deeply archives may nest, as in a zip of gzipped tar files.
_DEEPEST = 3
_SUFFIXES = (".zip", ".gz", ".tgz", ".tar", ".bz2", ".xz")
_PIECE = 2**22


def _check_size(size: int) -> None:
    if size > LARGEST_UNPACKED_BYTES:
        raise OrogenError(
            f"It is too large: it unpacks to {size / 2**30:,.1f} GB or more, and the limit is"
            f" {LARGEST_UNPACKED_BYTES // 2**30} GB. Unpack it first."
        )


def _unzip(path: Path, folder: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        _check_size(sum(entry.file_size for entry in archive.infolist()))
        if any(entry.flag_bits & 1 for entry in archive.infolist()):
            raise OrogenError("It is locked with a password. Unpack it first.")
        try:
            archive.extractall(folder)
        except NotImplementedError:
            raise OrogenError("It is zipped by an unusual method. Unpack it first.") from None


def _untar(path: Path, folder: Path) -> None:
    with tarfile.open(path) as archive:
        size = 0
        for entry in archive:
            _check_size(size := size + entry.size)
            if entry.isfile():
                archive.extract(entry, folder, set_attrs=False, filter="data")


def _gunzip(path: Path, folder: Path) -> None:
    name = path.stem if path.suffix.lower() == ".gz" else path.name
    for sidecar in sidecars(path):
        copyfile(sidecar, folder / sidecar.name)
    with gzip.open(path) as packed, (folder / name).open("wb") as plain:
        while piece := packed.read(_PIECE):
            _check_size(plain.tell() + len(piece))
            plain.write(piece)


def _unpack(path: Path, scratch: Path) -> Path | None:
    """Return a new folder with the content of an archive, or None for any other file."""
    with path.open("rb") as stream:
        start = stream.read(262)
    # GDAL reads an HFZ as it is.
    is_gzip = (
        start[:3] == b"\x1f\x8b\x08" and start[3:4] < b"\x20" and path.suffix.lower() != ".hfz"
    )
    may_be_tar = is_gzip or start[257:] == b"ustar" or path.suffix.lower() in _SUFFIXES
    if start.startswith((b"7z\xbc\xaf", b"Rar!\x1a")):
        raise OrogenError("It is a 7z or RAR archive. Unpack it first, and choose the folder.")
    if start[:4] in (b"PK\3\4", b"PK\5\6"):
        unpack = _unzip
    elif may_be_tar and _starts_a_tar(path):
        unpack = _untar
    elif is_gzip:
        unpack = _gunzip
    else:
        return None
    # Name the folder after the archive, which may be all that gives an SRTM tile's coordinates.
    (folder := Path(tempfile.mkdtemp(dir=scratch), path.name[:32])).mkdir()
    unpack(path, folder)
    return folder


def _starts_a_tar(path: Path) -> bool:
    # Data that start with zeros parse as an empty tar file, so require one entry.
    try:
        with tarfile.open(path) as archive:
            return archive.next() is not None
    except tarfile.TarError:
        return False


def _contents(folder: Path, scratch: Path, depth: int) -> Iterator[tuple[Path, Path]]:
    for path in visible_files(folder):
        is_packed = depth < _DEEPEST and path.suffix.lower() in _SUFFIXES
        if is_packed and (inner := _unpack(path, scratch)):
            yield from ((each, path) for each, _ in _contents(inner, scratch, depth + 1))
        else:
            yield path, path


def files_within(path: Path, scratch: Path) -> dict[Path, Path] | None:
    """Return the files in a folder or an archive, unpacked into `scratch`. None for a plain file.

    Each maps to the inner archive that it came from, or else to itself.
    """
    folder = path if path.is_dir() else _unpack(path, scratch)
    return dict(_contents(folder, scratch, 1)) if folder else None


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with closing(Scratch(Path(tempfile.gettempdir()), "orogen-", private=True)) as scratch:
        yield scratch.path
