"""The `Raster` that every reader returns, with the readers' errors and size limits."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ...generators.core.errors import OrogenError
from ...generators.core.memory import require_memory

LARGEST_SQUARE = 16_385
LONGEST_SIDE = 1_000_000
_BYTES_PER_SAMPLE = 40
# The bands of an RGBA image, which `_BYTES_PER_SAMPLE` allows for.
_USUAL_BANDS = 4


class Unit(NamedTuple):
    """A unit of height, and its size in metres."""

    name: str
    # Negative where the values are depths. NaN where the unit is no length.
    metres: float


METRES = Unit("metres", 1)


@dataclass(frozen=True, eq=False)
class Raster:
    """A file's float32 values, with row 0 in the south and NaN for voids, and its metadata."""

    values: np.ndarray
    # The value of white in an image. None where the values can only be heights.
    white: float | None = None
    # Whether the values look like heights in metres, even if the file is an image.
    like_metres: bool = False
    # The heights of black and white.
    span_m: tuple[float, float] | None = None
    # A cell's width and length.
    cell_m: tuple[float, float] | None = None
    # Why the stated cell size cannot be trusted, as a message for the user.
    cell_doubt: str = ""
    # The step between the values of 8-bit data, and 0 for finer data.
    step: float = 0
    # The unit that the file states, and an offset in that unit to add to its values.
    unit: Unit | None = None
    offset: float = 0
    # Which import settings apply: RAW layout, an array's first row, or a colour encoding.
    form: Literal["", "raw", "array", "colours"] = ""
    # Whether it is georeferenced. If so, it is already cropped, and aligned with north.
    placed: bool = False
    # As in `Elevation`.
    surveyed: bool = False
    landlocked: bool = False
    # For the user: what the heights were read as, and what else was done.
    heights: str = ""
    notes: tuple[str, ...] = ()


class AmbiguityError(OrogenError):
    """A file can be read in several ways. `cause` omits the advice on which setting to change."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(f"{cause} {advice}")
        self.cause = cause


@contextmanager
def explain_failures(tile: str = "") -> Iterator[None]:
    """Turn any exception into a short `OrogenError`, which names `tile` if one is given."""
    where = tile and f"The fault is in {tile}. "
    try:
        yield
    except OrogenError as error:
        if not tile:
            raise
        raise OrogenError(f"{where}{error}") from None
    except MemoryError:
        raise OrogenError(f"{where}It is damaged, or too large for the free memory.") from None
    # Decoders fail on damaged bytes with errors of every type.
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES):
            raise OrogenError(
                f"{where}{error.strerror}: {error.filename or 'unpacking'}."
            ) from None
        detail = " ".join(str(error.__cause__ or error).split())[:200] or type(error).__name__
        raise OrogenError(f"{where}It is truncated or damaged ({detail}).") from error


def check_limits(rows: int, columns: int, bands: int = 1) -> None:
    """Refuse a size that is empty, too large or beyond memory. Call it before allocating."""
    size = f"{columns} by {rows} samples" + (f" in {bands} bands" if bands > _USUAL_BANDS else "")
    if min(rows, columns, bands) < 1:
        raise OrogenError(f"It has {size}, so it is empty or damaged.")
    samples = rows * columns * max(bands, _USUAL_BANDS) // _USUAL_BANDS
    if samples > LARGEST_SQUARE**2 or max(rows, columns) > LONGEST_SIDE:
        raise OrogenError(
            f"It is too large: it has {size}. The limit is as many as {LARGEST_SQUARE} by"
            f" {LARGEST_SQUARE}, and {LONGEST_SIDE:,} along a side. Scale it down, or crop a"
            " survey with shape.file_crop_west, _east, _south and _north."
        )
    require_memory(samples, _BYTES_PER_SAMPLE, f"Reading {size}")


def check_spans_land(rows: int, columns: int) -> None:
    """As `check_limits`, and also require at least 2 by 2 samples."""
    if min(rows, columns) < 2:
        raise OrogenError(f"It has {columns} by {rows} samples, and needs at least 2 by 2.")
    check_limits(rows, columns)
