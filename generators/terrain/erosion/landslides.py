"""Landslides: a scarp where a hillside has sunk, and below it a hummocky tongue.

Slides lie on steep ground, mostly in soft rock, and most are small. Within an ellipse of the
half-width R that is drawn out downhill, with t from -1 at its head to 1 at its toe:

    dz = 0.22 R * slope * (t - 0.15) * freshness

So a slide about conserves its mass. Old slides have softer edges. They cross edges that wrap. All
constants are set by eye.
"""

import numpy as np

from ...core import portable
from ...core.filtering import gaussian
from ...core.grid import Grid, gradient, smoothstep
from ...core.jit import kernel
from ...core.seeds import derive_seed
from ...core.wrapping import index_range
from ..geology.rock import Geology

# The smallest and the largest half-width, and the area for each place that may have slid.
_SMALLEST_M, _LARGEST_M, _AREA_M2 = 26, 330, 60e3
_FEWEST_CELLS = 4.5
_F = np.float32


@kernel
def _stamp(
    slides: np.ndarray,
    ragged: np.ndarray,
    change: np.ndarray,
    debris: np.ndarray,
    wrap_y: bool,
    wrap_x: bool,
) -> None:
    """Each row holds y, x, the way downhill, the half-width and length, the depth and the edge."""
    rows, columns = change.shape
    for y0, x0, north, east, half, long, depth, edge in slides:
        for y in index_range(y0, y0, 1.4 * long, rows, wrap_y):
            for x in index_range(x0, x0, 1.4 * long, columns, wrap_x):
                row, column = y % rows, x % columns
                t = ((y - y0) * north + (x - x0) * east) / long
                across = ((y - y0) * east - (x - x0) * north) / (half * (1 - 0.2 * min(t, 1.0)))
                within = (
                    1 - np.sqrt(t * t + across * across) + ragged[row, column] / max(half, 12.0)
                )
                inside = min(max(within * half / (edge * (1 + max(t, 0.0))), 0.0), 1.0)
                inside *= inside * (3 - 2 * inside)
                change[row, column] += inside * depth * (t - 0.15)
                debris[row, column] = max(
                    debris[row, column], inside * min(1 + t, 1.0) / np.sqrt(edge)
                )


def slide_hillsides(
    height: np.ndarray, grid: Grid, geology: Geology
) -> tuple[np.ndarray, np.ndarray]:
    """Return the change of height, and the cover of debris from 0 to 1."""
    random, coarse = np.random.default_rng(derive_seed(geology.seed, "slides")), geology.grid
    count = min(int(grid.width_m * grid.length_m / _AREA_M2), 6000)
    y, x, chance, size, stretch, age = random.random((6, count))
    at = (y * coarse.rows).astype(int), (x * coarse.columns).astype(int)
    smooth = gaussian(
        coarse.resample(height), max(30 / coarse.cell_m, 0.5), grid.wrap, mirror=False
    )
    north, east = (-each[at].astype(float) for each in gradient(smooth, coarse))
    slope = portable.hypot(north, east) + 1e-9
    prone = smoothstep(-0.8, 1.6, geology.noise("slides", 1500) - geology.district)[at]
    half = np.minimum(_SMALLEST_M * portable.power(size + 1e-9, -0.6), _LARGEST_M) / grid.cell_m
    depth_m = 0.22 * half * grid.cell_m * np.minimum(slope, 0.6) * (1 - 0.5 * age)
    slides = np.column_stack(
        [
            y * grid.rows,
            x * grid.columns,
            north / slope,
            east / slope,
            half,
            half * (1.1 + stretch),
            depth_m / np.sqrt(np.maximum(half * grid.cell_m / 60, 1)),
            1.3 + half * (0.08 + 0.4 * age * age),
        ]
    )
    slid = (chance < (0.1 + 0.8 * prone) * smoothstep(0.2, 0.45, slope)) & (half > _FEWEST_CELLS)
    change, debris = np.zeros((2, *grid.shape), _F)
    if slid.any():
        ragged = geology.noise("scarps", 16 * grid.cell_m, 2, grid=grid)
        _stamp(slides[slid], _F(1.8) * ragged.clip(-2.2, 2.2), change, debris, *grid.wrap)
        hummocks = abs(geology.noise("hummocks", 9 * grid.cell_m, 2, grid=grid)) - _F(0.8)
        change += _F(0.4 * min(grid.cell_m, 10)) * debris * hummocks
    return change, debris
