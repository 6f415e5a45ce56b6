"""The steady thickness of flowing ice, in the shallow-ice approximation (Hutter 1983).

    div q = b
    q     = -(c H^5 S^2 + k H max(S - 0.6, 0) / S) grad s,    s = bed + H,  S = |grad s|

H is the thickness and s the surface in metres, b the yearly gain of ice in metres, and q the flux
in square metres a year. The first term is Glen's flow law. The second, set by eye, stands for the
avalanches that keep ice off slopes of over 31 degrees. Each face takes H from the higher of its two
cells, so no ice flows out of bare rock.

Gauss-Seidel sweeps relax H, first on grids of larger cells. Ice flows off an edge that does not
wrap, and ends wherever b is very negative.
"""

import numpy as np
from numba import float32

from ...core.filtering import resample
from ...core.grid import Grid
from ...core.jit import kernel, leaf_kernel

_AVALANCHE_SLOPE, _AVALANCHE_RATE = 0.6, 12
# The slope on which a flux of `flux` has the thickness `thickness_m`.
_USUAL_SLOPE = 0.15
# How many times wider each grid's cells are than the last one's, and its sweeps.
_LEVELS = ((4, 160), (2, 72), (1, 36))
# The cells by which the land is continued beyond an edge that does not wrap.
_APRON = 5


@leaf_kernel
def _face(
    rise: float, across: float, own: float, other: float, per_cell: float
) -> tuple[float, float]:
    """Return the inflow from a neighbour whose surface is `rise` higher, and its stiffness.

    The stiffness is about how fast that inflow falls as the cell's own ice thickens.
    """
    ice, along = other if rise > 0 else own, rise * per_cell
    across *= float32(0.25) * per_cell
    squared = along * along + across * across
    creep = ice * ice * ice * ice * squared * float32(1 / _USUAL_SLOPE**3)
    steep = np.sqrt(squared) + float32(1e-9)
    slide = float32(_AVALANCHE_RATE) * max(steep - float32(_AVALANCHE_SLOPE), float32(0)) / steep
    spread = (float32(2.2) * creep + float32(_AVALANCHE_RATE) * (slide > 0)) * ice * per_cell
    carried = (float32(5) * creep + slide) * max(-along, float32(0))
    return (creep + slide) * ice * along, spread + carried


@kernel
def _relax(
    ice: np.ndarray, bed: np.ndarray, gain: np.ndarray, per_cell: float, sweeps: int, wraps: tuple
) -> None:
    """Relax `ice` in place. Its outermost samples are a frame, which is bare unless it wraps."""
    rows, columns = ice.shape
    top, near = bed + ice, np.zeros(ice.shape, np.bool_)
    for sweep in range(sweeps):
        for maps in (ice, top):
            if wraps[0]:
                maps[0], maps[-1] = maps[-2], maps[1]
            if wraps[1]:
                maps[:, 0], maps[:, -1] = maps[:, -2], maps[:, 1]
        if sweep % 4 == 0:
            for y in range(1, rows - 1):
                for x in range(1, columns - 1):
                    around = ice[y, x - 1] + ice[y, x + 1] + ice[y - 1, x] + ice[y + 1, x]
                    near[y, x] = (around + ice[y, x] > 0) | (gain[y, x] > 0)
        # Neighbours take turns, like the colours of a chessboard, so no direction is favoured.
        for colour in range(2):
            for y in range(1, rows - 1):
                s, h, n, own = top[y - 1], top[y], top[y + 1], ice[y]
                for x in range(1 + (y + colour) % 2, columns - 1, 2):
                    if not near[y, x]:
                        continue
                    z, mine, up, right = h[x], own[x], n[x] - s[x], h[x + 1] - h[x - 1]
                    a, p = _face(h[x - 1] - z, up + n[x - 1] - s[x - 1], mine, own[x - 1], per_cell)
                    b, q = _face(h[x + 1] - z, up + n[x + 1] - s[x + 1], mine, own[x + 1], per_cell)
                    c, r = _face(
                        s[x] - z, right + s[x + 1] - s[x - 1], mine, ice[y - 1, x], per_cell
                    )
                    d, t = _face(
                        n[x] - z, right + n[x + 1] - n[x - 1], mine, ice[y + 1, x], per_cell
                    )
                    step = (a + b + c + d + gain[y, x]) / (p + q + r + t + float32(1e-9))
                    step = min(max(float32(1.3) * step, float32(-0.05)), float32(0.05))
                    own[x] = max(mine + step, float32(0))
                    h[x] = bed[y, x] + own[x]


def _framed(values: np.ndarray, grid: Grid) -> np.ndarray:
    widths = [(0, 0) if wraps else (_APRON,) * 2 for wraps in grid.wrap]
    return grid.wrap.pad(np.pad(values, widths, mode="edge"), 1, mode="edge")


def steady_ice(
    bed: np.ndarray, gain: np.ndarray, grid: Grid, thickness_m: float, flux: float
) -> np.ndarray:
    """Return the ice's thickness in metres. `bed` and `gain` lie on `grid`, which is a coarse one.

    A `flux`, in square metres a year, is `thickness_m` deep at 8.5 degrees.
    """
    ice = np.zeros(grid.shape, np.float32)
    inside = tuple(slice(1, -1) if e else slice(1 + _APRON, -1 - _APRON) for e in grid.wrap)
    for wider, sweeps in _LEVELS:
        level = grid.at((grid.resolution - 1) // wider + 1)
        # In units of the thickness and of the flux.
        ice, floor, supply = (
            _framed(resample(each, level.shape, grid.wrap) * np.float32(scale), level)
            for each, scale in ((ice, 1), (bed, 1 / thickness_m), (gain, level.cell_m / flux))
        )
        for lines, wraps in zip((ice, ice.T), grid.wrap, strict=True):
            lines[[0, -1]] *= wraps
        _relax(ice, floor, supply, np.float32(thickness_m / level.cell_m), sweeps, tuple(grid.wrap))
        ice = ice[inside]
    return ice * np.float32(thickness_m)
