"""Grows mountains in which rivers cut as fast as the land rises.

In that balance the stream-power law gives every slope outright, so heights follow from one walk
upstream (Tzathas et al. 2024). The shape sets the pattern of uplift, and its rate is tuned until
the summits reach the shape's. Rivers start on a rough, low plain, which is what makes them wind.
"""

import numpy as np
from numba import float32, uint32
from scipy import ndimage

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import OUTLET, route, step_length
from ...algorithms.noise.perlin import perlin
from ...core.grid import COARSE_RESOLUTION, Grid, blur, steepness
from ...core.jit import kernel
from ...core.seeds import derive
from ...core.wrapping import Wrap
from .rock import Rock
from .settings import ErosionSettings
from .talus import relax_talus

_STEPS_BY_RESOLUTION = {65: 16, 129: 10, COARSE_RESOLUTION: 8}
# How far a step moves the land toward balance. Rivers that move faster straighten out.
_PACE = 0.4
_CONCAVITY = 0.6
# Even the largest river needs this slope to carry its load, as the land's height over width.
_LEAST_SLOPE = 0.12
# The share of the map that must drain through a place before a stream flattens it.
_CHANNEL_HEAD = 2e-4
# Summits are compared over this share of the map's width, and settle at this share of the shape.
_SUMMIT_REACH, _SUMMIT_SHARE = 0.055, 1.0
# The most that uplift may differ from its mean rate, to make one district match the shape.
_LOCAL_FREEDOM = 2.3
# A river that leaves the map runs on for this share of its width, so a large one leaves low.
# The smallest leave at a share of the shape's height.
_RUN_BEYOND, _EXIT_SHARE = 0.6, 0.8
# An inland water must cover this share of the map to last as a sea.
_SMALLEST_SEA = 0.006


@kernel
def _climb(
    height: np.ndarray,
    direction: np.ndarray,
    order: np.ndarray,
    steps: np.ndarray,
    rise: np.ndarray,
    exits: np.ndarray,
) -> None:
    for index in range(order.size - 1, -1, -1):
        here = order[uint32(index)]
        heading = direction[here]
        if heading == OUTLET:
            height[here] = exits[here]
        else:
            below = max(height[uint32(here + steps[heading])], float32(0))
            height[here] = below + rise[here] * step_length(heading)


def _summits(height: np.ndarray, grid: Grid, top_m: float) -> np.ndarray:
    share = np.maximum(height, 0) * np.float32(1 / top_m)
    cubed = blur(share * share * share, _SUMMIT_REACH * grid.size_m, grid)
    return np.cbrt(np.maximum(cubed, np.float32(1e-9)))


def _refine(height: np.ndarray, grid: Grid, seed: int) -> np.ndarray:
    """Return land on a finer grid, with bends and spurs that the coarser one had no room for."""
    height = grid.wrap.close(height)
    place = [
        index * ((old - 1) / (new - 1))
        + 0.65 * perlin(grid, derive(seed, axis), 13 * grid.cell_m, 2)
        for axis, index, old, new in zip(
            "yx", np.indices(grid.shape), height.shape, grid.closed().shape, strict=True
        )
    ]
    for axis in np.flatnonzero(grid.wrap):
        place[axis] %= height.shape[axis] - 1
    height = ndimage.map_coordinates(height, place, order=1, mode="nearest")
    spurs = perlin(grid, derive(seed, "spurs"), 4 * grid.cell_m, 2)
    return height + np.float32(0.4 * grid.cell_m) * steepness(height, grid) * spurs


def _without_sinks(shape: np.ndarray, wrap: Wrap) -> np.ndarray:
    """Lift small inland hollows above the base level. They would draw rivers in, and silt up."""
    waters, _ = wrap.label(shape <= 0)
    sizes = np.bincount(waters.ravel())
    small = sizes < _SMALLEST_SEA * shape.size
    small[0] = sizes[0] = 0
    for lines, wraps in zip((waters, waters.T), wrap, strict=True):
        if not wraps:
            small[lines[[0, -1]]] = False
    if all(wrap):
        small[sizes.argmax()] = False
    return np.where(small[waters], np.float32(0.01) * shape.max(), shape)


def solve_steady_state(
    shape: np.ndarray, rain: np.ndarray, coarse: Grid, settings: ErosionSettings, seed: int
) -> np.ndarray:
    """Return mature land. Heights count from the base level, and what lies below it stays."""
    wrap = coarse.wrap
    shape = _without_sinks(shape, wrap)
    top_m, talus = float(shape.max()), np.tan(np.radians(settings.talus_degrees))
    wetness = rain / np.float32(max(rain.mean(), 1e-6))
    # Valleys that are sunk into the land, and do not rise with it, lie lower and flatter.
    sunk = 1 - settings.uplift
    concavity = _CONCAVITY + 0.2 * sunk
    least_slope = np.float32(_LEAST_SLOPE * top_m / coarse.cell_m / np.sqrt((shape > 0).sum()))
    height = rate = np.empty(0)
    for resolution, steps in _STEPS_BY_RESOLUTION.items():
        grid, level_seed = coarse.at(resolution), derive(seed, f"uplift {resolution}")
        target = grid.resample(shape)
        share = np.maximum(target, 0) * np.float32(1 / top_m)
        if not share.any():
            continue
        if height.size:
            height, rate = _refine(height, grid, level_seed), grid.resample(rate)
        else:
            rough = np.tanh(perlin(grid, level_seed, grid.size_m / 10, 3, 0.6))
            height = 0.3 * target * (1 + 0.8 * rough)
            rate = np.full(grid.shape, 15 * top_m / grid.size_m, np.float32)
        height = np.where(target > 0, np.maximum(height, 0.01 * target), target)
        hardness = Rock(settings, grid, target, seed).hardness(height)
        uplift = share ** np.float32(0.6) * np.exp(hardness * np.float32(0.8)) + np.float32(1e-4)
        repose = np.float32(0.75 * talus) * (1 + hardness / 3)
        runoff = grid.resample(wetness) * np.float32(1 / _CHANNEL_HEAD / target.size)
        highest_exits = np.minimum(target, np.float32(_EXIT_SHARE - 0.3 * sunk) * target)
        wanted = np.float32(_SUMMIT_SHARE - 0.45 * sunk) * _summits(target, grid, top_m)
        for step in range(steps):
            balanced = fill_depressions(height, 0, wrap)
            flow = route(balanced, 0, runoff, seed, wrap)
            slope = rate * uplift * (1 + flow.discharge) ** np.float32(-concavity) + least_slope
            rise = np.float32(grid.cell_m) * repose * np.tanh(slope / repose)
            exits = np.minimum(highest_exits, rise * np.float32(_RUN_BEYOND * resolution))
            _climb(balanced.ravel(), *flow.paths, rise.ravel(), exits.ravel())
            height += np.float32(_PACE) * (balanced - height)
            height = relax_talus(height, grid.cell_m, repose, 1, np.full_like(height, 0.2), wrap)
            if step % 2:
                growth = np.log(rate) + 0.6 * np.log(wanted / _summits(height, grid, top_m))
                mean, freedom = float(np.average(growth, weights=share)), np.log(_LOCAL_FREEDOM)
                # Land that talus keeps below its shape would otherwise turn into bare pyramids.
                mean = min(mean, np.log(12 * talus))
                rate = np.exp(growth.clip(mean - freedom, mean + freedom), dtype=np.float32)
    return height
