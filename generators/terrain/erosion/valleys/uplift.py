"""Evolves ranges and valleys on ever finer grids, until their summits reach those of the shape.

This module sets the coefficients of evolution.py from the settings and the geology. With the
rockiness R and a field `rate`, which is corrected every few steps by how far the summits are off:

    rho = rate * (z0 / top)^0.6
    u   = uplift * min(sqrt(rho), 0.15 + 0.94 rho / mean(rho), 0.85 + 0.15 R, 0.06 + z0 / 190 m)
    k   = k0 * (1 + uplift * (rho / u - 1))
    m   = (1 + 2 uplift) (1 - uplift * maturity) / (140 m * strength)

So low country has gentle hills, and high country has steep rivers between slopes at their
threshold. Where the shape is preserved, m is far larger. Creep, channel heads and floors have
lengths in metres, but a channel needs 11 cells, or up to 44 in high mountains. All constants are
set by eye.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ....algorithms.flow.depressions import fill_depressions
from ....algorithms.noise.perlin import perlin
from ....core import portable
from ....core.filtering import maximum_filter_3x3
from ....core.grid import COARSE_RESOLUTION, Grid, blur
from ....core.seeds import derive_seed
from ....core.stage import Arrays
from ....core.wrapping import Wrap
from ...geology.rock import Geology
from .cones import cone_envelope
from .evolution import Coefficients, evolve
from .nodes import Nodes

_STEPS_BY_RESOLUTION = {65: 48, 129: 28, COARSE_RESOLUTION: 20, 2 * COARSE_RESOLUTION - 1: 12}
_STEPS_PER_CORRECTION = 4
# How far valleys are bent from one grid to the next, in cells of the coarser one.
_WARP_CELLS = 0.3
# The least area of a channel, in square metres and in cells.
_CHANNEL_M2, _CHANNEL_CELLS = 3500, 11
# The time that a mature land without uplift has eroded, in metres of uplift.
_MATURE_M = 70
# The radius over which summits are compared, as a fraction of the map's size.
_SUMMIT_RADIUS = 0.04
# The largest factor by which the local rate may differ from its geometric mean, and the largest
# mean. Where slopes at their threshold keep the summits low, the rate would grow without bound.
_MAX_RATE_FACTOR, _MAX_RATE = 3, 14
# The height above base level from which hillsides can reach their threshold slope.
_HILL_M = 190
# An enclosed area below base level is kept only if it covers this fraction of the map.
_SMALLEST_SEA = 0.006


@dataclass(frozen=True)
class Shape:
    """What erosion starts from, on the coarse grid."""

    # Metres above base level.
    height: np.ndarray
    rain: np.ndarray
    # 1 where the land is only worn down a little, and 0 where it evolves freely.
    preserved: np.ndarray
    # 1 where an ice age may shape it.
    icy: np.ndarray

    @property
    def runoff(self) -> np.ndarray:
        """Return the rain as a share of its mean."""
        return self.rain / np.float32(max(portable.mean(self.rain), 1e-6))


def retention(geology: Geology, preserved: np.ndarray) -> np.ndarray:
    """Return how much of the uneroded land's own form outlasts erosion, from 0 to 1."""
    settings = geology.settings
    return 1 - np.float32(settings.uplift * settings.maturity) * (1 - preserved)


def channel_area(shape: Shape, geology: Geology, grid: Grid) -> np.ndarray:
    """Return the drained area in square metres at which a channel starts, on `grid`."""
    settings = geology.settings
    # Land that does not rise keeps its old surface between a few deep valleys.
    young = 1 - settings.uplift
    # High mountains have long, plain faces.
    top_m = float(shape.height.max())
    cells = _CHANNEL_CELLS * min(max(top_m / max(500, grid.size_m / 30), 1), 4)
    usual = max(_CHANNEL_M2, cells * grid.cell_m * grid.cell_m) * (1 + 9 * young * young)
    varied = np.float32(0.75) * geology.noise("heads", 900) - np.float32(0.3) * geology.rockiness
    return np.float32(usual * (1.7 - 1.2 * settings.gullies)) * grid.resample(portable.exp(varied))


