"""Droplet erosion in three dimensions.

A drop is a particle that falls under gravity and slides along the rock. Its whole path is traced
before it erodes, so that it never follows its own track. The path is then resampled at equal
spacing, so that the drop's speed does not matter. Around each point, the solid fraction falls by

    a * gain * clip(0.25 + 2 * S, 0, 1) * exp(-1.8 * H) * max(1 - (r / RADIUS)^2, 0)

a is depth_m / (8 * voxel size), S the fall per unit of path ahead, H the rock's hardness, and r the
distance from the point. Lengths are in voxels, and time is in steps. Nothing is deposited.

A drop has found an outlet when it falls below the base level, or reaches the volume's edge, ground
that may not be carved, or a protected surface. Its gain is then 2. Otherwise the gain is 1 and only
the first half of the path erodes, or all trapped drops would drill the same pit. All constants were
set by eye.
"""

import numpy as np

from ..core import portable
from ..core.filtering import bilinear
from ..core.jit import kernel, leaf_kernel
from .frame import Frame, hardness_at
from .volume import (
    Volume,
    carve_voxel,
    get_voxel,
    is_full,
    is_inside,
    run_resumable,
    saturate,
    trilinear,
)

MOST_STEPS = 160
# The radius of the erosion brush, and the distance between its uses along a path.
RADIUS, SPACING = 1.6, 1.0
# The acceleration, the share of its speed that a drop keeps per step in the open and inside rock,
# and the distance that it must cover in 8 steps to count as moving.
_GRAVITY, _KEPT_SPEED, _KEPT_WHEN_ENCLOSED, _MIN_TRAVEL = 0.16, 0.97, 0.35, 0.8
# In the softest rock, a drop keeps this share of its velocity into the surface, and seeps in.
_SEEPAGE = 0.5
_OUTLET_GAIN, _RESISTANCE = 2, 1.8
# The points ahead over which the slope is measured, and the erosive power on level ground.
_SLOPE_POINTS, _FLAT_POWER = 6, 0.25


@kernel
def trace(volume: Volume, frame: Frame, base: float, path: np.ndarray) -> tuple[int, bool]:
    """Fill `path` with a drop's positions, starting from its first row.

    Return the number of points, and whether the drop found an outlet. `base` is the base level.
    """
    x, y, z = path[0, 0], path[0, 1], path[0, 2]
    east = north = up = 0.0
    for step in range(1, len(path)):
        i, j, k = int(x + 0.5), int(y + 0.5), int(z + 0.5)
        if z < base or not is_inside(volume, x, y, z, RADIUS + 1):
            return step, True
        if volume.erosion_mask[j, i] == 0 or (
            volume.protection[j, i] > 0.9 and z > volume.top[j, i] - 1
        ):
            return step, True
        rock, a, b, c = trilinear(volume, x, y, z)
        up, size = up - _GRAVITY, np.sqrt(a * a + b * b + c * c)
        if rock > 0.42 and size > 1e-3:
            a, b, c = a / size, b / size, c / size
            seepage = _SEEPAGE * saturate(-0.3 - hardness_at(volume, frame, i, j, k))
            # Collision: cancel the velocity along the inward normal, and push the drop out.
            blocked = max(east * a + north * b + up * c, 0) * (1 - seepage)
            blocked += max(rock - 0.5, 0) * (1 - 2 * seepage)
            east, north, up = east - blocked * a, north - blocked * b, up - blocked * c
        speed = np.sqrt(east * east + north * north + up * up)
        # Apply drag, and cap the speed at one voxel per step.
        damping = min(_KEPT_WHEN_ENCLOSED if rock > 0.8 else _KEPT_SPEED, 1 / (speed + 1e-9))
        east, north, up = east * damping, north * damping, up * damping
        x, y, z = x + east, y + north, z + up
        path[step, 0], path[step, 1], path[step, 2] = x, y, z
        earlier = max(step - 8, 0)
        if (
            earlier
            and abs(x - path[earlier, 0]) + abs(y - path[earlier, 1]) + abs(z - path[earlier, 2])
            < _MIN_TRAVEL
        ):
            return step + 1, False
    return len(path), False


