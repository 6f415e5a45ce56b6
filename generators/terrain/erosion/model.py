"""One step of landscape evolution: river incision, then talus sliding and soil creep.

This module derives the coefficients of stream_power.py and talus.py, which hold the equations and
their boundary conditions:

    runoff = yearly rain in metres                   (per cell, whatever its area)
    K dt   = rate * cell_m * exp(-H)
    soil   = smoothstep(0.8 relief, 0, uneroded - base)
    repose = tan(talus_degrees) * (1 - 0.35 soil) * (0.85 + 0.3 H)
    creep  = creep * hillslope_share * (0.25 + 0.75 soil)

`relief` is the height of the highest uneroded land above base level, in metres. `soil` is a fixed
proxy for soil cover, not a simulated layer. All constants are set by eye.
"""

import numpy as np

from ...core.grid import Grid, smoothstep
from ...core.strips import in_strips
from .rock import Rock
from .settings import ErosionSettings
from .stream_power import incise
from .talus import relax_talus

_TALUS_PASSES = 2
# The length of a hillslope. Creep and similar processes weaken on cells that are wider.
_HILLSLOPE_M = 60
# The stable slope of soil as a fraction of that of rock.
_SOIL_REPOSE = 0.65


def hillslope_share(grid: Grid) -> float:
    """Return a hillslope's length as a fraction of a coarse cell's width, at most 1."""
    return min(_HILLSLOPE_M / grid.coarse().cell_m, 1)


class ErosionModel:
    """The rain, rock and soil on one grid.

    Args:
        settings: The recipe's erosion section.
        grid: The grid of all arrays.
        uneroded: The heights before erosion in metres, [y, x].
        base_m: The base level, below which rivers do not cut.
        rain_mm: Yearly precipitation, [y, x].
        seed: Seeds the rock and the flow routing.
    """

    def __init__(
        self,
        settings: ErosionSettings,
        grid: Grid,
        uneroded: np.ndarray,
        base_m: float,
        rain_mm: np.ndarray,
        seed: int,
    ) -> None:
        self.settings, self.grid, self.base_m, self.seed = settings, grid, base_m, seed
        # Where rivers and droplets deposit: sea level, which may lie above the base level.
        self.shore_m = base_m if grid.sea_level_m is None else grid.sea_level_m
        if all(grid.wrap):
            self.shore_m = max(self.shore_m, base_m)
        self.hillside = hillslope_share(grid)
        self.rock = Rock(settings, grid, uneroded, seed)
        # Not multiplied by the cell's area, so a map of any size erodes in proportion to its size.
        self.runoff = rain_mm * np.float32(1e-3)
        relief_m = max(float(uneroded.max()) - base_m, 1e-3)
        # From 0 on bare mountains to 1 in the lowlands.
        self._soil = smoothstep(0.8 * relief_m, 0, uneroded - np.float32(base_m))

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
        max_discharge: float = np.inf,
    ) -> np.ndarray:
        """Return the heights after one step of incision, sliding and creep.

        `rate` and `creep` are dimensionless (see the module's formulas). `max_discharge` caps the
        discharge, in cells that get 1 m of rain a year.
        """
        cell_m, wrap = self.grid.cell_m, self.grid.wrap
        incision_scale, creep_scale = np.float32(rate * cell_m), np.float32(creep * self.hillside)
        erodibility = in_strips(lambda hard: incision_scale * np.exp(-hard), height.shape, hardness)
        # The same routing seed in every step keeps a stream in its channel, which it then deepens.
        height = incise(
            height, cell_m, self.base_m, self.runoff, erodibility, self.seed, max_discharge, wrap
        )
        del erodibility
        repose = in_strips(self._repose, height.shape, self._soil, hardness)
        local_creep = in_strips(
            lambda soil: creep_scale * (np.float32(0.25) + np.float32(0.75) * soil),
            height.shape,
            self._soil,
        )
        return relax_talus(height, cell_m, repose, _TALUS_PASSES, local_creep, wrap)
