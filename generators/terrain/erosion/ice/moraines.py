"""Moraines: ridges of rubble along the margins at which the shrinking glaciers halted.

At each halt the ice covers the nodes whose bed lies above the height of the snouts. A node's
half-width is about 150 m * A^0.22, and it narrows to the snout. With the signed distance d from
that outline, and the ridge's own half-width w:

    ridge = 60 m * moraines * max(1 - sqrt(d^2 + (0.2 w)^2) / w, 0)

So a ridge loops across the valley and runs up both sides. It stays only on gentle ground, up to
200 m above the snout. Lengths are those of a full-sized range, and constants are set by eye.
"""

import numpy as np

from ....core import portable
from ....core.grid import Grid, blur, smoothstep, steepness
from .envelope import outside_discs
from .glaciers import Glaciers, IceAge

# At each halt: the share of the glaciers' length that had melted, and the ridge's relative size.
_HALTS = (0.1, 1.0), (0.55, 0.6)
_F = np.float32


def moraine_depth(age: IceAge, glaciers: Glaciers, height: np.ndarray, grid: Grid) -> np.ndarray:
    """Return the depth of the moraines in metres on `grid`, whose ground is `height`."""
    lines, wide, depth = glaciers.lines, age.wide, np.zeros(grid.shape, _F)
    if not (amount := age.geology.settings.moraines):
        return depth
    reached_m = glaciers.bed_m + 70 * age.tall * lines.at(age.noise("halts", 4000))
    smooth = blur(height, 70 * wide, grid)
    uneven = grid.resample(age.noise("moraines", 420, 3))
    for melted, size in _HALTS:
        snout_m = portable.quantile(reached_m, melted)
        above = (reached_m - snout_m) / age.tall
        covered = (above > 0) & (above < 330)
        half_m = (
            150
            * wide
            * portable.power(glaciers.flux, 0.22)
            * (0.55 + 0.9 * smoothstep(0, 200, above))
        )
        foot_m = 75 * size * wide
        margin_m = outside_discs(grid, lines.place[covered], half_m[covered], 2 * foot_m)
        crest = portable.hypot(margin_m + _F(20 * wide) * uneven, _F(0.2 * foot_m)) / _F(foot_m)
        ridge = np.maximum(1 - crest, 0) * smoothstep(
            200, 60, (smooth - _F(snout_m)) / _F(age.tall)
        )
        depth = np.maximum(depth, _F(60 * amount * size * age.tall) * ridge)
    depth *= grid.resample(smoothstep(-1.1, 0.3, age.noise("washed away", 1100)))
    slope = steepness(smooth, grid) * _F(wide / age.tall)
    return depth * smoothstep(0.55, 0.3, slope) * (_F(0.8) + _F(0.2) * uneven).clip(0)
