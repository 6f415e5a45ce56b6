"""How hard the rock is: by patches, by depth and by tilted layers."""

import numpy as np
from numba import prange

from ...algorithms.noise.perlin import perlin
from ...core.grid import Grid, blur, smoothstep, steepness
from ...core.jit import parallel_kernel
from ...core.seeds import derive
from ...core.strips import in_strips, strips
from .settings import ErosionSettings

# The stack of layers repeats after this many pairs of a soft and a hard one.
_PAIRS, _STEPS_PER_PAIR, _STEPS_PER_BED = 16, 256, 32
# With the strongest strata, a hard layer stands this many times as steep as a soft one.
_CLIFF_RATIO = 12


def _stack(seed: int) -> np.ndarray:
    """Return the hardness of the layers from the bottom up, between -1 and 1."""
    random = np.random.default_rng(derive(seed, "layers"))
    pairs = random.uniform(0.7, 1.3, (_PAIRS, 1))
    thickness = pairs * random.uniform(0.8, 1.2, (_PAIRS, 2))
    hardness = random.uniform(0.8, 1, (_PAIRS, 2)) * (-1, 1)
    tops = thickness.cumsum() / thickness.sum()
    levels = np.arange(_PAIRS * _STEPS_PER_PAIR) / (_PAIRS * _STEPS_PER_PAIR)
    # Each layer is made of thinner beds.
    beds = random.uniform(-0.45, 0.45, len(levels) // _STEPS_PER_BED).repeat(_STEPS_PER_BED)
    return (hardness.ravel()[np.searchsorted(tops, levels)] + beds).clip(-1, 1).astype(np.float32)


@parallel_kernel
def _interpolate(values: np.ndarray, scale: float, table: np.ndarray) -> None:
    """Replace values with those of a table that repeats, and whose length is a power of two."""
    last = table.size - 1
    for y in prange(values.shape[0]):
        for x in range(values.shape[1]):
            place = values[y, x] * scale
            whole = np.floor(place)
            below, above = table[np.int64(whole) & last], table[(np.int64(whole) + 1) & last]
            values[y, x] = below + (above - below) * (place - whole)


def _folded(place_m: np.ndarray, period_m: float) -> np.ndarray:
    return np.float32(period_m / 5) * np.sin(place_m * np.float32(2 * np.pi / period_m))


class Rock:
    """The rock under one grid. `first_surface` is the land before erosion."""

    def __init__(
        self, settings: ErosionSettings, grid: Grid, first_surface: np.ndarray, seed: int
    ) -> None:
        self._settings, self._first_surface, self._stack = settings, first_surface, _stack(seed)
        self._grid, self._dip = grid, float(np.tan(np.radians(settings.dip_degrees)))
        self._relief_m = max(float(np.ptp(first_surface)), 1e-3)
        patches = perlin(grid, derive(seed, "patches"), grid.size_m / 6, 6, 0.7)
        patches *= np.float32(0.5)
        self._patches = np.tanh(patches, out=patches)
        self._patches *= np.float32(1.6 * settings.hardness)
        bearing = np.radians(settings.dip_bearing_degrees)
        east, north = self._dip * np.sin(bearing), self._dip * np.cos(bearing)
        x, y = grid.axes_m()
        # Layers cannot sink for ever on a map that wraps, so there they rise again in one fold.
        x = _folded(x, grid.width_m) if grid.wrap.x else x
        y = _folded(y, grid.length_m) if grid.wrap.y else y
        folds = perlin(grid, derive(seed, "folds"), grid.size_m / 3, 3)
        fold_m = np.float32(0.02 * settings.strata_m + 0.02 * grid.size_m * self._dip)
        self._sag_m = in_strips(
            lambda y, folds: np.float32(east) * x + np.float32(north) * y + fold_m * folds,
            grid.shape,
            y[:, None],
            folds,
        )

    def _look_up(self, table: np.ndarray, height: np.ndarray) -> np.ndarray:
        """Return the values of a table, which has one for each step up the stack, at heights."""
        found, steps_per_m = height + self._sag_m, _STEPS_PER_PAIR / self._settings.strata_m
        _interpolate(found, np.float32(steps_per_m), table.astype(np.float32))
        return found

    def layers(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the stack's thickness and then its hardness, and what to add to a height in it."""
        thickness_m = _PAIRS * self._settings.strata_m
        stack = np.r_[thickness_m, 1.5 * self._settings.strata * self._stack]
        return stack.astype(np.float32), self._sag_m.astype(np.float32)

    def hardness(self, height: np.ndarray) -> np.ndarray:
        """Return the hardness of the rock at these heights, from -1 to 1."""
        settings = self._settings
        total = self._look_up(1.5 * settings.strata * self._stack, height)
        per_m = np.float32(2 * settings.depth_hardness / self._relief_m)
        for rows in strips(total.shape):
            depth = np.maximum(self._first_surface[rows] - height[rows], 0)
            np.tanh(total[rows] + self._patches[rows] + depth * per_m, out=total[rows])
        return total

    def benches(self, height: np.ndarray) -> np.ndarray:
        """Return the change of height as soft layers weather back and hard ones stand as cliffs.

        A slope in balance is as steep as its rock is hard, so a hard layer takes up less of the
        ground. On level strata, the change never reverses a slope.
        """
        settings, grid = self._settings, self._grid
        ground = _CLIFF_RATIO ** (-self._stack * settings.strata / 1.55)
        even = np.arange(len(ground) + 1.0)
        steps = (np.interp(even, np.r_[0, (ground / ground.mean()).cumsum()], even) - even)[:-1]
        # The land keeps its mean height, and the cliffs their layers.
        steps = np.roll(steps, drift := round(steps.mean())) - drift
        shift = self._look_up(steps * settings.strata_m / _STEPS_PER_PAIR, height)
        # Land that is flatter than its layers shows none of their edges.
        slope = blur(steepness(height, grid), grid.size_m / 200, grid)
        shift *= smoothstep(0.7 * self._dip, 2.2 * self._dip + 1e-6, slope)
        if grid.sea_level_m is not None:
            shift *= smoothstep(0, settings.strata_m, height - np.float32(grid.sea_level_m))
        return shift
