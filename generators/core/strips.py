"""Evaluates elementwise work a few rows at a time, so that its temporary arrays stay small."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

# Small enough for the processor's cache, and large enough to hold the whole coarse grid.
_STRIP_SAMPLES = 70_000
_LARGE_SAMPLES = 2049**2


def is_large(shape: tuple[int, int]) -> bool:
    """Tell whether a map is so large that results should be recomputed rather than cached."""
    return shape[0] * shape[1] > _LARGE_SAMPLES


def strips(shape: tuple[int, ...]) -> list[slice]:
    """Return slices that split the rows of an array of this shape into strips."""
    rows, step = shape[0], max(_STRIP_SAMPLES // shape[1], 1)
    return [slice(first, min(first + step, rows)) for first in range(0, rows, step)]


def _slice_rows(fields: Any, rows: slice) -> Any:
    if isinstance(fields, Mapping):
        return {name: _slice_rows(values, rows) for name, values in fields.items()}
    return fields[rows]


def by_rows(job: Callable[[slice], Any], shape: tuple[int, ...]) -> Any:
    """Assemble an array, or a tuple of them, by calling `job(rows)` for each strip of `shape`."""
    wholes: list[np.ndarray] = []
    for rows in strips(shape):
        found = job(rows)
        parts = found if isinstance(found, tuple) else (found,)
        wholes = wholes or [np.empty((shape[0], *each.shape[1:]), each.dtype) for each in parts]
        for whole, part in zip(wholes, parts, strict=True):
            whole[rows] = part
    return tuple(wholes) if isinstance(found, tuple) else wholes[0]


def in_strips(job: Callable[..., Any], shape: tuple[int, ...], *fields: Any) -> Any:
    """Return `job(*fields)`, an array or a tuple of them, computed strip by strip.

    `job` must be elementwise, since strips do not overlap. Each of `fields` is an array, a
    `LazyUpsample` or a mapping of those, and `shape` is the shape of their grid.
    """
    return by_rows(lambda rows: job(*(_slice_rows(each, rows) for each in fields)), shape)
