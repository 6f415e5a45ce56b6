"""Rain, rock and soil on one grid, and the step of erosion that they drive."""

import numpy as np

from ..grid import Grid, resample
from ..noise.perlin import perlin
from .stream_power import AREA_EXPONENT, incise
from .talus import relax_talus

_SLIDES_PER_STEP = 3
# How far soil moves toward the mean of its neighbours in a step.
_CREEP = 0.25
# Loose soil stands at this share of the slope that rock does.
_SOIL_REPOSE = 0.55


class Weather:
    def __init__(
        self,
        grid: Grid,
        base_m: float,
        rain_mm: np.ndarray,
        soil: np.ndarray,
        talus_degrees: float,
        seed: int,
    ) -> None:
        """`soil` runs from 0 on bare mountains to 1 in the lowlands."""
        self.grid, self.base_m, self._seed = grid, base_m, seed
        soil = resample(soil, grid.shape)
        hardness = np.tanh(perlin(grid, seed, grid.size_m / 6, 6, 0.65) / 2)
        self._runoff = resample(rain_mm, grid.shape) * np.float32(grid.cell_m**2 / 1000)
        # Scaled so that a map of any size wears into valleys of the same proportions.
        scale = np.float32(grid.coarse().cell_m ** (1 - 2 * AREA_EXPONENT))
        self._erodibility = scale * np.exp(-0.7 * hardness)
        steepest = np.float32(np.tan(np.radians(talus_degrees)))
        self._repose = steepest * (0.75 + 0.25 * hardness) * (1 - (1 - _SOIL_REPOSE) * soil)
        self._creep = _CREEP * soil

    def wear(self, height: np.ndarray, rate: float) -> np.ndarray:
        """Return the land after rivers have cut, soil has crept and rock has slid once."""
        cell_m, erodibility = self.grid.cell_m, self._erodibility * np.float32(rate)
        # One seed for every step keeps a stream in its bed, so that it can deepen it.
        height = incise(height, cell_m, self.base_m, self._runoff, erodibility, self._seed)
        height += self._creep * (_neighbourhood_mean(height) - height)
        return relax_talus(height, cell_m, self._repose, _SLIDES_PER_STEP)


def _neighbourhood_mean(height: np.ndarray) -> np.ndarray:
    framed = np.pad(height, 1, mode="edge")
    across = framed[:, :-2] + framed[:, 1:-1] + framed[:, 2:]
    return (across[:-2] + across[1:-1] + across[2:]) * np.float32(1 / 9)
