"""Cuts a map into square chunks of a power of two of cells. Neighbours share border samples."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil, log2

import numpy as np

from ..core.errors import OrogenError
from ..core.grid import Grid
from ..pipeline.recipe import Recipe

# A default chunk is about this wide at most, unless that needs more than this many along the map.
_MAX_DEFAULT_SIDE_M = 4000
_MAX_DEFAULT_ALONG = 32
_MOST_CHUNKS = 4096


@dataclass(frozen=True)
class ChunkSizes:
    """The limits and the default of a chunk's side, in cells."""

    smallest: int
    default: int
    largest: int
    # If given, the default for a low-poly world, counted in facets.
    default_facets: int | None = None


@dataclass(frozen=True)
class Chunk:
    """One square of a `ChunkGrid`. Column 0 is in the west, and row 0 in the south."""

    column: int
    row: int
    # Slices of [y, x] arrays: its samples, including those on its borders, and its cells.
    samples: tuple[slice, slice] = field(compare=False)
    cells: tuple[slice, slice] = field(compare=False)

    @property
    def name(self) -> str:
        return f"{self.column:02}_{self.row:02}"


@dataclass(frozen=True)
class ChunkGrid:
    """The chunks of a map, each `side` cells wide. The last row and column may be partial."""

    grid: Grid
    side: int

    @property
    def columns(self) -> int:
        return ceil((self.grid.columns - 1) / self.side)

    @property
    def rows(self) -> int:
        return ceil((self.grid.rows - 1) / self.side)

    @property
    def side_m(self) -> float:
        return self.side * self.grid.cell_m

    def __len__(self) -> int:
        return self.rows * self.columns

    def __iter__(self) -> Iterator[Chunk]:
        for row, column in np.ndindex(self.rows, self.columns):
            y, x = row * self.side, column * self.side
            north, east = np.minimum([y + self.side + 1, x + self.side + 1], self.grid.shape)
            yield Chunk(column, row, np.s_[y:north, x:east], np.s_[y : north - 1, x : east - 1])

    def partition(self, places: np.ndarray) -> dict[Chunk, np.ndarray]:
        """Return the indices of the positions in each chunk. One off the map joins the nearest."""
        column, row = np.floor(places[:, :2] / self.side_m).T
        owners = row.clip(0, self.rows - 1) * self.columns + column.clip(0, self.columns - 1)
        order = np.argsort(owners.astype(np.uint16), kind="stable")
        starts = np.searchsorted(owners[order], np.arange(1, len(self)))
        return dict(zip(self, np.split(order, starts), strict=True))


def plan_chunks(grid: Grid, recipe: Recipe, sizes: ChunkSizes, chunk_m: float) -> ChunkGrid:
    """Choose a power of two of cells near `chunk_m`. With 0, choose a side that suits the map."""
    along, wanted, default = grid.resolution - 1, chunk_m / grid.cell_m, sizes.default
    if not wanted:
        if sizes.default_facets and recipe["mesh.style"] == "low-poly":
            default = ceil(along * sizes.default_facets / recipe["mesh.detail"])
        wanted = max(min(default, _MAX_DEFAULT_SIDE_M / grid.cell_m), along / _MAX_DEFAULT_ALONG)
    power = min(round(log2(wanted)), ceil(log2(along)))
    chunks = ChunkGrid(grid, int(np.clip(2.0**power, sizes.smallest, sizes.largest)))
    if len(chunks) > _MOST_CHUNKS:
        raise OrogenError(
            f"export.chunk_m would cut the map into {len(chunks):,} chunks, and {_MOST_CHUNKS:,}"
            f" is the most. Raise it to {ceil(grid.size_m / _MAX_DEFAULT_ALONG)} m, or set it to 0."
        )
    return chunks
