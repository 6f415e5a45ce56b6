"""How hard the rock is: by patches, by depth and by tilted layers."""

import numpy as np

from ..grid import Grid, blur, smoothstep, steepness
from ..noise.perlin import perlin
from ..seeds import derive
from .settings import ErosionSettings

# The stack of layers repeats after this many pairs of a soft and a hard one.
_PAIRS, _STEPS_PER_PAIR, _STEPS_PER_BED = 16, 256, 32
# With the strongest strata, a hard layer stands this many times as steep as a soft one.
_CLIFF_RATIO = 12


def _stack(seed: int) -> np.ndarray:
    """Return the hardness of the layers from the bottom up, between -1 and 1."""
    random = np.random.default_rng(derive(seed, "layers"))
    pairs = random.uniform(0.5, 1.5, (_PAIRS, 1))
    thickness = pairs * random.uniform(0.8, 1.2, (_PAIRS, 2))
    hardness = random.uniform(0.65, 1, (_PAIRS, 2)) * (-1, 1)
    tops = thickness.cumsum() / thickness.sum()
    levels = np.arange(_PAIRS * _STEPS_PER_PAIR) / (_PAIRS * _STEPS_PER_PAIR)
    # Each layer is made of thinner beds.
    beds = random.uniform(-0.45, 0.45, len(levels) // _STEPS_PER_BED).repeat(_STEPS_PER_BED)
    return (hardness.ravel()[np.searchsorted(tops, levels)] + beds).clip(-1, 1).astype(np.float32)


class Rock:
    """The rock under one grid. `first_surface` is the land before erosion."""

    def __init__(
        self, settings: ErosionSettings, grid: Grid, first_surface: np.ndarray, seed: int
    ) -> None:
        self._settings, self._first_surface, self._stack = settings, first_surface, _stack(seed)
        self._grid, self._dip = grid, float(np.tan(np.radians(settings.dip_degrees)))
        self._relief_m = max(float(np.ptp(first_surface)), 1e-3)
        patches = perlin(grid, derive(seed, "patches"), grid.size_m / 6, 6, 0.7)
        self._patches = np.float32(1.6 * settings.hardness) * np.tanh(patches * np.float32(0.5))
        bearing = np.radians(settings.dip_bearing_degrees)
        east, north = self._dip * np.sin(bearing), self._dip * np.cos(bearing)
        x, y = grid.axes_m()
        folds = perlin(grid, derive(seed, "folds"), grid.size_m / 3, 3)
        fold_m = np.float32(0.02 * settings.strata_m + 0.02 * grid.size_m * self._dip)
        self._sag_m = np.float32(east) * x + np.float32(north) * y[:, None] + fold_m * folds

    def _place_in_stack(self, height: np.ndarray) -> np.ndarray:
        return (height + self._sag_m) * np.float32(_STEPS_PER_PAIR / self._settings.strata_m)

    def _look_up(self, table: np.ndarray, place: np.ndarray) -> np.ndarray:
        return table[np.floor(place).astype(np.int64) & (len(table) - 1)]

    def hardness(self, height: np.ndarray) -> np.ndarray:
        """Return the hardness of the rock at these heights, from -1 to 1."""
        settings = self._settings
        layers = self._look_up(self._stack, self._place_in_stack(height))
        depth = np.maximum(self._first_surface - height, 0) * np.float32(2 / self._relief_m)
        total = self._patches + np.float32(1.5 * settings.strata) * layers
        return np.tanh(total + np.float32(settings.depth_hardness) * depth)

    def benches(self, height: np.ndarray) -> np.ndarray:
        """Return the change of height as soft layers weather back and hard ones stand as cliffs.

        A slope in balance is as steep as its rock is hard, so it crosses each layer in a time
        that falls with the layer's hardness. The change never reverses a slope on level strata.
        """
        crossing = _CLIFF_RATIO ** (-self._stack * self._settings.strata / 1.55)
        even = np.arange(len(crossing) + 1.0)
        reached = np.interp(even, np.r_[0, (crossing / crossing.mean()).cumsum()], even) - even
        reached -= np.float32(reached.mean())
        place = self._place_in_stack(height)
        shift = self._look_up(reached[:-1].astype(np.float32), place)
        shift += self._look_up(np.diff(reached).astype(np.float32), place) * (place % 1)
        # Land that is flatter than its layers shows none of their edges.
        grid = self._grid
        slope = blur(steepness(height, grid.cell_m), grid.size_m / 200, grid.cell_m)
        shift *= smoothstep(0.7 * self._dip, 2.2 * self._dip + 1e-6, slope)
        if grid.sea_level_m is not None:
            shift *= smoothstep(0, self._settings.strata_m, height - np.float32(grid.sea_level_m))
        return shift * np.float32(self._settings.strata_m / _STEPS_PER_PAIR)
