"""Reads headerless RAW, R8, R16 and R32 files, whose layout is detected or given by settings."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...generators.core.errors import OrogenError
from ...generators.terrain.shape.settings import ShapeSettings
from . import raw_detection as clues
from .raster import AmbiguityError, Raster, check_limits
from .samples import from_pixels

# Bytes per sample for each suffix. 0 means that the suffix does not tell.
SAMPLE_BYTES = {".raw": 0, ".r8": 1, ".r16": 2, ".r32": 4}
_TYPES = {1: "uint8", 2: "uint16", 4: "float32"}
_ORDERS = {"little": "<", "big": ">"}


def _shape(size: int, sample_bytes: int, columns: int) -> tuple[int, int] | None:
    """Return the rows and columns that fill a file exactly. 0 columns ask for a square."""
    count = size // sample_bytes
    side = columns or math.isqrt(count)
    rows = count // side if columns else side
    return (rows, side) if rows and rows * side * sample_bytes == size else None


def _check_fewest_samples(size: int, sample_bytes: int, columns: int) -> None:
    """Refuse what is too large even with the widest samples that it may have."""
    fitting = (_shape(size, each, columns) for each in ([sample_bytes] if sample_bytes else (4, 2)))
    side = max(1, math.isqrt(size // (sample_bytes or 4)))
    check_limits(*next(filter(None, fitting), (side, side)))


def _sample_bytes(data: np.ndarray, columns: int) -> int:
    if found := clues.sample_bytes(data):
        return found
    fitting = [each for each in (2, 4, 1) if _shape(data.size, each, columns)]
    # A file of one byte value is flat whichever way it is read.
    if len(fitting) > 1 and data.min() < data.max():
        raise AmbiguityError(
            "It has no header, and its data do not show what kind of numbers they are.",
            "Set shape.file_sample_type to uint8, uint16, int16 or float32.",
        )
    return fitting[0] if fitting else 2


def _samples(
    data: np.ndarray, sample_bytes: int, settings: ShapeSettings, suffix: str
) -> np.ndarray:
    stated = settings.file_sample_type != "auto"
    kind = np.dtype(settings.file_sample_type if stated else _TYPES[sample_bytes])
    if sample_bytes == 1:
        return data
    # Programs that name a file .r16 or .r32 write little-endian.
    order = _ORDERS.get(settings.file_byte_order) or clues.byte_order(
        data, sample_bytes, little_is_usual=bool(SAMPLE_BYTES[suffix])
    )
    if not order:
        raise AmbiguityError(
            f"It has no header, and its data do not show the byte order of its {kind} samples.",
            "Set shape.file_byte_order to little (Windows) or big (Mac).",
        )
    samples = data.view(kind.newbyteorder(order))  # type: ignore[arg-type]
    if not stated and sample_bytes == 2 and clues.are_signed(samples):
        return data.view(f"{order}i2")
    return samples


def _no_shape(size: int, sample_bytes: int, columns: int, likely: int | None) -> OrogenError:
    """Return the error for a file whose rows and columns cannot be determined."""
    bits = f"{8 * sample_bytes}-bit samples"
    if columns:
        return AmbiguityError(
            f"It is truncated, or its {size:,} bytes are not rows of {columns} {bits}.",
            "Check shape.file_columns and shape.file_sample_type.",
        )
    if likely:
        rows = size // sample_bytes // likely
        return AmbiguityError(
            f"It has no header and is not square, or is truncated: it looks like {likely} by"
            f" {rows} {bits}.",
            f"If that is right, set shape.file_columns={likely}.",
        )
    return AmbiguityError(
        f"It is truncated or not square: {size:,} bytes do not make a square of {bits}.",
        "Set shape.file_columns to its width, and check shape.file_sample_type.",
    )


def read_raw(path: Path, settings: ShapeSettings) -> Raster:
    columns, kind = settings.file_columns, settings.file_sample_type
    suffix = path.suffix.lower()
    sample_bytes = SAMPLE_BYTES[suffix] if kind == "auto" else np.dtype(kind).itemsize
    _check_fewest_samples(path.stat().st_size, sample_bytes, columns)
    data = np.fromfile(path, np.uint8)
    sample_bytes = sample_bytes or _sample_bytes(data, columns)
    if not (shape := _shape(data.size, sample_bytes, columns)):
        likely = clues.likely_columns(data, sample_bytes)
        raise _no_shape(data.size, sample_bytes, columns, likely)
    check_limits(*shape)
    samples = _samples(data, sample_bytes, settings, suffix)
    # A square number of samples may not be a square map: 1024 * 256 = 512 * 512.
    if not columns and (likely := clues.columns_unlike_a_square(samples)):
        raise _no_shape(data.size, sample_bytes, columns, likely)
    pixels = samples.reshape(shape)[:: 1 if settings.file_first_row == "south" else -1]
    return replace(from_pixels(pixels), form="raw")
