"""Named arrays and a JSON header as the bytes of one NumPy `.npz` archive, without pickle."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...generators.core.errors import OrogenError
from ...generators.core.stage import Arrays
from ..versions import check_format

FORMAT = 1
_HEADER = "header.json"
# Deflating noisy floats is slow and gains little. An array is deflated only if this many of its
# rows shrink to this share.
_TRIAL_ROWS, _WORTHWHILE = 16, 0.35


def _shrinks(values: np.ndarray) -> bool:
    rows = _TRIAL_ROWS * max(1024 // max(values[:1].nbytes, 1), 1)
    trial = values[:: max(len(values) // rows, 1)].tobytes()
    return len(zlib.compress(trial, 1)) < _WORTHWHILE * len(trial)


def write_archive(header: dict[str, Any], arrays: Arrays) -> bytes:
    with zipfile.ZipFile(stream := io.BytesIO(), "w", compresslevel=1) as archive:
        archive.writestr(_HEADER, json.dumps({"format": FORMAT, **header}))
        for name, values in arrays.items():
            archive.compression = zipfile.ZIP_DEFLATED if _shrinks(values) else zipfile.ZIP_STORED
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array(file, np.ascontiguousarray(values), allow_pickle=False)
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
    with _opened(data) as archive:
        return {
            file.removesuffix(".npy"): np.lib.format.read_array(archive.open(file))
            for file in archive.namelist()
            if file != _HEADER
        }
