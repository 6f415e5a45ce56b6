"""Ravines, chutes and gullies: what mudflows and streams cut into a volcano.

Young flanks are porous, so water runs off them in few places. Each stream follows the ground that
the last has left, and so joins it or keeps to its own strip of the flank. At the distance d from a
bed of half-width w, with walls of slope S:

    z' = min(z, bed + S * max(d - w, 0))

The bed never rises downstream. It is deepest in mid-flank, where the product of discharge and
slope is greatest, and comes up to the ground on the apron. The ground beyond the walls is left as
it is, which gives them a sharp edge. Lengths are in metres. All constants are set by eye.
"""

import numpy as np

from ...core.filtering import gaussian
from ...core.grid import smoothstep
from ...core.seeds import derive_seed
from ..detail import ribs
from ..detail.gullies import gathering
from ..detail.patch import Patch
from ..detail.stencils import slope_of, softened
from .site import Site, Vent
from .tracks import Track, Tracker, running_mean

_CHUTES, _RILL_STEPS = 700, 20


def _cut(
    site: Site,
    tracker: Tracker,
    track: Track,
    depth: np.ndarray,
    half: np.ndarray,
    wall: float,
    surface: np.ndarray,
) -> None:
    """Cut a bed `depth` below the map `surface`."""
    cell_m = site.grid.cell_m
    bed = np.minimum(running_mean(tracker.at(surface, track), 1) - depth, track.level)
    bed = np.maximum(np.minimum.accumulate(bed), np.minimum(track.level, site.end_m))
    reach = half + 1.9 * running_mean(track.level - bed, 2) / wall + 2 * cell_m
    strip = tracker.beside(track, -half, reach)
    cells, floor = strip.cells, strip.of(bed)
    rise = np.maximum(strip.gap_m * wall, 0)
    # Slumps scallop the walls.
    slumps = 0.025 * site.lobes.take(cells) + 0.018 * site.rubble.take(cells)
    rise += np.minimum(rise, 30 + 0.3 * rise) * slumps
    ground = site.height.take(cells)
    # An edge that is sharper than a cell would show as a staircase.
    over, soft = ground - floor - rise, 0.2 * cell_m
    cut = np.where(over > soft, over, np.square((over + soft).clip(0)) / (4 * soft))
    # A wall that meets higher ground ends with its strip.
    beyond = (rise / wall + strip.of(half)) / strip.of(reach)
    site.height.put(cells, ground - cut * smoothstep(1, 0.75, beyond) * (1 - site.lava.take(cells)))


def cut_ravines(site: Site, vent: Vent, name: str, count: int, depth_m: float, wall: float) -> None:
    """Cut deep ravines at uneven bearings, each with a few branches."""
    tracker, surface = site.tracker(name), site.height.copy()
    first, scale = tracker.random.random(), vent.scale
    for number in range(count):
        turn, start, size, steep = tracker.random.random(4).tolist()
        turns, start = first + (number + 0.9 * turn) / count, 0.08 + 0.3 * start * start
        for branch in range(4):
            aside, lower, share = tracker.random.random(3).tolist()
            place = vent.on_flank(turns, start)
            if branch:
                place = vent.on_flank(turns + 0.06 * (aside - 0.5), start + 0.7 * lower)
            length_m = (1.1 if branch else 4) * vent.flank_m
            track = tracker.descend(
                site.height, place, length_m, 40 * scale, 0.28, 0.28, site.end_m
            )
            if len(track) < 8:
                continue
            run = np.arange(len(track)) * (track.step_m / vent.flank_m)
            depth = depth_m * (0.55 + 0.6 * size) * (0.2 + 0.4 * share if branch else 1)
            depth *= smoothstep(-0.08, 0.4, run) * smoothstep(1.05, 0.7, track.progress)
            depth *= 0.15 + 0.85 * smoothstep(2.1, 0.7, run + start)
            depth *= (1 + 0.1 * tracker.wobble(len(track), 12)).clip(0.3)
            half = (2 + 11 * np.minimum(run, 2) * (not branch)) * scale
            half *= (1 + 0.4 * tracker.wobble(len(track), 8)).clip(0)
            _cut(site, tracker, track, depth, half, wall * (0.85 + 0.35 * steep), surface)


def cut_chutes(site: Site, vent: Vent, name: str, share: float, loose: np.ndarray) -> None:
    """Cut straight chutes into the steep flanks, and winding gullies into the apron.

    They start where the map `loose` is high, and so leave other flanks intact.
    """
    tracker, surface = site.tracker(name), site.height.copy()
    draws = tracker.random.random((int(_CHUTES * share), 6)).tolist()
    for turns, start, chance, size, length, steep in draws:
        start = 2.2 * start * (0.6 + 0.4 * start) - 0.08
        length_m, low = (0.3 + 1.5 * length * length) * vent.flank_m, min(abs(start) / 1.3, 1)
        place = vent.on_flank(turns, start)
        if chance > site.at(loose, place):
            continue
        track = tracker.descend(
            site.height,
            place,
            length_m,
            18 * vent.scale,
            0.3 + 0.3 * low,
            0.1 + 0.42 * low,
            site.end_m,
        )
        if len(track) < 6:
            continue
        progress = track.progress
        depth = (1.6 + 9 * np.square(size * size)) * vent.scale * (1.2 - 0.5 * low)
        depth *= smoothstep(-0.05, 0.3, progress) * smoothstep(1, 0.55, progress)
        depth *= (1 + 0.45 * tracker.wobble(len(track), 5)).clip(0.1)
        # Streams that join cut deeper than either.
        uncut = tracker.at(surface, track)
        depth += 0.45 * (uncut - track.level).clip(0, 20) * smoothstep(0, 2, depth)
        depth *= smoothstep(0, 12, uncut - tracker.at(site.old, track))
        half = depth * (0.1 + 0.9 * low * steep)
        _cut(site, tracker, track, depth, half, 0.25 + 0.5 * steep, surface)


def cut_rills(site: Site, depth_m: np.ndarray) -> None:
    """Let rain cut rills of up to these depths. Those of each round draw the water of the next."""
    halo = _RILL_STEPS + 4
    patch = Patch.whole(site.grid, site.geology.seed).grown(halo)
    height, depth_m = patch.take(site.height, sloping=True), patch.take(depth_m)
    depth_m *= np.float32(0.45) + smoothstep(
        0.1, 0.9, slope_of(softened(height, 1, 2), patch.cell_m)
    )
    for _ in range(3):
        water = gathering(height, patch, depth_m > 0.1, _RILL_STEPS, 0)
        height -= depth_m * softened(smoothstep(0.5, 2.6, water), 1) * np.float32(1 / 3)
    site.height[:] = height[halo:-halo, halo:-halo]


def furrow(site: Site, name: str, spacing_m: float, relief_m: np.ndarray) -> None:
    """Add the ribs and furrows that countless avalanches and mudflows leave along the fall line."""
    source = site.grid
    grid = source.at(int(np.clip(7 * source.size_m / spacing_m, 32, 1.5 * source.resolution)) + 1)
    patch = Patch.whole(grid, derive_seed(site.geology.seed, name)).grown(ribs.REACH)
    smooth = patch.take(gaussian(grid.resample(site.height), 2.5, grid.wrap), sloping=True)
    found = ribs.ribs(smooth, patch, patch.take(grid.resample(relief_m)) > 0.02)
    inside = slice(ribs.REACH, -ribs.REACH)
    site.height += relief_m * source.resample(np.ascontiguousarray(found[inside, inside]))
