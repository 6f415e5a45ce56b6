"""The bedrock of a map: its districts, its beds and its fracture zones.

    level    = z + tan(dip) * (x sin(bearing) + y cos(bearing)) + folds      a place in the beds
    district = 1.6 * hardness * tanh(noise / 1.5)                            stretched along strike
    H        = tanh(1.5 * strata * column(level) + district + 2 * depth_hardness * depth / relief)

`column` is a random, periodic stratigraphic column from -1 to 1. The hardness H runs from -1 to 1
and has no unit. Lengths are in metres, and x and y count from the map's centre. Along a wrapping
axis one fold replaces the dip, so that the beds tile. All constants are set by eye.
"""

import numpy as np
from numba import prange

from ...algorithms.noise.perlin import perlin
from ...algorithms.noise.simplex import noise_on_grid, simplex
from ...core import portable
from ...core.grid import Grid, smoothstep
from ...core.jit import parallel_kernel
from ...core.seeds import derive_seed
from .settings import ErosionSettings

# The column repeats after this many pairs of a soft and a hard bed, each with so many entries.
_PAIRS, _STEPS_PER_PAIR = 16, 256
_STEPS = _PAIRS * _STEPS_PER_PAIR
# The entries for each of the thin beds that make up a thick one.
_STEPS_PER_THIN_BED = 32
_DISTRICT_M, _FOLD_M, _FRACTURE_SPACING_M = 2200, 2400, 1100
# With the strongest strata, a hard bed stands this many times as steep as a soft one.
_CLIFF_RATIO = 12.0
# The angles of the two sets of joints from the strike, in radians.
JOINT_ANGLES = 0.25, 1.45


