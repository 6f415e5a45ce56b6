"""Where the vertices and faces of a smooth terrain's mesh lie on its world's grid."""

from typing import NamedTuple

import numpy as np

from ...core.stage import Arrays
from ...pipeline.world import World
from ..caves import cave_holes
from ..display import LEVEL, Display
from ..structures.openings import with_openings

_INDICES = ("samples", "corners")


class Layout(NamedTuple):
    """A face is a block, a square of cells, or one of the triangles that a block was cut into."""

    # Each vertex's flat index in a map. They ascend.
    samples: np.ndarray
    # For each face: its block's south-west sample, the block's side as a power of two in cells,
    # and whether the caves' mesh replaces it.
    corners: np.ndarray
    levels: np.ndarray
    holes: np.ndarray

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays with indices as their differences, which compress to almost nothing."""
        steps = {name: np.diff(getattr(self, name), prepend=0) for name in _INDICES}
        return self._asdict() | {name: each.astype(np.int32) for name, each in steps.items()}

    @staticmethod
    def from_arrays(arrays: Arrays) -> "Layout":
        return Layout(**{**arrays, **{n: arrays[n].cumsum(dtype=np.int64) for n in _INDICES}})


def lattice_layout(world: World) -> Layout:
    """Return the layout of a mesh that has a vertex for each sample."""
    index = np.arange(world.grid.rows * world.grid.columns).reshape(world.grid.shape)
    holes = cave_holes(with_openings(world)).ravel()
    return Layout(index.ravel(), index[:-1, :-1].ravel(), np.zeros(len(holes), np.uint8), holes)


def layout_of(display: Display) -> Layout:
    land, grid = display.land, display.world.grid
    if land.lattice:
        return lattice_layout(display.world)
    column, row = np.rint((land.vertices + grid.centre_m)[:, :2].T / grid.cell_m).astype(np.int64)
    levels = land.face_numbers[LEVEL]
    south, west = (
        np.r_[each[land.faces].min(axis=1), each[land.triangles].min(axis=1)] >> levels << levels
        for each in (row, column)
    )
    holes = np.zeros(len(levels), bool)
    if display.caves:
        holes[: len(land.faces)] = display.caves.holes
    return Layout(
        row * grid.columns + column, south * grid.columns + west, levels.astype(np.uint8), holes
    )
