"""The maps of a large world, written to .npy files tile by tile and left there."""

import math
import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from ...generators.core.errors import OrogenError
from ...generators.core.kernel_cache import cache_root
from ...generators.core.mapped import read_rows, row_strips
from ...generators.core.stage import Arrays
from ..files import HIDDEN, check_folder, writing_to


def _write_header(file: IO[bytes], shape: tuple[int, ...], dtype: np.dtype) -> None:
    header = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)


def save_by_strips(path: Path, values: np.ndarray) -> None:
    """Like `np.save`, for a map that must not be in memory all at once."""
    with path.open("wb") as file:
        _write_header(file, values.shape, values.dtype)
        for rows in row_strips(values):
            file.write(read_rows(values, rows).data)


class MapFolder(NamedTuple):
    """Says where the maps of a large world go."""

    # The output's folder, which need not exist yet. Its disk takes the maps. The default is the
    # user's cache folder, since the system's temporary one is often held in memory.
    near: Path | None = None
    # Gives the path of a map's file. Without it, the files have no names, and the system deletes
    # them once no array uses them, even if the process is killed.
    path_of: Callable[[str], Path] | None = None

    @property
    def folder(self) -> Path:
        return self.near or cache_root()

    def check_room(self, needed_bytes: int) -> None:
        """Refuse a world that the disk has no room for."""
        with writing_to(self.folder):
            free_bytes = shutil.disk_usage(check_folder(self.folder)).free
        if needed_bytes > free_bytes:
            hint = "" if self.near else " OROGEN_CACHE_DIR chooses another disk."
            raise OrogenError(
                f"This world needs about {needed_bytes / 2**30:,.1f} GB on the disk of"
                f" {self.folder}, and {free_bytes / 2**30:,.1f} GB is free. Lower the resolution or"
                f" the zoom, or take a smaller box.{hint}"
            )

    def create(self, name: str) -> IO[bytes]:
        """Open an empty file for a map, unbuffered."""
        if self.path_of is None:
            return tempfile.TemporaryFile(buffering=0, prefix=HIDDEN, dir=check_folder(self.folder))
        (path := self.path_of(name)).parent.mkdir(exist_ok=True)
        return path.open("w+b", buffering=0)


class _MapFile(NamedTuple):
    file: IO[bytes]
    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype


class MapsInFiles:
    """A `MapStore` on disk. Plain writes keep the maps out of the process's memory."""

    def __init__(self, place: MapFolder) -> None:
        self._place, self._open_files = place, ExitStack()
        self._maps: dict[str, _MapFile] = {}

    def write(
        self, name: str, shape: tuple[int, ...], row: int, column: int, part: np.ndarray
    ) -> None:
        with writing_to(self._place.folder):
            if name not in self._maps:
                file = self._open_files.enter_context(self._place.create(name))
                _write_header(file, shape, part.dtype)
                self._maps[name] = _MapFile(file, file.tell(), shape, part.dtype)
            file, offset, _, dtype = self._maps[name]
            sample_bytes = dtype.itemsize * math.prod(shape[2:])
            lines = np.ascontiguousarray(part, dtype).reshape(len(part), -1).view(np.uint8)
            for index, line in enumerate(lines, row):
                file.seek(offset + (index * shape[1] + column) * sample_bytes)
                # A disk that is nearly full takes a part, and raises an error at the next write.
                while (written := file.write(line.data)) < len(line):
                    line = line[written:]

    def finish(self) -> Arrays:
        with writing_to(self._place.folder):
            return {
                name: np.asarray(np.memmap(each.file, each.dtype, "r", each.offset, each.shape))
                for name, each in self._maps.items()
            }

    def close(self) -> None:
        """Close the files. Arrays from `finish` stay valid."""
        self._open_files.close()
