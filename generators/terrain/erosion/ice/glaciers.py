"""The glaciers of an ice age, as smooth lines down the valleys that rivers had cut.

Snow gathers above the snow line, and a tongue wastes far below it. With the rain P over its mean:

    b = tanh(5 * (z - snow line) / relief)
    A = sum upstream of area * (P * smoothstep(-0.9, 0.2, b) - 0.3 * smoothstep(-0.8, -1, b))
    H = 45 m * A^0.3 + 640 m * troughs * smoothstep(1.1, 3.1, ln A)

A is the flux, in square kilometres of snowfield. The ice's surface climbs from the snout at a slope
of at least 0.07 * A^-0.33. Glaciers meet with their surfaces level, and each bed lies H below. So
a side valley hangs above its trunk, and the bed sinks into a basin where two trunks join. Lengths
are those of a full-sized range, which `IceAge` scales. All constants are set by eye.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....algorithms.flow.depressions import fill_depressions
from ....algorithms.flow.routing import route
from ....algorithms.planar.distances import distance_transform
from ....core import portable
from ....core.grid import Grid, blur, smoothstep
from ....core.jit import kernel
from ...geology.rock import Geology
from ..streams.channels import Channels

# The side and the relief of a range whose forms have their full size, and the widest cell that
# still shows those.
_FULL_SIDE_M, _FULL_RELIEF_M, _WIDEST_CELL_M = 12_000, 1400, 60
_F = np.float32


@dataclass(frozen=True)
class IceAge:
    """The land before the ice, without pits, and the measures by which the ice's forms scale."""

    height: np.ndarray
    grid: Grid
    geology: Geology
    base_m: float

    @cached_property
    def relief_m(self) -> float:
        return max(float(self.height.max()) - self.base_m, 1e-3)

    @cached_property
    def wide(self) -> float:
        """The factor on lengths: under 1 on a small or low map, and over 1 on a vast one."""
        side_m = self.grid.size_m
        fitting = min(side_m / _FULL_SIDE_M, float(np.sqrt(self.relief_m / _FULL_RELIEF_M)), 1)
        return max(fitting, side_m / 512 / _WIDEST_CELL_M)

    @cached_property
    def tall(self) -> float:
        """The factor on heights, so that gentle country gets low walls."""
        return min(self.relief_m / _FULL_RELIEF_M, 1.1 * min(self.wide, 1))

    @property
    def snow_line_m(self) -> float:
        return self.base_m + self.geology.settings.snow_line * self.relief_m

    @cached_property
    def has_fjords(self) -> bool:
        sea_m = self.grid.sea_level_m
        wanted = self.geology.settings.fjords_m > 0
        return wanted and sea_m is not None and bool((self.height < sea_m).any())

    def noise(self, name: str, scale_m: float, octaves: int = 2) -> np.ndarray:
        """Return noise on the grid. `scale_m` is that of a full-sized range."""
        scale_m *= self.wide
        fine = self.grid if scale_m < 12 * self.geology.grid.cell_m else None
        return self.grid.resample(self.geology.noise(name, scale_m, octaves, grid=fine))

    def blur(self, values: np.ndarray, radius_m: float) -> np.ndarray:
        return blur(values, radius_m * self.wide, self.grid)


@dataclass(frozen=True)
class Glaciers:
    lines: Channels
    # At each node: the flux A, how far it is a trunk from 0 to 1, and the heights of its bed and
    # of the shoulders above its trough.
    flux: np.ndarray
    trunk: np.ndarray
    bed_m: np.ndarray
    shoulder_m: np.ndarray


