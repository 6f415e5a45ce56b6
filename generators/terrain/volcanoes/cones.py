"""The cone of a volcano, its crater, and the cinder cones on its flanks.

Ejecta and mudflows thin out with the distance d from the rim, so the flank is concave. With the
height H, the slope S below the rim and L = H / S:

    z = rim - 0.88 H (1 - exp(-d / L)) - 0.12 S d

It steepens under the sea and beyond 3 L, and buries whatever lies below it. A crater is a collapse:
its walls fail in overlapping scallops, and stand as ribbed cliffs over scree at the angle of
repose. The rim is where they cut the flank, so it is sharp, and lowest where they have bitten
farthest. Lengths are in metres. All constants are set by eye.
"""

import numpy as np

from ...core import portable
from ...core.grid import smoothstep
from ..detail.scree import REPOSE
from .site import Site, Vent
from .tracks import Tracker

_F = np.float32
_CLIFF, _CINDERS = 1.3, 0.6


def _smooth_maximum(a: np.ndarray, b: np.ndarray, width: float) -> np.ndarray:
    near = np.maximum(_F(width) - abs(a - b), 0)
    return np.maximum(a, b) + near * near * _F(0.25 / width)


def _around(tracker: Tracker, turns: np.ndarray, waves: int) -> np.ndarray:
    """Return smooth noise from -1 to 1, with so many values in one turn."""
    values, place = 2 * tracker.random.random(waves) - 1, turns * _F(waves)
    before = np.floor(place).astype(np.intp)
    low, high = values[before % waves], values[(before + 1) % waves]
    return (low + (high - low) * smoothstep(0, 1, place - before)).astype(_F)


