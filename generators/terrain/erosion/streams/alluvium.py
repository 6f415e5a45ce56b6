"""River deposits: valley floors, fans, terraces and deltas.

A graded river has just the slope that carries its load, and a larger river needs less (Mackin
1948). Going upstream, with the drained area A, the bed's own slope S and the distance L:

    S_g   = 0.075 * (A / 10 ha)^-0.38                    the graded slope
    fill  = 7 m * load * (A / 1 km^2)^0.3                less where the bed is far steeper than S_g
    level = max(bed + fill, level_receiver + L * min(S_g, S))

Each node spreads a cone (cones.py) from that level, which falls a little more steeply than both S_g
and the bed downstream. So a large river lays a floor that meets its walls at a line, and a side
stream a fan. Larger rivers then cut a terrace and a flood plain into their fill, along two lines
that swing across it.

Boundaries: a mouth is raised above the shore, so that its cone is a delta. There is no sediment
budget. Only the idea of grade is from the literature, and all constants are set by eye.
"""

import numpy as np
from scipy import ndimage

from ....algorithms.noise.perlin import perlin
from ....core import portable
from ....core.grid import Grid, smoothstep
from ....core.jit import kernel
from ....core.seeds import derive_seed
from ..valleys.cones import cone_envelope
from .channels import Channels, keep_falling

# The drained areas from which a stream carries sediment, and from which it has a flood plain.
_SMALLEST_M2, _PLAIN_M2 = 1.5e4, 2.5e5
_BANK_SLOPE = 0.4
# How fast, per metre upstream, a steep reach ceases to keep the bed clear.
_FORGETTING = 4e-4


@kernel
def _aggrade(
    bed: np.ndarray,
    receiver: np.ndarray,
    run: np.ndarray,
    graded: np.ndarray,
    fill: np.ndarray,
    delta: np.ndarray,
    shore: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each node's alluvial level, and the steepest slope just downstream of it."""
    level, slope, steepest = bed.copy(), np.zeros(bed.size), np.zeros(bed.size)
    for n in range(bed.size - 1, -1, -1):
        below = receiver[n]
        own = max(bed[n] - bed[below], 0.0) / max(run[n], 1e-9)
        slope[n] = slope[below] + 0.3 * (own - slope[below])
        # Nothing settles just above a step, whence it would spill down the slope.
        steepest[n] = max(slope[n], steepest[below] - run[n] * _FORGETTING)
        if bed[n] < shore:
            # A delta builds out over the sea bed, however steep that is.
            slope[n] = steepest[n] = 0
            continue
        level[n] += fill[n] * max(1 - steepest[n] / (2.5 * graded[n]), 0.0)
        if bed[below] < shore:
            level[n], steepest[n] = max(level[n], shore + delta[n]), 0
        elif below != n:
            # A side stream drops its load where it reaches the floor of a larger one.
            rise = graded[n] if fill[below] > 1.4 * fill[n] else min(graded[n], slope[n])
            backed = min(level[below] + run[n] * rise, bed[n] + 1.5 * fill[below])
            level[n] = max(level[n], backed, level[below])
    return level, steepest


def _spread(
    height: np.ndarray, grid: Grid, starts: np.ndarray, ends: np.ndarray, bend: float
) -> np.ndarray:
    """Raise cones along segments, whose ends are rows of y, x, level, slope and reach in metres."""
    points = np.vstack([starts + t * (ends - starts) * (1, 1, 1, 0, 0) for t in (0, 1 / 3, 2 / 3)])
    points = points[np.argsort(points[:, 2], kind="stable")]
    y, x = grid.nearest(points[:, :2].T)
    apex, fall, reach = np.full((3, *grid.shape), height.min(), np.float32)
    apex[y, x], fall[y, x] = points[:, 2], points[:, 3] * grid.cell_m
    reach[y, x] = points[:, 4] / grid.cell_m
    return cone_envelope(height, apex, fall, reach, bend * grid.cell_m * grid.cell_m, grid.wrap)


def lay_alluvium(
    height: np.ndarray,
    grid: Grid,
    channels: Channels,
    bed: np.ndarray,
    load: np.ndarray,
    shore_m: float,
    seed: int,
) -> np.ndarray:
    """Return the heights with alluvium on them, which are nowhere lower than before.

    `bed` is each node's height, and `load` its supply of sediment, about 1 in hill country.
    """
    area = channels.area
    size = portable.power(area * 1e-6, 0.3)
    fill = 7 * np.minimum(load, 1.5) * size * smoothstep(_SMALLEST_M2, 3 * _SMALLEST_M2, area)
    graded = (0.075 * portable.power(area * 1e-5, -0.38)).clip(0.003, 0.22) * np.maximum(
        np.sqrt(load + 1e-6), load
    )
    reach_m = 170 * size
    delta = graded * reach_m * 2.5 * np.minimum(load, 1) * smoothstep(8e4, 4e5, area)
    level, slope = _aggrade(bed, channels.receiver, channels.run, graded, fill, delta, shore_m)
    if not (buried := (level > bed + 0.02 * np.minimum(load, 1)) & (load > 0)).any():
        return height
    falls = 1.15 * np.maximum(graded, slope)
    top = _spread(height, grid, *channels.segments(grid, buried, level, falls, reach_m), 1e-3)

    half_m, depth = 30 * size * smoothstep(_PLAIN_M2, 6 * _PLAIN_M2, area), level - bed
    rivers, banks = buried & (area > _PLAIN_M2), np.full(grid.shape, _BANK_SLOPE, np.float32)
    coarse = grid.coarse()
    row, column = ((channels.place % 1) * (np.array(coarse.closed().shape) - 1)).T
    for name, share, widening in (("terrace", 0.25, 1.5), ("plain", 0.55, 0.6)):
        north, east, wide = (
            _bilinear(perlin(coarse, derive_seed(seed, name + axis), 260, 2), coarse, row, column)
            for axis in "yxw"
        )
        cut = np.maximum(level - share * depth, np.minimum(level, shore_m + 0.3 * delta))
        keep_falling(cut, channels.receiver)
        shift_m = np.column_stack([north, east]) * half_m[:, None] * 0.7
        widths_m = widening * half_m * (1 + 0.35 * wide).clip(0.3, 2)
        top = channels.cut(top, grid, banks, cut, widths_m, rivers, shift_m)
    return np.maximum(top, height)


def _bilinear(values: np.ndarray, grid: Grid, row: np.ndarray, column: np.ndarray) -> np.ndarray:
    return ndimage.map_coordinates(grid.wrap.close(values), [row, column], order=1, mode="nearest")
