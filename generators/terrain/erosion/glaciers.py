"""Glacial troughs with a parabolic cross-section (Harbor 1992).

Ice dynamics are not simulated. A mass balance is accumulated along the river network, and a
paraboloid is carved around each cell with an ice flux I > 1:

    b     = tanh(5 * ((z - base) / relief - snow_line))
    I     = sum upstream of b * (rain if b > 0 else 4) / (4e-4 * number of cells)
    depth = 0.022 * amount * relief * (I^0.3 - 0.8)
    W     = 0.0065 * (0.4 + 0.6 amount) * size_m * I^0.3
    z'    = min(z, valley floor - depth + 0.45 r^2 / W)

Rain is in metres a year, and the distance r and all other lengths are in metres. The sum never
falls below 0. More ice cuts deeper, which leaves hanging valleys, and a basin behind the snout.

Boundaries: ice ends at base level and at the map's edge, and crosses edges that wrap. A trough may
reach below base level. Only the parabola is from the literature; all constants are set by eye.
"""

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import route
from ...core import portable
from ...core.grid import Grid, blur, smoothstep
from .cones import cone_envelope

# The accumulation area of the smallest glacier, as a fraction of the map.
_MIN_ACCUMULATION_AREA = 4e-4
# The greatest ablation, in metres a year. It is high because ice is routed along one line of cells,
# but melts over a glacier's whole width.
_ABLATION_M = 4


def carve_troughs(
    height: np.ndarray,
    grid: Grid,
    base_m: float,
    rain_m: np.ndarray,
    snow_line: float,
    amount: float,
    seed: int,
) -> np.ndarray:
    """Return the heights after glaciation.

    `snow_line` is a fraction of the relief above `base_m`, and `amount` runs from 0 to 1.
    """
    relief_m = max(float(height.max()) - base_m, 1e-3)
    filled = fill_depressions(height, base_m, grid.wrap)
    balance = portable.tanh(5 * ((filled - np.float32(base_m)) / np.float32(relief_m) - snow_line))
    ice_flux = (
        np.where(balance > 0, rain_m, _ABLATION_M)
        * balance
        / (_MIN_ACCUMULATION_AREA * height.size)
    )
    ice_flux = route(filled, base_m, ice_flux, seed, grid.wrap).accumulate(ice_flux)
    size = portable.power(np.maximum(ice_flux, 1), 0.3)
    depth_m = amount * 0.022 * relief_m * (size - 0.8)
    half_width_m = (0.4 + 0.6 * amount) * 0.0065 * grid.size_m * size
    # Smooth the long profile, since ice does not follow each step of a river's bed.
    floor = np.minimum(filled, blur(filled, grid.size_m / 128, grid)) - depth_m
    floor = np.where(ice_flux > 1, floor, height.max())
    troughs = -cone_envelope(-height, -floor, 0, 0, 0.45 * grid.cell_m**2 / half_width_m, grid.wrap)
    # Smooth the trough itself, so that none of the old ground's creases show through.
    inside = smoothstep(0, 0.3 * grid.cell_m, blur(height - troughs, grid.cell_m, grid))
    return np.minimum(height, height + inside * (blur(troughs, 1.2 * grid.cell_m, grid) - height))
