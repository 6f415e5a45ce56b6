"""Where rivers end on a map that wraps both ways, and so has no edge to leave by."""

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...core.grid import Grid, blur, smoothstep
from ...core.seeds import derive

# The share of the map that takes the rivers in, and the radius of a basin that covers it.
_SHARE, _RADIUS = 0.03, 0.1


def sink_for(shape: np.ndarray, coarse: Grid, base_m: float, seed: int) -> tuple[np.ndarray, float]:
    """Return how far to lower the shape, and the base level of the lowered land.

    Rivers that may cut below all the land need a basin as deep as that.
    """
    broad = blur(shape, _RADIUS / 2 * coarse.size_m, coarse)
    (row, column), (x, y) = np.unravel_index(broad.argmin(), coarse.shape), coarse.axes_m()
    away = np.hypot(*coarse.shortest(x - x[column], y[:, None] - y[row]))
    radius_m = _RADIUS * float(np.sqrt(coarse.width_m * coarse.length_m))
    away += np.float32(0.25 * radius_m) * perlin(coarse, derive(seed, "sink"), 2 * radius_m, 4)
    depth_m = np.float32(max(float(shape.min()) - base_m, 0))
    sunk = depth_m * smoothstep(1.6 * radius_m, 0.8 * radius_m, away)
    return sunk, max(base_m, float(np.quantile(shape - sunk, _SHARE)))
