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
_CLIFF, _CINDERS = 1.45, 0.6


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
    # It lies off the cone's axis, so one side of the rim is the summit.
    aside = 0.17 * size * complex(portable.cis(2 * np.pi * tracker.random.random()))
    window, east, north = site.around(vent.place + aside, 2 * size)
    radius, turns = _polar(east, north)
    ground, lobes = site.height[window], site.lobes[window]
    # The distance outside the nearest scallop.
    outside = radius - _F(0.8 * size)
    for turn, width, bite in tracker.random.random((11, 3)).tolist():
        width = (0.25 + 0.45 * width) * size
        centre = complex(portable.cis(2 * np.pi * turn)) * (
            (0.9 + 0.3 * bite * bite) * size - width
        )
        x, y = east - _F(centre.real), north - _F(centre.imag)
        outside = np.minimum(outside, np.sqrt(x * x + y * y) - _F(width))
    depth = min(0.68 * size, 0.45 * vent.height_m)
    bent = turns + (lobes + _F(0.4) * site.rubble[window]) * _F(min(1.1 / size, 0.01))
    outside += lobes * _F(min(0.02 * size, 10))
    waves = int(np.clip(size / max(13, 1.3 * site.grid.cell_m), 8, 200))
    ribs = abs(_around(tracker, bent, waves)) + _F(0.5) * abs(_around(tracker, bent, 2 * waves + 1))
    ribs = (ribs - _F(0.6)) * (1 + _F(0.9) * _around(tracker, turns, 9))
    inward = smoothstep(0.1 * depth, -0.3 * depth, outside)
    cliff = _F(vent.rim_m) + _F(_CLIFF) * outside + _F(0.11 * depth) * ribs * (0.25 + inward)
    # Scree heaps up below the chutes between the ribs.
    heaps = _F(0.1) * _around(tracker, turns, 7) + _F(0.025) * _around(tracker, turns, waves)
    scree = _F(vent.rim_m - 0.3 * depth) + _F(REPOSE) * (
        _F(0.25) * outside + _F(0.75) * (radius - _F(size))
    )
    scree += _F(depth) * heaps * smoothstep(0, size, radius)
    floor = _F(vent.rim_m - depth) + _F(0.08) * radius + _F(0.006 * depth) * lobes
    loose = _smooth_maximum(scree, floor, 0.15 * depth)
    bowl = np.maximum(cliff, loose)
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
    along = east * _F(breach.real) + north * _F(breach.imag)
    across = north * _F(breach.real) - east * _F(breach.imag)
    radius, turns = _polar(along * _F(0.85), across)
    middle_m, size = float(ground.flat[radius.argmin()]), 1.1 * height_m
    outside = radius * (1 + _F(0.1) * _around(tracker, turns, 5)) - _F(size)
    uneven = _F(0.16) * _around(tracker, turns, 4) - _F(0.25) * along / (radius + 1)
    heap = _F(height_m) * (1 + uneven * smoothstep(0, size, radius))
    heap -= _F(_CINDERS) * np.sqrt(outside * outside + _F(0.006 * size * size))
    heap += _F(middle_m) + _F(0.6) * (ground - _F(middle_m))
    notch = _F(middle_m + 0.5 * height_m) - _F(0.15) * along
    notch += _F(_CINDERS) * portable.hypot(across, np.minimum(along, 0))
    heap = -_smooth_maximum(-heap, -notch, 0.25 * height_m)
    heap += _F(0.015 * height_m) * site.lobes[window]
    added = _smooth_maximum(ground, heap, 0.2 * height_m) - ground
    added *= smoothstep(5 * height_m, 4 * height_m, radius)
    site.height[window] += added
    cover = smoothstep(0.05 * height_m, 0.3 * height_m, added)
    site.cinders[window] = np.maximum(site.cinders[window], cover)
    site.lava[window] *= 1 - cover
