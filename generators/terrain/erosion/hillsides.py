"""Turns the evolved valleys into finished land, one process after another.

    ice -> knolls -> channels -> floors -> ledges -> weathering -> landslides -> ravines

All but the weathering see the whole map. The module of each holds its equations. The constants here
map the settings to their rates, and are set by eye.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import route
from ...core import portable
from ...core.filtering import gaussian, maximum_filter_3x3
from ...core.grid import Grid, blur, smoothstep, steepness
from ..detail.weathering import Ground
from ..geology.rock import Geology
from . import slopes
from .ice.glaciation import Glaciated, glaciate
from .ice.glaciers import IceAge
from .landslides import slide_hillsides
from .solved import weathered
from .streams.alluvium import lay_alluvium
from .streams.channels import Channels, keep_rising
from .streams.ravines import cut_ravines
from .valleys.uplift import Shape, channel_area

_F = np.float32


@dataclass(frozen=True)
class _Bedrock:
    """The land on the grid of its valleys, before its streams have cut their beds."""

    grid: Grid
    # Without pits. `basins` is the depth of those that ice has dug.
    height: np.ndarray
    basins: np.ndarray
    # From 0 to 1: how far the land may change.
    free: np.ndarray
    ice: Glaciated

    @cached_property
    def slope(self) -> np.ndarray:
        return steepness(self.height, self.grid)

    @cached_property
    def ravined(self) -> np.ndarray:
        """1 on the walls that the ice left and that debris flows have since cut into."""
        if (age := self.ice.age) is None:
            return np.zeros(self.grid.shape, _F)
        steep = smoothstep(0.42, 0.7, age.blur(self.slope, 90) * _F(age.wide / age.tall))
        steep *= smoothstep(-1.3, 0.5, age.noise("ravined walls", 1900))
        return _F(age.tall) * steep * (self.ice.scoured + self.ice.shattered)

    @staticmethod
    def of(
        height: np.ndarray, grid: Grid, shape: Shape, geology: Geology, base_m: float
    ) -> "_Bedrock":
        free = _F(geology.settings.maturity) * (1 - grid.resample(shape.preserved))
        ice = Glaciated.untouched(height)
        if geology.settings.glaciers:
            age = IceAge(fill_depressions(height, base_m, grid.wrap), grid, geology, base_m)
            # Old land has lost much of what the ice made.
            icy = (
                _F(1 - 0.4 * geology.settings.old_age) * free * grid.resample(shape.icy).clip(0, 1)
            )
            ice = glaciate(age, grid.resample(shape.rain) / 1000, icy)
        height, scoured, shattered = ice.height, ice.scoured, ice.shattered
        unglaciated = (free - scoured - shattered).clip(0) * smoothstep(
            0, grid.cell_m, height - _F(base_m)
        )
        height = height + unglaciated * slopes.knolls(height, grid, geology)
        filled = fill_depressions(height, base_m, grid.wrap)
        return _Bedrock(grid, filled, (filled - height) * (scoured > 0), free, ice)


def _trace(
    rock: _Bedrock, shape: Shape, geology: Geology, base_m: float
) -> tuple[Channels, np.ndarray]:
    """Return the channels, which start in hollows, and how many times a head's area each drains."""
    grid, height = rock.grid, rock.height
    runoff = grid.resample(shape.runoff) * _F(grid.cell_m * grid.cell_m)
    # On the plane walls that ice leaves, steepest descent would follow the grid's axes.
    flow = route(height, base_m, runoff, geology.seed if rock.ice.age else None, grid.wrap)
    least_m2, smooth = channel_area(shape, geology, grid), gaussian(height, 0.8, grid.wrap)
    least_m2 *= 1 - _F(0.6) * rock.ravined.clip(max=1)
    hollow = gaussian(smooth, 1.2, grid.wrap) - smooth > _F(0.12 * grid.cell_m) * steepness(
        smooth, grid
    )
    hollow |= rock.ravined > 0.4
    heads = (flow.discharge > least_m2) & (hollow | (flow.discharge > 12 * least_m2))
    straightness = 2.5 if rock.ice.age else 1
    channels = Channels.trace(height, flow, heads & (height > base_m), grid, straightness)
    return channels, channels.area / channels.at(least_m2)


