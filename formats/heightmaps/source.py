"""A file to read, which may lie in a zip or be gzipped."""

import gzip
import io
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, cast

from ...generators.errors import OrogenError
from ...generators.memory import available_bytes

LARGEST_UNPACKED_BYTES = 2 * 2**30
_LARGEST_SIDECAR_BYTES = 10_000_000
# Deflate cannot pack tighter than this.
_TIGHTEST_PACKING = 1032


@dataclass(frozen=True)
class Source:
    """Bytes that nothing has read or inflated yet."""

    path: PurePath
    size: int
    stream: IO[bytes]
    # Returns the content of a small file in the same folder or zip, or nothing.
    sidecar: Callable[[PurePath], bytes]
    archive: Path | None = None

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def start(self, count: int) -> bytes:
        self.stream.seek(0)
        found = self.stream.read(count)
        self.stream.seek(0)
        return found

    def read(self) -> bytes:
        if self.size > available_bytes():
            raise OrogenError(f"Its {self.size / 2**30:,.1f} GB do not fit in the free memory.")
        self.stream.seek(0)
        whole = self.stream.read(self.size)
        if len(whole) < self.size or self.stream.read(1):
            raise OrogenError("It is truncated or damaged: its size is not what it states.")
        return whole

    def random_access(self) -> IO[bytes]:
        """Return a stream that seeks cheaply. A packed one inflates anew at each step back."""
        return io.BytesIO(self.read()) if self.archive else self.stream


def _from_disk(path: PurePath) -> bytes:
    if not Path(path).is_file():
        return b""
    with Path(path).open("rb") as stream:
        return stream.read(_LARGEST_SIDECAR_BYTES)


def _check_unpacked(size: int, doubt: str = "") -> None:
    if size > LARGEST_UNPACKED_BYTES:
        raise OrogenError(
            f"It is {doubt}too large: it unpacks to {size / 2**30:,.1f} GB, and the limit is"
            f" {LARGEST_UNPACKED_BYTES // 2**30} GB."
        )


def _chosen(names: Collection[PurePosixPath], suffixes: Sequence[Collection[str]]) -> PurePosixPath:
    for group in suffixes:
        # macOS adds a hidden twin of each file that it zips.
        found = [n for n in names if n.suffix.lower() in group and not n.name.startswith(".")]
        if len(found) == 1:
            return found[0]
        if found:
            raise OrogenError(
                f"It holds {len(found)} maps, such as {found[0].name} and {found[1].name}, and"
                " must hold one. Unpack it and choose."
            )
    raise OrogenError("It is a zip that holds no elevation file or image.")


@contextmanager
def _unzipped(path: Path, suffixes: Sequence[Collection[str]]) -> Iterator[Source]:
    with zipfile.ZipFile(path) as archive:
        entries = {PurePosixPath(e.filename): e for e in archive.infolist() if not e.is_dir()}

        def sidecar(name: PurePath) -> bytes:
            if not (found := entries.get(PurePosixPath(name))):
                return b""
            with archive.open(found) as stream:
                return stream.read(_LARGEST_SIDECAR_BYTES)

        name = _chosen(entries, suffixes)
        entry = entries[name]
        _check_unpacked(entry.file_size)
        if entry.flag_bits & 1:
            raise OrogenError("It is locked with a password. Unpack it first.")
        try:
            stream = archive.open(entry)
        except NotImplementedError:
            raise OrogenError("It is zipped by an unusual method. Unpack it first.") from None
        with stream:
            yield Source(name, entry.file_size, stream, sidecar, path)


@contextmanager
def _gunzipped(path: Path, packed: IO[bytes]) -> Iterator[Source]:
    # The last four bytes state the size, so a file that was cut short states nonsense.
    packed.seek(-4, io.SEEK_END)
    size = int.from_bytes(packed.read(), "little")
    if size > _TIGHTEST_PACKING * packed.tell():
        raise OrogenError("It is truncated.")
    _check_unpacked(size, "truncated or ")
    packed.seek(0)
    name = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    with gzip.GzipFile(fileobj=packed) as stream:
        yield Source(name, size, cast(IO[bytes], stream), _from_disk, path)


@contextmanager
def opened(path: Path, suffixes: Sequence[Collection[str]]) -> Iterator[Source]:
    """Yield a file, or the one in a zip with a suffix from the first group that it has."""
    with path.open("rb") as stream:
        plain = Source(path.absolute(), path.stat().st_size, stream, _from_disk)
        start = plain.start(4)
        if start in (b"PK\3\4", b"PK\5\6"):
            with _unzipped(path, suffixes) as source:
                yield source
        elif start[:3] == b"\x1f\x8b\x08" and start[3:] < b"\x20":
            with _gunzipped(path.absolute(), stream) as source:
                yield source
        else:
            yield plain
