"""Arrays that stay in their files, and how to read them without filling the memory.

The pages of a mapped file count as a process's memory from their first use. Index such an array
through `read_rows`, which hands them back.
"""

import mmap
from typing import Any

import numpy as np

# At most this much of a file is resident during a read.
_STRIP_BYTES = 2**25
_ALL = slice(None)


def _mapping_of(values: Any) -> mmap.mmap | None:
    while isinstance(values, np.ndarray):
        values = values.base
    return values if isinstance(values, mmap.mmap) else None


def is_mapped(values: np.ndarray) -> bool:
    return _mapping_of(values) is not None


def row_strips(values: np.ndarray) -> list[slice]:
    """Return slices that split an array's rows into strips that are small enough to read."""
    step = max(_STRIP_BYTES // max(abs(values.strides[0]), 1), 1)
    return [slice(first, first + step) for first in range(0, len(values), step)]


def read_rows(values: np.ndarray, rows: slice = _ALL, columns: slice = _ALL) -> np.ndarray:
    """Return `values[rows, columns]` in memory. If `values` is in memory already, it is a view."""
    part = values[rows, columns]
    if (mapping := _mapping_of(values)) is None:
        return part
    result = np.empty(part.shape, part.dtype)
    for strip in row_strips(part):
        result[strip] = part[strip]
        # Windows has no such call, and takes the pages back when it needs them.
        if hasattr(mmap, "MADV_DONTNEED"):
            mapping.madvise(mmap.MADV_DONTNEED)
    return result
