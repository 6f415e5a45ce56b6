"""Joins the tiles that terrain programs export, by the indices in their names: land_x0_y1.png."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path

import numpy as np

from ...generators.core.errors import OrogenError
from .raster import Raster, check_limits
from .sheets import WHOLE, Sheet

_INDEX = re.compile(r"(?<![a-z])([xy])_?(\d+)")


def position(path: Path) -> tuple[int, int] | None:
    """Return the (y, x) indices in a tile's name, or None."""
    found = dict(_INDEX.findall(path.stem.lower()))
    return (int(found["y"]), int(found["x"])) if len(found) == 2 else None


def _mismatch(rows: Sequence[np.ndarray]) -> float:
    """Return the mean difference between each strip's last row and the next strip's first."""
    steps = [abs(low[-1] - high[0]) for low, high in pairwise(rows)]
    return float(np.nan_to_num(np.nanmean(steps))) if steps else 0


def _stacked(strips: list[np.ndarray], share_edges: bool) -> np.ndarray:
    return np.vstack([strips[0], *(strip[share_edges:] for strip in strips[1:])])


def join_by_name(sheets: Sequence[Sheet]) -> Raster:
    """Join a full rectangle of equally sized tiles into one raster."""
    tiles = {position(sheet.path) or (0, 0): sheet.read(WHOLE) for sheet in sheets}
    ys, xs = (range(min(each), max(each) + 1) for each in zip(*tiles, strict=True))
    if len(shapes := {tile.values.shape for tile in tiles.values()}) > 1:
        raise OrogenError("Its tiles are not all of one size.")
    if len(tiles) < len(ys) * len(xs):
        y, x = next(each for each in product(ys, xs) if each not in tiles)
        raise OrogenError(f"Its tile x{x}_y{y} is missing.")
    rows, columns = shapes.pop()
    check_limits(rows * len(ys), columns * len(xs))
    # Tiles of 2^n+1 samples repeat their neighbours' edges.
    lines = [[tiles[y, x].values.T for x in xs] for y in ys]
    share_edges = all(_mismatch(line) == 0 for line in lines)
    strips = [_stacked(line, share_edges).T for line in lines]
    # Programs differ on whether y counts from the north, so take the order with smoother seams.
    strips = min(strips[::-1], strips, key=_mismatch)
    values = _stacked(strips, share_edges and _mismatch(strips) == 0)
    first = min(tiles.values(), key=lambda tile: tile.like_metres)
    step = min(tile.step for tile in tiles.values())
    return replace(
        first, values=values, step=step, notes=(f"It is joined from {len(tiles)} tiles.",)
    )
