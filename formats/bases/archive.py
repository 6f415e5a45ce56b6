"""Named arrays and a JSON header as the bytes of one zip archive, without pickle."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...generators.core.errors import OrogenError
from ...generators.core.stage import Arrays
from ..versions import check_format
from .coding import decode, encode

FORMAT = 1
_HEADER, _INDEX = "header.json", "arrays.json"
# zlib and NumPy release the GIL. Each thread holds a few copies of an array.
_THREADS = 2


def write_archive(header: dict[str, Any], arrays: Arrays) -> bytes:
    """Archive arrays of any shape, and of any type of number."""
    stream, index = io.BytesIO(), {}
    with zipfile.ZipFile(stream, "w") as archive, ThreadPoolExecutor(_THREADS) as pool:
        archive.writestr(_HEADER, json.dumps({"format": FORMAT, **header}))
        for name, (about, planes) in zip(arrays, pool.map(encode, arrays.values()), strict=True):
            index[name] = about | {"planes": len(planes)}
            for number, plane in enumerate(planes):
                archive.writestr(f"{name}/{number}", plane)
        archive.writestr(_INDEX, json.dumps(index))
    return stream.getvalue()


@contextmanager
def _opened(data: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield archive
    except OrogenError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError):
        raise OrogenError("It is damaged.") from None


def read_header(data: bytes) -> dict[str, Any]:
    """Raise `OrogenError` if the archive is damaged or too new."""
    with _opened(data) as archive:
        check_format(header := json.loads(archive.read(_HEADER)), FORMAT)
    return header


def read_arrays(data: bytes) -> dict[str, np.ndarray]:
    with _opened(data) as archive, ThreadPoolExecutor(_THREADS) as pool:
        index = json.loads(archive.read(_INDEX))
        planes = (
            [archive.read(f"{name}/{number}") for number in range(about["planes"])]
            for name, about in index.items()
        )
        return dict(zip(index, pool.map(decode, index.values(), planes), strict=True))
