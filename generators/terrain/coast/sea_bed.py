"""The sea bed: a shelf of mud and sand, crossed by the valleys that rivers cut at a lower sea.

The shelf is an equilibrium profile (Dean 1977) with a shelf break. With the coast's unit u, the
distance d offshore and the distance b beyond the break:

    depth = 0.075 * u^(1/3) * d^(2/3) + 0.2 * b^2 / (b + 4 u)

Each river of the land is routed on across it, in a valley that deepens with the area that it drains
and toward the break. Lengths are in metres, and heights count from sea level. Valleys cross edges
that wrap. Only the exponent 2/3 is from the literature; all else is set by eye.
"""

import numpy as np

from ...algorithms.flow.depressions import fill_depressions
from ...algorithms.flow.routing import route
from ...core import portable
from ...core.filtering import gaussian
from ...core.grid import Grid, smoothstep

_F = np.float32


def _shelf(offshore_m: np.ndarray, width_m: float, unit_m: float) -> np.ndarray:
    offshore_m = np.maximum(offshore_m, 0)
    beyond_m = np.maximum(offshore_m - _F(width_m), 0)
    depth = _F(0.075) * portable.cbrt(offshore_m * offshore_m * _F(unit_m))
    return -depth - _F(0.2) * beyond_m * beyond_m / (beyond_m + _F(4 * unit_m))


def sea_bed(
    land: np.ndarray, grid: Grid, offshore_m: np.ndarray, width_m: float, unit_m: float, seed: int
) -> np.ndarray:
    """Return the top of the sediment, given the eroded `land` and the shelf's width."""
    unit, wrap = unit_m / grid.cell_m, grid.wrap
    draped = gaussian(np.minimum(land, 0), 2 * unit, wrap, mirror=False)
    bed = np.maximum(_shelf(offshore_m, width_m, unit_m) - _F(0.04 * unit_m), draped)
    # The rivers keep to their old valleys, which the sediment has not quite hidden.
    old = np.where(land > 0, land, _F(0.7) * bed + _F(0.3) * land)
    deep_m = 0.9 * float(old.min())
    flow = route(fill_depressions(old, deep_m, wrap), deep_m, (land > 0).astype(_F), seed, wrap)
    size = smoothstep(0, 3.5, portable.log(flow.discharge * _F(1 / (50 * unit * unit)) + _F(1)))
    valleys = (gaussian(size, 0.5 * unit, wrap) + gaussian(size, 1.2 * unit, wrap)) * _F(unit)
    return bed - valleys * np.minimum(
        _F(0.12 * unit_m) - _F(0.9) * bed, _F(0.7) * (bed - _F(deep_m))
    ).clip(0)