def _streams(
    rock: _Bedrock, grid: Grid, shape: Shape, geology: Geology, base_m: float, shore_m: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return on `grid` the heights with the streams' valleys, the top of the alluvium, and a mask
    of the streams' beds.
    """
    settings, source, wrap = geology.settings, rock.grid, grid.wrap
    channels, grown = _trace(rock, shape, geology, base_m)
    around = channels.at(blur(rock.slope, max(100, 2 * source.cell_m), source))
    free = channels.at(rock.free) * (channels.at(rock.basins) == 0)

    def noise(name: str, cells: float) -> np.ndarray:
        return channels.at(geology.noise(name, cells * source.cell_m, 1, grid=source))

    # Only a stream that is gentler than its hillsides has a valley to wind in and to widen.
    gentle = smoothstep(0.95, 0.45, channels.gradient / (around + 1e-3))
    # A stream lies a little below the smoothed ground. Some have cut gorges since the ice left, and
    # some have cut a fresh, steep notch into an old valley.
    gorges = 3 * channels.at(rock.ice.scoured) * smoothstep(3e7, 2e6, channels.area)
    gorges *= smoothstep(3e5, 1e6, channels.area)
    gorges *= smoothstep(-1, 1, noise("gorges", 40))
    renewed = source.resample(smoothstep(-0.3, 0.9, geology.noise("renewed", 800))) * (
        1 - rock.ice.scoured
    )
    depth = (0.5 + gentle * (0.5 + 3 * channels.at(renewed))) * smoothstep(3e6, 2e5, channels.area)
    depth *= 1 - 0.7 * channels.at(rock.ice.scoured)
    depth += 2.8 * channels.at(rock.ravined) * smoothstep(2e6, 3e5, channels.area)
    notch = (0.5 + settings.gullies) * (3 + 0.25 * source.cell_m) * smoothstep(0.8, 5, grown)
    bed = channels.level - notch * around * free * (depth + gorges)
    keep_rising(bed, channels.receiver)
    swing = 0.7 * source.cell_m * free * smoothstep(1, 6, grown) * gentle
    swing *= 1 - 0.7 * channels.at(rock.ice.scoured)
    channels = channels.moved(source, swing * noise("north", 6), swing * noise("east", 6))
    floor_m = 5 * settings.sediment * portable.power(channels.area * 1e-4, 0.36) * free
    floor_m *= gentle * (1 + 2 * smoothstep(-1.3, 1.3, noise("floors", 16)))
    floor_m *= 1 - 0.75 * channels.at(source.resample(geology.rockiness))

    # The slope of the walls, carried across the bottom of each valley.
    walls = gaussian(maximum_filter_3x3(rock.slope, wrap), 1, wrap) * _F(1.15) + _F(0.02)
    walls = grid.resample(walls * (1 + _F(0.5) * renewed) + _F(0.12) * rock.ice.scoured)
    height = rock.height - rock.basins
    smooth = gaussian(height, 0.65, wrap, mirror=False)
    height = grid.resample(height + (rock.free - rock.ice.shattered) * (smooth - height))
    cut = channels.cut(height, grid, walls, bed, floor_m, np.ones(len(bed), bool)) - height
    # A V that is sharper than a cell would show as a string of beads.
    height = height + grid.resample(rock.free) * gaussian(cut, 0.6, wrap)

    load = 2 * settings.sediment * channels.at(rock.free) * np.minimum(2.5 * around, 1)
    # Ice has left much coarse debris, but none gets past a tarn.
    load *= (1 + 3 * channels.at(rock.ice.scoured) * smoothstep(6e7, 1e6, channels.area)) * (
        channels.at(rock.basins) == 0
    )
    if rock.ice.age and rock.ice.age.has_fjords:
        # What falls down the wall of a fjord is lost in deep water.
        low = channels.level < shore_m + 0.5 * settings.fjords_m
        load *= 1 - low * channels.at(rock.ice.troughs) * smoothstep(0.35, 0.6, around)
    alluvium = lay_alluvium(height, grid, channels, bed, load, shore_m, geology.seed)
    beds = np.zeros(source.shape, _F)
    beds.flat[channels.cells] = smoothstep(1, 12, grown)
    return height, alluvium, grid.resample(gaussian(beds, 0.8, wrap)) * _F(1.9)


def finish_land(
    height: np.ndarray,
    source: Grid,
    grid: Grid,
    shape: Shape,
    geology: Geology,
    base_m: float,
    shore_m: float,
) -> tuple[Ground, np.ndarray]:
    """Return the land on `grid`, and the mask of glacial troughs on `source`, which may be coarser.

    `height` holds the evolved heights. Rivers cut down to `base_m`, and end at `shore_m`.
    """
    settings, wrap = geology.settings, grid.wrap
    rock = _Bedrock.of(height, source, shape, geology, base_m)
    height, alluvium, beds = _streams(rock, grid, shape, geology, base_m, shore_m)
    fill = gaussian(alluvium - height, 0.8, wrap)
    floor = height + fill - _F(grid.cell_m) * smoothstep(0.04 * grid.cell_m, 0, fill) * _F(9)

    dry = smoothstep(0, 0.5 * grid.cell_m, height - _F(base_m))
    free = grid.resample(rock.free) * dry
    # Streams keep their beds open.
    freedom = (_F(0.7) * free + _F(0.3 * settings.maturity) * dry) * (1 - beds.clip(max=0.85))
    rockiness = source.resample(geology.rockiness) * (1 - _F(0.4) * rock.ice.scoured)
    rockiness = grid.resample(np.maximum(rockiness, rock.ice.shattered))
    slope = grid.resample(gaussian(rock.slope, 1.5, wrap))
    height = height + free * slopes.creep(height, grid, rockiness)
    glaciated = grid.resample(rock.ice.scoured + rock.ice.shattered)
    height += freedom * (1 - _F(0.6) * glaciated) * slopes.ledges(height, grid, geology, slope)
    height, loose, scree = rock.ice.small_forms(height, grid, freedom)

    hardness = geology.hardness(height, grid.resample(shape.height) + _F(base_m), grid)
    offset_m = grid.resample(geology.offset_m)
    ground = Ground(height, loose, scree, hardness, rockiness, offset_m, freedom)
    ground = weathered(ground, grid, geology)
    slid, debris = slide_hillsides(height, grid, geology)
    sliding = freedom * grid.resample((rock.free - rock.ice.scoured - rock.ice.shattered).clip(0))
    ground.height += sliding * slid + slopes.needles(ground.height, grid)

    # The foot of each wall is where the ground rises out of the alluvium.
    depth = np.maximum(floor - ground.height, 0)
    ground.scree *= depth == 0
    tarns = grid.resample(rock.ice.scoured)
    ground.height, silt = cut_ravines(ground.height + depth, grid, geology, base_m, free, tarns)
    if rock.ice.age:
        # No scree stays on the banks that ravines have since cut into it.
        ground.scree *= smoothstep(1, 0.8, steepness(ground.height, grid))
    ground.deposit += depth + 3 * sliding * debris + silt
    return ground, rock.ice.troughs