def _polar(east: np.ndarray, north: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distance, and the bearing in turns."""
    east, north = (each.copy() for each in np.broadcast_arrays(east, north))
    return np.sqrt(east * east + north * north), portable.arctan2(north, east) * _F(0.5 / np.pi)


def raise_cone(site: Site, vent: Vent, name: str, ceiling: np.ndarray | None) -> None:
    """Bury the land under a cone, which stays below the map `ceiling`."""
    east, north = site.offsets(vent.place)
    radius = np.sqrt(east * east + (north * north)[:, None])
    flanks = (radius - _F(vent.crater_m)) * _F(1 / vent.flank_m)
    uneven = site.noise(f"{name} flanks", 1.5 * vent.flank_m, 2)
    flanks += _F(0.045) * uneven * (flanks + _F(0.25)).clip(0.1, 1.6)
    flanks = np.maximum(flanks, -0.15)
    fall = _F(0.88) * (1 - portable.exp(-flanks)) + _F(0.12) * flanks
    fall += _F(0.2) * np.square(np.maximum(flanks - 3, 0))
    cone = _F(vent.rim_m) - _F(vent.height_m) * fall
    if site.grid.sea_level_m is not None:
        cone -= _F(1.2) * np.maximum(_F(site.end_m - 3) - cone, 0)
    if ceiling is not None:
        cone = np.minimum(cone, ceiling)
    site.height[:] = _smooth_maximum(site.height, cone, 8 * vent.scale)


def collapse_crater(site: Site, vent: Vent, name: str) -> np.ndarray:
    """Sink the crater, and return a map that is 1 on its cliffs and -1 on its scree."""
    tracker, size = site.tracker(name), vent.crater_m
    turn, long = tracker.random.random(2).tolist()
    # It lies off the cone's axis, so one side of the rim is the summit.
    aside = complex(portable.cis(2 * np.pi * turn))
    window, east, north = site.around(vent.place + 0.16 * size * aside, 2 * size)
    radius, turns = _polar(east, north)
    ground, lobes, rubble = site.height[window], site.lobes[window], site.rubble[window]

    def distance(centre: complex) -> np.ndarray:
        x, y = east - _F(centre.real), north - _F(centre.imag)
        return np.sqrt(x * x + y * y)

    # The distance outside the nearest scallop. The vent has wandered, so those lie along a line.
    outside = radius - _F(0.68 * size)
    for bearing, width, bite in tracker.random.random((9, 3)).tolist():
        width, along = (
            (0.22 + 0.4 * width) * size,
            float(portable.cos(2 * np.pi * (bearing - long))),
        )
        reach_m = (0.76 + 0.3 * along * along + 0.22 * bite * bite) * size
        way = complex(portable.cis(2 * np.pi * bearing))
        # Each opens into the middle, as a cirque does into its valley.
        inward = np.maximum(_F(reach_m - width) - east * _F(way.real) - north * _F(way.imag), 0)
        inward = np.minimum(inward, _F(reach_m - width))
        x, y = (
            own - _F(part) * (_F(reach_m - width) - inward)
            for own, part in ((east, way.real), (north, way.imag))
        )
        outside = np.minimum(outside, np.sqrt(x * x + y * y) - _F(width) - _F(0.5) * inward)
    depth = min(0.66 * size, 0.45 * vent.height_m)
    bent = turns + (lobes + _F(0.4) * rubble) * _F(min(1.1 / size, 0.01))
    outside += (lobes + _F(0.3) * rubble) * _F(min(0.02 * size, 10))
    waves = int(np.clip(size / max(13, 1.3 * site.grid.cell_m), 8, 200))
    ribs = abs(_around(tracker, bent, waves)) + _F(0.5) * abs(_around(tracker, bent, 2 * waves + 1))
    ribs = (ribs - _F(0.6)) * (1 + _F(0.9) * _around(tracker, turns, 9))
    ribs *= _F(0.25) + smoothstep(0.1 * depth, -0.3 * depth, outside)
    steep = _F(_CLIFF) * (1 + _F(0.35) * _around(tracker, turns, 6))
    cliff = _F(vent.rim_m - 0.1 * depth) + steep * outside + _F(0.09 * depth) * ribs
    # Lava has welled up in the floor, and scree runs out over it in cones from the chutes.
    dome = smoothstep(0.33 * size, 0.1 * size, distance(-0.15j * size * aside) + 8 * lobes)
    loose = _F(vent.rim_m - depth) + _F(0.2) * radius + _F(0.004 * depth) * lobes
    for bearing, high in tracker.random.random((22, 2)).tolist():
        away = distance(0.95 * size * complex(portable.cis(2 * np.pi * bearing)))
        fall = _F(REPOSE) * away * (1 - np.minimum(away * _F(0.1 / size), 0.4))
        loose = _smooth_maximum(
            loose, _F(vent.rim_m - (0.45 - 0.28 * high) * depth) - fall, 0.04 * depth
        )
    loose += _F(0.9) * np.maximum(radius - _F(0.95 * size), 0)
    loose += _F(0.012 * depth) * (ribs + _F(0.25) * lobes + _F(0.6) * site.bulges[window])
    dome *= _F(depth) * (_F(0.15) + _F(0.012) * lobes + _F(0.008) * rubble)
    bowl = np.maximum(cliff, loose) + dome
    site.height[window] = np.minimum(ground, bowl)
    walls = np.zeros_like(site.height)
    walls[window] = smoothstep(-4, 4, ground - bowl) * (2 * smoothstep(-3, 3, cliff - loose) - 1)
    site.lava[window] *= ground < bowl
    return walls


def heap_cinders(
    site: Site, tracker: Tracker, place: complex, height_m: float, breach: complex
) -> None:
    """Heap a cinder cone, whose wall lava has rafted away along the unit vector `breach`."""
    window, east, north = site.around(place, 6 * height_m)
    ground = site.height[window]
    if not ground.size:
        return
    long, wide, worn = tracker.random.random(3).tolist()
    along = east * _F(breach.real) + north * _F(breach.imag)
    across = north * _F(breach.real) - east * _F(breach.imag)
    radius, turns = _polar(along * _F(0.7 + 0.3 * long), across)
    middle_m, size = float(ground.flat[radius.argmin()]), (0.8 + 0.7 * wide) * height_m
    outside = radius * (1 + _F(0.14) * _around(tracker, turns, 6)) - _F(size)
    uneven = _F(0.22) * _around(tracker, turns, 5) - _F(0.25) * along / (radius + 1)
    heap = _F(height_m) * (1 + uneven * smoothstep(0, size, radius))
    heap -= _F(_CINDERS) * np.sqrt(outside * outside + _F(0.002 * size * size))
    heap += _F(middle_m) + _F(0.6) * (ground - _F(middle_m))
    notch = _F(middle_m + (0.3 + 0.3 * worn) * height_m) - _F(0.15) * along
    notch += _F(_CINDERS) * (
        portable.hypot(across, np.minimum(along, 0)) - _F(0.3) * along.clip(0)
    ).clip(0)
    heap = -_smooth_maximum(-heap, -notch, 0.14 * height_m)
    heap += _F(0.02 * height_m) * site.lobes[window] + _F(0.007 * height_m) * site.rubble[window]
    added = _smooth_maximum(ground, heap, 0.1 * height_m) - ground
    added *= smoothstep(5 * height_m, 4 * height_m, radius)
    site.height[window] += added
    cover = smoothstep(0.05 * height_m, 0.3 * height_m, added)
    site.cinders[window] = np.maximum(site.cinders[window], cover)
    site.lava[window] *= 1 - cover
