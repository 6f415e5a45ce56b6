"""Does sample-by-sample work a few rows at a time, so that its temporaries stay small."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

# A strip fits the processor's cache, and the coarse grid is a single one.
_STRIP_SAMPLES = 70_000
_LARGE_SAMPLES = 2049**2


def is_large(shape: tuple[int, int]) -> bool:
    """Tell whether memory counts for more than time, so that nothing is kept for later."""
    return shape[0] * shape[1] > _LARGE_SAMPLES


def strips(shape: tuple[int, ...]) -> list[slice]:
    rows, step = shape[0], max(_STRIP_SAMPLES // shape[1], 1)
    return [slice(first, min(first + step, rows)) for first in range(0, rows, step)]


def _cut(fields: Any, rows: slice) -> Any:
    if isinstance(fields, Mapping):
        return {name: _cut(values, rows) for name, values in fields.items()}
    return fields[rows]


def by_rows(job: Callable[[slice], Any], shape: tuple[int, ...]) -> Any:
    """Return an array or a tuple of them, of which `job` gives the rows that it is asked for."""
    wholes: list[np.ndarray] = []
    for rows in strips(shape):
        found = job(rows)
        parts = found if isinstance(found, tuple) else (found,)
        wholes = wholes or [np.empty((shape[0], *each.shape[1:]), each.dtype) for each in parts]
        for whole, part in zip(wholes, parts, strict=True):
            whole[rows] = part
    return tuple(wholes) if isinstance(found, tuple) else wholes[0]


def in_strips(job: Callable[..., Any], shape: tuple[int, ...], *fields: Any) -> Any:
    """Return `job(*fields)`, an array or a tuple of them, for a job that looks at no neighbour.

    Each of `fields` is an array, a `LazyUpsample`, or a mapping of those.
    """
    return by_rows(lambda rows: job(*(_cut(each, rows) for each in fields)), shape)