@leaf_kernel
def _erode_sphere(
    volume: Volume, frame: Frame, x: float, y: float, z: float, amount: float
) -> None:
    """Erode with a spherical brush. `amount` is the loss at its centre in rock of hardness 0."""
    if amount == 0 or not is_inside(volume, x, y, z, RADIUS):
        return
    amount *= portable.exp(
        -_RESISTANCE * hardness_at(volume, frame, int(x + 0.5), int(y + 0.5), int(z + 0.5))
    )
    for k in range(int(z - RADIUS) + 1, int(z + RADIUS) + 1):
        for j in range(int(y - RADIUS) + 1, int(y + RADIUS) + 1):
            for i in range(int(x - RADIUS) + 1, int(x + RADIUS) + 1):
                falloff = 1 - ((i - x) ** 2 + (j - y) ** 2 + (k - z) ** 2) / RADIUS**2
                if falloff > 0:
                    carve_voxel(volume, i, j, k, get_voxel(volume, i, j, k) - amount * falloff)


@kernel
def resample_path(path: np.ndarray, even: np.ndarray) -> int:
    """Fill `even` with points `SPACING` apart along a path, and return their number."""
    count, travelled = 0, 0.0
    for to in range(1, len(path)):
        a, b = path[to, 0] - path[to - 1, 0], path[to, 1] - path[to - 1, 1]
        size = np.sqrt(a * a + b * b + (path[to, 2] - path[to - 1, 2]) ** 2)
        while count * SPACING < travelled + size:
            share = (count * SPACING - travelled) / size
            for axis in range(3):
                even[count, axis] = path[to - 1, axis] + share * (
                    path[to, axis] - path[to - 1, axis]
                )
            count += 1
        travelled += size
    return count


@kernel
def erode_along_path(
    volume: Volume, frame: Frame, even: np.ndarray, has_outlet: bool, amounts: np.ndarray
) -> None:
    """Erode along a resampled path. `amounts` is a map [y, x] of the coefficient a."""
    end, gain = (len(even), _OUTLET_GAIN) if has_outlet else (len(even) // 2, 1)
    sill = -1.0
    for at in range(len(even) - 1, -1, -1):
        z, sill = even[at, 2], max(sill, even[at, 2])
        # Skip points below the highest point downstream (the sill): they lie in a still pool.
        if at < end and z > sill - 0.1:
            ahead = min(at + _SLOPE_POINTS, len(even) - 1)
            fall = (z - even[ahead, 2]) / (SPACING * _SLOPE_POINTS)
            x, y, power = even[at, 0], even[at, 1], gain * saturate(_FLAT_POWER + 2 * fall)
            _erode_sphere(volume, frame, x, y, z, power * bilinear(amounts, x, y))


@kernel
def _rain(
    volume: Volume, start: int, frame: Frame, places: np.ndarray, base: float, amounts: np.ndarray
) -> int:
    path, even = np.empty((MOST_STEPS, 3)), np.empty((MOST_STEPS + 1, 3))
    for index in range(start, len(places)):
        if is_full(volume):
            return index
        path[0, 0], path[0, 1], path[0, 2] = places[index, 0], places[index, 1], places[index, 2]
        count, found = trace(volume, frame, base, path)
        erode_along_path(volume, frame, even[: resample_path(path[:count], even)], found, amounts)
    return len(places)


def erode_by_drops(
    volume: Volume, frame: Frame, places_m: np.ndarray, base_m: float, depth_m: np.ndarray
) -> Volume:
    """Erode a volume by drops that start at rows of x, y and z in world metres.

    Each removes roughly `depth_m` [y, x] of rock along its path, and stops below `base_m`.
    """
    places = np.ascontiguousarray((places_m - frame[:3]) / frame.voxel)
    base, amounts = (base_m - frame.z) / frame.voxel, 0.125 * depth_m / frame.voxel
    return run_resumable(
        volume, _rain, len(places), frame, places, float(base), amounts.astype(np.float32)
    )
