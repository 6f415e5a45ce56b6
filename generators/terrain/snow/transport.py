"""What moves snow and what shields it: wind, avalanches, and the shadows of the land.

    drift = fall * clip(0.55 upwind + 0.1 downwind - 0.8 crest, -0.9, 1.2)
    shade = 0.45 * (1 - (sun on the slope) / (sun on open, level ground))

`upwind` and `downwind` are the steepest rises of the ground within 100 m (Winstral et al. 2002),
and `crest` is how far a sample stands above those around it, in cells. The sun has three places,
those of a spring morning, noon and afternoon, and ridges hide it.

Snow that a slope cannot hold goes to its lower neighbours by the fourth power of their slopes, from
the top of the map down, so its mass is kept. It leaves over no edge, and crosses those that wrap.
All constants are set by eye.
"""

import numpy as np
from numba import float32

from ...algorithms.flow.routing import STEP_X, STEP_Y
from ...core import portable
from ...core.grid import Grid, gradient, smoothstep
from ...core.jit import kernel
from ...core.stage import Arrays
from ..detail.stencils import softened
from .pack import STEPS, Winter, coldness, felt_slope, holding, is_too_warm, melt, snowfall

_F = np.float32
# The distances at which the ground is searched for shelter and for shadows.
_WIND_M, _SHADOW_M = (15, 40, 100), (30, 90, 220, 500)
_FARTHEST_CELLS = 48


@kernel
def _steepest_rise(
    framed: np.ndarray, steps: np.ndarray, runs: np.ndarray, out: np.ndarray
) -> None:
    for y in range(len(out)):
        here, line = framed[y + _FARTHEST_CELLS, _FARTHEST_CELLS:], out[y]
        for step in range(len(steps)):
            there, per_run = framed[y + steps[step, 0], steps[step, 1] :], float32(1) / runs[step]
            for x in range(line.size):
                line[x] = max(line[x], (there[x] - here[x]) * per_run)


def _horizon(
    framed: np.ndarray, grid: Grid, east: float, north: float, distances_m: tuple[int, ...]
) -> np.ndarray:
    """Return the steepest rise of the ground in a direction, as rise over run."""
    cells = (np.array(distances_m) / grid.cell_m).clip(1, _FARTHEST_CELLS)
    steps = np.rint(cells[:, None] * (north, east)).astype(np.int64)
    runs = (np.sqrt(np.square(steps).sum(axis=1)) * grid.cell_m).astype(_F)
    _steepest_rise(framed, steps + _FARTHEST_CELLS, runs, out := np.full(grid.shape, -9, _F))
    return out


def _suns(winter: Winter) -> list[tuple[float, float, float]]:
    """Return the sun's directions (east, north) and the tangents of its heights."""
    latitude = winter.latitude_degrees
    noon, south = min(max(92 - abs(latitude), 20), 80), -1 if latitude >= 0 else 1
    high, low = (float(portable.tan(np.radians(each * noon))) for each in (1, 0.68))
    return [(0.8, 0.6 * south, low), (0, south, high), (-0.8, 0.6 * south, low)]


def shade_of(
    winter: Winter, north: np.ndarray, east: np.ndarray, horizons: list[np.ndarray] | None = None
) -> np.ndarray:
    """Return the share of the melt that ground with these rises is spared. It may be negative."""
    total = np.zeros_like(north)
    for number, (x, y, height) in enumerate(_suns(winter)):
        direct = np.maximum(1 - _F(x / height) * east - _F(y / height) * north, 0)
        if horizons:
            direct *= smoothstep(1.2 * height, 0.7 * height, horizons[number])
        total += direct
    return _F(0.45 * winter.shade) * (1 - total * _F(1 / 3))


@kernel
def _slide(
    snow: np.ndarray, held: np.ndarray, level: np.ndarray, order: np.ndarray, wraps: tuple
) -> None:
    rows, columns = snow.shape
    flat, shares, cells = snow.ravel(), np.empty(8, np.float32), np.empty(8, np.int64)
    limits, levels = held.ravel(), level.ravel()
    for cell in order:
        excess = flat[cell] - limits[cell]
        if excess <= 0:
            continue
        total = float32(0)
        for heading in range(8):
            y, x = cell // columns + STEP_Y[heading], cell % columns + STEP_X[heading]
            y = y % rows if wraps[0] else min(max(y, 0), rows - 1)
            x = x % columns if wraps[1] else min(max(x, 0), columns - 1)
            cells[heading] = y * columns + x
            drop = max(float32(levels[cells[heading]]) - float32(levels[cell]), float32(0))
            squared = drop * drop * float32(1 if heading < 4 else 0.5)
            shares[heading] = squared * squared
            total += shares[heading]
        if total > 0:
            for heading in range(8):
                flat[cells[heading]] += excess * (shares[heading] / total)


def slid(snow: np.ndarray, held: np.ndarray, height: np.ndarray, grid: Grid) -> np.ndarray:
    """Return all the snow that reaches each sample. Up to `held` of that stays there."""
    # Steps down from the summit. Short whole numbers sort several times faster than heights.
    top_m = float(height.max())
    level = ((_F(top_m) - height) * _F(65_000 / (top_m - float(height.min()) + 1e-3))).astype("u2")
    reached = np.array(snow, _F, order="C")
    order = np.argsort(level.ravel(), kind="stable")
    _slide(reached, np.ascontiguousarray(held), level, order, tuple(grid.wrap))
    return reached


def _drifted(winter: Winter, framed: np.ndarray, height: np.ndarray, grid: Grid) -> np.ndarray:
    """Return the share of the fall that the wind adds, or takes away."""
    east, north = winter.downwind
    upwind, downwind = (_horizon(framed, grid, way * east, way * north, _WIND_M) for way in (-1, 1))
    crest = height - grid.wrap.around(lambda each: softened(each, 1, 2), height, reach=3)
    shelter = _F(0.55) * upwind.clip(-0.5, 0.5) + _F(0.1) * downwind.clip(-0.5, 0.5)
    share = _F(winter.drift) * (shelter - crest * _F(0.8 / grid.cell_m))
    return share.clip(-0.9, 1.2)


def transport(winter: Winter, grid: Grid, arrays: Arrays) -> dict[str, np.ndarray]:
    """Return `base.snow_gain` and `base.shade`, or nothing if no snow lasts."""
    if is_too_warm(winter, arrays):
        return {}
    height, cold = arrays["height"], coldness(winter, arrays)
    framed = grid.wrap.pad(height, _FARTHEST_CELLS, mode="edge")
    fallen = snowfall(winter, cold, arrays)
    blown = fallen * (1 + _drifted(winter, framed, height, grid))
    reached = slid(blown, holding(winter, felt_slope(winter, grid.cell_m, arrays)), height, grid)
    gain = blown - fallen + _F(winter.avalanches) * (reached - blown)
    horizons = [_horizon(framed, grid, east, north, _SHADOW_M) for east, north, _ in _suns(winter)]
    shade = shade_of(winter, *gradient(height, grid), horizons)
    if not (fallen + gain > melt(cold, shade)).any():
        return {}
    # Shade matters only where there is snow, and zeros take no room in a file.
    shade *= fallen + gain > 0.2
    return {
        name: np.rint(values * _F(STEPS)).clip(-127, 127).astype(np.int8)
        for name, values in (("base.snow_gain", gain), ("base.shade", shade))
    }
