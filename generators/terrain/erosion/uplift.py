"""Steady-state topography, in which river incision balances uplift.

With dz/dt = 0, the stream-power law gives each cell's slope directly, so the heights follow from
one pass upstream (Tzathas et al. 2024):

    S0    = rate * u * (1 + Q)^-theta + S_min
    S     = S_c * tanh(S0 / S_c)
    z     = max(z_receiver, 0) + S * L

    u     = (uneroded / top)^0.6 * exp(0.8 H) + 1e-4     the pattern of uplift over erodibility
    theta = 0.6 + 0.2 * (1 - settings.uplift)            the concavity index
    S_c   = 0.75 * tan(talus_degrees) * (1 + H / 3)      the threshold hillslope
    S_min = 0.12 * top / sqrt(land area)

Heights count from base level, and `top` is the highest uneroded one. They and the distance L to the
receiver are in metres. Q is the rain-weighted drainage area in units of 2e-4 of the map.

The flow network depends on z, so the solution is iterated, on three ever finer grids. Each
iteration moves z 40% of the way and runs one talus pass. Every second one adjusts the dimensionless
field `rate`, so that the summits approach the uneroded ones. The first guess is low and noisy,
which makes the rivers wind.

Boundaries: cells at or below base level are outlets at their uneroded height. An outlet on the
map's edge lies at S * 0.6 * size_m, and at most at 0.5 to 0.8 of its uneroded height. Flow crosses
edges that wrap. The form of S0 is the stream-power law's; every constant is set by eye.
"""

import numpy as np
from numba import float32, uint32
from scipy import ndimage

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import OUTLET, route, step_length
from ...algorithms.noise.perlin import perlin
from ...core.grid import COARSE_RESOLUTION, Grid, blur, steepness
from ...core.jit import kernel
from ...core.seeds import derive_seed
from ...core.wrapping import Wrap
from .rock import Rock
from .settings import ErosionSettings
from .talus import relax_talus

_STEPS_BY_RESOLUTION = {65: 16, 129: 10, COARSE_RESOLUTION: 8}
# Under-relaxation: the fraction of the way to steady state per iteration. Higher values straighten
# the rivers.
_RELAXATION = 0.4
_CONCAVITY = 0.6
# The minimum channel slope, as a fraction of the land's height over its width.
_MIN_SLOPE = 0.12
# The drainage area, as a fraction of the map, at which hillslopes give way to channels.
_CHANNEL_HEAD = 2e-4
# The blur radius for summit heights as a fraction of the map's size, and their target as a fraction
# of the uneroded summits.
_SUMMIT_RADIUS, _SUMMIT_SHARE = 0.055, 1.0
# The largest factor by which the local uplift rate may differ from its geometric mean.
_MAX_RATE_FACTOR = 2.3
# A river that leaves the map reaches base level after this fraction of the map's size, so a large,
# gentle one leaves low. No outlet lies above the second fraction of its uneroded height.
_OFF_MAP_LENGTH, _MAX_OUTLET_SHARE = 0.6, 0.8
# An enclosed area below base level is kept only if it covers this fraction of the map.
_SMALLEST_SEA = 0.006


@kernel
def _integrate_upstream(
    height: np.ndarray,
    direction: np.ndarray,
    order: np.ndarray,
    steps: np.ndarray,
    rise: np.ndarray,
    outlet_height: np.ndarray,
) -> None:
    """Set each height to its receiver's plus `rise` (metres per cell), from the outlets up."""
    for index in range(order.size - 1, -1, -1):
        here = order[uint32(index)]
        heading = direction[here]
        if heading == OUTLET:
            height[here] = outlet_height[here]
        else:
            below = max(height[uint32(here + steps[heading])], float32(0))
            height[here] = below + rise[here] * step_length(heading)


def _summits(height: np.ndarray, grid: Grid, top_m: float) -> np.ndarray:
    """Return the local summit level as a fraction of `top_m`: a blurred cubic mean."""
    share = np.maximum(height, 0) * np.float32(1 / top_m)
    cubed = blur(share * share * share, _SUMMIT_RADIUS * grid.size_m, grid)
    return np.cbrt(np.maximum(cubed, np.float32(1e-9)))


