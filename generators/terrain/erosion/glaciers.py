"""Glaciers grind valleys into troughs with a parabola's cross-section (Harbor 1992).

Snow above the snow line flows down the rivers' courses and melts below it. The more ice passes,
the wider and deeper its trough, so side valleys hang above the main one, and a basin is left
behind the snout.
"""

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import route
from ...core.grid import Grid, blur
from .cones import cone_envelope

# The share of the map whose snow makes the smallest glacier.
_SMALLEST = 4e-4
# Ice melts this many times as fast as it gathers, along the whole width of a glacier.
_MELT = 4


def carve_troughs(
    height: np.ndarray,
    grid: Grid,
    base_m: float,
    rain_m: np.ndarray,
    snow_line: float,
    amount: float,
    seed: int,
) -> np.ndarray:
    """Return the land after an ice age. `snow_line` is a share of the relief above `base_m`."""
    relief_m = max(float(height.max()) - base_m, 1e-3)
    filled = fill_depressions(height, base_m, grid.wrap)
    balance = np.tanh(5 * ((filled - np.float32(base_m)) / np.float32(relief_m) - snow_line))
    ice = np.where(balance > 0, rain_m, _MELT) * balance / (_SMALLEST * height.size)
    ice = route(filled, base_m, ice, seed, grid.wrap).accumulate(ice)
    size = np.maximum(ice, 1) ** 0.3
    depth_m = amount * 0.03 * relief_m * (size - 0.8)
    half_width_m = (0.4 + 0.6 * amount) * 0.0095 * grid.size_m * size
    # Ice is too stiff to follow each step of a river's bed.
    floor = np.minimum(filled, blur(filled, 2 * grid.cell_m, grid)) - depth_m
    floor = np.where(ice > 1, floor, height.max())
    troughs = -cone_envelope(-height, -floor, 0, 0, 0.45 * grid.cell_m**2 / half_width_m, grid.wrap)
    return height + blur(troughs - height, 0.6 * grid.cell_m, grid)
