"""Reads the solved land off at a world's resolution, which may be coarser or finer."""

import numpy as np
from scipy import ndimage

from ...core.filtering import resample
from ...core.grid import COARSE_RESOLUTION, Grid
from ..detail.patch import Patch
from ..detail.refine import GROUND, refined
from ..detail.weathering import Ground
from ..geology.rock import Geology

# The land has its own forms down to this resolution. Finer ones are refined from it.
SOLVED_RESOLUTION = 4 * COARSE_RESOLUTION - 3
_NEIGHBOURS = np.arange(9).reshape(3, 3) != 4
# Rows that are refined at once.
_BAND_ROWS = 1024


def sampled(values: np.ndarray, grid: Grid) -> np.ndarray:
    """Return a map's values at the samples of `grid`. Unlike a resampling, it averages none."""
    return resample(values, grid.shape, grid.wrap, averaged=False)


def ground_on(ground: Ground, source: Grid, grid: Grid, geology: Geology) -> dict[str, np.ndarray]:
    """Return the maps `GROUND` on `grid`. If that is the finer one, refine them first."""
    maps = {name: getattr(ground, name) for name in GROUND}
    if zoom := ((grid.resolution - 2) // (source.resolution - 1)).bit_length():
        rows, columns = (
            (side - 1 << zoom) + 1 - wraps
            for side, wraps in zip(source.closed().shape, grid.wrap, strict=True)
        )
        maps = {name: np.empty((rows, columns), np.float32) for name in GROUND}
        for first in range(0, rows - 1, _BAND_ROWS):
            band = range(first, min(first + _BAND_ROWS + 1, rows))
            part = refined(
                ground.patch, Patch(source, zoom, band, range(columns), geology.seed), geology
            )
            for name, values in maps.items():
                values[band.start : band.stop] = getattr(part, name)
    return {name: sampled(maps.pop(name), grid) for name in GROUND}


def _highest_neighbour(height: np.ndarray, grid: Grid) -> np.ndarray:
    framed = grid.wrap.pad(height, 1, constant_values=-np.inf)
    return ndimage.maximum_filter(framed, footprint=_NEIGHBOURS)[1:-1, 1:-1]


def without_new_spikes(height: np.ndarray, before: np.ndarray, grid: Grid) -> np.ndarray:
    """Lower each sample that happens to lie on a pinnacle too small for this grid.

    It may stand as far above its neighbours as it did in the heights `before`.
    """
    if grid.resolution >= SOLVED_RESOLUTION:
        return height
    most = np.maximum(before - _highest_neighbour(before, grid), np.float32(0.8 * grid.cell_m))
    return np.minimum(height, _highest_neighbour(height, grid) + most)
