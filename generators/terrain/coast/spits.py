"""Sand that drifts along the shore runs on across the mouths of bays, and shuts in lagoons.

Swell cannot turn sharply, so the drift follows the edge of the water that a wide disc can reach.
A spit grows along that line from its upwind end, and the tide keeps the other end open.
"""

import numpy as np
from scipy import ndimage

from ...core.filtering import gaussian
from ...core.grid import smoothstep
from ...core.wrapping import NO_WRAP

# In widths of a spit: the disc's radius, the shortest bay mouth and the shallowest bay.
_TURNING_RADIUS, _SHORTEST, _SHALLOWEST = 9, 4, 2


def spits(
    offshore: np.ndarray, wind: np.ndarray, width: float, length: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the signed distance from the line of drift, and the half-width of the spit on it.

    All is in cells. `length` is the share of a bay's mouth that a spit closes.
    """
    radius = _TURNING_RADIUS * width
    margin = int(radius) + 2
    # The sea goes on beyond the map's edge.
    framed = np.pad(offshore, margin, mode="edge")
    beyond = np.pad(np.zeros_like(offshore), margin, mode="linear_ramp", end_values=margin)
    open_sea = (framed > 0) & (np.hypot(framed, beyond) > radius)
    girth = np.full(offshore.shape, -4 * width, np.float32)
    if not open_sea.any():
        return np.zeros_like(girth), girth
    behind = ndimage.distance_transform_edt(~open_sea)[margin:-margin, margin:-margin]
    behind = gaussian(behind, 1.5, NO_WRAP) - np.float32(radius + width / 2)
    bays, count = ndimage.label((behind > 0) & (offshore > 0), np.ones((3, 3)))
    deep = np.bincount(bays[behind > _SHALLOWEST * width], minlength=count + 1) > 0
    deep[0] = False
    mouths, _ = ndimage.label(deep[bays] & (behind < 1.5), np.ones((3, 3)))
    along = np.zeros_like(girth)
    for y, x in ndimage.value_indices(mouths, ignore_value=0).values():
        offsets = np.column_stack([x - x.mean(), y - y.mean()])
        drift = np.linalg.eigh(offsets.T @ offsets)[1][:, 1]
        place = offsets @ drift * (1 if drift @ wind > 0 else -1)
        if _SHORTEST * width < (span := np.ptp(place)) < 2.2 * radius:
            along[y, x] = 1e-3 + (place - place.min()) / (span * length)
    if not along.any():
        return behind, girth
    away, nearest = ndimage.distance_transform_edt(along == 0, return_indices=True)
    along = gaussian(along[tuple(nearest)], 1, NO_WRAP)
    # It flares where it leaves the land, and thins toward its tip.
    girth = 0.38 + 0.8 * smoothstep(0.3, -0.1, along) - 2 * smoothstep(0.9, 1.35, along)
    girth = width * girth - np.maximum(away - 2.5 * width, 0)
    # Waves that wrap round the tip curl it into the bay.
    return behind - width * 1.5 * smoothstep(0.6, 1.2, along), girth.astype(np.float32)
