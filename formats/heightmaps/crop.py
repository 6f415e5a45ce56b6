"""Applies the `shape.file_crop_*` settings."""

from dataclasses import replace

from ...generators.core.errors import OrogenError
from ...generators.terrain.shape.settings import ShapeSettings


def kept_shares(settings: ShapeSettings) -> list[tuple[float, float]]:
    """Return the crop's start and end, from 0 to 1: south to north, then west to east."""
    shares = []
    for low, high in (("south", "north"), ("west", "east")):
        start, end = getattr(settings, f"file_crop_{low}"), getattr(settings, f"file_crop_{high}")
        if start + end >= 1:
            raise OrogenError(
                f"shape.file_crop_{low} and shape.file_crop_{high} add up to {start + end:g}, and"
                " leave nothing. Keep their sum below 1."
            )
        shares.append((start, 1 - end))
    return shares


def kept_samples(shape: tuple[int, ...], settings: ShapeSettings) -> tuple[slice, slice]:
    """Return the slices of rows (from the south) and of columns that the crop keeps."""
    rows, columns = (
        slice(round(start * (size - 1)), round(end * (size - 1)) + 1)
        for (start, end), size in zip(kept_shares(settings), shape, strict=True)
    )
    if rows.stop - rows.start < min(2, shape[0]) or columns.stop - columns.start < min(2, shape[1]):
        raise OrogenError(f"The crop leaves less than a cell of its {shape[1]} by {shape[0]}.")
    return rows, columns


def uncropped(settings: ShapeSettings) -> ShapeSettings:
    return replace(
        settings, file_crop_west=0, file_crop_east=0, file_crop_south=0, file_crop_north=0
    )
