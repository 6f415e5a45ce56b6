"""Rock hardness H, from -1 (soft) to 1 (hard): strata, patches and hardening with depth.

    H = tanh(1.5 * strata * column(z + offset)
             + 1.6 * hardness * tanh(noise / 2)
             + 2 * depth_hardness * max(uneroded - z, 0) / relief)
    offset = tan(dip) * (x sin(bearing) + y cos(bearing)) + folds

`column` is a random, periodic stratigraphic column from -1 to 1, and `folds` is noise. Lengths are
in metres, x and y count from the map's centre, and `relief` is the range of the uneroded heights.
Along a wrapping axis a sine replaces x or y, so that the strata tile. H is an index with no
physical unit, and all constants are set by eye.
"""

import numpy as np
from numba import prange

from ...algorithms.noise.perlin import perlin
from ...core.grid import Grid, blur, smoothstep, steepness
from ...core.jit import parallel_kernel
from ...core.seeds import derive_seed
from ...core.strips import in_strips, strips
from .settings import ErosionSettings

# The column repeats after this many pairs of a soft and a hard stratum. The other two numbers are
# table entries per pair and per thin bed.
_PAIRS, _STEPS_PER_PAIR, _STEPS_PER_BED = 16, 256, 32
# With the strongest strata, a hard layer stands this many times as steep as a soft one.
_CLIFF_RATIO = 12


def _stratigraphic_column(seed: int) -> np.ndarray:
    """Return one period of the stratigraphic column: hardness from -1 to 1, bottom up."""
    random = np.random.default_rng(derive_seed(seed, "layers"))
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
    """Look `values * scale` up in a periodic table, in place. Its length is a power of two."""
    last = table.size - 1
    for y in prange(values.shape[0]):
        for x in range(values.shape[1]):
            place = values[y, x] * scale
            whole = np.floor(place)
            below, above = table[np.int64(whole) & last], table[(np.int64(whole) + 1) & last]
            values[y, x] = below + (above - below) * (place - whole)


def _periodic_fold(place_m: np.ndarray, period_m: float) -> np.ndarray:
    return np.float32(period_m / 5) * np.sin(place_m * np.float32(2 * np.pi / period_m))


class Rock:
    """The bedrock under one grid. `uneroded` holds the heights before erosion, in metres."""

    def __init__(
        self, settings: ErosionSettings, grid: Grid, uneroded: np.ndarray, seed: int
    ) -> None:
        self._settings, self._uneroded, self._stack = (
            settings,
            uneroded,
            _stratigraphic_column(seed),
        )
        self._grid, self._dip = grid, float(np.tan(np.radians(settings.dip_degrees)))
        self._relief_m = max(float(np.ptp(uneroded)), 1e-3)
        patches = perlin(grid, derive_seed(seed, "patches"), grid.size_m / 6, 6, 0.7)
        patches *= np.float32(0.5)
        self._patches = np.tanh(patches, out=patches)
        self._patches *= np.float32(1.6 * settings.hardness)
        bearing = np.radians(settings.dip_bearing_degrees)
        east, north = self._dip * np.sin(bearing), self._dip * np.cos(bearing)
        x, y = grid.axes_m()
        # A constant dip cannot tile, so a wrapping axis gets one fold instead.
        x = _periodic_fold(x, grid.width_m) if grid.wrap.x else x
        y = _periodic_fold(y, grid.length_m) if grid.wrap.y else y
        folds = perlin(grid, derive_seed(seed, "folds"), grid.size_m / 3, 3)
        fold_m = np.float32(0.02 * settings.strata_m + 0.02 * grid.size_m * self._dip)
        self._strata_offset_m = in_strips(
            lambda y, folds: np.float32(east) * x + np.float32(north) * y + fold_m * folds,
            grid.shape,
            y[:, None],
            folds,
        )

    def _look_up(self, table: np.ndarray, height: np.ndarray) -> np.ndarray:
        """Sample a table with one entry per step of the column, at these heights."""
        found, steps_per_m = (
            height + self._strata_offset_m,
            _STEPS_PER_PAIR / self._settings.strata_m,
        )
        _interpolate(found, np.float32(steps_per_m), table.astype(np.float32))
        return found

    def layers(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the strata for later stages, as two arrays.

        The first holds the column's period in metres, followed by its hardness profile. The second
        is the offset in metres, [y, x], that turns a height into a position in the column.
        """
        thickness_m = _PAIRS * self._settings.strata_m
        stack = np.r_[thickness_m, 1.5 * self._settings.strata * self._stack]
        return stack.astype(np.float32), self._strata_offset_m.astype(np.float32)

    def hardness(self, height: np.ndarray) -> np.ndarray:
        """Return the hardness of the rock at these heights, from -1 to 1."""
        settings = self._settings
        total = self._look_up(1.5 * settings.strata * self._stack, height)
        per_m = np.float32(2 * settings.depth_hardness / self._relief_m)
        for rows in strips(total.shape):
            depth = np.maximum(self._uneroded[rows] - height[rows], 0)
            np.tanh(total[rows] + self._patches[rows] + depth * per_m, out=total[rows])
        return total

    def benches(self, height: np.ndarray) -> np.ndarray:
        """Return the change of height in metres that turns the strata into cliffs and benches.

        Heights are remapped so that a stratum's width on the map is proportional to 12^(-column *
        strata / 1.55). On level strata the remapping is monotonic, so it reverses no slope. It
        fades to nothing at sea level.
        """
        settings, grid = self._settings, self._grid
        outcrop_width = _CLIFF_RATIO ** (-self._stack * settings.strata / 1.55)
        even = np.arange(len(outcrop_width) + 1.0)
        steps = (
            np.interp(even, np.r_[0, (outcrop_width / outcrop_width.mean()).cumsum()], even) - even
        )[:-1]
        # Remove the mean shift, and roll the table so that cliffs stay on their hard strata.
        steps = np.roll(steps, mean_shift := round(steps.mean())) - mean_shift
        shift = self._look_up(steps * settings.strata_m / _STEPS_PER_PAIR, height)
        # Fade the benches out where the slope is gentler than the dip.
        slope = blur(steepness(height, grid), grid.size_m / 200, grid)
        shift *= smoothstep(0.7 * self._dip, 2.2 * self._dip + 1e-6, slope)
        if grid.sea_level_m is not None:
            shift *= smoothstep(0, settings.strata_m, height - np.float32(grid.sea_level_m))
        return shift
