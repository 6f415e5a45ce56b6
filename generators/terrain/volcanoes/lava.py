"""Lava flows: tongues with levees, pressure ridges and steep fronts.

Lava has a yield strength, so it moves only while it is thick enough for its slope S, and it spreads
where the slope eases (Hulme 1974). With the distance d inside its margin:

    thickness  T = T0 * clip(0.25 / S, 0.7, 1.4)
    half-width w = w0 * clip(0.25 / S, 0.55, 1.4)
    margin       = T * f * (2 - f),  f = min(d / (1.8 T), 1)

The margins of the upper reach freeze and the middle drains, which leaves a channel between levees.
Near the front the crust crumples into arcs. New lobes break out of the sides, and each flows over
the ground that the last has left. Lengths are in metres. All constants are set by eye.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...core import portable
from ...core.grid import smoothstep
from .site import Site
from .tracks import Track, Tracker, running_mean


@dataclass(frozen=True)
class Eruption:
    place: complex
    length_m: float
    # On a slope of 0.25.
    half_width_m: float
    thickness_m: float
    breakouts: int = 0
    is_fresh: bool = False


def _lay(site: Site, tracker: Tracker, track: Track, eruption: Eruption) -> np.ndarray:
    """Raise the ground under one lobe, and return its half-width at each node."""
    count, progress = len(track), track.progress
    ease = 0.25 / (track.slope(4) + 0.02)
    half = eruption.half_width_m * ease.clip(0.55, 1.4) * (0.55 + 0.5 * np.sqrt(progress))
    half *= (1 + 0.16 * tracker.wobble(count, 5)).clip(0.5)
    thick = eruption.thickness_m * ease.clip(0.7, 1.4) * (0.6 + 0.6 * progress)
    thick *= smoothstep(-0.03, 0.15, progress)
    strip = tracker.beside(track, -half, 1.6 * half + 3 * site.grid.cell_m)
    cells, ground = strip.cells, site.height.take(strip.cells)
    lobes, rubble = site.lobes.take(cells), site.rubble.take(cells)
    width, depth, done = strip.of(half), strip.of(thick), strip.of(progress)
    inside = np.minimum(width, 70) * (0.24 * np.minimum(abs(lobes), 2) - 0.19) - strip.gap_m
    inside += np.minimum(width, 260) * 0.2 * (np.minimum(abs(site.bulges.take(cells)), 2) - 1)
    across = (1 + strip.gap_m / width).clip(0, 1)

    # The top is nearly level across the flow, so lava pools in hollows and parts around knolls.
    sunk = strip.of(running_mean(track.level, 2)) - ground
    depth = (depth + 0.6 * np.minimum(sunk, 0.7 * depth * smoothstep(1, 0.8, done))).clip(0)
    front = (inside / (1.8 * depth + 1.2 * site.grid.cell_m)).clip(0, 1)
    drained = smoothstep(0.9, 0.55, done) * strip.of(smoothstep(-2, 0, tracker.wobble(count, 8)))
    channel = 0.6 * drained * smoothstep(0.62, 0.3, across + 0.025 * lobes)
    arcs = strip.along * track.step_m + width * (0.9 * across * across - (done > 0.999) * across)
    ridges = portable.sin((arcs + 14 * lobes) * (2 * np.pi / max(55, 4 * site.grid.cell_m)))
    crust = 0.075 * ridges * (1 - drained) + 0.09 * (abs(rubble) - 0.8) + 0.02 * lobes
    crust *= np.minimum(18 / (depth + 1), 1) * (1 if eruption.is_fresh else 0.7)
    added = depth * front * (2 - front) * (1 - channel + crust)
    site.height.put(cells, ground + added)
    if eruption.is_fresh:
        site.lava.put(cells, np.maximum(site.lava.take(cells), smoothstep(0, 1.5, added)))
    return half


def erupt(site: Site, tracker: Tracker, eruption: Eruption) -> None:
    """Lay a flow, and the lobes that break out of it."""
    step_m, random = 0.45 * eruption.half_width_m, tracker.random
    # Lava runs a little way into the sea before it is quenched.
    end_m = site.end_m - eruption.thickness_m
    track = tracker.descend(site.height, eruption.place, eruption.length_m, step_m, 0.4, 0.3, end_m)
    if len(track) < 4:
        return
    half = _lay(site, tracker, track, eruption)
    for where, side, size, length in random.random((eruption.breakouts, 4)).tolist():
        node = int((0.3 + 0.69 * where) * (len(track) - 1))
        place = tracker.place_m(track, node)
        heading = (tracker.place_m(track, node + 1) - place) / track.step_m
        lobe = replace(
            eruption,
            place=place + 1j * heading * float(half[node]) * (0.8 if side < 0.5 else -0.8),
            length_m=(0.15 + 0.3 * length) * eruption.length_m,
            half_width_m=(0.4 + 0.4 * size) * eruption.half_width_m,
            thickness_m=0.7 * eruption.thickness_m,
            breakouts=eruption.breakouts // 3,
        )
        erupt(site, tracker, lobe)
