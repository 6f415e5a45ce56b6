"""Spits that longshore drift builds across the mouths of bays, enclosing lagoons.

The model is geometric, and moves no sediment. Swell cannot turn sharply, so the drift line is the
edge of the sea after a morphological opening with a disc of 9 spit widths in radius. A spit follows
that line across a bay from the upwind end, and leaves a tidal inlet at the other.

The sea is taken to continue beyond the map's edge, and the caller handles wrapping. All constants
are set by eye.
"""

import numpy as np
from scipy import ndimage

from ...core import portable
from ...core.filtering import gaussian
from ...core.grid import smoothstep
from ...core.wrapping import NO_WRAP

# In spit widths: the disc's radius, the narrowest bay mouth, and the least that a bay must reach
# behind the drift line.
_TURNING_RADIUS, _MIN_MOUTH, _MIN_INDENTATION = 9, 4, 2


def spits(
    offshore: np.ndarray, wind: np.ndarray, width: float, length: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the signed distance from the spits' centre line, and their half-width, in cells.

    The distance is positive toward the land. The half-width is negative where there is no spit.

    Args:
        offshore: The distance from the shore in cells, positive at sea, [y, x].
        wind: The downwind unit vector (east, north).
        width: The nominal width of a spit in cells.
        length: The fraction of a bay's mouth that a spit closes.
    """
    radius = _TURNING_RADIUS * width
    margin = int(radius) + 2
    # The sea goes on beyond the map's edge.
    padded = np.pad(offshore, margin, mode="edge")
    beyond = np.pad(np.zeros(offshore.shape), margin, mode="linear_ramp", end_values=margin)
    open_sea = (padded > 0) & (portable.hypot(padded, beyond) > radius)
    half_width = np.full(offshore.shape, -4 * width, np.float32)
    if not open_sea.any():
        return np.zeros_like(half_width), half_width
    behind = ndimage.distance_transform_edt(~open_sea)[margin:-margin, margin:-margin]
    behind = gaussian(behind, 1.5, NO_WRAP) - np.float32(radius + width / 2)
    bays, count = ndimage.label((behind > 0) & (offshore > 0), np.ones((3, 3)))
    deep = np.bincount(bays[behind > _MIN_INDENTATION * width], minlength=count + 1) > 0
    deep[0] = False
    mouths, _ = ndimage.label(deep[bays] & (behind < 1.5), np.ones((3, 3)))
    along = np.zeros_like(half_width)
    for y, x in ndimage.value_indices(mouths, ignore_value=0).values():
        # The drift runs along the mouth's principal axis. `along` is 0 at the root, 1 at the tip.
        u, v = x - x.mean(), y - y.mean()
        drift = portable.cis(
            portable.arctan2(2 * portable.total(u * v), portable.total(u * u - v * v)) / 2
        )
        downwind = drift.real * float(wind[0]) + drift.imag * float(wind[1]) > 0
        place = (u * drift.real + v * drift.imag) * (1 if downwind else -1)
        if _MIN_MOUTH * width < (span := np.ptp(place)) < 2.2 * radius:
            along[y, x] = 1e-3 + (place - place.min()) / (span * length)
    if not along.any():
        return behind, half_width
    from_mouth, nearest = ndimage.distance_transform_edt(along == 0, return_indices=True)
    along = gaussian(along[tuple(nearest)], 1, NO_WRAP)
    # The spit is widest at its root, and tapers toward its tip.
    half_width = 0.38 + 0.8 * smoothstep(0.3, -0.1, along) - 2 * smoothstep(0.9, 1.35, along)
    half_width = width * half_width - np.maximum(from_mouth - 2.5 * width, 0)
    # Recurve the tip into the bay, as refracted waves do.
    return behind - width * 1.5 * smoothstep(0.6, 1.2, along), half_width.astype(np.float32)
