"""The eroded land on the fixed grid on which it is solved, before a world is read off it.

Landforms such as canyons and volcanoes are stages that reshape it there, so they too are the same
at any resolution. Such a stage has the seed key `erosion`, which gives it the one `Geology`.
"""

import numpy as np

from ...core.grid import Grid
from ..detail.patch import Patch
from ..detail.weathering import BASE_HALO, Ground, weather
from ..geology.rock import Geology

# `Ground.maps()` on `solved_grid`.
SOLVED = "work.solved"


def solved_grid(grid: Grid) -> Grid:
    """Return the grid of 1025 samples, or the coarse one for a sketch."""
    coarse = grid.coarse()
    return coarse if grid.resolution < coarse.resolution else coarse.at(4 * coarse.resolution - 3)


def packed(ground: Ground) -> np.ndarray:
    """Return the array `SOLVED`. `Ground(*array)` undoes this."""
    return np.stack(ground.maps(), dtype=np.float32)


def weathered(ground: Ground, grid: Grid, geology: Geology) -> Ground:
    """Weather the whole map, and give it soil."""
    patch, inside = Patch.whole(grid, geology.seed).grown(BASE_HALO), slice(BASE_HALO, -BASE_HALO)
    wider = weather(ground.patch(patch), patch, geology)
    return Ground(*(each[inside, inside].copy() for each in wider.maps()))