def _column(seed: int) -> np.ndarray:
    """Return one period of hardness from the bottom up. Hard beds are the thinner ones."""
    random = np.random.default_rng(derive_seed(seed, "layers"))
    draws = random.random((_PAIRS, 2))
    thickness = (0.35 + 1.6 * draws * draws) * (1.25, 0.75)
    hardness = (0.6 + 0.4 * random.random((_PAIRS, 2))) * (-1, 1)
    tops = thickness.cumsum()
    beds = hardness.ravel()[np.searchsorted(tops / tops[-1], np.arange(_STEPS) / _STEPS)]
    thin = (0.7 * random.random(_STEPS // _STEPS_PER_THIN_BED) - 0.35).repeat(_STEPS_PER_THIN_BED)
    return (beds + thin).clip(-1, 1).astype(np.float32)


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


def _moving_mean(table: np.ndarray, width: int) -> np.ndarray:
    """Average a periodic table over an odd number of entries."""
    sums = np.r_[0, np.pad(table.astype(float), width // 2, "wrap").cumsum()]
    return (sums[width:] - sums[:-width]) / width


def _capped(column: np.ndarray, step: int) -> np.ndarray:
    """Turn the column so that its caprock, a thick hard bed on a thick soft one, ends at `step`."""
    hard = column > 0
    tops = np.flatnonzero(np.roll(hard, 1) != hard)
    thickness = (tops - np.roll(tops, 1)) % _STEPS
    merit = thickness * np.roll(thickness, 1) * hard[tops - 1]
    return np.roll(column, step - tops[merit.argmax()])


class Geology:
    """The rock under a map. Its maps lie on the coarse grid, whatever the world's resolution.

    Attributes:
        column: One period of the beds' hardness, from -1 to 1.
        steps_per_m: The entries of `column` in a metre of rock.
        offset_m: What dip and folding add to a height to give its level in the beds.
        district: The hardness of each district, without its beds.
        rockiness: From 0 where soil mantles the hills to 1 where they are bare and sharp.
        strike: The direction in which the beds run, in radians from east.
    """

    def __init__(self, settings: ErosionSettings, grid: Grid, seed: int) -> None:
        self.settings, self.grid, self.seed = settings, grid.coarse(), seed
        self.column, self.steps_per_m = _column(seed), _STEPS_PER_PAIR / settings.strata_m
        if settings.caprock_m:
            self.column = _capped(self.column, round(settings.caprock_m * self.steps_per_m))
        self.strike = -settings.dip_bearing_degrees * np.pi / 180
        patches = portable.tanh(self.noise("districts", _DISTRICT_M, 4, 2) * np.float32(1 / 1.5))
        self.district = np.float32(1.6 * settings.hardness) * patches
        # Rock that stands steeper also crops out more, and old land is buried in its own waste.
        bias = (settings.talus_degrees - 48) / 12 - 0.5 * settings.old_age
        self.rockiness = smoothstep(-0.75 - bias, 0.95 - bias, self.district)
        self.offset_m = self._offset()

    def noise(
        self,
        name: str,
        scale_m: float,
        octaves: int = 2,
        stretch: float = 1,
        turn: float = 0,
        grid: Grid | None = None,
    ) -> np.ndarray:
        """Return noise that is `stretch` times as long at the angle `turn` from the strike.

        It is no finer than the grid can show, which is the coarse one unless another is given.
        """
        grid = grid or self.grid
        seed, scale_m = derive_seed(self.seed, name), max(scale_m, 5 * grid.cell_m)
        if stretch == 1:
            return perlin(grid, seed, scale_m, octaves)
        cos, sin = (np.float32(f(self.strike + turn)) for f in (portable.cos, portable.sin))
        return noise_on_grid(
            grid,
            lambda x, y: simplex(
                (x * cos + y * sin) / np.float32(stretch), y * cos - x * sin, seed, scale_m, octaves
            ),
        )

    def _offset(self) -> np.ndarray:
        settings, grid = self.settings, self.grid
        dip = portable.tan(settings.dip_degrees * np.pi / 180)
        x, y = (
            np.float32(side_m / 5) * portable.sin(place * np.float32(2 * np.pi / side_m))
            if wraps
            else place
            for place, side_m, wraps in zip(
                grid.axes_m(), (grid.width_m, grid.length_m), grid.wrap[::-1], strict=True
            )
        )
        east, north = -dip * portable.sin(self.strike), dip * portable.cos(self.strike)
        folds = self.noise("folds", _FOLD_M, 2, 2.5)
        fold_m = np.float32(0.03 * settings.strata_m + 0.07 * _FOLD_M * dip)
        return np.float32(east) * x + np.float32(north) * y[:, None] + fold_m * folds

    def fractures(self) -> np.ndarray:
        """Return 1 in the long, nearly straight zones of crushed rock, and 0 between them."""
        found = np.zeros(self.grid.shape, np.float32)
        for turn in JOINT_ANGLES:
            across = abs(self.noise(f"fractures {turn}", _FRACTURE_SPACING_M, 1, 14, turn))
            found = np.maximum(found, smoothstep(0.3, 0.03, across))
        return found

    def jointed(self, grid: Grid, size_m: float) -> np.ndarray:
        """Return the relief of plucked rock in metres: knobs between grooves along the joints."""
        relief = np.float32(0.02 * size_m) * self.noise("knobs", 0.9 * size_m, grid=grid)
        for spacing_m in (size_m, 0.38 * size_m):
            for turn in JOINT_ANGLES:
                name = f"joints {turn} {spacing_m:.0f}"
                across = abs(self.noise(name, spacing_m, 2, 3.2, turn, grid))
                shown = smoothstep(-1, 1.2, self.noise(f"open {name}", 3 * spacing_m, 1))
                depth = grid.resample(shown * np.float32(0.042 * spacing_m))
                relief += depth * (np.minimum(across, 1) - np.float32(0.6))
        return relief * grid.resample(portable.exp(np.float32(0.3) * self.noise("plucking", 1300)))

    def beds(self, over_m: float) -> np.ndarray:
        """Return `column` times the setting `strata`, averaged over a thickness of rock."""
        width = min(int(over_m * self.steps_per_m), _STEPS - 1) | 1
        return (self.settings.strata * _moving_mean(self.column, width)).astype(np.float32)

    def benches(self, over_m: float) -> np.ndarray:
        """Return a table of the change of height that turns beds into cliffs and benches.

        It gives each bed a width on the map in proportion to 12^(-hardness / 1.6), with the
        hardness from `beds`. On level beds it reverses no slope.
        """
        width = portable.power(
            np.full(_STEPS, _CLIFF_RATIO), self.beds(over_m).astype(float) / -1.6
        )
        # Even the widths out over a few beds, so that no height moves far.
        for _ in range(2):
            width /= _moving_mean(width, 3 * _STEPS_PER_PAIR // 2 | 1)
        even, tops = np.arange(_STEPS + 1.0), np.r_[0, width.cumsum()]
        tops *= _STEPS / tops[-1]
        tops -= portable.mean(tops - even)
        return np.interp(even[:-1], tops[:-1], (even - tops)[:-1], period=_STEPS) / self.steps_per_m

    def look_up(self, table: np.ndarray, level_m: np.ndarray) -> np.ndarray:
        """Sample a table with one entry per step of the column, at these levels in the beds."""
        found = level_m.astype(np.float32, order="C")
        _interpolate(found, np.float32(self.steps_per_m), table.astype(np.float32))
        return found

    def hardness(self, height: np.ndarray, uneroded: np.ndarray, grid: Grid) -> np.ndarray:
        """Return the hardness H of the rock at these heights on `grid`."""
        per_m = np.float32(2 * self.settings.depth_hardness / max(float(np.ptp(uneroded)), 1e-3))
        total = self.look_up(1.5 * self.beds(0), height + grid.resample(self.offset_m))
        total += grid.resample(self.district) + per_m * np.maximum(uneroded - height, 0)
        return portable.tanh(total)

    def strata(self) -> np.ndarray:
        """Return the column's period in metres, followed by its hardness profile."""
        return np.r_[_STEPS / self.steps_per_m, 1.5 * self.beds(0)].astype(np.float32)