def threshold_slope(geology: Geology) -> np.ndarray:
    """Return the slope at which hillsides slide, on the coarse grid."""
    settings = geology.settings
    usual = 0.53 * portable.tan(settings.talus_degrees * np.pi / 180) * (1 - 0.2 * settings.old_age)
    varied = portable.exp(
        np.float32(0.12) * geology.noise("slopes", 900, 2, 2)
        + np.float32(0.07) * geology.noise("knolls", 260, 2, 1.6)
    )
    return np.float32(usual) * (np.float32(0.9) + np.float32(0.3) * geology.rockiness) * varied


def without_sinks(uneroded: np.ndarray, wrap: Wrap) -> np.ndarray:
    """Lift small enclosed areas above base level, where they would otherwise capture rivers."""
    waters, _ = wrap.label(uneroded <= 0)
    sizes = np.bincount(waters.ravel())
    small = sizes < _SMALLEST_SEA * uneroded.size
    small[0] = sizes[0] = 0
    for lines, wraps in zip((waters, waters.T), wrap, strict=True):
        if not wraps:
            small[lines[[0, -1]]] = False
    if all(wrap):
        small[sizes.argmax()] = False
    return np.where(small[waters], np.float32(0.002) * uneroded.max(), uneroded)


def _summits(height: np.ndarray, grid: Grid, top_m: float) -> np.ndarray:
    """Return the local summit level on `grid` as a fraction of `top_m`: a blurred cubic mean."""
    share = np.maximum(height, 0) * np.float32(1 / top_m)
    cubed = blur(grid.resample(share * share * share), _SUMMIT_RADIUS * grid.size_m, grid)
    return portable.cbrt(np.maximum(cubed, np.float32(1e-9)))


def _warped(height: np.ndarray, grid: Grid, seed: int) -> np.ndarray:
    """Upsample to `grid`, with a domain warp that bends the valleys."""
    height = grid.wrap.close(height)
    place = [
        index * ((old - 1) / (new - 1))
        + _WARP_CELLS * perlin(grid, derive_seed(seed, axis), 13 * grid.cell_m, 2)
        for axis, index, old, new in zip(
            "yx", np.indices(grid.shape), height.shape, grid.closed().shape, strict=True
        )
    ]
    for axis in np.flatnonzero(grid.wrap):
        place[axis] %= height.shape[axis] - 1
    return ndimage.map_coordinates(height, place, order=1, mode="nearest")


def _coarse_terms(shape: Shape, geology: Geology) -> dict[str, np.ndarray]:
    """Return the coefficients that do not depend on the grid or on the rate of uplift."""
    settings, rock, preserved = geology.settings, geology.rockiness, shape.preserved
    old, fractures = settings.old_age, geology.fractures()

    def varied(name: str, scale_m: float, by: float, by_rock: float) -> np.ndarray:
        noise = geology.noise(name, scale_m)
        return portable.exp(np.float32(by) * noise + np.float32(by_rock) * rock)

    edge = np.r_[shape.height[[0, -1]].ravel(), shape.height[:, [0, -1]].ravel()]
    above_lowest = ((shape.height - edge.min()) / (np.ptp(edge) + np.float32(1e-3))).clip(0, 1)
    memory = (1 - settings.uplift * settings.maturity) / (_MATURE_M * 2 * settings.strength)
    memory *= 1 + 2 * settings.uplift
    return {
        "memory": np.float32(memory) + preserved * preserved * (0.1 / (1.1 - preserved)),
        "retention": retention(geology, preserved),
        "standing": (2 * retention(geology, preserved)).clip(max=1) + np.float32(0.7) * preserved,
        "wasting": np.float32(0.05 + 0.58 * settings.uplift) * (1 - preserved),
        "threshold_slope": threshold_slope(geology) * (1 - np.float32(0.15) * fractures),
        "steepness": 1.1 * varied("rivers", 1500, 0.2, 0.6) * (1 - np.float32(0.4) * fractures),
        "creep": np.float32(11 + 24 * old) * varied("creep", 1200, 0.3, -1.3) * (1 - preserved),
        # Rivers leave by the lowest parts of the edge, so a few large ones drain the map.
        "off_map": portable.exp(np.float32(-3) * above_lowest)
        / np.float32(0.25 * geology.grid.size_m),
        "floor_width": np.float32(28 * (1 + old))
        * varied("floors", 900, 0.35, -1.1)
        * (1 - preserved),
        "runoff": shape.runoff,
        "bedding": np.float32(0.45) + np.float32(0.55) * rock,
    }


