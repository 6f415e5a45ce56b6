"""Raindrops in three dimensions.

A drop finds its whole path before it carves, so that it never follows its own track, and carves at
equal steps, so that its speed does not matter. One that finds no outlet spares the second half of
its path, where all such drops would otherwise drill one pit.
"""

import numpy as np

from ..core.jit import kernel, leaf_kernel
from .frame import Frame, hardness_at
from .volume import Volume, between, is_full, is_inside, lower, probe, solid, unit, worked

MOST_STEPS = 160
RADIUS, SPACING = 1.6, 1.0
_GRAVITY, _KEPT_SPEED, _KEPT_WHEN_ENCLOSED, _STILL = 0.16, 0.97, 0.35, 0.8
# The share of its speed into the rock that a drop keeps, where that is softest.
_SEEPAGE = 0.5
_OUTLET_GAIN, _RESISTANCE = 2, 1.8
# The steps over which a drop feels its fall, and its power on level ground.
_REACH, _LEVEL = 6, 0.25


@kernel
def trace(volume: Volume, frame: Frame, base: float, path: np.ndarray) -> tuple[int, bool]:
    """Follow a drop from the first row of `path`. Count its points, and tell if it got out."""
    x, y, z = path[0, 0], path[0, 1], path[0, 2]
    east = north = up = 0.0
    for step in range(1, len(path)):
        i, j, k = int(x + 0.5), int(y + 0.5), int(z + 0.5)
        if z < base or not is_inside(volume, x, y, z, RADIUS + 1):
            return step, True
        if volume.freedom[j, i] == 0 or (volume.guard[j, i] > 0.9 and z > volume.top[j, i] - 1):
            return step, True
        rock, a, b, c = probe(volume, x, y, z)
        up, size = up - _GRAVITY, np.sqrt(a * a + b * b + c * c)
        if rock > 0.42 and size > 1e-3:
            a, b, c = a / size, b / size, c / size
            seepage = _SEEPAGE * unit(-0.3 - hardness_at(volume, frame, i, j, k))
            held = max(east * a + north * b + up * c, 0) * (1 - seepage)
            held += max(rock - 0.5, 0) * (1 - 2 * seepage)
            east, north, up = east - held * a, north - held * b, up - held * c
        speed = np.sqrt(east * east + north * north + up * up)
        kept = min(_KEPT_WHEN_ENCLOSED if rock > 0.8 else _KEPT_SPEED, 1 / (speed + 1e-9))
        east, north, up = east * kept, north * kept, up * kept
        x, y, z = x + east, y + north, z + up
        path[step, 0], path[step, 1], path[step, 2] = x, y, z
        then = max(step - 8, 0)
        if (
            then
            and abs(x - path[then, 0]) + abs(y - path[then, 1]) + abs(z - path[then, 2]) < _STILL
        ):
            return step + 1, False
    return len(path), False


@leaf_kernel
def _bite(volume: Volume, frame: Frame, x: float, y: float, z: float, amount: float) -> None:
    if amount == 0 or not is_inside(volume, x, y, z, RADIUS):
        return
    amount *= np.exp(
        -_RESISTANCE * hardness_at(volume, frame, int(x + 0.5), int(y + 0.5), int(z + 0.5))
    )
    for k in range(int(z - RADIUS) + 1, int(z + RADIUS) + 1):
        for j in range(int(y - RADIUS) + 1, int(y + RADIUS) + 1):
            for i in range(int(x - RADIUS) + 1, int(x + RADIUS) + 1):
                near = 1 - ((i - x) ** 2 + (j - y) ** 2 + (k - z) ** 2) / RADIUS**2
                if near > 0:
                    lower(volume, i, j, k, solid(volume, i, j, k) - amount * near)


@kernel
def respace(path: np.ndarray, even: np.ndarray) -> int:
    """Fill `even` with points at equal steps along a path, and count them."""
    count, behind = 0, 0.0
    for to in range(1, len(path)):
        a, b = path[to, 0] - path[to - 1, 0], path[to, 1] - path[to - 1, 1]
        size = np.sqrt(a * a + b * b + (path[to, 2] - path[to - 1, 2]) ** 2)
        while count * SPACING < behind + size:
            share = (count * SPACING - behind) / size
            for axis in range(3):
                even[count, axis] = path[to - 1, axis] + share * (
                    path[to, axis] - path[to - 1, axis]
                )
            count += 1
        behind += size
    return count


@kernel
def carve(volume: Volume, frame: Frame, even: np.ndarray, found: bool, amounts: np.ndarray) -> None:
    """Carve at points of equal spacing, on a path that has `found` an outlet or not."""
    end, gain = (len(even), _OUTLET_GAIN) if found else (len(even) // 2, 1)
    sill = -1.0
    for at in range(len(even) - 1, -1, -1):
        z, sill = even[at, 2], max(sill, even[at, 2])
        # Water does not deepen a pool that it has to climb out of.
        if at < end and z > sill - 0.1:
            ahead = min(at + _REACH, len(even) - 1)
            fall = (z - even[ahead, 2]) / (SPACING * _REACH)
            x, y, power = even[at, 0], even[at, 1], gain * unit(_LEVEL + 2 * fall)
            _bite(volume, frame, x, y, z, power * between(amounts, x, y))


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
        carve(volume, frame, even[: respace(path[:count], even)], found, amounts)
    return len(places)


def rained_on(
    volume: Volume, frame: Frame, places_m: np.ndarray, base_m: float, depth_m: np.ndarray
) -> Volume:
    """Let drops fall at rows of x, y and z. Each takes about its column's `depth_m` of rock."""
    places = np.ascontiguousarray((places_m - frame[:3]) / frame.voxel)
    base, amounts = (base_m - frame.z) / frame.voxel, 0.125 * depth_m / frame.voxel
    return worked(
        volume, _rain, len(places), frame, places, float(base), amounts.astype(np.float32)
    )
