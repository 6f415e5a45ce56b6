"""The rectangle of samples in which one edit is worked out, and the margin that it may change."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..core.grid import Grid
from ..core.wrapping import Wrap
from ..pipeline.tiles.tile import Tile

# Nothing changes further from an edit's footprint than the larger of these.
MARGIN_M, MARGIN_CELLS = 50, 8
# Samples beyond the margin, which filters read.
_HALO = 4


def margin_cells(grid: Grid) -> float:
    return max(MARGIN_M / grid.cell_m, MARGIN_CELLS)


def _span(taken: np.ndarray, spare: int, count: int, wraps: bool) -> range:
    """Return the shortest range that holds the sorted indices `taken`, and `spare` on each side."""
    if not wraps:
        return range(max(int(taken[0]) - spare, 0), min(int(taken[-1]) + spare + 1, count))
    gaps = np.diff(taken, append=taken[0] + count)
    if (gap := int(gaps.max())) <= 2 * spare + 1:
        return range(count)
    first = (int(taken[gaps.argmax()]) + gap - spare) % count
    return range(first, first + count - gap + 2 * spare + 1)


@dataclass(frozen=True)
class Area(Tile):
    """Samples of a base. They run across an edge that wraps, and stop at any other.

    Its own places are x + iy in metres from its first sample.
    """

    @staticmethod
    def around(grid: Grid, rows: np.ndarray, columns: np.ndarray, extra_m: float = 0) -> "Area":
        """Return the area for a footprint that lies in these rows and columns."""
        spare = math.ceil(margin_cells(grid) + extra_m / grid.cell_m) + _HALO
        axes = zip((rows, columns), grid.shape, grid.wrap, strict=True)
        return Area(grid, *(_span(np.unique(e), spare, count, wraps) for e, count, wraps in axes))

    @cached_property
    def own(self) -> Grid:
        """Return the grid of these samples. It wraps where they go all the way round the map."""
        axes = zip(self.grid.wrap, self.shape, self.grid.shape, strict=True)
        wrap = Wrap(*(wraps and own == whole for wraps, own, whole in axes))
        return replace(self.grid, rows=len(self.rows), columns=len(self.columns), wrap=wrap)

    @cached_property
    def index(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the map's rows and columns."""
        return np.array(self.rows) % self.grid.rows, np.array(self.columns) % self.grid.columns

    @property
    def corner(self) -> complex:
        return complex(self.columns.start, self.rows.start) * self.grid.cell_m

    @property
    def on_edge(self) -> np.ndarray:
        """Tell which samples lie on an edge of the map that does not wrap."""
        axes = zip(self.index, self.grid.shape, self.grid.wrap, strict=True)
        y, x = (np.isin(own, () if wraps else (0, count - 1)) for own, count, wraps in axes)
        return y[:, None] | x

    def overlaps(self, other: "Area") -> bool:
        return all(np.isin(a, b).any() for a, b in zip(self.index, other.index, strict=True))

    def locate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices of the rows of x and y that lie in the area, and their own places."""
        grid, own, inside = self.grid, self.own, np.arange(len(points))
        found: list[np.ndarray] = []
        for axis, first_m, side_m, period_m in (
            (0, self.corner.real, own.width_m, grid.width_m),
            (1, self.corner.imag, own.length_m, grid.length_m),
        ):
            along = (points[inside, axis] if axis else points[:, 0]).astype(float) - first_m
            along = along % period_m if grid.wrap[1 - axis] else along
            kept = (along >= -1e-3) & (along <= side_m + 1e-3)
            inside, found = inside[kept], [each[kept] for each in (*found, along)]
        return inside, found[0] + 1j * found[1]

    def distance(self, mask: np.ndarray) -> np.ndarray:
        """Return each sample's distance from a mask, in cells."""
        if not mask.any():
            return np.full(mask.shape, np.inf, np.float32)
        return self.own.wrap.around(ndimage.distance_transform_edt, ~mask).astype(np.float32)

    def widened(self, mask: np.ndarray, cells: int = 1) -> np.ndarray:
        """Return the mask, grown by so many samples along each axis."""
        return ndimage.maximum_filter(mask, 2 * cells + 1, mode=self.own.wrap.modes())
