"""Side canyons, which branch from the river in ever smaller generations.

Each generation gathers on the walls that the ones before have left, and cuts headward along their
weak lines. Going upstream from its mouth, with the drained area A and the setback X of profile.py:

    d level / ds = 0.64 * depth / reach * min(A / (1.4 reach depth), 3)^(0.4 dissection - 0.6)
    dX / ds     <= (0.88 - 0.55 dissection^2) * (A / least area of its generation)^-0.12

The first is the steady profile of the stream-power law, which is steeper in a hard bed. The second
holds for gullies, which are only a little gentler than their wall. The walls then retreat from all
streams (retreat.py). Lengths are in metres, and all constants are set by eye.
"""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import route
from ...algorithms.noise.perlin import perlin
from ...core import portable
from ...core.grid import Grid, blur, smoothstep, steepness
from ...core.jit import kernel
from ...core.seeds import derive_seed
from ..erosion.streams.channels import Channels
from ..geology.rock import Geology
from .profile import PATTERNS, Profile
from .retreat import UNREACHED, retreat
from .settings import CanyonSettings

# A generation drains this many times less land than the one before, and at least so many cells.
_RATIO, _LEAST_CELLS = 4, 24
# How much more a hard bed steepens a stream than it does a wall.
_KNICKPOINT = 2.3
# Streams whose basin is narrower than this share of the reach run straight down the walls.
_CANYON_SHARE = 0.14
_BLEND_ROWS = 4096
_F = np.float32


@kernel
def _climb(
    setback: np.ndarray,
    receiver: np.ndarray,
    rise: np.ndarray,
    most: np.ndarray,
    levels: np.ndarray,
    setbacks: np.ndarray,
    steepening: np.ndarray,
) -> None:
    """Lower each node's setback in place to what its stream reaches from its receiver."""
    step_m, last = levels[1] - levels[0], levels.size - 2
    for n in range(setback.size - 1, -1, -1):
        if receiver[n] != n:
            below = setback[receiver[n]]
            row = min(max(np.searchsorted(setbacks, below) - 1, 0), last)
            place = row + (below - setbacks[row]) / (setbacks[row + 1] - setbacks[row])
            place += rise[n] * steepening[row] / step_m
            row = min(max(int(place), 0), last)
            graded = setbacks[row] + (place - row) * (setbacks[row + 1] - setbacks[row])
            setback[n] = min(setback[n], graded, below + most[n])


@dataclass(frozen=True)
class _Streams:
    channels: Channels
    setback: np.ndarray
    half_width_m: np.ndarray