class _Rate:
    """The field that steers the uplift, on a small grid."""

    def __init__(self, uneroded: np.ndarray, geology: Geology, grid: Grid) -> None:
        self._geology, self._grid, self.top_m = geology, grid, float(uneroded.max())
        relative = np.maximum(uneroded, 0) * np.float32(1 / self.top_m)
        self._pattern = portable.power(relative + np.float32(0.12), 0.6)
        # Low country has gentle hills, since they cannot be higher than the country itself.
        hill_m = max(min(_HILL_M, 0.45 * self.top_m), grid.size_m / 80)
        self._most = np.minimum(
            np.float32(0.85) + np.float32(0.15) * geology.rockiness,
            np.float32(0.06)
            + blur(np.maximum(uneroded, 0), grid.size_m / 100, geology.grid) / np.float32(hill_m),
        )
        self._weights = grid.resample(relative) + np.float32(1e-9)
        # Soft districts and old land are worn lower.
        worn = np.float32(0.84 - 0.22 * geology.settings.old_age)
        worn = worn + np.float32(0.11) * grid.resample(geology.rockiness)
        self.summits = worn * _summits(uneroded, grid, self.top_m)
        self._log_rate = np.zeros(grid.shape, np.float32)

    def correct(self, height: np.ndarray) -> None:
        error = portable.log(self.summits / _summits(height, self._grid, self.top_m))
        log_rate = self._log_rate + np.float32(0.7) * error
        mean = portable.mean(log_rate, self._weights)
        mean, span = min(mean, portable.log(_MAX_RATE)), portable.log(_MAX_RATE_FACTOR)
        self._log_rate = log_rate.clip(np.float32(mean - span), np.float32(mean + span))

    def terms(self, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
        """Return u, and the factor on k."""
        share = np.float32(self._geology.settings.uplift)
        rho = grid.resample(portable.exp(self._log_rate)) * grid.resample(self._pattern)
        # Land that rises slower than the rest has gentler slopes, and not more and smaller hills.
        usual = np.float32(1 / (0.9 * portable.mean(self._grid.resample(rho), self._weights)))
        uplift = np.minimum(np.sqrt(rho), grid.resample(self._most))
        uplift = np.minimum(uplift, np.float32(0.15) + np.float32(0.85) * rho * usual)
        return share * uplift, 1 + share * (rho / uplift - 1)


class _Level:
    """The evolution on one grid."""

    def __init__(self, grid: Grid, uneroded: np.ndarray, terms: Arrays, geology: Geology) -> None:
        self.grid, self.seed = grid, derive_seed(geology.seed, f"level {grid.resolution}")
        self._geology, self._nodes = geology, Nodes(grid, self.seed)
        self.target = grid.resample(uneroded)
        self._terms = {name: grid.resample(values).copy() for name, values in terms.items()}
        self._terms["runoff"] *= np.float32(grid.cell_m * grid.cell_m)
        self._terms["uneroded"] = self._on_nodes(self.target)
        self._free = 1 - self._terms["retention"]

    def _on_nodes(self, height: np.ndarray) -> np.ndarray:
        on_nodes = np.maximum(self._nodes.from_samples(height), np.float32(0.01) * self.target)
        return on_nodes * (self.target > 0)

    def first_start(self) -> np.ndarray:
        """Return a low and bumpy start, which makes the rivers wind."""
        bumps = portable.tanh(perlin(self.grid, self.seed, self.grid.size_m / 10, 3, 0.6))
        return self.target * (1 + self._free * (np.float32(0.24) * bumps - np.float32(0.7)))

    def start_from(self, eroded: np.ndarray, uneroded: np.ndarray) -> np.ndarray:
        """Return a start from the level before. Land that keeps its shape is not warped."""
        start = self.target + self.grid.resample(eroded - uneroded)
        return start + self._free * (_warped(eroded, self.grid, self.seed) - start)

    def _coefficients(self, rate: _Rate, heads_m2: np.ndarray) -> Coefficients:
        geology, (uplift, steepening) = self._geology, rate.terms(self.grid)
        beds = portable.tanh(np.float32(2.2) * geology.beds(1.3 * self.grid.cell_m))
        # Low hills would creep into shapeless mounds at the rate of high ones.
        creep = self._terms["creep"] * (np.float32(0.25) + np.float32(0.75) * uplift * uplift)
        return Coefficients(
            **self._terms | {"creep": creep, "steepness": self._terms["steepness"] * steepening},
            uplift=uplift * self._free,
            channel_area=heads_m2,
            beds=beds * np.float32(0.4),
            steps_per_m=np.float32(geology.steps_per_m),
            hardening=np.float32(1.5 * geology.settings.depth_hardness / rate.top_m),
        )

    def _collapsed(self, height: np.ndarray) -> np.ndarray:
        """Let the walls slide where a river has sunk too fast for them to follow."""
        wrap = self.grid.wrap
        own_rise = self._terms["standing"] * (maximum_filter_3x3(self.target, wrap) - self.target)
        hardest = 1 + 0.5 * self._geology.settings.strata
        rise = self._terms["threshold_slope"] * np.float32(1.2 * hardest * self.grid.cell_m)
        rise = np.maximum(rise, maximum_filter_3x3(own_rise, wrap))
        feet = maximum_filter_3x3(height, wrap) - height > np.float32(1.9) * rise
        if not feet.any():
            return height
        apex = np.where(feet, np.float32(0.01) - height, -height.max())
        return np.minimum(-cone_envelope(-height, apex, rise, 0, 0.02 * rise, wrap), height)

    def evolve(
        self, start: np.ndarray, steps: int, rate: _Rate, heads_m2: np.ndarray
    ) -> np.ndarray:
        """Return the heights at the samples after some steps."""
        grid, nodes, target = self.grid, self._nodes, self.target
        height = fill_depressions(self._on_nodes(start), 0, grid.wrap)
        steered = grid.resolution <= COARSE_RESOLUTION
        coefficients = self._coefficients(rate, heads_m2)
        for step in range(steps):
            if steered and step and step % _STEPS_PER_CORRECTION == 0:
                rate.correct(height)
                coefficients = self._coefficients(rate, heads_m2)
            evolve(height, nodes, coefficients, max(1.2 * grid.cell_m, 16), rate.top_m)
        eroded = nodes.to_samples(height)
        # Take out the error of moving to the nodes and back, where the shape is kept.
        eroded += self._terms["retention"] * (target - nodes.to_samples(nodes.from_samples(target)))
        eroded = self._collapsed(np.maximum(eroded, np.float32(0.005) * target).clip(0))
        return np.where(target > 0, np.maximum(eroded, np.float32(0.005) * target), target)


def evolve_valleys(shape: Shape, geology: Geology, base_m: float, finest: int) -> np.ndarray:
    """Return the heights above base level, at the coarse resolution or at `finest`, twice that."""
    coarse = geology.grid
    uneroded = shape.height
    rate = _Rate(uneroded, geology, coarse.at(min(_STEPS_BY_RESOLUTION)))
    terms = _coarse_terms(shape, geology)
    terms["bed_offset"] = (geology.offset_m + np.float32(base_m)) * np.float32(geology.steps_per_m)
    terms["upland"] = np.float32(rate.top_m) * coarse.resample(rate.summits)
    terms["upland"] *= 1.45 + 0.25 * geology.noise("uplands", 2500) + 0.3 * geology.rockiness
    terms["upland"] += np.float32(50)
    before = None
    for resolution, steps in _STEPS_BY_RESOLUTION.items():
        level = _Level(coarse.at(resolution), uneroded, terms, geology)
        start = level.start_from(*before) if before else level.first_start()
        eroded = level.evolve(start, steps, rate, channel_area(shape, geology, level.grid))
        before = eroded, level.target
        if resolution == finest:
            break
    return eroded
