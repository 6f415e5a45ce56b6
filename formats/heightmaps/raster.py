"""What every reader returns, and the size that none may exceed."""

from dataclasses import dataclass

import numpy as np

from ...generators.errors import OrogenError
from ...generators.memory import require_memory

LARGEST_SQUARE = 16_385
LONGEST_SIDE = 1_000_000
_BYTES_PER_SAMPLE = 40
# Those of an RGBA image, which the bytes per sample allow for.
_USUAL_BANDS = 4


@dataclass(frozen=True, eq=False)
class Raster:
    """A file's float32 values, with row 0 in the south and NaN for voids, and what it says."""

    values: np.ndarray
    # The value of white in an image. None where the file states heights in metres.
    white: float | None = None
    # Whether an image's values look like metres all the same.
    like_metres: bool = False
    # The heights of black and white.
    span_m: tuple[float, float] | None = None
    # A cell's width and length.
    cell_m: tuple[float, float] | None = None
    # Why the cell that the file states cannot be trusted.
    cell_doubt: str = ""
    # The step between the values of 8-bit data, and 0 for finer data.
    step: float = 0


class AmbiguityError(OrogenError):
    """A file leaves open what a setting can settle. Not every caller has settings to offer."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(f"{cause} {advice}")
        self.cause = cause


def check_limits(rows: int, columns: int, bands: int = 1) -> None:
    """Refuse a size from a header, before anything of that size is allocated."""
    size = f"{columns} by {rows} samples" + (f" in {bands} bands" if bands > _USUAL_BANDS else "")
    if min(rows, columns, bands) < 1:
        raise OrogenError(f"It has {size}, so it is empty or damaged.")
    samples = rows * columns * max(bands, _USUAL_BANDS) // _USUAL_BANDS
    if samples > LARGEST_SQUARE**2 or max(rows, columns) > LONGEST_SIDE:
        raise OrogenError(
            f"It is too large: it has {size}. The limit is as many as {LARGEST_SQUARE} by"
            f" {LARGEST_SQUARE}, and {LONGEST_SIDE:,} along a side. Crop it or scale it down."
        )
    require_memory(samples, _BYTES_PER_SAMPLE, f"Reading {size}")


def check_spans_land(rows: int, columns: int) -> None:
    """As `check_limits`, for data that need two samples each way to span anything."""
    if min(rows, columns) < 2:
        raise OrogenError(f"It has {columns} by {rows} samples, and needs at least 2 by 2.")
    check_limits(rows, columns)
