"""The land on which volcanoes are being built, and where each of them stands."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core import portable
from ...core.grid import Grid
from ...core.seeds import derive_seed
from ..geology.rock import Geology
from .tracks import Tracker, nearest


@dataclass(frozen=True)
class Vent:
    """One volcano. Its place is x + iy, in metres from the south-west corner."""

    place: complex
    # The rim's height above the lowland and above the datum, and the crater's radius.
    height_m: float
    rim_m: float
    crater_m: float
    # The slope below the rim, as rise over run.
    slope: float

    @property
    def flank_m(self) -> float:
        """The distance over which the flank loses about two thirds of its height."""
        return self.height_m / self.slope

    @property
    def scale(self) -> float:
        """The size of its flows and ravines, against those of a volcano 1000 m high."""
        return float(np.sqrt(self.height_m / 1000))

    def on_flank(self, turns: float, flanks: float) -> complex:
        """Return the place at a bearing, and so many times `flank_m` from the rim."""
        bearing = complex(portable.cis(2 * np.pi * turns))
        return self.place + bearing * (self.crater_m + flanks * self.flank_m)


class Site:
    """The maps that eruptions and streams change, in place.

    Attributes:
        height, old: The ground now, and before the first eruption.
        lava: The cover of fresh lava, from 0 to 1.
        cinders: The same for the loose cinders of side cones.
        ash: The same for bare ash around the summit.
        end_m: The height at which flows end: that of the sea, or below all land.
    """

    def __init__(self, height: np.ndarray, grid: Grid, geology: Geology) -> None:
        self.grid, self.geology, self.old, self.height = grid, geology, height, height.copy()
        self.lava, self.cinders, self.ash = np.zeros((3, *height.shape), np.float32)
        self.end_m = float(grid.base_m(height))

    def tracker(self, name: str) -> Tracker:
        """Return a tracker with its own random stream, so that one process reshuffles no other."""
        seed = derive_seed(self.geology.seed, f"volcano {name}")
        return Tracker(self.grid, np.random.default_rng(seed))

    def noise(self, name: str, scale_m: float, octaves: int = 2) -> np.ndarray:
        """Return noise on the grid. Broad noise is made on the coarse grid, which is faster."""
        is_broad = scale_m / 2**octaves > 2 * self.geology.grid.cell_m
        grid = None if is_broad else self.grid
        noise = self.geology.noise(f"volcano {name}", scale_m, octaves, grid=grid)
        return self.grid.resample(noise)

    @cached_property
    def lobes(self) -> np.ndarray:
        """Noise that makes margins ragged."""
        return self.noise("lobes", 130, 3)

    @cached_property
    def bulges(self) -> np.ndarray:
        """Noise that parts the front of a wide flow into toes."""
        return self.noise("bulges", 330, 1)

    @cached_property
    def rubble(self) -> np.ndarray:
        """Noise that is a few cells wide."""
        return self.geology.noise("volcano rubble", 45, 2, grid=self.grid)

    def at(self, values: np.ndarray, place: complex) -> float:
        """Return a map's value at the sample nearest to a place."""
        return float(
            nearest(values, self.grid, np.array([place.imag, place.real]) / self.grid.cell_m)
        )

    def offsets(self, place: complex) -> tuple[np.ndarray, np.ndarray]:
        """Return how far east each column lies of a place, and how far north each row."""
        grid = self.grid
        east, north = grid.shortest(
            np.arange(grid.columns) * grid.cell_m - place.real,
            np.arange(grid.rows) * grid.cell_m - place.imag,
        )
        return east.astype(np.float32), north.astype(np.float32)

    def around(
        self, place: complex, reach_m: float
    ) -> tuple[tuple[np.ndarray, ...], np.ndarray, np.ndarray]:
        """Return the index of the square around a place, and its offsets east and north."""
        east, north = self.offsets(place)
        rows, columns = (np.flatnonzero(abs(each) <= reach_m) for each in (north, east))
        return np.ix_(rows, columns), east[None, columns], north[rows, None]
