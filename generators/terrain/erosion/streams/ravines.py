"""Ravines: the smallest channels, which lead from a hillside down to its stream.

Water is routed over the weathered ground, so each ravine runs on unbroken. With the drained area A,
the area A_h of a channel's head and the slope S:

    depth = 4.4 cells * gullies * smoothstep(0, 3.5, ln(A / A_h)) * smoothstep(0.1, 0.6, S)

That is spread into a V some five cells wide, and only some hillsides have any. Pits that the
weathering has left silt up. Flow crosses edges that wrap. All constants are set by eye.
"""

import numpy as np

from ....algorithms.flow.depressions import fill_depressions
from ....algorithms.flow.routing import route
from ....core import portable
from ....core.filtering import gaussian
from ....core.grid import Grid, smoothstep, steepness
from ...geology.rock import Geology

_HEAD_CELLS = 30
# Ravines are no larger on a coarser grid than this.
_LARGEST_CELL_M = 20
# A pit silts up, but for a tarn where it is deeper than the first of these.
_SILT_M, _DEEPEST_TARN_M = 4, 5
_F = np.float32


def cut_ravines(
    height: np.ndarray,
    grid: Grid,
    geology: Geology,
    base_m: float,
    free: np.ndarray,
    tarns: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the heights with ravines, and the depth of silt in the pits.

    The land changes where `free` is 1. Deep pits keep some water where `tarns` is above 0.
    """
    filled, wrap = fill_depressions(height, base_m, grid.wrap), grid.wrap
    cells = route(filled, base_m, np.ones_like(height), geology.seed, wrap).discharge
    head = _F(0.8) * geology.noise("ravine heads", 60 * grid.cell_m) + _F(portable.log(_HEAD_CELLS))
    prone = smoothstep(
        -1.5, 1.5, geology.noise("ravines", 50 * grid.cell_m) + geology.rockiness - _F(0.5)
    )
    cut = smoothstep(0, 3.5, portable.log(cells) - grid.resample(head)) * grid.resample(prone)
    cut *= smoothstep(0.1, 0.6, steepness(gaussian(height, 2, wrap), grid))
    cut = _F(0.3) * gaussian(cut, 0.7, wrap) + _F(0.7) * gaussian(cut, 1.8, wrap)
    depth_m = 4.4 * geology.settings.gullies * min(grid.cell_m, _LARGEST_CELL_M)
    # Across a valley floor, a stream winds in a shallow bed of its own.
    brook = gaussian(smoothstep(500, 4000, cells), 0.7, wrap) * _F(min(0.5 * grid.cell_m, 2.5))
    pits = filled - height
    silt = free * (pits - (_F(0.5) * (pits - _F(_SILT_M))).clip(0, _DEEPEST_TARN_M) * (tarns > 0))
    cut = free * (_F(depth_m) * cut + brook) * smoothstep(_SILT_M, 0, pits)
    return height + silt - cut, silt
