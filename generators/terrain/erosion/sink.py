"""An endorheic basin for a map that wraps both ways, where rivers have no edge to leave by.

    lowering = depth * smoothstep(1.6 R, 0.8 R, r + 0.25 R noise)

r is the distance from the lowest point of the blurred land, R is 0.1 of the map's mean side, and
`depth` is the height of the lowest land above base level, all in metres. The constants are set by
eye.
"""

import numpy as np

from ...algorithms.noise.perlin import perlin
from ...core import portable
from ...core.grid import Grid, blur, smoothstep
from ...core.seeds import derive_seed

# The fraction of the map that lies at or below the new base level, and the radius of a disc of that
# area as a fraction of the map's side.
_SHARE, _RADIUS = 0.03, 0.1


def endorheic_basin(
    uneroded: np.ndarray, coarse: Grid, base_m: float, seed: int
) -> tuple[np.ndarray, float]:
    """Return how far to lower the coarse heights, in metres, and the new base level.

    The lowering is zero unless `base_m` lies below all the land.
    """
    blurred = blur(uneroded, _RADIUS / 2 * coarse.size_m, coarse)
    (row, column), (x, y) = np.unravel_index(blurred.argmin(), coarse.shape), coarse.axes_m()
    distance_m = portable.hypot(*coarse.shortest(x - x[column], y[:, None] - y[row]))
    radius_m = _RADIUS * float(np.sqrt(coarse.width_m * coarse.length_m))
    distance_m += np.float32(0.25 * radius_m) * perlin(
        coarse, derive_seed(seed, "sink"), 2 * radius_m, 4
    )
    depth_m = np.float32(max(float(uneroded.min()) - base_m, 0))
    lowering = depth_m * smoothstep(1.6 * radius_m, 0.8 * radius_m, distance_m)
    return lowering, max(base_m, portable.quantile(uneroded - lowering, _SHARE))