class Network:
    """The streams that have cut into a land, and the walls around them."""

    def __init__(
        self,
        settings: CanyonSettings,
        geology: Geology,
        profile: Profile,
        height: np.ndarray,
        allowed: np.ndarray,
        trunk: Channels,
    ) -> None:
        """`height` is the uncut land and `allowed` where it may be cut, on the coarse grid."""
        self._settings, self._geology, self._profile = settings, geology, profile
        self._allowed, self._fractures = allowed, geology.fractures()
        self._jointed = 0.2 + 0.7 * geology.settings.strata
        usual = blur(height, min(0.15 * settings.reach_m, geology.grid.size_m / 14), geology.grid)
        self._valleys = portable.tanh((usual - height) * _F(4 / settings.depth_m))
        self._steepness = portable.exp(
            _F(0.45 * (1 - settings.dissection))
            * geology.noise("incision", 1.6 * settings.reach_m, 1)
        )
        # Land that lies lower than the river drains some other way.
        self._above = _F(0.02) + smoothstep(
            0, 0.5 * settings.depth_m, height - _F(trunk.level.max())
        )
        # Streams climb with the land, and through dipping beds faster one way than the other.
        self._datum = geology.offset_m + _F(0.55) * usual
        self._rock = cache(partial(_rock, settings, geology, allowed, self._fractures))
        wide = portable.exp(
            0.3 * trunk.at(geology.noise("floor", settings.floor_m + settings.depth_m))
        )
        level = trunk.level + trunk.at(geology.offset_m)
        half_m = 0.5 * min(settings.floor_m, 0.5 * geology.grid.size_m) * wide * trunk.at(allowed)
        self._streams = [_Streams(trunk, profile.setback_at(level), half_m)]
        self._stamped: tuple[Grid | None, int, np.ndarray] = None, 0, np.empty(0)

    def _beds(self, grid: Grid) -> np.ndarray:
        """Return the setback within a few cells of the streams."""
        last, done, setback = self._stamped
        if last != grid:
            done, setback = 0, np.full(grid.shape, UNREACHED)
        walls = np.ones(grid.shape, _F)
        for each in self._streams[done:]:
            chosen = np.ones(len(each.setback), bool)
            setback = each.channels.cut(
                setback, grid, walls, each.setback, each.half_width_m, chosen
            )
        self._stamped = grid, len(self._streams), setback
        return setback

    def setback(self, grid: Grid) -> np.ndarray:
        """Return the setback of the walls, which rise on through the uncut land."""
        profile = self._profile
        per_m = _BLEND_ROWS / profile.setback[-1]
        rows = np.searchsorted(profile.setback, np.arange(_BLEND_ROWS) / per_m)
        resistance, *patterns = self._rock(grid)
        blend = profile.blend[rows]
        return retreat(self._beds(grid), grid, resistance, tuple(patterns), blend, per_m)

    def _mouths(self, grid: Grid) -> np.ndarray:
        """Return the mask of the samples that streams cross."""
        found = np.zeros(grid.shape, bool)
        for each in self._streams:
            starts, ends = each.channels.segments(grid, np.ones(len(each.setback), bool))
            for share in np.arange(4) / 4:
                found[grid.nearest((starts + share * (ends - starts)).T)] = True
        return found

    def branch(self, grid: Grid, least_m2: float) -> None:
        """Add the streams that drain at least about this area."""
        settings, geology, profile = self._settings, self._geology, self._profile
        size_m, name = float(np.sqrt(least_m2)), f"branches {len(self._streams)}"
        beds = self._beds(grid)
        mouths = self._mouths(grid) | (beds < UNREACHED) & (steepness(beds, grid) < 0.1)
        if size_m > _CANYON_SHARE * min(settings.reach_m, 0.6 * grid.size_m):
            # Water finds the weak rock, the fracture zones and the valleys of the uncut land.
            weak = _F(0.7) * geology.noise(name, 0.9 * size_m, 3, grid=grid)
            weak += grid.resample(_F(self._jointed) * self._fractures + self._valleys)
            surface = retreat(
                np.where(mouths, _F(0.3) * beds, UNREACHED), grid, portable.exp(-weak)
            )
            surface[mouths] = 0
        else:
            beds = self.setback(grid)
            surface = beds + _F(0.16 * size_m) * geology.noise(name, 1.5 * size_m, 2, grid=grid)
            surface -= _F(0.35 * self._jointed * size_m) * grid.resample(self._fractures)
            surface = np.where(mouths, _F(0), surface - surface.min() + 1)
            surface = fill_depressions(surface, 0, grid.wrap)
        runoff = portable.exp(_F(0.4) * geology.noise("runoff", settings.reach_m))
        runoff = grid.resample(runoff * self._above * _F(grid.cell_m * grid.cell_m))
        flow = route(surface, 0, runoff, geology.seed, grid.wrap)
        streams = Channels.trace(surface, flow, flow.discharge > least_m2, grid)
        if not len(streams.cells):
            return
        area, reach_m = streams.area, settings.reach_m
        slope = 0.64 * settings.depth_m / reach_m * (1 + geology.settings.depth_hardness)
        # Some basins reach far beyond the map, and some districts resist.
        slope *= streams.at(grid.resample(self._steepness))
        slope *= portable.power(
            (area / (1.4 * reach_m * settings.depth_m)).clip(max=3), 0.4 * settings.dissection - 0.6
        )
        most = portable.power(area / least_m2, -0.12).clip(0.74)
        most *= 0.88 - 0.55 * settings.dissection * settings.dissection
        run = streams.run * streams.at(self._rock(grid)[0])
        found, steepening = streams.at(beds), 1 + _KNICKPOINT * profile.contrast * profile.cliff
        tables = profile.level, profile.setback, steepening
        datum = streams.at(grid.resample(self._datum))
        rise = np.maximum(run * slope + datum - datum[streams.receiver], 0.3 * run * slope)
        _climb(found, streams.receiver, rise, run * most, *tables)
        # Only a gentle stream has a floor.
        basin_m = min(reach_m, 0.45 * grid.size_m)
        half_m = 0.3 * min(settings.floor_m / basin_m, 0.12) * np.sqrt(area).clip(max=basin_m)
        half_m *= smoothstep(0.35, 0.05, slope) * streams.at(grid.resample(self._allowed))
        self._streams.append(_Streams(self._winding(streams, grid, name), found, half_m))

    def _winding(self, streams: Channels, grid: Grid, name: str) -> Channels:
        """Return the streams with bends, which grow with their size. The mouths stay."""
        size_m, steps = (
            min(0.1 * self._settings.reach_m, grid.size_m / 16),
            np.zeros(len(streams.run)),
        )
        for _ in range(6):
            steps = (steps[streams.receiver] + 1) * (streams.run > 0)
        swing_m = (0.01 + 0.22 * self._settings.winding) * size_m * steps / 6
        swing_m *= smoothstep(0.5 * size_m, 4 * size_m, np.sqrt(streams.area))
        if not swing_m.any():
            return streams
        noises = (self._geology.noise(name + axis, size_m, 2, grid=grid) for axis in "yx")
        return streams.moved(grid, *(swing_m * streams.at(each) for each in noises))

    def grow(self, finest: Grid) -> None:
        """Add generations of streams, down to the gullies, each on a grid that can just show it."""
        settings, coarse = self._settings, self._geology.grid
        resolutions = (times * (coarse.resolution - 1) + 1 for times in (1, 2, 4))
        grids = [coarse.at(n) for n in resolutions if n <= finest.resolution]
        least_m2 = max(settings.gully_m * settings.gully_m, _LEAST_CELLS * grids[-1].cell_m ** 2)
        areas = [least_m2]
        while areas[-1] < 0.06 * min(2 * settings.reach_m, 0.5 * coarse.size_m) ** 2:
            areas.append(areas[-1] * _RATIO)
        for area_m2 in reversed(areas):
            fitting = (each for each in grids if area_m2 >= _LEAST_CELLS * each.cell_m**2)
            self.branch(next(fitting, grids[-1]), area_m2)


def _rock(
    settings: CanyonSettings,
    geology: Geology,
    allowed: np.ndarray,
    fractures: np.ndarray,
    grid: Grid,
) -> tuple[np.ndarray, ...]:
    """Return the resistance of the rock to retreat, followed by the patterns that vary it."""
    resistance = portable.exp(_F(0.1) * geology.district - _F(0.3) * fractures) / (
        allowed * allowed + _F(0.02)
    )
    source, size_m = (
        grid.at(min(grid.resolution, 513)),
        max(0.8 * settings.reach_m, 24 * grid.cell_m),
    )
    patterns = (
        perlin(source, derive_seed(geology.seed, f"retreat {n}"), size_m, 4, 0.85)
        for n in range(PATTERNS)
    )
    return grid.resample(resistance).clip(0.3), *map(grid.resample, patterns)