def _toward_the_sea(age: IceAge, sea_m: float) -> np.ndarray:
    """Return the surface of an ice sheet, which overrides low divides and leaves only by sea."""
    grid, land = age.grid, age.height > sea_m
    inland_m = distance_transform(land, grid, edges=False)
    sheet = _F(0.3) * (age.height - _F(sea_m)) + _F(0.035 * age.tall / age.wide) * inland_m
    # Ice finds the zones of crushed rock, so fjords run straight and turn sharply.
    sheet *= 1 - _F(0.12) * grid.resample(age.geology.fractures())
    within_m = distance_transform(np.ones_like(land), grid) if not all(grid.wrap) else np.inf
    rim = smoothstep(2200 * age.wide, 0, np.broadcast_to(within_m, grid.shape))
    sheet += rim * rim * (sheet + _F(0.03) * inland_m + _F(0.15 * age.relief_m))
    return np.where(land, sheet + _F(sea_m), age.height)


def _along(values: np.ndarray, lines: Channels, passes: int) -> np.ndarray:
    """Let each node lag behind those upstream of it on its own stem."""
    stem = lines.area > 0.6 * lines.area[lines.receiver]
    donor = np.arange(len(values))
    donor[lines.receiver[stem]] = np.flatnonzero(stem)
    below = np.where(stem, lines.receiver, np.arange(len(values)))
    for _ in range(passes):
        values = 0.5 * values + 0.25 * (values[donor] + values[below])
    return values


@kernel
def _climb(least: np.ndarray, receiver: np.ndarray, rise: np.ndarray) -> np.ndarray:
    """Return the lowest surface above `least` that rises by `rise` on each link upstream."""
    level = least.copy()
    for n in range(level.size - 1, -1, -1):
        level[n] = max(level[n], level[receiver[n]] + rise[n])
    return level


def find_glaciers(age: IceAge, rain_m: np.ndarray) -> Glaciers:
    grid, height, settings = age.grid, age.height, age.geology.settings
    surface, end_m = height, age.base_m
    if age.has_fjords and grid.sea_level_m is not None:
        # The ice runs on over the sea bed, so that no fjord ends behind a bar.
        end_m = float(height.min()) - 1
        surface = fill_depressions(_toward_the_sea(age, grid.sea_level_m), end_m, grid.wrap)
    cell_km2 = (grid.cell_m / age.wide / 1000) ** 2
    flow = route(surface, end_m, np.full(grid.shape, grid.cell_m**2, _F), wrap=grid.wrap)
    around = age.blur(height, 600)
    balance = portable.tanh((around - _F(age.snow_line_m)) * _F(5 / age.relief_m))
    snow = rain_m / _F(max(portable.mean(rain_m), 1e-6)) * smoothstep(-0.9, 0.2, balance)
    flux = flow.accumulate(_F(cell_km2) * (snow - _F(0.3) * smoothstep(-0.8, -1, balance)))
    heads = flux > _F(0.55) * portable.exp(_F(0.4) * age.noise("glacier heads", 5000))
    straightness = 0.5 * (age.wide * 330 / grid.cell_m) ** 2
    lines = Channels.trace(height, flow, heads & (height > end_m), grid, straightness / 3)
    passes = round(straightness)
    flux = _along(np.maximum(lines.at(flux), 1e-3), lines, passes)
    trunk = smoothstep(1.1, 3.1, portable.log(flux))
    thickness_m = 45 * portable.power(flux, 0.3) + 640 * settings.troughs * trunk
    thickness_m *= age.tall * np.sqrt(settings.glaciers / 0.5).clip(max=1.15)
    # The ice stands at least as high as the land around, and a trunk keeps near its river's bed.
    around_m = lines.at(around)
    least_m = np.maximum(
        0.5 * (around_m + lines.level), lines.level + (0.45 + 0.42 * trunk) * thickness_m
    )
    least_m = _along(least_m, lines, passes)
    fall = (
        0.07
        * portable.power(flux, -0.33)
        * portable.exp(0.6 * lines.at(age.noise("icefalls", 1500)))
    )
    ice_m = _climb(least_m, lines.receiver, lines.run * fall * age.tall / age.wide)
    # Soft rock is dug into basins, and hard rock stays as steps.
    thickness_m *= 1 + 0.07 * lines.at(age.noise("rock basins", 2200))
    return Glaciers(
        lines, flux, trunk, ice_m - thickness_m, ice_m - (1 - 0.5 * trunk) * thickness_m
    )
