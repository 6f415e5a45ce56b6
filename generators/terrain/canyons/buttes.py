"""Buttes and mesas: remnants of the rim's hard bed, which its retreat has left on the bench below.

They last on the divides, as far as can be from both the bench's edge and the rim. Each is a core
between joints, around which the wall has the same cliff and slope as under the rim:

    X += w * max(X_rim - distance from the core - X, 0)

X is the setback of profile.py, in metres. The weight w falls from 1 at the core to 0 at the foot
of the slope, and sooner in a gully. All constants are set by eye.
"""

import numpy as np

from ...algorithms.flow.routing import route
from ...algorithms.planar.distances import distance_transform
from ...core import portable
from ...core.grid import Grid, blur, smoothstep
from ...core.seeds import derive_seed
from ..geology.rock import JOINT_ANGLES, Geology
from .profile import Profile
from .retreat import retreat

# The most buttes on a map, and how much of its slope's width a butte must have to stand on.
_MOST, _LEAST_ROOM = 12, 0.4
# How many times as steep as under the rim its slope may be.
_STEEPEST = 1.4
_F = np.float32


def with_buttes(
    setback: np.ndarray, grid: Grid, geology: Geology, profile: Profile, rim: float, share: float
) -> np.ndarray:
    """Return the setback with remnants of the highest hard bed that starts below `rim`."""
    bounds, count = profile.bounds_under(rim), round(share * _MOST)
    if bounds is None or not count:
        return setback
    edge, toe, foot, top = bounds
    coarse, random = geology.grid, np.random.default_rng(derive_seed(geology.seed, "buttes"))
    small, slope_m = coarse.resample(setback), top - toe
    crest = small > blur(small, 0.4 * slope_m, coarse) + _F(0.06 * slope_m)
    apart_m = distance_transform(small < foot, coarse, edges=False)
    rain = np.full(coarse.shape, coarse.cell_m * coarse.cell_m)
    dry = route(small, 0, rain, wrap=coarse.wrap).discharge < slope_m * slope_m
    crest &= distance_transform(dry & (small > edge), coarse, edges=False) > 0.65 * slope_m
    room_m = np.minimum(small - _F(toe), apart_m - _F(0.3 * slope_m)) * crest
    x, y = coarse.axes_m()
    far = np.full(coarse.shape, coarse.size_m, _F)
    for _ in range(count):
        row, column = np.unravel_index(room_m.argmax(), coarse.shape)
        if room_m[row, column] < _LEAST_ROOM * slope_m:
            break
        east, north = coarse.shortest(x - x[column], y[:, None] - y[row])
        size, stretch, turn = random.random(3).tolist()
        radius_m = slope_m * (0.1 + 0.2 * size * size)
        along, across = (
            abs(east * _F(portable.cos(angle)) + north * _F(portable.sin(angle)))
            for angle in geology.strike + np.array(JOINT_ANGLES)[:: 1 if turn < 0.5 else -1]
        )
        beyond = (along - _F(radius_m * (1 + 1.5 * stretch)), across - _F(0.6 * radius_m))
        outside = portable.hypot(*(each.clip(0) for each in beyond))
        far = np.minimum(far, outside + np.maximum(*beyond).clip(max=0))
        room_m = np.minimum(room_m, _F(0.6) * outside - _F(0.25 * slope_m))
    if far.min() > 0:
        return setback
    far = grid.resample(far)
    far += _F(0.045 * slope_m) * geology.noise("alcoves", 0.45 * slope_m, 2, grid=grid)
    remnant = np.minimum(_F(top) - far - setback, 3 * (setback - _F(edge)))
    skirt = (_F(1.15) - far * _F(0.85 / slope_m)).clip(0, 1)
    # The gullies around it stay open.
    hollow = smoothstep(0, 0.07 * slope_m, blur(setback, 0.2 * slope_m, grid) - setback)
    raised = setback + remnant.clip(0) * skirt * (1 - hollow * (1 - skirt * skirt))
    # Soft rock cannot stand much steeper here than elsewhere, but a bench can be narrow.
    steepest = np.where(raised > toe, _F(_STEEPEST), _F(8))
    return np.maximum(setback, retreat(raised, grid, steepest))