def _refine(height: np.ndarray, grid: Grid, seed: int) -> np.ndarray:
    """Upsample to `grid`, with a domain warp and noise that add bends and spurs."""
    height = grid.wrap.close(height)
    place = [
        index * ((old - 1) / (new - 1))
        + 0.65 * perlin(grid, derive_seed(seed, axis), 13 * grid.cell_m, 2)
        for axis, index, old, new in zip(
            "yx", np.indices(grid.shape), height.shape, grid.closed().shape, strict=True
        )
    ]
    for axis in np.flatnonzero(grid.wrap):
        place[axis] %= height.shape[axis] - 1
    height = ndimage.map_coordinates(height, place, order=1, mode="nearest")
    spurs = perlin(grid, derive_seed(seed, "spurs"), 4 * grid.cell_m, 2)
    return height + np.float32(0.4 * grid.cell_m) * steepness(height, grid) * spurs


def _without_sinks(uneroded: np.ndarray, wrap: Wrap) -> np.ndarray:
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
    return np.where(small[waters], np.float32(0.01) * uneroded.max(), uneroded)


def solve_steady_state(
    uneroded: np.ndarray, rain: np.ndarray, coarse: Grid, settings: ErosionSettings, seed: int
) -> np.ndarray:
    """Return the steady-state heights on `coarse`, in metres above base level.

    `uneroded` also counts from base level. Only the pattern of `rain` matters, not its unit.
    """
    wrap = coarse.wrap
    uneroded = _without_sinks(uneroded, wrap)
    top_m, talus = float(uneroded.max()), np.tan(np.radians(settings.talus_degrees))
    relative_rain = rain / np.float32(max(rain.mean(), 1e-6))
    # With less uplift, valleys are cut into the existing land, so they lie lower and flatter.
    no_uplift = 1 - settings.uplift
    concavity = _CONCAVITY + 0.2 * no_uplift
    min_slope = np.float32(_MIN_SLOPE * top_m / coarse.cell_m / np.sqrt((uneroded > 0).sum()))
    height = rate = np.empty(0)
    for resolution, steps in _STEPS_BY_RESOLUTION.items():
        grid, level_seed = coarse.at(resolution), derive_seed(seed, f"uplift {resolution}")
        target = grid.resample(uneroded)
        relative_height = np.maximum(target, 0) * np.float32(1 / top_m)
        if not relative_height.any():
            continue
        if height.size:
            height, rate = _refine(height, grid, level_seed), grid.resample(rate)
        else:
            rough = np.tanh(perlin(grid, level_seed, grid.size_m / 10, 3, 0.6))
            height = 0.3 * target * (1 + 0.8 * rough)
            rate = np.full(grid.shape, 15 * top_m / grid.size_m, np.float32)
        height = np.where(target > 0, np.maximum(height, 0.01 * target), target)
        hardness = Rock(settings, grid, target, seed).hardness(height)
        uplift = relative_height ** np.float32(0.6) * np.exp(
            hardness * np.float32(0.8)
        ) + np.float32(1e-4)
        repose = np.float32(0.75 * talus) * (1 + hardness / 3)
        runoff = grid.resample(relative_rain) * np.float32(1 / _CHANNEL_HEAD / target.size)
        max_outlet_height = np.minimum(
            target, np.float32(_MAX_OUTLET_SHARE - 0.3 * no_uplift) * target
        )
        target_summits = np.float32(_SUMMIT_SHARE - 0.45 * no_uplift) * _summits(
            target, grid, top_m
        )
        for step in range(steps):
            steady = fill_depressions(height, 0, wrap)
            flow = route(steady, 0, runoff, seed, wrap)
            slope = rate * uplift * (1 + flow.discharge) ** np.float32(-concavity) + min_slope
            rise = np.float32(grid.cell_m) * repose * np.tanh(slope / repose)
            outlet_height = np.minimum(
                max_outlet_height, rise * np.float32(_OFF_MAP_LENGTH * resolution)
            )
            _integrate_upstream(steady.ravel(), *flow.paths, rise.ravel(), outlet_height.ravel())
            height += np.float32(_RELAXATION) * (steady - height)
            height = relax_talus(height, grid.cell_m, repose, 1, np.full_like(height, 0.2), wrap)
            if step % 2:
                log_rate = np.log(rate) + 0.6 * np.log(
                    target_summits / _summits(height, grid, top_m)
                )
                mean, log_range = (
                    float(np.average(log_rate, weights=relative_height)),
                    np.log(_MAX_RATE_FACTOR),
                )
                # Cap the rate. Where the threshold slope keeps summits below their target, it would
                # grow without bound and leave bare pyramids.
                mean = min(mean, np.log(12 * talus))
                rate = np.exp(log_rate.clip(mean - log_range, mean + log_range), dtype=np.float32)
    return height
