"""Rain, rock and soil on one grid, and the step of erosion that they drive."""

import numpy as np

from ...core.grid import Grid, smoothstep
from ...core.strips import in_strips
from .rock import Rock
from .settings import ErosionSettings
from .stream_power import incise
from .talus import relax_talus

_SLIDES_PER_STEP = 2
# Soil creeps over no more than this, however large the map's cells are.
_HILLSIDE_M = 60
# Loose soil stands at this share of the slope that rock does.
_SOIL_REPOSE = 0.65


def hillside_share(grid: Grid) -> float:
    """Return how much of a cell the processes of a hillside can reach, from 0 to 1."""
    return min(_HILLSIDE_M / grid.coarse().cell_m, 1)


class ErosionModel:
    def __init__(
        self,
        settings: ErosionSettings,
        grid: Grid,
        shape: np.ndarray,
        base_m: float,
        rain_mm: np.ndarray,
        seed: int,
    ) -> None:
        """`shape` is the land before erosion, and nothing is cut below `base_m`."""
        self.settings, self.grid, self.base_m, self.seed = settings, grid, base_m, seed
        self.shore_m = base_m if grid.sea_level_m is None else grid.sea_level_m
        if all(grid.wrap):
            self.shore_m = max(self.shore_m, base_m)
        self.hillside = hillside_share(grid)
        self.rock = Rock(settings, grid, shape, seed)
        # In cells' worth of a metre of rain, so that a map of any size wears in proportion.
        self.runoff = rain_mm * np.float32(1e-3)
        relief_m = max(float(shape.max()) - base_m, 1e-3)
        # From 0 on bare mountains to 1 in the lowlands.
        self._soil = smoothstep(0.8 * relief_m, 0, shape - np.float32(base_m))

    def _repose(self, soil: np.ndarray, hardness: np.ndarray) -> np.ndarray:
        talus = np.float32(np.tan(np.radians(self.settings.talus_degrees)))
        usual = talus * (1 - np.float32(1 - _SOIL_REPOSE) * soil)
        return usual * (np.float32(0.85) + np.float32(0.3) * hardness)

    def step(
        self,
        height: np.ndarray,
        hardness: np.ndarray,
        rate: float,
        creep: float,
        largest_cells: float = np.inf,
    ) -> np.ndarray:
        """Return the land after rivers have cut, soil has crept and rock has slid once.

        Streams that drain more than `largest_cells` cut no faster for it.
        """
        cell_m, wrap = self.grid.cell_m, self.grid.wrap
        cutting, creeping = np.float32(rate * cell_m), np.float32(creep * self.hillside)
        erodibility = in_strips(lambda hard: cutting * np.exp(-hard), height.shape, hardness)
        # One seed for every step keeps a stream in its bed, so that it can deepen it.
        height = incise(
            height, cell_m, self.base_m, self.runoff, erodibility, self.seed, largest_cells, wrap
        )
        del erodibility
        repose = in_strips(self._repose, height.shape, self._soil, hardness)
        creeps = in_strips(
            lambda soil: creeping * (np.float32(0.25) + np.float32(0.75) * soil),
            height.shape,
            self._soil,
        )
        return relax_talus(height, cell_m, repose, _SLIDES_PER_STEP, creeps, wrap)
