"""Raindrops in three dimensions.

A drop finds its whole path before it carves, so that it never follows its own track, and carves at
equal steps, so that its speed does not matter. One that finds no outlet spares the second half of
its path, where all such drops would otherwise drill one pit.
"""

import numpy as np

from ..jit import kernel, leaf_kernel
from .frame import Frame, hardness_at
from .volume import Volume, is_full, is_inside, lower, probe, solid, unit, worked

MOST_STEPS = 160
RADIUS, SPACING = 1.6, 1.0
_GRAVITY, _KEPT_SPEED, _KEPT_WHEN_ENCLOSED, _STILL = 0.3, 0.86, 0.35, 0.8
# The share of its speed into the rock that a drop keeps, where that is softest.
_SEEPAGE = 0.5
_OUTLET_GAIN = 2


@leaf_kernel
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
    if not is_inside(volume, x, y, z, RADIUS):
        return
    amount *= np.exp(-1.2 * hardness_at(volume, frame, int(x + 0.5), int(y + 0.5), int(z + 0.5)))
    for k in range(int(z - RADIUS) + 1, int(z + RADIUS) + 1):
        for j in range(int(y - RADIUS) + 1, int(y + RADIUS) + 1):
            for i in range(int(x - RADIUS) + 1, int(x + RADIUS) + 1):
                near = 1 - ((i - x) ** 2 + (j - y) ** 2 + (k - z) ** 2) / RADIUS**2
                if near > 0:
                    lower(volume, i, j, k, solid(volume, i, j, k) - amount * near)


@leaf_kernel
def _step(path: np.ndarray, to: int) -> tuple[float, float, float, float]:
    a, b = path[to, 0] - path[to - 1, 0], path[to, 1] - path[to - 1, 1]
    c = path[to, 2] - path[to - 1, 2]
    return a, b, c, np.sqrt(a * a + b * b + c * c)


@leaf_kernel
def carve(volume: Volume, frame: Frame, path: np.ndarray, found: bool, amount: float) -> None:
    """Carve along a path, which has `found` an outlet or not."""
    length = 0.0
    for to in range(1, len(path)):
        length += _step(path, to)[3]
    end, amount = (length, _OUTLET_GAIN * amount) if found else (length / 2, amount)
    behind, due = 0.0, SPACING
    for to in range(1, len(path)):
        a, b, c, size = _step(path, to)
        while due < min(behind + size, end):
            back = 1 - (due - behind) / size
            x, y, z = path[to, 0] - back * a, path[to, 1] - back * b, path[to, 2] - back * c
            # Level ground is left to the heightfield.
            power = unit(-2.5 * c / size - 0.5)
            if power > 0:
                _bite(volume, frame, x, y, z, amount * power)
            due += SPACING
        behind += size


@kernel
def _rain(
    volume: Volume, start: int, frame: Frame, places: np.ndarray, base: float, amount: float
) -> int:
    path = np.empty((MOST_STEPS, 3))
    for index in range(start, len(places)):
        if is_full(volume):
            return index
        path[0, 0], path[0, 1], path[0, 2] = places[index, 0], places[index, 1], places[index, 2]
        count, found = trace(volume, frame, base, path)
        carve(volume, frame, path[:count], found, amount)
    return len(places)


def rained_on(
    volume: Volume, frame: Frame, places_m: np.ndarray, base_m: float, depth_m: float
) -> Volume:
    """Let drops fall at rows of x, y and z. Each takes about `depth_m` from rock of hardness 0."""
    places = np.ascontiguousarray((places_m - frame[:3]) / frame.voxel)
    base, amount = (base_m - frame.z) / frame.voxel, 0.125 * depth_m / frame.voxel
    return worked(volume, _rain, len(places), frame, places, float(base), float(amount))
